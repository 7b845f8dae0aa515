"""Puts one op of a trace to its rule in the table, or to inference."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch

from argand import torch_internals as internals
from argand._native import Size
from argand.capture.numbers import node_of
from argand.capture.ops import OpTracer
from argand.capture.sizes.rules import RULES, Needs, Shape, is_equal
from argand.capture.sizes.trials import Blank, Point, Trials, Variable


def as_sizes(tracer: OpTracer, x: Any) -> Any:
    if isinstance(x, torch.Tensor):
        return tracer.view_of(x).shape
    if (node := node_of(x)) is None:
        return x
    # Most floats, such as a scale or a probability, have no bearing on sizes.
    return node.term if node.pytype is int else node.example


def by_rule(
    tracer: OpTracer, needs: Needs, op: Any, leaves: Sequence[Any], structure: Any, count: int
) -> Sequence[Shape] | None:
    """The shapes of the op's `count` results, or None if it has no rule."""
    if not (function := RULES.get(str(op)) or RULES.get(str(op.overloadpacket))):
        return None
    args, kwargs = internals.tree_unflatten([as_sizes(tracer, x) for x in leaves], structure)
    arguments = list(internals.named_arguments(op, args, kwargs).values())
    spec = inspect.getfullargspec(function)
    arguments = arguments if spec.varargs else arguments[: len(spec.args) - 1]
    with tracer.running_fakes():
        found = function(needs, *arguments)
    return found if isinstance(found, tuple) else [found] * count


@dataclass(frozen=True)
class Question:
    """An op whose operands have variables for their dynamic sizes."""

    trials: Trials
    sizes: list[Size]  # that the variables stand for
    example: Point
    key: str  # equal for questions that have the same answer

    @staticmethod
    def about(
        tracer: OpTracer, op: Any, leaves: Sequence[Any], structure: Any, examples: Sequence[Any]
    ) -> "Question":
        variables: dict[str, tuple[Size, int]] = {}

        def variable(size: Size, example: int) -> Variable | int:
            if tracer.builder.proves(is_equal(size, example)):
                return example
            variables.setdefault(str(size), (size, example))
            return Variable(list(variables).index(str(size)))

        def blank(x: Any, example: Any) -> Any:
            if isinstance(x, torch.Tensor):
                return Blank(tuple(map(variable, tracer.view_of(x).shape, example.shape)), x.dtype)
            if isinstance(x, torch.device | torch.Generator):
                return torch.device("cpu") if isinstance(x, torch.device) else None
            size = as_sizes(tracer, x)
            return variable(size, example) if isinstance(size, Size) else example

        operands = list(map(blank, leaves, examples))
        point = tuple(example for _, example in variables.values())
        sizes = [size for size, _ in variables.values()]
        key = repr((op, operands, structure, point))
        return Question(Trials(op, operands, structure, point), sizes, point, key)
