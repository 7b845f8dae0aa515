"""Derives a size rule for any op from PyTorch's own.

PyTorch's rule, run on symbols, gives formulas for the results' sizes and a list of guards. Some of
those only choose strides or a fast path, and none says anything of the sizes 0 and 1. So the op is
then tried at sizes on both sides of each guard, and at the smallest ones. A guard goes if the op
works without it, and a size at which the op fails is ruled out.
"""

import contextlib
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sympy

from argand import torch_internals as internals
from argand.capture.expressions import evaluate
from argand.capture.sizes.trials import Point, Shapes, Trials
from argand.errors import UnsupportedError

_LEAST = 2  # that PyTorch's symbols stand for
_SCANNED = 64  # sizes, among which to look for one that breaks a guard


@dataclass(frozen=True)
class Inferred:
    """A rule, in sympy. A symbol of a result that is not among `symbols` comes from data."""

    symbols: Sequence[Any]
    shapes: Shapes
    conditions: Sequence[Any]
    refused: Sequence[Point] = ()
    """Sizes that the conditions rule out, although the op works at them."""

    def accepts(self, point: Point) -> bool:
        return all(self.holds(condition, point) for condition in self.conditions)

    def holds(self, condition: Any, point: Point) -> bool:
        try:
            return bool(evaluate(condition, dict(zip(self.symbols, point, strict=True))))
        except ZeroDivisionError:
            return False

    def predicts(self, shapes: Shapes | None, point: Point) -> bool:
        if shapes is None or list(map(len, shapes)) != list(map(len, self.shapes)):
            return False
        return all(
            self.holds(sympy.Eq(formula, size, evaluate=False), point)
            for formulas, sizes in zip(self.shapes, shapes, strict=True)
            for formula, size in zip(formulas, sizes, strict=True)
            if type(size) is int and formula.free_symbols <= set(self.symbols)
        )


def infer(trials: Trials, example: Point) -> Inferred:
    """The widest rule that is found to hold at the example. It may hold only there."""
    with warnings.catch_warnings(action="ignore"):
        for start in _starts(example) if example else ():
            rule = _derive(trials, start)
            if rule is None or not rule.accepts(example):
                continue
            # The start may have met a special case, such as two sizes that happen to be equal.
            for elsewhere in rule.refused[:1]:
                other = _derive(trials, elsewhere)
                if other and not other.refused and other.accepts(example):
                    return other
            return rule
        symbols = [sympy.Dummy() for _ in example]
        shapes = [[internals.expression(size) for size in shape] for shape in trials.call(example)]
    return Inferred(
        symbols, shapes, list(map(sympy.Eq, symbols, example)), [example] if example else []
    )


def _starts(example: Point) -> Iterator[Point]:
    raised = tuple(max(value, _LEAST) if value >= 0 else value for value in example)
    yield raised
    if raised != example:
        small = [i for i, value in enumerate(example) if value != raised[i]]
        yield from (_moved(raised, {i: example[i]}) for i in small if len(small) > 1)
        yield example


def _moved(point: Point, changes: dict[int, int]) -> Point:
    return tuple(changes.get(i, value) for i, value in enumerate(point))


def _derive(trials: Trials, start: Point) -> Inferred | None:
    environment = internals.SymbolicSizes()
    sizes = [environment.new_size(value) if value >= _LEAST else value for value in start]
    symbols = [sympy.Dummy() if type(n) is int else internals.expression(n) for n in sizes]
    try:
        with environment.running():
            results = trials.call(sizes)
    except Exception:
        return None
    shapes = [[internals.expression(size) for size in shape] for shape in results]
    guards = [sympy.Eq(s, n) for s, n in zip(symbols, sizes, strict=True) if type(n) is int]
    guards += [_cancelled(g) for g in environment.guards if g.free_symbols <= set(symbols)]
    ties: dict[Any, list[int]] = {}
    for i, size in enumerate(sizes):
        formula = internals.expression(size)
        ties.setdefault(formula if formula.is_Symbol else i, []).append(i)
    with contextlib.suppress(UnsupportedError):  # A guard has an operation that sizes lack.
        return _refine(trials, Inferred(symbols, shapes, guards), start, list(ties.values()))
    return None


def _cancelled(guard: Any) -> Any:
    """`a*n == b*n` stands for `a == b`, as PyTorch takes `n` to be positive."""
    if not isinstance(guard, sympy.Eq):
        return guard
    sides: Any = guard.args
    left, right = (set(side.args if side.is_Mul else [side]) for side in sides)
    factor = sympy.Mul(*(part for part in left & right if part.is_Symbol))
    return sympy.Eq(guard.lhs / factor, guard.rhs / factor)


def _refine(trials: Trials, rule: Inferred, start: Point, ties: list[list[int]]) -> Inferred:
    """`ties` groups the variables that the rule takes to be equal."""
    edges = {
        _moved(start, dict.fromkeys(group, value)): (group, value)
        for group in ties
        for value in range(_LEAST)
    }
    others = [point for point in _probes(rule, start, ties) if point not in edges]
    outcomes = {point: trials.outcome(point) for point in (*others, *edges)}
    good = [point for point, shapes in outcomes.items() if rule.predicts(shapes, point)]

    def breaks(guard: Any, point: Point) -> bool:
        return not rule.holds(guard, point)

    kept: list[Any] = []
    for guard in rule.conditions:
        witnesses = [point for point in outcomes if breaks(guard, point)]
        is_implied = witnesses and all(any(breaks(g, p) for g in kept) for p in witnesses)
        if not is_implied and not any(point in good for point in witnesses):
            kept.append(guard)
    for point in outcomes:
        if point in good or any(breaks(guard, point) for guard in kept):
            continue
        if point not in edges:
            # With no guard to blame, the kernel is stricter than the rule.
            differences = zip(rule.symbols, point, start, strict=True)
            unlike = sympy.Or(
                *(sympy.Ne(s, a, evaluate=False) for s, a, b in differences if a != b)
            )
            kept.append(next((g for g in rule.conditions if breaks(g, point)), unlike))
            continue
        group, value = edges[point]
        # Many kernels check nothing when there is nothing to compute.
        excuses = [
            sympy.Eq(rule.symbols[other[0]], 0, evaluate=False)
            for other in ties
            if other is not group
            and rule.predicts(trials.outcome(both := _moved(point, dict.fromkeys(other, 0))), both)
        ]
        kept.append(sympy.Or(sympy.Ne(rule.symbols[group[0]], value, evaluate=False), *excuses))

    working = [point for point, shapes in outcomes.items() if shapes is not None]
    refused = [point for point in working if any(breaks(guard, point) for guard in kept)]
    return Inferred(rule.symbols, rule.shapes, kept, refused)


def _probes(rule: Inferred, start: Point, ties: list[list[int]]) -> list[Point]:
    points = []
    singles = [[i] for tie in ties if len(tie) > 1 for i in tie]
    for group in ties + singles:
        symbol, own = rule.symbols[group[0]], start[group[0]]
        guards = [guard for guard in rule.conditions if symbol in guard.free_symbols]
        marks = {abs(int(number)) for guard in guards for number in guard.atoms(sympy.Integer)}
        marks |= {n for s, n in zip(rule.symbols, start, strict=True) for g in guards if g.has(s)}
        values = [own + 1, 2 * own, own - 1, 2, 3, *(n + d for n in marks for d in (-1, 0, 1))]
        points += [_moved(start, dict.fromkeys(group, n)) for n in values if n >= _LEAST]
        # For each guard, a size at which it is the first to break.
        witnesses = {}
        for n in reversed(range(_LEAST, _SCANNED) if guards else ()):
            point = _moved(start, dict.fromkeys(group, n))
            witnesses[next((g for g in guards if not rule.holds(g, point)), None)] = point
        points += witnesses.values()
    return [point for point in dict.fromkeys(points) if point != start]
