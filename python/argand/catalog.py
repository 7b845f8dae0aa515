"""Lists the weights of a captured model under the model's own names."""

from collections.abc import Collection, Sequence

import torch

from argand import _native
from argand import torch_internals as internals
from argand.capture.ops import TracedWeight
from argand.weights import Kind, State, Weight, Weights


def catalog(
    used: Sequence[TracedWeight], state: State, input_count: int, written: Collection[int]
) -> Weights:
    """`used` are the last of the plan's inputs."""
    tensors = {name: x for name, x in state.tensors.items() if _can_be_weight(x)}
    positions = {id(w.tensor): i for i, w in enumerate(used, input_count - len(used))}
    # `torch.export.load` ties weights by their memory alone.
    twins = {_place(w.tensor): id(w.tensor) for w in used}
    groups: dict[int, list[str]] = {}
    for name in sorted(tensors, key=lambda name: name not in state.persistent):
        x = tensors[name]
        key = id(x) if id(x) in positions else twins.get(_place(x), id(x))
        groups.setdefault(key, []).append(name)
    saved_memory = {_memory(x): name for name, x in tensors.items() if name in state.persistent}

    def describe(x: torch.Tensor, names: Sequence[str], position: int | None) -> Weight:
        # A view of a saved tensor would go stale if a state dict could leave it out.
        is_saved = names[0] in state.persistent or _memory(x) in saved_memory
        kind = Kind.PERSISTENT if is_saved else Kind.TRANSIENT
        return Weight(kind, tuple(names), x.dtype, tuple(x.shape), position)

    table = []
    for weight in used:
        x, position = weight.tensor, positions[id(weight.tensor)]
        if names := groups.pop(id(x), None):
            table.append(describe(x, names, position))
        elif owner := saved_memory.get(_memory(x)):  # No module can give it, so refit refuses.
            table.append(describe(x, [f"{weight.name}, a view of {owner}"], position))
        else:
            table.append(Weight(Kind.LITERAL, (weight.name,), x.dtype, tuple(x.shape), position))
    for names in groups.values():
        if any(name in state.registered for name in names):
            table.append(describe(tensors[names[0]], names, None))
    return Weights(
        table,
        {positions[id(w.tensor)]: w.tensor for w in used},
        written,
        borrowed=[positions[id(w.tensor)] for w in used if not w.is_literal],
        ignored=sorted(name for name in state.persistent if name not in tensors),
    )


def _can_be_weight(x: object) -> bool:
    return (
        isinstance(x, torch.Tensor)
        and not torch.nn.parameter.is_lazy(x)
        and _native.has_dtype(internals.dtype_name(x.dtype))
        and not x.is_nested
    )


def _memory(x: torch.Tensor) -> object:
    """Equal for tensors that share their storage."""
    is_plain = x.layout is torch.strided and not internals.overrides_ops(x)
    address = x.untyped_storage().data_ptr() if is_plain else 0
    return (x.device, address) if address else id(x)


def _place(x: torch.Tensor) -> object:
    """Equal for tensors that are the same view of one storage."""
    if isinstance(memory := _memory(x), int):
        return memory
    return memory, x.storage_offset(), x.shape, x.stride(), x.dtype, x.is_conj(), x.is_neg()
