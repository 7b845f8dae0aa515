"""Activations and normalizations."""

import math

import pytest
import torch
import torch.nn.functional as F

from exactness import check_exact_sizes
from harness import check, check_sizes, compile, real

pytestmark = pytest.mark.numeric

floats = pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32, torch.float64], ids=str)


def activations(x):
    plain = (F.silu, F.mish, F.softplus, F.logsigmoid, F.selu, F.relu6, F.hardsigmoid, F.hardswish)
    return (
        [f(x) for f in (*plain, torch.sigmoid, F.softshrink, F.hardshrink)],
        (F.elu(x, 0.5), F.celu(x, 2.0), F.leaky_relu(x, 0.25), F.threshold(x, 0.5, -3.0)),
        (F.softplus(x, 2.0, 3.0), F.hardtanh(x, -0.25, 2.0)),
    )


@floats
def test_activations(dtype):
    check_sizes(activations, lambda n: (real(n, 9, dtype=dtype),))


@pytest.mark.parametrize("form", ["none", "tanh"])
def test_gelu(form):
    def fn(x):
        # On the left eager's sum cancels, so in double precision it is no reference.
        return [F.gelu(v, approximate=form) for v in (x, x.bfloat16(), x.double().abs() - 0.5)]

    check_sizes(fn, lambda n: (real(n, 9),))


def test_activations_far_from_zero():
    inputs = (torch.tensor([-math.inf, -1e30, -200, -0.0, 0.5, 200, 1e30, math.inf, math.nan]),)
    check(compile(activations, inputs), activations, inputs)


@floats
def test_normalizations(dtype):
    def fn(x, weight, bias):
        size = x.shape[-1:]
        return (
            (x.softmax(-1), x.log_softmax(0), x.softmax(1, dtype=torch.float64)),
            (F.layer_norm(x, size, weight, bias), F.layer_norm(x, x.shape[1:], eps=0.1)),
            (F.rms_norm(x, size, weight), F.rms_norm(x * 1e-3, x.shape[1:])),
        )

    def build(n):
        return real(2, 3, n, dtype=dtype) + 1, real(n, dtype=dtype), real(n, dtype=dtype, seed=1)

    check_sizes(fn, build, (5, 0, 1, 70))


def test_layers_with_channels():
    def fn(x, parameters):
        weight, bias, mean, variance = parameters
        return (
            F.batch_norm(x, mean, variance, weight, bias),
            F.batch_norm(x, None, None, training=True),
            F.instance_norm(x, weight=weight),
            F.group_norm(x, 2, weight, bias),
            (F.prelu(x, weight), F.prelu(x, weight[:1])),
        )

    check_sizes(fn, lambda n: (real(2, 6, n), real(4, 6, seed=1).exp()), (5, 2, 70))


def test_a_gate_needs_two_equal_halves():
    check_exact_sizes(lambda x: F.glu(x, 0), lambda n: (torch.zeros(n, 3),), (4, 0, 3, 10))
