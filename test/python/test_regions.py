"""Code under vmap, autocast and the grad modes."""

import re

import pytest
import torch
import torch.nn.functional as F

from argand import Error, ShapeError
from exactness import cases, check_exact_sizes, whole
from harness import DYNAMIC, check, check_sizes, compile, randn, real, run
from workloads import Program


@pytest.mark.numeric
@pytest.mark.parametrize(
    "fn",
    [
        lambda z, w: torch.vmap(lambda row: row.repeat_interleave(w.shape[0]))(z),
        lambda z, w: torch.vmap(lambda row: row[None].repeat_interleave(len(row), dim=1), 1, 1)(z),
        lambda z, w: torch.vmap(lambda row: (row * w - row.sum()).conj() * 2.5 + len(row))(z),
        lambda z, w: torch.vmap(lambda row: (row[1:, None].expand(-1, 2).flatten(), w))(z),
        lambda z, w: torch.vmap(lambda row: torch.cat([row, w, row[1:]]))(z),
        lambda z, w: torch.vmap(torch.vmap(lambda a: torch.cat([a[None], w], -1)))(z),
        lambda z, w: torch.vmap(torch.vmap(torch.mul), (0, None))(z, w),
    ],
)
def test_vmap_keeps_every_size_dynamic(fn):
    def build(n):
        return randn(n, n + 2), randn(n + 2, seed=1)

    program = check_sizes(fn, build, (1, 2, 7))
    other = compile(fn, build(5), "auto", "cpu")
    assert (other.mlir("real"), other.constraints) == (program.mlir("real"), program.constraints)


def order(row):
    return row.real.argsort(stable=True)


@pytest.mark.numeric
@cases(
    reads=lambda r: (
        r.gather(0, order(r)),
        r.index_select(-1, order(r)[1:]),
        torch.arange(len(r)).index_select(0, order(r)),
        r[None].take_along_dim(order(r)[None], 1),
    ),
    writes=lambda r: (
        r.scatter(0, order(r), r),
        r.scatter(0, order(r)[:1], 2),
        r.clone().scatter_add_(0, order(r) // 2, r),
        r.index_add(0, torch.arange(len(r)) // 2, r, alpha=2),
        r.index_copy(0, order(r), r),
        r.index_fill(0, order(r)[:1], 7),
    ),
    parts=lambda r: (
        *r.chunk(2),
        torch.hstack([r, r[1:]]),
        torch.vstack([r, r[None]]),
        r.slice_scatter(r[:-1], 0, 1),
        r.select_scatter(r[0], 0, -1),
    ),
    images=lambda r: (
        F.pad(r[None], (2, 1), "reflect"),
        F.pad(r.expand(2, 1, -1), (len(r), 0), "replicate"),
        F.pad(r, (1, 1), value=len(r) / 2),
        F.fold(F.unfold(r[None, None, None], (1, 2)), (1, len(r)), (1, 2)),
    ),
    products=lambda r: (
        torch.kron(r, r[:2, None]),
        r[0].kron(r),
        torch.tensordot(r[:1, None] * r, r[1:], ([0], [-1])),
        torch.tensordot(r[2:], r[2:, None] * r, 1),
        torch.tensordot(r[0], r, 0),
    ),
    nested=lambda r: torch.vmap(
        lambda a: F.pad((a * r)[None], (1, 1), "reflect").index_select(1, order(r))
    )(r),
)
@pytest.mark.filterwarnings("ignore:There is a performance drop")
def test_vmap_of_ops_whose_stock_rule_fixes_a_size(fn):
    check_exact_sizes(lambda z: torch.vmap(fn)(z), lambda n: (whole(n, n + 2),), (4, 1, 7))


@pytest.mark.parametrize("dims", [-1, 3, ([0, 0], [0, 1]), ([0, 1], [1, -1]), ([0], [0, 1])])
def test_vmap_of_tensordot_over_wrong_axes(dims):
    fn, example = torch.vmap(lambda a: torch.tensordot(a, a, dims)), (randn(4, 3, 3),)
    with pytest.raises(RuntimeError) as eager:
        fn(*example)
    with pytest.raises(Error, match=re.escape(str(eager.value)[:30])):
        compile(fn, example, "auto")


def autocast_regions(x):
    with torch.autocast("cpu", torch.bfloat16):
        widened = x.prod(0)
        with torch.autocast("cpu", enabled=False):
            return widened, x.prod(0), x * 2


@pytest.mark.numeric("cpu", "simulator")
@pytest.mark.parametrize("exported", [False, True])
def test_ops_get_autocasts_dtypes(exported):
    model, example = autocast_regions, (real(4, 3, dtype=torch.bfloat16),)
    if exported:
        shapes = (({0: DYNAMIC},),)
        program = compile(torch.export.export(Program(model), example, dynamic_shapes=shapes))
    else:
        program = compile(model, example, "auto")
    x = torch.tensor([[1.5, 2, -3], [3, 0.25, 7]], dtype=torch.bfloat16)
    assert [y.dtype for y in model(x)] == [torch.float32, torch.bfloat16, torch.bfloat16]
    for record in run(program, (x,)):
        torch.testing.assert_close(record.outputs, model(x), rtol=0, atol=0)


@pytest.mark.numeric
def test_grad_modes():
    def fn(z):
        with torch.inference_mode():
            y = z.reshape(-1) * 2
        with torch.enable_grad():
            return y[1:] + 1

    check_sizes(fn, lambda n: (randn(n, 3),), (4, 0))
    with torch.enable_grad():
        compile(lambda z: torch.set_grad_enabled(False) and z, (randn(2),), None, "cpu")
        assert torch.is_grad_enabled()


@pytest.mark.numeric
def test_an_assertion_on_metadata_is_a_constraint():
    def fn(a, b):
        torch.ops.aten._assert_tensor_metadata(a, b.shape, dtype=a.dtype)
        return a

    program = compile(fn, (randn(3), randn(3)), "auto")
    check(program, fn, (randn(5), randn(5)))
    with pytest.raises(ShapeError, match="_assert_tensor_metadata"):
        program(randn(5), randn(4))
