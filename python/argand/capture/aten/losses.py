"""Rows for the losses that measure a distance."""

from argand._native import Value
from argand.capture.aten.norms import pairwise_distance
from argand.capture.aten.table import Op, Operand, row
from argand.capture.aten.terms import Term, terms

_NONE, _MEAN = 0, 1  # ATen's reductions. The third is the sum.


def _reduced(loss: Term, reduction: int) -> Value:
    axes = range(0 if reduction == _NONE else len(loss.shape))
    total = loss.mean(axes, False) if reduction == _MEAN else loss.reduce("sum", axes, False)
    return total.result()


@row("l1_loss")
def l1_loss(op: Op, x: Value, target: Value, reduction: int) -> Value:
    a, b = terms(op, x, target)
    return _reduced(abs(a - b), reduction)


@row("mse_loss")
def mse_loss(op: Op, x: Value, target: Value, reduction: int) -> Value:
    a, b = terms(op, x, target)
    return _reduced((a - b).squared_modulus(), reduction)


@row("triplet_margin_loss")
def triplet_margin_loss(
    op: Op,
    anchor: Value,
    positive: Value,
    negative: Value,
    margin: Operand,
    order: Operand,
    eps: Operand,
    swap: bool,
    reduction: int,
) -> Value:
    anchor, positive, negative = op.broadcastable(anchor, positive, negative)

    def distance(x: Value, y: Value) -> Term:
        return Term(op, pairwise_distance(op.returning(op.working_dtype), x, y, order, eps))

    far = distance(anchor, negative)
    if swap:
        far = far.apply("minimum", distance(positive, negative))
    return _reduced((distance(anchor, positive) + margin - far).apply("maximum", 0), reduction)
