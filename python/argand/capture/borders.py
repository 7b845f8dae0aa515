"""How the operands of an op get from the program to PyTorch, without a copy.

A kernel would have to store a view. So its base crosses, and PyTorch makes the view again.
"""

import operator
from collections.abc import Collection, Mapping
from typing import Any

import torch

from argand import torch_internals as internals
from argand._native import Builder, Size, Value
from argand.capture.aliasing import Derivation, View
from argand.capture.aten import inverses
from argand.capture.layouts import Layouts
from argand.errors import UnsupportedError
from argand.externals import Applied, OperandAt, Pending, ResultAt, SizeAt, plain

_SIGNS_AND_PARTS = {"conj", "_conj", "_neg_view", "real", "imag"}
_REPEATED = {
    *inverses.PERMUTATIONS,
    *inverses.PARTS,
    *_SIGNS_AND_PARTS,
    *("mH", "adjoint", "matrix_H", "unfold", "diagonal", "linalg_diagonal"),
}
_EXPANSIONS = "expand expand_as broadcast_to broadcast_tensors"


def _alone(x: torch.Tensor) -> torch.Tensor:
    """At the start of its storage, as a new tensor is in eager."""
    return x.clone() if x.storage_offset() else x


def _as_complex(x: torch.Tensor, shape: object) -> torch.Tensor:
    *strides, last = x.stride()
    is_paired = last == 1 and not any(n % 2 for n in (*strides, int(x.storage_offset())))
    return torch.view_as_complex(x if is_paired else x.clone(memory_format=torch.contiguous_format))


# These take the source and the view's shape. Unlike the ops, they suit any strides, as kernels do.
_BY_SHAPE: dict[str, Any] = {
    **dict.fromkeys(inverses.RESHAPES, torch.reshape),
    **dict.fromkeys(_EXPANSIONS.split(), torch.broadcast_to),
    "view_as_real": lambda x, shape: torch.view_as_real(x.resolve_conj()),
    "view_as_complex": _as_complex,
}


class Border:
    """Collects the sizes and the operands of one `argand.external`."""

    def __init__(
        self,
        builder: Builder,
        layouts: Layouts,
        foreign: Collection[View],
        kept: Mapping[View, ResultAt],
        reads_strides: bool,
    ) -> None:
        """PyTorch has made the `foreign` tensors, and still holds those that are `kept`."""
        self.sizes: list[Size] = []
        self.values: list[Value] = []
        self._builder, self._layouts = builder, layouts
        self._foreign, self._kept, self._reads_strides = foreign, kept, reads_strides

    def number(self, x: Any) -> Any:
        """For an operand as rows take it."""
        if isinstance(x, Value):
            return Applied(torch.Tensor.item, [self._operand(x)])
        if not isinstance(x, Size):
            return x
        if x.constant is not None:
            return x.constant
        self.sizes.append(x)
        return SizeAt(len(self.sizes) - 1)

    def tensor(self, view: View, is_on_cpu: bool) -> Pending:
        if view in self._kept:
            view.read()  # It may have changed through another view.
            if self._reads_strides:
                self._require_known_strides(view)
            return self._kept[view]
        if origin := view.origin or self._likely_origin(view):
            return self._derived(view, origin, is_on_cpu) or self._stored(view, is_on_cpu)
        return self._stored(view, is_on_cpu)

    def _likely_origin(self, view: View) -> Derivation | None:
        """For a reshape that needs no copy if the arguments are contiguous."""
        view.read()
        origin = None if view.memory.writes else view.possible_origin
        return origin if origin and self._layouts.is_contiguous(origin.source) else None

    def _derived(self, view: View, origin: Derivation, is_on_cpu: bool) -> Pending | None:
        call = origin.call
        derived: Pending
        if call.name in _BY_SHAPE:
            shape = [self.number(size) for size in view.shape]
            derived = Applied(_BY_SHAPE[call.name], [self.tensor(origin.source, is_on_cpu), shape])
        elif call.name in _REPEATED and sum(isinstance(x, Value) for x in call.operands) == 1:
            operands = [
                self.tensor(origin.source, is_on_cpu) if isinstance(x, Value) else self.number(x)
                for x in call.operands
            ]
            derived = Applied(call.target, *internals.tree_unflatten(operands, call.structure))
            if isinstance(call.result, list | tuple):
                derived = Applied(operator.getitem, [derived, origin.piece])
        elif call.name in inverses.IN_POSITION:
            derived = self.tensor(origin.source, is_on_cpu)
        else:
            return None
        may_copy = view.is_contiguous and not view.origin
        return Applied(torch.Tensor.contiguous, [derived]) if may_copy else derived

    def _stored(self, view: View, is_on_cpu: bool) -> Pending:
        value, memory = view.read(), view.memory
        is_as_given = not (view.origin or memory.writes)
        if is_as_given and memory.argument:
            return self._operand(value, is_on_cpu)
        if self._reads_strides:
            self._require_known_strides(view)
            return Applied(_alone, [Applied(plain, [self._operand(value, is_on_cpu)])])
        if is_as_given and view in self._foreign:
            return self._operand(value, is_on_cpu)
        order = self._layouts.order(view)
        if order == sorted(order):
            return Applied(plain, [self._operand(value, is_on_cpu)])
        stored = Applied(plain, [self._operand(self._builder.permute(value, order), is_on_cpu)])
        return Applied(torch.permute, [stored, [order.index(axis) for axis in sorted(order)]])

    def _require_known_strides(self, view: View) -> None:
        if view.is_contiguous and not (view.origin or view.memory.argument):
            return
        for source in self._layouts.sources(view):
            source.memory.doubt_argument()
        raise UnsupportedError("its answer depends on strides that are not known")

    def _operand(self, value: Value, is_on_cpu: bool = False) -> OperandAt:
        self.values.append(value)
        return OperandAt(len(self.values) - 1, is_on_cpu)
