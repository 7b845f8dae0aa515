"""Rows for element-wise arithmetic and casts."""

from argand._native import Value
from argand.capture.aten.table import (
    Aliasing,
    Op,
    Operand,
    is_complex,
    mutating_row,
    overloads,
    row,
)
from argand.errors import UnsupportedError

# Repeated multiplication loses about an ulp for each unit of the exponent.
_LARGEST_COMPLEX_EXPONENT = 16


def scaled(op: Op, x: Operand, alpha: Operand) -> Operand:
    if isinstance(alpha, int | float) and alpha == 1:
        return x
    return op.returning(op.working_dtype).elementwise("mul", x, op.fitting(alpha))


def _with_alpha(op: Op, name: str, x: Operand, y: Operand, alpha: Operand) -> Value:
    x, y = op.broadcastable(x, y)
    return op.elementwise(name, x, scaled(op, y, alpha))


@mutating_row(*overloads("add"))
def add(op: Op, x: Operand, y: Operand, alpha: Operand) -> Value:
    return _with_alpha(op, "add", x, y, alpha)


@mutating_row(*overloads("sub", "subtract"))
def sub(op: Op, x: Operand, y: Operand, alpha: Operand) -> Value:
    return _with_alpha(op, "sub", x, y, alpha)


@row(*overloads("rsub"))
def rsub(op: Op, x: Operand, y: Operand, alpha: Operand) -> Value:
    return sub(op, y, x, alpha)


@mutating_row(*overloads("mul", "multiply"))
def mul(op: Op, x: Operand, y: Operand) -> Value:
    return op.elementwise("mul", x, y)


@mutating_row("neg", "negative")
@row("_neg_view", aliasing=Aliasing.ALWAYS)
def neg(op: Op, x: Value) -> Value:
    return op.elementwise("neg", x)


@mutating_row("reciprocal")
def reciprocal(op: Op, x: Value) -> Value:
    return op.elementwise("div", 1, x)


@mutating_row("square")
def square(op: Op, x: Value) -> Value:
    return op.elementwise("mul", x, x)


@row("outer", "ger")
def outer(op: Op, x: Value, y: Value) -> Value:
    return op.elementwise("mul", op.builder.unsqueeze(x, 1), op.builder.unsqueeze(y, 0))


def _function(name: str, *aliases: str) -> None:
    @mutating_row(name, *aliases)
    def function(op: Op, x: Value) -> Value:
        return op.elementwise(name, x)


for _name in ("sin", "cos", "tan", "sinh", "cosh", "tanh"):
    _function(_name)
    _function(f"a{_name}", f"arc{_name}")
for _name in ("sqrt", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p"):
    _function(_name)
for _name in ("floor", "ceil", "round"):
    _function(_name)
_function("trunc", "fix")
_function("abs", "absolute")
_function("sgn", "sign")


@row("angle")
def angle(op: Op, x: Value) -> Value:
    return op.elementwise("angle", x)


@mutating_row("rsqrt")
def rsqrt(op: Op, x: Value) -> Value:
    return reciprocal(op, op.returning(op.working_dtype).elementwise("sqrt", x))


@row("pow.Scalar", "pow.Tensor_Tensor", in_place=["pow_.Tensor"])
def power(op: Op, x: Operand, y: Operand) -> Value:
    if "float" not in op.dtype and "complex" not in op.dtype:
        raise UnsupportedError(f"this exponent for {op.dtype}")
    return op.elementwise("pow", x, y)


@row("pow.Tensor_Scalar", in_place=["pow_.Scalar"])
def scalar_power(op: Op, x: Value, exponent: Operand) -> Value:
    if not isinstance(exponent, int | float):
        return power(op, x, exponent)
    # These are eager's own special cases, which differ from `pow` at -0 and -inf.
    is_float = "float" in op.dtype
    if (is_float or is_complex(x)) and abs(exponent) == 0.5:
        return op.elementwise("sqrt", x) if exponent > 0 else rsqrt(op, x)
    if is_float:
        multiplies = exponent in range(-2, 4)
    elif is_complex(x):
        multiplies = exponent in range(-_LARGEST_COMPLEX_EXPONENT, _LARGEST_COMPLEX_EXPONENT + 1)
    else:
        multiplies = exponent >= 0
    if not multiplies:
        return power(op, x, exponent)

    if exponent == 0:
        return op.builder.expand(op.convert(1), x.shape)
    step = op.returning(op.working_dtype)
    product = _integer_power(step, step.convert(x), abs(int(exponent)))
    return op.convert(product) if exponent > 0 else reciprocal(op, product)


def _integer_power(op: Op, x: Value, n: int) -> Value:
    if n == 1:
        return x
    even = square(op, _integer_power(op, x, n // 2))
    return mul(op, even, x) if n % 2 else even


@row("conj", "_conj", "conj_physical", aliasing=Aliasing.ALWAYS)
@row("_conj_physical", in_place=["conj_physical_"])
def conj(op: Op, x: Value) -> Value:
    return op.elementwise("conj", x) if is_complex(x) else x


@row("real", aliasing=Aliasing.ALWAYS)
def real(op: Op, x: Value) -> Value:
    return op.elementwise("real", x) if is_complex(x) else x


@row("imag", aliasing=Aliasing.ALWAYS)
def imag(op: Op, x: Value) -> Value:
    return op.elementwise("imag", x)


@row("complex")
def from_parts(op: Op, real: Value, imag: Value) -> Value:
    return op.elementwise("complex", real, imag)


@row("polar")
def polar(op: Op, magnitude: Value, angle: Value) -> Value:
    return op.elementwise("polar", magnitude, angle)


@row("_to_copy", "clone", "lift_fresh_copy")
@row("to.dtype", "to.dtype_layout", "to.device", aliasing=Aliasing.IF_SAME_DTYPE)
def cast(op: Op, x: Value) -> Value:
    return op.convert(x)


@row("to.other", "type_as", aliasing=Aliasing.IF_SAME_DTYPE)
def cast_like(op: Op, x: Value, other: Value) -> Value:
    return op.convert(x)
