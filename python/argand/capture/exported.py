"""Reads an `ExportedProgram`, and leaves it as it was.

Its guards are all kept, even those that arose inside an op: export may have used one to settle a
branch in the user's code, and keeps no record of that. So the program accepts what `.module()`
does.
"""

import ast
import functools
import inspect
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import sympy
import torch
from torch.export import ExportedProgram
from torch.fx import Node

from argand import torch_internals as internals
from argand.capture.dims import symbol_name
from argand.capture.location import Location, is_user_file
from argand.capture.trace import Argument, Guard, Trace, user_inputs, user_outputs, weights
from argand.errors import UnsupportedError
from argand.interface import Inputs, Outputs

_EXPORT = Location("torch.export", text="assumed when the program was exported")

# The syntax of a saved guard, by node class or function name.
_SYNTAX: dict[object, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: internals.FloorDiv,
    ast.Mod: internals.PythonMod,
    ast.USub: operator.neg,
    ast.Eq: sympy.Eq,
    ast.NotEq: sympy.Ne,
    ast.Lt: sympy.Lt,
    ast.LtE: sympy.Le,
    ast.Gt: sympy.Gt,
    ast.GtE: sympy.Ge,
    ast.And: sympy.And,
    ast.Or: sympy.Or,
    ast.Not: sympy.Not,
    "min": sympy.Min,
    "max": sympy.Max,
}


def read_exported(program: ExportedProgram) -> tuple[Trace, Inputs, Outputs]:
    nodes = user_inputs(program)
    args, kwargs = internals.tree_unflatten(map(_example, nodes), program.call_spec.in_spec)
    if any(internals.is_symbolic(_example(node)) for node in nodes):
        raise UnsupportedError("an input that is not a tensor cannot be dynamic yet")
    inputs = Inputs(_signature(program, len(args), list(kwargs)), args, kwargs)

    nodes = [node for node in nodes if isinstance(_example(node), torch.Tensor)]
    arguments = {
        node: Argument(name, _example(node).dtype, [*map(internals.expression, _shape(node))])
        for node, name in zip(nodes, inputs.names, strict=True)
    }
    dynamic = [size for node in nodes for size in _shape(node) if internals.is_symbolic(size)]

    results = user_outputs(program)
    examples = [_example(result) for result in results]
    outputs = Outputs(internals.tree_unflatten(examples, program.call_spec.out_spec), [])
    trace = Trace(
        graph=program.graph,
        inputs=arguments,
        weights=weights(program),
        symbols=_name_symbols(arguments, internals.dim_names(dynamic[0]) if dynamic else {}),
        guards=list(_guards(program, arguments, dynamic[0])) if dynamic else [],
        results=[r for r in results if isinstance(_example(r), torch.Tensor | torch.SymInt)],
    )
    return trace, inputs, outputs


def _example(node: object) -> Any:
    return node.meta.get("val") if isinstance(node, Node) else node


def _shape(node: Node) -> list[Any]:
    return list(node.meta["val"].shape)


def _signature(program: ExportedProgram, count: int, keywords: list[str]) -> inspect.Signature:
    recorded = program.module_call_graph[0].signature if program.module_call_graph else None
    names = (recorded and recorded.forward_arg_names) or [f"args_{i}" for i in range(count)]
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    return inspect.Signature(
        [inspect.Parameter(name, kind) for name in names[:count]]
        + [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in keywords]
    )


def _name_symbols(
    arguments: Mapping[Node, Argument], given: Mapping[sympy.Symbol, str]
) -> dict[sympy.Symbol, str]:
    names: dict[sympy.Symbol, str] = {}
    for argument in arguments.values():
        for axis, size in enumerate(argument.shape):
            for symbol in sorted(size.free_symbols - names.keys(), key=str):
                wanted = given.get(symbol, f"{argument.name}_{axis}")
                names[symbol] = symbol_name(wanted, names.values())
    return names


def _guards(
    program: ExportedProgram, arguments: Mapping[Node, Argument], size: torch.SymInt
) -> Iterator[Guard]:
    traced = internals.traced_guards(size)
    if traced is None:
        for code in internals.saved_guards(program):
            yield Guard(_parse_guard(code, arguments), _EXPORT)
    else:
        for condition, file, line in traced:
            yield Guard(condition, Location.at(file, line) if is_user_file(file) else _EXPORT)

    for expr, low, high in internals.size_ranges(program):
        # Export starts a range at 2 to keep 0 and 1 from being special cases, not to forbid them.
        if low is not None and low > 2:
            yield Guard(sympy.Ge(expr, low), _EXPORT)
        if high is not None:
            yield Guard(sympy.Le(expr, high), _EXPORT)


def _parse_guard(code: str, arguments: Mapping[Node, Argument]) -> Any:
    # Argument `batch["audio"]` is written `L['batch']['audio']`, and `args_0` is `L['args'][0]`.
    words = functools.partial(re.findall, r"[^\W_]+")
    shapes = {tuple(words(argument.name)): argument.shape for argument in arguments.values()}
    if len(shapes) < len(arguments):
        shapes.clear()

    def read(node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=int(value)):
                return sympy.Integer(value)
            case ast.Subscript(ast.Call(ast.Attribute(tensor, "size")), ast.Constant(int(axis))):
                return shapes[tuple(words(ast.unparse(tensor))[1:])][axis]
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                return _SYNTAX[type(op)](read(left), read(right))
            case ast.UnaryOp(unary, operand):
                return _SYNTAX[type(unary)](read(operand))
            case ast.BoolOp(connective, operands):
                return _SYNTAX[type(connective)](*map(read, operands))
            case ast.Call(ast.Name(function), operands):
                return _SYNTAX[function](*map(read, operands))
        raise KeyError(node)

    try:
        return read(ast.parse(code, mode="eval").body)
    except KeyError:
        raise UnsupportedError(f"the exported program has the guard {code}") from None
