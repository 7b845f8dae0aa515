"""Requires that a write to one view of a tensor does not disturb the same op's read of another.

Eager reads and writes element by element, so `y[:, 1:] += y[:, :-1]` depends on its kernel's order.
A view is given as the chain of view ops that leads to it.
"""

import functools
import operator
from collections.abc import Sequence
from dataclasses import dataclass

from argand._native import Builder, Predicate, Size
from argand.capture.aten import inverses
from argand.capture.aten.inverses import Write
from argand.capture.examples import Examples
from argand.errors import UnsupportedError

Chain = Sequence[Write]


@dataclass(frozen=True)
class _Range:
    first: Size
    step: Size
    length: Size

    def gaps(self, other: "_Range") -> list[Size]:
        """The two ranges have nothing in common if any of these is positive."""
        pairs = (self, other), (other, self)
        gaps = [b.first - a.first - (a.length - 1) * a.step for a, b in pairs]
        if str(self.step) == str(other.step):
            gaps.append((self.first - other.first) % self.step)
        return gaps


def require_no_overlap(builder: Builder, examples: Examples, written: Chain, read: Chain) -> None:
    """The views must be apart, or else have the same elements in the same places."""
    a, b = ([x for x in chain if x.name not in inverses.IN_POSITION] for chain in (written, read))
    sizes = [size for chain in (a, b) if chain for size in chain[-1].view().shape]
    while a and b and _key(a[0]) == _key(b[0]):
        a, b = a[1:], b[1:]
    if not a and not b:
        return
    gaps = [1 - size for size in sizes]
    if a and b:
        gaps += [gap for x, y in zip(_box(a), _box(b), strict=True) for gap in x.gaps(y)]
    cases = [Predicate.compare(gap, ">", 0) for gap in gaps]
    may_hold = any((value := examples.value(gap)) is None or value > 0 for gap in gaps)
    if differences := _differences(a, b):
        equalities = [Predicate.compare(difference, "==", 0) for difference in differences]
        cases.append(functools.reduce(operator.and_, equalities))
        may_hold |= not any(map(examples.value, differences))
    if not may_hold:
        raise UnsupportedError("it may read what it is writing to; clone the operand first")
    builder.require(functools.reduce(operator.or_, cases))


def _key(step: Write) -> object:
    arguments = list(step.arguments.values())[1:]
    texts = [list(map(str, x)) if isinstance(x, list) else str(x) for x in arguments]
    return step.target, step.piece, texts


def _differences(a: Chain, b: Chain) -> list[Size]:
    """The views are the same if all of these are zero. There are none if that cannot be told."""
    differences = []
    for x, y in zip(a, b, strict=False):
        if x.name == y.name and x.name in inverses.PARTS:
            (axis, *first), (other_axis, *second) = inverses.part(x), inverses.part(y)
            differences += [Size(axis - other_axis), *map(operator.sub, first, second)]
        elif _key(x) != _key(y):
            return []
    return differences if len(a) == len(b) else []


def _box(chain: Chain) -> list[_Range]:
    """For each axis of the first source, a range that holds all that the last view reaches."""
    ranges = [_Range(Size(0), Size(1), size) for size in chain[0].source.shape]
    axes: list[int | None] = list(range(len(ranges)))  # in `ranges`, for each of the view's
    for step in chain:
        if step.name in inverses.PERMUTATIONS:
            axes = [axes[axis] for axis in inverses.order_of_axes(step)]
        elif step.name == "unsqueeze":
            axes.insert(step.arguments["dim"] % (len(axes) + 1), None)
        elif step.name in inverses.PARTS:
            axis, start, stride, length = inverses.part(step)
            if (at := axes[axis]) is not None:
                old = ranges[at]
                ranges[at] = _Range(old.first + start * old.step, old.step * stride, length)
            if step.name in inverses.SELECTIONS:
                del axes[axis]
        else:
            break
    return ranges
