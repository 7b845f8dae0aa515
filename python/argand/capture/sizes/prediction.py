"""The sizes of the results of an op that is left to PyTorch.

They need to hold only where the op works, since PyTorch raises its own error elsewhere. So nothing
here adds a constraint. Each call checks the results, so a wrong guess can only refuse it.
"""

import contextlib
import warnings
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sympy
import torch

from argand import torch_internals as internals
from argand._native import Predicate, Size
from argand.capture.arithmetic import as_size
from argand.capture.expressions import evaluate
from argand.capture.ops import OpTracer
from argand.capture.rehearsal import Rehearsal
from argand.capture.sizes.asking import Question, as_sizes, by_rule
from argand.capture.sizes.inference import Inferred, infer
from argand.capture.sizes.rules import Needs
from argand.capture.sizes.trials import Point
from argand.errors import UnsupportedError
from argand.externals import flat_results

_LARGE = 4099  # a size past most limits that an op may cut its result at

Guess = Sequence[Sequence[Size | int | None] | None]
"""For each result, its sizes as far as they are known."""


@dataclass(frozen=True)
class Unknown:
    """A size that only the result tells. Equal ones are the same size."""

    name: str
    example: int | None


Predicted = list[Size | Unknown]


class _Assumptions(Needs):
    def that(self, condition: Predicate) -> None:
        """The op checks it."""


class Predictor:
    def __init__(self, tracer: OpTracer) -> None:
        self._tracer = tracer
        self._formulas: dict[str, Inferred] = {}

    def predict(
        self,
        op: Any,
        leaves: Sequence[Any],
        structure: Any,
        rehearsal: Rehearsal,
        expected: Guess | None,
        wanted: Collection[int],
    ) -> dict[int, Predicted]:
        """For the tensors at the `wanted` positions among the flattened results."""
        results = list(flat_results(rehearsal.result))
        tensors = {i: results[i] for i in wanted if isinstance(results[i], torch.Tensor)}

        def fits(guess: Guess | None) -> bool:
            if guess is None or len(guess) != len(results):
                return False
            return all(len(guess[i] or ()) == x.ndim for i, x in tensors.items())

        guess = expected
        if not fits(guess) and not rehearsal.is_real and any(x.ndim for x in tensors.values()):
            guess = self._guess(op, leaves, structure, rehearsal, len(results))
        shapes = guess if guess and fits(guess) else [()] * len(results)
        return {i: self._settle(i, x, shapes[i], rehearsal) for i, x in tensors.items()}

    def _settle(
        self,
        position: int,
        example: torch.Tensor,
        guess: Sequence[Size | int | None] | None,
        rehearsal: Rehearsal,
    ) -> Predicted:
        """Keeps of a guess what the rehearsal bears out."""
        # On made-up values, a size is likely to be the example's only if an operand has it too.
        given = [n for x in rehearsal.operands if isinstance(x, torch.Tensor) for n in x.shape]

        def settle(axis: int, size: Any) -> Size | Unknown:
            guessed = guess[axis] if guess else None
            if internals.is_symbolic(size):
                return Unknown(str(size), None) if guessed is None else as_size(guessed)
            known = size if rehearsal.is_certain else None
            if guessed is not None:
                found = self._tracer.examples.value(as_size(guessed))
                if known is None or found in (known, None):
                    return as_size(guessed)
            if rehearsal.is_real and size not in given:
                known = None
            return Unknown(f"{position}.{axis}", known)

        return [settle(axis, size) for axis, size in enumerate(example.shape)]

    def _guess(
        self, op: Any, leaves: Sequence[Any], structure: Any, rehearsal: Rehearsal, count: int
    ) -> Guess | None:
        tracer = self._tracer
        needs = _Assumptions(tracer.numbers, internals.op_name(op))
        if shapes := by_rule(tracer, needs, op, leaves, structure, count):
            return shapes
        if torch.Tag.pointwise in op.tags:
            operands = [tracer.view_of(x).shape for x in leaves if isinstance(x, torch.Tensor)]
            return [needs.broadcast([], *operands)] * count

        question = Question.about(tracer, op, leaves, structure, rehearsal.operands)
        if question.key not in self._formulas:
            with tracer.running_fakes(), warnings.catch_warnings(action="ignore"):
                self._formulas[question.key] = _find_formulas(question)
        rule = self._formulas[question.key]
        numbers = dict(zip(rule.symbols, map(tracer.numbers.size, question.sizes), strict=True))

        def size(formula: Any) -> Any:
            with contextlib.suppress(UnsupportedError):  # It has an operation that sizes lack.
                if formula is not None and formula.free_symbols <= numbers.keys():
                    return as_sizes(tracer, evaluate(formula, numbers))
            return None

        return [list(map(size, shape)) for shape in rule.shapes]


def _find_formulas(question: Question) -> Inferred:
    """A formula, or else None, for each size of each result."""
    example = question.example
    try:
        rule = infer(question.trials, example)
    except Exception:  # The op works only on the example's device.
        return Inferred([sympy.Dummy() for _ in example], [], [])
    points = [example, *rule.refused, *(_probes(example) if rule.refused else ())]
    ranks = list(map(len, rule.shapes))
    outcomes = {
        point: shapes
        for point in dict.fromkeys(points)
        if (shapes := question.trials.outcome(point)) and list(map(len, shapes)) == ranks
    }
    # A rule that is known to be too narrow is only as good as the trials that bear it out.
    is_tried = all(any(point[i] != n for point in outcomes) for i, n in enumerate(example))

    def formula(result: int, axis: int) -> Any:
        own = rule.shapes[result][axis]
        if (rule.refused and not is_tried) or not own.free_symbols <= set(rule.symbols):
            return None
        found = {point: shapes[result][axis] for point, shapes in outcomes.items()}
        for candidate in (own, *rule.symbols):
            if all(
                type(size) is int and rule.holds(sympy.Eq(candidate, size, evaluate=False), point)
                for point, size in found.items()
            ):
                return candidate
        return None

    formulas = [[formula(i, axis) for axis in range(rank)] for i, rank in enumerate(ranks)]
    return Inferred(rule.symbols, formulas, [])


def _probes(example: Point) -> Iterator[Point]:
    """Each variable moves alone, and together with those that equal it."""
    for i, own in enumerate(example):
        for value in (0, 1, 2, own + 1, 2 * own, _LARGE):
            yield tuple(value if j == i else n for j, n in enumerate(example))
            yield tuple(value if n == own else n for n in example)
