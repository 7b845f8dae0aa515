"""Sizes that come from a tensor's elements, and the sizes that follow from those."""

import pytest
import torch
import torch.nn.functional as F

from exactness import cases, check_exact, check_exact_sizes, check_fails, integers, whole
from harness import compile_for_sizes, real

pytestmark = pytest.mark.numeric


def masked(n):
    return whole(n, 3), real(n, 3) > 0


def assigned(z, mask, value):
    z = z.clone()
    z[mask] = value
    return z


def mask_of_a_selection(z, mask):
    kept = z[mask]
    positive = kept[kept.real > 0]
    return positive * torch.arange(positive.shape[0]) + kept.shape[0], torch.cat([kept, positive])


def one_mask_for_two_tensors(z, mask):
    return z[mask] * z.real[mask], assigned(z, mask, z[mask].flip(0))


def sizes_after_a_mask(z, mask):
    kept = z[mask]
    padded = F.pad(kept, (0, -kept.shape[0] % 4)).view(-1, 4)
    return padded.cumsum(0), kept[1::2].roll(1), kept.real.sort().values, kept.shape[0]


@cases(
    masks=lambda z, mask: (z[mask], z[mask[:, 0]], z.T[:, mask[:, 1]], z[mask[:, 2], 1:].sum(0)),
    mask_beside_positions=lambda z, mask: z[mask[:, 0], torch.tensor([-1])],
    masked_select=lambda z, mask: (z.masked_select(mask), z.masked_select(mask[:, :1])),
    nonzero=lambda z, mask: (mask.nonzero(), z[None].nonzero(), z.real.sum().nonzero()),
    by_axis=lambda z, mask: (*torch.where(mask), z[z.imag.nonzero(as_tuple=True)]),
    mask_of_a_selection=mask_of_a_selection,
    one_mask_for_two_tensors=one_mask_for_two_tensors,
    sizes_after_a_mask=sizes_after_a_mask,
)
def test_masks(fn):
    program = check_exact_sizes(fn, masked, (5, 0, 1, 2, 8, 11, 33, 700))
    for fill in (False, True):
        check_exact(program, fn, (whole(3, 9).T.conj(), torch.tensor(fill).expand(9, 3)))


def test_operands_with_no_axes():
    def fn(z, zero):
        return (
            (z.roll(1), z.repeat(2), z.repeat_interleave(zero + 3), z.unfold(0, 1, 1)),
            (z.gather(0, zero), z.index_select(0, zero), z.take(zero[None]), z[zero == 0]),
            (z.scatter(0, zero, 2), z.index_fill(0, zero, 3), z.index_add(0, zero, z)),
            (*z.real.sort(), *z.real.topk(1), z.mean(0), z.any(0), *z.nonzero(as_tuple=True)),
        )

    check_exact_sizes(fn, lambda seed: (whole(seed=seed), torch.tensor(0)), (0, 1))


def test_nonzero_counts_a_nan_but_not_a_negative_zero():
    values = torch.tensor([0.0, -0.0, torch.nan, 1e-45, -torch.inf])
    check_exact_sizes(lambda x: x.nonzero(), lambda n: (values.repeat(n),), (2, 9))


def counted(n):
    return whole(n, 2), integers(n, below=4)


def grown(z, counts):
    z = z.repeat_interleave(counts, 0)
    return z * torch.arange(z.shape[0])[:, None]


@cases(
    grown=grown,
    inner_axis=lambda z, counts: z.T.repeat_interleave(counts.int(), 1),
    flattened=lambda z, counts: z.repeat_interleave(counts.repeat(2)),
    positions=lambda z, counts: (counts.repeat_interleave(counts), torch.repeat_interleave(counts)),
    one_count=lambda z, counts: (
        z.repeat_interleave(counts[:2].sum(), 0),
        z.repeat_interleave(counts[:2].sum()[None], 1),
    ),
)
def test_repeats_from_a_tensor(fn):
    program = check_exact_sizes(fn, counted)
    for counts in ([0, 0, 0], [0, 70, 0], [1, 0, 0]):
        check_exact(program, fn, (whole(3, 2), torch.tensor(counts)))
    check_fails(program, (whole(3, 2), torch.tensor([1, -2, 4])), "test_data_sizes.py")


def test_counts_may_have_one_element_at_some_calls():
    def build(sizes):
        return whole(sizes[0], 2), integers(sizes[1], below=3) + 1

    check_exact_sizes(grown, build, [(4, 4), (4, 1), (1, 1), (0, 1), (4, 2), (9, 9)])


@cases(
    output_size=lambda z, counts: z.repeat_interleave(counts, 0, output_size=2 * z.shape[0]),
    fill=lambda z, counts: assigned(z, counts > 1, 1j),
    fill_with_a_row=lambda z, counts: assigned(z, counts > 1, z.sum(0)),
    item_as_a_value=lambda z, counts: z * counts.sum().item() + z.real.sum().item(),
)
def test_nothing_is_read_back_unless_a_size_needs_it(fn):
    def build(n):
        return whole(2 * n, 2), torch.tensor([1, 3]).repeat(n)

    program = check_exact_sizes(fn, build, (3, 0, 1, 20))
    assert "argand.bind" not in program.mlir("fused")


def test_a_wrong_output_size_is_an_error():
    def fn(z, counts):
        return z.repeat_interleave(counts, 0, output_size=6)

    program = compile_for_sizes(fn, counted, (3, 4))
    check_exact(program, fn, (whole(2, 2), torch.tensor([6, 0])))
    for counts in ([2, 3], [2, 5], [2**40, 1], [7, -1]):
        check_fails(program, (whole(2, 2), torch.tensor(counts)), "test_data_sizes.py")


def checked_bound(z, n):
    count = n.item()
    torch._check(count >= 0)
    torch._check(count <= z.shape[0])
    return z[:count]


def item_of_an_item(z, n):
    positions = torch.arange(n.abs().item())
    return z.new_ones(positions.sum().item()), positions.shape[0]


@cases(
    slices=lambda z, n: (z[: n.item()], z[n.item() :: 2], z.roll(n.item(), 0)),
    select=lambda z, n: z[n.item()],
    constructor=lambda z, n: z.new_ones(n.item(), 2),
    narrow=lambda z, n: z.narrow(0, n, 2),
    pad=lambda z, n: F.pad(z, (0, 0, n.item(), 1)),
    topk=lambda z, n: z.real.topk(n.item(), 0).values,
    fractional_arange=lambda z, n: torch.arange(0, (n / 2).item(), 0.25),
    checked_bound=checked_bound,
    item_of_an_item=item_of_an_item,
)
def test_a_number_from_a_tensor(fn):
    def build(case):
        return whole(case[0], 2), torch.tensor(case[1])

    calls = [(6, 3), (6, 0), (6, 1), (6, -2), (6, 6), (6, 9), (6, -9), (1, 0), (40, 33)]
    check_exact_sizes(fn, build, calls)


def test_an_assertion_on_data():
    def fn(z):
        torch._assert_async((z.real < 5).all(), "too large")
        torch._assert_async(z.imag.sum() < 1000)
        return z * 2

    program = check_exact_sizes(fn, lambda n: (whole(n),), (5, 0, 33))
    check_fails(program, (whole(4) + 10,), "(?s)too large.*test_data_sizes.py")


@pytest.mark.numeric
def test_equal_masks_share_their_count():
    def fn(x):
        return x[x > 0] * (x + 1)[x > 0], x[x > 1], x[x.flip(0) > 0], x[x >= 0]

    program = check_exact_sizes(fn, lambda n: (whole(n, dtype=torch.float32),), (5, 0, 33))
    assert (program.mlir("input").count("argand.bind"), program.constraints) == (4, [])


@pytest.mark.numeric
def test_an_example_of_size_one_does_not_fix_a_size_from_data():
    def repack(z, lengths):
        is_used = torch.arange(z.shape[1]) < lengths[:, None]
        padded = torch.zeros_like(z)
        padded[is_used] = z[is_used] * 2
        return padded

    check_exact_sizes(repack, lambda n: (whole(n, n, n), integers(n, below=n + 1)), (1, 0, 2, 5))
