"""Rows that tell what kind of number each element is, or whether two are close."""

import math

import torch

from argand._native import Value
from argand.capture.aten.table import Op, Operand, dtype_name, is_inexact, row
from argand.capture.aten.terms import Term, term, terms


def _as_float(op: Op, x: Value) -> Term:
    return term(op, x, x.dtype if is_inexact(x.dtype) else "float32")


@row("isnan")
def isnan(op: Op, x: Value) -> Value:
    return Term(op, x).is_nan().value


@row("isinf")
def isinf(op: Op, x: Value) -> Value:
    found = [abs(part).equals(math.inf) for part in _as_float(op, x).parts]
    return (found[0] | found[-1]).value


@row("isfinite")
def isfinite(op: Op, x: Value) -> Value:
    found = [abs(part) < math.inf for part in _as_float(op, x).parts]
    return (found[0] & found[-1]).value


@row("isposinf")
def isposinf(op: Op, x: Value) -> Value:
    return _as_float(op, x).equals(math.inf).value


@row("isneginf")
def isneginf(op: Op, x: Value) -> Value:
    return _as_float(op, x).equals(-math.inf).value


@row("isreal")
def isreal(op: Op, x: Value) -> Value:
    return op.builder.expand(Term(op, x).imag.equals(0).value, x.shape)


@row("signbit")
def signbit(op: Op, x: Value) -> Value:
    a = _as_float(op, x)
    return (a.constant(1).apply("copysign", a) < 0).value


@row("nan_to_num")
def nan_to_num(
    op: Op, x: Value, nan: Operand | None, high: Operand | None, low: Operand | None
) -> Value:
    if not is_inexact(x.dtype):
        return x
    largest = torch.finfo(getattr(torch, x.dtype)).max

    def replaced(part: Term) -> Term:
        result = part.where(~part.is_nan(), 0 if nan is None else nan)
        result = result.where(~part.equals(math.inf), largest if high is None else high)
        return result.where(~part.equals(-math.inf), -largest if low is None else low)

    parts = [replaced(part) for part in Term(op, x).parts]
    return (parts[0].with_imag(parts[1]) if parts[1:] else parts[0]).value


@row("isclose")
def isclose(op: Op, x: Value, y: Value, rtol: Operand, atol: Operand, equal_nan: bool) -> Value:
    a, b = terms(op, x, y, dtype=x.dtype)
    same = a.equals(b) | (a.is_nan() & b.is_nan()) if equal_nan else a.equals(b)
    if not is_inexact(x.dtype):
        if rtol == 0 and atol == 0:  # As floats, large integers would seem equal.
            return same.value
        a, b = (v.at(dtype_name(torch.get_default_dtype())) for v in (a, b))
    error = abs(a - b)
    return (same | ((error < math.inf) & (error <= abs(b * rtol) + atol))).value
