"""Rows for ops that put a tensor together from pieces."""

from collections.abc import Sequence

from argand._native import Value
from argand.capture.aten.table import Integer, Op, row
from argand.capture.aten.views import atleast_1d, atleast_2d, slice_end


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
