"""Programs of kinds that `tools/dev hunt` has found to fail."""

import pytest
import torch
import torch.nn.functional as F

from argand import Error
from harness import check, check_refused, check_sizes, compile, randn, real

pytestmark = pytest.mark.numeric


def test_an_update_in_place_of_a_single_row():
    def fn(z):
        z = z.clone()
        z[1::2] *= 2j
        z[:1, :1] += 1
        return z

    check(compile(fn, (randn(3, 3),)), fn, (randn(3, 3),))


def test_a_size_derived_from_data_meets_another():
    def fn(x, z):
        kept = x[x > 0]
        return kept.repeat(2)[3:] * z, kept.repeat(3)[1:] * x[x < 0]

    x = torch.tensor([1.0, -1, -2, 2, -3, -4, -5, -6, 3, -7, -8, 4, -9, -1, -2])
    check(compile(fn, (x, randn(5))), fn, (x, randn(5)))


WITH_A_SIZE = {
    "hsplit": lambda z, n: [*z.hsplit([n // 2]), *torch.vsplit(z, (1, n))],
    "dsplit": lambda z, n: z[None].dsplit([n - 1]),
    "diagonals": lambda z, n: [
        torch.linalg.diagonal(z, offset=n - 2),
        torch.diagonal_copy(z, n - 2),
        z.diagonal_scatter(-z.diagonal(n - 2), n - 2),
        z.diag(2 - n),
        z.diagflat(n),
        z.diag_embed(-n),
    ],
    "unfold_copy": lambda z, n: torch.unfold_copy(z, 1, n // 2 + 1, n + 1),
    "vander": lambda z, n: torch.vander(z.flatten(), n),
    "one_hot": lambda z, n: F.one_hot(torch.arange(n), n + 1),
}


@pytest.mark.parametrize("name", WITH_A_SIZE)
def test_a_size_stays_dynamic_where_pytorch_declares_a_plain_int(name):
    check_sizes(
        lambda z: WITH_A_SIZE[name](z, z.shape[0]), lambda n: (randn(n, n + 1),), (3, 0, 1, 6)
    )


@pytest.mark.parametrize("loss", [F.mse_loss, F.huber_loss, F.binary_cross_entropy])
def test_a_loss_on_a_size_from_data(loss):
    def fn(x, target):
        return loss(x[x > 0], target)

    def build(n):
        return torch.cat([real(n).sigmoid(), -real(3).abs()]), real(n, seed=1).sigmoid()

    program = check_sizes(fn, build, (4, 1, 9))
    check_refused(program, (build(4)[0], real(5).sigmoid()))


def test_vmap_of_ops_along_a_row_on_single_numbers():
    def each(x):
        return x.cumsum(0), torch.cumprod(x, -1), F.softmax(x, 0), x.sort().values, *x.cummax(0)

    check_sizes(torch.vmap(each), lambda n: (real(n),), (3, 1, 8))


@pytest.mark.parametrize("axis", [1, 2])
def test_vmap_of_reshapes_with_the_batch_on_an_inner_axis(axis):
    def each(t):
        return t.flatten()[1:], t.reshape(t.shape[::-1]), t.repeat_interleave(2)

    def fn(x):
        nested = torch.vmap(torch.vmap(torch.flatten, 1), axis)(x[..., None].expand(*x.shape, 2))
        return torch.vmap(each, axis)(x), nested

    check_sizes(fn, lambda n: (real(n, n, n),), (4, 1, 3))


def test_vmap_of_flatten_with_a_size_from_data():
    def fn(x):
        return torch.vmap(torch.flatten, 1)(torch.stack([x[x[:, 0] > 0]] * 2))

    check_sizes(fn, lambda n: (real(n, 3),), (9, 1, 30))


def test_equal_with_a_size_from_data():
    def fn(x, y):
        return torch.equal(x[x > 0], y), torch.equal(x[x > 0], x[x > 1])

    xs = [[2, 0, 3], [2, 3, 1], [2, 0, 0], [3, 2, 0], [0, 0, 0]]
    check_sizes(fn, lambda n: (torch.tensor(xs[n]), torch.tensor([2, 3])), range(len(xs)))


def test_a_value_that_rows_share_and_only_a_nested_lookup_takes():
    def fn(z, fill, rows):
        z = z.clone()
        z[:, ::2] = fill
        raised = z.clone()
        raised[rows] += 1j
        return torch.vstack([z, raised])

    check_sizes(fn, lambda n: (randn(n + 1, n), n / 4, torch.arange(0, n, 2)), (3, 1, 41))


def test_a_norm_that_checks_a_size_from_data_in_python():
    def fn(x):
        kept = x[x[:, 0, 0] > -1]
        return F.group_norm(kept, 1), F.instance_norm(kept.transpose(0, 2))

    check_sizes(fn, lambda n: (real(n, 3, 2),), (9, 30))


def test_a_branch_on_data_that_only_raises_is_checked_by_each_call():
    def fn(x):
        kept = x[x > 0]
        assert kept.shape[0] < 3
        if kept.shape[0] == 1:
            raise ValueError(f"too few of {x.dtype}")
        return kept * 2

    program = compile(fn, (torch.tensor([1, 2, 0]),))
    for x in ([0, 0, 0], [0, 4, 5]):
        check(program, fn, (torch.tensor(x),))
    for x in ([1, 2, 3], [0, 2, 0]):
        check_refused(program, (torch.tensor(x),))


def test_a_choice_among_many_pieces_that_llvm_would_make_a_jump_table():
    def fn(a, b, c, x, y, rows):
        product = torch.linalg.cross(c, torch.stack([a, b, -a], -1))
        return torch.cat([x, y, product.diag_embed(1)], -1)[rows - 1]

    def build(n):
        rows = torch.zeros(n, n, dtype=torch.int64)
        return randn(1), randn(1, seed=1), randn(1, 3), randn(1, 4, 4), randn(1, 4, n), rows

    check_sizes(fn, build, (4, 16))


@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn", "hfftn", "ihfftn"])
def test_a_transform_of_axes_in_any_order(name):
    def fn(x):
        transform = getattr(torch.fft, name)
        return transform(x, dim=(1, 0, 2)), transform(x, (3, 9, 4), (-1, 0, 1))

    check_sizes(fn, lambda n: (real(n, 2, 3),), (8, 3))


def test_several_sizes_from_data_beside_known_ones():
    def fn(x, y, z):
        rows = x[x[:, 0, 0] > 0]
        kept = rows[:, x[0, :, 0] > 0][:, :, x[0, 0] > 0]
        padded = F.pad(rows[:, 0, :2], (0, int(rows.shape[0] * 0.7)))
        return kept * y, kept.flatten(0, 1).T @ y.flatten(0, 1), padded + z

    def build(n):
        x = real(n + 1, n + 4, n + 7).abs() + 1
        x[1], x[:, 2], x[:, :, 3] = -1, -1, -1
        return x, real(n, n + 3, n + 6), real(n, 2 + int(n * 0.7))

    check_sizes(fn, build, (5, 3, 11))


CASTS = {
    "addmv": lambda x, c: torch.addmv(x, x[:, None] * x, x, beta=c, alpha=c),
    "addcmul": lambda x, c: torch.addcmul(x, x, x, value=c),
    "full_like": lambda x, c: torch.full_like(x, c),
    "masked_fill": lambda x, c: x.masked_fill(x > 1, c),
    "scatter": lambda x, c: x.scatter(0, torch.tensor([1]), c),
    "assignment": lambda x, c: (y := x.clone(), y.__setitem__(0, c))[0],
}


@pytest.mark.parametrize("dtype", [torch.int32, torch.float32])
def test_a_real_tensor_takes_a_complex_number_with_no_imaginary_part(dtype):
    def fn(x):
        return [cast(x, 2.5 + 0j) for cast in CASTS.values()]

    check_sizes(fn, lambda n: (torch.arange(n, dtype=dtype),), (3, 6))


@pytest.mark.parametrize("name", CASTS)
def test_a_real_tensor_drops_no_imaginary_part(name):
    x = real(3)
    with pytest.raises(RuntimeError, match="without overflow"):
        CASTS[name](x, 2 + 1j)
    with pytest.raises(Error, match=r"imaginary part, which torch\.float32 cannot hold"):
        compile(lambda x: CASTS[name](x, 2 + 1j), (x,))


def test_each_call_checks_the_imaginary_part_of_a_number_for_a_real_tensor():
    fn, x = CASTS["masked_fill"], real(5)
    program = compile(fn, (x, 2 + 0j), "auto")
    check(program, fn, (x, -3 + 0j))
    check_refused(program, (x, 2 + 1j))
