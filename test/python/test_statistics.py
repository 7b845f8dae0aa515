"""Searches, norms, variances and sums of exponentials, over any axes."""

import math
import statistics

import pytest
import torch
import torch.nn.functional as F

from exactness import cases, check_exact_sizes, integers
from harness import check, check_sizes, compile, naming, randn, real, run

pytestmark = [pytest.mark.numeric, pytest.mark.filterwarnings("ignore:.*degrees of freedom")]

inf, nan = math.inf, math.nan


def with_ties(n, dtype):
    """Few distinct values, the type's extremes among them, and NaNs in one column."""
    if dtype.is_floating_point:
        values = torch.tensor([-inf, -1.5, 0.0, 2.0, inf, nan], dtype=dtype)
    elif dtype == torch.bool:
        values = torch.tensor([False] * 5 + [True])
    else:
        limits = torch.iinfo(dtype)
        values = torch.tensor([limits.min, 0, 1, 100, 100, limits.max], dtype=dtype)
    columns = [integers(n, below=below, seed=below) for below in (1, 4, 5, 6)]
    return values[torch.stack(columns, 1)]


@pytest.mark.parametrize(
    "dtype", [torch.bool, torch.uint8, torch.int64, torch.bfloat16, torch.float32], ids=str
)
def test_searches_treat_ties_and_nan_as_eager_does(dtype):
    def fn(x, rows):
        return (
            (*x.max(0), *rows.min(1, True), (x * 1).argmin(), (rows * 1).argmax(-1)),
            (x.amax(0), rows.amin(1), x.max(), *x.cummin(0), *rows.cummax(1)),
        )

    def build(n):
        return with_ties(n, dtype), with_ties(n, dtype).T.contiguous()

    check_exact_sizes(fn, build, (5, 0, 1, 9, 70))


def test_only_the_axis_that_is_searched_must_not_be_empty():
    def fn(x):
        return *x.max(1), x.amin(1), *x.aminmax(dim=1), *x.cummax(0)

    check_exact_sizes(fn, lambda n: (real(n, 3),), (5, 0, 1))


def test_a_tensor_with_no_axes():
    def fn(x):
        return (
            (*x.max(0), x.argmax(), x.argmin(-1, True), x.amin(), *x.cummin(0), x.nansum(0)),
            (x.softmax(0), x.logsumexp(0), x.logcumsumexp(0), x.var(correction=0), x.norm(dim=0)),
        )

    check(compile(fn, (real(),)), fn, (real(),))


@cases(
    variances=lambda z: (z.var(0), z.std(), torch.var_mean(z, (0, 2), keepdim=True), z.var([])),
    corrections=lambda z: (z.var(0, correction=2.5), z.var(0, correction=-1)),
    deviations=lambda z: (z.std(1, True, True), torch.std_mean(z, -1, unbiased=False)),
    norms=lambda z: [torch.linalg.vector_norm(z, p, (0, 1)) for p in (0, 1, 2, 3.5)],
    extreme_norms=lambda z: [z.norm(p, 1, keepdim=True) for p in (inf, -inf, -1.5)],
    scaled=lambda z: (F.normalize(z, dim=0), z.renorm(2, 1, 3.0), z.dist(z.flip(1), 1)),
    exponentials=lambda z: (z.logsumexp((0, 2)), (z * 3).logcumsumexp(0), z.logcumsumexp(-1)),
)
@pytest.mark.parametrize("dtype", [torch.complex64, torch.float32], ids=str)
def test_statistics(fn, dtype):
    check_sizes(fn, lambda n: (randn(n, 3, 4, dtype=dtype),), (5, 0, 1, 70))


@cases(
    greatest=lambda z: z.norm(inf, 0),
    negative_order=lambda z: z.norm(-1, 0).isnan(),
    least_row=lambda z: torch.linalg.matrix_norm(z, -inf),
)
def test_norms_that_need_an_element(fn):
    check_exact_sizes(fn, lambda n: (integers(n, 3, below=9, dtype=torch.float32),), (5, 0, 1))


def test_a_distance_between_bytes_wraps_around():
    x = integers(5, 3, below=256, dtype=torch.uint8)
    inputs = x, x.flip(0)
    for record in run(compile(F.pairwise_distance, inputs), inputs):
        torch.testing.assert_close(record.outputs, F.pairwise_distance(*inputs))


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_norms_and_deviations_keep_the_whole_range(scale):
    def fn(z):
        return z.norm(dim=1), z.norm(3, 0), z.std(1), F.cosine_similarity(z.real, z.imag, eps=0)

    z = randn(3, 50) * scale
    for record in run(compile(fn, (z,)), (z,)):
        with naming(record.backend):
            wide = [x.double() for x in record.outputs]
            torch.testing.assert_close(wide, list(fn(z.to(torch.complex128))), rtol=1e-5, atol=0)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=str)
def test_a_variance_does_not_depend_on_the_mean(dtype):
    offsets = torch.tensor([[0.0], [0.3 / torch.finfo(dtype).eps]], dtype=dtype).round()
    steps = integers(1, 1001, below=4, dtype=dtype)
    x = torch.cat([offsets + steps, torch.full_like(steps, 0.1)])
    expected = torch.tensor([statistics.variance(row) for row in x.tolist()], dtype=dtype)
    for record in run(compile(lambda x: x.var(1), (x,)), (x,)):
        with naming(record.backend):
            rtol = 8 * torch.finfo(dtype).eps
            torch.testing.assert_close(record.outputs, expected, rtol=rtol, atol=0)


def test_infinities_and_nan_in_sums():
    def fn(x):
        return (
            (x.softmax(1), x.log_softmax(1), x.logsumexp(1), x.logcumsumexp(1)),
            (x.nansum(1), x.nanmean(1), x.var(1), x.norm(dim=1)),
        )

    rows = [[-inf] * 3, [-inf, 1, 2], [inf, 1, inf], [1, nan, 2], [nan] * 3, [1e4, -1e4, 1e4]]
    inputs = (torch.tensor(rows),)
    check(compile(fn, inputs), fn, inputs)
