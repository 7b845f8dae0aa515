"""The complex functions over the whole range, against mpmath, and their special values."""

import cmath
import functools
import itertools
import math

import mpmath
import pytest
import torch

import accuracy
from harness import DYNAMIC, check_sizes, compile, randn, real, run

pytestmark = pytest.mark.numeric

c64, c128 = torch.complex64, torch.complex128
UNARY = [name for name in accuracy.EXACT if name not in accuracy.BINARY]
ANNEX_G = [name for name in UNARY if hasattr(cmath, name)]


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
    count = 2 if name in accuracy.BINARY else 1
    example = tuple(torch.ones(3, dtype=dtype) for _ in range(count))
    return compile(lambda *xs: getattr(torch, name)(*xs), example, [({0: DYNAMIC},) * count])


@pytest.mark.parametrize("name", accuracy.EXACT)
def test_complex64_is_within_four_ulp(name):
    inputs = accuracy.arguments(name, 600)
    for record in run(compiled(name, c64), inputs):
        result = record.outputs
        if name == "mul":  # A product is four multiplications, of which one may overflow.
            a, b = (torch.view_as_real(x).abs().amax(1) for x in inputs)
            result = torch.where((a * b).isinf(), inputs[0].to(c128) * inputs[1], result)
        errors = accuracy.errors(name, lambda *_, result=result: result, 600)
        assert errors.max() <= 4, record.backend


def wide_points():
    """As `accuracy.points`, in double precision."""
    generator = torch.Generator().manual_seed(0)

    def uniform(low, high):
        return torch.empty(40, dtype=torch.float64).uniform_(low, high, generator=generator)

    def signed(low, high):
        return uniform(-1, 1).sign() * 2 ** uniform(low, high)

    return torch.cat(
        [
            torch.complex(uniform(-5, 5), uniform(-5, 5)),
            torch.complex(signed(-1000, 1023), signed(-1000, 1023)),
            torch.polar(1 + signed(-53, -2), uniform(-math.pi, math.pi)),
            torch.complex(uniform(-720, 720), uniform(-720, 720)),
        ]
    )


@pytest.mark.parametrize("name", UNARY)
def test_complex128_is_within_eight_ulp(name):
    z, largest = wide_points(), torch.finfo(torch.float64).max
    with mpmath.workprec(4400):
        exact = [mpmath.mpc(accuracy.EXACT[name](mpmath.mpc(x))) for x in z.tolist()]
        parts = [[float(max(min(p, largest), -largest)) for p in (v.real, v.imag)] for v in exact]
    want = torch.tensor(parts, dtype=torch.float64)
    # The real part of `expm1` cancels along a curve.
    scale = want.abs().amax(1, keepdim=True) if name == "expm1" else want.abs()
    ulp = torch.tensor([math.ulp(x) for x in scale.flatten().tolist()], dtype=torch.float64)
    for record in run(compiled(name, c128), (z,)):
        got = torch.view_as_real(record.outputs.to(c128)).clamp(-largest, largest)
        errors = (got - want).abs() / ulp.view_as(scale)
        assert errors.max() <= 8, (record.backend, z[errors.amax(1).argmax()].item())


@pytest.mark.parametrize("name", ANNEX_G)
def test_zeros_and_infinities_are_those_of_annex_g(name):
    parts = [sign * x for x in (0.0, 0.5, 2.0, math.inf) for sign in (1, -1)] + [math.nan]
    cases = {}
    for i, (x, y) in enumerate(itertools.product(parts, parts)):
        try:
            cases[i] = complex(x, y), annex_g(name, complex(x, y))
        except (ValueError, OverflowError):  # where the annex signals an exception
            continue
    z = torch.tensor([argument for argument, _ in cases.values()], dtype=c128)
    for record in run(compiled(name, c128), (z,)):
        for (argument, want), got in zip(cases.values(), record.outputs.tolist(), strict=True):
            for a, b in ((got.real, want.real), (got.imag, want.imag)):
                context = record.backend, argument, got, want
                if cmath.isfinite(argument):
                    assert math.copysign(1, a) == math.copysign(1, b), context
                elif cmath.isnan(argument):  # The annex leaves some of these signs open.
                    a, b = abs(a), abs(b)
                assert a == pytest.approx(b, rel=1e-14, abs=0, nan_ok=True), context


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
