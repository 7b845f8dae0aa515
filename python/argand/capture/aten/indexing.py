"""Rows for ops that read or write at positions that tensors give, or put an axis in order."""

from collections.abc import Sequence

from argand._native import Value
from argand.capture.aten.arithmetic import scaled
from argand.capture.aten.table import ExampleShape, Integer, Op, Operand, mutating_row, row
from argand.capture.aten.views import atleast_1d, flatten
from argand.errors import UnsupportedError

Indices = Sequence[Value | None]


# --- Reads. The arguments that go unused here concern only gradients. ---


@row("gather")
def gather(op: Op, x: Value, axis: int, index: Value, sparse_grad: bool) -> Value:
    return op.builder.gather(x, axis, index)


@row("take_along_dim")
def take_along_dim(op: Op, x: Value, index: Value, axis: int | None) -> Value:
    if axis is not None and x.shape:
        rank = len(x.shape)
        x, index = op.broadcastable(x, index, apart_from=axis % rank - rank)
    return op.builder.take_along(x, index, axis)


@row("take")
def take(op: Op, x: Value, index: Value) -> Value:
    return op.builder.index(flatten(op, x), [index])


@row("index_select")
def index_select(op: Op, x: Value, axis: int, index: Value) -> Value:
    return op.builder.index_select(x, axis, index)


@row("embedding")
def embedding(
    op: Op, table: Value, index: Value, padding: Integer, scale_grad: bool, sparse: bool
) -> Value:
    rows = op.builder.index_select(table, 0, flatten(op, index))
    return op.builder.reshape(rows, [*index.shape, *table.shape[1:]])


@row("index.Tensor", "_unsafe_index.Tensor")
def index_by_tensors(op: Op, x: Value, indices: Indices) -> Value:
    return op.builder.index(x, _broadcastable(op, indices))


def _is_mask(index: Value) -> bool:
    return index.dtype in ("bool", "uint8")


def _broadcastable(op: Op, indices: Indices) -> Indices:
    """A mask has the shape of the axes that it covers, so it takes no part in broadcasting."""
    positions = {i: x for i, x in enumerate(indices) if x is not None and not _is_mask(x)}
    fixed = dict(zip(positions, op.broadcastable(*positions.values()), strict=True))
    return [fixed.get(i, index) for i, index in enumerate(indices)]


# --- Writes ---


@mutating_row("index_put")
@row("_unsafe_index_put")
def index_put(op: Op, x: Value, indices: Indices, values: Value, accumulate: bool) -> Value:
    values = op.fix_broadcast_axes(values, _selections(op, x, indices))
    return op.builder.index_put(x, _broadcastable(op, indices), values, accumulate)


def _selections(op: Op, x: Value, indices: Indices) -> list[ExampleShape]:
    """Shapes that broadcast to that of `x[indices]` in the example."""
    sizes, kept = list(op.example_shape(x)), []
    picked: list[ExampleShape] = []
    for index in indices:
        if index is None:
            kept.append(sizes.pop(0))
        else:
            picked.append([None] if _is_mask(index) else op.example_shape(index))
            del sizes[: len(index.shape) if _is_mask(index) else 1]
    places = [i for i, index in enumerate(indices) if index is not None]
    place = places[0] if places[-1] - places[0] < len(places) else 0
    rank = max(map(len, picked))
    return [[*kept[:place], *[1] * (rank - len(p)), *p, *kept[place:], *sizes] for p in picked]


@mutating_row("scatter.src", "scatter.value", "scatter.reduce", "scatter.value_reduce")
def scatter(
    op: Op, x: Value, axis: int, index: Value, source: Operand, reduce: str | None = None
) -> Value:
    if reduce not in (None, "add"):
        raise UnsupportedError(f"reduce={reduce!r}")
    return op.builder.scatter(x, axis, index, op.element(source), reduce is not None)


@mutating_row("scatter_add")
def scatter_add(op: Op, x: Value, axis: int, index: Value, source: Value) -> Value:
    return scatter(op, x, axis, index, source, "add")


@mutating_row("index_add")
def index_add(op: Op, x: Value, axis: int, index: Value, source: Value, alpha: Operand) -> Value:
    source = op.tensor(scaled(op.returning(x.dtype), source, alpha))
    return op.builder.index_update(x, axis, index, source, True)


@mutating_row("index_copy")
def index_copy(op: Op, x: Value, axis: int, index: Value, source: Value) -> Value:
    return op.builder.index_update(x, axis, index, source, False)


@mutating_row("index_fill.int_Scalar", "index_fill.int_Tensor")
def index_fill(op: Op, x: Value, axis: int, index: Value, value: Operand) -> Value:
    base = atleast_1d(op, x)
    indices = [*[None] * (axis % len(base.shape)), index]
    filled = op.builder.index_put(base, indices, op.element(value), False)
    return op.builder.reshape(filled, x.shape)


# --- Order. Equal elements always keep theirs, and `topk` always sorts. ---


@row("sort", "sort.stable")
def sort(op: Op, x: Value, dim: int, descending: bool, stable: bool | None = None) -> list[Value]:
    return op.builder.sort(x, dim, descending)


@row("msort")
def msort(op: Op, x: Value) -> Value:
    return op.builder.sort(x, 0, False)[0]


@row("argsort", "argsort.stable")
def argsort(op: Op, x: Value, dim: int, descending: bool, stable: bool = False) -> Value:
    return op.builder.argsort(x, dim, descending)


@row("topk")
def topk(op: Op, x: Value, k: Integer, axis: int, largest: bool, in_order: bool) -> list[Value]:
    return op.builder.topk(x, k, axis, largest)
