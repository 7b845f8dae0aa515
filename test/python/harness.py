"""How a test compiles and runs a program, on the CPU, in the PTX simulator and on a GPU.

A test that runs one through here is marked `numeric`. It is compiled once, and each call then runs
on every back end that both the marker and `--backends` allow. Tests build their tensors on the CPU.
A check leaves them as they were: a program that writes to its inputs is given copies.
"""

import contextlib
from dataclasses import dataclass, field

import pytest
import torch
from torch.utils import _pytree as pytree

import argand
from argand import _native
from argand.launcher import CPU
from argand.simulation import run_in_simulator
from equality import assert_equals_eager

BACKENDS = ("cpu", "simulator", "gpu")
selected = ["cpu", "simulator"]  # for the whole run, by conftest.py
active = selected  # for the current test, or None if it is not marked

DYNAMIC = torch.export.Dim.DYNAMIC


def randn(*shape, dtype=torch.complex64, seed=0):
    return torch.randn(shape, dtype=dtype, generator=torch.Generator().manual_seed(seed))


def real(*shape, dtype=torch.float32, seed=0):
    return randn(*shape, dtype=dtype, seed=seed)


def targets():
    """The CPU is always first, so that a test may also call its program directly."""
    return ["cpu"] + ["sm_90"] * ("simulator" in selected) + ["cuda"] * ("gpu" in selected)


def compile(fn, inputs=(), dynamic_shapes=None, target=None, **options):
    target = targets() if target is None else target
    return argand.compile(fn, inputs, dynamic_shapes, target, **options)


def allowing_empty_batches(fn, *tensors):
    """With PyTorch 2.11, MKL refuses to transform an empty batch. Meta tensors give the result."""
    try:
        return fn(*tensors)
    except RuntimeError as error:
        if "DFTI" not in str(error):
            raise
        with torch.device("meta"):
            result = fn(*(x.to("meta") for x in tensors))
        if result.numel():
            raise
        return torch.empty_like(result, device="cpu")


def copy_to(device, x):
    """Unlike `Tensor.to`, keeps any strides, the offset, and a lazy conjugation or negation."""
    memory = bytes_of(x).to(device, copy=True).untyped_storage()
    y = torch.empty(0, dtype=x.dtype, device=device)
    y.set_(memory, x.storage_offset(), x.shape, x.stride())
    y = y.conj() if x.is_conj() else y
    return torch._neg_view(y) if x.is_neg() else y


def copies(inputs):
    return pytree.tree_map_only(torch.Tensor, lambda x: copy_to(CPU, x.detach()), inputs)


def tensors_in(inputs):
    return [x for x in pytree.tree_leaves(inputs) if isinstance(x, torch.Tensor)]


def bytes_of(x):
    """All of its storage, with the gaps between its elements."""
    return torch.empty(0, dtype=torch.uint8, device=x.device).set_(x.untyped_storage())


@dataclass
class Run:
    backend: str
    outputs: object = None  # on the CPU
    launches: list = field(default_factory=list)  # each kernel's name, and its variant's
    buffers: list = field(default_factory=list)  # every result and intermediate
    traffic: list = field(default_factory=list)  # each `argand.Launch`, in the simulator


def run_on(backend, program, inputs, variant=None, **simulator_options):
    """Calls a program. Fresh memory is filled with garbage, so an unwritten element shows."""
    record = Run(backend)
    device = torch.device("cuda", torch.cuda.current_device()) if backend == "gpu" else CPU

    def allocate(shape, dtype):
        buffer = _native.Tensors(device)(shape, dtype)
        if buffer.numel():
            buffer.untyped_storage().fill_(0x7F)
        record.buffers.append(buffer)
        return buffer

    if backend == "simulator":
        simulated = run_in_simulator(program, inputs, {}, allocate, variant, **simulator_options)
        record.outputs, record.traffic = simulated.outputs, simulated.launches
        record.launches = [(launch.name, launch.variant) for launch in simulated.launches]
        return record

    operands = given = program._weights.join(program._inputs.operands(inputs, {}), CPU)
    if backend == "gpu":
        operands = [copy_to(device, x) if isinstance(x, torch.Tensor) else x for x in operands]
    launcher = program._launcher(device)
    results = launcher.run(operands, allocate, variant, record.launches, follows=variant is None)
    program.check()
    if backend == "gpu":
        for old, new in zip(tensors_in(given), tensors_in(operands), strict=True):
            bytes_of(old).copy_(bytes_of(new))
    record.outputs = program._outputs.assemble([result.cpu() for result in results])
    return record


def backends():
    assert active is not None, "a test that runs a program needs @pytest.mark.numeric"
    return active


@contextlib.contextmanager
def naming(backend, **options):
    try:
        yield
    except BaseException as failure:
        details = "".join(f", {key}: {value}" for key, value in options.items() if value)
        failure.add_note(f"back end: {backend}{details}")
        raise


def run(program, inputs, variant=None):
    """Calls a program on each back end, and returns a `Run` for each."""
    records = []
    for backend in backends():
        with naming(backend):
            records.append(run_on(backend, program, inputs, variant))
    return records


class Call:
    """One call of a program, to be run in several ways and compared with eager each time."""

    def __init__(self, program, fn, inputs):
        self.program, self.fn, self.inputs = program, fn, inputs
        self.accepted = []

    def check_on(self, backend, variant=None, **simulator_options):
        """The inputs' final values are compared too."""
        written = self.program._plans[0].written.values()
        inputs = copies(self.inputs) if written else self.inputs
        before = copies(tensors_in(inputs))
        with naming(backend, variant=variant, **simulator_options):
            record = run_on(backend, self.program, inputs, variant, **simulator_options)
            outcome = (record.outputs, tensors_in(inputs)) if written else record.outputs
            # The comparison runs eager five times, and back ends often agree to the bit.
            if not any(is_identical(outcome, other) for other in self.accepted):
                assert_equals_eager(self.on_clones if written else self.fn, self.inputs, outcome)
                self.accepted.append(outcome)
            for label, old, new in zip(
                self.program._inputs.labels, before, tensors_in(inputs), strict=True
            ):
                if label in [f"argument '{name}'" for name in written]:  # Only the gaps must stay.
                    old, new = old.zero_(), copies(new).zero_()
                assert torch.equal(bytes_of(old), bytes_of(new)), f"{label} was changed"
        return record

    def on_clones(self, *inputs):
        inputs = pytree.tree_map_only(torch.Tensor, torch.clone, inputs)
        return self.fn(*inputs), tensors_in(inputs)


def is_identical(a, b):
    def same(x, y):
        if isinstance(x, torch.Tensor) and isinstance(y, torch.Tensor):
            return x.dtype == y.dtype and torch.equal(x, y)
        return type(x) is type(y) and x == y

    (a, structure), (b, other_structure) = pytree.tree_flatten(a), pytree.tree_flatten(b)
    return structure == other_structure and all(map(same, a, b))


def check(program, fn, inputs, variant=None):
    """As `run`, and compares each outcome with eager."""
    call = Call(program, fn, inputs)
    return [call.check_on(backend, variant) for backend in backends()]


def check_refused(program, inputs):
    """Each back end must refuse the call for its sizes."""
    for backend in backends():
        with naming(backend), pytest.raises(argand.ShapeError):
            run_on(backend, program, inputs)


def compile_for_sizes(fn, build, sizes):
    """Compiles at `build(sizes[0])`, with the axes and ints that vary across `sizes` dynamic."""
    calls = [build(n) for n in sizes]

    def varying(values):
        if not isinstance(values[0], torch.Tensor):
            return DYNAMIC if type(values[0]) is int and len(set(values)) > 1 else None
        axes = zip(*(x.shape for x in values), strict=True)
        return {i: DYNAMIC for i, axis in enumerate(axes) if len(set(axis)) > 1}

    return compile(fn, calls[0], [varying(values) for values in zip(*calls, strict=True)])


def check_sizes(fn, build, sizes=(5, 0, 1, 2, 19)):
    """Compiles once, and compares with eager on `build(n)` for each of the sizes."""
    program = compile_for_sizes(fn, build, sizes)
    for n in sizes:
        check(program, fn, build(n))
    return program
