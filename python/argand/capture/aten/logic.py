"""Rows for comparisons, logical and bitwise ops, and choices between elements."""

from argand._native import Size, Value
from argand.capture.aten.table import Op, Operand, overloads, row
from argand.capture.aten.terms import terms


def truth(op: Op, x: Value) -> Value:
    return op.returning("bool").convert(x)


def _comparison(relation: str, *names: str) -> None:
    @row(*overloads(*names))
    def compare(op: Op, x: Value, y: Operand) -> Value:
        return op.compare(x, relation, y)


_comparison("==", "eq")
_comparison("!=", "ne", "not_equal")
_comparison("<", "lt", "less")
_comparison("<=", "le", "less_equal")
_comparison(">", "gt", "greater")
_comparison(">=", "ge", "greater_equal")


def _connective(name: str) -> None:
    @row(f"logical_{name}")
    def logical(op: Op, x: Value, y: Value) -> Value:
        operands = [truth(op, operand) for operand in op.broadcastable(x, y)]
        return op.returning("bool").elementwise(name, *operands)

    @row(*overloads(f"bitwise_{name}"))
    @row(f"bitwise_{name}.Scalar_Tensor")
    @row(*overloads(f"__{name}__"))
    def bitwise(op: Op, x: Operand, y: Operand) -> Value:
        return op.elementwise(name, x, y)


for _name in ("and", "or", "xor"):
    _connective(_name)


@row("logical_not")
def logical_not(op: Op, x: Value) -> Value:
    return op.returning("bool").elementwise("not", truth(op, x))


@row("bitwise_not")
def bitwise_not(op: Op, x: Value) -> Value:
    return op.elementwise("not", x)


def _shift(side: str) -> None:
    @row(*(f"bitwise_{side}_shift.{form}" for form in ("Tensor", "Tensor_Scalar", "Scalar_Tensor")))
    @row(*overloads(f"__{side[0]}shift__"))
    def shift(op: Op, x: Operand, count: Operand) -> Value:
        return op.elementwise(f"shift_{side}", x, count)


_shift("left")
_shift("right")


@row("where.self", "where.ScalarSelf", "where.ScalarOther", "where.Scalar")
def where(op: Op, condition: Value, x: Operand, y: Operand) -> Value:
    condition, x, y = op.broadcastable(condition, op.fitting(x), op.fitting(y))
    return op.builder.where(truth(op, condition), x, y, op.dtype)


@row(*overloads("masked_fill"))
def masked_fill(op: Op, x: Value, mask: Value, value: Operand) -> Value:
    return where(op.returning(x.dtype), mask, value, x)


def _limit(op: Op, name: str, y: Operand) -> Operand:
    """A limit that no element can reach has no effect."""
    if isinstance(y, Size | int) and op.narrow_range:
        least, greatest = map(Size, op.narrow_range)
        return op.fitting(greatest.min(y) if name == "minimum" else least.max(y), may_negate=False)
    return y


@row("minimum", "min.other")
@row("clamp_max", "clamp_max.Tensor")
def minimum(op: Op, x: Value, y: Operand) -> Value:
    return op.elementwise("minimum", x, _limit(op, "minimum", y))


@row("maximum", "max.other")
@row("clamp_min", "clamp_min.Tensor", "relu")
def maximum(op: Op, x: Value, y: Operand = 0) -> Value:
    return op.elementwise("maximum", x, _limit(op, "maximum", y))


@row("clamp", "clamp.Tensor", "clip", "clip.Tensor")
def clamp(op: Op, x: Value, low: Operand | None, high: Operand | None) -> Value:
    limits = {name: y for name, y in (("maximum", low), ("minimum", high)) if y is not None}
    x, *bounds = op.broadcastable(x, *(_limit(op, *item) for item in limits.items()))
    for name, bound in zip(limits, bounds, strict=True):
        x = op.elementwise(name, x, bound)
    return x


def _ignoring_nan(name: str, formula: str) -> None:
    @row(name)
    def choose(op: Op, x: Value, y: Value) -> Value:
        a, b = terms(op, x, y)
        return a.where(b.is_nan(), b.where(a.is_nan(), a.apply(formula, b))).result()


_ignoring_nan("fmax", "maximum")
_ignoring_nan("fmin", "minimum")


@row("heaviside")
def heaviside(op: Op, x: Value, at_zero: Value) -> Value:
    a, b = terms(op, x, at_zero)
    return b.where(a.equals(0), a > 0).result()
