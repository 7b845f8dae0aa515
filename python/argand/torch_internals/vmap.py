"""The batches that `torch.vmap` hides within tensors."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch._functorch.pyfunctorch import retrieve_current_functorch_interpreter

from argand.torch_internals.containers import tree_map


def is_batched(tensor: torch.Tensor) -> bool:
    return torch._C._functorch.is_batchedtensor(tensor)


def is_in_vmap() -> bool:
    return torch._C._functorch.get_dynamic_layer_stack_depth() > 0


def with_batch_first(tensor: torch.Tensor) -> torch.Tensor:
    """A view with the same elements, of a tensor whose first axes are the batches."""
    if not is_batched(tensor):
        return tensor
    functorch: Any = torch._C._functorch
    inner, axis = functorch.get_unwrapped(tensor), functorch.maybe_get_bdim(tensor)
    moved = with_batch_first(inner.movedim(axis, 0) if axis else inner)
    level = functorch.maybe_get_level(tensor)
    return tensor if moved is inner else functorch._add_batch_dim(moved, 0, level)


def below_vmap(
    function: Callable[[list[torch.Tensor]], Any], tensors: Sequence[torch.Tensor]
) -> Any:
    """Calls a function outside the innermost vmap, with the batch as everything's first axis."""
    vmap: Any = retrieve_current_functorch_interpreter()
    functorch: Any = torch._C._functorch
    with vmap.lower():
        batches = [
            functorch._remove_batch_dim(x, vmap.level(), vmap.batch_size(), 0) for x in tensors
        ]
        result = function(batches)
    return tree_map(lambda x: functorch._add_batch_dim(x, 0, vmap.level()), result)
