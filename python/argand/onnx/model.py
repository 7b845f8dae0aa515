"""A program as an ONNX model: its inputs, weights, outputs and metadata."""

import json
from collections.abc import Sequence

import torch
from onnx import ModelProto, ValueInfoProto, helper

from argand import _native
from argand._native import IROp, IRValue, Size
from argand.errors import UnsupportedError
from argand.interface import Outputs, Slot
from argand.onnx import layout
from argand.onnx.graph import BOOL, DTYPES, F64, I64, DType, Graph, Value, all_axes
from argand.onnx.sizes import Sizes
from argand.onnx.translation import translate
from argand.package import Package
from argand.weights import Weights

OPSET = 20


def _describe(name: str, dtype: DType, shape: Sequence[Size]) -> ValueInfoProto:
    dims = [str(size) if size.constant is None else size.constant for size in shape]
    return helper.make_tensor_value_info(name, dtype, dims)


class _Model:
    def __init__(self, function: IROp) -> None:
        self.function, self.graph = function, Graph()
        self.sizes = Sizes(self.graph)
        self.inputs: list[ValueInfoProto] = []
        self.outputs: list[ValueInfoProto] = []
        self.weights: dict[str, torch.Tensor] = {}
        self.complex: set[str] = set()
        self.updates: dict[str, str] = {}
        """The output with the final value of each input that the program changes."""

    def declare(self, package: Package, weights: Weights) -> list[Value]:
        """The function's arguments."""
        arguments, marks = self.function.body.arguments, self.function.attributes["arg_attrs"]
        # Every name of the user's is claimed before the first node takes one.
        names = [self.graph.claim(name) for name in package.inputs.names]
        stored = {i: self.graph.claim(marks[i]["argand.name"]) for i in sorted(weights.used)}
        values: dict[int, Value] = {}

        def declare_tensor(i: int, name: str, is_input: bool) -> None:
            dtype, shape = DTYPES[arguments[i].dtype], arguments[i].shape
            values[i] = Value(self.graph, name, dtype, all_axes(len(shape)))
            if is_input:
                self.inputs.append(_describe(name, dtype, shape))
            if "argand.complex" in marks[i]:
                self.complex.add(name)

        passed = (i for i in range(len(arguments)) if i not in stored)
        slots = (leaf for leaf in package.inputs.leaves if isinstance(leaf, Slot))
        for name, slot in zip(names, slots, strict=True):
            if slot is Slot.COMPLEX:
                self.inputs.append(_describe(name, F64, [Size(2)]))
                self.complex.add(name)
                for part in layout.take_parts(
                    self.sizes, Value(self.graph, name, F64, all_axes(1)), []
                ):
                    values[next(passed)] = part
            else:
                declare_tensor(next(passed), name, is_input=True)
        for i, name in stored.items():
            # An initializer that is also an input is a default, which the caller may replace.
            declare_tensor(i, name, is_input=i in weights.written)
            self.weights[name] = weights.read(i)
        return [values[i] for i in range(len(arguments))]

    def add_output(self, name: str, x: Value, shape: Sequence[Size], is_complex: bool) -> str:
        name = self.graph.claim(name)
        self.graph.publish(layout.spread(self.sizes, x, shape), name)
        self.outputs.append(_describe(name, x.dtype, shape))
        if is_complex:
            self.complex.add(name)
        return name

    def _integer(self, result: IRValue) -> Value:
        """What `size_as_shape` made a shape of."""
        return self.sizes.value(result.shape[1]) - self.sizes.value(result.shape[2])

    def finish(self, outputs: Outputs, arguments: Sequence[Value], values: Sequence[Value]) -> None:
        results, marks = self.function.body.results, self.function.attributes["res_attrs"]
        slots = outputs.slots
        finals: dict[int, tuple[Value, list[Size], bool]] = {}
        for i, (x, result, mark) in enumerate(zip(values, results, marks, strict=True)):
            name = "output" if len(slots) == 1 else f"output_{i}"
            output = (x, result.shape, "argand.complex" in mark)
            if i < len(slots) and slots[i] in (Slot.INT, Slot.BOOL):
                number = self._integer(result).cast(I64 if slots[i] is Slot.INT else BOOL)
                self.add_output(name, number, [], is_complex=False)
            elif i < len(slots):
                self.add_output(name, *output)
            elif "argand.writes" in mark:
                finals.setdefault(mark["argand.writes"], output)
            else:  # The argument takes another layout, as after `x.t_()`.
                finals[mark["argand.aliases"]["argument"]] = output
        for argument, output in sorted(finals.items()):
            name = arguments[argument].name
            self.updates[name] = self.add_output(f"{name}.updated", *output)
        if not self.outputs:
            raise UnsupportedError("ONNX cannot express a program that computes no result")

    def assemble(self, constraints: Sequence[str]) -> ModelProto:
        nodes, needed = self.graph.needed_for([*(x.name for x in self.outputs), *self.graph.checks])
        constants = [x for x in self.graph.constants if x.name in needed]
        needed.update(x.name for x in self.inputs)
        self.weights = {name: x for name, x in self.weights.items() if name in needed}
        graph = helper.make_graph(nodes, "argand", self.inputs, self.outputs, constants)
        model = helper.make_model_gen_version(
            graph, opset_imports=[helper.make_opsetid("", OPSET)], producer_name="argand"
        )
        records = {
            "complex_inputs": [x.name for x in self.inputs if x.name in self.complex],
            "complex_outputs": [x.name for x in self.outputs if x.name in self.complex],
            "complex_weights": [name for name in self.weights if name in self.complex],
            "constraints": list(constraints),
            "updates": self.updates,
        }
        helper.set_model_props(model, {f"argand.{k}": json.dumps(v) for k, v in records.items()})
        return model


def build(package: Package, weights: Weights) -> tuple[ModelProto, dict[str, torch.Tensor]]:
    """The model, and the weights that it still lacks as initializers."""
    model = _Model(_native.read_function(package.mlir("real", True)))
    arguments = model.declare(package, weights)
    model.finish(package.outputs, arguments, translate(model.sizes, model.function, arguments))
    return model.assemble(package.constraints), model.weights
