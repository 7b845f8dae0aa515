"""Reads `dynamic_shapes`: which sizes and numbers vary, and what is promised of those."""

import inspect
import keyword
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from argand import torch_internals as internals
from argand._native import Predicate, Size
from argand.errors import Error, ShapeError, UnsupportedError
from argand.interface import children
from argand.torch_internals import DimSpec

Marks = list[DimSpec | None]  # one for each axis of a tensor, one for an int, none for a float

_RESERVED = {"min", "max", "mod", "signed", *keyword.kwlist}
_AUTO = DimSpec(may_be_static=True)


def symbol_name(wanted: str, taken: Collection[str]) -> str:
    """An ASCII identifier like `wanted`, for example `batch_audio_1` for `batch["audio"]_1`."""
    name = wanted
    if not (name.isascii() and name.isidentifier()):
        name = "_".join(re.findall(r"[A-Za-z0-9]+", wanted))
        name = name if name.isidentifier() else f"size_{name}"
    while name in taken or name in _RESERVED:
        name += "_"
    return name


def mark_arguments(
    signature: inspect.Signature, arguments: Mapping[str, object], dynamic_shapes: object
) -> dict[str, Marks]:
    """The marks of each tensor and each run-time number among the arguments, by its name."""
    items: list[tuple[str, object, object]] = [(k, k, value) for k, value in arguments.items()]
    try:
        return dict(_mark_items("the arguments", items, dynamic_shapes))
    except Error as error:
        # Export wants one entry for all of `*args` or `**kwargs`. One entry for each is as clear.
        try:
            if isinstance(dynamic_shapes, Mapping):
                grouped = signature.bind_partial(**dynamic_shapes).arguments
            elif isinstance(dynamic_shapes, tuple | list):
                grouped = signature.bind(*dynamic_shapes).arguments
            else:
                raise error
            return dict(_mark_items("the arguments", items, grouped))
        except (TypeError, Error):
            raise error from None


def _mark_items(
    name: str, items: Sequence[tuple[str, object, object]], spec: object
) -> Iterator[tuple[str, Marks]]:
    keys = [key for _, key, _ in items]
    if spec is None or spec == "auto":
        specs = [spec] * len(items)
    elif isinstance(spec, Mapping) and all(key in keys for key in spec):
        specs = [spec.get(key) for key in keys]
    elif isinstance(spec, tuple | list) and len(spec) == len(items):
        specs = list(spec)
    else:
        raise Error(f"dynamic_shapes has {spec!r} for {name}, but needs entries for {keys}")

    for (child_name, _, child), child_spec in zip(items, specs, strict=True):
        if isinstance(child, torch.Tensor):
            yield child_name, _mark_tensor(child_name, child.ndim, child_spec)
        elif (nested := children(child_name, child)) is not None:
            yield from _mark_items(f"'{child_name}'", nested, child_spec)
        elif isinstance(child, float | complex):
            if child_spec != torch.export.Dim.STATIC:
                yield child_name, []
        elif mark := _AUTO if child_spec == "auto" else _read(child_spec, f"'{child_name}'"):
            if type(child) is int:
                yield child_name, [mark]
            elif not mark.may_be_static:
                kind = type(child).__name__
                raise UnsupportedError(f"'{child_name}' is a {kind}, which cannot be dynamic")


def _mark_tensor(name: str, rank: int, spec: Any) -> Marks:
    if spec is None or spec == "auto":
        return [spec and _AUTO] * rank
    if isinstance(spec, tuple | list) and len(spec) == rank:
        spec = dict(enumerate(spec))
    if not isinstance(spec, Mapping) or not all(axis in range(-rank, rank) for axis in spec):
        raise Error(f"dynamic_shapes has {spec!r} for '{name}', which has {rank} axes")
    marks: Marks = [None] * rank
    for axis, dim in spec.items():
        marks[axis] = _read(dim, f"axis {axis} of '{name}'")
    return marks


def _read(dim: object, subject: str) -> DimSpec | None:
    try:
        return None if dim is None or isinstance(dim, int) else internals.read_dim(dim)
    except TypeError:
        raise Error(f"dynamic_shapes has {dim!r} for {subject}") from None


@dataclass(frozen=True)
class Argument:
    """A tensor or a number that each call passes."""

    name: str
    example: object
    shape: Sequence[Size | int] = ()


@dataclass(frozen=True)
class Dimension:
    """A symbol that `dynamic_shapes` asks for, and the first thing that it marks."""

    name: str
    spec: DimSpec
    example: int
    argument: str
    axis: int | None  # None for an int
    equals: Size | None = None  # for an int that is marked with a Dim of something else

    @property
    def symbol(self) -> Size:
        return Size.symbol(self.name, self.axis is None)

    @property
    def subject(self) -> str:
        return ("" if self.axis is None else f"axis {self.axis} of ") + f"'{self.argument}'"

    def conditions(self) -> Iterator[Predicate]:
        if self.spec.min or (self.axis is None and self.spec.min is not None):
            yield Predicate.compare(self.symbol, ">=", self.spec.min)
        if self.spec.max is not None:
            yield Predicate.compare(self.symbol, "<=", self.spec.max)
        if self.equals is not None:
            yield Predicate.compare(self.symbol, "==", self.equals)


def declare(
    examples: Mapping[str, Any], marks: Mapping[str, Marks]
) -> tuple[list[Argument], list[Dimension]]:
    """Gives each marked axis and int a symbol of its own, unless it shares a named `Dim`."""
    named: dict[str, Dimension] = {}
    dimensions: list[Dimension] = []
    user_names = {spec.name for axes in marks.values() for spec in axes if spec and spec.name}

    def add(argument: str, axis: int | None, spec: DimSpec, value: int, equals: Any = None) -> None:
        taken = {other.name for other in dimensions} | (user_names - {spec.name})
        name = symbol_name(spec.name or (argument if axis is None else f"{argument}_{axis}"), taken)
        dimensions.append(Dimension(name, spec, value, argument, axis, equals))
        if spec.name:
            named[spec.name] = dimensions[-1]

    def size(argument: str, axis: int | None, example: int, spec: DimSpec | None) -> Any:
        if spec is None:
            return example
        where = f"is {example}" if axis is None else f"has size {example} on axis {axis}"
        where = f"argument '{argument}' {where}"
        value = _solve(spec, example)
        if value is None:
            raise ShapeError(f"{where}, which its entry in dynamic_shapes does not allow")
        dimension = named.get(spec.name or "")
        if dimension is None:
            if axis is None and (spec.derive(0), spec.derive(1)) != (0, 1):
                raise Error(f"'{argument}' has a Dim derived from {spec.name}, which marks nothing")
            add(argument, axis, spec, value)
            return spec.derive(dimensions[-1].symbol)
        if (spec.min, spec.max) != (dimension.spec.min, dimension.spec.max):
            raise ShapeError(f"dynamic_shapes gives two different ranges for {spec.name}")
        if value != dimension.example:
            raise ShapeError(
                f"{where}, but '{dimension.argument}' set {spec.name} = {dimension.example}"
            )
        if axis is None:
            add(argument, None, DimSpec(), example, spec.derive(dimension.symbol))
        return spec.derive(dimension.symbol)

    # Tensors come first, so that a Dim that marks an axis takes its value from there.
    shapes = {
        name: [size(name, i, x.shape[i], spec) for i, spec in enumerate(marks[name])]
        for name, x in examples.items()
        if isinstance(x, torch.Tensor)
    }
    for name, x in examples.items():
        if isinstance(x, int):
            size(name, None, x, marks[name][0])
    return [Argument(name, x, shapes.get(name, ())) for name, x in examples.items()], dimensions


def _solve(spec: DimSpec, size: int) -> int | None:
    """The symbol's value where the axis has this size, if that is in its range."""
    offset = int(spec.derive(0))
    value, remainder = divmod(size - offset, int(spec.derive(1)) - offset)
    in_range = (spec.min is None or spec.min <= value) and (spec.max is None or value <= spec.max)
    return value if in_range and not remainder else None
