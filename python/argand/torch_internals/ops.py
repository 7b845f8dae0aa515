"""Ops and their schemas, and the higher-order ops that wrap them in a graph."""

import contextlib
import functools
from collections.abc import Callable, Mapping, Sequence
from types import BuiltinFunctionType, MethodDescriptorType
from typing import Any, TypeGuard

import torch
from torch._ops import HigherOrderOperator, OpOverload, OpOverloadPacket
from torch.fx import Node

from argand.torch_internals.containers import tree_map

ASSERTIONS = torch._assert, torch.ops.aten._assert_scalar.default


def is_op(target: object) -> TypeGuard[OpOverload]:
    return isinstance(target, OpOverload)


def schema(op: OpOverload) -> torch.FunctionSchema:
    return op._schema


def op_name(op: Any) -> str:
    """Without its namespace and its overload, as "add"."""
    return str(op.overloadpacket.__name__)


def named_arguments(op: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
    """By their names in the schema and in its order, with the defaults filled in."""
    return {
        p.name: args[i] if i < len(args) else kwargs.get(p.name, p.default_value)
        for i, p in enumerate(schema(op).arguments)
    }


def overloads(function: object) -> list[OpOverload]:
    """The ops that a call may become, if it is to an op or to one of PyTorch's built-ins."""
    if isinstance(function, OpOverload):
        return [function]
    if isinstance(function, BuiltinFunctionType | MethodDescriptorType):
        function = getattr(torch.ops.aten, function.__name__, None)
    if not isinstance(function, OpOverloadPacket):
        return []
    packet: Any = function
    return [getattr(packet, name) for name in packet.overloads()]


def declared_type(parameter: Any) -> str:
    """As in the schema's text, which tells `SymInt` from `int`."""
    return str(parameter.real_type)


def without_autocast() -> Any:
    return torch._C._DisableAutocast()


def is_higher_order_op(target: object) -> bool:
    return isinstance(target, HigherOrderOperator)


def wraps_a_write(target: Any) -> bool:
    """Whether it stands for a custom op that writes, as a decomposed graph has such ops."""
    return is_higher_order_op(target) and target.__name__.startswith("auto_functionalized")


def write_to_clones(wrapper: Any, op: OpOverload, arguments: Mapping[str, Any]) -> Any:
    """Does what such a wrapper means. PyTorch's own clones would ask for strides."""
    from torch._higher_order_ops import auto_functionalize

    clones = tree_map(lambda x: x.clone() if isinstance(x, torch.Tensor) else x, dict(arguments))
    return getattr(auto_functionalize, f"{wrapper.__name__}_dense")(op, (), **clones)


def region(node: Node) -> tuple[Node, Sequence[Any], Callable[[], Any]] | None:
    """For a grad-mode or autocast region: its body, its operands, and what makes its context."""
    args: Any = node.args
    if node.target is torch.ops.higher_order.wrap_with_set_grad_enabled:
        return args[1], args[2:], contextlib.nullcontext
    if node.target is torch.ops.higher_order.wrap_with_autocast:
        return args[4], args[5:], functools.partial(torch.autocast, *args[:4])
    return None


def has_effects(node: Node) -> bool:
    """Whether its arguments are a token, an op and that op's, and it returns a token first."""
    return isinstance(node.target, HigherOrderOperator) and node.target.__name__ == "with_effects"
