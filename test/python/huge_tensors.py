"""Programs on more than 2^31 elements, with answers that are known without running eager.

An input is untouched memory, which reads as zeros and takes no room, with a few marks in it.
"""

import math
import mmap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

import argand

WIDTH = 1 << 16
ROWS = (1 << 15) + 2
COUNT = ROWS * WIDTH
MARKS = {5: 1, 2**31 - 1: 2, 2**31: 3, 2**31 + WIDTH + 7: 9, COUNT - 1: 4}
PLACES = torch.tensor(list(MARKS))
VALUES = torch.tensor(list(MARKS.values()))


def marked(*shape: int, dtype: torch.dtype = torch.int8) -> Tensor:
    memory = mmap.mmap(-1, math.prod(shape) * dtype.itemsize, mmap.MAP_PRIVATE)
    memory.madvise(mmap.MADV_HUGEPAGE)
    x = torch.frombuffer(memory, dtype=dtype)
    x[PLACES] = VALUES.to(dtype)
    return x.view(shape)


def has_only(x: Tensor, places: Tensor, values: Tensor) -> bool:
    """Whether it has these values at these flat positions, and zeros at all others."""
    flat = x.view(-1)
    is_there = torch.equal(flat[places], values.to(x.dtype))
    flat[places] = 0
    return is_there and [int(end) for end in flat.view(torch.uint8).aminmax()] == [0, 0]


def totals(places: Tensor, length: int, dtype: torch.dtype = torch.int64) -> Tensor:
    return torch.zeros(length, dtype=dtype).index_add(0, places, VALUES.to(dtype))


def is_running_sum(y: Tensor) -> bool:
    runs = y.tensor_split(PLACES)
    sums = [0, *VALUES.cumsum(0).tolist()]
    return [[int(end) for end in run.aminmax()] for run in runs] == [[s, s] for s in sums]


@dataclass(frozen=True)
class Case:
    fn: Callable[[Tensor], Any]
    is_right: Callable[[Any], bool]
    shape: tuple[int, ...] = (COUNT,)
    dtype: torch.dtype = torch.int8

    def run(self) -> bool:
        example = torch.zeros([11, 14][: len(self.shape)], dtype=self.dtype)
        program = argand.compile(self.fn, (example,), "auto", "cpu")
        return self.is_right(program(marked(*self.shape, dtype=self.dtype)))


def on_rows(fn: Callable[[Tensor], Tensor], width: int) -> Case:
    """For a function of each row that leaves zeros alone. Eager runs on the marked rows."""

    def is_right(y: Tensor) -> bool:
        rows = PLACES // width
        expected = fn((F.one_hot(PLACES % width, width) * VALUES[:, None]).float())
        is_there = torch.allclose(y[rows], expected, atol=1e-5)
        y[rows] = 0
        parts = torch.view_as_real(y) if y.is_complex() else y
        return is_there and [float(end) for end in parts.aminmax()] == [0, 0]

    return Case(fn, is_right, (COUNT // width, width), torch.float32)


def solve_rows(x: Tensor) -> Tensor:
    matrix = torch.eye(x.shape[1]) * 4 + 0.25
    columns: Tensor = torch.linalg.solve(matrix, x.T)
    return columns.T


MATRIX = ROWS, WIDTH
ROW, COLUMN = PLACES // WIDTH, PLACES % WIDTH

CASES = {
    "maximum": Case(lambda x: x.amax(), lambda y: int(y) == 9),
    "column sums": Case(
        lambda x: x.sum(0, dtype=torch.int8),
        lambda y: torch.equal(y, totals(COLUMN, WIDTH, torch.int8)),
        MATRIX,
    ),
    "gather": Case(lambda x: x[PLACES], lambda y: torch.equal(y.long(), VALUES)),
    "slice of a reshape": Case(
        lambda x: x.flatten().flip(0)[:2] * 2, lambda y: y.tolist() == [8, 0], MATRIX
    ),
    "column": Case(
        lambda x: x[:, 7] * 2, lambda y: has_only(y, torch.tensor(ROWS - 1), VALUES[3] * 2), MATRIX
    ),
    "map": Case(lambda x: x * 2, lambda y: has_only(y, PLACES, VALUES * 2)),
    "count": Case(lambda x: (x == 0).sum(), lambda y: int(y) == COUNT - len(MARKS)),
    "argmax": Case(lambda x: x.argmax(), lambda y: int(y) == int(PLACES[3])),
    "row sums": Case(lambda x: x.sum(1), lambda y: torch.equal(y, totals(ROW, ROWS)), MATRIX),
    "scan": Case(lambda x: x.cumsum(0, dtype=torch.int8), is_running_sum),
    "positions": Case(
        lambda x: (torch.arange(x.shape[0]) * x).amax(), lambda y: int(y) == 9 * int(PLACES[3])
    ),
    "transpose": Case(
        lambda x: x.T.contiguous(), lambda y: has_only(y, COLUMN * ROWS + ROW, VALUES), MATRIX
    ),
    "roll": Case(lambda x: x.roll(3), lambda y: has_only(y, (PLACES + 3) % COUNT, VALUES)),
    "join": Case(
        lambda x: torch.cat([x[8:], x[:8]]), lambda y: has_only(y, (PLACES - 8) % COUNT, VALUES)
    ),
    "scatter": Case(
        lambda x: torch.zeros(10, dtype=torch.int64).index_add(0, x.long(), x.long() + 1),
        lambda y: y.tolist() == [COUNT - len(MARKS), 2, 3, 4, 5, 0, 0, 0, 0, 10],
    ),
    "write": Case(lambda x: x.neg_(), lambda y: has_only(y, PLACES, -VALUES)),
    "matrix product": Case(
        lambda x: x @ x.new_ones(x.shape[1], 2),
        lambda y: torch.equal(y.long(), totals(ROW, ROWS)[:, None].expand(-1, 2)),
        MATRIX,
        torch.float32,
    ),
    "transform": on_rows(torch.fft.rfft, 1024),
    "solve": on_rows(solve_rows, 16),
    "mask": Case(lambda x: x.nonzero()[:, 0], lambda y: torch.equal(y, PLACES)),
}
