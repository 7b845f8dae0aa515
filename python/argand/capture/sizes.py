"""Translates PyTorch's symbolic numbers, which are sympy expressions, to the compiler's terms."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import sympy

from argand._native import Builder, Predicate, Size, Value
from argand.errors import UnsupportedError

# Each table is keyed by the name of a sympy class, PyTorch's additions included.
_INTEGER_OPS: dict[str, Callable[[Size, Size], Size]] = {
    "Add": operator.add,
    "Mul": operator.mul,
    "FloorDiv": operator.floordiv,
    "CleanDiv": operator.floordiv,
    "Mod": operator.mod,
    "PythonMod": operator.mod,
    "Min": Size.min,
    "Max": Size.max,
}
_FLOAT_OPS = {
    "Add": "add",
    "Mul": "mul",
    "IntTrueDiv": "div",
    "FloatTrueDiv": "div",
    "Pow": "pow",
    "FloatPow": "pow",
    "OpaqueUnaryFn_sqrt": "sqrt",
}
_CONNECTIVES: dict[str, Callable[[Predicate, Predicate], Predicate]] = {
    "And": operator.and_,
    "Or": operator.or_,
}


class Sizes:
    """The `Size` that each sympy symbol stands for, and so what expressions over them mean."""

    def __init__(self) -> None:
        self.symbols: dict[sympy.Symbol, Size] = {}

    def knows(self, expr: Any) -> bool:
        return all(symbol in self.symbols for symbol in expr.free_symbols)

    def integer(self, expr: Any) -> Size:
        kind = type(expr).__name__
        if expr.is_Integer:
            return Size(int(expr))
        if expr in self.symbols:
            return self.symbols[expr]
        if kind in _INTEGER_OPS:
            return functools.reduce(_INTEGER_OPS[kind], map(self.integer, expr.args))
        if kind in ("Pow", "PowByNatural") and expr.args[1].is_Integer and expr.args[1] > 0:
            return functools.reduce(operator.mul, [self.integer(expr.args[0])] * int(expr.args[1]))
        if kind == "Abs":
            size = self.integer(expr.args[0])
            return size.max(-size)
        raise _unsupported(expr)

    def real(self, expr: Any, builder: Builder) -> Value:
        """A float64 tensor with no axes."""
        kind = type(expr).__name__
        if expr.is_number:
            return builder.constant(float(expr), "float64")
        if kind == "ToFloat":
            return self.real(expr.args[0], builder)
        if expr.is_integer:
            return builder.convert(builder.size_value(self.integer(expr)), "float64")
        if kind not in _FLOAT_OPS:
            raise _unsupported(expr)

        def apply(*operands: Value) -> Value:
            return builder.elementwise(_FLOAT_OPS[kind], operands, "float64")

        operands = [self.real(operand, builder) for operand in expr.args]
        return apply(*operands) if len(operands) == 1 else functools.reduce(apply, operands)

    def condition(self, expr: Any) -> Predicate:
        kind = type(expr).__name__
        if isinstance(expr, sympy.logic.boolalg.BooleanAtom):
            return Predicate.compare(0, "==" if expr else "!=", 0)
        if expr.is_Relational:
            lhs, rhs = (self.integer(_without_float(side)) for side in expr.args)
            return Predicate.compare(lhs, expr.rel_op, rhs)
        if kind in _CONNECTIVES:
            return functools.reduce(_CONNECTIVES[kind], map(self.condition, expr.args))
        if kind == "Not":
            return ~self.condition(expr.args[0])
        raise _unsupported(expr)


def _without_float(expr: Any) -> Any:
    """The integer that a float equals, if any. `n ** 0.5` asks whether `float(n) >= 0.0`."""
    if type(expr).__name__ == "ToFloat":
        return expr.args[0]
    return sympy.Integer(int(expr)) if expr.is_Float and float(expr).is_integer() else expr


def _unsupported(expr: Any) -> UnsupportedError:
    if expr.is_Symbol:
        return UnsupportedError("a number that depends on data or on strides")
    return UnsupportedError(f"{type(expr).__name__} of a dynamic size")
