"""Writes the `dynamic_shapes` that fits what the solver finds, as Python source."""

import contextlib
import pkgutil
import sys
from collections.abc import Collection, Iterator, Mapping

import torch

from argand._native import Size, SolvedConstraint
from argand.capture.dims import symbol_name
from argand.capture.findings import NAME, Axis, Extent, Findings, as_line
from argand.capture.guards import implies
from argand.capture.promises import promised
from argand.holders import is_plain_object
from argand.interface import children
from argand.structures import class_name

_LITERAL_KEYS = (str, int, bool, bytes, type(None))


class Proposal:
    def __init__(self, findings: Findings, arguments: Mapping[str, object]) -> None:
        """`arguments` are those of the example call, by name."""
        self._findings, self._arguments = findings, arguments
        self._extents = {
            name: findings.extent(dimension.symbol)
            for name, dimension in findings.dimensions.items()
            if dimension.axis is not None and findings.definition(name) is None
        }
        # A named `Dim` promises its whole range, whatever the other sizes are.
        entangled = {name for text in self._binding_relations() for name in NAME.findall(text)}
        self.dims: dict[str, str] = {}
        """For each symbol that a named `Dim` can stand for, the name of that."""
        for name, extent in self._extents.items():
            if name not in entangled:
                taken = {"Dim", "dynamic_shapes", "resolve_name", *self.dims.values()}
                is_factor = extent.modulus > 1
                wanted = f"{name}_over_{extent.modulus}" if is_factor else name
                self.dims[name] = symbol_name(wanted, taken)

    @property
    def unexpressed(self) -> list[SolvedConstraint]:
        """The constraints that the marks leave out."""
        findings = self._findings
        named = {NAME.findall(str(a.size))[0] for a in findings.axes if self._named_mark(a, ())}
        return [
            c
            for c in findings.constraints
            if findings.is_computed(c)
            or c.kind == "relation"
            or (c.kind in ("congruence", "definition") and NAME.findall(c.text)[0] not in named)
        ]

    def code(self, unnamed: Collection[str] = (), hint: str = "DYNAMIC") -> str:
        """Assigns `dynamic_shapes`. The `unnamed` among `dims` give way to `Dim.AUTO`."""
        marks: dict[str, dict[int | None, str]] = {}
        for axis in self._findings.axes:
            if self._findings.resolve(axis.size).constant is None:
                kind = "AUTO" if self._named_mark(axis, ()) else hint
                mark = self._named_mark(axis, unnamed) or self._hint(axis, kind)
                marks.setdefault(axis.argument, {})[axis.index] = mark

        lines = ["from torch.export import Dim", ""]
        for name, dim in self.dims.items():
            if name not in unnamed:
                extent = self._extents[name]
                low, high = (n and n // extent.modulus for n in (extent.lower, extent.upper))
                options = ", ".join([_quoted(dim), *_bounds(Extent(low, high))])
                lines.append(f"{dim} = Dim({options})")
        if unnamed or hint == "AUTO":
            lines.append("# torch.export cannot keep the whole range of each size marked AUTO.")
        entries = [f"{_quoted(k)}: {_entry(k, x, marks)}" for k, x in self._arguments.items()]
        if any("resolve_name(" in entry for entry in entries):
            lines[:0] = ["from pkgutil import resolve_name", ""]
        return "\n".join([*lines, "dynamic_shapes = {", *(f"    {e}," for e in entries), "}", ""])

    def _binding_relations(self) -> Iterator[str]:
        findings = self._findings
        for constraint in findings.constraints:
            names = set(NAME.findall(constraint.text))
            if findings.is_computed(constraint):
                yield constraint.text
            elif constraint.kind == "relation":
                premises = [
                    text
                    for name, extent in self._extents.items()
                    if name in names
                    for text in promised(name, extent.lower, extent.upper)
                ]
                if not (names <= self._extents.keys() and implies(premises, constraint.text)):
                    yield constraint.text

    def _named_mark(self, axis: Axis, unnamed: Collection[str]) -> str | None:
        size = self._findings.resolve(axis.size)
        roots = set(NAME.findall(str(size)))
        if axis.index is None or len(roots) != 1:  # Export takes no named `Dim` for an int.
            return None
        (root,) = roots
        if root not in self.dims or root in unnamed:
            return None
        extent, dim = self._extents[root], Size.symbol(self.dims[root])
        size = size.substitute(Size.symbol(root), dim * extent.modulus + extent.residue)
        return str(size).replace("*", " * ") if as_line(size) else None

    def _hint(self, axis: Axis, hint: str) -> str:
        bounds = ", ".join(_bounds(self._findings.extent(axis.size)))
        return f"Dim.{hint}({bounds})" if bounds else f"Dim.{hint}"


def _bounds(extent: Extent) -> list[str]:
    ends = {"min": extent.lower, "max": extent.upper}
    return [f"{key}={value}" for key, value in ends.items() if value is not None and value > 0]


def _quoted(key: object) -> str:
    text = repr(key)
    return f'"{text[1:-1]}"' if text.startswith("'") and '"' not in text else text


def _path_of(kind: type) -> str | None:
    path = class_name(kind)
    with contextlib.suppress(ValueError, AttributeError):
        if kind.__module__ in sys.modules and pkgutil.resolve_name(path) is kind:
            return path
    return None


def _entry(name: str, value: object, marks: Mapping[str, Mapping[int | None, str]]) -> str:
    own = marks.get(name, {})
    if isinstance(value, torch.Tensor):
        return "{" + ", ".join(f"{i}: {mark}" for i, mark in own.items()) + "}" if own else "None"
    if (items := children(name, value)) is None:
        return own.get(None, "None")
    keys = [key for _, key, _ in items]
    entries = [_entry(child_name, child, marks) for child_name, _, child in items]
    has_keys = isinstance(value, dict) or is_plain_object(value)
    if has_keys and all(type(key) in _LITERAL_KEYS for key in keys):
        pairs = (f"{_quoted(key)}: {entry}" for key, entry in zip(keys, entries, strict=True))
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, tuple) and hasattr(value, "_fields") and (path := _path_of(type(value))):
        return f"resolve_name({_quoted(path)})({', '.join(entries)})"  # Export wants the class.
    if isinstance(value, tuple):
        return "(" + ", ".join(entries) + ("," if len(entries) == 1 else "") + ")"
    return "[" + ", ".join(entries) + "]"
