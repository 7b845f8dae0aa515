"""Runs a model on tensors that hold no data, and builds what it does with them."""

import functools
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from argand._native import Size, Value
from argand.capture.arithmetic import Real, as_size
from argand.capture.calls import CallTracer
from argand.capture.dims import Argument, Dimension
from argand.capture.interrupts import Interrupts
from argand.capture.location import Location
from argand.capture.numbers import Complex, NoHashError, is_dynamic, node_of, type_of
from argand.capture.ops import OpTracer, TracedWeight
from argand.capture.shadows import Shadows
from argand.capture.steps import Steps
from argand.capture.updates import declare_updates
from argand.errors import Error, UnsupportedError
from argand.interface import Outputs, size_as_shape

_LOCK = threading.RLock()  # Some of the state that tracing sets is global.
# A child must inherit neither that state nor a lock that another thread holds.
os.register_at_fork(
    before=_LOCK.acquire, after_in_parent=_LOCK.release, after_in_child=_LOCK.release
)

Body = Callable[[OpTracer, list[Any]], Any]
"""Calls the model on these values for its arguments."""


@dataclass(frozen=True)
class Trace:
    tracer: OpTracer
    results: list[Value]
    outputs: Outputs
    device: torch.device  # the inputs', or with none, the weights' or the results'
    extents: list[Any]  # the example's shape or number, for each of the function's arguments
    returned: list[Any]  # the tensors and dynamic numbers that the first `results` are

    @property
    def weights(self) -> list[TracedWeight]:
        """The function's arguments are the inputs, and then these."""
        return self.tracer.weights


def trace(
    body: Body,
    arguments: Sequence[Argument],
    dimensions: Sequence[Dimension],
    weight_names: Mapping[int, str],
    kind: type[OpTracer] = OpTracer,
    hashes_integers: bool = False,
    contiguous: frozenset[str] = frozenset(),
) -> Trace:
    again = functools.partial(trace, body, arguments, dimensions, weight_names, kind)
    steps, interrupts = Steps(), Interrupts()
    with _LOCK, interrupts.holding():
        tracer = kind(steps, weight_names)
        tracer.numbers.hashes_integers = hashes_integers
        tracer.contiguous = contiguous
        try:
            with tracer.tracing():
                inputs = _declare(tracer, arguments, dimensions)
                with CallTracer(tracer, interrupts), Shadows().active():
                    result = body(tracer, inputs)
                computed: list[Any] = []
                outputs = Outputs.of_example(result, _computed_type, computed)
                results = [_result(tracer, x) for x in computed]
                steps.raise_refusals()
                if tracer.builds_values:
                    declare_updates(tracer, inputs, computed, results)
        except NoHashError:  # The model does need the hash, at the price of a constraint.
            return again(True, contiguous)
        except Exception as error:
            found = (view.memory.argument for view in tracer.arguments)
            if doubted := {x.name for x in found if x and x.is_doubted} - contiguous:
                return again(hashes_integers, contiguous | doubted)
            steps.raise_refusals()  # If the model failed, these are the likely cause.
            if isinstance(error, Error):
                raise
            raise Error(f"tracing the model failed with {type(error).__name__}: {error}") from error
        finally:
            tracer.numbers.is_open = False
    steps.raise_refusals()

    inputs, tensors = ([x for x in xs if isinstance(x, torch.Tensor)] for xs in (inputs, computed))
    _check_devices(inputs, tensors)
    weights = [weight.tensor for weight in tracer.weights if not weight.is_literal]
    device = next((x.device for x in (*inputs, *weights, *tensors)), torch.device("cpu"))
    extents = [extent for argument in arguments for extent in _extents(tracer, argument)]
    extents += [list(weight.tensor.shape) for weight in tracer.weights]
    return Trace(tracer, results, outputs, device, extents, computed)


def _extents(tracer: OpTracer, argument: Argument) -> list[Any]:
    x = argument.example
    if isinstance(x, torch.Tensor):
        return [[tracer.examples.value(as_size(size)) for size in argument.shape]]
    return [x.real, x.imag] if isinstance(x, complex) else [x]


def _declare(
    tracer: OpTracer, arguments: Sequence[Argument], dimensions: Sequence[Dimension]
) -> list[Any]:
    """What the model is given for each argument."""
    builder, numbers, steps = tracer.builder, tracer.numbers, tracer.steps
    for dimension in dimensions:
        tracer.examples.learn(dimension.symbol, dimension.example)

    def real(name: str, example: float) -> Any:
        return numbers.number(Real(tracer.scalar_argument(name, "float64"), name), float(example))

    def declare(argument: Argument) -> Any:
        name, example = argument.name, argument.example
        if isinstance(example, torch.Tensor):
            view = tracer.argument(name, example.dtype, argument.shape)
            return tracer.tensor(view, example.dtype, example.device)
        if isinstance(example, complex):
            return Complex(real(f"{name}.real", example.real), real(f"{name}.imag", example.imag))
        if isinstance(example, float):
            return real(name, example)
        return tracer.scalar_argument(name, "int64")

    inputs = [declare(argument) for argument in arguments]
    for dimension in dimensions:
        steps.origin = Location("dynamic_shapes", text=f"the range of {dimension.name}")
        steps.locate()
        if dimension.axis is None:
            i = [argument.name for argument in arguments].index(dimension.argument)
            size = builder.bind(inputs[i], dimension.name, True, f"argument '{dimension.argument}'")
            inputs[i] = numbers.integer(size, dimension.example)
        for condition in dimension.conditions():
            builder.require(condition)
    steps.origin = None
    return inputs


def _computed_type(x: object) -> type | None:
    if isinstance(x, torch.Tensor):
        return torch.Tensor
    return type_of(x) if is_dynamic(x) else None


def _result(tracer: OpTracer, x: Any) -> Any:
    if (node := node_of(x)) and node.pytype is not float:
        size: Size = tracer.numbers.arithmetic.integer(node.term)
        return tracer.builder.expand(tracer.builder.constant(0, "int64"), size_as_shape(size))
    try:
        value: Value = tracer.operand(x)
    except UnsupportedError as error:
        return tracer.steps.refuse(f"returning {error}")
    return value


def _check_devices(inputs: Sequence[torch.Tensor], outputs: Sequence[torch.Tensor]) -> None:
    """A program puts every result on one device, which is its inputs' if it has any."""
    devices = {tensor.device for tensor in inputs or outputs[:1]}
    for output in outputs:
        if output.device not in devices:
            raise UnsupportedError(
                f"the model puts a result on device {output.device}, but all of a program's "
                f"tensors are on one device, here {(inputs or outputs)[0].device}"
            )
