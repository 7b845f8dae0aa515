"""Rows that scale elements by a statistic of their neighbors."""

import math
from collections.abc import Sequence

import torch

from argand._native import Value
from argand.capture.aten.reductions import Axes, reduced_axes
from argand.capture.aten.table import Op, Operand, Shape, dtype_name, row
from argand.capture.aten.terms import Term, term
from argand.errors import UnsupportedError

# --- Sums of exponentials. The greatest element is taken off first, so none overflows. ---


def _shifted(op: Op, x: Value, axis: int) -> tuple[Term, Sequence[int]]:
    a, axes = term(op, op.convert(x)), reduced_axes(x, axis)
    return a - a.reduce("amax", axes), axes


@row("softmax.int", "_softmax", "special_softmax")
def softmax(op: Op, x: Value, axis: int, half_to_float: bool = False) -> Value:
    a, axes = _shifted(op, x, axis)
    weights = a.apply("exp")
    return (weights * (1 / weights.reduce("sum", axes))).result()


@row("log_softmax.int", "_log_softmax", "special_log_softmax")
def log_softmax(op: Op, x: Value, axis: int, half_to_float: bool = False) -> Value:
    a, axes = _shifted(op, x, axis)
    return (a - a.apply("exp").reduce("sum", axes).apply("log")).result()


@row("logsumexp", "special_logsumexp")
def logsumexp(op: Op, x: Value, dim: Axes, keepdim: bool) -> Value:
    a, axes = term(op, x), reduced_axes(x, dim)
    peak = a.real.reduce("amax", axes)
    peak = peak.where(abs(peak) < math.inf, 0)
    total = (a - peak).apply("exp").reduce("sum", axes)
    return (total.apply("log") + peak).dropping(axes, keepdim).result()


# --- Layers ---


def per_channel(op: Op, x: Value, parameter: Value) -> Value:
    """A parameter with an element for each position on axis 1, shaped to broadcast with `x`."""
    return op.builder.reshape(parameter, [x.shape[1], *[1] * (len(x.shape) - 2)])


def _standardize(x: Term, axes: Sequence[int], eps: Operand) -> tuple[Term, Term, Term]:
    """Also returns the mean, and one over the deviation."""
    mean = x.mean(axes)
    centered = x - mean
    scale = ((centered * centered).mean(axes) + eps).apply("rsqrt")
    return centered * scale, mean, scale


def _affine(x: Term, weight: Value | None, bias: Value | None) -> Value:
    scaled = x if weight is None else x * weight
    return (scaled if bias is None else scaled + bias).result()


def _channel_affine(x: Term, weight: Value | None, bias: Value | None) -> Value:
    return _affine(x, *(p and per_channel(x.op, x.value, p) for p in (weight, bias)))


def _last_axes(op: Op, shape: Shape, *tensors: Value | None) -> list[int]:
    """The axes that `shape` covers, in each of the tensors."""
    for tensor in filter(None, tensors):
        for size, wanted in zip(tensor.shape[-len(shape) :], shape, strict=True):
            op.require(size, "==", wanted)
    return list(range(-len(shape), 0))


@row("layer_norm")
def layer_norm(
    op: Op,
    x: Value,
    shape: Shape,
    weight: Value | None,
    bias: Value | None,
    eps: Operand,
    cudnn: bool,
) -> Value:
    axes = _last_axes(op, shape, x, weight, bias)
    return _affine(_standardize(term(op, x), axes, eps)[0], weight, bias)


@row("native_layer_norm")
def layer_norm_and_statistics(
    op: Op, x: Value, shape: Shape, weight: Value | None, bias: Value | None, eps: Operand
) -> list[Value]:
    a, axes = term(op, x), _last_axes(op, shape, x, weight, bias)
    op.require(a.count(axes), ">", 0)
    standard, *statistics = _standardize(a, axes, eps)
    dtype = dtype_name(op.results[1].dtype)
    return [_affine(standard, weight, bias), *(s.at(dtype).value for s in statistics)]


@row("rms_norm")
def rms_norm(op: Op, x: Value, shape: Shape, weight: Value | None, eps: Operand | None) -> Value:
    a, axes = term(op, x), _last_axes(op, shape, x, weight)
    eps = torch.finfo(getattr(torch, a.precision)).eps if eps is None else eps
    return _affine(a * ((a * a).mean(axes) + eps).apply("rsqrt"), weight, None)


@row("group_norm")
def group_norm(
    op: Op,
    x: Value,
    groups: int,
    weight: Value | None,
    bias: Value | None,
    eps: Operand,
    cudnn: bool,
) -> Value:
    op.require(Term(op, x).count(range(1, len(x.shape))), ">", 0)
    grouped = term(op, op.builder.unflatten(x, 1, [groups, x.shape[1] // groups]))
    standard = _standardize(grouped, range(2, len(grouped.shape)), eps)[0]
    return _channel_affine(Term(op, op.builder.reshape(standard.value, x.shape)), weight, bias)


def _channel_norm(name: str, batch_axes: Sequence[int]) -> None:
    @row(name)
    def normalize(
        op: Op,
        x: Value,
        weight: Value | None,
        bias: Value | None,
        mean: Value | None,
        variance: Value | None,
        measures: bool,
        momentum: Operand,
        eps: Operand,
        cudnn: bool,
    ) -> Value:
        if len(x.shape) < 2:
            raise UnsupportedError("an input with no axis of channels")
        a = term(op, x)
        if measures and not (mean or variance):
            a = _standardize(a, [*batch_axes, *range(2, len(x.shape))], eps)[0]
        elif mean and variance and not measures:
            spread = term(op, per_channel(op, x, variance)) + eps
            a = (a - per_channel(op, x, mean)) * spread.apply("rsqrt")
        else:
            raise UnsupportedError("updating the running statistics")
        return _channel_affine(a, weight, bias)


_channel_norm("batch_norm", [0])
_channel_norm("instance_norm", [])
