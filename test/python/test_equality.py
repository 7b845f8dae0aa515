"""The judge of every other test must reject wrong answers, and accept other right ones."""

import pytest
import torch

from equality import assert_equals_eager
from harness import randn
from workloads import WORKLOADS


def assert_rejects(fn, inputs, got):
    with pytest.raises(AssertionError):
        assert_equals_eager(fn, inputs, got)


@pytest.mark.parametrize("dtype", [torch.complex64, torch.complex128])
@pytest.mark.parametrize("reduce", [torch.sum, torch.prod])
def test_accepts_another_order_of_reduction(reduce, dtype):
    z = randn(4096, 129, dtype=dtype)
    assert_equals_eager(lambda z: reduce(z, 1), (z,), reduce(z.flip(1), 1))


def test_accepts_a_more_accurate_answer():
    z = randn(300, 129)
    assert_equals_eager(lambda z: z.prod(1), (z,), z.cdouble().prod(1).cfloat())


def test_rejects_zeros_for_tiny_products():
    z = randn(8, 129)
    assert_rejects(lambda z: z.prod(1), (z,), torch.zeros(8, dtype=z.dtype))


def test_rejects_a_small_error_in_the_smallest_product():
    z = randn(300, 129)
    got = z.prod(1)
    got[got.abs().argmin()] *= 1 + 1e-4
    assert_rejects(lambda z: z.prod(1), (z,), got)


def test_rejects_a_product_of_each_part_alone():
    z = randn(8, 5)
    assert_rejects(lambda z: z.prod(1), (z,), torch.complex(z.real.prod(1), z.imag.prod(1)))


def test_rejects_an_error_of_ten_ulps():
    z = randn(33, 67)
    got = z * (2 - 1j)
    got[7, 7] *= 1 + 10 * torch.finfo(torch.float32).eps
    assert_rejects(lambda z: z * (2 - 1j), (z,), got)


def test_rejects_single_precision_for_double():
    z = randn(5, 7, dtype=torch.complex128)
    assert_rejects(lambda z: z * z, (z,), (z.cfloat() * z.cfloat()).cdouble())


@pytest.mark.parametrize(
    ("name", "error"), [("rope_table", 1e-5), ("rope_arange", 0.1), ("rope_video", 0.1)]
)
def test_rejects_one_wrong_element_among_values_that_cancel(name, error):
    case = WORKLOADS[name]
    inputs = case.inputs(case.others[-1])
    got = case.fn(*inputs)
    assert_equals_eager(case.fn, inputs, got)
    (got[0] if isinstance(got, tuple) else got).view(-1)[-5] += error
    assert_rejects(case.fn, inputs, got)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda x: (x.double(), 1),
        lambda x: (x[None], 1),
        lambda x: [x, 1],
        lambda x: (x, 2),
        lambda x: (x, 1.0),
        lambda x: (x.where(x < x.max(), torch.nan), 1),
    ],
    ids=["dtype", "shape", "structure", "constant", "type", "nan"],
)
def test_rejects_another_kind_of_result(spoil):
    x = randn(4, dtype=torch.float32)
    assert_rejects(lambda x: (x, 1), (x,), spoil(x))


def test_integers_and_infinities_are_exact():
    n = torch.tensor([2**40, 0])
    assert_rejects(lambda n: n, (n,), n + 1)
    assert_equals_eager(lambda n: 1 / n, (n,), 1 / n)
    assert_rejects(lambda n: 1 / n, (n,), (1 / n).clamp(max=1e38))
