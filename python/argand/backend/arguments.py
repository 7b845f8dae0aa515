"""The arguments of a region's program, and its symbols.

PyTorch passes each symbol as an int, and an axis may be any expression in them. In a program, an
axis binds each symbol. So those that no tensor has as an axis become the axes of an empty one, and
an axis that the symbols cannot express is a symbol of its own. Only an int that may be negative is
passed as a number.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch.fx import Node

from argand import torch_internals as internals
from argand._native import Predicate, Size
from argand.backend.layouts import Layout
from argand.backend.nodes import traced
from argand.capture.dims import Argument, Dimension, symbol_name
from argand.capture.graphs import GraphSizes
from argand.capture.location import Location
from argand.capture.ops import OpTracer
from argand.torch_internals import DimSpec, aot

_DYNAMO = Location("torch.compile", text="guarded by Dynamo")
_SIZES = "sizes"
_ANY = DimSpec()


class Arguments:
    def __init__(self, inputs: Sequence[Node], device: torch.device) -> None:
        self._inputs, self._device = inputs, device
        self.sizes = GraphSizes({})
        self.declared: list[Argument] = []
        self.dimensions: list[Dimension] = []
        self.passed: list[Node] = []
        """What `operands` takes. It may also have ints that are not among the inputs."""
        self._conversions: list[tuple[int, Callable[[Any], Any]]] = []
        self._layouts: dict[Node, Layout] = {}
        self._names: list[str] = []
        self._without_example: list[Size] = []

        tensors = [node for node in inputs if isinstance(traced(node), torch.Tensor)]
        axes = [size for node in tensors for size in traced(node).shape]
        self._dynamic = [n for n in (*axes, *map(traced, inputs)) if isinstance(n, torch.SymInt)]
        for size in axes:
            if internals.expression(size).is_Symbol:
                self._size(size)
        loose = [node for node in self._loose_symbols() if self._is_new(traced(node))]
        shape = [Size(0), *(self._size(traced(node)) for node in loose)]
        for node in tensors:
            self._declare_tensor(node)
        for node in inputs:
            if internals.is_symbolic(x := traced(node)) and self._is_new(x):
                kind = float if isinstance(x, torch.SymFloat) else int
                self._declare_number(node, kind, internals.example_value(x))

        self._count = len(self.passed)
        # It also tells a program with no other tensor which device it is on.
        self._has_sizes = bool(loose) or not any(traced(x).device == device for x in tensors)
        if self._has_sizes:
            self.passed += loose
            example = internals.TensorWithoutData.with_shape([0], torch.bool, device)
            self.declared.append(Argument(_SIZES, example, shape))

    def operands(self, values: Sequence[Any]) -> list[Any]:
        """The program's arguments, given the values of `passed`."""
        operands = list(values[: self._count])
        for i, convert in self._conversions:
            operands[i] = convert(operands[i])
        if self._has_sizes:
            shape = (0, *values[self._count : len(self.passed)])
            strides = (0,) * len(shape)  # Those of a contiguous tensor might overflow.
            operands.append(
                torch.empty_strided(shape, strides, dtype=torch.bool, device=self._device)
            )
        return operands

    def inputs(self, tracer: OpTracer, values: Sequence[Any]) -> list[Any]:
        """What the region's inputs are in a trace, given the program's arguments."""
        for size in self._without_example:
            tracer.examples.learn(size, None)
        given = dict(zip(self.passed[: self._count], values, strict=False))
        for node, value in given.items():
            if isinstance(traced(node), torch.SymInt):
                self.sizes.match(traced(node), value)
        self._assume_guards(tracer)

        def present(node: Node) -> Any:
            x = traced(node)
            if node in self._layouts:
                return self._layouts[node].seen(given[node])
            if isinstance(x, torch.Tensor):
                return torch.scalar_tensor(given[node], dtype=x.dtype, device="cpu")
            if node in given:
                return given[node] != 0 if isinstance(x, torch.SymBool) else given[node]
            size = self.sizes.find(internals.expression(x)) if isinstance(x, torch.SymInt) else None
            return x if size is None else tracer.numbers.size(size)

        return list(map(present, self._inputs))

    def _loose_symbols(self) -> Iterator[Node]:
        """The ints ahead of the region that are its symbols, and are never negative."""
        wanted = {s for size in self._dynamic for s in internals.expression(size).free_symbols}
        ahead = set(self._inputs)
        for node in self._inputs[0].graph.nodes if wanted else ():
            x = traced(node)
            if isinstance(x, torch.SymInt) and (symbol := internals.expression(x)) in wanted:
                least = aot.least_value(x, symbol)
                if least is not None and least >= 0 and (node.op == "placeholder" or node in ahead):
                    wanted.remove(symbol)
                    yield node

    def _is_new(self, number: Any) -> bool:
        is_int = isinstance(number, torch.SymInt)
        return not is_int or self.sizes.find(internals.expression(number)) is None

    def _name(self, wanted: str) -> str:
        self._names.append(symbol_name(wanted, self._names))
        return self._names[-1]

    def _size(self, number: Any) -> Size:
        expr = internals.expression(number)
        if (size := self.sizes.find(expr)) is not None:
            return size
        name = self._name(str(expr) if expr.is_Symbol else "size")
        size, example = Size.symbol(name), internals.example_value(number)
        self.sizes.learn(expr, size)
        if example is None:
            self._without_example.append(size)
        else:
            self.dimensions.append(Dimension(name, _ANY, example, _SIZES, 0))
        return size

    def _declare_tensor(self, node: Node) -> None:
        x = traced(node)
        if x.device != self._device:  # a CPU tensor with no axes, beside a GPU's
            kind = complex if x.is_complex() else float if x.is_floating_point() else int
            self._declare_number(node, kind, None)
            return
        layout = self._layouts[node] = Layout.of(x)
        shape = [self._size(x.shape[axis]) for axis in layout.order or range(x.ndim)]
        self._pass(node, x, layout.stored if layout else None, shape)

    def _declare_number(self, node: Node, kind: type, example: Any) -> None:
        if kind is int:
            self.dimensions.append(Dimension(self._name(node.name), _ANY, example, node.name, None))
        self._pass(node, kind(1 if example is None else example), kind)

    def _pass(self, node: Node, example: Any, convert: Any, shape: Sequence[Size] = ()) -> None:
        if convert:
            self._conversions.append((len(self.passed), convert))
        self.passed.append(node)
        self.declared.append(Argument(node.name, example, shape))

    def _assume_guards(self, tracer: OpTracer) -> None:
        """They hold at every call, and knowing so makes the kernels simpler."""
        tracer.steps.origin = _DYNAMO
        tracer.steps.locate()
        for relation in aot.guarded_relations(self._dynamic[0]) if self._dynamic else ():
            left, right = map(self.sizes.find, relation.args)
            if relation.rel_op != "!=" and left is not None and right is not None:
                tracer.builder.require(Predicate.compare(left, relation.rel_op, right))
