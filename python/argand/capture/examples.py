"""What each size is in the example call. A size from data has no example, so it gets a stand-in."""

import bisect
import contextlib
import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence
from types import CodeType

from argand._native import Size
from argand.capture.arithmetic import symbols_in

_ROOMY = 840  # Most indices are below it, and most factors divide it.
_MOST_GUESSES = 200


@functools.lru_cache(maxsize=4096)
def _compiled(expression: str) -> CodeType:
    return compile(expression, "<size>", "eval")


class Examples:
    def __init__(self) -> None:
        self._values: dict[str, int] = {}
        self._from_data: set[str] = set()

    def value(self, size: Size, stand_ins: Mapping[str, int] | None = None) -> int | None:
        """None if the size depends on data, and no stand-ins are given."""
        if size.constant is not None:
            return size.constant
        if stand_ins is None and self.unknowns(size):
            return None
        return int(eval(_compiled(str(size)), {}, {**(stand_ins or {}), **self._values}))

    def unknowns(self, size: Size) -> list[str]:
        return [name for name in symbols_in(size) if name not in self._values]

    def learn(self, size: Size, example: int | None) -> None:
        """Notes the example of a size that is a new symbol, or that it depends on data."""
        for name in self.unknowns(size):
            if example is None:
                self._from_data.add(name)
            elif name not in self._from_data:
                self._values[name] = example

    def stand_ins(
        self, shapes: Sequence[Sequence[Size]], numbers: Sequence[Size]
    ) -> Iterator[dict[str, int]]:
        """Values to try for the symbols from data, until an op with these operands accepts them.

        They give only the op's dtype and rank, as its sizes come from its rule.
        """
        extents = [size for shape in shapes for size in shape]
        sizes = [*extents, *numbers]
        names = list(dict.fromkeys(name for size in sizes for name in self.unknowns(size)))
        if not names:
            yield {}
            return
        known = [(size, n) for size in sizes if (n := self.value(size)) is not None]
        # Beside any other number, a dynamic size of 1 would look as if it were meant to broadcast.
        ones = [1 for size, n in known if len(shapes) > 1 and n == 1 and size.constant is None]
        for value in dict.fromkeys([*ones, _ROOMY, 2, *(n for _, n in known), 1, 0]):
            yield dict.fromkeys(names, value)
        roomy = {name: _ROOMY for size in extents for name in self.unknowns(size)}
        yield dict.fromkeys(names, 2) | roomy  # as for an index into a size from other data
        for _, value in known:  # as for pieces that must add up
            yield dict.fromkeys(names, 0) | {names[0]: value}
        distinct = list({str(size): size for size in sizes}.values())
        yield from itertools.islice(self._equating(distinct, names), _MOST_GUESSES)

    def _equating(self, sizes: Sequence[Size], names: Sequence[str]) -> Iterator[dict[str, int]]:
        """Values that make two of the sizes equal, as `2 * n - 2` and 42, then more of them."""
        roomy = dict.fromkeys(names, _ROOMY)
        guesses = [roomy]
        for guess in guesses:  # which grow meanwhile
            for a, b in itertools.permutations(sizes, 2):
                for name in self.unknowns(a):
                    value = self._root(a - b, name, guess) if guess[name] == _ROOMY else None
                    if value is not None and (better := guess | {name: value}) not in guesses:
                        guesses.append(better)
                        yield better

    def _root(self, size: Size, name: str, others: dict[str, int]) -> int | None:
        """The symbol's value that makes the size zero, if the size grows with it."""

        def at(value: int) -> int:
            return self.value(size, others | {name: value}) or 0

        with contextlib.suppress(ZeroDivisionError):
            if at(value := bisect.bisect_left(range(2**31), 0, key=at)) == 0:
                return value
        return None
