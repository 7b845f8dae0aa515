"""What the solver finds about the marked sizes of one trace."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from argand._native import Size, SolvedConstraint
from argand.capture.arithmetic import symbols_in
from argand.capture.dims import Argument, Dimension
from argand.capture.guards import ExplainingBuilder, guards_of, solve
from argand.capture.location import Location

NAME = re.compile(r"\b(?!(?:min|max|and|or|not)\b)[A-Za-z_]\w*")
"""Matches a symbol in the text of a size or a constraint."""


@dataclass(frozen=True)
class Axis:
    """A marked axis of an argument, or a marked int."""

    argument: str
    index: int | None  # None for an int
    size: Size

    @property
    def label(self) -> str:
        return self.argument if self.index is None else f"{self.argument}.size({self.index})"


@dataclass(frozen=True)
class Extent:
    """The integers between two bounds, ends included, that leave one remainder."""

    lower: int | None = None
    upper: int | None = None
    modulus: int = 1
    residue: int = 0

    def scaled(self, slope: int, offset: int) -> "Extent":
        lower, upper = (None if n is None else slope * n + offset for n in (self.lower, self.upper))
        modulus = slope * self.modulus
        return Extent(lower, upper, modulus, (slope * self.residue + offset) % modulus)

    def conditions(self, name: str) -> Iterator[str]:
        if self.lower is not None:
            yield f"{name} >= {self.lower}"
        if self.upper is not None:
            yield f"{name} <= {self.upper}"
        if self.modulus > 1:
            yield f"{name} % {self.modulus} == {self.residue}"


def as_line(size: Size) -> tuple[str, int, int] | None:
    """The symbol, slope and offset of a size that is `slope * symbol + offset`, and rises."""
    match = re.fullmatch(r"(?:(\d+)\*)?([A-Za-z_]\w*)(?: ([+-]) (\d+))?", str(size))
    return match and (match[2], int(match[1] or 1), int(match[3] + match[4]) if match[3] else 0)


class Findings:
    def __init__(
        self,
        builder: ExplainingBuilder,
        arguments: Sequence[Argument],
        dimensions: Sequence[Dimension],
    ) -> None:
        self.dimensions = {dimension.name: dimension for dimension in dimensions}
        self.axes = list(_marked_axes(arguments, dimensions))
        # The others are then expressed by the sizes that the user has named.
        preferred = sorted(dimensions, key=lambda d: (d.spec.name is None, d.axis is None))
        self._guards = guards_of(builder)
        solution = solve(self._guards, [dimension.symbol for dimension in preferred])
        self.constraints: list[SolvedConstraint] = solution.constraints
        self._symbols = {symbol.name: symbol for symbol in solution.symbols}
        self.meanings = builder.meanings
        self.floats = {a.name for a in arguments if isinstance(a.example, float)}

    def definition(self, name: str) -> Size | None:
        return self._symbols[name].definition

    def resolve(self, size: Size) -> Size:
        """A marked size, by the symbols that have no definition."""
        (name,) = symbols_in(size)
        definition = self.definition(name)
        symbol = self.dimensions[name].symbol
        return size if definition is None else size.substitute(symbol, definition)

    def is_fixed(self, dimension: Dimension) -> bool:
        return self.resolve(dimension.symbol).constant is not None

    def extent(self, size: Size) -> Extent:
        """Holds every value of a marked size."""
        if (line := as_line(self.resolve(size))) is None:
            return Extent()
        root = self._symbols[line[0]]
        return Extent(root.lower, root.upper, root.modulus, root.residue).scaled(*line[1:])

    def defined_at(self, size: Size) -> Location:
        """The line that fixed a marked size, or tied it to others."""
        return self._guards[self._symbols[symbols_in(size)[0]].source].location

    def sources(self, *constraints: SolvedConstraint) -> str:
        locations = (self._guards[i].location for c in constraints for i in c.sources)
        return "; ".join(dict.fromkeys(map(str, locations)))

    def is_computed(self, constraint: SolvedConstraint) -> bool:
        """Whether it speaks of a number that the model gets from data, or by way of floats."""
        return not set(NAME.findall(constraint.text)) <= self.dimensions.keys()


def _marked_axes(arguments: Sequence[Argument], dimensions: Sequence[Dimension]) -> Iterator[Axis]:
    integers = {d.argument: d.symbol for d in dimensions if d.axis is None}
    for argument in arguments:
        if argument.name in integers:
            yield Axis(argument.name, None, integers[argument.name])
        for index, size in enumerate(argument.shape):
            if isinstance(size, Size):
                yield Axis(argument.name, index, size)
