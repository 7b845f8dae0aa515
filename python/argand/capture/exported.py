"""Runs an `ExportedProgram` as a model to be traced, and leaves it as it was.

Its guards are all kept, even those that arose inside an op: export may have used one to settle a
branch in the user's code, and keeps no record of that. So the program accepts what `.module()`
does.
"""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
from torch.export import ExportedProgram
from torch.export.graph_signature import InputKind, OutputKind
from torch.fx import Node

from argand import torch_internals as internals
from argand.capture.dims import Argument, Dimension, symbol_name
from argand.capture.expressions import evaluate, parse_guard
from argand.capture.graphs import GraphSizes, interpret
from argand.capture.location import Location, is_user_file
from argand.capture.numbers import expects
from argand.capture.ops import OpTracer
from argand.errors import ShapeError, UnsupportedError
from argand.interface import Inputs, bind, named_leaves
from argand.torch_internals import DimSpec
from argand.weights import EXPORTED_LITERAL, State

_EXPORT = Location("torch.export", text="assumed when the program was exported")
_WEIGHTS = (InputKind.PARAMETER, InputKind.BUFFER, InputKind.CONSTANT_TENSOR)
_MUTATIONS = {
    OutputKind.USER_INPUT_MUTATION: InputKind.USER_INPUT,
    OutputKind.BUFFER_MUTATION: InputKind.BUFFER,
    OutputKind.PARAMETER_MUTATION: InputKind.PARAMETER,
}


class Exported:
    def __init__(self, program: ExportedProgram) -> None:
        self._program = program
        self._outputs = program.graph_signature.output_specs
        for output in self._outputs:
            if output.kind not in (OutputKind.USER_OUTPUT, OutputKind.TOKEN, *_MUTATIONS):
                raise UnsupportedError(f"the exported program has a {output.kind.name} output")
        self._placeholders: dict[tuple[InputKind, str | None], Node] = {}
        self._weights: dict[Node, Any] = {}
        self.weight_names: dict[int, str] = {}
        self._nodes = list(self._read_placeholders())

        symbolic = [node.meta.get("val") for node in self._nodes]
        examples = [_hint(x) if isinstance(x, torch.SymInt) else x for x in symbolic]
        args, kwargs = internals.tree_unflatten(examples, program.call_spec.in_spec)
        signature = _signature(program, len(args), list(kwargs))
        items = bind(signature, args, kwargs).items()
        names = [name for item in items for name, _ in named_leaves(*item)]
        self._symbolic = {
            name: x
            for name, x in zip(names, symbolic, strict=True)
            if isinstance(x, torch.Tensor | torch.SymInt)
        }
        self.inputs = Inputs.of_example(signature, args, kwargs, numbers=self._symbolic)

        self._symbols: dict[Any, Dimension] = {}
        self._ties: list[tuple[str, Any]] = []  # ints whose symbol is some other argument's
        self.dimensions: list[Dimension] = []
        self._dynamic = [
            size
            for x in self._symbolic.values()
            for size in _sizes(x)
            if internals.is_symbolic(size)
        ]
        self._name_symbols()
        sizes = {symbol: dimension.symbol for symbol, dimension in self._symbols.items()}
        self.arguments = [
            Argument(name, x, [evaluate(internals.expression(n), sizes) for n in x.shape])
            if isinstance(x, torch.Tensor)
            else Argument(name, _hint(x))
            for name, x in self._symbolic.items()
        ]

    @property
    def state(self) -> State:
        """Under the names that the exported module had. Export names a literal too."""
        program = self._program
        held = {k: x for k, x in program.constants.items() if not EXPORTED_LITERAL.search(k)}
        buffers = program.graph_signature.non_persistent_buffers
        saved = program.state_dict.keys() - set(buffers)
        return State({**held, **program.state_dict}, saved, {*saved, *buffers})

    def run(self, tracer: OpTracer, values: list[Any]) -> Any:
        by_name = dict(zip(self.inputs.names, values, strict=True))
        for holds, location in self._guards(tracer, by_name):
            if not expects(holds):
                raise ShapeError(f"the exported program's example breaks its guard ({location})")

        rest = iter(values)
        known = dict(self._weights)
        for placeholder in self._nodes:
            example = placeholder.meta.get("val")
            varies = isinstance(example, torch.Tensor | torch.SymInt)
            known[placeholder] = next(rest) if varies else example
        sizes = GraphSizes({s: dimension.symbol for s, dimension in self._symbols.items()})
        results = self._write_back(interpret(tracer, self._program.graph, known, sizes), known)
        return internals.tree_unflatten(results, self._program.call_spec.out_spec)

    def _write_back(self, outputs: Sequence[Any], known: Mapping[Node, Any]) -> list[Any]:
        """A decomposed graph returns what it would write. Writes that, and returns the rest."""
        results, writes, inputs = [], [], {}
        for spec, value in zip(self._outputs, outputs, strict=True):
            if spec.kind is OutputKind.USER_OUTPUT:
                results.append(value)
            if spec.kind not in _MUTATIONS:
                continue
            target = known[self._placeholders[_MUTATIONS[spec.kind], spec.target]]
            writes.append((target, value.clone()))
            if spec.kind is OutputKind.USER_INPUT_MUTATION:
                inputs[id(value)] = target
        if not writes:
            return results
        # Every output is a value from before the writes, even one that is a view of a target.
        results = [
            inputs[id(x)] if id(x) in inputs else x.clone() if isinstance(x, torch.Tensor) else x
            for x in results
        ]
        for target, value in writes:
            target.copy_(value)
        return results

    def _read_placeholders(self) -> Iterator[Node]:
        """Notes the weights, and yields the user's inputs."""
        program = self._program
        placeholders = program.graph.find_nodes(op="placeholder")
        for node, spec in zip(placeholders, program.graph_signature.input_specs, strict=True):
            name = spec.target or node.name
            self._placeholders[spec.kind, name] = node
            if spec.kind is InputKind.USER_INPUT:
                yield node
            elif spec.kind is InputKind.TOKEN:  # It only keeps effects in the graph's order.
                self._weights[node] = None
            elif node.users or any(output.target == name for output in self._outputs):
                tensor = program.state_dict.get(name, program.constants.get(name))
                if spec.kind not in _WEIGHTS or not isinstance(tensor, torch.Tensor):
                    raise UnsupportedError(f"the model uses '{name}', which is not a tensor")
                self._weights[node] = tensor
                self.weight_names[id(tensor)] = name

    def _name_symbols(self) -> None:
        given = internals.dim_names(self._dynamic[0]) if self._dynamic else {}

        def add(wanted: str, example: int, argument: str, axis: int | None) -> Dimension:
            name = symbol_name(wanted, [dimension.name for dimension in self.dimensions])
            self.dimensions.append(Dimension(name, DimSpec(), example, argument, axis))
            return self.dimensions[-1]

        for name, x in self._symbolic.items():
            for axis, size in enumerate(x.shape if isinstance(x, torch.Tensor) else ()):
                expr = internals.expression(size)
                for symbol in expr.free_symbols - self._symbols.keys():
                    offset, next_size = (int(expr.subs(symbol, value)) for value in (0, 1))
                    example = (_hint(size) - offset) // (next_size - offset)
                    wanted = given.get(symbol, f"{name}_{axis}")
                    self._symbols[symbol] = add(wanted, example, name, axis)
        for name, x in self._symbolic.items():
            if isinstance(x, torch.SymInt):
                expr, dimension = internals.expression(x), add(name, _hint(x), name, None)
                if expr.is_Symbol and expr not in self._symbols:
                    self._symbols[expr] = dimension
                else:
                    self._ties.append((name, expr))

    def _guards(
        self, tracer: OpTracer, values: Mapping[str, Any]
    ) -> Iterator[tuple[Any, Location]]:
        steps = tracer.steps
        steps.origin = _EXPORT
        symbols = {
            s: tracer.numbers.size(dimension.symbol) for s, dimension in self._symbols.items()
        }
        for name, expr in self._ties:
            yield values[name] == evaluate(expr, symbols), _EXPORT
        for expr, low, high in internals.size_ranges(self._program):
            if expr.free_symbols <= symbols.keys():
                # Export starts a range at 2 to keep 0 and 1 from being special, not to forbid them.
                if low is not None:
                    yield evaluate(expr, symbols) >= (low if low > 2 else min(low, 0)), _EXPORT
                if high is not None:
                    yield evaluate(expr, symbols) <= high, _EXPORT

        traced = internals.traced_guards(self._dynamic[0]) if self._dynamic else []
        if traced is None:
            for code in internals.saved_guards(self._program):
                yield parse_guard(code, values), _EXPORT
        for condition, file, line in traced or ():
            steps.origin = Location.at(file, line) if is_user_file(file) else _EXPORT
            # The graph asserts what depends on data. Kernels take any strides, if the model does.
            if condition.free_symbols <= symbols.keys():
                yield evaluate(condition, symbols), steps.origin
            elif is_user_file(file):
                steps.refuse("a condition that depends on data or on strides")


def _sizes(x: torch.Tensor | torch.SymInt) -> Sequence[Any]:
    return x.shape if isinstance(x, torch.Tensor) else [x]


def _hint(size: Any) -> int:
    example = internals.example_value(size)
    if example is None:
        raise UnsupportedError("the exported program has an input whose size has no example")
    return int(example)


def _signature(program: ExportedProgram, count: int, keywords: list[str]) -> inspect.Signature:
    recorded = program.module_call_graph[0].signature if program.module_call_graph else None
    names = (recorded and recorded.forward_arg_names) or [f"args_{i}" for i in range(count)]
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    return inspect.Signature(
        [inspect.Parameter(name, kind) for name in names[:count]]
        + [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in keywords]
    )
