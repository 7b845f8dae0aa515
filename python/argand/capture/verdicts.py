"""Stand-ins for the functions that compare whole tensors, and return a Python bool."""

from typing import Any

import torch

from argand import torch_internals as internals
from argand.capture.numbers import node_of


def _all(holds: torch.Tensor) -> Any:
    return internals.active_dispatch_mode().item(holds.all())


def _equal(input: torch.Tensor, other: torch.Tensor) -> Any:
    """A size from data cannot be held to its example, so it is compared as the elements are."""
    if input.ndim != other.ndim:
        return False
    fits: Any = True
    for axis, (a, b) in enumerate(zip(input.shape, other.shape, strict=True)):
        is_same = a == b
        if (node := node_of(is_same)) and node.example is None:
            fits &= is_same
            input, other = (x.narrow(axis, 0, torch.sym_min(a, b)) for x in (input, other))
        elif not is_same:
            return False
    return fits & _all(input == other)


def _allclose(*args: Any, **kwargs: Any) -> Any:
    return _all(torch.isclose(*args, **kwargs))


REPLACEMENTS: dict[Any, Any] = {
    **dict.fromkeys((torch.equal, torch.Tensor.equal), _equal),
    **dict.fromkeys((torch.allclose, torch.Tensor.allclose), _allclose),
}
