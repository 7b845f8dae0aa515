"""Runs a graph of ATen ops that PyTorch has traced, as a model to be traced again."""

import functools
import operator
from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch.fx import Graph, Node

from argand import torch_internals as internals
from argand._native import Size
from argand.capture import fused
from argand.capture.fallback import FallbackTracer
from argand.capture.location import Location
from argand.capture.numbers import node_of, rewrap
from argand.capture.ops import OpTracer

# By the name of the class in sympy.
_INTEGER_OPERATIONS: dict[str, Callable[[Size, Size], Size]] = {
    "Add": operator.add,
    "Mul": operator.mul,
    "FloorDiv": operator.floordiv,
    "CleanDiv": operator.floordiv,
    "Mod": operator.mod,
    "PythonMod": operator.mod,
    "Min": Size.min,
    "Max": Size.max,
}
_POWERS = ("Pow", "PowByNatural")


class GraphSizes:
    """What PyTorch's expressions for a graph's sizes are in the program."""

    def __init__(self, symbols: Mapping[Any, Size]) -> None:
        self._known: dict[object, Size] = dict(symbols)

    def find(self, expr: Any) -> Size | None:
        """None if it has an unknown symbol, or goes through floats."""
        if (size := self._known.get(expr)) is not None:
            return size
        if expr.is_Integer:
            return Size(int(expr))
        kind, parts = type(expr).__name__, expr.args
        if kind in _POWERS and parts[1].is_Integer and parts[1] > 0:
            kind, parts = "Mul", [parts[0]] * int(parts[1])
        if kind not in _INTEGER_OPERATIONS:
            return None
        sizes = [size for part in parts if (size := self.find(part)) is not None]
        if len(sizes) < len(parts):
            return None
        size = self._known[expr] = functools.reduce(_INTEGER_OPERATIONS[kind], sizes)
        return size

    def learn(self, expr: Any, size: Size) -> None:
        if self.find(expr) is None:
            self._known[expr] = size

    def shape(self, traced: Any) -> list[Size | int | None] | None:
        """Of a tensor that PyTorch has traced. None for anything else."""
        if not isinstance(traced, torch.Tensor):
            return None
        return [n if type(n) is int else self.find(internals.expression(n)) for n in traced.shape]

    def match(self, traced: Any, result: Any) -> None:
        """Learns the sizes that first appear in a result, as those from data do."""
        if isinstance(traced, torch.Tensor) and isinstance(result, torch.Tensor):
            traced, result = traced.shape, result.shape
        if isinstance(traced, tuple | list) and isinstance(result, tuple | list):
            for pair in zip(traced, result, strict=False):
                self.match(*pair)
        elif isinstance(traced, torch.SymInt) and (node := node_of(result)):
            self.learn(internals.expression(traced), node.numbers.arithmetic.integer(node.term))


def interpret(tracer: OpTracer, graph: Graph, known: dict[Node, Any], sizes: GraphSizes) -> Any:
    """`known` has the values of the placeholders."""

    def read(arguments: Any) -> Any:
        return torch.fx.map_arg(arguments, known.__getitem__)

    def call(target: Any, args: Any, kwargs: Any, traced: Any) -> Any:
        if not isinstance(tracer, FallbackTracer):  # No other needs PyTorch's sizes.
            return rewrap(target(*read(args), **read(kwargs)))
        shapes = [sizes.shape(x) for x in internals.tree_flatten(traced)[0]]
        tracer.expected = shapes if internals.is_op(target) else None
        result = rewrap(target(*read(args), **read(kwargs)))
        tracer.expected = None
        sizes.match(traced, result)
        return result

    for node in graph.nodes:
        tracer.steps.origin = Location.of_node(node)
        traced = node.meta.get("val")
        if node.op == "get_attr":
            known[node] = operator.attrgetter(str(node.target))(graph.owning_module)
        elif region := internals.region(node):
            body, operands, context = region
            inner = known[body].graph
            parameters = zip(inner.find_nodes(op="placeholder"), read(operands), strict=True)
            with context():
                known[node] = interpret(tracer, inner, dict(parameters), sizes)
        elif internals.has_effects(node):
            token, op, *args = node.args
            results = call(op, args, node.kwargs, traced and traced[1:])
            known[node] = (read(token), *(results if isinstance(results, tuple) else [results]))
        elif node.op == "call_function":
            known[node] = call(fused.target_of(node), node.args, node.kwargs, traced)
    return read(graph.output_node().args[0])
