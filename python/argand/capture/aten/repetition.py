"""Rows for ops that turn, repeat, pad or mask a tensor by position."""

from collections.abc import Sequence
from typing import Any

from argand._native import Value
from argand.capture.aten.table import Integer, Op, Operand, Shape, listed, mutating_row, row


@row("flip")
def flip(op: Op, x: Value, axes: Sequence[int]) -> Value:
    return op.builder.flip(x, axes)


row("flipud")(lambda op, x: flip(op, x, [0]))
row("fliplr")(lambda op, x: flip(op, x, [1]))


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


@mutating_row("tril")
def tril(op: Op, x: Value, diagonal: Integer) -> Value:
    return op.builder.triangle(x, diagonal, False)


@mutating_row("triu")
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
