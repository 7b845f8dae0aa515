"""Maps a model's nested arguments and results to and from the flat ones that a plan has."""

import collections
import enum
import inspect
import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from argand import structures
from argand import torch_internals as internals
from argand._native import Size
from argand.errors import Error, UnsupportedError
from argand.holders import Held, contents_of, fill, is_plain_object

# Values that cannot change once captured, so that comparing them at a call proves something.
_CONSTANTS = (int, float, complex, str, bytes, enum.Enum, type, torch.dtype, torch.device)
_PLAIN_TENSORS = (torch.Tensor, torch.nn.Parameter)


def check_tensor(name: str, value: object) -> None:
    """Refuses all but a strided tensor. The runtime checks its dtype, rank and sizes."""
    if not isinstance(value, torch.Tensor):
        raise Error(f"argument '{name}' must be a tensor, not {type(value).__name__}")
    check_layout(name, value)


def common_device(labels: Sequence[str], tensors: Sequence[torch.Tensor]) -> torch.device:
    """The one device that all the tensors are on. There must be at least one tensor."""
    device = tensors[0].device
    for i in range(1, len(tensors)):
        if tensors[i].device != device:
            advice = "all must be on one device"
            if any(x.is_cpu and x.ndim == 0 for x in (tensors[0], tensors[i])):
                advice += ", even a tensor with no axes"
            raise Error(
                f"{labels[i]} is on device {tensors[i].device}, but {labels[0]} is on {device}; "
                + advice
            )
    return device


def check_layout(name: str, tensor: torch.Tensor) -> None:
    """Refuses a tensor whose values are not simply in memory, at its strides."""
    if tensor.layout is not torch.strided or tensor.is_nested:
        layout = "nested" if tensor.is_nested else tensor.layout
        raise UnsupportedError(
            f"argument '{name}' has layout {layout}, but it must be torch.strided"
        )
    if type(tensor) not in _PLAIN_TENSORS and internals.overrides_ops(tensor):
        raise Error(f"argument '{name}' is a {type(tensor).__name__}, not a plain tensor")


def children(name: str, value: object) -> list[tuple[str, object, object]] | None:
    """The name, key and value of each item in a container, or None if `value` is not one."""
    if is_plain_object(value):
        return [(f"{name}.{key}", key, child) for key, child in vars(value).items()]
    items = internals.tree_children(value)
    if items is None:
        return None
    return [(name + _accessor(key, is_field), key, child) for key, is_field, child in items]


def _accessor(key: object, is_field: bool) -> str:
    if is_field:
        return f".{key}"
    return f"[{json.dumps(key, ensure_ascii=False) if isinstance(key, str) else repr(key)}]"


def named_leaves(name: str, value: object) -> Iterator[tuple[str, object]]:
    items = children(name, value)
    if items is None:
        yield name, value
    for child_name, _, child in items or ():
        yield from named_leaves(child_name, child)


def _is_constant(value: object) -> bool:
    if isinstance(value, torch.Size):
        return all(isinstance(size, int) for size in value)
    return value is None or isinstance(value, _CONSTANTS)


class MemberName(str):
    """Stands in for the member of an enum whose class a loaded program has not found."""

    def __eq__(self, other: object) -> bool:
        return str(self) == (other.name if isinstance(other, enum.Enum) else other)

    __hash__ = str.__hash__


def same_constant(a: object, b: object) -> bool:
    if isinstance(b, MemberName):
        return isinstance(a, str | enum.Enum) and b == a
    # 1, 1.0 and True promote differently; `repr` tells 0.0 from -0.0, and finds NaN equal to NaN.
    return type(a) is type(b) and (repr(a) == repr(b) if isinstance(a, float | complex) else a == b)


def bind(
    signature: inspect.Signature, args: Sequence[object], kwargs: Mapping[str, object]
) -> dict[str, object]:
    """The arguments by name, in the signature's order."""
    try:
        return dict(signature.bind(*args, **kwargs).arguments)
    except TypeError as error:
        raise Error(f"the arguments do not fit the model's signature: {error}") from None


def _number_type(value: object) -> type | None:
    return next((kind for kind in (bool, int, float, complex) if isinstance(value, kind)), None)


def _scalars(name: str, kind: type, value: Any) -> list[int | float]:
    """The plan's arguments for a number. Another type would promote tensors differently."""
    if _number_type(value) is not kind:
        raise Error(
            f"argument '{name}' must be of type {kind.__name__}, not {type(value).__name__}"
        )
    return [float(value.real), float(value.imag)] if kind is complex else [kind(value)]


class Slot(enum.Enum):
    """The place of something that each call passes or computes."""

    TENSOR = "Tensor"
    INT = "int"
    BOOL = "bool"
    FLOAT = "float"
    COMPLEX = "complex"

    def __repr__(self) -> str:
        return self.value


_NUMBERS: dict[Slot, type] = {Slot(kind.__name__): kind for kind in (bool, int, float, complex)}


class Inputs:
    """The arguments of the example call. Only what is in a slot may change later."""

    def __init__(
        self,
        signature: inspect.Signature,
        positional_count: int,
        keywords: list[str],
        structure: structures.Structure,
        leaves: list[Any],
        leaf_names: list[str],
        outline: str,
    ) -> None:
        """`structure` is that of a dict of the arguments, and each leaf is a slot or a constant."""
        self.signature, self.positional_count, self.keywords = signature, positional_count, keywords
        self.structure, self.leaves, self.leaf_names = structure, leaves, leaf_names
        self.outline = outline
        named = zip(leaf_names, leaves, strict=True)
        self._slots = [(name, leaf) for name, leaf in named if isinstance(leaf, Slot)]
        self._constants = {i: leaf for i, leaf in enumerate(leaves) if not isinstance(leaf, Slot)}

        self.names = [name for name, _ in self._slots]
        """The name of each tensor and run-time number, as the model's author would write it."""
        self.labels = [f"argument '{name}'" for name, slot in self._slots if slot is Slot.TENSOR]
        """One for each tensor."""
        self._is_flat = self._has_plain_arguments() and not (keywords or self._constants)

    @staticmethod
    def of_example(
        signature: inspect.Signature,
        args: Sequence[object],
        kwargs: Mapping[str, object],
        numbers: Collection[str],
    ) -> "Inputs":
        """`numbers` names those that may change."""

        def template(name: str, leaf: object) -> object:
            if name in numbers and (kind := _number_type(leaf)):
                return Slot(kind.__name__)
            if isinstance(leaf, torch.Tensor):
                return Slot.TENSOR
            if not _is_constant(leaf):
                raise UnsupportedError(
                    f"argument '{name}' is a {type(leaf).__name__}, but only tensors, numbers, "
                    "strings, None, and containers and plain objects of them can be inputs"
                )
            return leaf

        arguments = bind(signature, args, kwargs)
        named = [leaf for argument in arguments.items() for leaf in named_leaves(*argument)]
        leaves, names = [template(*leaf) for leaf in named], [name for name, _ in named]
        structure, outline = structures.take_apart(arguments, []), _outline(arguments)
        return Inputs(signature, len(args), list(kwargs), structure, leaves, names, outline)

    @property
    def tensor_count(self) -> int | None:
        """The number of arguments, if a call passes just tensors, by position."""
        return len(self.names) if self._is_flat and len(self.labels) == len(self.names) else None

    @property
    def operand_slots(self) -> list[Slot]:
        """One for each of the plan's arguments that a call passes."""
        parts = {Slot.COMPLEX: [Slot.FLOAT] * 2}
        return [part for _, slot in self._slots for part in parts.get(slot, [slot])]

    def operands(self, args: Sequence[object], kwargs: Mapping[str, object]) -> list[Any]:
        """Checks a call, and returns the plan's arguments for it."""
        if self._is_flat and not kwargs and len(args) == len(self.names):
            values = args
        else:
            values = self.flatten(args, kwargs)
        operands: list[Any] = []
        for i, (name, slot) in enumerate(self._slots):
            if slot is Slot.TENSOR:
                check_tensor(name, values[i])
                operands.append(values[i])
            else:
                operands += _scalars(name, _NUMBERS[slot], values[i])
        return operands

    def values(self, operands: Sequence[Any]) -> list[Any]:
        """What `names` name, given the plan's arguments."""
        rest = iter(operands)
        return [
            complex(next(rest), next(rest)) if slot is Slot.COMPLEX else next(rest)
            for _, slot in self._slots
        ]

    def flatten(self, args: Sequence[object], kwargs: Mapping[str, object]) -> list[Any]:
        """Checks a call's structure and constants, and returns what `names` name."""
        arguments = bind(self.signature, args, kwargs)
        leaves = structures.flatten(arguments, self.structure)
        if leaves is None:
            raise Error(
                f"the program was compiled for arguments ({self.outline}), "
                f"but was called with ({_outline(arguments)})"
            )
        for i, constant in self._constants.items():
            if not same_constant(leaves[i], constant):
                raise Error(
                    f"argument '{self.leaf_names[i]}' is {_sketch(leaves[i])!r}, "
                    f"but the program was compiled for {constant!r}"
                )
        return [leaf for i, leaf in enumerate(leaves) if i not in self._constants]

    def holders(
        self, args: Sequence[object], kwargs: Mapping[str, object], everywhere: bool = False
    ) -> list[object]:
        """Those of a call that `flatten` accepts, or else its lists and dicts `everywhere` too."""
        arguments = bind(self.signature, args, kwargs)
        return list(structures.holders_in(arguments, self.structure, everywhere))

    def unflatten(self, values: Sequence[object]) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """The positional and keyword arguments of a call with these values."""
        rest = iter(values)
        leaves = [next(rest) if isinstance(leaf, Slot) else leaf for leaf in self.leaves]
        call = self.signature.bind_partial()
        call.arguments.update(structures.unflatten(leaves, self.structure))
        # Passed as in the example, since a decorator can tell.
        moved = {name: call.arguments[name] for name in self.keywords if name in call.arguments}
        return call.args[: self.positional_count], moved | call.kwargs

    def _has_plain_arguments(self) -> bool:
        """Whether no argument is a container. Those that `*args` takes count one by one."""
        if self.structure is None:
            return False
        for name, item in zip(self.structure.keys, self.structure.items, strict=True):
            is_variadic = self.signature.parameters[name].kind is inspect.Parameter.VAR_POSITIONAL
            if item and (any(item.items) or not is_variadic):
                return False
        return True


class _Text(str):
    __repr__ = str.__str__


def _sketch(value: object) -> object:
    def sketch(leaf: object) -> object:
        if is_plain_object(leaf):
            return _Text(f"{type(leaf).__name__}({_outline(vars(leaf))})")
        return Slot.TENSOR if isinstance(leaf, torch.Tensor) else leaf

    return internals.tree_map(sketch, value)


def _outline(arguments: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={_sketch(value)!r}" for name, value in arguments.items())


class Shape(tuple[object, ...]):
    """The place of a `torch.Size`, whose items may be slots."""


def size_as_shape(size: Size) -> list[Size | int]:
    """The shape of an empty result that stands for an integer, which may be negative.

    A shape is known on the host, whereas reading a value would wait for the GPU.
    """
    return [0, size.max(0), (-size).max(0)]


def _read(slot: Slot, result: torch.Tensor) -> object:
    if slot in (Slot.INT, Slot.BOOL):
        size = result.shape[1] - result.shape[2]
        return size if slot is Slot.INT else bool(size)
    return result if slot is Slot.TENSOR else result.item()


@dataclass(frozen=True)
class Outcome:
    """What a model returned, and what it did to the holders among its arguments."""

    result: object
    holders: Sequence[object]
    changes: Mapping[int, object]
    """The new contents, by the holder's position."""


class Outputs:
    """The structure of a model's result, with slots for its tensors and dynamic numbers."""

    def __init__(
        self, structure: structures.Structure, leaves: list[Any], changed: Sequence[int] = ()
    ) -> None:
        """If any holders are `changed`, this is a list of the result and their new contents."""
        self.structure, self.leaves, self.changed = structure, leaves, changed
        self._needs_holders = bool(changed) or any(isinstance(leaf, Held) for leaf in leaves)
        has_only_tensors = all(leaf is Slot.TENSOR for leaf in leaves)
        self._is_tensor = has_only_tensors and structure is None
        self._is_flat = bool(
            has_only_tensors and structure and structure.kind is tuple and not any(structure.items)
        )

    @staticmethod
    def of_example(
        example: object, computed_type: Callable[[object], type | None], computed: list[object]
    ) -> "Outputs":
        """Appends to `computed` those parts of the example that a program must compute."""

        def template(leaf: object) -> object:
            if isinstance(leaf, torch.Size):
                return Shape(map(template, leaf))
            if kind := computed_type(leaf):
                computed.append(leaf)
                return Slot(kind.__name__)
            if not _is_constant(leaf):
                raise UnsupportedError(
                    f"the model returns a {type(leaf).__name__}, but only tensors, numbers, "
                    "constants, and containers and plain objects of them can be results"
                )
            return leaf

        outcome = example if isinstance(example, Outcome) else Outcome(example, (), {})
        leaves: list[Any] = []
        whole = _with_contents(outcome.result, list(outcome.changes.values()))
        structure = structures.take_apart(whole, leaves, outcome.holders)
        made = list(structures.holders_in(whole, structure, True)) if outcome.changes else []
        if len(set(map(id, made))) < len(made):
            raise UnsupportedError(
                "the model changes an argument, and puts one new list, dict or object in two "
                "places, where a program would make two; copy it"
            )
        return Outputs(structure, [template(leaf) for leaf in leaves], list(outcome.changes))

    @property
    def slots(self) -> list[Slot]:
        """One for each of the plan's results that a call returns."""
        parts = (part for x in self.leaves for part in (x if isinstance(x, Shape) else [x]))
        return [part for part in parts if isinstance(part, Slot)]

    def holders(
        self, inputs: Inputs, args: Sequence[object], kwargs: Mapping[str, object]
    ) -> Sequence[object]:
        """What `assemble` needs of a call that `inputs` accepts. Ask before anything runs."""
        if not self._needs_holders:
            return ()
        holders = inputs.holders(args, kwargs)
        counts = collections.Counter(map(id, inputs.holders(args, kwargs, everywhere=True)))
        for i in self.changed:
            if counts[id(holders[i])] > 1:
                raise Error(
                    f"the arguments hold the same {type(holders[i]).__name__} twice, "
                    "but the model changes it; pass a copy"
                )
        return holders

    def flatten(self, result: object, holders: Sequence[object]) -> list[Any] | None:
        """The leaves after a call, or None if they are nested in another way."""
        whole = _with_contents(result, [contents_of(holders[i]) for i in self.changed])
        return structures.flatten(whole, self.structure, holders)

    def assemble(self, results: Sequence[torch.Tensor], holders: Sequence[object] = ()) -> Any:
        """Returns the model's result, and changes the holders as the model would."""
        if self._is_tensor:
            return results[0]
        if self._is_flat:
            return tuple(results)
        rest = iter(results)

        def value_of(leaf: object) -> Any:
            if isinstance(leaf, Shape):
                return torch.Size(map(value_of, leaf))
            if isinstance(leaf, Slot):
                return _read(leaf, next(rest))
            return holders[leaf] if isinstance(leaf, Held) else leaf

        whole = structures.unflatten(map(value_of, self.leaves), self.structure)
        if not self.changed:
            return whole
        for i, contents in zip(self.changed, whole[1:], strict=True):
            fill(holders[i], contents)
        return whole[0]


def _with_contents(result: object, contents: list[object]) -> object:
    return [result, *contents] if contents else result
