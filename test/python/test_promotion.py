"""Type promotion, over every pair of dtypes and of kinds of operand, against eager."""

import itertools
import operator
import random

import pytest
import torch

import argand
from argand.torch_internals import dtype_name
from harness import compile, naming, randn, real, run

pytestmark = pytest.mark.filterwarnings("ignore:ComplexHalf", "ignore:Casting complex values")

DTYPES = [
    *(torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64),
    *(torch.float16, torch.bfloat16, torch.float32, torch.float64),
    *(torch.complex64, torch.complex128),
]
NUMBERS = [True, 3, 2.5, 1.5 + 2j]
VALUES = torch.tensor([1.5 + 1j, 2 - 2j, 3.25 + 0.5j], dtype=torch.complex128)
OPS = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "pow": operator.pow,
    "eq": operator.eq,
    "lt": operator.lt,
    "and": operator.and_,
    "where": lambda a, b: torch.where(torch.tensor(True), a, b),
}
UPDATES = {"add_": operator.iadd, "div_": operator.itruediv, "pow_": operator.ipow}


def tensors():
    """Of each dtype, one with an axis and one with none."""
    return tuple(x.to(dtype, copy=True) for dtype in DTYPES for x in (VALUES, VALUES[0]))


def pairs():
    """Positions among the tensors and then the numbers. At least one is a tensor's."""
    count = 2 * len(DTYPES)
    return [p for p in itertools.product(range(count + len(NUMBERS)), repeat=2) if min(p) < count]


def outcomes(op, chosen, operands):
    operands = [*operands, *NUMBERS]
    return {f"{i} {j}": op(operands[i], operands[j]) for i, j in chosen}


def eager_results(op):
    """For each pair, eager's result or its error."""
    operands, results = [*tensors(), *NUMBERS], {}
    for i, j in pairs():
        if torch.result_type(operands[i], operands[j]) not in DTYPES:
            continue  # Argand has no complex numbers with 16-bit parts.
        try:
            results[i, j] = op(operands[i], operands[j])
        except (RuntimeError, TypeError) as error:
            results[i, j] = error
    return results


def supported(results):
    return [pair for pair, x in results.items() if isinstance(x, torch.Tensor)]


def check_dtypes(op):
    """The dtype that the model sees, and the one that is built, without generating any code."""
    expected, found = eager_results(op), {}
    chosen = supported(expected)

    def fn(*operands):
        for pair, x in zip(chosen, outcomes(op, chosen, operands).values(), strict=True):
            found[pair] = dtype_name(x.dtype), x.traced.read().dtype

    argand.compile(fn, tensors())
    for pair in chosen:
        assert found[pair] == (dtype_name(expected[pair].dtype),) * 2, pair


@pytest.mark.parametrize("name", ["add", "div", "pow", "eq", "and", "where", "ldexp"])
def test_every_pair_has_eagers_dtype(name):
    check_dtypes(OPS.get(name) or getattr(torch, name))


def test_the_default_dtype():
    torch.set_default_dtype(torch.float64)
    try:
        check_dtypes(operator.truediv)
    finally:
        torch.set_default_dtype(torch.float32)


def check_values(op, count):
    chosen = supported(eager_results(op))
    chosen = random.Random(0).sample(chosen, min(count, len(chosen)))

    def fn(*operands):
        return outcomes(op, chosen, operands)

    for record in run(compile(fn, tensors()), tensors()):
        for pair, expected in fn(*tensors()).items():
            is_inexact = expected.is_floating_point() or expected.is_complex()
            rtol = 8 * torch.finfo(expected.dtype).eps if is_inexact else 0
            with naming(record.backend, pair=pair):
                torch.testing.assert_close(record.outputs[pair], expected, rtol=rtol, atol=0)


@pytest.mark.numeric
@pytest.mark.parametrize("name", OPS)
def test_values(name):
    check_values(OPS[name], 24)


def on_a_copy(update):
    return lambda a, b: update(torch.clone(a), b)


@pytest.mark.numeric
@pytest.mark.parametrize("name", UPDATES)
def test_values_in_place(name):
    check_values(on_a_copy(UPDATES[name]), 24)


@pytest.mark.parametrize(
    "op",
    [*map(on_a_copy, UPDATES.values()), lambda a, b: torch.mul(b, b, out=torch.clone(a))],
    ids=[*UPDATES, "out"],
)
def test_a_result_is_not_cast_to_a_lower_kind(op):
    refused = [pair for pair, x in eager_results(op).items() if "can't be cast" in str(x)]
    assert refused
    accepted = []

    def fn(*operands):
        for pair in refused:
            try:
                outcomes(op, [pair], operands)
            except (RuntimeError, argand.Error):
                continue
            accepted.append(pair)

    argand.compile(fn, tensors())
    assert not accepted


@pytest.mark.numeric
def test_integers_are_rounded_to_a_sixteen_bit_float():
    inputs = torch.tensor([2049, 70000]), torch.tensor([3.0, 0.001], dtype=torch.float16)
    for record in run(compile(operator.mul, inputs), inputs):
        assert torch.equal(record.outputs, operator.mul(*inputs)), record.backend


@pytest.mark.numeric
def test_complex32_is_computed_in_float32():
    """Eager has few kernels for it on a CPU, so the answers are rounded from complex64."""

    def fn(z, x):
        return z * z + x * 1j, z.exp().conj(), z.abs(), z.sum(1), torch.view_as_real(z.flip(0))

    def wide(z, x):
        square = (z * z).chalf().cfloat()
        return square + x * 1j, *fn(z, x)[1:]

    def build(rows, columns):
        return randn(rows, columns).chalf(), real(rows, columns).half()

    program = compile(fn, build(2, 3), "auto")
    for z, x in [build(3, 1), build(5, 37)]:
        answers = wide(z.cfloat(), x.float())
        for record in run(program, (z, x)):
            for result, answer in zip(record.outputs, answers, strict=True):
                assert result.dtype == (torch.chalf if answer.is_complex() else torch.half)
                error = (result.to(answer.dtype) - answer).abs()
                assert (error <= torch.finfo(torch.half).eps * answer.abs()).all()
