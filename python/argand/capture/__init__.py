"""From a PyTorch model to a function in the argand dialect.

`tracing` or `exported` makes a `Trace`. `importer` walks its graph, and the table in `aten` turns
each op into calls to the native builder.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import torch
from torch.export import ExportedProgram

from argand._native import Builder, Module
from argand.capture import dims
from argand.capture.exported import read_exported
from argand.capture.importer import Importer
from argand.capture.location import Location
from argand.capture.trace import Trace
from argand.capture.tracing import trace_model
from argand.errors import Error, ShapeError
from argand.interface import Inputs, Outputs, check_layout, common_device


@dataclass(frozen=True)
class Captured:
    module: Module  # Its arguments are the inputs' tensors, the weights, then the literals.
    inputs: Inputs
    weights: list[tuple[str, torch.Tensor]]
    literals: list[torch.Tensor]
    outputs: Outputs
    device: torch.device  # the examples', or with none, the weights' or the results'


def capture_model(
    model: Callable[..., Any],
    args: Sequence[object],
    kwargs: Mapping[str, object],
    dynamic_shapes: object,
) -> Captured:
    if not callable(model):
        raise Error(f"the model must be callable or an ExportedProgram, not {type(model).__name__}")
    inputs = Inputs(_signature(model, args, kwargs), args, kwargs)
    examples = inputs.flatten(args, kwargs)
    for name, example in zip(inputs.names, examples, strict=True):
        check_layout(name, example)
    if any(example.is_cuda for example in examples):
        common_device(inputs.labels, examples)
    if isinstance(dynamic_shapes, torch.export.ShapesCollection | torch.export.AdditionalInputs):
        dynamic_shapes = cast(Any, dynamic_shapes).dynamic_shapes(model, tuple(args), dict(kwargs))
    marks = dims.mark_axes(inputs.signature, inputs.bind(args, kwargs), dynamic_shapes)

    while True:
        arguments, dimensions = dims.declare(inputs.names, examples, marks)
        trace, outputs = trace_model(model, inputs, examples, arguments, dimensions)
        importer = Importer()
        module = importer.run(trace)
        _check_promises(trace, dimensions, importer.builder)

        # An automatic size that the model fixes is better static, so try again with it so.
        fixed = [d for d in dimensions if d.spec.may_be_static and d.is_fixed(importer.builder)]
        if not fixed:
            return _captured(module, trace, inputs, outputs, examples)
        for dimension in fixed:
            marks[inputs.names.index(dimension.argument)][dimension.axis] = None


def capture_exported(program: ExportedProgram) -> Captured:
    trace, inputs, outputs = read_exported(program)
    examples = [node.meta["val"] for node in trace.inputs]
    return _captured(Importer().run(trace), trace, inputs, outputs, examples)


def _captured(
    module: Module, trace: Trace, inputs: Inputs, outputs: Outputs, examples: list[torch.Tensor]
) -> Captured:
    weights = [(w.name, w.tensor) for w in trace.weights.values() if not w.is_literal]
    literals = [w.tensor for w in trace.weights.values() if w.is_literal]
    results = [node.meta.get("val") for node in trace.results if isinstance(node, torch.fx.Node)]
    tensors = [*examples, *(tensor for _, tensor in weights), *results]
    device = next((x.device for x in tensors if isinstance(x, torch.Tensor)), torch.device("cpu"))
    return Captured(module, inputs, weights, literals, outputs, device)


def _check_promises(trace: Trace, dimensions: Sequence[dims.Dimension], builder: Builder) -> None:
    def check(builder: Builder, location: Location) -> None:
        if problem := dims.broken_promise(dimensions, builder):
            raise ShapeError(f"{problem} ({location})")

    if problem := dims.broken_promise(dimensions, builder):
        Importer(after_step=check).run(trace)  # Slower, but finds the line that is to blame.
        raise ShapeError(problem)


def _signature(
    model: Callable[..., Any], args: Sequence[object], kwargs: Mapping[str, object]
) -> inspect.Signature:
    function = model.forward if isinstance(model, torch.nn.Module) else model
    try:
        signature = inspect.signature(function)
        signature.bind(*args, **kwargs)
    except ValueError:  # a built-in function
        return inspect.signature(lambda *args, **kwargs: None)
    except TypeError:  # A decorator may take other arguments than the function that it wraps.
        return inspect.signature(function, follow_wrapped=False)
    return signature
