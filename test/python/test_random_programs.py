"""Seeded random programs over the supported ops, each compiled once and run at several sizes."""

import random

import pytest
import torch

from harness import check_sizes, randn, real


def positions(z, axis):
    shape = [1] * z.ndim
    shape[axis] = z.shape[axis]
    return torch.arange(z.shape[axis]).reshape(shape)


def turn(z, axis):
    angle = positions(z, axis) * 0.25
    return z * torch.polar(torch.ones_like(angle), angle)


# Each takes a complex tensor and one of its axes, and gives another with at least one axis.
STEPS = [
    turn,
    lambda z, axis: z * (0.5 - 1j) + 2j,
    lambda z, axis: (3 + 1j) - z.conj(),
    lambda z, axis: z / (z.real.square() + 1),
    lambda z, axis: z * z.shape[axis],
    lambda z, axis: z + positions(z, axis),
    lambda z, axis: torch.complex(z.imag, z.real * 2),
    lambda z, axis: z + z.sum(axis, keepdim=True),
    lambda z, axis: z.sum(axis)[None],
    lambda z, axis: z.movedim(axis, 0)[:3].prod(0, keepdim=True),
    lambda z, axis: z.transpose(axis, -1),
    lambda z, axis: z.flatten(axis),
    lambda z, axis: z.reshape(z.shape[::-1]),
    lambda z, axis: z.movedim(axis, 0)[1:],
    lambda z, axis: z.movedim(axis, -1)[..., ::2],
    lambda z, axis: torch.cat([z, -z.conj()], axis),
    lambda z, axis: torch.stack([z, z * 1j], axis),
    lambda z, axis: z.unsqueeze(axis).expand(*z.shape[:axis], 2, *z.shape[axis:]),
    lambda z, axis: torch.view_as_real(z.resolve_conj()).to(z.dtype),
    lambda z, axis: torch.view_as_complex(torch.stack([z.imag, z.real], -1)),
]


@pytest.mark.numeric
@pytest.mark.parametrize("seed", range(24))
def test_random_program(seed):
    def fn(z, x):
        choose = random.Random(seed)
        values = [z * x]
        for step in choose.choices(STEPS, k=6):
            values.append(step(values[-1], choose.randrange(values[-1].ndim)))
        return values[-1], choose.choice(values[:-1])

    check_sizes(fn, lambda n: (randn(n, 3, 2 * n + 1), real(3, 1)), sizes=(3, 0, 1, 2, 17))
