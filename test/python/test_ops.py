"""Ops as models write them: scalars, promotion, axes and edge cases, each at several sizes."""

import pytest
import torch

from exactness import cases, check_exact_sizes, check_fails, integers
from harness import check, check_sizes, compile, naming, randn, real, run

pytestmark = pytest.mark.numeric

f16, bf16, f32, f64 = torch.float16, torch.bfloat16, torch.float32, torch.float64
c64, c128 = torch.complex64, torch.complex128


@cases(
    complex_scalars=lambda z, x: (z + 2j, 2j + z, z - 2j, (1 + 2j) - z, z * 2j, z / (1 - 2j)),
    scalar_over_complex=lambda z, x: ((1 + 2j) / z, 3 / z),
    real_scalars=lambda z, x: (z + 1, 1.5 - z, True * z, z / 3),
    real_tensor_and_complex_scalar=lambda z, x: (x + 1j, 1j - x, x * (2 + 3j), (1 - 1j) / x),
    real_and_complex_tensors=lambda z, x: (z + x, x - z, x * z, z / x, x / z),
    alpha=lambda z, x: (z.add(x, alpha=2), z.sub(x, alpha=1j), x.add(2, alpha=0.5)),
    sizes=lambda z, x: (z * z.shape[0], z.shape[0] - z, z + z.numel(), x / (x.shape[0] + 1)),
    size_as_alpha=lambda z, x: z.add(x, alpha=z.shape[0]),
    size_arithmetic=lambda z, x: z * ((z.shape[0] - 7) // 2 + (-z.shape[0]) % 4),
    size_bounds=lambda z, x: z * max(z.shape[0], 1) + min(z.shape[0], 2),
    float_from_size=lambda z, x: (z * (z.shape[0] + 1) ** -0.5, x * (z.shape[0] / 3 + 0.5)),
    complex_powers=lambda z, x: [z**n for n in (-2, -1, 0, 1, 2, 2.0, 5)],
    real_powers=lambda z, x: [x.square() ** n for n in (-2, -0.5, 0, 0.3, 0.5, 3, 7)],
    dynamic_exponents=lambda z, x: (x ** (z.shape[0] % 3), z ** (z.shape[0] / 8)),
    parts=lambda z, x: (torch.complex(z.imag, -z.real), z.conj().imag, x.real, x.conj()),
    polar_broadcasts=lambda z, x: torch.polar(x[:, :1], z.real),
    sums=lambda z, x: (z.sum(), z.sum(0), z.sum((0, -1), keepdim=True), x.sum(None)),
    products=lambda z, x: (z.prod(), z.prod(0), z.prod(-1, keepdim=True), x.prod(0)),
    reduction_dtypes=lambda z, x: (x.sum(0, dtype=f64), x.prod(1, dtype=c64), z.sum(dtype=c128)),
    means=lambda z, x: (z.mean(), z.mean(0), x.mean((0, 1), keepdim=True), x.mean(1, dtype=f64)),
    no_axes=lambda z, x: (z.sum().sum(0), z.sum().prod(-1), z.sum().flatten(), z.sum().t()),
    aranges=lambda z, x: (
        torch.arange(1, 2 * z.shape[0] + 1, 4),
        torch.arange(0.0, z.shape[0]),
        torch.arange(z.shape[0]) * 900_000_000,
        torch.arange(0.25, 2, 0.3),
    ),
    tensor_literals=lambda z, x: z * torch.tensor([1j, 2, 3]) + torch.tensor(0.5),
    tensors_from_sizes=lambda z, x: (torch.tensor(z.shape[0]), torch.tensor([z.numel(), 2])),
    dtype_queries=lambda z, x: x.to(torch.promote_types(torch.result_type(z, x), f64)),
    indexing=lambda z, x: (z[1:], z[:-1], z[::2], z[-3:, 1], z[..., None, 1:], z[2:100]),
    slice_by_size=lambda z, x: (z[: z.shape[0] // 2], z[z.shape[0] // 2 :]),
    difference=lambda z, x: z[1:] - z[:-1],
    joins=lambda z, x: (torch.cat([z, z[1:]]), torch.stack([x, x], -1), torch.cat([x, z], 1)),
    join_with_empty=lambda z, x: torch.cat([torch.zeros(0), z]),
    transposes=lambda z, x: (z.T, z.mT, z.mH, z.H, z.T.reshape(-1), z.T.contiguous().view(-1)),
    data=lambda z, x: z.data * 2,
)
def test_complex_and_real(fn):
    check_sizes(fn, lambda n: (randn(n, 3), real(n, 3, seed=1)))


def test_promotion_ignores_the_precision_of_a_tensor_with_no_axes():
    def fn(z, scalar, wide):
        return z * scalar, z * wide, z.real * scalar, scalar + 1j

    check_sizes(fn, lambda n: (randn(n, 3), randn(dtype=c128), randn(3, dtype=c128)))


@cases(
    arithmetic=lambda n, mask: (n + 1, n * n - 3, -n, n**3, n.add(n, alpha=2), n + mask),
    to_float=lambda n, mask: (n / 2, n * 0.5, n.sin(), (n + 1).rsqrt(), n**2.0, 2.0**n),
    to_complex=lambda n, mask: (n * 1j, (1 - 1j) / (n + 1), mask + 1j),
    masks=lambda n, mask: (mask * mask, mask + mask, mask * 2.5, mask.float()),
    reductions=lambda n, mask: (n.sum(), (n + 1)[:5].prod(), mask.sum()),
)
def test_integers_and_booleans(fn):
    check_sizes(fn, lambda n: (torch.arange(n, dtype=torch.int32), torch.arange(n) % 3 == 0))


@pytest.mark.parametrize("dtype", [f16, bf16])
def test_sixteen_bit_floats(dtype):
    def fn(x, y):
        return x * y + 0.1, x.add(y, alpha=0.3), x.square().rsqrt(), x**3, x.cos(), x.sum(0)

    check_sizes(fn, lambda n: (real(n, 33, dtype=dtype), real(33, dtype=dtype, seed=1)))


def edge_values(n, dtype):
    """Two tensors that hold every pair of values at which a comparison or a rounding can slip."""
    if dtype.is_floating_point:
        values = [0.0, -0.0, 0.1, 0.5, 1.5, -2.5, 2**23 + 1, torch.inf, -torch.inf, torch.nan]
    else:
        values = [0, 1, 2, 7, -1, -7, torch.iinfo(dtype).max, torch.iinfo(dtype).min + 1]
    values = torch.tensor(values).to(dtype)
    return values.repeat(n)[:, None], values


@pytest.mark.parametrize("dtype", [torch.uint8, torch.int32, torch.int64, bf16, f32, f64], ids=str)
def test_comparisons_choices_and_rounding(dtype):
    def fn(x, y):
        return (
            (
                x == y,
                x != y,
                x < y,
                x >= y,
                x > 0.1,
                x <= x.shape[0] / 20,
                x == 7,
                x.float() + 0j == y,
            ),
            (x.minimum(y), x.maximum(y), x.clamp(1, 2), x.clamp(y, y.flip(0)), x.clamp(max=1.25)),
            (x.floor(), x.ceil(), x.trunc(), x.round(), x.abs()),
            (x.logical_and(y), x.logical_not(), x.isnan(), torch.where(x > y, x, 3)),
        )

    check_exact_sizes(fn, lambda n: edge_values(n, dtype), (2, 0, 1))


@pytest.mark.parametrize("dtype", [torch.uint8, torch.int8, torch.int32, torch.int64], ids=str)
def test_integer_division_and_bits(dtype):
    def fn(x, y):
        y = y[1:]
        return (
            (x // y, x % y, x.fmod(y), x.div(y, rounding_mode="trunc"), x // 3, x % (len(y) + 1)),
            (x & y, x | y, x ^ y, ~x, ~(x > y), (x > y) ^ (y > 1), (x > y) & x),
        )

    check_exact_sizes(fn, lambda n: edge_values(n, dtype), (2, 0, 1))


@pytest.mark.parametrize("dtype", [torch.uint8, torch.int8, torch.int64], ids=str)
def test_integer_powers_and_shifts(dtype):
    def fn(x, y):
        return x**y, 3**y, x**5, x << y, x >> y, x << 7, 1 << y, x >> 63, x >> 64

    check_exact_sizes(fn, lambda n: edge_values(n, dtype), (2, 0, 1))


@pytest.mark.parametrize("dtype", [f32, f64], ids=str)
def test_float_division_with_rounding(dtype):
    def fn(x, y):
        return x // y, x % y, x.fmod(y), x.div(y, rounding_mode="trunc"), x // 0.1, -0.7 % y

    check_exact_sizes(fn, lambda n: edge_values(n, dtype), (2, 0, 1))


def test_division_with_rounding_of_sixteen_bit_floats():
    def fn(x, y):
        return x.div(y, rounding_mode="trunc"), x.div(0.1, rounding_mode="trunc"), x.fmod(0.1)

    check_exact_sizes(fn, lambda n: (real(n, 1, dtype=bf16) * 9, real(40, dtype=bf16)), (40, 2))


@pytest.mark.parametrize("dtype", [torch.int32, f16, f32, f64], ids=str)
def test_kinds_of_number(dtype):
    def fn(x, y):
        z = torch.complex(x.double(), y.double())
        wide = x.expand_as(z)  # With `equal_nan`, eager 2.11 cannot broadcast its first operand.
        return (
            [(v.isinf(), v.isfinite(), v.isreal(), v.isnan(), v.nan_to_num()) for v in (x, z)],
            (x.isposinf(), x.isneginf(), x.signbit(), z.nan_to_num(1, 2, -3), x.copysign(y)),
            (x.isclose(y), wide.isclose(y, 0.5, 0.25, True), z.isclose(z.conj(), 0.5)),
            (x.fmax(y), x.fmin(y), x.heaviside(y), x.double().frac(), x.float().round(decimals=1)),
        )

    check_exact_sizes(fn, lambda n: edge_values(n, dtype), (2, 0, 1))


def test_comparing_whole_tensors():
    def fn(z, w):
        return z.equal(w), torch.equal(z, z[None]), torch.allclose(z, w, atol=1.5), z.allclose(z)

    check_sizes(fn, lambda n: (randn(n), randn(n, seed=1)))


@cases(quotient=lambda x, y: x // y, remainder=lambda x, y: x % y)
def test_integer_division_by_zero_is_an_error(fn):
    program = check_exact_sizes(fn, lambda n: (torch.arange(n), torch.arange(n) + 1), (5, 40))
    check_fails(program, (torch.arange(40), torch.arange(40) - 37), "(?s)zero.*test_ops.py")


def test_any_all_and_count():
    def fn(x):
        return x.any(), x.all(), x.any(0), x.all(1, True), x.any(()), x.count_nonzero(0)

    check_exact_sizes(fn, lambda n: (integers(n, 3, below=3, dtype=torch.uint8),), (5, 0, 1, 256))


@pytest.mark.filterwarnings("ignore:Casting complex values to real")
@pytest.mark.parametrize("source", [torch.bool, torch.int64, bf16, f32, f64, c64, c128], ids=str)
def test_casts_round_exactly_as_eager_does(source):
    def fn(x):
        dtypes = (torch.bool, torch.int32, f16, bf16, f32, f64, c64, c128)
        return [x.to(dtype) for dtype in dtypes] + [x.bfloat16().double()]

    x = (randn(37, dtype=c128) * 100 * (torch.arange(37) % 3)).to(source)
    for record in run(compile(fn, (x,)), (x,)):
        with naming(record.backend):
            torch.testing.assert_close(record.outputs, fn(x), rtol=0, atol=0)


def test_a_real_operand_has_no_imaginary_part_to_spoil_a_sum():
    z = torch.tensor([complex(torch.inf, 1), complex(1, -torch.inf)])
    for record in run(compile(lambda z: z + 2, (z,)), (z,)):
        assert torch.equal(record.outputs, z + 2), record.backend


def test_grad_mode_profiler_and_disabled_autocast_regions():
    @torch.no_grad()
    def fn(x):
        with torch.autocast("cpu", enabled=False):
            angle = torch.outer(torch.arange(x.shape[0]).float(), x.sum(0).float())
            both = torch.cat([angle, angle], -1)
        with torch.enable_grad(), torch.profiler.record_function("table"):
            return both.cos().to(x.dtype), both.sin().to(x.dtype)

    check_sizes(fn, lambda n: (real(n, 4),))


def test_rotate_half():
    def fn(x, cos, sin):
        first, second = x.chunk(2, dim=-1)
        return x * cos[: x.shape[0]] + torch.cat([-second, first], -1) * sin[: x.shape[0]]

    check_sizes(fn, lambda n: (real(n, 8), real(32, 8, seed=1), real(32, 8, seed=2)))


def update_after_use(z):
    w = z * 2
    before = w + 1
    w += z
    w /= 2j
    return before, w


def update_a_fresh_view(z):
    return (z * 2).t().flatten().mul_(3)


def update_a_wider_copy(z):
    return z.to(c128).add_(1), z


def update_with_a_wider_operand(z):
    return z.clone().sub_(z.to(c128) * (1 + 1e-9))


def view_after_update(z):
    w = z.clone()
    w.mul_(1j)
    return w.real, w[1:]


@pytest.mark.parametrize(
    "fn",
    [
        update_after_use,
        update_a_fresh_view,
        update_a_wider_copy,
        update_with_a_wider_operand,
        view_after_update,
    ],
)
def test_in_place_ops_on_intermediates(fn):
    check_sizes(fn, lambda n: (randn(n, 3),))


def test_results_that_need_no_arithmetic():
    def fn(z):
        return z, z, torch.ones(2), z.conj()

    z = randn(4)
    for record in check(compile(fn, (z,)), fn, (z,)):
        assert record.outputs[3].data_ptr() != z.data_ptr(), record.backend
