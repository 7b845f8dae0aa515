"""Seeded programs that mix reductions and scans with broadcasts, views and each other.

They work on integers, which wrap around alike in any order, so the answers are exact.
"""

import random

import pytest
import torch

from harness import check, compile

SHAPES = [(3, 4, 5), (1, 1, 1), (2, 0, 3), (9, 2, 35), (2, 140, 3), (1, 3, 9000), (700, 1, 40)]


def random_step(rng):
    """A function of two tensors of the inputs' shape, which gives another."""
    axes = tuple(sorted(rng.sample(range(3), rng.randint(1, 3))))
    axis = rng.randrange(3)
    return rng.choice(
        [
            lambda a, b: a ^ b.sum(axes, keepdim=True),
            lambda a, b: a - (b.sum(axes, keepdim=True) ^ 5) * a.sum(axes, keepdim=True),
            lambda a, b: a + (a ^ b.sum(axis, keepdim=True)).sum(axis, keepdim=True),
            lambda a, b: a ^ b.sum(axis, keepdim=True).sum(axes, keepdim=True),
            lambda a, b: a ^ b.sum(axis, keepdim=True).flip(axes),
            lambda a, b: a ^ b.transpose(0, 2).sum(axes, keepdim=True).transpose(0, 2),
            lambda a, b: a ^ torch.cat([a, b], axis).sum(axis, keepdim=True),
            lambda a, b: a ^ torch.stack([a.sum(axes, True), b.sum(axes, True)], -1).sum(-1),
            lambda a, b: a.cumsum(axis) ^ b,
            lambda a, b: a.flip(axis) * b,
            lambda a, b: torch.cat([a[:, :1], b[:, 1:]], 1),
            lambda a, b: a * 3 + b,
        ]
    )


def random_ending(rng):
    axis = rng.randrange(3)
    return rng.choice(
        [
            lambda x: x,
            lambda x: x.sum(axis),
            lambda x: x.sum(),
            lambda x: x.flatten(),
            lambda x: x.transpose(axis, 0),
            lambda x: torch.stack([x, -x], -1),
        ]
    )


@pytest.mark.numeric
@pytest.mark.parametrize("seed", range(10))
def test_random_program(seed):
    rng = random.Random(seed)
    steps = [(random_step(rng), rng.randrange(n), rng.randrange(n)) for n in range(2, 6)]
    endings = [(random_ending(rng), rng.randrange(-3, 0)) for _ in range(rng.randint(1, 2))]

    def fn(x, y):
        values = [x, y]
        for step, first, second in steps:
            values.append(step(values[-1 - first // 2], values[second]))
        return [ending(values[which]) for ending, which in endings]

    def build(shape):
        generator = torch.Generator().manual_seed(seed)
        return tuple(torch.randint(-99, 99, shape, generator=generator) for _ in range(2))

    program = compile(fn, build(SHAPES[0]), "auto")
    for shape in SHAPES:
        check(program, fn, build(shape))
