"""The "linalg" stage: only upstream dialects, right at every size, in upstream's tools and IREE."""

import ctypes
import re

import pytest
import torch
import torch.nn.functional as F
from torch.export import Dim

import argand
import compiled_workloads
import test_regressions
import upstream
from equality import assert_equals_eager
from exactness import cases
from harness import Call, compile_for_sizes, randn, real, tensors_in
from regressions import CASES
from spectral_cases import DEPTHS, each_product_dtype, factors, products, transforms
from workloads import WORKLOADS


def check(function, program, fn, inputs):
    outputs, operands = upstream.call(function, program, inputs)
    finals = tensors_in(operands)[: len(tensors_in(inputs))]
    if program._plans[0].written:
        assert_equals_eager(Call(program, fn, inputs).on_clones, inputs, (outputs, finals))
    else:
        assert_equals_eager(fn, inputs, outputs)


def build(program):
    text = program.mlir("linalg")
    assert not re.search(r"argand\.|complex<", text)
    return upstream.Native(text)


def build_in_iree(program):
    return upstream.InIREE(program.mlir("linalg"))


@pytest.mark.parametrize("name", WORKLOADS)
def test_workload(name):
    case, program = WORKLOADS[name], compiled_workloads.compiled(name)
    function = build(program)
    for sizes in [case.example, *case.others]:
        check(function, program, case.fn, case.inputs(sizes))


@pytest.mark.parametrize("name", CASES)
def test_regression_case(name):
    case, program = CASES[name], test_regressions.compiled(name)
    function = build(program)
    for n in case.sizes:
        check(function, program, case.fn, case.inputs(n))


@pytest.mark.parametrize("name", [n for n, w in WORKLOADS.items() if w.group in ("core", "rope")])
def test_workload_in_iree(name):
    case, program = WORKLOADS[name], compiled_workloads.compiled(name)
    function = build_in_iree(program)
    for sizes in [case.example, *case.others]:
        check(function, program, case.fn, case.inputs(sizes))


def check_sizes(fn, inputs_of, sizes=(5, 0, 1, 2, 19), build=build):
    program = compile_for_sizes(fn, inputs_of, sizes)
    function = build(program)
    for n in sizes:
        check(function, program, fn, inputs_of(n))


def test_sorting_rows_of_any_length():
    def fn(x):
        ties = (2 * x).round()
        return ties.sort(stable=True), ties.sort(dim=0, descending=True, stable=True)

    check_sizes(fn, lambda n: (real(3, n),), sizes=(5, 0, 1, 2, 3, 8, 9, 31, 100))


def test_scans_keep_their_order():
    def fn(z):
        return z.cumprod(0), z.cumsum(1), z.real.round().cummax(0)

    check_sizes(fn, lambda n: (randn(n, 3),))


@cases(
    complex_product=lambda z: z.cumprod(1),
    complex_sum=lambda z: z.cumsum(0),
    real_product=lambda z: z.real.cumprod(1),
    maximum=lambda z: z.real.cummax(1),
    several=lambda z: (z.exp().cumsum(2) * z.real.cumsum(1), *z.abs().cummin(0)),
)
def test_scans_in_iree(fn):
    check_sizes(fn, lambda n: (randn(n + 1, n, n + 2),), (5, 1, 19), build_in_iree)


def test_functions_that_only_libm_has():
    check_sizes(lambda x: (x.erf(), (x / 9).atanh(), F.gelu(x)), lambda n: (real(n),), (5, 100))


def test_scatters_and_gathers():
    def fn(z, updates):
        index = torch.arange(updates.shape[0]) * 5 % 3
        return z.index_add(0, index, updates), z.index_put((index,), updates), z[index]

    check_sizes(fn, lambda n: (randn(3, 2), randn(n, 2, seed=1)))


def test_views_of_every_kind():
    def fn(z):
        rows = z.flatten(0, 1)
        pieces = z[1::2, :, 3], z.flip(0), z.permute(2, 0, 1), z[:, :1].expand(-1, 5, -1)
        shapes = rows, z.unflatten(2, (2, 2)), rows.view(z.shape[1], z.shape[0], 4), z[:0]
        return [x * 2 for x in (*pieces, *shapes, z.roll(2, 1), torch.cat([z, z[1:]]))]

    check_sizes(fn, lambda n: (randn(n, n + 1, 4),))


def test_a_result_that_is_a_slice_is_dense():
    def fn(x):
        return x[:, :-1], (x + 1)[:, :2], x[::2, :-1].unflatten(0, (-1, 1))

    check_sizes(fn, lambda n: (real(n, n + 2),), (5, 2))


def test_integer_division_never_traps():
    def fn(a, b):
        return a // b, a % b, a.to(torch.uint8) // 3

    least = torch.iinfo(torch.int64).min
    inputs = torch.tensor([least + 1, 7, -7, 200]), torch.tensor([-1, -2, 2, 9])
    program = argand.compile(fn, inputs)
    function = build(program)
    check(function, program, fn, inputs)
    assert function(torch.full((4,), least), inputs[1])[0][0] == least
    with pytest.raises(upstream.AssertionFailed, match=r"(?i)zero"):
        function(inputs[0], torch.tensor([1, 0, 1, 1]))


def test_what_the_program_refuses_is_asserted():
    def fn(x, y, index):
        return (x + y).view(-1, 4)[index]

    size = {0: Dim.DYNAMIC}
    program = argand.compile(fn, (real(8), real(8), torch.tensor([1])), [size, size, None])
    function = build(program)
    assert function(real(12), real(12), torch.tensor([2]))[0].shape == (1, 4)
    for n, m, index, message in [(6, 6, 0, "% 4 == 0"), (8, 4, 0, "size"), (8, 8, 2, "index")]:
        with pytest.raises(upstream.AssertionFailed, match=message):
            function(real(n), real(m), torch.tensor([index]))


def test_a_loaded_program_has_the_stage_too(tmp_path):
    program = compiled_workloads.compiled("prod_arange")
    program.save(tmp_path / "a.argand")
    assert argand.load(tmp_path / "a.argand").mlir("linalg") == program.mlir("linalg")
    assert "tensor<?x?x2xf32>" in program.mlir("linalg")
    assert "workloads.py" in program.mlir("linalg", locations=True)


# Products, and calls of the runtime


@each_product_dtype
def test_products(dtype):
    check_sizes(products, factors(dtype), DEPTHS)


def test_products_in_iree():
    def fn(a, b):
        return a @ b.mH, a.real @ b.imag.mT

    check_sizes(fn, factors(torch.complex64), (7, 20), build_in_iree)


def test_a_long_product_is_as_accurate_as_eagers():
    check_sizes(lambda x: x @ x.T, lambda n: (real(4, n) + 1,), (9, 50_000))


@pytest.mark.parametrize("dtype", [torch.complex64, torch.complex128], ids=str)
def test_transforms(dtype):
    check_sizes(transforms, lambda n: (randn(2, 3, n, dtype=dtype),), (6, 1, 2, 7))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=str)
def test_solves_and_factors(dtype):
    def fn(z):
        square = [x @ x.mH + 4 * torch.eye(x.shape[1]) for x in (z, z.real)]
        solved = [
            torch.linalg.solve(a.triu(-1), x) for a, x in zip(square, (z, z.real), strict=True)
        ]
        return *solved, *map(torch.linalg.cholesky, square)

    check_sizes(fn, lambda n: (randn(n % 4, n, 3, dtype=dtype.to_complex()),), (6, 0, 1, 4, 19))


def test_a_singular_matrix_is_asserted():
    function = build(argand.compile(torch.linalg.inv, (real(3, 3),)))
    with pytest.raises(upstream.AssertionFailed, match="singular"):
        function(torch.ones(3, 3))


def test_a_host_may_define_a_function():
    host = """
    #include <argand/linalg.h>
    int32_t _mlir_ciface_argand_rfft_f32(int32_t axes, const ArgandMemRef *input,
                                         const ArgandMemRef *output) {
      const int64_t *sizes = (const int64_t *)(output->descriptor + 1);
      float *numbers = (float *)output->descriptor->aligned + output->descriptor->offset;
      for (int64_t i = 0; i < sizes[0] * sizes[1]; ++i) numbers[i] = axes + i;
      return sizes[0] > 2;
    }
    """
    program = argand.compile(lambda x: torch.fft.rfft(x), (real(3),), [{0: Dim.DYNAMIC}])
    function = upstream.Native(program.mlir("linalg"), host)
    assert function(real(2))[0].tolist() == [[1, 2], [3, 4]]
    with pytest.raises(upstream.AssertionFailed, match="argand_rfft_f32 failed"):
        function(real(8))


def test_mlir_runner_finds_the_functions():
    program = argand.compile(lambda x: torch.fft.rfft(x)[1].imag, (real(4),))
    caller = """
    func.func @start() -> f32 {
      %x = arith.constant dense<[0.0, 1.0, 0.0, 6.0]> : tensor<4xf32>
      %y = func.call @main(%x) : (tensor<4xf32>) -> tensor<f32>
      %number = tensor.extract %y[] : tensor<f32>
      return %number : f32
    }}
    """
    text = program.mlir("linalg").rstrip().removesuffix("}") + caller
    libraries = f"{upstream.RUNTIME},{upstream.LLVM.parent / 'lib/libmlir_c_runner_utils.so'}"
    flags = ["-e", "start", "--entry-point-result=f32", f"--shared-libs={libraries}"]
    lowered = upstream.tool("mlir-opt", *upstream.PASSES, text=text)
    assert float(upstream.tool("mlir-runner", *flags, text=lowered)) == 5


def test_the_functions_refuse_wrong_memrefs():
    library = ctypes.CDLL(str(upstream.RUNTIME))
    library.argandGetLastError.restype = ctypes.c_char_p

    def refusal(name, *operands):
        descriptors = {x: upstream.describe(x) for x in operands if isinstance(x, torch.Tensor)}
        memrefs = {
            x: (ctypes.c_int64 * 2)(x.ndim, ctypes.addressof(d)) for x, d in descriptors.items()
        }
        assert library[f"_mlir_ciface_argand_{name}"](*(memrefs.get(x, x) for x in operands))
        return library.argandGetLastError().decode()

    status = torch.zeros((), dtype=torch.int32)
    assert "not 4" in refusal("fft_f32", 4, real(4, 2), real(4, 2))
    assert "'output' is null" in refusal("fft_f32", 1, real(4, 2), None)
    assert "at least 3 axes" in refusal("fft_f32", 2, real(4, 2), real(4, 2))
    assert "size 2" in refusal("ifft_f32", 1, real(4, 3), real(4, 3))
    assert "'input' is not dense" in refusal("rfft_f32", 1, real(8)[::2], real(3, 2))
    assert "at least 1" in refusal("irfft_f32", 1, real(1, 2), real(0))
    assert "do not agree" in refusal("rfft_f32", 1, real(4), real(2, 2))
    assert "do not agree" in refusal("solve_f32", real(2, 2), real(1, 2), real(2, 2), status)
    assert "do not agree" in refusal("cholesky_f32", real(2, 3), real(2, 3), status)
