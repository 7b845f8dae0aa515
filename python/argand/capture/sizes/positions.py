"""Follows the least and greatest element of an `arange`, to where it is used as an index.

A table of positions limits the length of a sequence only through these values.
"""

from collections.abc import Sequence
from typing import Any

import torch

from argand import torch_internals as internals
from argand._native import Builder, Predicate, Size
from argand.capture.aliasing import View
from argand.capture.arithmetic import as_size
from argand.capture.sizes.rules import Shape, is_empty
from argand.capture.subscripts import is_mask

# Unless its result is empty, each of these keeps every value of its operand.
_KEEPS_VALUES = (
    "alias detach clone contiguous to _to_copy type_as view view_as reshape flatten unflatten "
    "unsqueeze squeeze expand expand_as broadcast_to repeat permute transpose t flip roll"
)


class Positions:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._ends: dict[View, tuple[Size, Size]] = {}

    def follow(self, op: Any, args: Sequence[Any], kwargs: Any, result: View, example: Any) -> None:
        """Among the arguments, a tensor is its view and a dynamic int its size."""
        name = internals.op_name(op)
        if example.dtype in (torch.int32, torch.int64):
            ends = self._ends_of(name, args, kwargs, result.shape)
            if internals.schema(op).is_mutable:
                self._ends.clear()  # It may have written through a view.
            elif ends:
                self._ends[result] = ends

    def _ends_of(
        self, name: str, args: Sequence[Any], kwargs: Any, shape: Shape
    ) -> tuple[Size, Size] | None:
        if name == "arange" and all(isinstance(x, int | Size) for x in args):
            start, step = args[0] if len(args) > 1 else 0, args[2] if len(args) > 2 else 1
            first, last = as_size(start), start + (shape[0] - 1) * step
            if isinstance(step, int):
                return (first, last) if step > 0 else (last, first)
        if not (args and isinstance(args[0], View) and (ends := self._ends.get(args[0]))):
            return None
        if (
            name in ("add", "sub")
            and isinstance(args[1], int | Size)
            and not args[2:]
            and not kwargs
        ):
            shift = args[1] if name == "add" else -args[1]
            return ends[0] + shift, ends[1] + shift
        return ends if name in _KEEPS_VALUES.split() else None

    def check(self, op: Any, args: Sequence[Any], examples: Sequence[Any], result: View) -> None:
        """Requires that the op's indices are in range. `examples` are its arguments there."""
        name = internals.op_name(op)
        uses = []
        if name == "embedding":
            uses = [(args[1], 0)]
        elif name in ("index_select", "gather") and args[0].shape:
            uses = [(args[2], args[1])]
        elif name == "index":
            axis = 0
            for index, example in zip(args[1], examples[1], strict=True):
                uses.append((index, axis))
                axis += example.ndim if example is not None and is_mask(example) else 1
        for index, axis in uses:
            if ends := self._ends.get(index):
                size = args[0].shape[axis]
                above = Predicate.compare(ends[0], ">=", -size if name == "index" else 0)
                below = Predicate.compare(ends[1], "<", size)
                self._builder.require(is_empty(result.shape) | (above & below))
