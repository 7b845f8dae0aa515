"""Puts what the solver finds into the user's own names."""

import re
from collections.abc import Iterator, Mapping, Sequence

from argand._native import SolvedConstraint
from argand.capture.dims import Dimension
from argand.capture.findings import NAME, Findings
from argand.capture.location import Location

_ROUNDINGS = ("floor", "ceil", "trunc", "round")
_FUNCTIONS = (*_ROUNDINGS, "abs", "sqrt", "log", "log2", "exp", "sin", "cos", "if", "else")


class Wording:
    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._labels = {str(axis.size): axis.label for axis in reversed(findings.axes)}
        sizes = {axis: findings.resolve(axis.size).constant for axis in findings.axes}
        self._fixed = {axis: size for axis, size in sizes.items() if size is not None}

    @property
    def specialized(self) -> dict[str, int]:
        return {axis.label: size for axis, size in self._fixed.items()}

    @property
    def constraints(self) -> list[str]:
        findings = self._findings
        stated = (c for c in findings.constraints if c.kind != "value" or findings.is_computed(c))
        return [self._spell(constraint.text) for constraint in stated]

    def text(self, unexpressed: Sequence[SolvedConstraint], doubts: Mapping[Location, str]) -> str:
        """`unexpressed` has the constraints that no `Dim` can say, and `doubts` the inexact ops."""
        fixed = [
            f"{axis.label} == {size}  ({self._findings.defined_at(axis.size)})"
            for axis, size in self._fixed.items()
        ]
        sections = {
            "Cannot be dynamic:": fixed,
            "Can be dynamic:": list(self._dynamic()),
            "Also needed, which dynamic_shapes cannot express:": [
                self._with_sources(constraint) for constraint in unexpressed
            ],
            "More sizes may work. These ops can be vouched for only at sizes like the example's:": [
                f"{op}  ({location})" for location, op in doubts.items()
            ],
        }
        parts = ["\n  ".join([title, *lines]) for title, lines in sections.items() if lines]
        return "\n".join(parts) or "The arguments have no sizes."

    def _spell(self, text: str) -> str:
        return NAME.sub(lambda match: self._labels.get(match[0]) or self._formula(match[0]), text)

    def _formula(self, name: str) -> str:
        """How the model computes a symbol from its arguments' sizes and numbers, if it does."""
        findings = self._findings
        meaning = findings.meanings.get(name, "...")
        known = {*findings.dimensions, *findings.meanings, *findings.floats, *_FUNCTIONS} - {name}
        if "..." in meaning or not set(NAME.findall(meaning)) <= known:
            return name
        is_call = meaning.partition("(")[0] in _ROUNDINGS and not re.search("[<>=]", meaning)
        return self._spell(meaning if is_call else f"({meaning})")

    def _dynamic(self) -> Iterator[str]:
        described = set()
        for axis in self._findings.axes:
            if axis in self._fixed:
                continue
            (name,) = NAME.findall(str(axis.size))
            if self._labels.get(name) != axis.label:
                yield f"{axis.label} == {self._spell(str(axis.size))}"
            if name not in described:
                described.add(name)
                yield self._describe(self._findings.dimensions[name])

    def _describe(self, dimension: Dimension) -> str:
        label = self._spell(dimension.name)
        if (definition := self._findings.definition(dimension.name)) is not None:
            return f"{label} == {self._spell(str(definition))}"
        extent = self._findings.extent(dimension.symbol)
        lower, upper, modulus = extent.lower, extent.upper, extent.modulus
        if dimension.axis is not None and lower == extent.residue:
            lower = None
        if upper is not None:
            bounds = f"{label} <= {upper}" if lower is None else f"{lower} <= {label} <= {upper}"
        else:
            bounds = "" if lower is None else f"{label} >= {lower}"
        if modulus == 1:
            return bounds or f"{label}: any {'value' if dimension.axis is None else 'size'}"
        multiple = f"a multiple of {modulus}" + f" plus {extent.residue}" * bool(extent.residue)
        return f"{bounds}, {multiple}" if bounds else f"{label}: {multiple}"

    def _with_sources(self, constraint: SolvedConstraint) -> str:
        return f"{self._spell(constraint.text)}  ({self._findings.sources(constraint)})"
