"""Rows for ops that move elements between an image's channels and its pixels."""

from collections.abc import Sequence

from argand._native import Value
from argand.capture.aten.table import Integer, Op, row


def _reorder_last(op: Op, x: Value, order: Sequence[int]) -> Value:
    batch = len(x.shape) - len(order)
    return op.builder.permute(x, [*range(batch), *(batch + axis for axis in order)])


@row("pixel_shuffle")
def pixel_shuffle(op: Op, x: Value, factor: int) -> Value:
    x = op.builder.unflatten(x, -3, [-1, factor, factor])
    x = _reorder_last(op, x, [2, 0, 3, 1])
    return op.builder.flatten(op.builder.flatten(x, -4, -3), -2, -1)


@row("pixel_unshuffle")
def pixel_unshuffle(op: Op, x: Value, factor: int) -> Value:
    if factor > 1:  # Eager on a CPU leaves an empty tensor's shape as it is, but not on a GPU.
        for size in x.shape:
            op.require(size, ">", 0)
    x = op.builder.unflatten(op.builder.unflatten(x, -2, [-1, factor]), -1, [-1, factor])
    return op.builder.flatten(_reorder_last(op, x, [1, 3, 0, 2]), -5, -3)


@row("channel_shuffle", "native_channel_shuffle")
def channel_shuffle(op: Op, x: Value, groups: Integer) -> Value:
    x = op.builder.unflatten(x, 1, [groups, -1])
    return op.builder.flatten(op.builder.permute(x, [0, 2, 1, *range(3, len(x.shape))]), 1, 2)
