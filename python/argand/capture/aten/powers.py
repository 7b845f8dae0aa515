"""Rows for powers."""

from argand._native import Size, Value
from argand.capture.aten.table import Op, Operand, is_complex, is_inexact, row
from argand.capture.aten.terms import Term, term, terms

# Repeated multiplication loses about an ulp for each unit of the exponent.
_LARGEST_COMPLEX_EXPONENT = 16
# Scaling by this power of two takes any float64 out of range.
_EXPONENT_SPAN = 2200


def _square(x: Term) -> Term:
    if not x.is_complex:
        return x * x
    # The difference of two squares would cancel.
    a, b = abs(x.real), abs(x.imag)
    return ((a - b) * (a + b)).with_imag(x.real * x.imag * 2)


def _multiplied(x: Term, n: int) -> Term:
    if n == 1:
        return x
    even = _square(_multiplied(x, n // 2))
    return even * x if n % 2 else even


@row("square")
def square(op: Op, x: Value) -> Value:
    return _square(term(op, x)).result()


@row("pow.Scalar", "pow.Tensor_Tensor", "float_power.Scalar", "float_power.Tensor_Tensor")
def power(op: Op, x: Operand, y: Operand) -> Value:
    return op.elementwise("pow", x, y)


@row("pow.Tensor_Scalar", "float_power.Tensor_Scalar")
def scalar_power(op: Op, x: Value, exponent: Operand) -> Value:
    is_float, is_integer = "float" in op.dtype, not is_inexact(op.dtype)
    if is_integer and isinstance(exponent, Size | int):
        op.require(exponent, ">=", 0)
        op.fitting(exponent)
    if isinstance(exponent, complex) and exponent.imag == 0:
        x, exponent = op.convert(x), exponent.real
    if not isinstance(exponent, int | float):
        return power(op, x, exponent)
    # These are eager's own special cases, which differ from `pow` at -0 and -inf.
    if abs(exponent) == 0.5:
        return op.elementwise("sqrt" if exponent > 0 else "rsqrt", x)
    limit = _LARGEST_COMPLEX_EXPONENT
    if not (is_integer or exponent in (range(-2, 4) if is_float else range(-limit, limit + 1))):
        return power(op, x, exponent)

    n = int(exponent)
    if n == 0:
        return op.builder.expand(op.convert(1), x.shape)
    base = term(op, x, "float64" if is_complex(x) and n not in (-1, 1, 2) else None)
    # Inverting comes first, or a power too small to hold would overflow on the way.
    return _multiplied(base if n > 0 else 1 / base, abs(n)).result()


@row("ldexp.Tensor")
def ldexp(op: Op, x: Value, exponent: Value) -> Value:
    base, n = terms(op, x, exponent, dtype="float64")
    if n.is_complex:
        return (base * n.apply("exp2")).result()
    # The power may be out of range where the product is not, so it is applied in thirds.
    n = n.clamp(-_EXPONENT_SPAN, _EXPONENT_SPAN)
    third = (n / 3).apply("trunc")
    step = third.apply("exp2")
    return (base * (n - third * 2).apply("exp2") * step * step).result()
