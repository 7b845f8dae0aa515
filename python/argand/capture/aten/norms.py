"""Rows for norms, distances and variances.

Powers of float32 values are added up in float64, where they neither overflow nor vanish.
"""

import math
from collections.abc import Sequence

from argand._native import Value
from argand.capture.aten.reductions import Axes, reduced_axes, require_elements
from argand.capture.aten.table import Op, Operand, is_inexact, listed, row
from argand.capture.aten.terms import Term, term, terms
from argand.errors import UnsupportedError


def _wide_precision(op: Op) -> str:
    return "float32" if op.dtype == "float16" else "float64"


def norm_of(x: Term, order: Operand, axes: Sequence[int], keepdim: bool = True) -> Term:
    if not isinstance(order, int | float):
        raise UnsupportedError("a dynamic order")
    if order < 0 or order == math.inf:
        require_elements(x.op, x.value, axes)
    if order == 0:
        return (~x.equals(0)).at("int64").reduce("sum", axes, keepdim).at(x.precision)
    if name := {1: "sum", math.inf: "amax", -math.inf: "amin"}.get(order):
        return abs(x).reduce(name, axes, keepdim)
    wide = x.at(_wide_precision(x.op))
    if order == 2:
        return wide.squared_modulus().reduce("sum", axes, keepdim).apply("sqrt").at(x.precision)
    total = abs(wide).apply("pow", order).reduce("sum", axes, keepdim)
    return total.apply("pow", 1 / order).at(x.precision)


@row("linalg_vector_norm", "norm.Scalar", "norm.ScalarOpt_dim")
@row("norm.ScalarOpt_dtype", "norm.ScalarOpt_dim_dtype")
def vector_norm(
    op: Op, x: Value, order: Operand | None, dim: Axes = None, keepdim: bool = False
) -> Value:
    axes = reduced_axes(x, dim)
    return norm_of(term(op, x), 2 if order is None else order, axes, keepdim).result()


@row("frobenius_norm.dim")
def frobenius_norm(op: Op, x: Value, dim: Axes, keepdim: bool) -> Value:
    return vector_norm(op, x, 2, dim, keepdim)


@row("linalg_matrix_norm", "linalg_matrix_norm.str_ord")
def matrix_norm(op: Op, x: Value, order: Operand | str, dim: Sequence[int], keepdim: bool) -> Value:
    if order == "fro":
        return frobenius_norm(op, x, dim, keepdim)
    if not isinstance(order, int | float) or abs(order) not in (1, math.inf):
        raise UnsupportedError("an order other than 'fro', 1, -1, inf and -inf")
    summed, searched = dim if abs(order) == 1 else reversed(dim)
    sums = abs(term(op, x)).reduce("sum", [summed])
    if order > 0:  # With no rows to search, the norm is 0.
        return sums.reduce("amax", dim, keepdim).apply("maximum", 0).result()
    require_elements(op, x, [searched])
    return sums.reduce("amin", dim, keepdim).result()


@row("linalg_norm", "linalg_norm.ord_str")
def any_norm(op: Op, x: Value, order: Operand | str | None, dim: Axes, keepdim: bool) -> Value:
    axes = range(len(x.shape)) if dim is None else listed(dim)
    if isinstance(order, str) or (order is not None and len(axes) == 2):
        return matrix_norm(op, x, order, axes, keepdim)
    return vector_norm(op, x, order, dim, keepdim)


@row("renorm")
def renorm(op: Op, x: Value, order: Operand, axis: int, limit: Operand) -> Value:
    a, rank = term(op, x), len(x.shape)
    norm = norm_of(a, order, [other for other in range(rank) if other != axis % rank])
    return (a * (limit / (norm + 1e-7)).where(norm > limit, 1)).result()


# --- Distances ---


@row("dist")
def dist(op: Op, x: Value, y: Value, order: Operand) -> Value:
    a, b = terms(op, x, y)
    difference = a - b
    return norm_of(difference, order, range(len(difference.shape)), False).result()


@row("pairwise_distance")
def pairwise_distance(
    op: Op, x: Value, y: Value, order: Operand, eps: Operand, keepdim: bool = False
) -> Value:
    common = op.common_dtype(x, y)  # Integers wrap around before they become floats.
    a, b = terms(op, x, y, dtype=None if is_inexact(common) else common)
    difference = (a - b).at(op.working_dtype) + eps
    return norm_of(difference, order, reduced_axes(difference.value, -1), keepdim).result()


@row("cosine_similarity")
def cosine_similarity(op: Op, x: Value, y: Value, axis: int, eps: Operand) -> Value:
    a, b = terms(op, x, y)
    shape = (a * b).shape
    a, b = (Term(op, op.builder.expand(v.value, shape)) for v in (a, b))
    axes = reduced_axes(a.value, axis)
    a, b = (v / norm_of(v, 2, axes).apply("maximum", eps) for v in (a, b))
    return (a * b).reduce("sum", axes, False).result()


# --- Variances ---


def _moments(op: Op, x: Value, dim: Axes, correction: Operand, keepdim: bool) -> tuple[Term, Term]:
    """The variance and the mean."""
    a, axes = term(op, x, _wide_precision(op)), reduced_axes(x, dim)
    count, mean = a.constant(a.count(axes)), a.mean(axes)
    centered = a - mean
    squares = centered.squared_modulus().reduce("sum", axes)
    if op.dtype == a.precision:
        # With no digits to spare, the mean's own rounding error must be taken off.
        excess = centered.reduce("sum", axes).squared_modulus() / count
        squares = (squares - excess).apply("maximum", 0).where(squares < math.inf, squares)
    variance = squares / (count - correction).apply("maximum", 0).where(count > 0, 0)
    return variance.dropping(axes, keepdim), mean.dropping(axes, keepdim)


def _spread(name: str) -> None:
    @row(f"{name}.correction")
    def corrected(
        op: Op, x: Value, dim: Axes, *, correction: Operand | None, keepdim: bool
    ) -> Value | list[Value]:
        variance, mean = _moments(op, x, dim, 1 if correction is None else correction, keepdim)
        spread = (variance.apply("sqrt") if name.startswith("std") else variance).result()
        return [spread, op.builder.convert(mean.value, x.dtype)] if "mean" in name else spread

    @row(f"{name}.dim")
    def along(op: Op, x: Value, dim: Axes, unbiased: bool, keepdim: bool) -> Value | list[Value]:
        return corrected(op, x, dim, correction=int(unbiased), keepdim=keepdim)

    @row(name)
    def overall(op: Op, x: Value, unbiased: bool) -> Value | list[Value]:
        return along(op, x, None, unbiased, False)


for _name in ("var", "std", "var_mean", "std_mean"):
    _spread(_name)
