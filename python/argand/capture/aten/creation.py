"""Rows for ops that make a tensor from numbers, or overwrite one."""

from collections.abc import Sequence

from argand._native import Size, Value
from argand.capture.aten.table import Op, Operand, row, static
from argand.errors import UnsupportedError

Shape = Sequence[Size | int]


@row("arange.start", "arange.start_step")
def arange(op: Op, start: Operand, end: Operand, step: Operand = 1) -> Value:
    first, last, stride = (_whole(x) for x in (start, end, step))
    if first is not None and last is not None and stride is not None:
        return op.builder.arange(first, last, static(stride, "step"), op.dtype)
    if "float" not in op.dtype:
        raise UnsupportedError(f"fractional bounds or steps for {op.dtype}")
    return op.builder.arange(_float(start), _float(end), _float(step), op.dtype)


@row("arange")
def arange_from_zero(op: Op, end: Operand) -> Value:
    return arange(op, 0, end)


def _whole(x: Operand) -> Size | int | None:
    if isinstance(x, float) and x.is_integer() and abs(x) < 2**53:
        return int(x)
    return x if isinstance(x, Size | int) else None


def _float(x: Operand) -> float:
    if not isinstance(x, int | float):
        raise UnsupportedError("a dynamic range with fractional bounds or steps")
    return float(x)


@row("scalar_tensor")
def scalar_tensor(op: Op, value: Operand) -> Value:
    return op.convert(value)


@row("full")
def full(op: Op, shape: Shape, value: Operand) -> Value:
    return op.builder.expand(op.convert(value), shape)


@row("new_full")
def new_full(op: Op, like: Value, shape: Shape, value: Operand) -> Value:
    return full(op, shape, value)


@row("full_like", "fill.Scalar", "fill.Tensor", in_place=["fill_.Scalar", "fill_.Tensor"])
def full_like(op: Op, like: Value, value: Operand) -> Value:
    return full(op, like.shape, value)


def _filled_with(value: int, name: str, *in_place: str) -> None:
    row(name)(lambda op, shape: full(op, shape, value))
    row(f"new_{name}")(lambda op, like, shape: full(op, shape, value))
    row(f"{name}_like", in_place=in_place)(lambda op, like: full(op, like.shape, value))


_filled_with(0, "zeros", "zero_")
_filled_with(1, "ones")


@row("copy", in_place=["copy_"])
def copy(op: Op, like: Value, source: Value) -> Value:
    return op.convert(op.expand(source, like.shape))
