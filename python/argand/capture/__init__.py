"""From a PyTorch model to a function in the argand dialect.

`tracing` runs the model, or an exported graph, on tensors that hold no data and on the dynamic
numbers of `numbers`. `ops` receives each ATen op, and the table in `aten` turns it into calls to
the native builder.
"""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import torch
from torch.export import ExportedProgram

from argand._native import Builder
from argand.capture import dims, effects
from argand.capture.exported import Exported
from argand.capture.location import Location
from argand.capture.ops import OpTracer
from argand.capture.tracing import Trace, trace
from argand.errors import Error, ShapeError
from argand.interface import Inputs, bind, check_layout, common_device


@dataclass(frozen=True)
class Captured:
    inputs: Inputs
    trace: Trace


def capture_model(
    model: Callable[..., Any],
    args: Sequence[object],
    kwargs: Mapping[str, object],
    dynamic_shapes: object,
) -> Captured:
    if not callable(model):
        raise Error(f"the model must be callable or an ExportedProgram, not {type(model).__name__}")
    signature = _signature(model, args, kwargs)
    if isinstance(dynamic_shapes, torch.export.ShapesCollection | torch.export.AdditionalInputs):
        dynamic_shapes = cast(Any, dynamic_shapes).dynamic_shapes(model, tuple(args), dict(kwargs))
    marks = dims.mark_arguments(signature, bind(signature, args, kwargs), dynamic_shapes)
    owner = getattr(model, "__self__", None)
    owner = owner if isinstance(owner, torch.nn.Module) else model
    weight_names = {id(x): name for name, x in reversed(effects.tensors_of(owner).items())}

    while True:
        inputs = Inputs(signature, args, kwargs, numbers=marks)
        examples = dict(zip(inputs.names, inputs.flatten(args, kwargs), strict=True))
        _check_examples(inputs, examples)
        arguments, dimensions = dims.declare(examples, marks)
        body = functools.partial(_call_model, model, owner, inputs)
        run = functools.partial(trace, body, arguments, dimensions, weight_names)
        try:
            traced = run()
        except Error:
            # Some of PyTorch's functions take nothing but a plain int.
            automatic = [d.argument for d in dimensions if d.axis is None and d.spec.may_be_static]
            if not automatic:
                raise
            marks = {name: axes for name, axes in marks.items() if name not in automatic}
            continue
        if problem := dims.broken_promise(dimensions, traced.builder):
            run(functools.partial(_check_promises, dimensions))  # finds the line that is to blame
            raise ShapeError(problem)

        # An automatic size that the model fixes is better static, so try again with it so.
        fixed = [d for d in dimensions if d.spec.may_be_static and d.is_fixed(traced.builder)]
        if not fixed:
            return Captured(inputs, traced)
        for dimension in fixed:
            if dimension.axis is None:
                del marks[dimension.argument]
            else:
                marks[dimension.argument][dimension.axis] = None


def capture_exported(program: ExportedProgram) -> Captured:
    exported = Exported(program)
    traced = trace(exported.run, exported.arguments, exported.dimensions, exported.weight_names)
    return Captured(exported.inputs, traced)


def _call_model(
    model: Callable[..., Any], owner: object, inputs: Inputs, tracer: OpTracer, values: list[Any]
) -> Any:
    args, kwargs = inputs.unflatten(values)
    with effects.keep_state(owner):
        result = model(*args, **kwargs)
    effects.check_containers(inputs, values, args, kwargs)
    return result


def _check_examples(inputs: Inputs, examples: Mapping[str, object]) -> None:
    tensors = {name: x for name, x in examples.items() if isinstance(x, torch.Tensor)}
    for name, tensor in tensors.items():
        check_layout(name, tensor)
    if any(tensor.is_cuda for tensor in tensors.values()):
        common_device(inputs.labels, list(tensors.values()))


def _check_promises(
    dimensions: Sequence[dims.Dimension], builder: Builder, location: Location
) -> None:
    if problem := dims.broken_promise(dimensions, builder):
        raise ShapeError(f"{problem} ({location})")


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
