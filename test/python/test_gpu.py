"""What only a real GPU can show: capture from CUDA examples, streams, graphs and memory."""

import concurrent.futures
import functools
import gc

import pytest
import torch
from torch.utils import _pytree as pytree
from torch.utils._python_dispatch import TorchDispatchMode

import argand
from argand import Error
from equality import assert_equals_eager
from harness import DYNAMIC, copy_to, randn
from workloads import WORKLOADS

pytestmark = pytest.mark.numeric("gpu")

GROUPS = ("core", "rope", "shapes", "spectral")
NAMES = [name for name, case in WORKLOADS.items() if case.group in GROUPS]
BUSY = 2_000_000_000  # clock cycles, about a second


def to(device, tree):
    return pytree.tree_map_only(torch.Tensor, lambda x: x.to(device), tree)


def assert_equals_eager_on_cpu(fn, inputs, got):
    assert all(x.is_cuda for x in pytree.tree_leaves(got) if isinstance(x, torch.Tensor))
    assert_equals_eager(fn, to("cpu", inputs), to("cpu", got))


@pytest.mark.parametrize("name", NAMES)
def test_a_workload_from_cuda_examples(name):
    case = WORKLOADS[name]
    program = argand.compile(case.fn, to("cuda", case.inputs(case.example)), case.dynamic_shapes())
    for sizes in case.others:
        inputs = to("cuda", case.inputs(sizes))
        assert_equals_eager_on_cpu(case.fn, inputs, program(*inputs))


class Model(torch.nn.Module):
    """Has a weight, a buffer, literals on both devices, an intermediate and a size as a result."""

    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(randn(3, seed=1))
        self.register_buffer("bias", randn(3, seed=2))

    def forward(self, z):
        angle = torch.arange(z.shape[0], device=z.device)[:, None] * torch.tensor(0.25)
        w = z * torch.polar(torch.ones_like(angle), angle) * self.weight + self.bias
        return w * torch.tensor([1, 2, 1j], device=z.device), w.sum(0), z.shape[0]


def compile_model():
    return argand.compile(Model().cuda(), (randn(4, 3).cuda(),), [{0: DYNAMIC}])


compiled = functools.cache(compile_model)


def test_weights_and_literals():
    z = randn(300, 3).cuda()
    assert_equals_eager_on_cpu(Model(), (z,), compiled()(z))
    assert_equals_eager(Model(), (z.cpu(),), argand.simulate(compiled(), z.cpu()).outputs)


def test_an_exported_program():
    z = randn(300, 3).cuda()
    exported = torch.export.export(Model().cuda(), (z[:4],), dynamic_shapes=({0: DYNAMIC},))
    assert_equals_eager_on_cpu(Model(), (z,), argand.compile(exported)(z))


def test_a_program_without_inputs():
    program = argand.compile(lambda: torch.arange(3, device="cuda") * 1j)
    assert_equals_eager_on_cpu(lambda: torch.arange(3) * 1j, (), program())


def test_tensors_on_two_devices_are_refused():
    with pytest.raises(Error, match="weight 'weight' is on device cuda"):
        compiled()(randn(4, 3))


def test_a_call_joins_the_current_stream_and_does_not_wait():
    program, values = compile_model(), randn(300, 3).cuda()
    z, stream = torch.zeros_like(values), torch.cuda.Stream()
    with torch.cuda.stream(stream):
        program(z)  # PyTorch's allocator may wait when it first takes memory for a stream.
        torch.cuda._sleep(1)
        torch.cuda.synchronize()
        torch.cuda._sleep(BUSY)
        z.copy_(values)  # Kernels on another stream would run before this, and read zeros.
        got = program(z)
        assert not stream.query()
    stream.synchronize()
    assert_equals_eager_on_cpu(Model(), (values,), got)


def test_a_program_may_be_dropped_before_its_kernels_run():
    program, z = compile_model(), randn(300, 3).cuda()
    program(z)
    torch.cuda._sleep(BUSY)
    got = program(z)
    del program
    gc.collect()
    assert_equals_eager_on_cpu(Model(), (z,), got)


def test_even_the_first_call_can_be_captured_in_a_graph():
    program, z = compile_model(), randn(300, 3).cuda()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        got = program(z)
    for seed in (5, 6):
        z.copy_(randn(300, 3, seed=seed))
        graph.replay()
        assert_equals_eager_on_cpu(Model(), (z,), got)


def test_a_program_may_be_loaded_while_a_graph_is_captured():
    program, z = argand.compile(torch.neg, (randn(3),), target="cuda"), randn(3).cuda()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        got = program(z)
    graph.replay()
    assert_equals_eager_on_cpu(torch.neg, (z,), got)


def test_a_call_runs_no_pytorch_op_but_allocation():
    ops = set()

    class Spy(TorchDispatchMode):
        def __torch_dispatch__(self, op, types, args=(), kwargs=None):
            ops.add(op)
            return op(*args, **(kwargs or {}))

    program, z = compiled(), copy_to("cuda", randn(3, 300).mH)
    with Spy():
        program(z)
    assert ops == {torch.ops.aten.empty.memory_format}


def test_a_call_allocates_only_its_result_and_from_pytorch():
    z = randn(256, 128).cuda().mH
    program = argand.compile(torch.neg, (z,))
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    got = program(z)
    assert torch.cuda.max_memory_allocated() - before == got.nbytes


def test_threads_that_have_not_used_cuda_may_call():
    calls = [randn(n, 3).cuda() for n in range(1, 2000, 97)]
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        for z, got in zip(calls, [*pool.map(compiled(), calls)], strict=True):
            assert_equals_eager_on_cpu(Model(), (z,), got)


def test_each_device_runs_its_own_tensors():
    program = argand.compile(torch.neg, (randn(5),), target="sm_75")
    current = torch.cuda.current_device()
    for index in range(torch.cuda.device_count()):
        z = randn(5).to(f"cuda:{index}")
        got = program(z)
        assert (got.device, torch.cuda.current_device()) == (z.device, current)
        assert_equals_eager_on_cpu(torch.neg, (z,), got)


def dominant(z):
    return z + 2 * z.shape[-1] * torch.eye(z.shape[-1], device=z.device)


# Each takes a batch of square matrices.
LIBRARY_CALLS = {
    "fft": lambda z: torch.fft.fft2(z, norm="ortho"),
    "irfft": lambda z: torch.fft.irfft2(z, z.shape[1:], norm="ortho"),
    "matmul": lambda z: z @ z.mH,
    "solve": lambda z: torch.linalg.solve(dominant(z), z),
    "cholesky": lambda z: torch.linalg.cholesky(dominant(z + z.mH)),
}


@functools.cache
def library_call(name):
    order = torch.export.Dim("N", min=1)
    shapes = [{0: DYNAMIC, 1: order, 2: order}]
    return argand.compile(LIBRARY_CALLS[name], (randn(3, 20, 20),), shapes, target="cuda")


@pytest.mark.parametrize("batch, order", [(1, 1), (1, 67), (3, 20), (2, 512), (70_000, 2)])
@pytest.mark.parametrize("name", LIBRARY_CALLS)
def test_a_library_at_the_sizes_where_its_routine_changes(name, batch, order):
    z = randn(batch, order, order).cuda()
    assert_equals_eager_on_cpu(LIBRARY_CALLS[name], (z,), library_call(name)(z))


@pytest.mark.parametrize("name", LIBRARY_CALLS)
def test_a_library_joins_the_current_stream_and_does_not_wait(name):
    program, values = library_call(name), randn(3, 67, 67).cuda()
    z, stream = torch.zeros_like(values), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        program(z)
        torch.cuda._sleep(1)
        torch.cuda.synchronize()
        torch.cuda._sleep(BUSY)
        z.copy_(values)
        got = program(z)
        assert not stream.query()
    stream.synchronize()
    assert_equals_eager_on_cpu(LIBRARY_CALLS[name], (values,), got)


@pytest.mark.parametrize("name", LIBRARY_CALLS)
def test_a_graph_of_library_calls_outlasts_calls_at_other_sizes(name):
    program, z = library_call(name), randn(3, 67, 67).cuda()
    program(z)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        got = program(z)
    for order in range(2, 50):
        program(randn(2, order, order).cuda())
    z.copy_(randn(3, 67, 67, seed=5))
    graph.replay()
    assert_equals_eager_on_cpu(LIBRARY_CALLS[name], (z,), got)


@pytest.mark.parametrize("name", LIBRARY_CALLS)
def test_threads_call_a_library_on_streams_of_their_own(name):
    program = library_call(name)

    def call(z):
        with torch.cuda.stream(torch.cuda.Stream()):
            return program(z.cuda()).cpu()

    calls = [randn(1 + seed % 2, 67, 67, seed=seed) for seed in range(24)]
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        for z, got in zip(calls, [*pool.map(call, calls)], strict=True):
            assert_equals_eager(LIBRARY_CALLS[name], (z,), got)


def test_a_real_inverse_ignores_what_cufft_would_not():
    program = argand.compile(torch.fft.irfft, (randn(2, 9),), [{1: DYNAMIC}], target="cuda")
    for power in range(4, 17):
        z = randn(2, 2**power + 1).cuda()
        assert_equals_eager_on_cpu(torch.fft.irfft, (z,), program(z))
