"""Rows for derivatives and integrals of sampled functions."""

import functools
from collections.abc import Sequence

from argand._native import Value
from argand.capture.aten.table import Op, Operand, dtype_name, listed, row
from argand.errors import UnsupportedError


def _neighbors(op: Op, x: Value, axis: int, apart: int = 1) -> tuple[Value, Value]:
    """Each element, and the one this far on."""
    return op.builder.slice(x, axis, None, -apart, 1), op.builder.slice(x, axis, apart, None, 1)


def _rises(op: Op, x: Value, axis: int, apart: int = 1) -> Value:
    earlier, later = _neighbors(op, x, axis, apart)
    return op.elementwise("sub", later, earlier)


def _gaps(op: Op, y: Value, coordinates: Value, axis: int) -> Value:
    """The distances between samples, such that they broadcast. `axis` counts from the end."""
    if len(coordinates.shape) == 1:
        coordinates = op.builder.reshape(coordinates, [*coordinates.shape, *[1] * (-1 - axis)])
    op.require(coordinates.shape[axis], "==", y.shape[axis])
    return _rises(op.returning(coordinates.dtype), coordinates, axis)


# --- Integrals ---


def _trapezoids(op: Op, y: Value, x: Value | None, dx: Operand, dim: int) -> Value:
    axis = dim % len(y.shape) - len(y.shape)
    if x is not None:
        if len(x.shape) != 1:
            if not -axis <= len(x.shape) <= len(y.shape):
                raise UnsupportedError("coordinates with this number of axes")
            y, x = op.broadcastable(y, x, apart_from=axis)
        dx = _gaps(op, y, x, axis)
    step = op.returning(op.working_dtype)
    heights = step.elementwise("mul", step.elementwise("add", *_neighbors(op, y, axis)), 0.5)
    return step.elementwise("mul", heights, dx)


@row("trapezoid.x", "trapezoid.dx", "trapz.x", "trapz.dx")
def trapezoid(op: Op, y: Value, x: Value | None = None, dx: Operand = 1, dim: int = -1) -> Value:
    return op.builder.reduce("sum", _trapezoids(op, y, x, dx, dim), [dim], False, op.dtype)


@row("cumulative_trapezoid.x", "cumulative_trapezoid.dx")
def cumulative_trapezoid(
    op: Op, y: Value, x: Value | None = None, dx: Operand = 1, dim: int = -1
) -> Value:
    return op.builder.cumulative("cumsum", _trapezoids(op, y, x, dx, dim), dim, op.dtype)


# --- Derivatives ---


def _derivative(op: Op, y: Value, spacing: Operand, axis: int, edge_order: int) -> Value:
    """That of the parabola through each three neighbors. At the edges it may be a line's."""
    add, sub, mul, div = (
        functools.partial(op.elementwise, name) for name in ("add", "sub", "mul", "div")
    )
    op.require(y.shape[axis], ">", edge_order)
    is_uneven = isinstance(spacing, Value) and bool(spacing.shape)
    gaps = _gaps(op, y, op.tensor(spacing), axis) if is_uneven else op.tensor(spacing)
    slopes = div(_rises(op, y, axis), gaps)
    if is_uneven:
        (before, after), (left, right) = (_neighbors(op, x, axis) for x in (gaps, slopes))
        middle = div(add(mul(left, after), mul(right, before)), add(before, after))
    else:
        middle = div(mul(_rises(op, y, axis, 2), 0.5), gaps)

    def edge(outer: int, inner: int) -> Value:
        def at(x: Value, position: int) -> Value:
            return op.builder.narrow(x, axis, position, 1) if x.shape else x

        slope = at(slopes, outer)
        if edge_order == 1:
            return slope
        share = div(at(gaps, outer), add(at(gaps, outer), at(gaps, inner)))
        return add(slope, mul(share, sub(slope, at(slopes, inner))))

    return op.builder.concat([edge(0, 1), middle, edge(-1, -2)], axis, op.dtype)


@row("gradient.scalarint", "gradient.scalararray", "gradient.array")
@row("gradient.scalarrayint", "gradient.scalarrayarray")
@row("gradient.tensorarrayint", "gradient.tensorarray")
def gradient(
    op: Op,
    y: Value,
    spacing: Operand | Sequence[Operand] | None = None,
    dim: int | Sequence[int] | None = None,
    edge_order: int = 1,
) -> list[Value]:
    rank = len(y.shape)
    axes = [axis % rank - rank for axis in (range(rank) if dim is None else listed(dim))]
    if not isinstance(spacing, Sequence):
        spacing = [1 if spacing is None else spacing] * len(axes)
    return [
        _derivative(op.returning(dtype_name(result.dtype)), y, step, axis, edge_order)
        for result, step, axis in zip(op.results, spacing, axes, strict=True)
    ]
