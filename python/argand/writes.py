"""What PyTorch must be told after a call that writes to its inputs, or returns views of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from argand import _native
from argand import torch_internals as internals
from argand.errors import Error


class _Alias(NamedTuple):
    """Where the runtime has found a result to lie within an input."""

    input: int
    is_itself: bool
    replaces: bool
    is_complex: bool
    offset: int  # from the input's first element, in real scalars
    shape: list[int]
    strides: list[int]
    is_conj: bool
    is_neg: bool

    def view(self, tensor: torch.Tensor) -> torch.Tensor:
        """Made by view ops, so that it shares the tensor's version counter."""
        stored = _with_signs(tensor.detach(), is_conj=False, is_neg=False)
        parts = torch.view_as_real(stored) if stored.is_complex() else stored
        offset = 0 if 0 in self.shape else int(parts.storage_offset()) + self.offset
        if self.is_complex:
            strides = [*(2 * stride for stride in self.strides), 1]
            view = torch.view_as_complex(parts.as_strided([*self.shape, 2], strides, offset))
        else:
            view = parts.as_strided(self.shape, self.strides, offset)
        return _with_signs(view, self.is_conj, self.is_neg)


def _with_signs(x: torch.Tensor, is_conj: bool, is_neg: bool) -> torch.Tensor:
    x = x if x.is_conj() == is_conj else x.conj()
    return x if x.is_neg() == is_neg else internals.negated_view(x)


class Writes:
    def __init__(self, plan: _native.Plan) -> None:
        self.names = plan.written
        """Of the written inputs, by position."""

    @staticmethod
    def of(plan: _native.Plan) -> "Writes | None":
        return Writes(plan) if plan.written or plan.has_aliases else None

    def check(self, operands: Sequence[Any]) -> None:
        for i, name in self.names.items():
            if operands[i].grad_fn is not None and torch.is_grad_enabled():
                raise Error(
                    f"argument '{name}' is written, and autograd would need to record that; "
                    "detach it, or call the program under torch.no_grad()"
                )

    def finish(self, operands: Sequence[Any], results: Sequence[Any]) -> list[torch.Tensor]:
        """`results` are the runtime's. Returns the model's."""
        torch.autograd.graph.increment_version([operands[i] for i in self.names])
        tensors = []
        for result in results:
            if not isinstance(result, tuple):
                tensors.append(result)
                continue
            alias = _Alias(*result)
            tensor = operands[alias.input]
            if alias.replaces:  # These come last, after every view of the old layout.
                with torch.no_grad():
                    tensor.as_strided_(alias.shape, alias.strides, tensor.storage_offset())
            else:
                tensors.append(tensor if alias.is_itself else alias.view(tensor))
        return tensors
