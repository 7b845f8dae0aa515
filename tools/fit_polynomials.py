"""Prints the coefficients in lib/Math/Polynomials.cpp, each with its error.

Each is fitted by Lawson's reweighted squares. Its coefficients are rounded one at a time, from the
lowest degree up, and those that remain are fitted again to make up for the rounding.
"""

from collections.abc import Callable

import mpmath  # type: ignore[import-untyped]
import numpy as np
from mpmath import atan, atanh, cos, cosh, erf, erfc, log, log1p, mpf, sin, sinh, sqrt

Function = Callable[[mpf], mpf]
GRID = 120


def solve(matrix: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The solution whose greatest error is least."""
    emphasis = np.ones(len(target))
    for _ in range(200):
        root = np.sqrt(emphasis)
        found = np.linalg.lstsq(matrix * root[:, None], target * root, rcond=1e-15)[0]
        emphasis *= np.abs(matrix @ found - target) + 1e-300
        emphasis = emphasis / emphasis.max() + 1e-12
    return np.asarray(found)


def fit(name: str, f: Function, weight: Function, low: float, high: float, *counts: int) -> None:
    """Fits `f` with the first count of coefficients for f32, and any second for f64."""
    xs = [low + (high - low) * sin(mpmath.pi / 2 * (i + 0.5) / GRID) ** 2 for i in range(GRID)]
    weights = np.array([abs(weight(x)) for x in xs])
    target = np.array([f(x) for x in xs]) * weights
    for count, bits in zip(counts, (24, 53), strict=False):
        matrix = np.array([[x**degree for degree in range(count)] for x in xs]) * weights[:, None]
        coefficients = np.array([mpf(0)] * count)
        # Only corrections are solved for in double precision, so the first is made twice.
        for degree in (0, *range(count)):
            rest = target - matrix @ coefficients
            coefficients[degree:] += solve(matrix[:, degree:].astype(float), rest.astype(float))
            with mpmath.workprec(bits):
                coefficients[degree] = +coefficients[degree]
        error = float(np.abs(target - matrix @ coefficients).max()) * 2**bits
        text = ", ".join(f"{float(c):.{9 if bits == 24 else 17}g}" for c in coefficients)
        print(f"{name}, {bits} bits, error {error:.3f} of a rounding: {{{text}}}")


def fit_odd(name: str, f: Function, limit: float, *counts: int) -> None:
    """`f(x)` as `x + x**3 * P(x**2)`."""

    def rest(s: mpf) -> mpf:
        return (f(sqrt(s)) / sqrt(s) - 1) / s

    fit(name, rest, lambda s: s * sqrt(s) / f(sqrt(s)), 0, limit**2, *counts)


def main() -> None:
    mpmath.mp.prec = 160
    fit_odd("sinh", sinh, 0.35, 3, 5)
    fit("cosh", lambda s: (cosh(sqrt(s)) - 1) / s, lambda s: s, 0, 0.35**2, 3, 6)
    fit_odd("sin", sin, 0.8, 3, 6)
    fit("cos", lambda s: (cos(sqrt(s)) - 1 + s / 2) / s**2, lambda s: s**2, 0, 0.8**2, 3, 6)
    fit_odd("atan", atan, 1, 9)
    fit_odd("atanh", atanh, 0.172, 3)
    fit("log1p", lambda x: (log1p(x) - x) / x**2, lambda x: x**2 / log1p(x), -0.293, 0.415, 9)
    fit("erf", lambda s: erf(sqrt(s)) / sqrt(s) - 1, lambda s: 1, 0, 1, 7)
    fit("erfc", lambda x: log(erfc(1 + x)), lambda x: erfc(1 + x), 0, 3, 7)


if __name__ == "__main__":
    main()
