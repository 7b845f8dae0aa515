"""Python numbers that differ between calls: arguments, sizes, and values read from tensors."""

import cmath
import contextlib
import math
import random
import sys
from builtins import compile as compile_source
from math import sqrt

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch.export import Dim
from torch.fx.experimental.symbolic_shapes import guard_or_true

import argand
from argand import Error, ShapeError, UnsupportedError
from equality import assert_equals_eager
from exactness import check_exact
from harness import DYNAMIC, check, check_refused, check_sizes, compile, randn, real

# --- Arguments ---


@pytest.mark.numeric
def test_floats_and_complex_numbers_promote_as_python_scalars():
    def fn(x, count, gain, turn):
        return (
            x * gain,
            gain - x.half(),
            count * gain,
            turn * x,
            turn / (count + 1),
            turn - x,
            torch.add(x * 1j, x, alpha=turn),
            torch.full((2,), turn),
            F.pad(x, (1, 2), value=gain),
            x > gain,
        )

    check_sizes(fn, lambda n: (real(n), torch.arange(n), n / 7 - 1, complex(n, -0.3)), (5, 0, 9))


@pytest.mark.numeric
def test_arithmetic_on_arguments_is_pythons():
    def fn(gain, turn, n):
        return (
            (2 * gain, -gain, abs(gain), gain / 3, gain + n, max(gain, 0.5), gain > n),
            (turn.real, turn.conjugate(), 1j * gain, -turn, turn + n, complex(gain, n)),
            (-n, n // 4, n % -3, abs(n), ~n, n >> 1, n & 3, min(n, 2, 7), n > 0, divmod(n, 5)),
            (n | 1, 7 ^ n, n | -8, (n > 0) ^ (n > 5), (n > 0) ^ (gain > 1)),
            (int(gain), round(gain), math.floor(gain), math.ceil(n / 3), float(n)),
            (isinstance(gain, float), isinstance(n, int), type(turn) is complex),
        )

    program = compile(fn, (0.1, 1 + 2j, 3), [None, None, DYNAMIC])
    for inputs in [(0.1, 1 + 2j, 3), (-2.5, -3j, -7), (1e9 + 0.5, 0j, 0), (3.5, 1j, 2**60 + 1)]:
        check(program, fn, inputs)


@pytest.mark.numeric
def test_products_quotients_and_functions_of_complex_arguments():
    def fn(z, a, b, angle):
        return z * (a * b), z * (a / b), z * a**-2, z * cmath.exp(1j * angle)

    program = compile(fn, (randn(3), 1j, 2 + 1j, 0.5))
    for numbers in [(1 - 2j, 3 + 0.5j, -4.0), (0.3 + 0j, 1 - 7j, 0.0)]:
        check(program, fn, (randn(3), *numbers))
    check_refused(program, (randn(3), 1j, 0j, 0.5))


def test_a_number_of_another_type_is_refused():
    program = compile(lambda x, gain, n: x * gain * n, (real(3), 0.5, 2), "auto", "cpu")
    for numbers, message in [
        ((1, 2), "'gain' must be of type float, not int"),
        ((1j, 2), "'gain' must be of type float, not complex"),
        ((real(), 2), "'gain' must be of type float, not Tensor"),
        ((0.5, True), "'n' must be of type int, not bool"),
        ((0.5, 2**63), "'n'.* 64"),
    ]:
        with pytest.raises(Error, match=message):
            program(real(3), *numbers)


def test_numbers_in_the_simulator_by_keyword():
    def fn(z, *, options):
        return z * options["gain"] + options["shift"]

    options = {"gain": 2j, "shift": 0.5}
    program = compile(fn, (randn(3),), "auto", "sm_90", example_kwargs={"options": options})
    options = {"gain": 1 - 1j, "shift": -3.0}
    run = argand.simulate(program, randn(5), options=options)
    assert_equals_eager(lambda z: fn(z, options=options), (randn(5),), run.outputs)


@pytest.mark.numeric
def test_a_branch_on_a_float_is_a_constraint_with_its_line():
    def fn(x, gain):
        return x * gain if gain > 0.5 else x

    program = compile(fn, (real(3), 2.0))
    check(program, fn, (real(3), 0.75))
    check_refused(program, (real(3), math.nan))
    with pytest.raises(ShapeError, match=r"test_numbers.py:\d+: return x \* gain if gain > 0.5"):
        program(real(3), 0.5)


@pytest.mark.numeric
@pytest.mark.parametrize(
    ("fn", "example", "other"),
    [
        (lambda x, a: x * torch.hamming_window(3, True, a), 0.5, 0.6),
        (lambda x, a: x * math.copysign(1, a), 0.0, -0.0),
        (lambda x, a: x * {0.5: 1, 2.0: 2}[a], 0.5, 2.0),
        (lambda x, a: x * cmath.sqrt(a), 1j, 2j),
    ],
)
def test_a_number_that_must_be_plain_is_a_constraint_with_its_line(fn, example, other):
    program = compile(fn, (real(3), example))
    check(program, fn, (real(3), example))
    with pytest.raises(ShapeError, match=rf"test_numbers.py:{fn.__code__.co_firstlineno}: "):
        program(real(3), other)


@pytest.mark.numeric
def test_an_int_takes_a_range_or_shares_a_dim():
    def fn(z, n, length, k):
        return z[:n] * length + k

    size = Dim("rows")
    program = compile(
        fn, (randn(4), 2, 9, 1), [[size], Dim("n", min=1, max=5), 2 * size + 1, DYNAMIC]
    )
    check(program, fn, (randn(3), 5, 7, -4))
    for numbers in [(0, 7, 1), (6, 7, 1), (2, 8, 1)]:
        check_refused(program, (randn(3), *numbers))


@pytest.mark.numeric
def test_an_int_that_the_model_fixes_is_an_error_unless_automatic():
    def fn(z, axis, n):
        return z.sum(axis)[:n]

    with pytest.raises(ShapeError, match=r"'axis' is marked dynamic, but the model fixes it at 1"):
        compile(fn, (randn(4, 3), 1, 2), [None, DYNAMIC, None])
    program = compile(fn, (randn(4, 3), 1, 2), "auto")
    check(program, fn, (randn(6, 2), 1, -1))
    with pytest.raises(Error, match="'axis' is 0, but the program was compiled for 1"):
        program(randn(6, 2), 0, 2)


@pytest.mark.numeric
def test_an_automatic_int_that_pytorch_cannot_take_is_static():
    def fn(z, axis):
        return torch.vmap(torch.sum, axis)(z)

    check(compile(fn, (randn(4, 3), 1), "auto"), fn, (randn(2, 5), 1))


# --- Sizes as values ---


@pytest.mark.numeric
def test_integers_from_float_arithmetic_are_pythons():
    def fn(x):
        n = len(x)
        return (
            (math.floor(n * 0.75), math.ceil(n / 3), int(n * 0.7), int(n * 0.1 * 3), int(-n / 4)),
            (round(n / 2), round(n * 0.35), int(n * (1 / 49) * 49), int(n / 49 * 49), int(sqrt(n))),
            (2 ** math.ceil(math.log2(n)), 1 << (n - 1).bit_length(), int(math.log(n, 10)), n**2),
            (max(1, int(n * 0.15)), min(n, 4), abs(n - 5), x.numel(), float(n), n / 7, n % 2 == 0),
        )

    check_sizes(fn, lambda n: (real(n, 0),), (10, *range(1, 101), 1000, 2**29, 2**29 + 1))


@pytest.mark.numeric
def test_float_arithmetic_gives_sizes_and_values():
    def fn(z):
        n = z.shape[0]
        padded = F.pad(z, (0, 2 ** math.ceil(math.log2(n)) - n))
        return z[: int(n * 0.7)] / math.sqrt(n), padded * n**-0.5, z * (1 / sqrt(n)) * (2j / n)

    program = check_sizes(fn, lambda n: (randn(n),), (10, 1, 2, 3, 30, 33))
    check_refused(program, (randn(0),))  # Python divides by zero.


@pytest.mark.numeric
def test_floor_division_of_floats_is_pythons():
    def fn(x, g):
        n = len(x)
        return (
            (n // 2.0, n % 2.5, (n - 5) // 0.75, (n - 5) % 1.5, divmod(n / 2, n + 1)),
            (n * 0.7 // 1, g // 1, g % 1, divmod(g, 4.0), x[: int(n // 2.0)]),
        )

    program = compile(fn, (real(4), 0.3), "auto")
    for n, g in enumerate([0.0, -0.3, 2.5, -8.0, -1e-20, -5e-324, 1e300, 7.99, -1e17, 4.0, 0.1]):
        check_exact(program, fn, (real(n), g))


@pytest.mark.numeric
def test_common_numpy_functions_keep_a_size_dynamic():
    def fn(x):
        n = len(x)
        power = 2 ** int(np.ceil(np.log2(n)))
        return x[: int(np.floor(n * 0.6))] * np.log(n), x[: np.minimum(n, 3)], x.new_ones(power)

    check_sizes(fn, lambda n: (real(n),), (5, 1, 2, 8, 9))


@pytest.mark.numeric
def test_comparisons_of_sizes_are_operands():
    def fn(x, g):
        is_long = len(x) > 3
        return (
            (x * is_long, is_long + x.long(), (x > 0) == is_long, (x > 0) | (g < 1)),
            (torch.full((2,), is_long), torch.tensor([is_long, True]), x.masked_fill(x > 0, g < 1)),
        )

    assert check_sizes(fn, lambda n: (real(n), n / 3)).constraints == []


@pytest.mark.numeric
def test_the_product_of_a_shape():
    def fn(x):
        return (
            x.shape.numel(),
            x.size()[1:].numel(),
            math.prod(x.shape),
            torch.Size([len(x), 2]).numel(),
        )

    assert check_sizes(fn, lambda n: (real(n, n + 1, 2),)).constraints == []


@pytest.mark.numeric
def test_functions_that_the_model_imports_itself():
    def fn(x):
        import math as maths
        from math import log2

        return x / maths.sqrt(len(x)) * log2(len(x)) * guard_or_true(len(x) != -1)

    check_sizes(fn, lambda n: (real(n),), (3, 1, 8))


def random_expression(rng, depth):
    if not depth:
        return rng.choice(["n", "n", "m", "k", "g", "3", "-2", "0.75", "0.1", "-1.5", "8.0", "0"])
    a, b = (random_expression(rng, rng.randrange(depth)) for _ in range(2))
    forms = ["{} + {}", "{} - {}", "{} * {}", "{} * {}", "{} / {}", "{} / {}", "-{}", "abs({})"]
    forms += ["math.floor({})", "math.ceil({})", "int({})", "round({})", "float({})"]
    forms += ["math.sqrt({})", "({} > {}) + 0", "({} == {}) + 0", "max(float({}), float({}))"]
    return f"({rng.choice(forms).format(a, b)})"


@pytest.mark.parametrize("seed", range(30))
def test_random_arithmetic_is_pythons_or_refused_where_python_raises(seed):
    rng, example, expressions = random.Random(seed), (real(7, 2), 5, 0.3), []

    def function(*results):
        code = f"lambda x, k, g: (lambda n, m: ({', '.join(results)},))(*x.shape)"
        return eval(compile_source(code, __file__, "eval"))

    while len(expressions) < 6:
        text = random_expression(rng, 3)
        with contextlib.suppress(ArithmeticError, ValueError):
            function(text)(*example)
            expressions += [f"math.floor({text} * 8)", f"{text} <= 0"]
    fn = function(*expressions)
    program = compile(fn, example, "auto", "cpu")
    for _ in range(300):
        shape = rng.randrange(50), rng.randrange(4)
        inputs = torch.empty(shape), rng.randint(-9, 9), rng.choice([0.0, -2.5, rng.random()])
        try:
            expected = fn(*inputs)
        except (ArithmeticError, ValueError):
            with pytest.raises(ShapeError):
                program(*inputs)
        else:
            assert program(*inputs) == expected, (expressions, shape, inputs[1:])


def test_exact_quotients_need_no_new_symbol():
    def fn(x):
        return torch.ones(math.ceil(len(x) / 3), int(len(x) * 0.75))

    assert "bind" not in compile(fn, (real(5),), "auto", "cpu").mlir("input")


@pytest.mark.numeric
def test_tensors_from_numbers():
    def fn(z, gain):
        n, m = z.shape
        return (
            torch.tensor([[n, 1], [2, n * m]]),
            torch.as_tensor((n / 2, gain, True)),
            torch.tensor([n, 1j * gain]),
            torch.tensor(z.shape, dtype=torch.float64),
            torch.tensor([z.real.sum(), 1.5]),
            torch.full((m,), n / 4),
            z.new_tensor([n, gain]),
            z.new(n, m + 1).fill_(gain),
            z.new(z.shape).zero_(),
            torch.Tensor(n, m).fill_(n),
            torch.LongTensor(n).zero_(),
        )

    check_sizes(fn, lambda n: (randn(n, n + 2), n * 0.3), (5, 1, 0))


@pytest.mark.numeric
def test_python_is_left_as_it_was():
    def fn(x):
        assert (int, float, len, sqrt) == expected
        return x.to(float) * int("3") * len([1, 2]) * max([], default=2)

    expected, tracer, numel = (int, float, len, sqrt), sys.gettrace(), torch.Size.numel
    check_sizes(fn, lambda n: (real(n),), (3, 5))
    with pytest.raises(Error, match="math domain error"):
        compile(lambda x: x * math.sqrt(len(x) - 9), (real(3),), "auto")
    assert (math.sqrt, sys.gettrace(), torch.Size.numel) == (expected[-1], tracer, numel)
    assert not {"int", "float", "len", "max"} & globals().keys()


# --- Numbers from data ---


@pytest.mark.numeric
def test_numbers_from_data_are_sizes_values_and_results():
    def fn(z, counts):
        first, second = counts.tolist()
        return (
            z[:first] * z.real[0].item(),
            torch.arange(int(counts.sum())) * float(counts[1]),
            z.split([second, z.shape[0] - second]),
            z[counts[1]] * z[0].item(),
            (first + 1, z[0].item(), z.imag[0].item(), (counts[0] > 2).item()),
        )

    def build(n):
        return randn(n + 2), torch.tensor([n, n // 2])

    program = check_sizes(fn, build, (5, 0, 1, 8))
    other = compile(fn, build(0), [[DYNAMIC], None], "cpu")
    assert (other.mlir("real"), other.constraints) == (program.mlir("real"), program.constraints)


@pytest.mark.numeric
def test_a_check_on_data_is_a_constraint():
    def fn(x):
        count = len(x[x > 0])
        torch._check(count >= 2)
        torch._assert((x < 9).all(), "too large")
        return torch.ones(count - 2) if count > 1 else x

    program = compile(fn, (-torch.ones(4),), "auto")
    check(program, fn, (torch.tensor([1.0, -1, 2, 3]),))
    with pytest.raises(ShapeError, match=r"torch._check\(count >= 2\)"):
        program(torch.tensor([1.0, -1]))
    with pytest.raises(Error, match="too large"):
        program(torch.tensor([1.0, 10]))


@pytest.mark.parametrize(
    "fn",
    [
        lambda x: x if x.sum() > 0 else -x,
        lambda x: x if x[0].item() > 0 else -x,
        lambda x: x if len(x[x > 0]) else -x,
        lambda x: [x for _ in range(int(x[0]))],
        lambda x: x[x > 0].tolist(),
    ],
)
def test_python_cannot_branch_on_data(fn):
    line = fn.__code__.co_firstlineno
    with pytest.raises(UnsupportedError, match=rf"depends on data.*\(test_numbers.py:{line}: "):
        compile(fn, (real(4),), "auto")
