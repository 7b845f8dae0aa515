"""Rows for ops that turn a tensor's elements into a number, a size or positions."""

from argand._native import Size, Value
from argand.capture.aten.table import Integer, Op, row
from argand.capture.aten.views import atleast_1d


@row("item", "_local_scalar_dense")
def item(op: Op, x: Value) -> Value | Size:
    """The tracer asks for a bool as an integer, and for a complex number part by part."""
    x = op.builder.reshape(x, [])
    if "float" in x.dtype:
        return op.builder.convert(x, "float64")
    return op.builder.bind(x, "", x.dtype != "uint8", "the value of item()")


@row("nonzero", "argwhere")
def nonzero(op: Op, x: Value) -> Value:
    return op.builder.nonzero(x)


@row("nonzero_numpy", "where")
def nonzero_by_axis(op: Op, x: Value) -> list[Value]:
    x = atleast_1d(op, x)
    return op.builder.unbind(op.builder.nonzero(x), 1, len(x.shape))


@row("masked_select")
def masked_select(op: Op, x: Value, mask: Value) -> Value:
    return op.builder.masked_select(*op.broadcastable(x, mask))


@row("nonzero_static")
def nonzero_static(op: Op, x: Value, size: Integer, fill_value: int) -> Value:
    return op.builder.nonzero_static(x, size, fill_value)


@row("masked_scatter")
def masked_scatter(op: Op, x: Value, mask: Value, source: Value) -> Value:
    x, mask = op.broadcastable(x, mask)
    return op.builder.masked_scatter(x, mask, source)


@row("one_hot")
def one_hot(op: Op, x: Value, classes: Integer) -> Value:
    if isinstance(classes, int) and classes == -1:
        greatest = op.builder.reduce("amax", x, list(range(len(x.shape))), False, "int64")
        classes = op.builder.bind(greatest, "", False, "the greatest class") + 1
    op.require(classes, ">", 0)
    is_known = op.returning("bool").elementwise(
        "and", op.compare(x, ">=", 0), op.compare(x, "<", classes)
    )
    op.builder.check(is_known, f"a class is negative, or not below {classes}")
    every = op.builder.arange(0, classes, 1, "int64")
    return op.convert(op.compare(op.builder.unsqueeze(x, -1), "==", every))
