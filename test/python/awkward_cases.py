"""Sizes, layouts and targets that a compiler handles badly if it knows only large, dense rows.

Each is compiled as a workload is, from an ordinary example, so nothing in it foresees the case.
"""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor

from layouts import misaligned, transposed
from workloads import Sizes, Spec, Workload, Z, c64, c128, normalise, prod, scalar_mul, wiener


@dataclass
class Case(Workload):
    lay_out: Callable[[Tensor], Tensor] = Tensor.contiguous
    target: str = "cpu"

    def inputs(self, sizes: Sizes, seed: int = 0) -> tuple[Tensor, ...]:
        return tuple(map(self.lay_out, super().inputs(sizes, seed)))


def broadcast(z, gains):
    return z * gains


def row_sum(z):
    return z.sum(dim=1)


def column_sum(z):
    return z.sum(dim=0)


def running_sum(z):
    return z.cumsum(dim=1)


def _case(fn: Callable, specs: list[Spec], bench: Sizes, small: Sizes, **options) -> Case:
    return Case(fn, "awkward", specs, dict(B=5, S=7), [small], bench, **options)


def _short_rows(fn: Callable, specs: list[Spec], length: int) -> Case:
    return _case(fn, specs, dict(B=2**22 // length, S=length), dict(B=67, S=length))


GAINS = (c64, ("S",))
DOUBLE = (c128, ("B", "S"))
LONG_ROW = dict(B=1, S=2**22 + 3), dict(B=1, S=40_003)
GRID = dict(B=2049, S=2051), dict(B=37, S=67)
HALF_GRID = dict(B=1025, S=2051), dict(B=37, S=67)

AWKWARD_CASES: dict[str, Case] = {
    "inner_2_broadcast": _short_rows(broadcast, [Z, GAINS], 2),
    "inner_3_sum": _short_rows(row_sum, [Z], 3),
    "inner_3_cumsum": _short_rows(running_sum, [Z], 3),
    "inner_17_broadcast": _short_rows(broadcast, [Z, GAINS], 17),
    "inner_17_normalise": _short_rows(normalise, [Z], 17),
    "long_row_normalise": _case(normalise, [Z], *LONG_ROW),
    "long_row_cumsum": _case(running_sum, [Z], *LONG_ROW),
    "outer_sum": _case(column_sum, [Z], dict(B=2**16, S=129), dict(B=67, S=37)),
    "transposed_mul": _case(scalar_mul, [Z], *GRID, lay_out=transposed),
    "transposed_prod": _case(prod, [Z], dict(B=65537, S=129), dict(B=37, S=67), lay_out=transposed),
    "misaligned_mul": _case(scalar_mul, [Z], *GRID, lay_out=misaligned),
    "complex128_wiener": _case(wiener, [DOUBLE, DOUBLE], *HALF_GRID),
    "avx2_wiener": _case(wiener, [Z, Z], *GRID, target="x86-64-v3"),
}
