"""Rows that search for the greatest or the least element."""

from argand._native import Value
from argand.capture.aten.reductions import Axes, reduced_axes, require_elements
from argand.capture.aten.table import Op, row


def _extreme(op: Op, name: str, x: Value, dim: Axes, keepdim: bool) -> Value:
    axes = reduced_axes(x, dim)
    require_elements(op, x, axes)
    return op.builder.reduce(name, x, axes, keepdim, x.dtype)


def _search(name: str) -> None:
    least = name == "min"

    @row(name, f"a{name}")
    def value(op: Op, x: Value, dim: Axes = None, keepdim: bool = False) -> Value:
        return _extreme(op, f"a{name}", x, dim, keepdim)

    @row(f"{name}.dim")
    def value_and_index(op: Op, x: Value, axis: int, keepdim: bool) -> list[Value]:
        return op.builder.extreme(x, axis, least, keepdim)

    @row(f"arg{name}")
    def index(op: Op, x: Value, axis: int | None, keepdim: bool) -> Value:
        if axis is not None:
            return value_and_index(op, x, axis, keepdim)[1]
        found = value_and_index(op, op.builder.flatten(x, 0, -1), 0, False)[1]
        return op.builder.reshape(found, [1] * len(x.shape)) if keepdim else found

    @row(f"cum{name}")
    def running(op: Op, x: Value, axis: int) -> list[Value]:
        return op.builder.cumulative_extreme(x, axis, least)


_search("max")
_search("min")


@row("aminmax")
def aminmax(op: Op, x: Value, *, dim: int | None, keepdim: bool) -> list[Value]:
    return [_extreme(op, name, x, dim, keepdim) for name in ("amin", "amax")]
