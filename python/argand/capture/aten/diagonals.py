"""Rows for ops that read, write or build diagonals."""

from collections.abc import Sequence

from argand._native import Size, Value
from argand.capture.aten.table import Integer, Op, Operand, row
from argand.capture.aten.views import atleast_2d, flatten, view
from argand.errors import UnsupportedError


@view("diagonal", "linalg_diagonal")
@row("diagonal_copy")
def diagonal(op: Op, x: Value, offset: Integer = 0, dim1: int = 0, dim2: int = 1) -> Value:
    return op.builder.diagonal(x, offset, dim1, dim2)


@row("diagonal_scatter")
def diagonal_scatter(
    op: Op, x: Value, source: Value, offset: Integer, rows: int, columns: int
) -> Value:
    return op.builder.diagonal_scatter(x, source, offset, rows, columns)


@row(in_place=["fill_diagonal_"])
def fill_diagonal(op: Op, x: Value, value: Operand, wrap: bool) -> Value:
    if wrap or len(x.shape) > 2:
        raise UnsupportedError("wrap=True" if wrap else "more than two axes")
    filling = op.builder.expand(op.element(value), diagonal(op, x).shape)
    return diagonal_scatter(op, x, filling, 0, 0, 1)


@row("diag_embed")
def diag_embed(op: Op, x: Value, offset: Integer, rows: int = -2, columns: int = -1) -> Value:
    return op.builder.diagonal_embed(x, offset, rows, columns)


@row("diagflat")
def diagflat(op: Op, x: Value, offset: Integer) -> Value:
    return diag_embed(op, flatten(op, x), offset)


@row("diag")
def diag(op: Op, x: Value, offset: Integer) -> Value:
    return diag_embed(op, x, offset) if len(x.shape) == 1 else diagonal(op, x, offset)


@row("trace")
def trace(op: Op, x: Value) -> Value:
    return op.builder.reduce("sum", diagonal(op, x), [0], False, op.dtype)


@row("block_diag")
def block_diag(op: Op, blocks: Sequence[Value]) -> Value:
    blocks = [op.convert(atleast_2d(op, block)) for block in blocks]
    widths = [block.shape[1] for block in blocks]
    bands = [
        op.builder.pad_constant(
            block, [sum(widths[:i], Size(0)), sum(widths[i + 1 :], Size(0))], op.convert(0)
        )
        for i, block in enumerate(blocks)
    ]
    return op.builder.concat(bands, 0, op.dtype)


@row("tril_indices")
def tril_indices(op: Op, rows: Integer, columns: Integer, offset: Integer) -> Value:
    return op.convert(op.builder.triangle_indices(rows, columns, offset, False))


@row("triu_indices")
def triu_indices(op: Op, rows: Integer, columns: Integer, offset: Integer) -> Value:
    return op.convert(op.builder.triangle_indices(rows, columns, offset, True))
