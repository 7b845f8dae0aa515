"""Rows for ops that rearrange elements and compute nothing."""

import functools
from collections.abc import Sequence

from argand._native import Predicate, Size, Value
from argand.capture.aten.arithmetic import conj
from argand.capture.aten.table import Aliasing, Op, row, static

Shape = Sequence[Size | int]

view = functools.partial(row, aliasing=Aliasing.ALWAYS)

_UNBOUNDED = 2**63 - 1  # how ATen spells an omitted end


@view("alias", "contiguous", "detach", "detach_", "lift_fresh", "positive")
@view("resolve_conj", "resolve_neg")
def identity(op: Op, x: Value) -> Value:
    return x


@view("view_as_real")
def view_as_real(op: Op, x: Value) -> Value:
    return op.builder.view_as_real(x)


@view("view_as_complex")
def view_as_complex(op: Op, x: Value) -> Value:
    return op.builder.view_as_complex(x)


# --- Changes of shape ---


@view("view", "reshape", "_unsafe_view")
def reshape(op: Op, x: Value, shape: Shape) -> Value:
    return op.builder.reshape(x, shape)


@view("view_as", "reshape_as")
def reshape_as(op: Op, x: Value, other: Value) -> Value:
    return op.builder.reshape(x, other.shape)


@view("flatten.using_ints", "ravel")
def flatten(op: Op, x: Value, first: int = 0, last: int = -1) -> Value:
    return op.builder.flatten(x, first, last) if x.shape else op.builder.unsqueeze(x, 0)


@view("unflatten.int")
def unflatten(op: Op, x: Value, axis: int, sizes: Shape) -> Value:
    return op.builder.unflatten(x, axis, sizes)


@view("unsqueeze")
def unsqueeze(op: Op, x: Value, axis: int) -> Value:
    return op.builder.unsqueeze(x, axis)


@view("squeeze", "squeeze.dim", "squeeze.dims")
def squeeze(op: Op, x: Value, dim: int | Sequence[int] | None = None) -> Value:
    rank = len(x.shape)
    if not rank:
        return x
    axes = [axis % rank - rank for axis in (range(rank) if dim is None else _listed(dim))]
    # The result's rank is the example's, so an axis that the example drops must always be 1.
    x = op.fix_at_one(x, [axis for axis in op.axes_of_one(x) if axis in axes])
    return op.builder.squeeze(x, axes)


@view("expand", "broadcast_to")
def expand(op: Op, x: Value, shape: Shape, implicit: bool = False) -> Value:
    """`implicit` only tells PyTorch's own tracer who asked for the op."""
    return op.expand(x, shape)


@view("expand_as")
def expand_as(op: Op, x: Value, other: Value) -> Value:
    return op.expand(x, other.shape)


# --- Changes in the order of axes ---


@view("permute")
def permute(op: Op, x: Value, axes: Sequence[int]) -> Value:
    return op.builder.permute(x, axes)


@view("transpose.int", "swapaxes", "swapdims", "mT")
def transpose(op: Op, x: Value, a: int = -2, b: int = -1) -> Value:
    axes = list(range(len(x.shape)))
    if axes:
        axes[a], axes[b] = axes[b], axes[a]
    return op.builder.permute(x, axes)


@view("t", "numpy_T")
def reverse_axes(op: Op, x: Value) -> Value:
    return op.builder.permute(x, list(reversed(range(len(x.shape)))))


@view("mH", "adjoint", "matrix_H")
def adjoint(op: Op, x: Value) -> Value:
    return conj(op, transpose(op, x))


@view("movedim.int", "movedim.intlist", "moveaxis.int", "moveaxis.intlist")
def movedim(op: Op, x: Value, source: int | Sequence[int], to: int | Sequence[int]) -> Value:
    rank = len(x.shape)
    if not rank:
        return x
    moved = {b % rank: a % rank for a, b in zip(_listed(source), _listed(to), strict=True)}
    rest = (axis for axis in range(rank) if axis not in moved.values())
    return op.builder.permute(x, [moved[i] if i in moved else next(rest) for i in range(rank)])


def _listed(axes: int | Sequence[int]) -> Sequence[int]:
    return [axes] if isinstance(axes, int) else axes


# --- Parts of a tensor ---


@view("slice.Tensor")
def slice_axis(
    op: Op, x: Value, axis: int, start: Size | int | None, end: Size | int | None, step: Size | int
) -> Value:
    if isinstance(end, int) and end == _UNBOUNDED:
        end = None
    return op.builder.slice(x, axis, start, end, static(step, "step"))


@view("select.int")
def select(op: Op, x: Value, axis: int, index: Size | int) -> Value:
    return op.builder.select(x, axis, index)


@view("narrow")
def narrow(op: Op, x: Value, axis: int, start: Size | int, length: Size | int) -> Value:
    """Unlike a slice, it does not clamp."""
    size = x.shape[axis]
    if op.in_example(start) < 0:
        op.require(start, "<", 0)
        start = start + size
    op.require(start, ">=", 0)
    op.require(length, ">=", 0)
    op.require(start + length, "<=", size)
    return op.builder.slice(x, axis, start, start + length, 1)


@view("split_with_sizes", "split.sizes")
def split_with_sizes(op: Op, x: Value, sizes: Shape, axis: int) -> list[Value]:
    op.require(sum(sizes), "==", x.shape[axis])
    for size in sizes:
        op.require(size, ">=", 0)
    starts = [sum(sizes[:i]) for i in range(len(sizes))]
    return [op.builder.slice(x, axis, a, a + n, 1) for a, n in zip(starts, sizes, strict=True)]


# How many pieces the ops below return depends on a size, and has to stay as in the example.


@view("unbind.int")
def unbind(op: Op, x: Value, axis: int) -> list[Value]:
    op.require(x.shape[axis], "==", len(op.results))
    return [op.builder.select(x, axis, i) for i in range(len(op.results))]


@view("split.Tensor")
def split(op: Op, x: Value, length: Size | int, axis: int) -> list[Value]:
    size, count = x.shape[axis], len(op.results)
    op.require(size, "<=", count * length)
    if count > 1:
        op.require(size, ">", (count - 1) * length)
    return _pieces(op, x, axis, length)


@view("chunk")
def chunk(op: Op, x: Value, chunks: int, axis: int) -> list[Value]:
    size, count = x.shape[axis], len(op.results)
    length = (size + (chunks - 1)) // chunks
    last_is_filled = Predicate.compare(size, ">", (count - 1) * length)
    if count == chunks:  # An empty axis gives every chunk.
        op.builder.require(last_is_filled | Predicate.compare(size, "==", 0))
    else:
        op.builder.require(last_is_filled & Predicate.compare(size, "<=", count * length))
    return _pieces(op, x, axis, length)


def _pieces(op: Op, x: Value, axis: int, length: Size | int) -> list[Value]:
    starts = [i * length for i in range(len(op.results))]
    ends = [*starts[1:], None]
    return [op.builder.slice(x, axis, a, b, 1) for a, b in zip(starts, ends, strict=True)]


# --- Joins ---


@row("cat", "concat", "concatenate")
def cat(op: Op, pieces: Sequence[Value], axis: int) -> Value:
    # Eager lets a piece of shape (0,) stand beside pieces of any rank.
    rank = max(len(piece.shape) for piece in pieces)
    for piece in pieces:
        if len(piece.shape) < rank:
            op.require(piece.shape[0], "==", 0)
    return op.builder.concat([p for p in pieces if len(p.shape) == rank], axis, op.dtype)


@row("stack")
def stack(op: Op, pieces: Sequence[Value], axis: int) -> Value:
    return op.builder.concat([op.builder.unsqueeze(p, axis) for p in pieces], axis, op.dtype)
