"""How a test compiles and runs a program. Numeric tests go through here, and name no back end."""

from dataclasses import dataclass, field

import torch

import argand
from argand.program import allocate_on_cpu
from equality import assert_equals_eager

DYNAMIC = torch.export.Dim.DYNAMIC


def randn(*shape, dtype=torch.complex64, seed=0):
    return torch.randn(shape, dtype=dtype, generator=torch.Generator().manual_seed(seed))


def real(*shape, dtype=torch.float32, seed=0):
    return randn(*shape, dtype=dtype, seed=seed)


def compile(fn, inputs=(), dynamic_shapes=None, **options):
    return argand.compile(fn, inputs, dynamic_shapes, **options)


@dataclass
class Run:
    outputs: object = None
    launches: list = field(default_factory=list)  # each kernel's name, and its variant's
    buffers: list = field(default_factory=list)  # every result and intermediate


def run(program, inputs, variant=None):
    """Calls a program. Fresh memory is filled with garbage, so an unwritten element shows."""
    record = Run()

    def allocate(shape, dtype):
        buffer = allocate_on_cpu(shape, dtype)
        buffer.untyped_storage().fill_(0x7F)
        record.buffers.append(buffer)
        return buffer

    record.outputs = program._run(inputs, {}, allocate, variant, record.launches)
    return record


def check(program, fn, inputs, variant=None):
    """Runs a program and compares it with eager."""
    record = run(program, inputs, variant)
    assert_equals_eager(fn, inputs, record.outputs)
    return record


def compile_for_sizes(fn, build, sizes):
    """Compiles at `build(sizes[0])`, with the axes that vary across `sizes` dynamic."""
    calls = [build(n) for n in sizes]

    def varying(tensors):
        axes = zip(*(x.shape for x in tensors), strict=True)
        return {i: DYNAMIC for i, axis in enumerate(axes) if len(set(axis)) > 1}

    return compile(fn, calls[0], [varying(tensors) for tensors in zip(*calls, strict=True)])


def check_sizes(fn, build, sizes=(5, 0, 1, 2, 19)):
    """Compiles once, and compares with eager on `build(n)` for each of the sizes."""
    program = compile_for_sizes(fn, build, sizes)
    for n in sizes:
        check(program, fn, build(n))
    return program
