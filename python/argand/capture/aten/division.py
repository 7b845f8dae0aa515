"""Rows for quotients and remainders."""

from argand._native import Value
from argand.capture.aten.table import Op, Operand, mutating_row, overloads, row


@mutating_row(*overloads("div", "divide", "true_divide"))
@mutating_row(*(f"{name}_mode" for name in overloads("div", "divide")))
def div(op: Op, x: Operand, y: Operand, rounding_mode: str | None = None) -> Value:
    if rounding_mode is None:
        return op.elementwise("div", x, y)
    return {"floor": floor_divide, "trunc": _truncated_quotient}[rounding_mode](op, x, y)


@row("floor_divide", "floor_divide.Scalar", in_place=overloads("floor_divide_"))
def floor_divide(op: Op, x: Operand, y: Operand) -> Value:
    return op.elementwise("floor_divide", x, y)


@mutating_row(*overloads("remainder"))
@row("remainder.Scalar_Tensor")
def remainder(op: Op, x: Operand, y: Operand) -> Value:
    return op.elementwise("remainder", x, y)


@mutating_row(*overloads("fmod"))
def fmod(op: Op, x: Operand, y: Operand) -> Value:
    x, y = op.broadcastable(x, y)
    excess = op.elementwise("mul", y, _rounds_away_from_zero(op, x, y))
    return op.elementwise("sub", remainder(op, x, y), excess)


def _truncated_quotient(op: Op, x: Operand, y: Operand) -> Value:
    if "float" in op.dtype:
        return op.elementwise("trunc", op.returning(op.working_dtype).elementwise("div", x, y))
    x, y = op.broadcastable(x, y)
    return op.elementwise("add", floor_divide(op, x, y), _rounds_away_from_zero(op, x, y))


def _rounds_away_from_zero(op: Op, x: Value, y: Value) -> Value:
    """Where an integer quotient is negative and inexact."""
    logic = op.returning("bool")
    signs_differ = logic.elementwise("xor", *(op.compare(op.convert(v), "<", 0) for v in (x, y)))
    return logic.elementwise("and", signs_differ, op.compare(remainder(op, x, y), "!=", 0))
