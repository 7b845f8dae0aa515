"""Maps a model's nested arguments and results to and from the flat ones that a plan has."""

import enum
import inspect
import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

import torch

from argand import torch_internals as internals
from argand._native import Size
from argand.errors import Error, UnsupportedError

# Values that cannot change once captured, so that comparing them at a call proves something.
_CONSTANTS = (type(None), int, float, complex, str, bytes, enum.Enum, torch.dtype, torch.device)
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
    return isinstance(value, _CONSTANTS)


def _same_constant(a: object, b: object) -> bool:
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


class Inputs:
    """The arguments of the example call. Only its tensors and `numbers` may change later."""

    def __init__(
        self,
        signature: inspect.Signature,
        args: Sequence[object],
        kwargs: Mapping[str, object],
        numbers: Collection[str],
    ) -> None:
        self.signature = signature
        arguments = bind(signature, args, kwargs)
        self._structure = internals.tree_flatten(arguments)[1]
        self._outline = _outline(arguments)
        self._names: list[str] = []
        self._constants: dict[int, object] = {}
        self._numbers: dict[str, type] = {}
        for argument in arguments.items():
            for name, leaf in named_leaves(*argument):
                if name in numbers and (kind := _number_type(leaf)):
                    self._numbers[name] = kind
                elif _is_constant(leaf):
                    self._constants[len(self._names)] = leaf
                elif not isinstance(leaf, torch.Tensor):
                    raise UnsupportedError(
                        f"argument '{name}' is a {type(leaf).__name__}, but only tensors, numbers, "
                        "strings, None and containers of them can be inputs"
                    )
                self._names.append(name)

        self.names = [name for i, name in enumerate(self._names) if i not in self._constants]
        """The name of each tensor and run-time number, as the model's author would write it."""
        self.labels = [f"argument '{name}'" for name in self.names if name not in self._numbers]
        """One for each tensor."""
        self._positional_count, self._keywords = len(args), list(kwargs)
        self._is_flat = not (kwargs or self._constants) and all(
            isinstance(arg, torch.Tensor | int | float | complex) for arg in args
        )

    def operands(self, args: Sequence[object], kwargs: Mapping[str, object]) -> list[Any]:
        """Checks a call, and returns the plan's arguments for it."""
        if self._is_flat and not kwargs and len(args) == len(self.names):
            values = args
        else:
            values = self.flatten(args, kwargs)
        operands: list[Any] = []
        for i, name in enumerate(self.names):
            if name in self._numbers:
                operands += _scalars(name, self._numbers[name], values[i])
            else:
                check_tensor(name, values[i])
                operands.append(values[i])
        return operands

    def flatten(self, args: Sequence[object], kwargs: Mapping[str, object]) -> list[Any]:
        """Checks a call's structure and constants, and returns what `names` name."""
        arguments = bind(self.signature, args, kwargs)
        leaves, structure = internals.tree_flatten(arguments)
        if structure != self._structure:
            raise Error(
                f"the program was compiled for arguments ({self._outline}), "
                f"but was called with ({_outline(arguments)})"
            )
        for i, constant in self._constants.items():
            if not _same_constant(leaves[i], constant):
                raise Error(
                    f"argument '{self._names[i]}' is {_sketch(leaves[i])!r}, "
                    f"but the program was compiled for {constant!r}"
                )
        return [leaf for i, leaf in enumerate(leaves) if i not in self._constants]

    def unflatten(self, values: Sequence[object]) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """The positional and keyword arguments of a call with these values."""
        rest = iter(values)
        count = len(self._names)
        leaves = [self._constants[i] if i in self._constants else next(rest) for i in range(count)]
        call = self.signature.bind_partial()
        call.arguments.update(internals.tree_unflatten(leaves, self._structure))
        # Passed as in the example, since a decorator can tell.
        moved = {name: call.arguments[name] for name in self._keywords if name in call.arguments}
        return call.args[: self._positional_count], moved | call.kwargs


class _Slot(enum.Enum):
    """The place of something that each call computes."""

    TENSOR = "Tensor"
    INT = "int"
    BOOL = "bool"
    FLOAT = "float"
    COMPLEX = "complex"

    def __repr__(self) -> str:
        return self.value


def _sketch(value: object) -> object:
    return internals.tree_map(lambda x: _Slot.TENSOR if isinstance(x, torch.Tensor) else x, value)


def _outline(arguments: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={_sketch(value)!r}" for name, value in arguments.items())


class _Shape(tuple[object, ...]):
    """The place of a `torch.Size`, whose items may be slots."""


def size_as_shape(size: Size) -> list[Size | int]:
    """The shape of an empty result that stands for an integer, which may be negative.

    A shape is known on the host, whereas reading a value would wait for the GPU.
    """
    return [0, size.max(0), (-size).max(0)]


def _read(slot: _Slot, result: torch.Tensor) -> object:
    if slot in (_Slot.INT, _Slot.BOOL):
        size = result.shape[1] - result.shape[2]
        return size if slot is _Slot.INT else bool(size)
    return result if slot is _Slot.TENSOR else result.item()


class Outputs:
    """The structure of a model's result, with slots for its tensors and dynamic numbers."""

    def __init__(
        self,
        example: object,
        computed_type: Callable[[object], type | None],
        computed: list[object],
    ) -> None:
        """Appends to `computed` those parts of the example that a program must compute."""

        def template(leaf: object) -> object:
            if isinstance(leaf, torch.Size):
                return _Shape(map(template, leaf))
            if kind := computed_type(leaf):
                computed.append(leaf)
                return _Slot(kind.__name__)
            if not _is_constant(leaf):
                raise UnsupportedError(
                    f"the model returns a {type(leaf).__name__}, but only tensors, numbers, "
                    "constants and containers of them can be results"
                )
            return leaf

        leaves, self._structure = internals.tree_flatten(example)
        self._leaves = [template(leaf) for leaf in leaves]
        self._is_tensor = isinstance(example, torch.Tensor)
        self._is_flat = type(example) is tuple and all(isinstance(x, torch.Tensor) for x in example)

    def assemble(self, results: Sequence[torch.Tensor]) -> Any:
        if self._is_tensor:
            return results[0]
        if self._is_flat:
            return tuple(results)
        rest = iter(results)

        def fill(leaf: object) -> Any:
            if isinstance(leaf, _Shape):
                return torch.Size(map(fill, leaf))
            if isinstance(leaf, _Slot):
                return _read(leaf, next(rest))
            return leaf

        return internals.tree_unflatten(map(fill, self._leaves), self._structure)
