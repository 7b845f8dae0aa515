"""Rows for element-wise ops, casts and reductions."""

from collections.abc import Sequence

from argand._native import Value
from argand.capture.aten.table import Aliasing, Number, Op, Operand, row
from argand.errors import UnsupportedError

# Repeated multiplication loses about an ulp for each unit of the exponent.
_LARGEST_COMPLEX_EXPONENT = 16


def _binary(*names: str) -> list[str]:
    return [f"{name}.{overload}" for name in names for overload in ("Tensor", "Scalar")]


def _is_complex(x: Value) -> bool:
    return x.dtype.startswith("complex")


def _with_alpha(op: Op, name: str, x: Operand, y: Operand, alpha: Operand) -> Value:
    if isinstance(alpha, int | float) and alpha == 1:
        return op.elementwise(name, x, y)
    x, y = op.broadcastable(x, y)
    return op.elementwise(name, x, op.returning(op.working_dtype).elementwise("mul", y, alpha))


@row(*_binary("add"), in_place=_binary("add_"))
def add(op: Op, x: Operand, y: Operand, alpha: Operand) -> Value:
    return _with_alpha(op, "add", x, y, alpha)


@row(*_binary("sub", "subtract"), in_place=_binary("sub_", "subtract_"))
def sub(op: Op, x: Operand, y: Operand, alpha: Operand) -> Value:
    return _with_alpha(op, "sub", x, y, alpha)


@row(*_binary("rsub"))
def rsub(op: Op, x: Operand, y: Operand, alpha: Operand) -> Value:
    return sub(op, y, x, alpha)


@row(*_binary("mul", "multiply"), in_place=_binary("mul_", "multiply_"))
def mul(op: Op, x: Operand, y: Operand) -> Value:
    return op.elementwise("mul", x, y)


@row(
    *_binary("div", "divide", "true_divide"),
    *(f"{name}_mode" for name in _binary("div", "divide")),
    in_place=_binary("div_", "divide_", "true_divide_"),
)
def div(op: Op, x: Operand, y: Operand, rounding_mode: str | None = None) -> Value:
    if rounding_mode is not None:
        raise UnsupportedError(f"rounding_mode={rounding_mode!r}")
    return op.elementwise("div", x, y)


@row("neg", "negative", in_place=["neg_", "negative_"])
@row("_neg_view", aliasing=Aliasing.ALWAYS)
def neg(op: Op, x: Value) -> Value:
    return op.elementwise("neg", x)


@row("reciprocal", in_place=["reciprocal_"])
def reciprocal(op: Op, x: Value) -> Value:
    return op.elementwise("div", 1, x)


@row("square", in_place=["square_"])
def square(op: Op, x: Value) -> Value:
    return op.elementwise("mul", x, x)


@row("outer", "ger")
def outer(op: Op, x: Value, y: Value) -> Value:
    return op.elementwise("mul", op.builder.unsqueeze(x, 1), op.builder.unsqueeze(y, 0))


def _real_function(name: str) -> None:
    @row(name, in_place=[f"{name}_"])
    def function(op: Op, x: Value) -> Value:
        return op.elementwise(name, x)


for _name in ("sin", "cos", "exp", "log", "sqrt"):
    _real_function(_name)


@row("rsqrt", in_place=["rsqrt_"])
def rsqrt(op: Op, x: Value) -> Value:
    return reciprocal(op, op.returning(op.working_dtype).elementwise("sqrt", x))


@row("pow.Scalar", "pow.Tensor_Tensor", in_place=["pow_.Tensor"])
def power(op: Op, x: Operand, y: Operand) -> Value:
    return op.elementwise("pow", x, y)


@row("pow.Tensor_Scalar", in_place=["pow_.Scalar"])
def scalar_power(op: Op, x: Value, exponent: Number) -> Value:
    if not isinstance(exponent, int | float):
        return power(op, x, exponent)
    # For real floats these are eager's own special cases, which differ from `pow` at -0 and -inf.
    is_float = "float" in op.dtype
    if is_float and abs(exponent) == 0.5:
        return op.elementwise("sqrt", x) if exponent > 0 else rsqrt(op, x)
    if is_float:
        multiplies = exponent in range(-2, 4)
    elif _is_complex(x):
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
    return op.elementwise("conj", x) if _is_complex(x) else x


@row("real", aliasing=Aliasing.ALWAYS)
def real(op: Op, x: Value) -> Value:
    return op.elementwise("real", x) if _is_complex(x) else x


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


def _reduction(name: str, *overloads: str) -> None:
    @row(*overloads)
    def reduce(op: Op, x: Value, dim: int | Sequence[int] = (), keepdim: bool = False) -> Value:
        axes = [dim] if isinstance(dim, int) else dim or range(len(x.shape))
        # A tensor with no axes still answers to axis 0 or -1.
        return op.builder.reduce(name, op.convert(x), [*axes] if x.shape else [], keepdim, op.dtype)


_reduction("sum", "sum", "sum.dim_IntList")
_reduction("prod", "prod", "prod.dim_int")
