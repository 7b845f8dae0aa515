"""Rows for ops that combine the elements along an axis."""

from collections.abc import Sequence

from argand._native import Value
from argand.capture.aten.logic import logical_not, truth
from argand.capture.aten.table import Op, listed, mutating_row, row

Axes = int | Sequence[int] | None


def _reduced_axes(x: Value, dim: Axes) -> Sequence[int]:
    """No axes means all of them. A tensor with none still answers to axis 0 or -1."""
    axes = [] if dim is None or not x.shape else listed(dim)
    return axes or list(range(len(x.shape)))


def _reduction(name: str, *overloads: str) -> None:
    @row(*overloads)
    def reduce(op: Op, x: Value, dim: Axes = None, keepdim: bool = False) -> Value:
        return op.builder.reduce(name, op.convert(x), _reduced_axes(x, dim), keepdim, op.dtype)


_reduction("sum", "sum", "sum.dim_IntList")
_reduction("prod", "prod", "prod.dim_int")


@row("mean", "mean.dim")
def mean(op: Op, x: Value, dim: Axes = None, keepdim: bool = False) -> Value:
    return op.builder.mean(x, _reduced_axes(x, dim), keepdim, op.dtype)


@row("count_nonzero", "count_nonzero.dim_IntList")
def count_nonzero(op: Op, x: Value, dim: Axes, keepdim: bool = False) -> Value:
    return op.builder.reduce("sum", truth(op, x), _reduced_axes(x, dim), keepdim, "int64")


@row("any", "any.dim", "any.dims")
def any_true(op: Op, x: Value, dim: Axes = None, keepdim: bool = False) -> Value:
    if dim is None or listed(dim):  # Here an empty list reduces nothing.
        x = count_nonzero(op, x, dim, keepdim)
    return op.convert(truth(op, x))


@row("all", "all.dim", "all.dims")
def all_true(op: Op, x: Value, dim: Axes = None, keepdim: bool = False) -> Value:
    return op.convert(logical_not(op, any_true(op, logical_not(op, x), dim, keepdim)))


def _cumulative(name: str) -> None:
    @mutating_row(name)
    def accumulate(op: Op, x: Value, axis: int) -> Value:
        return op.builder.cumulative(name, x, axis, op.dtype)


_cumulative("cumsum")
_cumulative("cumprod")


@row("diff")
def diff(op: Op, x: Value, n: int, axis: int, prepend: Value | None, append: Value | None) -> Value:
    return op.builder.diff(x, n, axis, prepend, append, op.dtype)
