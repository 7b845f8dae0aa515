"""Rows for ops that combine the elements along an axis."""

import math
from collections.abc import Sequence

from argand._native import Value
from argand.capture.aten.logic import logical_not, truth
from argand.capture.aten.table import Op, listed, row
from argand.capture.aten.terms import Term, term, terms

Axes = int | Sequence[int] | None


def reduced_axes(x: Value, dim: Axes) -> Sequence[int]:
    """No axes means all of them. A tensor with none still answers to axis 0 or -1."""
    axes = [] if dim is None or not x.shape else listed(dim)
    return axes or list(range(len(x.shape)))


def require_elements(op: Op, x: Value, axes: Sequence[int]) -> None:
    """For a reduction that has no result where there is nothing to reduce."""
    for axis in axes:
        op.require(x.shape[axis], ">", 0)


def _reduction(name: str, *overloads: str) -> None:
    @row(*overloads)
    def reduce(op: Op, x: Value, dim: Axes = None, keepdim: bool = False) -> Value:
        return op.builder.reduce(name, op.convert(x), reduced_axes(x, dim), keepdim, op.dtype)


_reduction("sum", "sum", "sum.dim_IntList")
_reduction("prod", "prod", "prod.dim_int")


@row("mean", "mean.dim")
def mean(op: Op, x: Value, dim: Axes = None, keepdim: bool = False) -> Value:
    return op.builder.mean(x, reduced_axes(x, dim), keepdim, op.dtype)


def _without_nan(op: Op, x: Value) -> Value:
    a = Term(op, x)
    return op.convert(a.where(~a.is_nan(), 0).value)


@row("nansum")
def nansum(op: Op, x: Value, dim: Axes, keepdim: bool) -> Value:
    return op.builder.reduce("sum", _without_nan(op, x), reduced_axes(x, dim), keepdim, op.dtype)


@row("nanmean")
def nanmean(op: Op, x: Value, dim: Axes, keepdim: bool) -> Value:
    total = term(op, _without_nan(op, x)).reduce("sum", reduced_axes(x, dim), keepdim)
    return (total / count_nonzero(op, op.compare(x, "==", x), dim, keepdim)).result()


@row("linalg_vecdot")
def vecdot(op: Op, x: Value, y: Value, *, dim: int) -> Value:
    a, b = terms(op, x, y)
    products = a.apply("conj") * b
    return products.reduce("sum", reduced_axes(products.value, dim), False).result()


@row("vdot")
def vdot(op: Op, x: Value, y: Value) -> Value:
    op.require(x.shape[0], "==", y.shape[0])
    return vecdot(op, x, y, dim=0)


@row("dot")
def dot(op: Op, x: Value, y: Value) -> Value:
    return vdot(op, op.elementwise("conj", x), y)


@row("count_nonzero", "count_nonzero.dim_IntList")
def count_nonzero(op: Op, x: Value, dim: Axes, keepdim: bool = False) -> Value:
    return op.builder.reduce("sum", truth(op, x), reduced_axes(x, dim), keepdim, "int64")


@row("any", "any.dim", "any.dims")
def any_true(op: Op, x: Value, dim: Axes = None, keepdim: bool = False) -> Value:
    if dim is None or listed(dim):  # Here an empty list reduces nothing.
        x = count_nonzero(op, x, dim, keepdim)
    return op.convert(truth(op, x))


@row("all", "all.dim", "all.dims")
def all_true(op: Op, x: Value, dim: Axes = None, keepdim: bool = False) -> Value:
    return op.convert(logical_not(op, any_true(op, logical_not(op, x), dim, keepdim)))


def _cumulative(name: str) -> None:
    @row(name)
    def accumulate(op: Op, x: Value, axis: int) -> Value:
        return op.builder.cumulative(name, x, axis, op.dtype)


_cumulative("cumsum")
_cumulative("cumprod")


@row("logcumsumexp")
def logcumsumexp(op: Op, x: Value, axis: int) -> Value:
    totals = Term(op, op.builder.cumulative("logcumsumexp", x, axis, op.dtype))
    if totals.is_complex and x.shape:
        totals = _unwrapped(Term(op, x), totals, axis)
    return totals.value


def _unwrapped(x: Term, totals: Term, axis: int) -> Term:
    """Moves each logarithm to the branch that it has when the terms are added one at a time.

    Each step then stays on the branch of the total so far, unless the new term is the greater.
    """
    op, builder, size = x.op, x.op.builder, x.shape[axis]
    later_axes = len(x.shape) - 1 - axis % len(x.shape)
    padded = builder.pad_constant(totals.value, [0, 0] * later_axes + [1, 0], op.tensor(-math.inf))
    before = Term(op, builder.narrow(padded, axis, 0, size))
    turns = ((x.apply("logaddexp", before).imag - totals.imag) / math.tau).apply("round")
    turns = turns.where(abs(turns) < math.inf, 0).at("int64")
    so_far = Term(op, builder.cumulative("cumsum", turns.value, axis, "int64"))
    restart = builder.cumulative_extreme((x.real >= before.real).value, axis, False)[1]
    turns = so_far - builder.gather((so_far - turns).value, axis, restart)
    return totals.real.with_imag(totals.imag + turns.at(totals.precision) * math.tau)


@row("diff")
def diff(op: Op, x: Value, n: int, axis: int, prepend: Value | None, append: Value | None) -> Value:
    return op.builder.diff(x, n, axis, prepend, append, op.dtype)
