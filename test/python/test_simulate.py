"""`argand.simulate`, and what the simulator shows of the PTX: its traffic, grids and targets."""

import math

import pytest
import torch

import argand
from argand import Error, ShapeError, _native
from compiled_workloads import compiled
from equality import assert_equals_eager
from harness import DYNAMIC, Call, compile, randn, real
from workloads import WORKLOADS

pytestmark = pytest.mark.numeric("simulator")

NAMES = [name for name, case in WORKLOADS.items() if case.group in ("core", "rope")]
CHIPS = ("sm_75", "sm_80", "sm_90", "sm_120")
VARIANTS = ["wide", "dense", "strided"]
SECTOR = 32  # bytes

f16, bf16, f32, f64 = torch.float16, torch.bfloat16, torch.float32, torch.float64
c64, c128 = torch.complex64, torch.complex128
INTEGERS = [torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64]


def check_each_chip(call):
    for chip in CHIPS:
        for variant in VARIANTS:
            call.check_on("simulator", variant, architecture=chip)


def small_inputs(case):
    """Enough for several blocks, in every variant."""
    if case.group == "core":
        return case.inputs(dict(B=67, S=50))
    return case.inputs({letter: 2 + i % 2 for i, letter in enumerate(case.example)})


@pytest.mark.parametrize("name", NAMES)
def test_a_workload_on_each_chip(name):
    case = WORKLOADS[name]
    check_each_chip(Call(compiled(name, CHIPS), case.fn, small_inputs(case)))


@pytest.mark.filterwarnings("ignore:Casting complex values to real")
@pytest.mark.parametrize("dtype", [*INTEGERS, f16, bf16, f32, f64, c64, c128], ids=str)
def test_a_dtype_on_each_chip(dtype):
    def fn(x, y):
        casts = [x.to(other) for other in (torch.bool, torch.int32, f16, bf16, f64, c64)]
        return x * y + x, x / (y + 0.5), x.sum(0), x.sum(1), x[:, :2].prod(1), casts

    inputs = [(randn(5, 48, dtype=c128, seed=seed) * 3) for seed in range(2)]
    inputs = [(x.abs().floor() if dtype in INTEGERS else x).to(dtype) for x in inputs]
    check_each_chip(Call(compile(fn, inputs, [{0: DYNAMIC}] * 2, target=CHIPS), fn, inputs))


def traffic_cases():
    for name in NAMES:
        if name == "rope_video":
            sizes = [dict(B=1, T=3, H=7, W=11), dict(B=2, T=2, H=6, W=10)]
        elif WORKLOADS[name].group == "rope":
            sizes = [dict(B=1, S=201), dict(B=2, S=200)]
        else:
            sizes = [dict(B=301, S=257), dict(B=200, S=300), dict(B=300, S=211), dict(B=203, S=256)]
        if name != "prod_arange":
            yield from (
                pytest.param(name, s, id="-".join([name, *map(str, s.values())])) for s in sizes
            )


@pytest.mark.parametrize(("name", "sizes"), list(traffic_cases()))
def test_accesses_are_coalesced(name, sizes):
    case = WORKLOADS[name]
    inputs = case.inputs(sizes)
    call = Call(compiled(name, CHIPS), case.fn, inputs)
    record = call.check_on("simulator", architecture="sm_90")
    outputs = record.outputs if isinstance(record.outputs, tuple) else (record.outputs,)
    least = sum(math.ceil(x.nbytes / SECTOR) for x in (*inputs, *outputs))
    ratio = sum(launch.sectors for launch in record.traffic) / least
    assert 1 <= ratio <= 1.3, record.traffic


@pytest.mark.parametrize(("length", "variant"), [(1024, "wide"), (1001, "dense")])
def test_traffic_is_counted_exactly(length, variant):
    def fn(z, x):
        return z * x

    program = compile(fn, (randn(5), real(5)), "auto", target="sm_90")
    inputs = (randn(length), real(length))
    (launch,) = argand.simulate(program, *inputs).launches
    assert (launch.name, launch.variant) == (program.kernels[0].name, variant)
    assert (launch.bytes_read, launch.bytes_written) == (12 * length, 8 * length)
    assert launch.sectors == sum(math.ceil(size * length / SECTOR) for size in (8, 4, 8))
    assert launch.instructions > length


@pytest.mark.parametrize("name", NAMES)
def test_a_grid_smaller_than_the_work(name):
    case = WORKLOADS[name]
    call = Call(compiled(name, CHIPS), case.fn, small_inputs(case))
    for max_blocks in (1, 3):
        for variant in VARIANTS:
            call.check_on("simulator", variant, max_blocks=max_blocks)


def test_a_load_is_not_widened_past_the_end_of_its_buffer():
    inputs = (real(3),)
    Call(compile(torch.sum, inputs, target="sm_90"), torch.sum, inputs).check_on("simulator")


@pytest.mark.parametrize("shape", [(0, 5), (3, 0)])
def test_an_empty_launch_is_skipped(shape):
    run = argand.simulate(compiled("scalar_mul", CHIPS), randn(*shape))
    assert run.outputs.shape == shape
    assert run.launches == []


def test_it_takes_what_the_model_takes():
    class Model(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.weight = torch.nn.Parameter(randn(3, seed=1))

        def forward(self, z, *, program):
            return {"z": z * self.weight * program * torch.tensor(2.0), "n": z.shape[0]}

    model, gain = Model(), real(3)
    program = compile(model, (randn(2, 3),), "auto", "sm_90", example_kwargs={"program": gain})
    run = argand.simulate(program, randn(7, 3), program=gain)
    assert_equals_eager(lambda z: model(z, program=gain), (randn(7, 3),), run.outputs)


def test_the_ptx_is_parsed_once(monkeypatch):
    argand.simulate(compiled("prod", CHIPS), randn(2, 3))
    monkeypatch.setattr(_native, "Simulation", lambda *_: pytest.fail("parsed again"))
    argand.simulate(compiled("prod", CHIPS), randn(4, 5))


def test_misuse():
    with pytest.raises(ShapeError, match="'z'"):
        argand.simulate(compiled("prod", CHIPS), randn(3))
    with pytest.raises(Error, match="'z' is on device meta, but simulate takes CPU tensors"):
        argand.simulate(compiled("prod", CHIPS), randn(2, 3).to("meta"))
    with pytest.raises(Error, match="has no PTX"):
        argand.simulate(compile(torch.neg, (randn(3),), target="cpu"), randn(3))
    with pytest.raises(Error, match="not function"):
        argand.simulate(WORKLOADS["prod"].fn, randn(2, 3))
