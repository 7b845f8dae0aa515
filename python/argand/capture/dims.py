"""Reads `dynamic_shapes`: which sizes of the inputs are symbols, and what is promised of those."""

import inspect
import itertools
import keyword
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sympy
import torch

from argand import torch_internals as internals
from argand._native import Builder, Predicate, Size
from argand.capture.location import Location
from argand.capture.trace import Argument, Guard
from argand.errors import Error, ShapeError, UnsupportedError
from argand.interface import children
from argand.torch_internals import DimSpec

Marks = list[DimSpec | None]  # one for each axis of a tensor

_RESERVED = {"min", "max", "mod", *keyword.kwlist}
_AUTO = DimSpec(None, None, None, may_be_static=True)
_HUGE = 2**31


def symbol_name(wanted: str, taken: Collection[str]) -> str:
    """An ASCII identifier like `wanted`, for example `batch_audio_1` for `batch["audio"]_1`."""
    name = wanted
    if not (name.isascii() and name.isidentifier()):
        name = "_".join(re.findall(r"[A-Za-z0-9]+", wanted))
        name = name if name.isidentifier() else f"size_{name}"
    while name in taken or name in _RESERVED:
        name += "_"
    return name


def mark_axes(
    signature: inspect.Signature, arguments: Mapping[str, object], dynamic_shapes: object
) -> list[Marks]:
    """What marks each axis of each tensor among the arguments."""
    items: list[tuple[str, object, object]] = [(k, k, value) for k, value in arguments.items()]
    try:
        return list(_mark_items("the arguments", items, dynamic_shapes))
    except Error as error:
        # Export wants one entry for all of `*args` or `**kwargs`. One entry for each is as clear.
        try:
            if isinstance(dynamic_shapes, Mapping):
                grouped = signature.bind_partial(**dynamic_shapes).arguments
            elif isinstance(dynamic_shapes, tuple | list):
                grouped = signature.bind(*dynamic_shapes).arguments
            else:
                raise error
            return list(_mark_items("the arguments", items, grouped))
        except (TypeError, Error):
            raise error from None


def _mark_items(
    name: str, items: Sequence[tuple[str, object, object]], spec: object
) -> Iterator[Marks]:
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
            yield _mark_tensor(child_name, child.ndim, child_spec)
        elif (nested := children(child_name, child)) is not None:
            yield from _mark_items(f"'{child_name}'", nested, child_spec)
        elif child_spec not in (None, "auto", torch.export.Dim.STATIC, torch.export.Dim.AUTO):
            raise UnsupportedError(f"'{child_name}' is not a tensor, so it cannot be dynamic yet")


def _mark_tensor(name: str, rank: int, spec: Any) -> Marks:
    if spec is None or spec == "auto":
        return [spec and _AUTO] * rank
    if isinstance(spec, tuple | list) and len(spec) == rank:
        spec = dict(enumerate(spec))
    if not isinstance(spec, Mapping) or not all(axis in range(-rank, rank) for axis in spec):
        raise Error(f"dynamic_shapes has {spec!r} for '{name}', which has {rank} axes")
    marks: Marks = [None] * rank
    for axis, dim in spec.items():
        try:
            is_static = dim is None or isinstance(dim, int)
            marks[axis] = None if is_static else internals.read_dim(dim)
        except TypeError:
            raise Error(f"dynamic_shapes has {dim!r} for axis {axis} of '{name}'") from None
    return marks


@dataclass(frozen=True)
class Dimension:
    """A symbol that `dynamic_shapes` asks for, and the first axis that it marks."""

    name: str
    spec: DimSpec
    example: int
    argument: str
    axis: int

    @property
    def symbol(self) -> sympy.Symbol:
        return sympy.Symbol(self.name, integer=True)

    def guards(self) -> Iterator[Guard]:
        where = Location("dynamic_shapes", text=f"the range of {self.name}")
        if self.spec.min:
            yield Guard(sympy.Ge(self.symbol, self.spec.min), where)
        if self.spec.max is not None:
            yield Guard(sympy.Le(self.symbol, self.spec.max), where)

    def is_fixed(self, builder: Builder) -> bool:
        return builder.proves(Predicate.compare(Size.symbol(self.name), "==", self.example))

    def excluded_value(self, builder: Builder) -> int | None:
        """A value in the declared range that the constraints rule out, among its ends."""
        # As in export, a range that was left to start at 0 promises nothing about 0 and 1.
        low = self.spec.min or 2
        high = _HUGE if self.spec.max is None else self.spec.max
        for value in (low, low + 1, high - 1, high):
            excluded = Predicate.compare(Size.symbol(self.name), "!=", value)
            if low <= value <= high and builder.proves(excluded):
                return value
        return None


def declare(
    names: Sequence[str], examples: Sequence[torch.Tensor], marks: Sequence[Marks]
) -> tuple[list[Argument], list[Dimension]]:
    """Gives each marked axis a symbol of its own, unless it shares a named `Dim`."""
    named: dict[str, Dimension] = {}
    dimensions: list[Dimension] = []
    user_names = {spec.name for axes in marks for spec in axes if spec and spec.name}

    def size(argument: str, axis: int, example: int, spec: DimSpec | None) -> Any:
        if spec is None:
            return sympy.Integer(example)
        where = f"argument '{argument}' has size {example} on axis {axis}"
        value = _solve(spec, example)
        if value is None:
            raise ShapeError(f"{where}, which its entry in dynamic_shapes does not allow")
        dimension = named.get(spec.name or "")
        if dimension is None:
            taken = {other.name for other in dimensions} | (user_names - {spec.name})
            name = symbol_name(spec.name or f"{argument}_{axis}", taken)
            dimension = Dimension(name, spec, value, argument, axis)
            dimensions.append(dimension)
            if spec.name:
                named[spec.name] = dimension
        elif (spec.min, spec.max) != (dimension.spec.min, dimension.spec.max):
            raise ShapeError(f"dynamic_shapes gives two different ranges for {spec.name}")
        elif value != dimension.example:
            raise ShapeError(
                f"{where}, but '{dimension.argument}' set {spec.name} = {dimension.example}"
            )
        return spec.derive(dimension.symbol)

    arguments = [
        Argument(name, x.dtype, [size(name, i, x.shape[i], spec) for i, spec in enumerate(axes)])
        for name, x, axes in zip(names, examples, marks, strict=True)
    ]
    return arguments, dimensions


def _solve(spec: DimSpec, size: int) -> int | None:
    """The symbol's value where the axis has this size, if that is in its range."""
    offset = int(spec.derive(0))
    value, remainder = divmod(size - offset, int(spec.derive(1)) - offset)
    in_range = (spec.min or 0) <= value and (spec.max is None or value <= spec.max)
    return value if in_range and not remainder else None


def broken_promise(dimensions: Sequence[Dimension], builder: Builder) -> str | None:
    """How the constraints so far contradict `dynamic_shapes`, if they do."""
    for dimension in dimensions:
        spec = dimension.spec
        if spec.may_be_static or spec.min == spec.max == dimension.example:
            continue
        marked = f"axis {dimension.axis} of '{dimension.argument}' is marked"
        if dimension.is_fixed(builder):
            size = spec.derive(dimension.example)
            return f"{marked} dynamic, but the model fixes it at {size}"
        if spec.name and (value := dimension.excluded_value(builder)) is not None:
            return f"{marked} {spec.name}, but the model rules out {spec.name} = {value}"

    named = [dimension for dimension in dimensions if dimension.spec.name]
    for a, b in itertools.combinations(named, 2):
        if builder.proves(Predicate.compare(Size.symbol(a.name), "==", Size.symbol(b.name))):
            return f"{a.name} and {b.name} are different Dims, but the model needs them to be equal"
    return None
