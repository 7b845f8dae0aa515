"""Comparisons with eager that allow no error, for ops that only move, pick or count elements."""

import pytest
import torch
from torch.utils import _pytree as pytree

import argand
from harness import backends, compile_for_sizes, naming, run, run_on

# Around the width of a vector and of a warp, and past one block of threads.
EDGES = (5, 0, 1, 2, 7, 8, 9, 31, 32, 33, 2100)


def cases(**programs):
    return pytest.mark.parametrize("fn", programs.values(), ids=programs)


def integers(*shape, below, dtype=torch.int64, seed=0):
    generator = torch.Generator().manual_seed(seed)
    return torch.randint(max(below, 1), shape, generator=generator).to(dtype)


def whole(*shape, dtype=torch.complex64, seed=0):
    """Small whole numbers, whose sums are the same in any order."""
    parts = integers(*shape, 2, below=9, seed=seed) - 4
    return (parts[..., 0] + 1j * parts[..., 1] if dtype.is_complex else parts[..., 0]).to(dtype)


def check_exact(program, fn, inputs):
    expected = fn(*inputs)
    records = run(program, inputs)
    for record in records:
        with naming(record.backend, shapes=[getattr(x, "shape", x) for x in inputs]):
            torch.testing.assert_close(record.outputs, expected, rtol=0, atol=0, equal_nan=True)
    return records


def check_exact_sizes(fn, build, sizes=EDGES):
    """Compiles once. At each size the program equals eager, or refuses what eager refuses."""
    program = compile_for_sizes(fn, build, sizes)
    for n in sizes:
        inputs = build(n)
        try:
            fn(*inputs)
        except (RuntimeError, IndexError, ValueError):
            check_fails(program, inputs)
        else:
            check_exact(program, fn, inputs)
    return program


def check_fails(program, inputs, match=None):
    """Each back end must raise, and leave the inputs as they were."""
    before = pytree.tree_map_only(torch.Tensor, torch.clone, inputs)
    for backend in backends():
        with naming(backend, shapes=[getattr(x, "shape", x) for x in inputs]):
            with pytest.raises(argand.Error, match=match):
                run_on(backend, program, inputs)
            torch.testing.assert_close(inputs, before, rtol=0, atol=0, equal_nan=True)
