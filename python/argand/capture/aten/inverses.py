"""For each view op, the source that results from a write to the view."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import torch

from argand import torch_internals as internals
from argand._native import Size, Value
from argand.capture.arithmetic import as_size
from argand.capture.aten.table import Op, is_complex
from argand.capture.aten.views import slice_end
from argand.errors import UnsupportedError


@dataclass(frozen=True)
class Write:
    """The view op through which a write passes."""

    op: Op
    target: Any
    arguments: Mapping[str, Any]  # by their names in the schema
    source: Value  # before the write
    piece: int  # which of the op's results is written
    pieces: Callable[[], list[Value]]

    @property
    def name(self) -> str:
        return internals.op_name(self.target)

    def view(self) -> Value:
        return self.pieces()[self.piece]


_IDENTITIES = (
    "alias contiguous detach detach_ positive to type_as chalf conj_physical "
    "dropout feature_dropout alpha_dropout feature_alpha_dropout"
)
_RESHAPES = (
    "view view_as reshape reshape_as _unsafe_view _reshape_alias flatten ravel unflatten "
    "squeeze unsqueeze atleast_1d atleast_2d atleast_3d"
)
_PERMUTATIONS = "permute transpose swapaxes swapdims t mT numpy_T movedim moveaxis"
_CUTS = (
    "slice narrow split split_with_sizes chunk tensor_split hsplit vsplit dsplit "
    "unsafe_split unsafe_split_with_sizes unsafe_chunk"
)
_IMPLIED_AXES = {"vsplit": 0, "hsplit": 1, "dsplit": 2}  # A list's `hsplit` wraps around to 0.
IN_POSITION = f"{_IDENTITIES} conj _conj _neg_view real imag".split()
RESHAPES = _RESHAPES.split()
PERMUTATIONS = _PERMUTATIONS.split()
SELECTIONS = ["select", "unbind"]
PARTS = [*SELECTIONS, *_CUTS.split()]


Inverse = Callable[[Write, Value], Value]
_INVERSES: dict[str, Inverse] = {}


def _inverse(names: str) -> Callable[[Inverse], Inverse]:
    def enter(inverse: Inverse) -> Inverse:
        _INVERSES.update(dict.fromkeys(names.split(), inverse))
        return inverse

    return enter


def find_inverse(name: str) -> Inverse:
    if name not in _INVERSES:
        raise UnsupportedError(f"a write through the result of {name}")
    return _INVERSES[name]


@_inverse(_IDENTITIES)
def _identity(write: Write, view: Value) -> Value:
    return view


@_inverse(_RESHAPES)
def _reshape(write: Write, view: Value) -> Value:
    return write.op.builder.reshape(view, write.source.shape)


def order_of_axes(write: Write) -> list[int]:
    # On a tensor whose sizes are the numbers of its axes, the op shows where each axis goes.
    numbered = torch.empty(list(range(len(write.source.shape))), device="meta")
    return list(write.target(numbered, *list(write.arguments.values())[1:]).shape)


@_inverse(_PERMUTATIONS)
def _permute(write: Write, view: Value) -> Value:
    order = order_of_axes(write)
    return write.op.builder.permute(view, [order.index(axis) for axis in range(len(order))])


@_inverse("mH adjoint matrix_H")
def _adjoint(write: Write, view: Value) -> Value:
    return _conjugate(write, _permute(write, view))


@_inverse("conj _conj")
def _conjugate(write: Write, view: Value) -> Value:
    return write.op.builder.elementwise("conj", [view], view.dtype) if is_complex(view) else view


@_inverse("_neg_view")
def _negate(write: Write, view: Value) -> Value:
    return write.op.builder.elementwise("neg", [view], view.dtype)


@_inverse("real")
def _real(write: Write, view: Value) -> Value:
    builder, source = write.op.builder, write.source
    if not is_complex(source):
        return view
    imag = builder.elementwise("imag", [source], view.dtype)
    return builder.elementwise("complex", [view, imag], source.dtype)


@_inverse("imag")
def _imag(write: Write, view: Value) -> Value:
    builder, source = write.op.builder, write.source
    real = builder.elementwise("real", [source], view.dtype)
    return builder.elementwise("complex", [real, view], source.dtype)


@_inverse("view_as_real")
def _view_as_real(write: Write, view: Value) -> Value:
    return write.op.builder.view_as_complex(view)


@_inverse("view_as_complex")
def _view_as_complex(write: Write, view: Value) -> Value:
    return write.op.builder.view_as_real(view)


@_inverse("slice")
def _slice(write: Write, view: Value) -> Value:
    axis, start, end, step = (write.arguments[name] for name in ("dim", "start", "end", "step"))
    return write.op.builder.slice_scatter(write.source, view, axis, start, slice_end(end), step)


@_inverse("select unbind")
def _select(write: Write, view: Value) -> Value:
    axis, index = write.arguments["dim"], write.arguments.get("index", write.piece)
    return write.op.builder.select_scatter(write.source, view, axis, index)


@_inverse("diagonal linalg_diagonal")
def _diagonal(write: Write, view: Value) -> Value:
    offset, first, second = (write.arguments[name] for name in ("offset", "dim1", "dim2"))
    return write.op.builder.diagonal_scatter(write.source, view, offset, first, second)


@_inverse(_CUTS.removeprefix("slice "))
def _piece(write: Write, view: Value) -> Value:
    axis, start, _, length = part(write)
    return write.op.builder.slice_scatter(write.source, view, axis, start, start + length, 1)


def part(write: Write) -> tuple[int, Size, Size, Size]:
    """The axis, start, step and length of what one of the `PARTS` takes."""
    arguments, source = write.arguments, write.source
    axis = arguments.get("dim", _IMPLIED_AXES.get(write.name)) % len(source.shape)
    if write.name in SELECTIONS:
        start, length = arguments.get("index", write.piece), Size(1)
    else:
        start, length = arguments.get("start"), write.view().shape[axis]
    if isinstance(start, Value):
        raise UnsupportedError("a write through a narrow whose start is a tensor")
    if cuts := arguments.get("indices"):
        start = [0, *cuts][write.piece]
    if start is None:
        first = sum((piece.shape[axis] for piece in write.pieces()[: write.piece]), Size(0))
    elif write.name == "narrow":  # The clamp changes nothing, but shows that it is in range.
        size = source.shape[axis]
        first = (start + (Size(0) - start).max(0).min(1) * size).min(size - length).max(0)
    else:  # What lies before it tells where it is, once wrapped and clamped.
        first = write.op.builder.slice(source, axis, None, start, 1).shape[axis]
    return axis, first, as_size(arguments.get("step", 1)), length
