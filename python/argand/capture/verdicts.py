"""Stand-ins for the functions that compare whole tensors, and return a Python bool."""

from typing import Any

import torch

from argand import torch_internals as internals


def _all(holds: torch.Tensor) -> Any:
    return internals.active_dispatch_mode().item(holds.all())


def _equal(input: torch.Tensor, other: torch.Tensor) -> Any:
    return input.ndim == other.ndim and input.shape == other.shape and _all(input == other)


def _allclose(*args: Any, **kwargs: Any) -> Any:
    return _all(torch.isclose(*args, **kwargs))


REPLACEMENTS: dict[Any, Any] = {
    **dict.fromkeys((torch.equal, torch.Tensor.equal), _equal),
    **dict.fromkeys((torch.allclose, torch.Tensor.allclose), _allclose),
}
