"""Linear systems, inverses and Cholesky factors equal eager, and fail where it does."""

import pytest
import torch
from torch import linalg

import argand
from harness import DYNAMIC, backends, check, check_refused, check_sizes, compile, randn, run_on

pytestmark = pytest.mark.numeric

DTYPES = [torch.float32, torch.float64, torch.complex64, torch.complex128]


def regular(*shape, dtype=torch.complex64):
    """Well conditioned, but only with its rows swapped."""
    side = shape[-1]
    return randn(*shape, side, dtype=dtype) + (side + 2) * torch.eye(side).flip(0)


def definite(*shape, dtype=torch.complex64):
    a = regular(*shape, dtype=dtype)
    return a @ a.mH


def check_fails(program, fn, inputs, message):
    with pytest.raises(linalg.LinAlgError):
        fn(*inputs)
    for backend in backends():
        with pytest.raises(argand.Error, match=message):
            run_on(backend, program, inputs)


@pytest.mark.parametrize("dtype", DTYPES)
def test_solves_and_inverses(dtype):
    def fn(a, b):
        return linalg.solve(a, b), linalg.solve(a, b.mH, left=False), linalg.inv(a)

    def inputs(batch, n, columns):
        return regular(batch, n, dtype=dtype), randn(batch, n, columns, dtype=dtype, seed=1)

    program = compile(fn, inputs(1, 1, 1), "auto")
    for shape in [(2, 5, 3), (1, 1, 1), (0, 3, 2), (2, 0, 3), (2, 3, 0), (1, 40, 2)]:
        check(program, fn, inputs(*shape))
    a, b = inputs(2, 5, 3)
    check(program, fn, (a.mH, b.conj()))
    check_refused(program, (a[..., 1:], b))
    check_refused(program, (a, b[:, :1]))


def test_a_shared_matrix_is_factored_once():
    def fn(a, b):
        return (
            linalg.solve_ex(a, b),
            linalg.solve_ex(a[0, 0], b),
            linalg.solve_ex(a, b.sum((0, 1, 2))),
        )

    program = check_sizes(fn, lambda n: (regular(3, 1, n), randn(n, 1, 2, n, 4)), (5, 0, 1, 2))
    solves = [line for line in program.mlir().splitlines() if "argand.solve" in line]
    shapes = [line.split("tensor<[")[1].partition("]")[0].split(", ") for line in solves]
    assert [shape[:-2] for shape in shapes] == [["3"], [], ["3"]]


def test_vectors_stay_vectors():
    program = check_sizes(linalg.solve, lambda n: (regular(n, 4), randn(n, 4)), (3, 0, 1, 4))
    check_refused(program, (regular(3, 4), randn(4, 4)))
    check_sizes(linalg.solve, lambda n: (regular(2, n), randn(n)))


def test_a_matrix_may_not_come_to_look_like_vectors():
    program = check_sizes(linalg.solve, lambda n: (regular(n, 4), randn(4, 4)), (3, 0, 1, 5))
    check_refused(program, (regular(4, 4), randn(4, 4)))


@pytest.mark.parametrize("dtype", DTYPES)
def test_cholesky_reads_one_triangle(dtype):
    def fn(a, junk):
        return linalg.cholesky(a.tril() + junk.triu(1)), linalg.cholesky(a.triu(), upper=True)

    check_sizes(fn, lambda n: (definite(n % 4, n, dtype=dtype), randn(n, n, dtype=dtype)))


def test_vmap_keeps_every_size_dynamic():
    def fn(a, b):
        solve = torch.vmap(linalg.solve)
        return solve(a, b), solve(a, b.sum(-1)), torch.vmap(linalg.inv)(a)

    check_sizes(fn, lambda n: (regular(n, n + 1), randn(n, n + 1, 2 * n)), (3, 1, 5))


# --- Errors in the data ---

FAULTS = {
    "linalg.solve: a matrix is singular, as its pivot 2": lambda a: linalg.solve(a, a[0, 0]),
    "linalg.solve: a matrix is singular": lambda a: linalg.solve(a, a[..., :0]),
    "linalg.inv: a matrix is singular": linalg.inv,
    "linalg.inv_ex": lambda a: linalg.inv_ex(a, check_errors=True),
    "linalg.inv": lambda a: (a.matrix_power(-1), a + 1)[1],
    "linalg.cholesky: a matrix is not positive-definite.* order 2": linalg.cholesky,
}


def with_a_singular_matrix():
    a = definite(3, 4)
    a[1, :, 1] = 0
    return a


@pytest.mark.parametrize("message", FAULTS)
def test_a_singular_matrix_is_an_error(message):
    fn = FAULTS[message]
    program = compile(fn, (definite(2, 3),), "auto")
    check_fails(program, fn, (with_a_singular_matrix(),), message)
    check(program, fn, (definite(3, 4),))


def test_a_status_is_no_error():
    def fn(a):
        inverse, status = linalg.inv_ex(a)
        return inverse[::2], status, linalg.solve_ex(a, a).info, linalg.cholesky_ex(a).info

    check(compile(fn, (definite(2, 3),), "auto"), fn, (with_a_singular_matrix(),))


def test_half_precision_is_refused():
    with pytest.raises(argand.UnsupportedError, match="f32 or f64"):
        compile(linalg.solve, (torch.eye(2).half(), torch.ones(2).half()))


class Whitening(torch.nn.Module):
    def forward(self, a, b):
        return linalg.solve(linalg.cholesky(a), b), linalg.inv(a)


@pytest.mark.parametrize("is_decomposed", [False, True])
def test_exported_programs(is_decomposed):
    model, marks = Whitening(), [{0: DYNAMIC}] * 2
    exported = torch.export.export(model, (definite(2, 4), randn(2, 4, 5)), dynamic_shapes=marks)
    exported = exported.run_decompositions() if is_decomposed else exported
    program = compile(exported)
    check(program, model, (definite(3, 4), randn(3, 4, 5)))
    # In PyTorch 2.11, decomposing drops the check from the graph.
    if not is_decomposed or "check_errors" in str(exported.graph):
        check_fails(program, model, (with_a_singular_matrix(), randn(3, 4, 5)), "linalg.cholesky")
