"""Ops whose sizes are expressions over other sizes, each compiled once and called at many."""

import itertools

import pytest
import torch
import torch.nn.functional as F

from argand import UnsupportedError
from exactness import cases, check_exact, check_exact_sizes, check_fails, whole
from harness import check_sizes, compile, compile_for_sizes, randn, real, run

pytestmark = pytest.mark.numeric

f16, bf16, f64 = torch.float16, torch.bfloat16, torch.float64


def length(x):
    return x.shape[0]


def with_count(sizes):
    """A tensor of the first size, and one whose length stands for a second, unrelated size."""
    return randn(sizes[0], 3), torch.zeros(sizes[1])


def shifted(z):
    return z.roll(1, 0), z.roll((-7, 4), (0, 1)), z.roll(length(z) // 3), z.roll(2 * length(z), -2)


@cases(
    flip=lambda z: (z.flip(0), z.flip(0, 1), z.flip(-1)[1:].flip(0), z.sum().flip(0)),
    roll=shifted,
    fftshift=lambda z: (torch.fft.fftshift(z), torch.fft.ifftshift(z, 0)),
    repeat=lambda z: (z.repeat(2, 1), z.repeat(2, 1, 3), z.tile(2), z.repeat(0, 1)),
    repeat_interleave=lambda z: (z.repeat_interleave(3, 0), z.repeat_interleave(2)),
    triangles=lambda z: (z.tril(), z.triu(-2), z.T[None].tril(length(z) - 4)),
    diff=lambda z: (z.diff(dim=0), z.diff(2, 0), z.diff(dim=0, prepend=z[:1], append=z)),
    pad_to_a_multiple=lambda z: F.pad(z, (0, 0, 0, -length(z) % 8)).unflatten(0, (-1, 8)),
    tensor_split=lambda z: (*z.tensor_split(3), *z.tensor_split([2, length(z) // 2])),
    stacks=lambda z: (torch.hstack([z, z]), torch.vstack([z, z.sum(0)]), torch.hstack([*z.T])),
    slice_scatter=lambda z: (
        z.slice_scatter(-z[1::3], 0, 1, None, 3),
        z.slice_scatter(-z[-4:-1], 0, -4, -1),
        z.select_scatter(z[:, 0].real, 1, -1),
    ),
)
def test_rearrangements(fn):
    program = check_exact_sizes(fn, lambda n: (whole(n, 3),))
    check_exact(program, fn, (whole(3, 18).T[::2].conj(),))
    assert program.constraints == []


@cases(
    slice_step=lambda z, k: (z[:: length(k)], z[1 : -1 : length(k)]),
    slice_bounds=lambda z, k: (z[length(k) - 3 :], z[: 2 - length(k)], z[length(k) : -length(k)]),
    narrow=lambda z, k: z.narrow(0, length(k) - 2, length(k)),
    arange_step=lambda z, k: torch.arange(2, length(z), length(k) - 2),
    arange_bounds=lambda z, k: torch.arange(length(k) - 3, length(z), dtype=torch.int32),
    repeats=lambda z, k: (
        z.repeat_interleave(length(k), 0),
        z.repeat_interleave(length(k)),
        z.repeat(length(k), 2),
    ),
    negative_count=lambda z, k: z.repeat_interleave(length(k) - 2, 1),
    roll=lambda z, k: z.roll(3 - 2 * length(k), 0),
    unfold=lambda z, k: (z.unfold(0, length(k), 2), z.unfold(0, 2, length(k))),
    eye=lambda z, k: (torch.eye(length(z)), torch.eye(length(z), length(k), dtype=z.dtype)),
    meshgrid=lambda z, k: torch.meshgrid(z[:, 0].real, k + 1, indexing="xy"),
    pad_constant=lambda z, k: F.pad(z, (1, -1, length(k) - 3, -1), value=length(k) / 2),
    pad_reflect=lambda z, k: F.pad(z.T, (length(k) - 2, 1), "reflect"),
    pad_replicate=lambda z, k: F.pad(z.T, (3, length(k) - 2), "replicate"),
    pad_circular=lambda z, k: F.pad(z.T, (length(k), 1), "circular"),
)
def test_a_size_as_an_argument(fn):
    check_exact_sizes(fn, with_count, [(9, 3), *itertools.product((0, 1, 2, 4, 33), range(6))])


@pytest.mark.parametrize("mode", ["constant", "reflect", "replicate", "circular"])
def test_padding_in_one_to_three_dimensions(mode):
    def fn(z):
        return (
            F.pad(z[0, 0], (1, -1), mode),
            F.pad(z[0], (0, 1, -1, 2), mode),
            F.pad(z, (1, 2, 2, 0, 1, 1), mode),
        )

    check_exact_sizes(fn, lambda n: (randn(2, 2, n + 1, n),), (5, 0, 1, 2, 3, 8, 33))


@pytest.mark.parametrize("dtype", [f16, bf16, torch.int32], ids=str)
def test_positions_are_exact_whatever_the_dtype(dtype):
    def fn(x):
        return F.pad(x, (3, 2), "reflect"), x.roll(1001, 1), x.repeat_interleave(2, 1), x.triu(2070)

    check_exact_sizes(fn, lambda n: ((real(2, n) * 100).to(dtype),), (9, 4, 300, 2100))


def test_a_reflection_wider_than_the_input_is_refused_with_its_line():
    def fn(x):
        return F.pad(x, (4, 0), "reflect")

    program = compile_for_sizes(fn, lambda n: (real(2, n),), (9, 4))
    check_fails(program, (real(2, 4),), r"(?s)'x'.*test_derived_sizes.py:\d+: return F.pad")


@pytest.mark.parametrize(
    "window",
    [
        {"kernel_size": 3, "padding": 1, "stride": 2},
        {"kernel_size": (2, 3), "dilation": (2, 1), "padding": (0, 2), "stride": (1, 3)},
    ],
)
def test_patches_and_their_sum(window):
    def fn(z):
        patches = F.unfold(z, **window)
        return patches, F.fold(patches, z.shape[2:], **window), F.unfold(z[0].real, **window)

    check_exact_sizes(fn, lambda n: (whole(n % 2 + 1, 2, n, n + 3),), (6, 0, 1, 2, 3, 7, 16))


@cases(
    fractional_arange=lambda n: (
        torch.arange(0, n, 0.3),
        torch.arange(n / 2, -1, -0.75, dtype=f64),
        torch.arange(0, 1, 1 / (n + 1), dtype=f64),
        torch.arange(-1.5, n / 2, 2.5, dtype=torch.int32),
    ),
    linspace=lambda n: (
        torch.linspace(0, 1, n),
        torch.linspace(n / 3, 2 * n, n + 1, dtype=f64),
        torch.linspace(1j, 2, n),
        torch.linspace(0, 4 * n, n + 1, dtype=torch.int64),
    ),
    windows=lambda n: [
        window(n, periodic)
        for window in (torch.hann_window, torch.hamming_window, torch.bartlett_window)
        for periodic in (True, False)
    ],
    blackman=lambda n: (torch.blackman_window(n), torch.blackman_window(n, False)),
    kaiser=lambda n: [torch.kaiser_window(n, beta > 5, beta) for beta in (0.0, 3.0, 12.0, 60.0)],
    frequencies=lambda n: (torch.fft.fftfreq(n), torch.fft.rfftfreq(n + 1, 1 / (n + 2), dtype=f64)),
    fills=lambda n: (
        torch.full((2, n), n / 3),
        torch.full((n,), n),
        torch.scalar_tensor(n * 0.1, dtype=torch.complex128),
        torch.empty(n, 2).fill_(n),
    ),
)
def test_tensors_made_from_a_size(fn):
    program = check_sizes(
        lambda x: fn(length(x)), lambda n: (torch.zeros(n),), (5, 0, 1, 2, 3, 8, 33, 1000)
    )
    assert not [rule for rule in program.constraints if "==" in rule]


def test_a_fractional_arange_of_int64_follows_the_release_or_is_refused():
    def fn(x):
        return torch.arange(0, length(x), 1.5, dtype=torch.int64)

    if len(fn(torch.zeros(3))) == 3:
        with pytest.raises(UnsupportedError, match="in this version of PyTorch"):
            compile(fn, (torch.zeros(3),), "auto", "cpu")
    else:
        program = compile(fn, (torch.zeros(3),), "auto", "cpu")
        assert all(program(x).equal(fn(x)) for x in map(torch.zeros, range(9)))


@cases(
    full=lambda x, n: torch.full((2,), n, dtype=torch.uint8),
    tensor=lambda x, n: torch.tensor([n, 1], dtype=torch.int8),
    masked_fill=lambda x, n: x.masked_fill(x > 0, n),
    pad=lambda x, n: F.pad(x, (1, 0), value=n),
    where=lambda x, n: torch.where(x > 0, x, n),
    alpha=lambda x, n: x.add(x, alpha=n),
)
def test_a_stored_integer_does_not_wrap(fn):
    x = torch.tensor([1, -1], dtype=torch.int8)
    check_exact_sizes(fn, lambda n: (x, n), (5, 127, 128, -128, -129, 255, 256, -255, -256))


def test_a_limit_beyond_the_dtype_does_not_wrap():
    def fn(x, n):
        return x.clamp(-n, n), x.clamp_max(200), x.byte().clamp_min(-n)

    x = torch.tensor([100, -128, 1], dtype=torch.int8)
    program = compile_for_sizes(fn, lambda n: (x, n), (5, 6))
    for n in (5, 127, 128, 200, 356):
        for record in run(program, (x, n)):
            expected = x.long().clamp(-n, n).char(), x, x.byte()
            torch.testing.assert_close(record.outputs, expected)
    check_fails(program, (x, -200), "does not fit")


def test_cuts_from_a_tensor():
    def build(n):
        return whole(n, 2), torch.tensor([n // 3, 4, -1])

    check_exact_sizes(lambda z, cuts: z.tensor_split(cuts), build, (9, 0, 1, 5))
