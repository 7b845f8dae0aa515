"""The complex functions that are made of elementary ones, against mpmath."""

import math

import mpmath
import pytest
import torch

import accuracy
from harness import check, compile, randn, run

pytestmark = pytest.mark.numeric

c64, c128 = torch.complex64, torch.complex128
dtypes = pytest.mark.parametrize("dtype", [c64, c128], ids=str)


def points(dtype, seed=0):
    """Those of `accuracy`, small ones, and some beside the poles of the sigmoid."""
    poles = 1j * math.pi * torch.arange(-19, 20, 2) + randn(20, dtype=c128) * 1e-6
    z = torch.cat([accuracy.points(240, seed), randn(40) / 2, randn(20) / 1e4, poles])
    return (z * (1 + 1e-9 * randn(len(z), dtype=c128).real)).to(dtype)


def worst_error(fn, exact, *inputs, by_part=True):
    """In ULP of each part of the true value, or else of its larger part."""
    limits = torch.finfo(inputs[0].dtype)
    with mpmath.workprec(700):
        rows = zip(*(x.tolist() for x in inputs), strict=True)
        values = [mpmath.mpc(exact(*map(mpmath.mpmathify, row))) for row in rows]
        parts = [[max(min(p, limits.max), -limits.max) for p in (v.real, v.imag)] for v in values]
    parts = [[float(p) if abs(p) > mpmath.mpf("1e-330") else 0 for p in pair] for pair in parts]
    want = torch.tensor(parts, dtype=torch.float64)
    scale = want.abs() if by_part else want.abs().amax(1, keepdim=True)
    ulp = scale.clamp(min=limits.tiny).log2().floor().exp2() * limits.eps
    results = [record.outputs.to(c128) for record in run(compile(fn, inputs), inputs)]
    got = torch.view_as_real(torch.stack(results)).clamp(-limits.max, limits.max)
    return ((got - want).abs() / ulp).nan_to_num(math.inf).max()


# A part of these passes through zero along curves, which only complex64 has spare digits for.
@dtypes
@pytest.mark.parametrize(
    ("fn", "exact"),
    [(torch.sigmoid, lambda z: 1 / (1 + mpmath.exp(-z))), (torch.sinc, mpmath.sincpi)],
    ids=["sigmoid", "sinc"],
)
def test_functions_are_within_four_ulp(fn, exact, dtype):
    assert worst_error(fn, exact, points(dtype), by_part=dtype == c64) <= 4


def test_sinc_outlasts_the_sine():
    z = torch.complex(torch.linspace(-40, 40, 50), torch.linspace(220, 229, 50)).to(c128)
    assert worst_error(torch.sinc, mpmath.sincpi, z, by_part=False) <= 4


@dtypes
def test_a_square_does_not_cancel(dtype):
    z = torch.cat([points(dtype), (1 + 1j + randn(40, dtype=c128) * 1e-6).to(dtype)])
    assert worst_error(torch.square, lambda z: z * z, z) <= 4


@pytest.mark.parametrize("n", [-7, -2, 3, 8])
def test_whole_powers_are_within_four_ulp(n):
    assert worst_error(lambda z: z**n, lambda z: z**n, points(c64), by_part=False) <= 4


def test_logaddexp_is_within_four_ulp():
    def exact(a, b):
        a, b = (a, b) if a.real >= b.real else (b, a)
        return a + mpmath.log1p(mpmath.exp(b - a))

    a, b = points(c64), points(c64, seed=1).flip(0)
    # A difference of huge angles is not exact even in double precision.
    kept = (a.imag.abs() < 1e6) & (b.imag.abs() < 1e6)
    assert worst_error(torch.logaddexp, exact, a[kept], b[kept]) <= 4


@dtypes
def test_ldexp_takes_a_power_that_is_out_of_range(dtype):
    span = int(math.log2(torch.finfo(dtype).max))
    n = torch.arange(-2 * span, 2 * span, span // 8)
    z = (randn(len(n), dtype=c128) * (-n.double() / 2.1).exp2()).to(dtype)
    assert worst_error(torch.ldexp, lambda z, n: z * 2**n, z, n) <= 0.5


def test_limits_and_zeros():
    def fn(z, x):
        return z.sigmoid(), x.sinc(), x.logaddexp(x[:, None]), torch.zeros_like(z).sinc()

    x = torch.tensor([-math.inf, 0, math.inf, math.nan])
    inputs = torch.tensor([complex(math.inf, 1), 0, complex(200, 0)]), x
    check(compile(fn, inputs), fn, inputs)
