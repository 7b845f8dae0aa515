"""Stands between a model and PyTorch's Python functions, before those become ATen ops."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch.overrides import TorchFunctionMode

from argand import torch_internals as internals
from argand.capture import batching, constructors, subscripts, verdicts
from argand.capture.interrupts import Interrupts
from argand.capture.numbers import expects, rewrap
from argand.capture.ops import OpTracer
from argand.capture.shadows import Shadows
from argand.errors import ShapeError

aten = torch.ops.aten
Tensor: Any = torch.Tensor

# A call's tensors may be laid out in any way, so the example's answers to these mean nothing.
_LAYOUT_QUERIES = {
    Tensor.stride,
    Tensor.storage_offset,
    Tensor.data_ptr,
    Tensor.dim_order,
    Tensor.is_contiguous,
    Tensor.is_conj,
    Tensor.is_neg,
    torch.is_conj,
    torch.is_neg,
}
_REFUSED = {
    Tensor.data.__set__: "assigning to Tensor.data",
    Tensor.numpy: "Tensor.numpy",
    Tensor.__array__: "passing a tensor to NumPy",
}


def _assert(condition: Any, message: str) -> None:
    if isinstance(condition, torch.Tensor):
        aten._assert_async.msg(condition, message)
    elif not expects(condition):
        raise ShapeError(message)


def _stft(input: torch.Tensor, *args: Any, **kwargs: Any) -> Any:
    """`torch.stft` pads in Python, for which it needs a plain `n_fft`."""
    return internals.active_dispatch_mode().tokens.call(aten.stft.center, (input, *args), kwargs)


def _loss(function: Any) -> Any:
    """It asks in Python whether two shapes are equal, which has no answer for a size from data."""

    def unified(input: torch.Tensor, target: torch.Tensor, *args: Any, **kwargs: Any) -> Any:
        ops = internals.active_dispatch_mode()
        if not internals.is_batched(input) and not internals.is_batched(target):
            ops.steps.locate()
            ops.unify(ops.view_of(input), ops.view_of(target))
        return ops.call(function, (input, target, *args), kwargs)

    return unified


_REPLACEMENTS: dict[Any, Any] = {
    Tensor.contiguous: aten.contiguous.default,  # It would do nothing to what looks contiguous.
    Tensor.data.__get__: aten.detach.default,
    Tensor.__getitem__: subscripts.get_item,
    Tensor.__setitem__: subscripts.set_item,
    **dict.fromkeys((torch.stft, Tensor.stft), _stft),
    **dict.fromkeys(internals.ASSERTIONS, _assert),
    **{
        function: _loss(function)
        for function in (
            F.l1_loss,
            F.mse_loss,
            F.smooth_l1_loss,
            F.huber_loss,
            F.binary_cross_entropy,
            F.binary_cross_entropy_with_logits,
        )
    },
    **constructors.REPLACEMENTS,
    **verdicts.REPLACEMENTS,
}


class CallTracer(TorchFunctionMode):
    def __init__(self, ops: OpTracer, interrupts: Interrupts) -> None:
        super().__init__()
        self._ops, self._interrupts = ops, interrupts

    def __torch_function__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        self._interrupts.deliver()
        with Shadows.paused():
            return rewrap(self._call(func, args, kwargs or {}))

    def _call(self, func: Any, args: Sequence[Any], kwargs: Any) -> Any:
        steps = self._ops.steps
        if func in _REFUSED:
            steps.fail(_REFUSED[func])
        if internals.wraps_a_write(func) and internals.is_op(args[0]):
            return internals.write_to_clones(func, args[0], kwargs)
        if internals.is_higher_order_op(func):
            steps.fail(func.__name__)
        if func in _LAYOUT_QUERIES and self._ops.builds_values:
            steps.refuse(f"Tensor.{func.__name__}, whose answer may differ at each call")
        if func is Tensor.item:  # PyTorch has no dynamic complex number to return.
            return self._ops.item(*args)
        args = batching.with_batches_first(func, args)
        try:
            if (result := batching.call(func, args, kwargs)) is not NotImplemented:
                return result
            if func in _REPLACEMENTS:
                return _REPLACEMENTS[func](*args, **kwargs)
            return self._ops.call(func, args, kwargs)
        except RuntimeError as error:
            if internals.needs_plain_sizes(error):
                where = " under vmap" if internals.is_in_vmap() else ""
                steps.fail(f"{func.__name__}{where} on a tensor with a dynamic size")
            raise
