"""Rows for the elementary functions, and for others that are made of them."""

import math

from argand._native import Value
from argand.capture.aten.table import Op, Operand, overloads, row
from argand.capture.aten.terms import term, terms


def _function(name: str, *aliases: str) -> None:
    @row(name, *aliases)
    def function(op: Op, x: Value) -> Value:
        return op.elementwise(name, x)


for _name in ("sin", "cos", "tan", "sinh", "cosh", "tanh"):
    _function(_name)
    _function(f"a{_name}", f"arc{_name}")
for _name in ("sqrt", "rsqrt", "exp", "log", "log2", "log10", "angle", "floor", "ceil", "round"):
    _function(_name)
for _name in ("exp2", "expm1", "log1p", "sinc", "erf", "erfc"):
    _function(_name, f"special_{_name}")
_function("sigmoid", "special_expit")
_function("trunc", "fix")
_function("abs", "absolute")
_function("sgn", "sign")


def _binary_function(name: str, *names: str) -> None:
    @row(*names)
    def function(op: Op, x: Value, y: Operand) -> Value:
        return op.elementwise(name, x, y)


_binary_function("atan2", "atan2", "arctan2")
_binary_function("copysign", *overloads("copysign"))
_binary_function("logaddexp", "logaddexp")


@row("logaddexp2")
def logaddexp2(op: Op, x: Value, y: Value) -> Value:
    a, b = terms(op, x, y)
    gap = (-abs(a - b)).where(~a.equals(b), 0)  # Equal infinities would differ by a NaN.
    return (a.apply("maximum", b) + gap.apply("exp2").apply("log1p") / math.log(2)).result()


@row("hypot")
def hypot(op: Op, x: Value, y: Value) -> Value:
    a, b = terms(op, x, y)
    return abs(a.with_imag(b)).result()


def _weighted_logarithm(name: str, *names: str) -> None:
    @row(*names)
    def weighted(op: Op, x: Operand, y: Operand) -> Value:
        a, b = terms(op, x, y)
        return (a * b.apply(name)).where(~a.equals(0) | b.is_nan(), 0).result()


_FORMS = ("", ".other_scalar", ".self_scalar")
_weighted_logarithm("log", "xlogy.Tensor", "xlogy.Scalar_Other", "xlogy.Scalar_Self")
_weighted_logarithm("log", *(f"special_xlogy{form}" for form in _FORMS))
_weighted_logarithm("log1p", *(f"special_xlog1py{form}" for form in _FORMS))


@row("logit", "special_logit")
def logit(op: Op, x: Value, eps: Operand | None) -> Value:
    p = term(op, x)
    if eps is not None:
        least = p.constant(eps)
        p = least.where(p < least, p.apply("minimum", 1 - least))
    return (p / (1 - p)).apply("log").result()


@row("frac")
def frac(op: Op, x: Value) -> Value:
    a = term(op, x)
    return (a - a.apply("trunc")).result()


@row("round.decimals", "special_round")
def round_to(op: Op, x: Value, *, decimals: int) -> Value:
    if decimals == 0:
        return op.elementwise("round", x)
    a, scale = term(op, x), float(f"1e{abs(decimals)}")
    if decimals < 0:
        return ((a / scale).apply("round") * scale).result()
    return ((a * scale).apply("round") / scale).result()


@row("deg2rad")
def deg2rad(op: Op, x: Value) -> Value:
    return op.elementwise("mul", x, math.pi / 180)


@row("rad2deg")
def rad2deg(op: Op, x: Value) -> Value:
    return op.elementwise("mul", x, 180 / math.pi)
