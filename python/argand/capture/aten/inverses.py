"""For each view op, the source that results from a write to the view."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import torch

from argand._native import Size, Value
from argand.capture.aten.table import Op, is_complex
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


@_inverse("alias contiguous detach detach_ positive to type_as conj_physical")
def _identity(write: Write, view: Value) -> Value:
    return view


@_inverse("view view_as reshape reshape_as _unsafe_view _reshape_alias flatten ravel unflatten")
@_inverse("squeeze unsqueeze atleast_1d atleast_2d atleast_3d")
def _reshape(write: Write, view: Value) -> Value:
    return write.op.builder.reshape(view, write.source.shape)


@_inverse("permute transpose swapaxes swapdims t mT numpy_T movedim moveaxis")
def _permute(write: Write, view: Value) -> Value:
    # On a tensor whose sizes are the numbers of its axes, the op shows where each axis goes.
    numbered = torch.empty(list(range(len(view.shape))), device="meta")
    order = list(write.target(numbered, *list(write.arguments.values())[1:]).shape)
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
    if isinstance(end, int) and end == torch.iinfo(torch.int64).max:
        end = None
    return write.op.builder.slice_scatter(write.source, view, axis, start, end, step)


@_inverse("select unbind")
def _select(write: Write, view: Value) -> Value:
    axis, index = write.arguments["dim"], write.arguments.get("index", write.piece)
    return write.op.builder.select_scatter(write.source, view, axis, index)


@_inverse("narrow")
def _narrow(write: Write, view: Value) -> Value:
    axis, start = write.arguments["dim"], write.arguments["start"]
    if isinstance(start, Value):
        raise UnsupportedError("a write through a narrow whose start is a tensor")
    is_negative = (Size(0) - start).max(0).min(1)
    return _replace(write, view, axis, start + is_negative * write.source.shape[axis])


@_inverse("split split_with_sizes chunk")
def _piece(write: Write, view: Value) -> Value:
    axis = write.arguments["dim"]
    before = write.pieces()[: write.piece]
    return _replace(write, view, axis, sum((piece.shape[axis] for piece in before), Size(0)))


def _replace(write: Write, view: Value, axis: int, start: Size) -> Value:
    end = start + view.shape[axis]
    return write.op.builder.slice_scatter(write.source, view, axis, start, end, 1)
