"""Runs a model under `torch.export`, in a way that ties no size to the example.

Stock export works out each op's sizes itself. On the way it asks questions, such as whether a size
is 1 or a slice is in bounds, and keeps the example's answers as guards. Those cannot just be
dropped afterwards: they may have settled a later branch in the user's code, or given it a size,
unrecorded.

So here no op ever sees a symbol. Each runs on tensors with the example's sizes, which gives its
dtype and eager's errors. A throwaway import then gives its sizes by Argand's own rule, and the
model sees those: an integer where a size is static, and otherwise a symbol that stands for the
builder's `Size`. What guards remain are the model's own questions, and all are kept.
"""

import functools
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import sympy
import torch
from torch.fx import Node
from torch.overrides import TorchFunctionMode

from argand import torch_internals as internals
from argand._native import Size, Value
from argand.capture import effects
from argand.capture.dims import Dimension
from argand.capture.importer import Importer
from argand.capture.location import Location
from argand.capture.trace import Argument, Guard, Trace, user_inputs, user_outputs, weights
from argand.errors import Error, UnsupportedError
from argand.interface import Inputs, Outputs

_EXPORT_LOCK = threading.RLock()  # Export patches global state.

# A call's tensors may be laid out in any way, so the example's answers to these mean nothing.
_LAYOUT_QUERIES = {
    torch.Tensor.stride,
    torch.Tensor.storage_offset,
    torch.Tensor.data_ptr,
    torch.Tensor.dim_order,
    torch.Tensor.is_contiguous,
    torch.Tensor.is_conj,
    torch.Tensor.is_neg,
    torch.is_conj,
    torch.is_neg,
}


def trace_model(
    model: Callable[..., Any],
    inputs: Inputs,
    examples: Sequence[torch.Tensor],
    arguments: Sequence[Argument],
    dimensions: Sequence[Dimension],
) -> tuple[Trace, Outputs]:
    tracer = _Tracer(arguments, dimensions)
    root = _Root(model, inputs, tracer)
    # New tensors, so that export can draw nothing from the examples' strides or identity.
    blanks = tuple(
        torch.empty_strided(x.shape, [0] * x.ndim, dtype=x.dtype, device=x.device) for x in examples
    )
    try:
        with _EXPORT_LOCK:
            program = internals.export(root, blanks)
    except Error:
        raise
    except Exception as error:
        raise Error(f"tracing the model failed with {type(error).__name__}: {error}") from error

    trace = Trace(
        graph=program.graph,
        inputs=dict(zip(user_inputs(program), arguments, strict=True)),
        weights=weights(program, prefix="model."),
        symbols={dimension.symbol: dimension.name for dimension in dimensions},
        guards=tracer.guards,
        results=user_outputs(program),
    )
    return trace, tracer.outputs


class _Root(torch.nn.Module):
    """What export is given: a module with flat inputs and outputs, that owns the model."""

    def __init__(self, model: Callable[..., Any], inputs: Inputs, tracer: "_Tracer") -> None:
        super().__init__()
        owner = getattr(model, "__self__", None)
        self.model = owner if isinstance(owner, torch.nn.Module) else model
        self._call = functools.partial(tracer.call, model, inputs)

    def forward(self, *tensors: torch.Tensor) -> list[object]:
        return self._call(self.model, tensors)


class _Tracer(TorchFunctionMode):
    def __init__(self, arguments: Sequence[Argument], dimensions: Sequence[Dimension]) -> None:
        super().__init__()
        self.importer = Importer()
        self.importer.sizes.symbols = {d.symbol: Size.symbol(d.name) for d in dimensions}
        self.guards = [guard for dimension in dimensions for guard in dimension.guards()]
        self.outputs: Outputs
        self._arguments = arguments
        self._environment = internals.SizeEnvironment()
        self._dynamic_sizes: list[tuple[Size, torch.SymInt]] = []
        self._weight_names: dict[Node | int, str] = {}  # by placeholder, or by a constant's id
        self._recorder: internals.OpRecorder

    def call(
        self,
        model: Callable[..., Any],
        inputs: Inputs,
        owner: object,
        tensors: Sequence[torch.Tensor],
    ) -> list[object]:
        """Calls the model on export's static tensors, made dynamic, and flattens its result."""
        self._recorder = internals.OpRecorder(self._record)
        for name, weight in effects.tensors_of(owner).items():
            key = self._recorder.node_of(weight) if internals.is_fake(weight) else id(weight)
            self._weight_names[key] = name
        for tensor, argument in zip(tensors, self._arguments, strict=True):
            self.importer.add_argument(self._recorder.node_of(tensor), argument)
        for guard in self.guards:
            self.importer.add_guard(guard)

        computed: list[object] = []
        with self._recorder, self._environment.reporting_to(self._add_guard):
            tensors = [torch.ops.aten.alias.default(tensor) for tensor in tensors]
            args, kwargs = inputs.unflatten(tensors)
            try:
                with effects.forbid_assignments(owner), self:
                    result = model(*args, **kwargs)
            finally:
                self._catch_up()
                self.importer.raise_refusals()  # If the model failed, these are the likely cause.
        effects.check_containers(inputs, tensors, args, kwargs)
        self.outputs = Outputs(result, computed)
        _check_devices(tensors, computed)
        return computed

    def __torch_function__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        # Only the model's own calls matter, not those inside an op such as `torch.cond`.
        if torch.compiler.is_dynamo_compiling() or self._recorder.is_busy:
            return func(*args, **(kwargs or {}))
        if func is torch.Tensor.contiguous:  # It would leave no node if the example is contiguous.
            func = torch.ops.aten.contiguous.default
        elif func == torch.Tensor.data.__get__:  # type: ignore[attr-defined]
            func = torch.ops.aten.detach.default
        elif func == torch.Tensor.data.__set__:  # type: ignore[attr-defined]
            self.importer.refuse("assigning to Tensor.data", Location.of_caller())
            return None
        elif func in _LAYOUT_QUERIES:
            what = f"Tensor.{func.__name__}, whose answer may differ at each call"
            self.importer.refuse(what, Location.of_caller())
        try:
            return func(*args, **(kwargs or {}))
        finally:
            self._catch_up()  # while the user's line is on the stack

    def _record(self, op: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        with self._environment.reporting_to(None):
            node = self._recorder.add_node(op, args, kwargs)
            Location.of_caller().attach(node)
            self._catch_up()
            self._add_weights(node)

            example_args, example_kwargs = internals.tree_map(_at_example, (args, kwargs))
            example = op(*example_args, **example_kwargs)
            value = self.importer.build(node, example)
            if internals.schema(op).is_mutable and example is example_args[0]:
                result = args[0]
            else:
                result = internals.tree_map(self._with_sizes, example, value)
            self._recorder.set_result(node, result)
            return result

    def _catch_up(self) -> None:
        """Imports the nodes that export has recorded itself, such as `item` or a `cond`."""
        for node in self._recorder.take_other_nodes():
            if node.op == "call_function" and not internals.marks_region(node):
                self._add_weights(node)
                Location.of_caller().attach(node)
                self.importer.visit(node)

    def _add_weights(self, node: Node) -> None:
        for operand in node.all_input_nodes:
            tensor: Any = operand.meta.get("val")
            is_weight = operand.op != "call_function" and isinstance(tensor, torch.Tensor)
            if is_weight and operand not in self.importer.values:
                key = operand if operand.op == "placeholder" else id(tensor)
                name = self._weight_names.get(key, str(operand.target))
                self.importer.add_argument(operand, Argument.static(name, tensor))

    def _with_sizes(self, example: torch.Tensor, value: Value) -> torch.Tensor:
        if any(map(internals.is_symbolic, example.shape)):  # sizes from data
            return example
        shape = [self._size(*axis) for axis in zip(value.shape, example.shape, strict=True)]
        return torch.empty(shape, dtype=example.dtype, device=example.device)

    def _size(self, size: Size, example: int) -> int | torch.SymInt:
        if size.constant is not None:
            return example
        for known, symbol in self._dynamic_sizes:
            if (size - known).constant == 0:
                return symbol
        symbol = self._environment.new_size(example)
        self._dynamic_sizes.append((size, symbol))
        self.importer.sizes.symbols[internals.expression(symbol)] = size
        return symbol

    def _add_guard(self, condition: Any) -> None:
        conditions = [condition]
        try:
            self.importer.sizes.condition(condition)
        except UnsupportedError:  # such as `math.sqrt(n)`: only the example's sizes are sure to do
            examples = self._environment.examples
            conditions = [sympy.Eq(s, examples[s]) for s in sorted(condition.free_symbols, key=str)]
        for condition in conditions:
            self.guards.append(Guard(condition, Location.of_caller()))
            self.importer.add_guard(self.guards[-1])


def _at_example(x: Any) -> Any:
    if isinstance(x, torch.Tensor):
        return torch.empty([_at_example(size) for size in x.shape], dtype=x.dtype, device=x.device)
    value = internals.example_value(x)
    if value is not None:
        return value
    return 1.0 if isinstance(x, torch.SymFloat) else x  # It comes from data, which is refused.


def _check_devices(inputs: Sequence[torch.Tensor], results: Sequence[object]) -> None:
    """A program puts every result on one device, which is its inputs' if it has any."""
    outputs = [result for result in results if isinstance(result, torch.Tensor)]
    devices = {tensor.device for tensor in inputs or outputs[:1]}
    for output in outputs:
        if output.device not in devices:
            raise UnsupportedError(
                f"the model puts a result on device {output.device}, but all of a program's "
                f"tensors are on one device, here {(inputs or outputs)[0].device}"
            )
