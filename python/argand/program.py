"""A compiled model: the call, its file, its weights, and views of what was compiled."""

import pathlib
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from argand import _native, onnx
from argand.errors import Error, RefitError
from argand.interface import common_device
from argand.launcher import CPU, Launcher, gpu_architecture, newest_for
from argand.package import Package, Path, read, write
from argand.refitting import refitted
from argand.weights import Weights


@dataclass(frozen=True)
class Kernel:
    """A generated kernel. Each call runs the first of its variants that fits the tensors."""

    name: str
    variants: tuple[str, ...]


class Program:
    """What `argand.compile` and `argand.load` return. Call it as the model, from any thread."""

    def __init__(self, package: Package, weights: Weights) -> None:
        self._package, self._weights = package, weights
        self._inputs, self._outputs, self._plans = package.inputs, package.outputs, package.plans
        self._gpu_plans = {plan.architecture: plan for plan in self._plans if plan.device == "cuda"}
        self._labels = self._inputs.labels + [f"weight '{x}'" for x in weights.borrowed.values()]
        # A call of plain tensors on the same device as the last one skips most checks.
        self._tensor_count = self._inputs.tensor_count
        self._last_launcher: Launcher | None = None
        self._refitting = threading.Lock()
        # Loaded at the first call on a device, since a program may be compiled for another machine.
        self._launchers: dict[torch.device, Launcher] = {}
        self._simulations: dict[tuple[str, int | None], _native.Simulation] = {}

    def __call__(self, /, *args: object, **kwargs: object) -> Any:
        """Returns what the model would. Wrong arguments raise before anything runs."""
        if len(args) == self._tensor_count and not kwargs and (launcher := self._last_launcher):
            weights, are_ordinary = self._weights, launcher.are_ordinary
            if are_ordinary(args, False) and (
                not weights.borrowed or are_ordinary(weights.get_borrowed(), True)
            ):
                operands = weights.join([*args], launcher.device) if weights.tensors else [*args]
                return self._outputs.assemble(launcher.run(operands, None, None, None, True))
        operands = self._inputs.operands(args, kwargs)
        self._refuse_gradients(operands)
        return self._run(operands, self._outputs.holders(self._inputs, args, kwargs), follows=True)

    def _refuse_gradients(self, operands: Sequence[Any]) -> None:
        if not torch.is_grad_enabled():
            return
        for x in operands:
            if isinstance(x, torch.Tensor) and x.requires_grad:
                position = [id(y) for y in operands if isinstance(y, torch.Tensor)].index(id(x))
                raise Error(
                    f"{self._labels[position]} requires a gradient, but a program is for "
                    "inference; call it under torch.no_grad(), detach the tensor, or train with "
                    'torch.compile(model, backend="argand")'
                )

    def _run(
        self,
        operands: list[Any],
        holders: Sequence[object] = (),
        *,
        follows: bool = False,
        donor: list[Any] | None = None,
    ) -> Any:
        """Takes the plan's arguments but for the weights, which it adds to the list.

        The keywords are those of `Executable.run`.
        """
        weights = self._weights
        tensors = [x for x in operands if isinstance(x, torch.Tensor)]
        if weights.borrowed:
            tensors += weights.check_borrowed()
        if tensors:
            device = common_device(self._labels, tensors)
        else:
            device = weights.home or self._default_device()
        launcher = self._launcher(device)
        self._last_launcher = launcher if tensors else None
        del tensors
        results = launcher.run(weights.join(operands, device), None, None, None, follows, donor)
        return self._outputs.assemble(results, holders)

    def save(self, path: Path) -> None:
        """Writes the program, with its weights as they are now, for `argand.load`.

        Raises:
            UnsupportedError: The program has `fallbacks`.
            FileError: The file cannot be written. An earlier one at `path` is still whole.
        """
        write(path, self._package, self._weights)

    def __reduce__(self) -> tuple[Callable[[bytes], "Program"], tuple[bytes]]:
        """A pickle or a copy holds what `save` writes."""
        self._package.require_whole("pickled or copied")
        with tempfile.TemporaryDirectory() as folder:
            self.save(path := pathlib.Path(folder, "program.argand"))
            return _unpickle, (path.read_bytes(),)

    def export_onnx(self, path: Path) -> None:
        """Writes an ONNX model on real tensors, with the same dynamic sizes and present weights.

        A complex value has a last axis of size 2. Large weights go to the file `path` + ".data".

        Raises:
            UnsupportedError: ONNX cannot express the program, or it has `fallbacks`.
            FileError: A file cannot be written. Earlier ones are still whole.
        """
        onnx.export(path, self._package, self._weights)

    def refit(self, source: torch.nn.Module | Mapping[str, Any], verify: bool = False) -> None:
        """Replaces all the weights at once, with copies of those in a module or a state dict.

        Args:
            source: A module also gives its non-persistent buffers and its plain tensor attributes.
            verify: First compares the outcome with the module, at several sizes.

        Raises:
            RefitError: A name is missing or unknown, a shape or dtype is wrong, tied weights
                differ, or the check fails. The old weights stay in force.
        """
        if verify and isinstance(source, Mapping):
            raise RefitError("verify=True needs the module to compare with, not a state dict")
        with self._refitting:
            old, new = self._weights, refitted(self._weights, source)
            if verify and isinstance(source, torch.nn.Module):
                from argand.verification import compare  # It runs programs of its own.

                compare(self._package, new, source)
            new.wait()
            self._weights = new
            old.wait()

    def check(self) -> None:
        """Raises any error in the data of earlier calls on a GPU, such as an index out of range.

        It waits for the current stream of each GPU that has run the program. On the CPU the call
        itself raises.
        """
        for launcher in list(self._launchers.values()):
            launcher.check()

    def mlir(self, stage: str = "input", *, locations: bool = False) -> str:
        """The IR at "input", "real", "fused" or "linalg", as text that argand-opt reads."""
        return self._package.mlir(stage, locations)

    @property
    def ptx(self) -> str:
        """The PTX for the first GPU target."""
        return self._gpu_plan().image.decode()

    @property
    def kernels(self) -> list[Kernel]:
        """The distinct kernels, with their variants on the first target."""
        return [Kernel(name, tuple(variants)) for name, variants in self._plans[0].kernels.items()]

    @property
    def constraints(self) -> list[str]:
        """What a call's sizes must satisfy, as Python expressions over the symbols' names."""
        return list(self._package.constraints)

    @property
    def fallbacks(self) -> list[str]:
        """The distinct ops that each call leaves to PyTorch, in the order of their first use."""
        return self._package.fallbacks

    def __repr__(self) -> str:
        return f"<argand.Program({', '.join(self._inputs.names)}) for {self._targets}>"

    def __str__(self) -> str:
        """What a call does, in order, with the model's lines and ops in each step."""
        lines = [repr(self).strip("<>")]
        for kind, name, origins in self._plans[0].work:
            lines.append(f"  {kind} {name}")
            width = max((len(", ".join(ops)) for _, ops in origins), default=0)
            lines += [f"    {', '.join(ops):<{width}}  {at}".rstrip() for at, ops in origins]
        return "\n".join(lines)

    def _runs_on(self, device: torch.device) -> bool:
        try:
            return bool(self._launcher(device))
        except Error:
            return False

    def _default_device(self) -> torch.device:
        """Where a call with no tensors runs: on the first target."""
        if self._plans[0].device == "cpu":
            return CPU
        self._require_gpu()
        return torch.device("cuda", torch.cuda.current_device())

    def _launcher(self, device: torch.device) -> Launcher:
        launcher = self._launchers.get(device)
        if launcher is None:
            # If two threads race, both use one launcher, so none is unloaded while its kernels run.
            launcher = self._launchers.setdefault(device, self._load(device))
        return launcher

    def _load(self, device: torch.device) -> Launcher:
        if device.type == "cpu":
            return self._load_on_cpu()
        if device.type != "cuda":
            raise self._wrong_device(device, "Argand runs only on the CPU and on CUDA devices")
        if plan := self._plan_for_gpu(device):
            return Launcher(plan, device, self._package.externals)
        chip = gpu_architecture(device)
        raise self._wrong_device(
            device, f'that {chip} cannot run a program for {self._targets}; add the target "cuda"'
        )

    def _load_on_cpu(self) -> Launcher:
        failure = None
        for plan in self._plans:
            if plan.device == "cpu":
                try:
                    return Launcher(plan, CPU, self._package.externals)
                except Error as error:  # This processor may still run a later target.
                    failure = error
        if failure:
            raise failure
        self._require_gpu()
        raise self._wrong_device(
            CPU,
            f"the program is for {self._targets}; move it to a GPU, use argand.simulate, "
            'or add the target "cpu"',
        )

    def _plan_for_gpu(self, device: torch.device) -> _native.Plan | None:
        architecture = newest_for(gpu_architecture(device), list(self._gpu_plans))
        return self._gpu_plans[architecture] if architecture else None

    def _gpu_plan(self, architecture: str | None = None) -> _native.Plan:
        if not self._gpu_plans:
            raise Error(f'a program for {self._targets} has no PTX; add a target such as "sm_90"')
        return self._gpu_plans[architecture or next(iter(self._gpu_plans))]

    def _simulation(self, architecture: str | None, max_blocks: int | None) -> _native.Simulation:
        plan = self._gpu_plan(architecture)
        key = (plan.architecture, max_blocks)
        if key not in self._simulations:
            self._simulations[key] = _native.Simulation(plan, max_blocks)
        return self._simulations[key]

    def _require_gpu(self) -> None:
        if not torch.cuda.is_available():
            raise Error(
                f"a program for {self._targets} needs a GPU, but PyTorch finds no CUDA driver or "
                'no GPU; run it with argand.simulate, or compile it for "cpu"'
            )

    def _wrong_device(self, device: torch.device, reason: str) -> Error:
        subject = self._labels[0] if self._labels else "the call"
        return Error(f"{subject} is on device {device}, but {reason}")

    @property
    def _targets(self) -> str:
        return ", ".join(plan.architecture for plan in self._plans)


def load(path: Path) -> Program:
    """Reads what `Program.save` or argand-compile wrote. The file holds code: trust it first.

    Raises:
        FormatError: It is no such file, is damaged, or is from a newer release.
        FileError: It cannot be read.
    """
    return Program(*read(path))


def _unpickle(contents: bytes) -> Program:
    """Pickles refer to this by its module and its name, so neither may change."""
    with tempfile.NamedTemporaryFile() as file:
        pathlib.Path(file.name).write_bytes(contents)
        return load(file.name)
