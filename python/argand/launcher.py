"""A plan loaded on one device, with the allocator, threads or stream that PyTorch has there."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from argand import _native
from argand import torch_internals as internals
from argand.externals import Externals
from argand.writes import Writes

Allocator = Callable[[tuple[int, ...], str], torch.Tensor]

CPU = torch.device("cpu")


def gpu_architecture(device: torch.device) -> str:
    """The chip's own, such as "sm_90", whether or not Argand can compile for it."""
    major, minor = torch.cuda.get_device_capability(device)
    return f"sm_{major}{minor}"


def newest_for(chip: str, architectures: Sequence[str]) -> str | None:
    """PTX runs on the chip that it names, and on every later one."""

    def number(architecture: str) -> int:
        return int(architecture.removeprefix("sm_"))

    return max((a for a in architectures if number(a) <= number(chip)), key=number, default=None)


class Launcher:
    def __init__(
        self, plan: _native.Plan, device: torch.device, externals: Externals | None
    ) -> None:
        self.device, self._externals = device, externals
        self._gpu = device.index if device.type == "cuda" else None
        self._executable = _native.Executable(plan, self._gpu or 0)
        self._allocate = _native.Tensors(device)
        self.are_ordinary = self._allocate.are_ordinary
        self._writes = Writes.of(plan)

    def run(
        self,
        operands: list[Any],
        allocate: Allocator | None = None,
        variant: str | None = None,
        launches: list[tuple[str, str]] | None = None,
        follows: bool = False,
        donor: list[Any] | None = None,
    ) -> list[torch.Tensor]:
        """As `Executable.run`, for tensors that are on this device."""
        gpu = self._gpu
        if gpu is None:
            threads, stream = torch.get_num_threads(), 0
        elif gpu == torch.cuda.current_device():
            threads, stream = 1, internals.current_stream(gpu)
        else:
            with torch.cuda.device(gpu):
                return self.run(operands, allocate, variant, launches, follows, donor)
        if writes := self._writes:
            writes.check(operands)
            donor = None  # `finish` needs the operands.
        run, allocate = self._executable.run, allocate or self._allocate
        span = torch.profiler.record_function if internals.is_profiling() else None
        if self._externals:
            with self._externals.performing(self.device) as external:
                call = operands, allocate, threads, variant, launches, stream
                results = run(*call, external, span, follows, donor)
            results = self._externals.settle(results)
        else:
            results = run(
                operands, allocate, threads, variant, launches, stream, None, span, follows, donor
            )
        return writes.finish(operands, results) if writes else results

    def check(self) -> None:
        """Waits for the current stream, and raises any error that a GPU found in the data."""
        if self._gpu is not None:
            with torch.cuda.device(self._gpu):
                self._executable.check(internals.current_stream(self._gpu))
