"""`argand.simulate`: runs a program's PTX without a GPU."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from argand import _native
from argand.errors import Error
from argand.launcher import CPU, Allocator
from argand.program import Program
from argand.writes import Writes


@dataclass(frozen=True)
class Launch:
    """What one launch of a kernel did."""

    name: str
    variant: str
    bytes_read: int
    """From global memory, summed over the threads."""
    bytes_written: int
    sectors: int
    """The 32-byte sectors that each global access of each warp touched, summed."""
    instructions: int
    """Summed over the threads."""
    bank_conflicts: int
    """The extra rounds that warps' shared accesses took, for needing several words of one bank."""
    blocks: int


@dataclass(frozen=True)
class SimulatedRun:
    outputs: Any
    """What the model returns."""
    launches: list[Launch]


def simulate(program: Program, /, *args: object, **kwargs: object) -> SimulatedRun:
    """Calls a program on CPU tensors, by executing the PTX for its first GPU target.

    Raises:
        Error: The program has no GPU target, the call is one that it refuses, or a kernel does what
            a GPU leaves undefined, such as an access out of bounds.
    """
    if not isinstance(program, Program):
        raise Error(f"simulate takes what argand.compile returns, not {type(program).__name__}")
    program._refuse_gradients(program._inputs.operands(args, kwargs))
    return run_in_simulator(program, args, kwargs)


def run_in_simulator(
    program: Program,
    args: Sequence[object],
    kwargs: Mapping[str, object],
    allocate: Allocator | None = None,
    variant: str | None = None,
    *,
    architecture: str | None = None,
    max_blocks: int | None = None,
) -> SimulatedRun:
    """`simulate`, with the means to steer it that `_native.Simulation` describes."""
    simulation = program._simulation(architecture, max_blocks)
    operands, weights = program._inputs.operands(args, kwargs), program._weights
    holders = program._outputs.holders(program._inputs, args, kwargs)
    tensors = [x for x in operands if isinstance(x, torch.Tensor)]
    for label, tensor in zip(program._inputs.labels, tensors, strict=True):
        if not tensor.is_cpu:
            raise Error(f"{label} is on device {tensor.device}, but simulate takes CPU tensors")
    for name, weight in zip(weights.borrowed.values(), weights.check_borrowed(), strict=True):
        if not (weight.is_cpu or weight.is_cuda):
            raise Error(f"weight '{name}' is on device {weight.device}, which cannot be read")
    operands = weights.join(operands, CPU)
    writes = Writes(program._gpu_plan(architecture))
    writes.check(operands)
    for i, name in writes.names.items():
        if not operands[i].is_cpu:
            raise Error(f"weight '{name}' is written, but simulate writes only to CPU tensors")
    operands = [x.cpu() if isinstance(x, torch.Tensor) else x for x in operands]
    externals, allocate = program._package.externals, allocate or _native.Tensors(CPU)
    with externals.performing(CPU) if externals else contextlib.nullcontext() as external:
        results, launches = simulation.run(operands, allocate, variant, external)
    results = externals.settle(results) if externals else results
    outputs = program._outputs.assemble(writes.finish(operands, results), holders)
    return SimulatedRun(outputs, [Launch(*row) for row in launches])
