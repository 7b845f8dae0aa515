"""Compiles Llama's rotary embedding once, and runs it at several batch sizes and lengths."""

import functools
import time
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.export import Dim

import argand
from bench.machine import describe_machine
from bench.timing import keep_freed_memory, race

# As in Llama 3 8B.
QUERY_HEADS, KEY_HEADS, HEAD_SIZE, THETA = 32, 8, 128, 500_000.0

SIZES = [(1, 1), (1, 77), (3, 333), (8, 128), (2, 2048)]  # batch, length
GPU = "sm_90"
FOLDER = Path(__file__).resolve().parents[1] / "build" / "demo"


def rotary_embedding(
    q: Tensor, k: Tensor, dtype: torch.dtype = torch.float32
) -> tuple[Tensor, Tensor]:
    """Rotates each pair of features by an angle that grows with its position in the sequence."""
    rates = THETA ** (-torch.arange(0, HEAD_SIZE, 2, dtype=dtype) / HEAD_SIZE)
    angles = torch.outer(torch.arange(q.shape[1], dtype=dtype), rates)
    turns = torch.polar(torch.ones_like(angles), angles)[:, None]

    def rotate(x: Tensor) -> Tensor:
        pairs = torch.view_as_complex(x.to(dtype).reshape(*x.shape[:-1], HEAD_SIZE // 2, 2))
        return torch.view_as_real(pairs * turns).flatten(3).to(x.dtype)

    return rotate(q), rotate(k)


def make_inputs(batch: int, length: int) -> tuple[Tensor, ...]:
    return tuple(
        torch.randn(batch, length, heads, HEAD_SIZE, dtype=torch.bfloat16)
        for heads in (QUERY_HEADS, KEY_HEADS)
    )


def measure_error(results: Sequence[Tensor], exact: Sequence[Tensor]) -> float:
    """The largest error of any head's vector, relative to its length."""
    norm = functools.partial(torch.linalg.vector_norm, dim=-1)
    return max(float((norm(r - e) / norm(e)).max()) for r, e in zip(results, exact, strict=True))


def compile_once() -> argand.Program:
    print("Compiling rotary embedding, with complex numbers, for")
    print(f"  q: bfloat16[batch, length, {QUERY_HEADS}, {HEAD_SIZE}]")
    print(f"  k: bfloat16[batch, length, {KEY_HEADS}, {HEAD_SIZE}]")
    axes = {0: Dim("batch"), 1: Dim("length")}
    start = time.perf_counter()
    program = argand.compile(
        rotary_embedding,
        make_inputs(2, 7),
        dynamic_shapes=(axes, axes),
        target=["cpu", GPU],
    )
    print(f"Captured, and compiled for this CPU and {GPU}, in {time.perf_counter() - start:.1f} s.")
    print("Kernels:", ", ".join(kernel.name for kernel in program.kernels))
    return program


def compare_with_eager(program: argand.Program) -> None:
    print(f"{'':13}{'error':^20}{'time (ms)':^22}")
    print(f"batch  length{'Argand':>10}{'eager':>10}{'Argand':>10}{'eager':>10}{'speed-up':>10}")
    for batch, length in SIZES:
        q, k = make_inputs(batch, length)
        calls = {
            "Argand": functools.partial(program, q, k),
            "eager": functools.partial(rotary_embedding, q, k),
        }
        exact = rotary_embedding(q.double(), k.double(), torch.float64)
        errors = "".join(f"{measure_error(call(), exact):10.2e}" for call in calls.values())
        ours, eager = (timing.median * 1e3 for timing in race(calls, seconds=0.5).values())
        print(f"{batch:5}{length:8}{errors}{ours:10.3f}{eager:10.3f}{eager / ours:9.1f}x")
    print("Errors are relative, against eager in double precision; most is rounding to bfloat16.")


def show_refusal(program: argand.Program) -> None:
    (q, _), (_, k) = make_inputs(1, 8), make_inputs(1, 7)
    try:
        program(q, k)
    except argand.ShapeError as error:
        print(f"A call with wrong sizes is refused before anything runs:\n  {error}")


def write_stages(program: argand.Program) -> None:
    stages = {
        "input.mlir": (program.mlir("input"), "as captured: complex tensors, symbolic sizes"),
        "real.mlir": (program.mlir("real"), "lowered to pairs of real tensors"),
        "fused.mlir": (program.mlir("fused"), "fused into kernels"),
        "kernels.ptx": (program.ptx, f"the kernels for {GPU}"),
    }
    FOLDER.mkdir(parents=True, exist_ok=True)
    print(f"Wrote the IR and the PTX to {FOLDER}:")
    for name, (text, meaning) in stages.items():
        (FOLDER / name).write_text(text)
        print(f"  {name:<13}{meaning}")


def main() -> None:
    torch.manual_seed(0)
    keep_freed_memory()
    print(describe_machine(), end="\n\n")
    program = compile_once()
    for show in (compare_with_eager, show_refusal, write_stages):
        print()
        show(program)


if __name__ == "__main__":
    main()
