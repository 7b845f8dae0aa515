"""Rows for quotients and remainders."""

from argand._native import Value
from argand.capture.aten.table import Op, Operand, overloads, row


@row(*overloads("div", "divide", "true_divide"))
@row(*(f"{name}_mode" for name in overloads("div", "divide")))
def div(op: Op, x: Operand, y: Operand, rounding_mode: str | None = None) -> Value:
    if rounding_mode is None:
        return op.elementwise("div", x, y)
    return {"floor": floor_divide, "trunc": _truncated_quotient}[rounding_mode](op, x, y)


@row("floor_divide", "floor_divide.Scalar")
def floor_divide(op: Op, x: Operand, y: Operand) -> Value:
    return op.elementwise("floor_divide", x, y)


@row(*overloads("remainder"))
@row("remainder.Scalar_Tensor")
def remainder(op: Op, x: Operand, y: Operand) -> Value:
    return _left_over(op, "remainder", x, y)


@row(*overloads("fmod"))
def fmod(op: Op, x: Operand, y: Operand) -> Value:
    return _left_over(op, "fmod", x, y)


def _left_over(op: Op, name: str, x: Operand, y: Operand) -> Value:
    operands = op.broadcastable(x, y)
    # Here even a number is rounded to a 16-bit float.
    return op.elementwise(name, *(map(op.convert, operands) if "float" in op.dtype else operands))


def _truncated_quotient(op: Op, x: Operand, y: Operand) -> Value:
    if "float" in op.dtype:
        # Eager rounds the quotient to a 16-bit float first, unless it divides by a number.
        step = op if isinstance(y, Value) and y.shape else op.returning(op.working_dtype)
        return op.elementwise("trunc", step.elementwise("div", x, y))
    x, y = op.broadcastable(x, y)
    return floor_divide(op, op.elementwise("sub", x, fmod(op, x, y)), y)
