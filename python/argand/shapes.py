"""The constraint solver, for guards that are written as text."""

from collections.abc import Sequence
from dataclasses import dataclass

from argand import _native
from argand.errors import Error, ShapeError

__all__ = ["Solution", "solve"]


@dataclass(frozen=True)
class Solution:
    """Together, the two parts accept exactly the sizes that the guards do."""

    specialized: dict[str, int]
    """The symbols that have one possible value."""
    constraints: list[str]
    """What the other symbols must satisfy, as Python expressions."""


def solve(guards: Sequence[str]) -> Solution:
    """Finds the simplest statement of some conditions on sizes.

    Args:
        guards: Python expressions over integers and names, with `+ - * // % **`, `min`, `max`,
            comparisons, `and`, `or` and `not`. A name stands for an integer >= 0. A guard that
            divides by zero does not hold.

    Raises:
        ShapeError: No sizes satisfy the guards. The message lists some that conflict, none of which
            can be left out.
        Error: A guard is malformed.
    """
    if isinstance(guards, str | bytes) or not isinstance(guards, Sequence):
        raise Error(f"the guards must be a list of strings, not {type(guards).__name__}")
    for position, guard in enumerate(guards):
        if not isinstance(guard, str):
            raise Error(f"guard {position} must be a string, not {type(guard).__name__}")
        if not guard.isascii():
            raise Error(f"guard {position}, {guard!a}, has a character that is not ASCII")

    solution = _native.solve(list(guards))
    if solution.conflict:
        lines = [f"{guards[i]}  (guard {i})" for i in solution.conflict]
        raise ShapeError("\n  ".join(["no sizes satisfy these guards:", *lines]))
    values = {s.name: s.definition.constant for s in solution.symbols if s.definition is not None}
    return Solution(
        {name: value for name, value in values.items() if value is not None},
        [constraint.text for constraint in solution.constraints if constraint.kind != "value"],
    )
