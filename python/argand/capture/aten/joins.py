"""Rows for ops that put a tensor together from pieces."""

from collections.abc import Sequence

from argand._native import Value
from argand.capture.aten.table import Integer, Op, Shape, row
from argand.capture.aten.views import atleast_1d, atleast_2d, atleast_3d, slice_end


@row("cat", "concat", "concatenate")
def cat(op: Op, pieces: Sequence[Value], axis: int) -> Value:
    # Eager lets a piece of shape (0,) stand beside pieces of any rank.
    rank = max(len(piece.shape) for piece in pieces)
    for piece in pieces:
        if len(piece.shape) < rank:
            op.require(piece.shape[0], "==", 0)
    return op.builder.concat([p for p in pieces if len(p.shape) == rank], axis, op.dtype)


@row("stack")
def stack(op: Op, pieces: Sequence[Value], axis: int) -> Value:
    return op.builder.concat([op.builder.unsqueeze(p, axis) for p in pieces], axis, op.dtype)


@row("hstack")
def hstack(op: Op, pieces: Sequence[Value]) -> Value:
    return cat(op, [atleast_1d(op, piece) for piece in pieces], int(len(pieces[0].shape) > 1))


@row("vstack", "row_stack")
def vstack(op: Op, pieces: Sequence[Value]) -> Value:
    return cat(op, [atleast_2d(op, piece) for piece in pieces], 0)


@row("dstack")
def dstack(op: Op, pieces: Sequence[Value]) -> Value:
    return cat(op, [atleast_3d(op, piece) for piece in pieces], 2)


@row("column_stack")
def column_stack(op: Op, pieces: Sequence[Value]) -> Value:
    columns = [
        piece if len(piece.shape) > 1 else op.builder.unsqueeze(atleast_1d(op, piece), 1)
        for piece in pieces
    ]
    return cat(op, columns, 1)


@row("_chunk_cat")
def chunk_cat(op: Op, pieces: Sequence[Value], axis: int, chunks: int) -> Value:
    """Pads each piece to make equal chunks, and joins the pieces chunk by chunk."""
    axis %= len(pieces[0].shape)

    def chunked(x: Value) -> Value:
        for size in x.shape:
            op.require(size, ">", 0)
        amounts: Shape = [*[0, 0] * (len(x.shape) - 1 - axis), 0, -x.shape[axis] % chunks]
        x = op.builder.unflatten(
            op.builder.pad_constant(x, amounts, op.convert(0)), axis, [chunks, -1]
        )
        return op.builder.flatten(x, axis + 1, -1)

    return cat(op, [chunked(piece) for piece in pieces], axis + 1)


@row("slice_scatter")
def slice_scatter(
    op: Op,
    x: Value,
    source: Value,
    axis: int,
    start: Integer | None,
    end: Integer | None,
    step: Integer,
) -> Value:
    return op.builder.slice_scatter(x, op.convert(source), axis, start, slice_end(end), step)


@row("select_scatter")
def select_scatter(op: Op, x: Value, source: Value, axis: int, index: Integer) -> Value:
    return op.builder.select_scatter(x, op.convert(source), axis, index)
