"""Stands between a model and PyTorch's Python functions, before those become ATen ops."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from argand import torch_internals as internals
from argand.capture import constructors, subscripts
from argand.capture.numbers import expects, rewrap
from argand.capture.ops import OpTracer
from argand.capture.shadows import Shadows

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


def _cat(tensors: Sequence[torch.Tensor], dim: int = 0, **options: Any) -> Any:
    """PyTorch's rule for it under vmap needs plain sizes."""
    dim = options.pop("axis", dim)
    ranks = {x.ndim for x in tensors}
    if options or len(ranks) > 1 or not any(map(internals.is_batched, tensors)):
        return torch.cat(list(tensors), dim, **options)
    return internals.below_vmap(lambda batches: _cat(batches, dim + (dim >= 0)), tensors)


def _assert(condition: Any, message: str) -> None:
    if isinstance(condition, torch.Tensor):
        aten._assert_async.msg(condition, message)
    elif not expects(condition):
        raise AssertionError(message)


_REPLACEMENTS: dict[Any, Any] = {
    Tensor.contiguous: aten.contiguous.default,  # It would do nothing to what looks contiguous.
    Tensor.data.__get__: aten.detach.default,
    Tensor.__getitem__: subscripts.get_item,
    Tensor.__setitem__: subscripts.set_item,
    **dict.fromkeys((torch.cat, torch.concat, torch.concatenate), _cat),
    internals.assertion: _assert,
    **constructors.REPLACEMENTS,
}


class CallTracer(TorchFunctionMode):
    def __init__(self, ops: OpTracer) -> None:
        super().__init__()
        self._ops = ops

    def __torch_function__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        with Shadows.paused():
            return rewrap(self._call(func, args, kwargs or {}))

    def _call(self, func: Any, args: Sequence[Any], kwargs: Any) -> Any:
        steps = self._ops.steps
        if func in _REFUSED:
            steps.fail(_REFUSED[func])
        if internals.is_higher_order_op(func):
            steps.fail(func.__name__)
        if func in _LAYOUT_QUERIES:
            steps.refuse(f"Tensor.{func.__name__}, whose answer may differ at each call")
        if func is Tensor.item:  # PyTorch has no dynamic complex number to return.
            return self._ops.item(*args)
        if func in _REPLACEMENTS:
            return _REPLACEMENTS[func](*args, **kwargs)
        return self._ops.tokens.call(func, args, kwargs)
