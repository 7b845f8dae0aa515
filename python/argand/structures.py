"""How arguments and results are nested, in a form that needs none of the containers' classes."""

import collections
import functools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Literal

from argand import torch_internals as internals

Form = Literal["sequence", "namedtuple", "mapping", "object"]


@dataclass(frozen=True)
class Container:
    kind: type | None
    """None if the program was loaded where there is no such class."""
    name: str
    form: Form
    keys: tuple[Any, ...]
    unset: tuple[str, ...]
    """The fields that are not among the keys, because they are None."""
    context: Any
    """What else the class needs to be rebuilt from its items."""
    items: tuple["Structure", ...]


Structure = Container | None
"""None is a leaf."""


class Fields(dict[Any, Any]):
    """Stands in for a mapping such as `ModelOutput`, whose items also go by name and position."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def __missing__(self, key: Any) -> Any:
        if not isinstance(key, int):
            raise KeyError(key)
        return list(self.values())[key]


def class_name(kind: type) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"


def take_apart(value: object, leaves: list[Any]) -> Structure:
    """Appends the leaves, and returns the rest."""
    parts = internals.split_container(value)
    if parts is None:
        leaves.append(value)
        return None
    items, context = parts
    keys = internals.container_keys(value)
    form: Form = "sequence"
    if isinstance(value, Mapping):
        form, keys = "mapping", list(value) if keys is None else keys
    elif keys is not None and all(isinstance(key, str) for key in keys):
        form = "namedtuple" if isinstance(value, tuple) else "object"
    if keys is None or len(keys) != len(items) or form == "sequence":
        form, keys = "sequence", list(range(len(items)))
    fields = getattr(value, "__dataclass_fields__", ())
    unset = tuple(name for name in fields if name not in keys and getattr(value, name, 0) is None)
    nested = tuple(take_apart(item, leaves) for item in items)
    kind = type(value)
    return Container(kind, class_name(kind), form, tuple(keys), unset, context, nested)


def count_leaves(structure: Structure) -> int:
    return sum(map(count_leaves, structure.items)) if structure else 1


def flatten(value: object, structure: Structure) -> list[Any] | None:
    """The leaves, or None if the value is nested in another way."""
    leaves: list[Any] = []

    def fits(value: object, structure: Structure) -> bool:
        if structure is None:
            leaves.append(value)
            return internals.split_container(value) is None
        items = _items_of(value, structure)
        if items is None or len(items) != len(structure.items):
            return False
        return all(map(fits, items, structure.items))

    return leaves if fits(value, structure) else None


def _items_of(value: Any, container: Container) -> list[Any] | None:
    kind, keys = type(value), container.keys
    if (kind is container.kind or class_name(kind) == container.name) and (
        parts := internals.split_container(value)
    ):
        return parts[0] if parts[1] == container.context else None
    if container.kind:
        return None
    # Without the class, anything that has its fields will do.
    if isinstance(value, Mapping):
        return [value[key] for key in keys] if set(value) == set(keys) else None
    if kind in (tuple, list):
        return list(value)
    if container.form == "sequence":
        return None
    has_fields = all(isinstance(key, str) and hasattr(value, key) for key in keys)
    if not has_fields or any(getattr(value, name, None) is not None for name in container.unset):
        return None
    return [getattr(value, key) for key in keys]


def unflatten(leaves: Iterable[Any], structure: Structure) -> Any:
    return _build(iter(leaves), structure)


def _build(leaves: Iterator[Any], container: Structure) -> Any:
    if container is None:
        return next(leaves)
    items = [_build(leaves, item) for item in container.items]
    if container.kind:
        return internals.join_container(container.kind, items, container.context)
    if container.form == "sequence":
        return tuple(items)
    if container.form == "namedtuple":
        return _named_tuple(container.name, container.keys)(*items)
    fields = dict(zip(container.keys, items, strict=True))
    stand_in = Fields(fields) if container.form == "mapping" else SimpleNamespace(**fields)
    vars(stand_in).update(dict.fromkeys(container.unset))
    return stand_in


@functools.cache
def _named_tuple(name: str, fields: tuple[str, ...]) -> Any:
    make: Any = collections.namedtuple
    kind = make("Fields", fields, rename=True)
    kind.__name__ = name.replace(":", ".").rpartition(".")[2]
    return kind
