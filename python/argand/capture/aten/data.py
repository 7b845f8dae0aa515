"""Rows for ops that turn a tensor's elements into a number, or into a size."""

from argand._native import Predicate, Size, Value
from argand.capture.aten.logic import truth
from argand.capture.aten.table import Op, is_complex, row
from argand.capture.aten.views import atleast_1d


@row("item", "_local_scalar_dense")
def item(op: Op, x: Value) -> Value | Size | Predicate:
    x = op.builder.reshape(x, [])
    if is_complex(x) or "float" in x.dtype:
        return op.builder.convert(x, "complex128" if is_complex(x) else "float64")
    is_bool = x.dtype == "bool"
    size = op.builder.bind(x, "u0", not is_bool and x.dtype != "uint8", "the value of item()")
    return Predicate.compare(size, "!=", 0) if is_bool else size


@row("is_nonzero")
def is_nonzero(op: Op, x: Value) -> Value | Size | Predicate:
    return item(op, truth(op, x))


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
