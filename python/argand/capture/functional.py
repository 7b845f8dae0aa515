"""Finds the op that returns what an in-place op, or one with `out=`, writes."""

import functools
from typing import Any

import torch

from argand import torch_internals as internals
from argand.capture import aten

# An overload with `out=` may lack these, since the destination has them.
_FROM_DESTINATION = ("dtype", "layout", "device", "pin_memory")


def _parameters(op: Any) -> list[tuple[str, str]]:
    return [
        (p.name if p.kwarg_only else "", str(p.type))
        for p in internals.schema(op).arguments
        if not (p.is_out or (p.kwarg_only and p.name in _FROM_DESTINATION))
    ]


def out_names(op: Any) -> list[str]:
    return [p.name for p in internals.schema(op).arguments if p.is_out]


def keyword_names(op: Any) -> list[str]:
    return [p.name for p in internals.schema(op).arguments if p.kwarg_only]


@functools.cache
def functional_form(op: Any) -> Any:
    """None unless the op writes, has no row of its own, and has such a twin."""
    if not internals.schema(op).is_mutable or op.namespace != "aten" or str(op) in aten.TABLE:
        return None
    name = op.overloadpacket.__name__
    if not out_names(op):
        name = name.replace("__i", "__") if name.startswith("__i") else name.removesuffix("_")
    packet = getattr(torch.ops.aten, name, None)
    for overload in packet.overloads() if packet else ():
        twin = getattr(packet, overload)
        if internals.schema(twin).is_mutable or _parameters(twin) != _parameters(op):
            continue
        row = aten.TABLE.get(str(twin))
        if torch.Tag.inplace_view in op.tags:
            return None if row and row.aliasing is aten.Aliasing.NEVER else twin
        if row:
            return twin
    return None
