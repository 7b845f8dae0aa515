"""Evaluates PyTorch's expressions for sizes and guards, on plain or dynamic numbers."""

import ast
import functools
import math
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

import torch

from argand.capture.numbers import as_float, compute, is_dynamic
from argand.errors import UnsupportedError


def _function(name: str) -> Callable[[Any], Any]:
    return lambda x: compute(name, x) if is_dynamic(x) else getattr(math, name)(x)


def _folded(function: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    return lambda *operands: functools.reduce(function, operands)


# The parts of a guard: by the name of the class in sympy or `ast`, or of the function in its text.
_OPERATIONS: dict[str, Any] = {
    name: function
    for names, function in {
        "Add": _folded(operator.add),
        "Sub": operator.sub,
        "Mul Mult": _folded(operator.mul),
        "FloorDiv CleanDiv": operator.floordiv,
        "Mod PythonMod": operator.mod,
        "Div IntTrueDiv FloatTrueDiv": operator.truediv,
        "Pow PowByNatural FloatPow": operator.pow,
        "USub": operator.neg,
        "Abs abs": abs,
        "Min min": _folded(torch.sym_min),
        "Max max": _folded(torch.sym_max),
        "ToFloat float sym_float": as_float,
        "FloorToInt floor": math.floor,
        "CeilToInt ceiling ceil": math.ceil,
        "TruncToInt trunc": math.trunc,
        "RoundToInt round": round,
        "OpaqueUnaryFn_sqrt _sym_sqrt": _function("sqrt"),
        "OpaqueUnaryFn_log2 _sym_log2": _function("log2"),
        "Equality Eq": operator.eq,
        "Unequality NotEq": operator.ne,
        "StrictLessThan Lt": operator.lt,
        "LessThan LtE": operator.le,
        "StrictGreaterThan Gt": operator.gt,
        "GreaterThan GtE": operator.ge,
        "And": _folded(operator.and_),
        "Or": _folded(operator.or_),
        "Not": torch.sym_not,
        "BooleanTrue": lambda: True,
        "BooleanFalse": lambda: False,
    }.items()
    for name in names.split()
}


def evaluate(expr: Any, symbols: Mapping[Any, Any]) -> Any:
    """For an expression in sympy."""
    if expr.is_Symbol:
        return symbols[expr]
    if expr.is_Number:
        return int(expr) if expr.is_Integer else float(expr)
    if type(expr).__name__ not in _OPERATIONS:
        raise UnsupportedError(f"the exported program has a guard on {expr}")
    return _OPERATIONS[type(expr).__name__](*(evaluate(part, symbols) for part in expr.args))


def parse_guard(code: str, values: Mapping[str, Any]) -> Any:
    """For the text that a saved program keeps. `values` are its arguments, by name."""
    # Argument `batch["audio"]` is written `L['batch']['audio']`, and `args_0` is `L['args'][0]`.
    words = functools.partial(re.findall, r"[^\W_]+")
    arguments = {tuple(words(name)): value for name, value in values.items()}
    if len(arguments) < len(values):
        arguments.clear()

    def apply(operation: ast.AST | str, *operands: ast.expr) -> Any:
        name = operation if isinstance(operation, str) else type(operation).__name__
        return _OPERATIONS[name](*map(read, operands))

    def read(node: ast.expr) -> Any:
        match node:
            case ast.Constant(value):
                return value
            case ast.Subscript(ast.Call(ast.Attribute(tensor, "size")), ast.Constant(int(axis))):
                return read(tensor).shape[axis]
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                return apply(op, left, right)
            case ast.UnaryOp(unary, operand):
                return apply(unary, operand)
            case ast.BoolOp(connective, operands):
                return apply(connective, *operands)
            case ast.Call(ast.Name(function) | ast.Attribute(attr=function), operands):
                return apply(function, *operands)
        return arguments[tuple(words(ast.unparse(node))[1:])]

    try:
        return read(ast.parse(code, mode="eval").body)
    except KeyError:
        raise UnsupportedError(f"the exported program has the guard {code}") from None
