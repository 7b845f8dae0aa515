"""The workloads: each compiled once, and right at every size."""

import math

import pytest
import torch
from torch.export import Dim

import argand
from compiled_workloads import compiled, each_workload
from harness import check, compile, randn, run
from workloads import WORKLOADS

NAMES = list(WORKLOADS)


@pytest.mark.numeric
@each_workload
def test_every_size(name):
    case = WORKLOADS[name]
    for sizes in [case.example, *case.others]:
        check(compiled(name), case.fn, case.inputs(sizes))


@pytest.mark.numeric("cpu", "gpu")
@pytest.mark.parametrize("name", [name for name in NAMES if WORKLOADS[name].bench])
def test_benchmark_size(name):
    case = WORKLOADS[name]
    check(compiled(name), case.fn, case.inputs(case.bench))


@pytest.mark.numeric
@pytest.mark.parametrize("name", [name for name in NAMES if WORKLOADS[name].group == "spectral"])
def test_calls_of_libraries_are_saved(name, tmp_path):
    case = WORKLOADS[name]
    compiled(name).save(tmp_path / "a.argand")
    loaded = argand.load(tmp_path / "a.argand")
    for sizes in case.others:
        check(loaded, case.fn, case.inputs(sizes))


@each_workload
def test_the_example_leaves_no_mark(name):
    case = WORKLOADS[name]
    other = compile(case.fn, case.inputs(case.others[0]), case.dynamic_shapes(), "cpu")
    assert other.mlir("real") == compiled(name).mlir("real")
    assert other.constraints == compiled(name).constraints


@pytest.mark.numeric
@each_workload
def test_all_sizes_static(name):
    case = WORKLOADS[name]
    inputs = case.inputs(case.others[-1])
    program = compile(case.fn, inputs)
    assert program.constraints == []
    check(program, case.fn, inputs)


@pytest.mark.numeric
@each_workload
@pytest.mark.parametrize("which", [0, -1], ids=["first", "last"])
def test_one_size_dynamic_from_the_smallest_example(name, which):
    case = WORKLOADS[name]
    letter = list(case.example)[which]
    least = case.least.get(letter, 1)
    dim = Dim(letter, min=case.least.get(letter))
    dynamic_shapes = [[dim if size == letter else None for size in dims] for _, dims in case.specs]
    program = compile(case.fn, case.inputs(case.example | {letter: least}), dynamic_shapes)
    for size in (least, least + 1, least + 36):
        check(program, case.fn, case.inputs(case.example | {letter: size}))


@pytest.mark.numeric
@pytest.mark.parametrize("name", [name for name in NAMES if WORKLOADS[name].group == "core"])
def test_empty_inputs(name):
    for shape in [(0, 5), (3, 0), (0, 0)]:
        check(compiled(name), WORKLOADS[name].fn, (randn(*shape),))


@pytest.mark.numeric
@pytest.mark.parametrize("name", [name for name in NAMES if WORKLOADS[name].group == "core"])
def test_complex128(name):
    case = WORKLOADS[name]
    program = compile(case.fn, (randn(3, 5, dtype=torch.complex128),), case.dynamic_shapes())
    for sizes in case.others:
        check(program, case.fn, (randn(*sizes.values(), dtype=torch.complex128),))


@pytest.mark.numeric
@pytest.mark.parametrize("dtype", [torch.complex64, torch.complex128], ids=str)
@pytest.mark.parametrize("axes", [0, 1, None])
def test_long_products_of_modulus_one(axes, dtype):
    """These neither vanish nor overflow, so every factor shows in the answer."""

    def fn(z):
        return z.prod() if axes is None else z.prod(axes)

    program = compile(fn, (randn(2, 3, dtype=dtype),), "auto")
    for shape in [(1, 100_003), (37, 4099), (4099, 37), (100_003, 1)]:
        check(program, fn, (randn(*shape, dtype=dtype).sgn(),))


def stored_intermediates(name, sizes):
    """The bytes that a call allocates for other things than its results, on each back end."""
    stored = {}
    for record in run(compiled(name), WORKLOADS[name].inputs(sizes)):
        outputs = record.outputs if isinstance(record.outputs, tuple) else (record.outputs,)
        allocated = sum(x.nbytes for x in record.buffers)
        stored[record.backend] = allocated - sum(x.nbytes for x in outputs)
    return stored


@pytest.mark.parametrize("name", [name for name in NAMES if WORKLOADS[name].group == "math"])
def test_arithmetic_reductions_and_scans_fuse_into_one_kernel(name):
    assert len(compiled(name).kernels) == 1


@pytest.mark.numeric
@pytest.mark.parametrize("name", [name for name in NAMES if WORKLOADS[name].group != "spectral"])
def test_nothing_stored_grows_with_the_batch(name):
    case = WORKLOADS[name]
    sizes = case.others[-1]
    small, large = (stored_intermediates(name, sizes | {"B": batch}) for batch in (8, 16))
    assert small == large
    assert max(small.values()) <= case.inputs(sizes | {"B": 1})[0].nbytes


@pytest.mark.numeric
@pytest.mark.parametrize("name", [name for name in NAMES if "arange" in name or "video" in name])
def test_sines_are_computed_once_into_a_table(name):
    """The table is stored, so it is not recomputed for each batch row or head."""
    case = WORKLOADS[name]
    sizes = case.others[-1]
    positions = math.prod(size for letter, size in sizes.items() if letter != "B")
    angles = positions * (64 if case.group == "rope" else 1)
    for backend, stored in stored_intermediates(name, sizes).items():
        assert 0 < stored <= 2 * angles * torch.complex128.itemsize, backend

    # In a kernel's signature, `strided` marks a tensor of the caller's.
    kernels = compiled(name).mlir("fused").split("argand.kernel")
    with_sines = [kernel for kernel in kernels if "math.sin" in kernel or "math.cos" in kernel]
    assert with_sines
    assert not any("strided" in kernel for kernel in with_sines)
