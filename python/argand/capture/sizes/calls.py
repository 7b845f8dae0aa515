"""Shows a `SizeTracer` the calls to PyTorch's functions, and follows `torch.cond` for it."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from argand import torch_internals as internals
from argand.capture.numbers import node_of
from argand.capture.sizes.rules import is_equal
from argand.capture.sizes.tracer import SizeTracer


class SizeCalls(TorchFunctionMode):
    def __init__(self, tracer: SizeTracer) -> None:
        super().__init__()
        self._tracer = tracer

    def __torch_function__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        if not (internals.is_higher_order_op(func) and func.__name__ == "cond"):
            self._tracer.foresee((args, kwargs))
            return func(*args, **(kwargs or {}))
        with self:
            return self._choose(*args)

    def _choose(
        self, condition: Any, then: Callable[..., Any], otherwise: Callable[..., Any], operands: Any
    ) -> Any:
        node = node_of(condition)
        if not (isinstance(condition, torch.Tensor) or (node and node.example is None)):
            return (then if condition else otherwise)(*operands)
        # The data may ask for either branch, so the sizes must suit both.
        return internals.tree_map(self._either, then(*operands), otherwise(*operands))

    def _either(self, a: Any, b: Any) -> Any:
        tracer = self._tracer
        if not isinstance(a, torch.Tensor):
            return a
        pairs = zip(tracer.view_of(a).shape, tracer.view_of(b).shape, strict=True)
        shape = [m if tracer.builder.proves(is_equal(m, n)) else tracer.count() for m, n in pairs]
        return a.new_empty([tracer.numbers.size(size) for size in shape])
