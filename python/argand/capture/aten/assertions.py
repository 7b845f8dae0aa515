"""Rows for the checks that export leaves in a graph. Those on sizes become constraints."""

from argand._native import Value
from argand.capture.aten.table import Integer, Op, Shape, row
from argand.errors import UnsupportedError


@row("_assert_tensor_metadata")
def assert_metadata(op: Op, x: Value, shape: Shape | None, strides: Shape | None) -> None:
    """Tracing has checked the dtype and the device, and a call cannot change them."""
    if strides is not None:
        raise UnsupportedError("an assertion on strides")
    if shape is not None:
        for size, expected in zip(x.shape, shape, strict=True):
            op.require(size, "==", expected)


@row("_assert_async", "_assert_async.msg")
def assert_tensor(op: Op, holds: Value, message: str = "an assertion failed") -> None:
    op.builder.check(op.builder.reshape(holds, []), message)


@row("sym_constrain_range")
def constrain_range(op: Op, size: Integer, min: int | None, max: int | None) -> None:
    if min is not None:
        op.require(size, ">=", min)
    if max is not None:
        op.require(size, "<=", max)


@row("sym_constrain_range_for_size")
def constrain_size(op: Op, size: Integer, min: int | None, max: int | None) -> None:
    constrain_range(op, size, min or 0, max)
