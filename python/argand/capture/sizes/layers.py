"""Size rules for activations, normalizations, embeddings and recurrent layers.

Most of these ops also have a row. But a row may refuse an op's options, as those for training, or
need more of its sizes than eager does.
"""

from collections.abc import Sequence
from typing import Any

import torch

from argand._native import Size
from argand.capture.sizes.rules import Integer, Needs, Shape, eager_takes, is_empty, product, rule


@rule("softmax log_softmax _softmax _log_softmax dropout dropout_ alpha_dropout")
@rule("gelu gelu_ relu6 relu6_ hardswish hardswish_ log_sigmoid")
def unchanged(needs: Needs, x: Shape) -> Shape:
    return x


def _per_channel(needs: Needs, channels: Size, *parameters: Shape | None) -> None:
    for parameter in parameters:
        if parameter is not None:
            needs.equal(product(parameter), channels)


@rule("layer_norm rms_norm")
def layer_norm(needs: Needs, x: Shape, normalized: Sequence[Integer], *options: Any) -> Shape:
    for shape in (x[-len(normalized) :], *(p for p in options if isinstance(p, list))):
        needs.same(shape, normalized)
    return x


@rule("batch_norm")
def batch_norm(needs: Needs, x: Shape, *options: Any) -> Shape:
    _per_channel(needs, x[1], *options[:4])
    return x


@rule("instance_norm")
def instance_norm(needs: Needs, x: Shape, *options: Any) -> Shape:
    if any(parameter is not None for parameter in options[:4]):
        needs.that(~is_empty(x[:1]))
    return batch_norm(needs, x, *options)


@rule("group_norm")
def group_norm(
    needs: Needs, x: Shape, groups: Integer, weight: Shape | None, bias: Shape | None
) -> Shape:
    needs.equal(x[1] % groups, 0)
    if not eager_takes(torch.group_norm, (2, 1, 0), 1):
        needs.at_least(1, *x[2:])
    _per_channel(needs, x[1], weight, bias)
    return x


@rule("embedding")
def embedding(needs: Needs, table: Shape, indices: Shape) -> Shape:
    needs.that(is_empty(indices) | ~is_empty(table[:1]))
    return [*indices, table[1]]


@rule("lstm.input gru.input rnn_tanh.input rnn_relu.input")
def recurrent(
    needs: Needs,
    x: Shape,
    state: Any,
    weights: Sequence[Shape],
    has_biases: bool,
    layers: int,
    dropout: float,
    is_training: bool,
    is_bidirectional: bool,
    is_batch_first: bool,
) -> tuple[Shape, ...]:
    states: list[Shape] = state if needs.name == "lstm" else [state]
    batch, steps = x[:2] if is_batch_first else x[1::-1]
    directions = 1 + is_bidirectional
    needs.at_least(1, steps)
    needs.equal(x[2], weights[0][1])
    needs.equal(states[0][2], weights[1][1])
    for shape in states:
        needs.same(shape[:2], [layers * directions, batch])
    return [*x[:2], states[0][2] * directions], *states
