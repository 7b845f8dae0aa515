"""Finds the new value of each weight in a module or a state dict.

The C interface applies the same rules in lib/Runtime/Program/Weights.cpp. Here the tensors are
PyTorch's, of any dtype and on any device, and an error lists every problem.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

import torch

from argand.errors import Error, RefitError
from argand.interface import check_layout
from argand.launcher import CPU
from argand.weights import EXPORTED_LITERAL, Kind, State, Weight, Weights, copy_of

_MOST_LISTED = 10


def refitted(weights: Weights, source: object) -> Weights:
    """A new set, which shares no memory with the source or with the model that was compiled."""
    if isinstance(source, torch.nn.Module):
        state, what, needed = State.of(source), "the module", {Kind.PERSISTENT, Kind.TRANSIENT}
    elif isinstance(source, Mapping):
        state, what, needed = State(source, source, source), "the state dict", {Kind.PERSISTENT}
    else:
        raise RefitError(f"refit takes a module or a state dict, not {type(source).__name__}")

    problems: list[str] = []
    tensors, known = {}, set(weights.ignored)
    for weight in weights.table:
        if weight.kind is Kind.LITERAL:
            continue
        known.update(weight.names)
        given = {name: state.tensors[name] for name in weight.names if name in state.tensors}
        problems += _find_problems(weight, given)
        if given and weight.input is not None:
            tensors[weight.input] = next(iter(given.values()))
        elif weight.input is not None and weight.kind in needed:
            problems.append(f"'{weight.names[0]}' is missing")
    unknown = [name for name in state.tensors if name in state.persistent and name not in known]
    problems += [f"{name!r} is unknown" for name in unknown]
    problems += _find_lost_names(weights, state, known)
    if problems:
        if len(problems) > _MOST_LISTED:
            problems[_MOST_LISTED - 1 : -1] = [f"({len(problems) - _MOST_LISTED} more)"]
        if not known:
            problems.append("the program has no named weights, as only a compiled module has them")
        raise RefitError("\n  ".join([f"{what} does not fit the program:", *problems]))
    try:
        return weights.successor(tensors)
    except Error as error:
        raise RefitError(f"{what} does not replace every weight, and {error}") from None


def _find_lost_names(weights: Weights, state: State, known: Collection[str]) -> Iterator[str]:
    """`torch.export` names a tensor in a list or a dict as it names a literal."""
    lifted = [
        w for w in weights.table if w.kind is Kind.LITERAL and EXPORTED_LITERAL.search(w.names[0])
    ]
    for name, x in state.tensors.items():
        is_nested = name not in known and name not in state.persistent and "[" in name
        if is_nested and any(w.find_mismatch(x) is None for w in lifted):
            yield f"'{name}' lost its name in torch.export; compile the module itself"


def _find_problems(weight: Weight, given: Mapping[str, Any]) -> Iterator[str]:
    first = None
    for name, value in given.items():
        if problem := _find_problem(weight, name, value):
            yield problem
        elif first is None:
            first = name
        elif weight.input is not None and not _have_same_bits(given[first], value):
            yield f"'{first}' and '{name}' are tied in the program, but their values differ"


def _find_problem(weight: Weight, name: str, value: object) -> str | None:
    if not isinstance(value, torch.Tensor) or torch.nn.parameter.is_lazy(value):
        return f"'{name}' must be a tensor, not {type(value).__name__}"
    try:
        if weight.input is not None:
            check_layout(name, value)
    except Error as error:
        return str(error).removeprefix("argument ")
    mismatch = weight.find_mismatch(value)
    return mismatch and f"'{name}' {mismatch}"


def _have_same_bits(a: torch.Tensor, b: torch.Tensor) -> bool:
    places = [(x.device, x.data_ptr(), x.stride(), x.is_conj(), x.is_neg()) for x in (a, b)]
    if places[0] == places[1]:
        return True
    return torch.equal(*(copy_of(x, CPU).view(-1).view(torch.uint8) for x in (a, b)))
