"""Walks an FX graph and builds the same function with the native builder.

Sizes come from the builder alone. A number in the graph is read from its sympy expression and not
from the nodes that compute it, since export takes a size from any tensor that it believes has it.
Each such belief is then checked against the builder's size, and is a constraint unless proved.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.fx import Node

from argand import torch_internals as internals
from argand._native import Builder, Module, Predicate, Size, Value
from argand.capture import aten
from argand.capture.aliasing import Aliases
from argand.capture.location import Location, is_user_file
from argand.capture.sizes import Sizes
from argand.capture.trace import Argument, Guard, Trace
from argand.errors import Error, UnsupportedError
from argand.interface import size_as_shape

_QUERIES = {
    f"aten.{name}" for name in ("sym_size", "sym_numel", "promote_types", "result_type", "can_cast")
}


class Importer:
    def __init__(self, after_step: Callable[[Builder, Location], None] | None = None) -> None:
        """`after_step` is called after each op and guard."""
        self.builder = Builder()
        self.sizes = Sizes()
        self.values: dict[Node, Any] = {}  # a Value, or a list of them
        self._after_step = after_step
        self._aliases = Aliases()
        self._waiting: list[Guard] = []
        self._refusals: dict[str, None] = {}
        self._names: set[str] = set()

    def run(self, trace: Trace) -> Module:
        for symbol, name in trace.symbols.items():
            self.sizes.symbols[symbol] = Size.symbol(name)
        for node, argument in trace.inputs.items():
            self.add_argument(node, argument)
        for node, weight in trace.weights.items():
            self.add_argument(node, Argument.static(weight.name, weight.tensor))
        for guard in trace.guards:
            self.add_guard(guard)
        self._visit_graph(trace.graph)

        results = [self._result(result) for result in trace.results]
        for guard in self._waiting:
            # What is left is about strides or data. Kernels take any strides, if the model does.
            if is_user_file(guard.location.file):
                self.refuse("a condition that depends on data or on strides", guard.location)
        self.raise_refusals()
        return self.builder.finish(results)

    def add_argument(self, node: Node, argument: Argument) -> None:
        name = argument.name
        while name in self._names:  # A parameter may be called the same as an input.
            name = f"self.{name}"
        self._names.add(name)
        shape = [self.sizes.integer(size) for size in argument.shape]
        try:
            self.values[node] = self.builder.argument(name, aten.dtype_name(argument.dtype), shape)
        except UnsupportedError as error:
            raise UnsupportedError(f"argument '{name}': {error}") from None
        self._aliases.add_argument(node, name)

    def add_guard(self, guard: Guard) -> None:
        """Makes the guard a constraint, as soon as its symbols have a meaning."""
        if not self.sizes.knows(guard.condition):
            self._waiting.append(guard)
            return
        self._locate(guard.location)
        try:
            self.builder.require(self.sizes.condition(guard.condition))
        except UnsupportedError as error:
            self.refuse(str(error), guard.location)
        self._end_step(guard.location)

    def refuse(self, what: str, location: Location) -> None:
        """Notes something unsupported and goes on, so that one error can list everything."""
        self._refusals[f"{what} ({location})"] = None

    def raise_refusals(self) -> None:
        if self._refusals:
            raise UnsupportedError("\n  ".join(["Argand does not support:", *self._refusals]))

    def build(self, node: Node, example: Any) -> Any:
        """Builds the node's op, whose result in the example call is like `example`."""
        location = Location.of_node(node)
        self._locate(location)
        try:
            row = aten.find_row(node.target)
            operands = {source: self._operand(source) for source in node.all_input_nodes}
            args, kwargs = torch.fx.map_arg((node.args, node.kwargs), operands.get)
            examples = [(value, source.meta.get("val")) for source, value in operands.items()]
            result = row.apply(aten.Op(self.builder, example, examples), node.target, args, kwargs)
            self._aliases.add_op(node, row, example, location)
        except Error as error:
            # After a refusal some sizes are made up, so their errors mean nothing.
            if isinstance(error, UnsupportedError):
                self.refuse(_name(node) + (f": {error}" if error.args else ""), location)
            elif not self._refusals:
                raise
            result = internals.tree_map(self._stand_in, example)
        self.values[node] = result
        return result

    def _visit_graph(self, graph: torch.fx.Graph) -> None:
        for node in graph.nodes:
            if node.op == "call_function":
                self.visit(node)

    def visit(self, node: Node) -> None:
        example = node.meta.get("val")
        if region := internals.region(node):
            self._inline(node, *region)
        elif node.target is operator.getitem:
            self._pick(node, *node.args)
        elif not _is_metadata(node):
            result = self.build(node, example)
            if not self._refusals:
                self._reconcile(result, example)
            self._end_step(Location.of_node(node))
            waiting, self._waiting = self._waiting, []
            for guard in waiting:
                self.add_guard(guard)

    def _inline(self, node: Node, body: Node, operands: Sequence[Any], autocasts: bool) -> None:
        graph = operator.attrgetter(str(body.target))(node.graph.owning_module).graph
        if autocasts:
            first = next((n for n in graph.nodes if n.op == "call_function"), node)
            self.refuse("a region with autocast enabled", Location.of_node(first))
        for parameter, operand in zip(graph.find_nodes(op="placeholder"), operands, strict=True):
            if operand in self.values:
                self.values[parameter] = self.values[operand]
                self._aliases.add_synonym(parameter, operand)
        self._visit_graph(graph)
        self.values[node] = internals.tree_flatten(graph.output_node().args[0])[0]

    def _pick(self, node: Node, source: Any, index: Any) -> None:
        item = self.values[source][index]
        if isinstance(item, Node):  # the result of a region
            source, item = item, self.values.get(item)
        if item is not None:
            self.values[node] = item
            self._aliases.add_synonym(node, source)

    def _operand(self, node: Node) -> Any:
        number = node.meta.get("val")
        if isinstance(number, bool | int | float):
            return number
        if internals.is_symbolic(number):
            expr = internals.expression(number)
            if isinstance(number, torch.SymInt):
                return self.sizes.integer(expr)
            if isinstance(number, torch.SymBool):
                return self.sizes.condition(expr)
            return self.sizes.real(expr, self.builder)
        self._aliases.check_read(node)
        return self.values.get(node)

    def _result(self, result: Any) -> Any:
        try:
            value = self._operand(result) if isinstance(result, Node) else result
        except UnsupportedError as error:
            return self.refuse(f"returning {error}", Location.of_node(result))
        if isinstance(value, int):
            value = Size(value)
        if isinstance(value, Size):
            return self.builder.expand(self.builder.constant(0, "int64"), size_as_shape(value))
        return value

    def _reconcile(self, result: Any, example: Any) -> None:
        """Checks PyTorch's idea of a result's sizes. A new symbol means the builder's size."""
        if isinstance(result, list):
            for pair in zip(result, example, strict=True):
                self._reconcile(*pair)
        elif result is not None:
            for size, believed in zip(result.shape, example.shape, strict=True):
                expr = internals.expression(believed)
                if expr.is_Symbol:
                    self.sizes.symbols.setdefault(expr, size)
                self.builder.require(Predicate.compare(size, "==", self.sizes.integer(expr)))

    def _stand_in(self, example: object) -> Value | None:
        """Takes the place of a refused result, so that the ops after it can be tried."""
        if not isinstance(example, torch.Tensor):
            return None
        try:
            zero = self.builder.constant(0, aten.dtype_name(example.dtype))
        except UnsupportedError:
            zero = self.builder.constant(0, "float32")
        sizes = map(internals.example_value, example.shape)
        return self.builder.expand(zero, [1 if size is None else size for size in sizes])

    def _locate(self, location: Location) -> None:
        self.builder.locate(location.file, location.line, location.text)

    def _end_step(self, location: Location) -> None:
        if self._after_step:
            self._after_step(self.builder, location)


def _name(node: Node) -> str:
    if internals.is_op(node.target):
        return str(node.target)
    return str(getattr(node.target, "__name__", node.target))


def _is_metadata(node: Node) -> bool:
    """Whether the node only computes from sizes and dtypes. Its users need nothing built."""
    if internals.is_op(node.target):
        return str(node.target.overloadpacket) in _QUERIES
    number = node.meta.get("val")
    return internals.is_symbolic(number) or isinstance(number, int | float)
