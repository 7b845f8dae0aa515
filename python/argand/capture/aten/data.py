"""Rows for ops that turn a tensor's elements into a number, or into a size."""

from argand._native import Size, Value
from argand.capture.aten.table import Op, row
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
