"""Choosing a device, a target and a stream, on a mock of a machine with two GPUs.

The mock's tensors are in host memory, and the simulator runs their kernels.
"""

import contextlib
from dataclasses import replace

import pytest
import torch
from torch._subclasses import FakeTensorMode

import argand
from argand import Error, UnsupportedError, _native, capture, launcher
from argand import torch_internals as internals
from equality import assert_equals_eager
from harness import DYNAMIC, randn
from workloads import WORKLOADS


class MockCUDATensor(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl
    device = property(lambda self: torch.device("cuda", self.gpu))
    is_cuda, is_cpu = True, False


def on_gpu(gpu, x):
    x = x.as_subclass(MockCUDATensor)
    x.gpu = gpu
    return x


def on_host(x):
    return x.as_subclass(torch.Tensor)


class Machine:
    """Stands in for `torch.cuda`, and notes what the native runtime is asked to do."""

    def __init__(self):
        self.capabilities = [(8, 6), (12, 0)]
        self.current = 0
        self.loads = []  # each one's architecture and device
        self.runs = []  # each one's device, current device and stream
        self.checks = []  # the same
        self.inputs = None  # the last run's

    @contextlib.contextmanager
    def device(self, gpu):
        previous, self.current = self.current, gpu
        try:
            yield
        finally:
            self.current = previous

    def install(self, patch):
        machine, stock_executable, stock_tensors = self, _native.Executable, _native.Tensors

        class Executable:
            def __init__(self, plan, gpu):
                machine.loads.append((plan.architecture, gpu))
                self.gpu, self.simulation = gpu, _native.Simulation(plan)

            def run(self, inputs, allocate, threads, variant, launches, stream, *options):
                machine.runs.append((self.gpu, machine.current, stream))
                machine.inputs = inputs
                return self.simulation.run(inputs, allocate, variant)[0]

            def check(self, stream):
                machine.checks.append((self.gpu, machine.current, stream))

        def load(plan, gpu):
            return (stock_executable if plan.device == "cpu" else Executable)(plan, gpu)

        def tensors(device):
            def allocate(*what):
                return on_gpu(device.index, stock_tensors(launcher.CPU)(*what))

            allocate.are_ordinary = stock_tensors(device).are_ordinary
            return stock_tensors(device) if device.type == "cpu" else allocate

        patch.setattr(_native, "Executable", load)
        patch.setattr(_native, "Tensors", tensors)
        patch.setattr(internals, "current_stream", lambda gpu: 100 + gpu)
        patch.setattr(torch.cuda, "is_available", lambda: True)
        patch.setattr(torch.cuda, "device_count", lambda: len(self.capabilities))
        patch.setattr(torch.cuda, "current_device", lambda: self.current)
        patch.setattr(torch.cuda, "get_device_capability", lambda d: self.capabilities[d.index])
        patch.setattr(torch.cuda, "device", self.device)


@pytest.fixture
def boot(monkeypatch):
    """Starts the mock. Tracing must come first, since PyTorch would use the GPUs that it sees."""

    def start():
        machine = Machine()
        machine.install(monkeypatch)
        return machine

    return start


def multiply(z, w):
    return z * w


def compile_multiply(target):
    return argand.compile(multiply, (randn(3), randn(3)), "auto", target)


class Gain(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("gain", randn(3, seed=1))

    def forward(self, z):
        return z * self.gain


def export_on_gpu(gpu):
    with FakeTensorMode():
        z = torch.empty(3, dtype=torch.complex64, device=f"cuda:{gpu}")
    return torch.export.export(torch.nn.Identity(), (z,))


def test_a_call_runs_on_its_tensors_device_and_that_devices_stream(boot):
    program, inputs = compile_multiply(["sm_75", "sm_90", "cpu", "sm_80"]), (randn(9), randn(9))
    machine = boot()
    for gpu in (0, 1, 0, 1):
        tensors = [on_gpu(gpu, x) for x in inputs]
        got = program(*tensors)
        assert got.device == torch.device("cuda", gpu)
        assert_equals_eager(multiply, inputs, on_host(got))
        assert all(a is b for a, b in zip(machine.inputs, tensors, strict=True))
        assert machine.current == 0
    assert_equals_eager(multiply, inputs, program(*inputs))
    assert machine.loads == [("sm_80", 0), ("sm_90", 1)]
    assert machine.runs == [(0, 0, 100), (1, 1, 101)] * 2


def test_a_refused_call_restores_the_current_device(boot):
    program = compile_multiply("sm_80")
    machine = boot()
    with pytest.raises(argand.ShapeError):
        program(on_gpu(1, randn(2)), on_gpu(1, randn(3)))
    assert machine.current == 0


@pytest.mark.parametrize(
    ("target", "gpus", "message"),
    [
        ("sm_80", (0, 1), "'w' is on device cuda:1, but argument 'z' is on cuda:0"),
        ("sm_80", (None, 0), "'w' is on device cuda:0, but argument 'z' is on cpu"),
        ("sm_80", (None, None), "'z' is on device cpu, but the program is for sm_80; move it"),
        ("sm_90", (0, 0), "'z' is on device cuda:0, but that sm_86 cannot run a program for sm_90"),
        ("x86-64", (1, 1), 'cannot run a program for x86-64; add the target "cuda"'),
    ],
)
def test_a_wrong_device_is_refused(boot, target, gpus, message):
    program = compile_multiply(target)
    machine = boot()
    with pytest.raises(Error, match=message):
        program(*(randn(3) if gpu is None else on_gpu(gpu, randn(3)) for gpu in gpus))
    assert machine.loads == []


def test_a_cpu_tensor_with_no_axes_is_refused_beside_cuda_tensors(boot):
    inputs = (on_gpu(0, randn(3)), randn())
    message = r"'w' is on device cpu, .* even a tensor with no axes"
    with pytest.raises(Error, match=message):
        argand.compile(multiply, inputs, target="sm_80")
    program = argand.compile(multiply, (randn(3), randn()), target="sm_80")
    boot()
    with pytest.raises(Error, match=message):
        program(*inputs)


def test_a_weight_on_another_device_is_refused(boot):
    program = argand.compile(Gain(), (randn(3),), target="sm_80")
    boot()
    with pytest.raises(Error, match="weight 'gain' is on device cpu, but argument 'z' is on cuda"):
        program(on_gpu(0, randn(3)))


def test_literals_are_copied_to_each_device_once(boot, monkeypatch):
    def fn(z):
        with torch.no_grad():
            z = z * torch.tensor([1, 2, 1j])
        return z + torch.tensor(0.5)

    program = argand.compile(fn, (randn(3),), target="sm_80")
    machine, copies = boot(), []
    with monkeypatch.context() as patch:
        patch.setattr(torch.Tensor, "to", lambda x, d: copies.append(d) or on_gpu(d.index, x))
        results = [program(on_gpu(1, randn(3))) for _ in range(2)]
    assert copies == [torch.device("cuda", 1)] * 2
    assert all(x.is_cuda for x in machine.inputs)
    assert_equals_eager(fn, (randn(3),), on_host(results[-1]))


def test_a_loaded_programs_weights_follow_its_arguments(boot, monkeypatch, tmp_path):
    class Sum(Gain):
        def __init__(self):
            super().__init__()
            self.register_buffer("total", randn(3, seed=2))

        def forward(self, z):
            return self.total.add_(z * self.gain) * 2

    argand.compile(Sum(), (randn(3),), target=["cpu", "sm_80"]).save(tmp_path / "sum")
    program, model, copies = argand.load(tmp_path / "sum"), Sum(), []
    boot()

    def to(x, device):
        copies.append(device.index)
        return on_host(x).clone() if device.type == "cpu" else on_gpu(device.index, x.clone())

    for gpu in (1, 1, None, 0):
        with monkeypatch.context() as patch:
            patch.setattr(torch.Tensor, "to", to)
            got = program(randn(3) if gpu is None else on_gpu(gpu, randn(3)))
        torch.testing.assert_close(on_host(got), model(randn(3)))
    assert copies == [1, 1, None, 0, 0]


def test_a_program_without_tensors_runs_on_its_first_target(boot):
    def fn():
        return torch.arange(3) * 1j

    gpu_first = argand.compile(fn, target=["sm_80", "cpu"])
    cpu_first = argand.compile(fn, target=["cpu", "sm_80"])
    boot().current = 1
    assert gpu_first().device == torch.device("cuda", 1)
    assert cpu_first().is_cpu


@pytest.mark.parametrize(
    ("capability", "target"), [((8, 6), "sm_86"), ((9, 9), "sm_90"), ((11, 5), "sm_110")]
)
def test_cuda_means_the_newest_architecture_that_the_current_device_runs(boot, capability, target):
    exported = torch.export.export(Gain(), (randn(3),))
    machine = boot()
    machine.current, machine.capabilities[1] = 1, capability
    assert f".target {target}\n" in argand.compile(exported, target="cuda").ptx
    assert machine.loads == []


def test_a_gpu_that_is_too_old(boot):
    exported = torch.export.export(Gain(), (randn(3),))
    boot().capabilities[0] = (7, 0)
    with pytest.raises(UnsupportedError, match="cuda:0 is sm_70, but Argand needs sm_75"):
        argand.compile(exported, target="cuda")


def test_cuda_examples_set_the_target_and_load_at_once(boot):
    exported = export_on_gpu(0)
    machine = boot()
    machine.current = 1
    program = argand.compile(exported)
    assert machine.loads == [("sm_86", 0)]
    program(on_gpu(0, randn(3)))
    argand.compile(exported, target="sm_90")  # for another machine
    assert machine.loads == [("sm_86", 0)]


def test_check_asks_each_gpu_that_has_run_the_program(boot):
    program = argand.compile(lambda z, gain: z * gain, (randn(3), 0.5), None, ["cpu", "sm_80"])
    machine = boot()
    program(randn(3), 2.0)
    program.check()
    assert machine.checks == []
    assert torch.equal(on_host(program(on_gpu(1, randn(3)), 2.0)), randn(3) * 2)
    program.check()
    assert machine.checks == [(1, 1, 101)]


def test_without_a_gpu(monkeypatch):
    program = compile_multiply("sm_90")
    constant = argand.compile(lambda: torch.ones(2), target="sm_90")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    for call in (lambda: program(randn(3), randn(3)), constant):
        with pytest.raises(Error, match=r"no CUDA driver or no GPU; run it with argand\.simulate"):
            call()
    with pytest.raises(Error, match="needs a GPU"):
        compile_multiply("cuda")


@pytest.fixture
def traced_on_cuda(monkeypatch):
    """Tracing sees fake CUDA tensors, as it does when the examples are real ones."""
    trace = capture.trace

    def trace_on_cuda(body, arguments, *rest):
        with FakeTensorMode():
            moved = [torch.empty(0, dtype=x.example.dtype, device="cuda:0") for x in arguments]
        arguments = [replace(a, example=x) for a, x in zip(arguments, moved, strict=True)]
        return trace(body, arguments, *rest)

    monkeypatch.setattr(capture, "trace", trace_on_cuda)


def placements(z):
    assert z.is_cuda == torch.compiler.is_exporting()
    scale = torch.tensor([1j, 2, 3], device=z.device) * torch.tensor(2.0)
    ones = z.new_ones(z.shape)
    ones[:, [0, 2]] = torch.tensor([len(z), 1j], device=z.device)
    return z * scale + torch.arange(3).to(z.device), z.to(z.device), ones[z.real > 0]


@pytest.mark.usefixtures("traced_on_cuda")
def test_a_model_may_place_tensors_on_its_inputs_gpu():
    program = argand.compile(placements, (randn(4, 3),), [{0: DYNAMIC}], "sm_90")
    assert_equals_eager(placements, (randn(7, 3),), argand.simulate(program, randn(7, 3)).outputs)

    case = WORKLOADS["prod_arange"]
    program = argand.compile(case.fn, case.inputs(case.example), case.dynamic_shapes(), "sm_90")
    assert_equals_eager(case.fn, (randn(7, 9),), argand.simulate(program, randn(7, 9)).outputs)


@pytest.mark.usefixtures("traced_on_cuda")
def test_a_result_may_not_leave_the_inputs_gpu():
    with pytest.raises(UnsupportedError, match=r"a result on device cpu, .* here cuda:0"):
        argand.compile(lambda z: z.cpu(), (randn(3),), target="sm_90")
