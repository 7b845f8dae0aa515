"""`export_onnx`: each program is exported once, and runs in ONNX Runtime at every size."""

import math
import os
import re
import sys

import onnx
import pytest
import torch
import torch.nn.functional as F
from torch.export import Dim

import argand
from argand.onnx import files, scalars
from checkout import ROOT
from exactness import cases, integers
from harness import compile_for_sizes, randn, real
from onnx_runner import Exported
from regressions import CASES
from spectral_cases import DEPTHS, each_product_dtype, factors, products, transforms
from workloads import WORKLOADS

f16, bf16, f32, f64 = torch.float16, torch.bfloat16, torch.float32, torch.float64
c64, c128 = torch.complex64, torch.complex128


@pytest.fixture(autouse=True)
def only_the_cpu(monkeypatch):
    monkeypatch.setattr("harness.selected", ["cpu"])


@pytest.fixture
def export(tmp_path):
    def export(fn, inputs, dynamic_shapes=None):
        return Exported(argand.compile(fn, inputs, dynamic_shapes), tmp_path / "model.onnx")

    return export


@pytest.fixture
def check_sizes(tmp_path):
    def check_sizes(fn, build, sizes=(5, 0, 1, 2, 19)):
        exported = Exported(compile_for_sizes(fn, build, sizes), tmp_path / "model.onnx")
        for n in sizes:
            exported.check(fn, build(n))
        return exported

    return check_sizes


def shapes(values):
    return {
        x.name: [d.dim_param or d.dim_value for d in x.type.tensor_type.shape.dim] for x in values
    }


def assert_identical(got, expected):
    """To the sign of a zero."""
    for i, (x, y) in enumerate(zip(got, expected, strict=True)):
        torch.testing.assert_close(x, y, rtol=0, atol=0, equal_nan=True, msg=f"{i}: {{}}".format)
        if y.is_floating_point():
            assert torch.equal(x.signbit() | x.isnan(), y.signbit() | y.isnan()), i


# Whole programs


@pytest.mark.parametrize("name", WORKLOADS)
def test_workload(name, export):
    case = WORKLOADS[name]
    exported = export(case.fn, case.inputs(case.example), case.dynamic_shapes())
    for sizes in case.others:
        exported.check(case.fn, case.inputs(sizes))


@pytest.mark.parametrize("name", [name for name in CASES if name != "beamformer"])
def test_regression(name, export):
    case = CASES[name]
    exported = export(case.fn, case.inputs(case.sizes[0]), case.dynamic_shapes())
    for n in case.sizes:
        exported.check(case.fn, case.inputs(n))


# The ops on tensors


@cases(
    constants=lambda z, x: (x + 1j, x * (2 + 3j), z * torch.tensor([1j, 2, 3]), torch.ones_like(z)),
    products=lambda z, x: (z.prod(), z.prod(0), z.prod(1), z.cumprod(0), x.prod(0), x.cumprod(1)),
    scans=lambda z, x: (z.cumsum(0), x.logcumsumexp(0), *x.cummax(0), *x.round().cummin(0)),
    views=lambda z, x: (
        *(z.T, z.T.reshape(-1), z[1::2, 1], z.flip(0, 1), z.roll(2, 0), z.diagonal()),
        *(x.repeat(2, 2), x[:, None].expand(-1, 2, 3).flatten(), x.tril(), x.sum().expand(2, 2)),
        *(torch.stack([x, -x], 1), z.unfold(1, 2, 1), F.pad(z, (1, 1, 2, 0)), x[:, :0]),
    ),
    sources_that_are_empty_with_the_result=lambda z, x: (
        z.masked_scatter(z.imag[:1] > 9, z[:1, 0]),
        z.T.index_fill(1, x[:, 0].argsort(), 1) + z[:1, 0],
        z.take_along_dim(x[:1].argsort(0), 0),
    ),
    indexing=lambda z, x: (
        *(z[x[:, 0] > 0], x.nonzero(), z[:, [2, 0]], z.gather(1, x.argsort(1)), *x.sort(0, True)),
        z.index_add(1, torch.tensor([0, 0, 2]), z),
        z.scatter(0, x.argsort(0), z),
        x.scatter_reduce(1, (x > 0).long(), x, "amax"),
        z.masked_scatter(x > 0, z),
    ),
)
def test_tensor_ops(fn, check_sizes):
    check_sizes(fn, lambda n: (randn(n, 3), real(n, 3, seed=1)))


def test_an_axis_that_is_always_empty(check_sizes):
    def fn(x, none):
        return none.sort(1).values, x.gather(1, none.long()), x.expand(-1, 0), x[:, none[0].long()]

    check_sizes(fn, lambda n: (real(n, 1), real(n, 0)), (5, 1))


def test_extremes_and_order_with_ties_and_nans(export):
    def fn(x):
        k = x.nan_to_num(0, 9, -9).to(torch.int16)
        found = (*x.max(1), *x.min(0), *k.min(1), x.amax(0), x.double().amin(1), k.argmax())
        return [*(y + 0 for y in found), x.argsort(stable=True), x.double().argsort(stable=True)]

    inf, nan = math.inf, math.nan
    x = torch.tensor([[1, nan, 2, nan], [3, 3, -1, -1], [-inf] * 4, [1e-44, 0, inf, -1e-44]])
    torch.testing.assert_close(export(fn, (x,))(x), fn(x), rtol=0, atol=0, equal_nan=True)


def test_integer_totals_are_exact_and_wrap(check_sizes):
    def fn(k):
        return k.sum(0), k.prod(0), k.cumsum(0), (k > 2**61).sum(), k.int().sum(dtype=torch.int32)

    check_sizes(fn, lambda n: (integers(n, 3, below=2**62),))


def test_a_long_sum_is_as_accurate_as_eagers(check_sizes):
    check_sizes(lambda x: x.sum(0), lambda n: (real(n, 4) + 1,), (2, 100_000))


def test_the_graph_has_the_ops_that_one_would_write(export):
    def fn(x, row):
        y = (x * row + 1).T[1:].reshape(-1)
        return y.sum(), y.cumsum(0), x.argmax(1)

    ops = set(export(fn, (real(4, 3), real(3))).ops)
    assert {"Transpose", "Slice", "Reshape", "ReduceSum", "CumSum", "ArgMax"} <= ops
    assert not {"Gather", "Expand", "Loop", "Range"} & ops


# Transforms, products and solves


def test_transforms(check_sizes):
    exported = check_sizes(transforms, lambda n: (randn(2, 3, n),), (6, 1, 2, 7, 16, 1009))
    assert "DFT" in exported.ops


def test_transforms_in_float64(export):
    """The error is ONNX Runtime's, which grows with a length that is no power of 2."""
    exported = export(transforms, (randn(2, 3, 6, dtype=c128),), [{2: Dim.DYNAMIC}])
    for n in (2, 7, 97):
        z = randn(2, 3, n, dtype=c128)
        for got, expected in zip(exported(z), transforms(z), strict=True):
            assert (got - expected).abs().max() < 8 * n * 2**-52 * expected.abs().max()


def test_a_real_inverse_ignores_what_symmetry_makes_zero(export):
    def fn(z):
        return torch.fft.irfft(z, 6)

    z = randn(4)
    exported, expected = export(fn, (z,)), fn(z)
    z.imag[0], z.imag[3] = math.nan, 1e30
    torch.testing.assert_close(exported(z), [expected])


def test_a_transform_of_no_points_fails(export):
    exported = export(lambda z: torch.fft.ifft(z), (randn(2, 4),), [{1: Dim.DYNAMIC}])
    with pytest.raises(Exception, match=r"requires|dft_length"):
        exported(randn(2, 0))


@each_product_dtype
def test_products(dtype, check_sizes):
    assert "MatMul" in check_sizes(products, factors(dtype), DEPTHS).ops


@pytest.mark.parametrize("name", ["solve", "cholesky"])
def test_a_factorization_is_refused(name, export):
    def fn(a):
        return torch.linalg.solve(a, a[0]) if name == "solve" else torch.linalg.cholesky(a)

    with pytest.raises(argand.UnsupportedError, match=rf"'argand.{name}' \(test_onnx.py:\d+\)"):
        export(fn, (randn(3, 3),))


# The ops on scalars


def test_every_op_of_the_formulas_has_a_row():
    text = "".join(path.read_text() for path in (ROOT / "lib/Math").glob("*.*"))
    used = {f"{a}.{b.lower()}" for a, b in re.findall(r"\b(arith|math)::(\w+)Op\b", text)}
    rows = {name.split()[0] for name in [*scalars.FUNCTIONS, *scalars.CONVERSIONS]}
    assert used - rows == {"arith.constant", "math.sincos"}


ELEMENTARY = "sqrt rsqrt exp exp2 expm1 log log2 log10 log1p sin cos tan sinh cosh tanh asin acos "
ELEMENTARY += "atan asinh acosh atanh sigmoid"


@pytest.mark.parametrize("dtype", [f32, f64], ids=str)
def test_real_functions(dtype, export):
    names = f"{ELEMENTARY} erf erfc".split()

    def fn(x, y):
        return [*(getattr(torch, name)(x) for name in names), x.atan2(y), x.pow(y)]

    special = torch.tensor([0, 1, 0.5, 8, 26, 709, 1e-30, 1e30, math.inf, math.nan], dtype=dtype)
    special = torch.cat([special, -special])
    ordinary = real(400, dtype=dtype) * real(400, dtype=dtype, seed=1).exp()
    x = torch.cat([special.repeat(20), ordinary])
    y = torch.cat([special.repeat_interleave(20), ordinary.flip(0)])
    got, eps = export(fn, (x, y))(x, y), torch.finfo(dtype).eps
    for name, a, b in zip([*names, "atan2", "pow"], got, fn(x.double(), y.double()), strict=True):
        # ONNX Runtime's float64 sine has a small absolute error, which shows beside its zeros.
        slack = eps if name in ("sin", "cos", "tan") else torch.finfo(dtype).tiny
        b, message = b.to(dtype), f"{name}: {{}}".format
        rtol = 256 * eps if (name, dtype) == ("tan", f64) else 8 * eps
        torch.testing.assert_close(a, b, rtol=rtol, atol=slack, equal_nan=True, msg=message)
        assert torch.equal(a[b == 0].signbit(), b[b == 0].signbit()), name


@pytest.mark.parametrize("dtype", [c64, c128], ids=str)
def test_complex_functions(dtype, export):
    names = f"{ELEMENTARY} abs angle sgn reciprocal".split()

    def fn(z):
        return [getattr(torch, name)(z) for name in names]

    z = randn(200, dtype=dtype)
    exported = export(fn, (z,), [{0: Dim.DYNAMIC}])
    exported.check(fn, (z,))

    # At the cuts, the poles and the ends of the range, the formulas are Argand's own.
    info = torch.finfo(dtype)
    parts = torch.tensor([0, 1, 2, info.tiny * 4, info.max / 4, math.inf, math.nan], dtype=f64)
    parts = torch.cat([parts, -parts]).to(z.real.dtype)
    z = torch.view_as_complex(torch.cartesian_prod(parts, parts).contiguous())
    for name, a, b in zip(names, exported(z), exported.program(z), strict=True):
        a, b = (torch.view_as_real(x) if x.is_complex() else x[:, None] for x in (a, b))
        a, b = (x.abs().where(z.isnan()[:, None], x) for x in (a, b))  # A NaN's sign is lost.
        torch.testing.assert_close(
            a, b, rtol=16 * info.eps, atol=info.tiny, equal_nan=True, msg=f"{name}: {{}}".format
        )


@pytest.mark.parametrize("dtype", [f16, bf16, f32, f64], ids=str)
def test_exact_ops_on_floats(dtype, export):
    def fn(x, y):
        return [
            *(x.floor(), x.ceil(), x.trunc(), x.round(), x.abs(), x.copysign(y.nan_to_num(1))),
            *(x * y - x, x.fmod(y), x.where(x < y, y), x.where(y > 0, 2), y.where(x > 0, -0.0)),
            *(x <= y, x != y, x.isnan(), x.bool(), x.half(), x.bfloat16(), x.half().float()),
            *(x[:1].expand(3), x.maximum(y).abs(), x.minimum(y).abs()),
        ]

    values = torch.tensor([0, 0.3, 1.5, 2.5, 7, math.inf, math.nan], dtype=dtype)
    x, y = torch.cartesian_prod(*[torch.cat([values, -values])] * 2).T.contiguous()
    assert_identical(export(fn, (x, y))(x, y), fn(x, y))


def test_constants_that_are_nearly_identities(export):
    def fn(x):
        return [-y for y in (x * (1 + 1e-9), x / (1 - 1e-9), 1e-60 + x, x - 1e-60, x + 0.0)]

    x = torch.tensor([-0.0, 1e-70, 3], dtype=f64)
    assert_identical(export(fn, (x,))(x), fn(x))


@pytest.mark.parametrize("dtype", [torch.uint8, torch.int8, torch.int16, torch.int64], ids=str)
def test_ops_on_integers(dtype, export):
    def fn(a, b):
        d, p, q = b.where((b != 0) & (b + 1 != 0), 3), a > b, b > 2
        return [
            *(a + b, a - b, a * b, -a, a.abs(), a // d, a % d, a.fmod(d), a.maximum(b), a <= b),
            *(a & b, a | b, a ^ b, ~a, a << (b & 7), a >> (b & 7), a.double(), a.char(), a.long()),
            *(p & q, p ^ q, p + q, p == q, p < q, p.where(q, ~p), p.any(), p.float(), a.amax()),
        ]

    info = torch.iinfo(dtype)
    values = torch.tensor([0, 1, 2, 7, 100, -1, -7, info.min + 1, info.max]).to(dtype)
    a, b = torch.cartesian_prod(values, values).T.contiguous()
    assert_identical(export(fn, (a, b))(a, b), fn(a, b))


# The signature


def test_names_and_metadata(export):
    def fn(z, gain, output):
        return torch.cat([z, z * gain], 1), output.sum()

    B, L = Dim("B"), Dim("L", max=64)
    exported = export(fn, (randn(2, 3), 1j, real(6)), [{0: B, 1: L}, None, {0: 2 * L}])
    graph = exported.model.graph
    assert shapes(graph.input) == {"z": ["B", "L", 2], "gain": [2], "output": ["2*L"]}
    assert shapes(graph.output) == {"output_0": ["B", "2*L", 2], "output_1": []}
    assert exported.metadata == {
        "complex_inputs": ["z", "gain"],
        "complex_outputs": ["output_0"],
        "complex_weights": [],
        "constraints": ["L <= 64"],
        "updates": {},
    }
    exported.check(fn, (randn(5, 4), 2 - 3j, real(8)))


def test_no_name_of_the_users_clashes(export):
    def fn(output, const_0, parts):
        return output + const_0 * parts['a "b"\n'] + 1

    inputs = (real(3), real(3, seed=1), {'a "b"\n': randn(3)})
    exported = export(fn, inputs)
    assert [x.name for x in exported.model.graph.input][:2] == ["output", "const_0"]
    exported.check(fn, inputs)


def test_numbers_among_the_results_are_scalars(export):
    def fn(x, k, gain):
        return x.shape[0] - k, None, x.shape[0] > k, x.shape[0] / 2, gain * 2, x

    exported = export(fn, (real(4), 2, 1j), [{0: Dim.DYNAMIC}, Dim.DYNAMIC, None])
    *numbers, x = exported(real(3), 7, 1 + 2j)
    assert [number.item() for number in numbers] == [-4, False, 1.5, 2 + 4j]
    assert torch.equal(x, real(3))


def test_a_changed_input_is_one_more_output(export):
    def fn(z, x):
        x.t_()
        return z.mul_(2j)[0]

    exported = export(fn, (randn(2, 3), real(2, 3)))
    assert exported.metadata["updates"] == {"z": "z.updated", "x": "x.updated"}
    exported.check(fn, (randn(2, 3), real(2, 3)))


def test_a_call_that_the_program_refuses_fails(export):
    def fn(x, y, index):
        return (x + y).view(-1, 2)[index]

    S = Dim.DYNAMIC
    exported = export(fn, (real(4), real(4), torch.tensor([0])), [{0: S}, {0: S}, None])
    exported.check(fn, (real(6), real(6), torch.tensor([-1])))
    with pytest.raises(Exception, match=r"out of (range|bounds).*test_onnx.py:\d+"):
        exported(real(6), real(6), torch.tensor([3]))

    exported = export(torch.add, (real(4), real(4)), [{0: Dim("S", max=8)}] * 2)
    with pytest.raises(Exception, match="must have size S"):
        exported(real(4), real(1))
    with pytest.raises(Exception, match="requires S <= 8"):
        exported(real(9), real(9))


# Weights and files


class Filter(torch.nn.Module):
    def __init__(self, width=3, seed=0):
        super().__init__()
        self.response = torch.nn.Parameter(randn(width, seed=seed))
        self.register_buffer("bias", real(dtype=bf16, seed=seed))
        self.register_buffer("unused", real(2))

    def forward(self, z):
        return z * self.response + self.bias


def test_weights_keep_their_names(export, tmp_path):
    model = Filter()
    exported = export(model, (randn(2, 3),), [{0: Dim("B")}])
    stored = {x.name: list(x.dims) for x in exported.model.graph.initializer}
    assert stored["response"] == [3, 2] and stored["bias"] == [] and "unused" not in stored
    assert exported.metadata["complex_weights"] == ["response"]
    assert shapes(exported.model.graph.input) == {"z": ["B", 3, 2]}
    assert os.listdir(tmp_path) == ["model.onnx"]
    exported.check(model, (randn(5, 3),))


def test_a_loaded_program_with_large_refitted_weights(tmp_path):
    width = files.LARGE_WEIGHT // 8
    argand.compile(Filter(width), (randn(2, width),), [{0: Dim("B")}]).save(tmp_path / "saved")
    program, model = argand.load(tmp_path / "saved"), Filter(width, seed=1)
    program.refit(model)
    exported = Exported(program, tmp_path / "model.onnx")
    assert (tmp_path / "model.onnx.data").stat().st_size == 8 * width
    assert (tmp_path / "model.onnx").stat().st_size < 10_000
    exported.check(model, (randn(1, width),))


def test_large_weights_lie_beside_a_link_to_the_model(tmp_path):
    width, link = files.LARGE_WEIGHT // 8, tmp_path / "latest.onnx"
    (tmp_path / "versions").mkdir()
    link.symlink_to("versions/1.onnx")
    model, inputs = Filter(width), (randn(1, width),)
    Exported(argand.compile(model, inputs), link).check(model, inputs)
    assert link.is_symlink() and os.listdir(tmp_path / "versions") == ["1.onnx"]
    assert (tmp_path / "latest.onnx.data").stat().st_size == 8 * width


def test_a_written_buffer_is_an_input_with_a_default(export):
    class Total(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("total", torch.ones(3, dtype=c64))

        def forward(self, z):
            return self.total.add_(z).real * 2

    z = randn(3)
    exported = export(Total(), (z,))
    first = exported.run({"z": z})
    second = exported.run({"z": z, "total": first["total.updated"]})
    assert torch.equal(second["total.updated"], 1 + z + z)
    assert torch.equal(second["output"], (1 + z + z).real * 2)


def test_refusals_leave_the_folder_as_it_was(tmp_path, monkeypatch):
    path = tmp_path / "model.onnx"
    program = argand.compile(lambda x: x.erf(), (real(3),))
    program.export_onnx(path)
    before = path.read_bytes()

    for wrong in (tmp_path, tmp_path / "missing/model.onnx", "", "a\0b"):
        with pytest.raises(argand.FileError, match="cannot write"):
            program.export_onnx(wrong)
    with pytest.raises(argand.Error, match="must be a str or a Path"):
        program.export_onnx(3)
    with pytest.raises(argand.UnsupportedError, match="computes no result"):
        argand.compile(lambda x: None, (real(3),)).export_onnx(path)

    def fill_the_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill_the_disk)
    with pytest.raises(argand.FileError, match="No space"):
        program.export_onnx(path)
    monkeypatch.delitem(scalars.FUNCTIONS, "math.erf")
    with pytest.raises(argand.UnsupportedError, match=r"'math.erf' \(test_onnx.py:\d+\)"):
        program.export_onnx(path)
    monkeypatch.setitem(sys.modules, onnx.__name__, None)
    with pytest.raises(argand.Error, match=re.escape("argand[onnx]")):
        program.export_onnx(path)
    assert os.listdir(tmp_path) == ["model.onnx"] and path.read_bytes() == before
