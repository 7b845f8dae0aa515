"""Rows for ops that turn, repeat, pad or mask a tensor by position."""

from collections.abc import Sequence
from typing import Any

from argand._native import Value
from argand.capture.aten.table import (
    Aliasing,
    Integer,
    Op,
    Operand,
    Shape,
    listed,
    row,
)
from argand.capture.aten.views import transpose
from argand.errors import UnsupportedError


@row("flip")
def flip(op: Op, x: Value, axes: Sequence[int]) -> Value:
    return op.builder.flip(x, axes)


row("flipud")(lambda op, x: flip(op, x, [0]))
row("fliplr")(lambda op, x: flip(op, x, [1]))


@row("rot90")
def rot90(op: Op, x: Value, turns: int, axes: Sequence[int]) -> Value:
    a, b = axes
    x = flip(op, x, ([], [b], [a, b], [a])[turns % 4])
    return transpose(op, x, a, b) if turns % 2 else x


@row("roll")
def roll(op: Op, x: Value, shifts: Shape, axes: Sequence[int]) -> Value:
    return op.builder.roll(x, listed(shifts), listed(axes))


@row("repeat", "tile")
def repeat(op: Op, x: Value, counts: Shape) -> Value:
    return op.builder.repeat(x, counts)


@row("repeat_interleave.self_int", "repeat_interleave.self_Tensor")
def repeat_interleave(
    op: Op, x: Value, counts: Value | Integer, axis: int | None, output_size: Integer | None
) -> Value:
    return op.builder.repeat_interleave(x, counts, axis, output_size)


@row("repeat_interleave.Tensor")
def repeat_positions(op: Op, counts: Value, output_size: Integer | None) -> Value:
    return op.convert(op.builder.repeat_positions(counts, output_size))


@row("sum_to_size", aliasing=Aliasing.ALWAYS)
def sum_to_size(op: Op, x: Value, shape: Shape) -> Value:
    """The reverse of `expand`."""
    if not x.dtype.startswith(("int64", "float", "bfloat", "complex")):
        raise UnsupportedError(f"{x.dtype}, for which the result's dtype depends on sizes")
    leading = len(x.shape) - len(shape)
    axes = list(range(leading))
    examples = zip(op.example_shape(x)[leading:], op.results[0].shape, strict=True)
    for axis, (size, (before, after)) in enumerate(zip(shape, examples, strict=True), leading):
        is_summed = size == 1 if isinstance(size, int) else after == 1 and before != 1
        op.require(size, "==", 1 if is_summed else x.shape[axis])
        axes += [axis] * is_summed
    return op.builder.reshape(op.builder.reduce("sum", x, axes, True, op.dtype), shape)


@row("tril")
def tril(op: Op, x: Value, diagonal: Integer) -> Value:
    return op.builder.triangle(x, diagonal, False)


@row("triu")
def triu(op: Op, x: Value, diagonal: Integer) -> Value:
    return op.builder.triangle(x, diagonal, True)


@row("pad")
def pad(op: Op, x: Value, amounts: Shape, mode: Any, value: Operand | None = None) -> Value:
    if mode == "constant":
        return pad_constant(op, x, amounts, 0 if value is None else value)
    return op.builder.pad(x, amounts, mode)


@row("constant_pad_nd")
def pad_constant(op: Op, x: Value, amounts: Shape, value: Operand) -> Value:
    return op.builder.pad_constant(x, amounts, op.element(value))


def _padding(mode: str, *names: str) -> None:
    row(*names)(lambda op, x, amounts: pad(op, x, amounts, mode))


_padding("reflect", "reflection_pad1d", "reflection_pad2d", "reflection_pad3d")
_padding("replicate", "replication_pad1d", "replication_pad2d", "replication_pad3d")
_padding("circular", "_pad_circular")


@row("im2col")
def im2col(
    op: Op, x: Value, kernel: Shape, dilation: Shape, padding: Shape, stride: Shape
) -> Value:
    return op.builder.im2col(x, kernel, dilation, padding, stride)


@row("col2im")
def col2im(
    op: Op, x: Value, image: Shape, kernel: Shape, dilation: Shape, padding: Shape, stride: Shape
) -> Value:
    return op.builder.col2im(x, image, kernel, dilation, padding, stride)
