"""The complex functions over the whole range, and their special values."""

import cmath
import functools
import itertools
import math

import mpmath
import pytest
import torch

import accuracy
import argand
import ulps
from harness import backends, check_sizes, compile, naming, randn, real, run, run_on, targets

pytestmark = pytest.mark.numeric

c64, c128 = torch.complex64, torch.complex128
UNARY = [name for name in accuracy.EXACT if name not in accuracy.BINARY]
ANNEX_G = [name for name in UNARY if hasattr(cmath, name)]
SPECIAL = [sign * x for x in (0.0, 0.5, 2.0, math.inf) for sign in (1, -1)] + [math.nan]


def annex_g(name, z):
    """Python's `cmath` has the values of C99. C17 corrected these few."""
    zero, other = (z.imag, z.real) if name == "tan" else (z.real, z.imag)
    if zero == 0 and math.isnan(other):
        corrected = {"tan": z, "tanh": z, "acosh": complex(math.nan, math.pi / 2)}
        if name in corrected:
            return corrected[name]
    return getattr(cmath, name)(z)


@functools.cache
def compiled(name, dtype):
    return ulps.compile(name, dtype, targets())


def assert_within(bound, name, inputs, result):
    errors = ulps.errors(name, inputs, result)
    assert errors.max() <= bound, (name, [x[errors.argmax()].item() for x in inputs])


def check_seeds(bound, name, dtype):
    for backend, seed in itertools.product(backends(), range(3)):
        inputs = ulps.arguments(name, dtype, 240 if backend == "simulator" else 3600, seed)
        with naming(backend, seed=seed):
            result = run_on(backend, compiled(name, dtype), inputs).outputs
            assert_within(bound, name, inputs, result)


@pytest.mark.parametrize("dtype", [c64, c128])
@pytest.mark.parametrize("name", accuracy.EXACT)
def test_complex_functions_are_within_four_ulp(name, dtype):
    check_seeds(4, name, dtype)


@pytest.mark.numeric("cpu")
@pytest.mark.parametrize("name", ulps.REAL)
def test_inline_real_functions_are_within_two_ulp(name):
    check_seeds(2, name, torch.float32)
    parts = torch.tensor([*SPECIAL, 1.0, -1.0, 3.0, -3.0, 1e-40, -200.0])
    inputs = torch.cartesian_prod(parts, parts).T.contiguous().unbind()[: 1 + (name in ulps.BINARY)]
    got, want = compiled(name, torch.float32)(*inputs), getattr(torch, name)(*inputs)
    torch.testing.assert_close(got, want, rtol=5e-7, atol=0, equal_nan=True)
    assert torch.equal(got.signbit() | got.isnan(), want.signbit() | want.isnan())


@pytest.mark.parametrize("name", UNARY)
def test_complex64_against_mpmath(name):
    for record in run(compiled(name, c64), accuracy.arguments(name, 120)):
        errors = accuracy.errors(name, lambda _, record=record: record.outputs, 120)
        assert errors.max() <= 4, record.backend


@pytest.mark.numeric("cpu")
@pytest.mark.parametrize("name", UNARY)
def test_the_reference_agrees_with_mpmath(name):
    z, largest = ulps.points(c128, 48, 0), torch.finfo(c128).max
    z = z[(z.real != 0) & (z.imag != 0)]  # mpmath has no signed zeros
    with mpmath.workprec(4400):
        exact = [mpmath.mpc(accuracy.EXACT[name](mpmath.mpc(x))) for x in z.tolist()]
        parts = [[float(max(min(p, largest), -largest)) for p in (v.real, v.imag)] for v in exact]
    result = torch.view_as_complex(torch.tensor(parts, dtype=torch.float64))
    assert_within(0.51, name, (z,), result)


@pytest.mark.numeric("cpu")
@pytest.mark.parametrize("dtype", [c64, c128])
@pytest.mark.parametrize("level", ["x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"])
def test_each_instruction_set_is_accurate_or_refused(level, dtype):
    # The other functions only swap and negate these ones' parts.
    names = set(ulps.COMPLEX) - {"sin", "cos", "tan", "asinh", "acosh", "atan", "reciprocal"}
    inputs = ulps.arguments("div", dtype, 2400, 0)
    arguments = {name: slice(1 + (name in ulps.BINARY)) for name in sorted(names)}

    def fn(*xs):
        return {name: getattr(torch, name)(*xs[taken]) for name, taken in arguments.items()}

    try:
        results = compile(fn, inputs, target=level)(*inputs)
    except argand.UnsupportedError as error:
        assert "this CPU lacks" in str(error)
        return
    for name, result in results.items():
        assert_within(4, name, inputs[arguments[name]], result)


@pytest.mark.parametrize(
    "name, dtype", [("exp", c64), ("log", c64), ("tanh", c128), ("sin", torch.float32)]
)
def test_bits_do_not_depend_on_neighbors_or_the_variant(name, dtype):
    """The first twelfth of the points are ordinary. Shuffled, most vectors hold a rare one."""
    (z,) = ulps.arguments(name, dtype, 600, 0)
    order = torch.randperm(len(z), generator=torch.Generator().manual_seed(0))
    program = compiled(name, dtype)
    for backend in backends():
        want = run_on(backend, program, (z,)).outputs[order]
        for variant in (None, "strided"):
            got = run_on(backend, program, (z[order],), variant).outputs
            assert torch.equal(got.view(torch.int32), want.view(torch.int32)), (backend, variant)


@pytest.mark.parametrize("dtype", [c64, c128])
@pytest.mark.parametrize("name", ANNEX_G)
def test_zeros_and_infinities_are_those_of_annex_g(name, dtype):
    parts, error = [*SPECIAL, 1.0, -1.0], 4 * torch.finfo(dtype).eps
    cases = {}
    for i, (x, y) in enumerate(itertools.product(parts, parts)):
        try:
            cases[i] = complex(x, y), annex_g(name, complex(x, y))
        except (ValueError, OverflowError):  # where the annex signals an exception
            continue
    z = torch.tensor([argument for argument, _ in cases.values()], dtype=dtype)
    for record in run(compiled(name, dtype), (z,)):
        for (argument, want), got in zip(cases.values(), record.outputs.tolist(), strict=True):
            for a, b in ((got.real, want.real), (got.imag, want.imag)):
                context = record.backend, argument, got, want
                if cmath.isfinite(argument):
                    assert math.copysign(1, a) == math.copysign(1, b), context
                elif cmath.isnan(argument):  # The annex leaves some of these signs open.
                    a, b = abs(a), abs(b)
                assert a == pytest.approx(b, rel=error, abs=0, nan_ok=True), context


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32, torch.float64])
def test_real_functions(dtype):
    def fn(x):
        inside = torch.tanh(x)
        anywhere = (torch.tan, torch.sinh, torch.cosh, torch.atan, torch.asinh, torch.expm1)
        return (
            *(f(x) for f in (*anywhere, torch.exp2, torch.sgn, torch.angle)),
            *(f(inside / 2) for f in (torch.asin, torch.acos, torch.atanh, torch.log1p)),
            *(f(x.abs() + 2) for f in (torch.acosh, torch.log10)),
        )

    check_sizes(fn, lambda n: (real(n, 3).to(dtype),))


def test_powers():
    def fn(z, w):
        return z**w, z**0.3, z**0.5, z**-0.5, z ** (1 - 2j), 2**z, w.real**z, (z * 0) ** w.abs()

    check_sizes(fn, lambda n: (randn(n, 3), randn(n, 3, seed=1)))


@pytest.mark.parametrize("dtype", [c64, c128])
def test_poles(dtype):
    def fn(zero, one):
        return torch.log(zero), torch.log1p(zero - 1), torch.atanh(one), zero.sgn(), zero.angle()

    zero = torch.tensor([complex(x, y) for x in (0.0, -0.0) for y in (0.0, -0.0)], dtype=dtype)
    one = torch.complex(torch.tensor([1.0, 1, -1, -1], dtype=dtype.to_real()), zero.imag)
    for record in run(compile(fn, (zero, one)), (zero, one)):
        for got, want in zip(record.outputs, fn(zero, one), strict=True):
            torch.testing.assert_close(got, want, rtol=0, atol=0)


@pytest.mark.parametrize("dtype", [c64, c128])
def test_a_number_over_itself_is_one(dtype):
    z = ulps.points(dtype, 240, 0)
    for record in run(compiled("div", dtype), (z, z.clone())):
        assert torch.equal(record.outputs, torch.ones_like(z)), record.backend


@pytest.mark.parametrize("dtype", [c64, c128])
def test_simplified_arithmetic_keeps_special_values(dtype):
    def fn(z):
        x, y = z.real, z.imag
        return z.abs() * z.abs(), torch.exp(0.5j * x), torch.exp(-(x * 2j) / y), torch.exp(1j * z)

    parts = torch.tensor([*SPECIAL, torch.finfo(dtype).max], dtype=dtype.to_real())
    z = torch.view_as_complex(torch.cartesian_prod(parts, parts))
    x, y = z.real, z.imag
    one = torch.ones_like(x)
    wanted = z.abs() ** 2, torch.polar(one, 0.5 * x), torch.polar(one, -(x * 2) / y)
    finite = z.abs() < 3
    for record in run(compile(fn, (z,)), (z,)):
        *results, general = record.outputs
        for got, want in zip(results, wanted, strict=True):
            torch.testing.assert_close(got, want, equal_nan=True)
        torch.testing.assert_close(general[finite], torch.exp(1j * z[finite]))


@pytest.mark.numeric
@pytest.mark.parametrize(
    ("dtype", "low", "high"), [(torch.float32, 87, 89.4), (torch.float64, 708, 710.47)], ids=str
)
def test_real_sinh_and_cosh_overflow_no_sooner_than_they_must(dtype, low, high):
    x = torch.linspace(low, high, 101, dtype=dtype)
    exact = torch.tensor([float(mpmath.cosh(value)) for value in x.tolist()], dtype=torch.float64)
    ulp = exact.log2().floor().exp2() * torch.finfo(dtype).eps
    program = compile(lambda x: (x.sinh(), -(-x).sinh(), (-x).cosh()), (x,))
    for record in run(program, (x,)):
        for result in record.outputs:
            assert ((result - exact).abs() / ulp).max() <= 4, record.backend
