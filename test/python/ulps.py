"""Errors in ULP on many points, against NumPy's long double, which is far faster than mpmath.

As a script, prints the worst error of each function: `python ulps.py [points] [target]`.
"""

import math
import sys

import numpy as np
import torch

import accuracy
import argand


def _expm1(z):
    x, y = z.real, z.imag
    return _complex(np.expm1(x) * np.cos(y) - 2 * np.sin(y / 2) ** 2, np.exp(x) * np.sin(y))


def _log1p(z):
    """`|1 + z|**2 - 1` is summed from exact products, and each sum's error is kept."""
    excess, lost = 2 * z.real, 0
    for x in (z.real, z.imag):
        spread = (2**32 + 1) * x
        high = spread - (spread - x)
        for term in (high * high, 2 * high * (x - high), (x - high) ** 2):
            total = excess + term
            lost = lost + (excess - (total - (total - excess))) + (term - (total - excess))
            excess = total
    plain = np.log(_complex(1 + z.real, z.imag))
    return _complex(np.where(excess > -0.5, np.log1p(excess + lost) / 2, plain.real), plain.imag)


def _complex(re, im):
    """Unlike `re + 1j * im`, keeps infinities and the signs of zeros."""
    z = np.empty(len(re), np.result_type(re, 1j))
    z.real, z.imag = re, im
    return z


CIRCULAR = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
COMPLEX = {name: getattr(np, name) for name in ("sqrt", "exp", "log", *CIRCULAR)}
COMPLEX |= {f"a{name}": getattr(np, f"arc{name}") for name in CIRCULAR}
COMPLEX |= {
    "expm1": _expm1,
    "log1p": _log1p,
    "abs": np.abs,
    "angle": np.angle,
    "reciprocal": lambda z: z.conj() / np.abs(z) ** 2,
    "rsqrt": lambda z: np.sqrt(z).conj() / np.abs(z),
    "sgn": lambda z: z / np.abs(z),
    "mul": np.multiply,
    "div": np.divide,
}
# These are polynomials on the CPU, in float32.
REAL = ("exp", "expm1", "log", "log1p", "sin", "cos", "tanh", "erf", "atan2", "pow")
BINARY = (*accuracy.BINARY, "atan2", "pow")

# The magnitudes at which some formula gives way to another.
BORDERS = {
    torch.complex64: [1, 4, 10, 20, 42.5, 85, 88.7, 104, 2.0**18, 2.0**50, 2.0**-50, 2.0**126],
    torch.complex128: [1, 20, 340, 680, 700, 709.8, 2.0**36, 2.0**70]
    + [2.0**k for k in (-480, -450, -300, 450, 480, 1000)],
}


def points(dtype, count, seed):
    """About `count` finite numbers but zero, from each of the places where formulas go wrong."""
    rng, n, limits = np.random.default_rng(seed), count // 12, torch.finfo(dtype)
    top, digits = math.log2(limits.max) - 1, -math.log2(limits.eps)

    def signed(low, high):
        return rng.choice([-1, 1], n) * 2.0 ** rng.uniform(low, high, n)

    def anywhere():
        return signed(-top - digits + 3, top)

    def near(values):
        return rng.choice(values, n) * (1 + signed(-digits - 2, -1))

    def circle():
        return near([1]) * np.exp(1j * rng.uniform(-math.pi, math.pi, n))

    def turned(x, y):
        x, y = x * rng.choice([-1, 1], n), y * rng.choice([-1, 1], n)
        return np.where(rng.random(n) < 0.5, _complex(x, y), _complex(y, x))

    reach = 1.1 * math.log(limits.max)
    places = [
        3 * (rng.normal(size=n) + 1j * rng.normal(size=n)),
        _complex(anywhere(), anywhere()),
        circle(),
        _complex(rng.uniform(-reach, reach, n), rng.uniform(-reach, reach, n)),
        _complex(signed(-12, 3), signed(-12, 3)),
        _complex(signed(-40, 40), signed(-40, 40)),
        circle() * anywhere() / 2,
        circle() - 1,
        turned(near([1]), signed(-2 * digits, 0)),
        turned(near(math.pi / 2 * np.round(np.abs(signed(0, 20)))), signed(-digits, 2)),
        turned(near(BORDERS[dtype]), np.where(rng.random(n) < 0.5, signed(-4, 2), anywhere())),
        turned(signed(-12, 6), np.where(rng.random(n) < 0.5, 0, anywhere())),
    ]
    z = torch.from_numpy(np.concatenate(places)).to(dtype)
    return torch.where(z == 0, 1, z)


def arguments(name, dtype, count, seed):
    if dtype.is_complex:
        return tuple(points(dtype, count, [seed, i]) for i in range(1 + (name in BINARY)))
    z = points(dtype.to_complex(), count, seed)
    return (z.real.clone(), z.imag.clone())[: 1 + (name in BINARY)]


def _extend(x):
    return x.numpy().astype(np.clongdouble)


def exact(name, inputs):
    if not inputs[0].is_complex():
        return _extend(getattr(torch, name)(*(x.double() for x in inputs)))
    with np.errstate(all="ignore"):
        return COMPLEX[name](*map(_extend, inputs)).astype(np.clongdouble)


def errors(name, inputs, result):
    """As `accuracy.errors`, with the exceptions that docs/accuracy.md lists."""
    limits = torch.finfo(result.dtype)
    got, want = _extend(result), exact(name, inputs)
    got, want = (np.stack([z.real, z.imag]) for z in (got, want))
    excused = np.isnan(got) & np.isnan(want)
    if name in accuracy.BINARY:  # a product or quotient that overflows has no agreed value
        excused |= ~(np.abs(want).max(0) < limits.max)
    if name == "mul":
        a, b = (torch.view_as_real(x).abs().amax(1) for x in inputs)
        excused |= (a * b).isinf().numpy()
    if name == "expm1":
        want = np.where(np.isnan(want) & (got == 0), 0, want)  # the reference took inf * 0

    got, want = (np.clip(z, -limits.max, limits.max) for z in (got, want))
    scale = np.abs(want)
    if name in accuracy.BINARY:
        scale[:] = scale.max(0)
    if name == "expm1" and result.dtype == torch.complex128:
        scale[0] = scale.max(0)
    ulp = np.ldexp(np.longdouble(limits.eps), np.frexp(np.maximum(scale, limits.tiny))[1] - 1)
    return np.where(excused, 0, np.nan_to_num(np.abs(got - want) / ulp, nan=np.inf)).max(0)


def compile(name, dtype, target):
    example = tuple(x[:3].clone() for x in arguments(name, dtype, 12, 0))
    sizes = [({0: torch.export.Dim.DYNAMIC},) * len(example)]
    return argand.compile(lambda *xs: getattr(torch, name)(*xs), example, sizes, target)


def sweep(count, target):
    kinds = (torch.complex64, COMPLEX), (torch.complex128, COMPLEX), (torch.float32, REAL)
    for dtype, names in kinds:
        for name in names:
            program, worst = compile(name, dtype, target), (0, None)
            for seed in range(math.ceil(count / 60_000)):
                inputs = arguments(name, dtype, min(count, 60_000), seed)
                if target.startswith("sm_"):
                    found = errors(name, inputs, argand.simulate(program, *inputs).outputs)
                else:
                    found = errors(name, inputs, program(*inputs))
                if found.max() > worst[0]:
                    worst = float(found.max()), [x[found.argmax()].item() for x in inputs]
            print(f"{dtype!s:17} {name:11} {worst[0]:5.2f} at {worst[1]}", flush=True)


if __name__ == "__main__":
    sweep(int(sys.argv[1]) if sys.argv[1:] else 1_200_000, sys.argv[2] if sys.argv[2:] else "cpu")
