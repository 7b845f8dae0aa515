"""A compiled model: the call, and views of what was compiled."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch

from argand import _native
from argand.errors import Error, UnsupportedError
from argand.interface import Inputs, Outputs, check_tensor

Allocator = Callable[[tuple[int, ...], str], torch.Tensor]

_CPU = torch.device("cpu")


def allocate_on_cpu(shape: tuple[int, ...], dtype: str) -> torch.Tensor:
    return torch.empty(size=shape, dtype=getattr(torch, dtype), device=_CPU)


@dataclass(frozen=True)
class Kernel:
    """A generated kernel. Each call runs the first of its variants that fits the tensors."""

    name: str
    variants: tuple[str, ...]


class Program:
    """What `argand.compile` returns. Call it as the model is called, from any thread."""

    def __init__(
        self,
        compilation: _native.Compilation,
        inputs: Inputs,
        weights: Sequence[tuple[str, torch.Tensor]],
        outputs: Outputs,
    ) -> None:
        self._compilation = compilation
        self._inputs = inputs
        self._weights = weights
        self._outputs = outputs

    def __call__(self, /, *args: object, **kwargs: object) -> Any:
        """Returns what the model would. Wrong arguments raise before anything runs."""
        return self._run(args, kwargs)

    def mlir(self, stage: str = "input", *, locations: bool = False) -> str:
        """The IR at a stage, "input", "real" or "fused", as text that argand-opt reads."""
        return self._compilation.mlir(stage, locations)

    @property
    def ptx(self) -> str:
        """The PTX for the first GPU target."""
        for plan in self._compilation.plans:
            if plan.device == "cuda":
                return plan.image.decode()
        raise Error(f'a program for {self._targets} has no PTX; add a target such as "sm_90"')

    @property
    def kernels(self) -> list[Kernel]:
        """The distinct kernels, with their variants on the first target."""
        return [Kernel(name, tuple(variants)) for name, variants in self._compilation.kernels]

    @property
    def constraints(self) -> list[str]:
        """What a call's sizes must satisfy, as Python expressions over the symbols' names."""
        return self._compilation.constraints

    def __repr__(self) -> str:
        return f"<argand.Program({', '.join(self._inputs.names)}) for {self._targets}>"

    def _run(
        self,
        args: Sequence[object],
        kwargs: Mapping[str, object],
        allocate: Allocator = allocate_on_cpu,
        variant: str | None = None,
        launches: list[tuple[str, str]] | None = None,
    ) -> Any:
        """The call, with the means to steer and watch it that `Executable.run` describes."""
        executable = self._executable
        tensors = self._inputs.tensors(args, kwargs)
        for name, weight in self._weights:
            check_tensor(name, weight)  # `Module.to` moves a parameter in place.
            tensors.append(weight)
        results = executable.run(tensors, allocate, torch.get_num_threads(), variant, launches)
        return self._outputs.assemble(results)

    @cached_property
    def _executable(self) -> _native.Executable:
        """Loaded on the first call, since a program may be compiled for another machine."""
        failure: Error = UnsupportedError(
            f"a program for {self._targets} cannot be called, as Argand has no CUDA runtime yet; "
            'read its .ptx, or add the target "cpu"'
        )
        for plan in self._compilation.plans:
            if plan.device == "cpu":
                try:
                    return _native.Executable(plan)
                except Error as error:  # This processor may still run a later target.
                    failure = error
        raise failure

    @property
    def _targets(self) -> str:
        return ", ".join(plan.architecture for plan in self._compilation.plans)
