"""Nested containers, as PyTorch's registry of them takes them apart."""

from typing import Any

import torch
from torch.utils import _pytree

tree_unflatten = _pytree.tree_unflatten
tree_map = _pytree.tree_map
flatten_arguments = _pytree.tree_flatten
is_named_tuple = _pytree.is_namedtuple_class


def tree_flatten(value: object) -> tuple[list[Any], _pytree.TreeSpec]:
    return _pytree.tree_flatten(value, _is_shape)


def _is_shape(value: object) -> bool:
    return isinstance(value, torch.Size)  # As a container, it would come back a plain tuple.


def tree_children(value: object) -> list[tuple[object, bool, object]] | None:
    """Each item's key, whether that is a field's name, and its value. None for a leaf."""
    if _pytree.tree_is_leaf(value, _is_shape):
        return None
    items: list[tuple[object, bool, object]] = []
    for (step,), child in _pytree.tree_flatten_with_path(value, lambda x: x is not value)[0]:
        match step:
            case _pytree.GetAttrKey(name=key) | _pytree.MappingKey(key=key):
                items.append((key, isinstance(step, _pytree.GetAttrKey), child))
            case _:
                items.append((len(items), False, child))
    return items


def container_classes() -> list[type]:
    """All but the named tuples."""
    return [kind for kind in _pytree.SUPPORTED_NODES if isinstance(kind, type)]


def split_container(value: Any) -> tuple[list[Any], Any] | None:
    """Its items, and what else `join_container` needs. None for a leaf."""
    if isinstance(value, tuple) and is_named_tuple(type(value)):
        return list(value), type(value)._fields  # type: ignore[attr-defined]
    node = _pytree.SUPPORTED_NODES.get(type(value))
    if node is None or _is_shape(value):
        return None
    items, context = node.flatten_fn(value)
    return list(items), context


def join_container(kind: type, items: list[Any], context: Any) -> Any:
    if is_named_tuple(kind):
        return kind(*items)
    return _pytree.SUPPORTED_NODES[kind].unflatten_fn(items, context)


def container_keys(value: object) -> list[Any] | None:
    """None if its class was registered without a way to tell them."""
    node = _pytree.SUPPORTED_NODES.get(type(value))
    if node and node.flatten_with_keys_fn is None:
        return None
    return [key for key, _, _ in tree_children(value) or ()]
