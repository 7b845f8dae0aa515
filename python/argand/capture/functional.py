"""Finds what an in-place op, or one with `out=`, writes to, and the op that returns it instead."""

import functools
from collections.abc import Iterator, Mapping
from typing import Any

import torch

from argand import torch_internals as internals
from argand.capture import aten

# An overload with `out=` may lack these, since the destination has them.
_FROM_DESTINATION = ("dtype", "layout", "device", "pin_memory")
# These update their running statistics, although their schemas do not say so.
_NORMS = {
    *("batch_norm", "native_batch_norm", "_batch_norm_impl_index", "instance_norm"),
    *("cudnn_batch_norm", "miopen_batch_norm", "batch_norm_update_stats"),
    *("batch_norm_gather_stats", "batch_norm_gather_stats_with_counts"),
}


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


def written_names(op: Any, arguments: Mapping[str, Any]) -> list[str]:
    parameters = internals.schema(op).arguments
    names = [p.name for p in parameters if p.alias_info and p.alias_info.is_write]
    measures = arguments.get("training", arguments.get("use_input_stats", True))
    if op.namespace == "aten" and internals.op_name(op) in _NORMS and measures:
        names += ["running_mean", "running_var"]
    return names


def _twins(op: Any) -> Iterator[Any]:
    if not internals.schema(op).is_mutable or op.namespace != "aten" or str(op) in aten.TABLE:
        return
    name = internals.op_name(op)
    if not out_names(op):
        name = name.replace("__i", "__") if name.startswith("__i") else name.removesuffix("_")
    for twin in internals.overloads(getattr(torch.ops.aten, name, None)):
        if not internals.schema(twin).is_mutable and _parameters(twin) == _parameters(op):
            yield twin


@functools.cache
def functional_form(op: Any) -> Any:
    """None unless the op writes, has no row of its own, and has a twin with one."""
    for twin in _twins(op):
        row = aten.TABLE.get(str(twin))
        if torch.Tag.inplace_view in op.tags:
            return None if row and row.aliasing is aten.Aliasing.NEVER else twin
        if row:
            return twin
    return None


@functools.cache
def returning_form(op: Any) -> Any:
    """The twin of an op with `out=`, whether or not it has a row."""
    return next(_twins(op), None) if out_names(op) else None
