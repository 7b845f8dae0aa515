"""Python's indexing, and writes to intermediates through views."""

import contextlib
import random

import pytest
import torch

from argand import UnsupportedError
from harness import DYNAMIC, check, check_refused, check_sizes, compile, randn


def rows(n):
    return (randn(n, 4),)


@pytest.mark.numeric
def test_indexing_adds_no_constraint():
    def fn(z, n):
        columns = torch.tensor([3, 0])
        return (
            (z[:n], z[..., -n:], z[1:n:2], z[:8], z[:], z[...], z[None, n:, ..., None, 1]),
            (z[:, columns, None], z[:, [1, -1]], z[True], z[:, range(2)], z[None][0, :, columns]),
        )

    def build(n):
        return randn(n, 4), 6 - n

    program = check_sizes(fn, build, (1, 0, 2, 6, 9))
    assert program.constraints == []
    assert compile(fn, build(9), [{0: DYNAMIC}, DYNAMIC], "cpu").mlir("real") == program.mlir(
        "real"
    )


@pytest.mark.numeric
def test_assignments():
    def fn(z, gain):
        n, columns = z.shape[0], torch.tensor([3, 0])
        cache, a, b, c = z.new_zeros(2 * n + 1, 4), z.clone(), z.clone(), z.clone()
        cache[:n] = z
        cache[n::2, 1] = gain
        cache[-1] += 1
        a[z.real > 0] = 0
        a[..., 2] = n
        b[:, columns] = z[:, 1:3] * 2
        b[1:, [1]] += 1j
        c[...] = z.sum(0)[None, None]
        c[:, 0] = c[:, 1]
        d = torch.cat([z, z])
        d.reshape(-1)[1::3] = 0
        return cache, a, b, c, d

    program = check_sizes(fn, lambda n: (randn(n, 4), complex(n, 1)), (1, 0, 2, 7))
    assert program.constraints == []


def random_subscript(rng):
    def item():
        start, stop = (rng.choice([None, None, -3, -1, 0, 1, 2, 9]) for _ in range(2))
        slices = [slice(start, stop, rng.choice([None, 2]))] * 4
        tensors = [torch.tensor([[1], [0]]), torch.tensor(1), torch.tensor([True, False, True])]
        return rng.choice([*slices, *tensors, 0, -1, None, ..., [0, 1], True])

    return tuple(item() for _ in range(rng.randint(1, 3)))


@pytest.mark.numeric("cpu")
@pytest.mark.parametrize("seed", range(6))
def test_random_reads_and_writes(seed):
    rng, steps, sizes = random.Random(seed), [], (3, 2, 6)

    def build(n):
        return (randn(n, 3, n + 1),)

    def fn(z, steps=steps):
        tensors = [z.clone()]
        for writes, position, subscript in steps:
            y = tensors[position]
            if writes:
                y[subscript] = y[subscript] * 2 + 1
            else:
                tensors.append(y[subscript])
        return tensors

    for writes in (False, False, True, False, True):
        while True:
            step = writes, rng.randrange(1 + sum(not s[0] for s in steps)), random_subscript(rng)
            with contextlib.suppress(IndexError, RuntimeError):
                if all(y.numel() for n in sizes for y in fn(*build(n), [*steps, step])):
                    steps.append(step)
                    break
    check_sizes(fn, build, sizes)


VIEWS = {
    "parts": [
        lambda y: y.real,
        lambda y: y.conj().imag[1:],
        lambda y: torch.view_as_real(y)[..., 1],
        lambda y: torch.view_as_complex(torch.view_as_real(y)[::2]),
        lambda y: y.mH[1],
    ],
    "axes": [
        lambda y: y.view(y.shape[0], 2, 2).permute(1, 2, 0)[0],
        lambda y: y.unflatten(1, (2, 2)).movedim(0, -1)[:, 1],
        lambda y: y.reshape(-1)[::3],
        lambda y: y[:, None].squeeze(1).contiguous().detach().to(y.dtype)[:, 2],
    ],
    "pieces": [
        lambda y: y.chunk(2, 1)[1],
        lambda y: y.split([1, 2, 1], -1)[2],
        lambda y: y.unbind(1)[1],
        lambda y: y.narrow(1, -3, 2),
        lambda y: y.tensor_split(3)[1],
        lambda y: y.tensor_split([1, -1], 1)[1],
    ],
}


@pytest.mark.numeric
@pytest.mark.parametrize("family", VIEWS)
def test_every_other_view_sees_a_write(family):
    def through(view, z):
        y = z.new_empty(z.shape).copy_(z)
        written, other, copy = view(y), y.t()[1:], y.to(y.dtype, copy=True)
        written.mul_(2)
        y[:, 1].add_(1)
        return y, written, other, copy

    check_sizes(lambda z: [through(view, z) for view in VIEWS[family]], rows, (5, 1, 0))


@pytest.mark.parametrize(
    "maybe_copy", [lambda y: y.reshape(-1), lambda y: y.contiguous(), lambda y: y.resolve_conj()]
)
@pytest.mark.parametrize("side", [0, 1])
def test_a_write_whose_reach_depends_on_strides_is_refused(maybe_copy, side):
    def fn(z):
        y = z * 2  # It has the strides of the call's `z`.
        pair = y, maybe_copy(y)
        pair[side].add_(1)
        return pair[1 - side]

    with pytest.raises(UnsupportedError, match=r"changed through another view at test_writes.py"):
        compile(fn, rows(3), "auto")


def test_a_write_through_overlapping_elements_is_refused():
    with pytest.raises(UnsupportedError, match="a write through the result of unfold"):
        compile(lambda z: z.clone().unfold(1, 2, 1).add_(1), rows(3))


@pytest.mark.parametrize(
    "write",
    [
        lambda y: y[1:].copy_(y[:-1]),
        lambda y: y[:, 1:].add_(y[:, :-1]),
        lambda y: y.T[1].copy_(y[0]),
        lambda y: y.mul_(y[0]),
        lambda y: y.add_(y.T),
        lambda y: y.view(-1)[:4].copy_(y[:, 0]),
    ],
)
@pytest.mark.parametrize("shapes", [None, "auto"])
def test_an_op_that_reads_what_it_writes_is_refused(write, shapes):
    with pytest.raises(UnsupportedError, match=r"clone the operand first \(test_writes.py"):
        compile(lambda z: write(z.clone()), rows(4), shapes)


@pytest.mark.numeric
def test_an_op_may_read_other_parts_of_what_it_writes():
    def fn(z, i):
        y, n = z.clone(), len(z)
        y[: n // 2] = y[n - n // 2 :]
        y[:, ::2] *= y[:, 1::2]
        y.T[i] = y.T[1]
        y[1:] = y[:-1].clone()
        y.real.add_(y.imag)
        return y.add_(y)

    program = check_sizes(fn, lambda n: (randn(n, 4), n % 4), (6, 0, 1, 7))
    assert not [rule for rule in program.constraints if "z_0" in rule]


@pytest.mark.numeric
def test_an_overlap_at_other_sizes_is_a_constraint():
    def fn(z):
        y = z.clone()
        y[:2] += y[-2:]
        return y

    program = compile(fn, rows(5), "auto")
    check(program, fn, rows(4))
    check(program, fn, rows(2))
    check_refused(program, rows(3))
