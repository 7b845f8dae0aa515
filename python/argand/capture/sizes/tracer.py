"""A tracer that keeps only sizes. What it builds is never compiled, so values do not matter."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import torch

from argand import torch_internals as internals
from argand._native import Predicate, Size, Value
from argand.capture import aten
from argand.capture.aliasing import Call, View
from argand.capture.arithmetic import as_size
from argand.capture.expressions import evaluate
from argand.capture.functional import functional_form
from argand.capture.location import Location
from argand.capture.numbers import expects, node_of
from argand.capture.ops import OpTracer
from argand.capture.rehearsal import Rehearsal
from argand.capture.sizes.asking import Question, as_sizes, by_rule
from argand.capture.sizes.inference import Inferred, infer
from argand.capture.sizes.positions import Positions
from argand.capture.sizes.rules import Needs, Shape, is_equal
from argand.capture.steps import Steps
from argand.errors import UnsupportedError


class SizeTracer(OpTracer):
    builds_values = suggests_fallback = False

    def __init__(self, steps: Steps, weight_names: Mapping[int, str]) -> None:
        super().__init__(steps, weight_names)
        self.doubts: dict[Location, str] = {}
        """The ops that may accept more sizes than their constraints say."""
        self._inferred: dict[str, Inferred] = {}
        self._positions = Positions(self.builder)
        self._serial = itertools.count()
        self._fixings: list[Predicate] = []

    def argument(self, name: str, dtype: torch.dtype, shape: Sequence[Size | int]) -> View:
        try:
            return super().argument(name, dtype, shape)
        except UnsupportedError:
            return super().argument(name, torch.float32, shape)

    def unknown(self, dtype: torch.dtype, shape: Sequence[Size | int]) -> Value:
        """A tensor of whose values nothing is known."""
        element = self.argument(f"<unknown {next(self._serial)}>", dtype, []).read()
        return self.builder.expand(element, shape)

    def count(self) -> Size:
        """A size that depends on data."""
        size = self.builder.bind(self.unknown(torch.int64, []), "count", False, "a count")
        self.examples.learn(size, None)
        return size

    def foresee(self, arguments: Any) -> None:
        """Notes the dynamic ints that a function of PyTorch's is about to be given."""
        leaves = internals.flatten_arguments(arguments)[0]
        nodes = [node for x in leaves if (node := node_of(x)) and node.pytype is int]
        fixings = [is_equal(node.term, node.example) for node in nodes if node.example is not None]
        self._fixings = [fixing for fixing in fixings if not self.builder.proves(fixing)]

    def dispatch(self, op: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        # Where an op takes only a plain int, that is fixed before the op arrives.
        if any(map(self.builder.proves, self._fixings)):
            self.doubts.setdefault(self.steps.location, str(op))
        self._fixings = []
        if (
            torch.Tag.inplace_view in op.tags
            and not functional_form(op)
            and str(op) not in aten.TABLE
        ):
            self.steps.fail(str(op))
        # Attention has a row only without dropout, which has no bearing on sizes.
        names = [parameter.name for parameter in internals.schema(op).arguments]
        args = [0.0 if name == "dropout_p" else x for name, x in zip(names, args, strict=False)]
        return super().dispatch(op, args, kwargs)

    def _build(
        self, op: Any, leaves: Sequence[Any], structure: Any, rehearsal: Rehearsal
    ) -> Sequence[View | None]:
        examples, result = rehearsal.operands, rehearsal.result
        results = internals.tree_flatten(result)[0]
        shapes = by_rule(self, self._needs(op), op, leaves, structure, len(results))
        values: Sequence[Value | None] | None = None
        if shapes is None:
            values = self._by_row(op, leaves, structure, examples, result)
        if values is None:
            if shapes is None and torch.Tag.pointwise in op.tags:
                shapes = [self._broadcast(op, leaves)] * len(results)
            elif shapes is None:
                shapes = self._by_inference(op, leaves, structure, examples)
            values = [
                self.unknown(x.dtype, shape) if isinstance(x, torch.Tensor) else None
                for x, shape in zip(results, shapes, strict=True)
            ]
        views = [View.of_result(x, is_contiguous=True) if x else None for x in values]
        if isinstance(result, torch.Tensor) and views[0]:
            operands = [
                self.view_of(x) if isinstance(x, torch.Tensor) else as_sizes(self, x)
                for x in leaves
            ]
            args, kwargs = internals.tree_unflatten(operands, structure)
            self._positions.check(
                op, args, internals.tree_unflatten(examples, structure)[0], views[0]
            )
            self._positions.follow(op, args, kwargs, views[0], result)
        return views

    def _needs(self, op: Any) -> Needs:
        return Needs(self.numbers, internals.op_name(op))

    def _broadcast(self, op: Any, leaves: Sequence[Any]) -> Shape:
        needs = self._needs(op)
        shapes = [self.view_of(x).shape for x in leaves if isinstance(x, torch.Tensor)]
        shape = needs.broadcast([], *shapes)
        return needs.same(shape, shapes[0]) if needs.name.endswith("_") else shape

    def _by_row(
        self, op: Any, leaves: Sequence[Any], structure: Any, examples: Sequence[Any], result: Any
    ) -> Sequence[Value | None] | None:
        try:
            row = aten.find_row(op)
            operands = [self.operand(x) for x in leaves]
            values = Call(
                self.builder, op, row, operands, structure, examples, result, self.examples
            ).pieces()
        except UnsupportedError:
            return None
        if row.in_place:
            self._needs(op).same(values[0].shape, operands[0].shape)
        return values

    def _by_inference(
        self, op: Any, leaves: Sequence[Any], structure: Any, examples: Sequence[Any]
    ) -> Sequence[Shape]:
        question = Question.about(self, op, leaves, structure, examples)
        if question.key not in self._inferred:
            with self.running_fakes():
                self._inferred[question.key] = infer(question.trials, question.example)
        rule = self._inferred[question.key]
        if rule.refused:
            self.doubts.setdefault(self.steps.location, str(op))
        return self._apply(rule, question.sizes)

    def _apply(self, rule: Inferred, sizes: Sequence[Size]) -> list[Shape]:
        numbers = dict(zip(rule.symbols, map(self.numbers.size, sizes), strict=True))
        for condition in rule.conditions:
            expects(evaluate(condition, numbers))

        def size(formula: Any) -> Size:
            for symbol in formula.free_symbols - numbers.keys():
                numbers[symbol] = self.numbers.size(self.count())
            return as_size(as_sizes(self, evaluate(formula, numbers)))

        return [list(map(size, shape)) for shape in rule.shapes]
