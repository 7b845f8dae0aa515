"""Measures a complex function against mpmath over the whole floating-point range.

`errors(name, f)` gives one figure per point. For a unary function it is the larger error of
the two components, each in ULP of that component. For `mul` and `div` it is the distance
from the true value in ULP of the larger component.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache

import mpmath
import numpy as np
import torch
from torch import Tensor

UNARY = "sqrt exp expm1 log log1p sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh"
EXACT: dict[str, Callable] = {name: getattr(mpmath, name) for name in UNARY.split()}
EXACT |= {
    "abs": abs,
    "angle": mpmath.arg,
    "reciprocal": lambda a: 1 / a,
    "rsqrt": lambda a: 1 / mpmath.sqrt(a),
    "sgn": lambda a: a / abs(a),
    "mul": lambda a, b: a * b,
    "div": lambda a, b: a / b,
}
BINARY = ("mul", "div")


def points(count: int, seed: int) -> Tensor:
    """complex64 points: ordinary, of any magnitude, near |z| = 1, and near exp's overflow."""
    rng = np.random.default_rng(seed)
    n = count // 4

    def signed(low: float, high: float) -> np.ndarray:
        return rng.choice([-1, 1], n) * 2.0 ** rng.uniform(low, high, n)

    parts = [
        3 * (rng.normal(size=n) + 1j * rng.normal(size=n)),
        signed(-120, 127) + 1j * signed(-120, 127),
        (1 + signed(-24, -2)) * np.exp(1j * rng.uniform(-math.pi, math.pi, n)),
        rng.uniform(-100, 100, n) + 1j * rng.uniform(-100, 100, n),
    ]
    return torch.from_numpy(np.concatenate(parts).astype(np.complex64))


def arguments(name: str, count: int = 2000, seed: int = 0) -> tuple[Tensor, ...]:
    return tuple(points(count, seed + i) for i in range(2 if name in BINARY else 1))


@cache
def _exact(name: str, count: int, seed: int) -> np.ndarray:
    def clamp(v: mpmath.mpf) -> float:
        return 0.0 if abs(v) < 1e-300 else float(max(min(v, 1e300), -1e300))

    with mpmath.workprec(700):
        rows = zip(*(a.tolist() for a in arguments(name, count, seed)), strict=True)
        values = [mpmath.mpc(EXACT[name](*map(mpmath.mpc, row))) for row in rows]
        return np.array([(clamp(v.real), clamp(v.imag)) for v in values])


def errors(name: str, f: Callable[..., Tensor], count: int = 2000, seed: int = 0) -> np.ndarray:
    result = f(*arguments(name, count, seed)).to(torch.complex128).resolve_conj()
    got, want = torch.view_as_real(result).numpy(), _exact(name, count, seed)
    largest = float(np.finfo(np.float32).max)
    if name in BINARY:  # a product or quotient that overflows has no agreed value
        fits = np.abs(want).max(axis=1) < largest
        got, want = got[fits], want[fits]
    got, want = np.clip(got, -largest, largest), np.clip(want, -largest, largest)
    scale = np.abs(want).max(axis=1, keepdims=True) if name in BINARY else np.abs(want)
    ulp = 2.0 ** (np.floor(np.log2(np.maximum(scale, 2.0**-126))) - 23)
    return np.nan_to_num(np.abs(got - want) / ulp, nan=np.inf).max(axis=1)
