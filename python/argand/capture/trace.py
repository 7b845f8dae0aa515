"""What the importer reads, whether a model was just traced or had been exported before."""

import operator
from dataclasses import dataclass
from typing import Any

import sympy
import torch
from torch.export import ExportedProgram
from torch.export.graph_signature import InputKind, OutputKind
from torch.fx import Node

from argand import torch_internals as internals
from argand.capture.location import Location
from argand.errors import UnsupportedError

_WEIGHTS = (InputKind.PARAMETER, InputKind.BUFFER, InputKind.CONSTANT_TENSOR)


@dataclass(frozen=True)
class Argument:
    """A tensor that each call passes. Its sizes are sympy expressions."""

    name: str
    dtype: torch.dtype
    shape: list[Any]

    @staticmethod
    def static(name: str, tensor: torch.Tensor) -> "Argument":
        return Argument(name, tensor.dtype, [sympy.Integer(size) for size in tensor.shape])


@dataclass(frozen=True)
class Guard:
    """A sympy condition on sizes, without which the graph may not be the model."""

    condition: Any
    location: Location


@dataclass(frozen=True)
class Weight:
    name: str
    tensor: torch.Tensor
    is_literal: bool  # made by `torch.tensor` in the model's code, so nobody else can move it


@dataclass(frozen=True)
class Trace:
    graph: torch.fx.Graph
    inputs: dict[Node, Argument]
    weights: dict[Node, Weight]  # with the literals last
    symbols: dict[sympy.Symbol, str]  # those in the inputs' sizes, with their names in the IR
    guards: list[Guard]
    results: list[Any]  # nodes, or integers


def user_inputs(program: ExportedProgram) -> list[Node]:
    placeholders = program.graph.find_nodes(op="placeholder")
    specs = zip(placeholders, program.graph_signature.input_specs, strict=True)
    return [node for node, spec in specs if spec.kind is InputKind.USER_INPUT]


def weights(program: ExportedProgram, prefix: str = "") -> dict[Node, Weight]:
    """The parameters, buffers and constants that the graph uses, named without `prefix`."""
    found = {}
    placeholders = program.graph.find_nodes(op="placeholder")
    for node, spec in zip(placeholders, program.graph_signature.input_specs, strict=True):
        if spec.kind is InputKind.USER_INPUT or not node.users:
            continue
        name = (spec.target or node.name).removeprefix(prefix)
        tensor = program.state_dict.get(spec.target or "", program.constants.get(spec.target or ""))
        if spec.kind not in _WEIGHTS or not isinstance(tensor, torch.Tensor):
            raise UnsupportedError(f"the model uses '{name}', which is not a tensor")
        if internals.is_fake(tensor):
            raise UnsupportedError(f"the model uses '{name}', a tensor whose origin was not traced")
        is_literal = spec.kind is InputKind.CONSTANT_TENSOR and _is_only_lifted(node)
        found[node] = Weight(name, tensor, is_literal)
    return dict(sorted(found.items(), key=lambda item: item[1].is_literal))


def _is_only_lifted(node: Node) -> bool:
    for user in node.users:
        if region := internals.region(user):
            body, operands, _ = region
            graph = operator.attrgetter(str(body.target))(user.graph.owning_module).graph
            pairs = zip(graph.find_nodes(op="placeholder"), operands, strict=True)
            if not all(_is_only_lifted(inner) for inner, outer in pairs if outer is node):
                return False
        elif user.target is not torch.ops.aten.lift_fresh_copy.default:
            return False
    return True


def user_outputs(program: ExportedProgram) -> list[Any]:
    for spec in program.graph_signature.output_specs:
        if spec.kind is not OutputKind.USER_OUTPUT:
            raise UnsupportedError(f"the model writes to '{spec.target}', which it may only read")
    return list(program.graph.output_node().args[0])
