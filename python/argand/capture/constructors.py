"""Tensors from dynamic numbers, and lists from tensors, where PyTorch would want plain numbers."""

import functools
from collections.abc import Iterator
from typing import Any

import torch

from argand.capture.numbers import is_dynamic, type_of


def tensor_from(data: Any, dtype: torch.dtype | None = None, device: Any = None) -> torch.Tensor:
    """As `torch.tensor`."""
    if not has_dynamic_items(data):
        return torch.tensor(data, dtype=dtype, device=device)
    dtype = dtype or functools.reduce(torch.promote_types, map(_dtype_of, _items(data)))

    def build(part: Any) -> torch.Tensor:
        if isinstance(part, torch.Tensor):
            return part.reshape(()).to(device=device, dtype=dtype, copy=True)
        if not isinstance(part, list | tuple):
            return torch.full((), part, dtype=dtype, device=device)
        if not has_dynamic_items(part):
            return torch.tensor(part, dtype=dtype, device=device)
        return torch.stack([build(item) for item in part])

    return build(data)


def has_dynamic_items(data: Any) -> bool:
    if isinstance(data, torch.Tensor):
        return False
    return any(is_dynamic(item) or isinstance(item, torch.Tensor) for item in _items(data))


def _items(data: Any) -> Iterator[Any]:
    if isinstance(data, list | tuple):
        for part in data:
            yield from _items(part)
    else:
        yield data


def _dtype_of(item: Any) -> torch.dtype:
    if isinstance(item, torch.Tensor):
        return item.dtype
    return torch.result_type(type_of(item)(), False)


def _from_data(stock: Any) -> Any:
    def call(*args: Any, **kwargs: Any) -> Any:
        if not args or not has_dynamic_items(args[0]):
            return stock(*args, **kwargs)
        options = dict(zip(("dtype", "device"), args[1:], strict=False)) | kwargs
        return tensor_from(args[0], options.get("dtype"), options.get("device"))

    return call


def _new_tensor(x: torch.Tensor, data: Any, dtype: Any = None, device: Any = None, **_: Any) -> Any:
    return tensor_from(data, dtype or x.dtype, device or x.device)


def _new(x: torch.Tensor, *args: Any, **kwargs: Any) -> Any:
    if args and all(type_of(size) is int for size in args):
        return x.new_empty(args, **kwargs)
    if len(args) == 1 and isinstance(args[0], torch.Size):
        return x.new_empty(args[0], **kwargs)
    if len(args) == 1 and has_dynamic_items(args[0]):
        return _new_tensor(x, args[0], **kwargs)
    return x.new(*args, **kwargs)


def _to_list(x: torch.Tensor) -> Any:
    return [_to_list(part) for part in x.unbind()] if x.ndim else x.item()


def _tensor_split(*args: Any, **kwargs: Any) -> Any:
    """PyTorch would read a tensor of cuts as plain numbers."""
    if len(args) > 1 and isinstance(args[1], torch.Tensor):
        args = (args[0], _to_list(args[1]), *args[2:])
    return torch.tensor_split(*args, **kwargs)


REPLACEMENTS: dict[Any, Any] = {
    **{stock: _from_data(stock) for stock in (torch.tensor, torch.as_tensor, torch.asarray)},
    torch.Tensor.new_tensor: _new_tensor,
    torch.Tensor.new: _new,
    torch.Tensor.tolist: _to_list,
    **dict.fromkeys((torch.tensor_split, torch.Tensor.tensor_split), _tensor_split),
}
