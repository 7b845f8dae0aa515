"""What a program is made of, and how that goes into an .argand file and comes back."""

import inspect
import json
import keyword
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from argand import _native, cache, encoding
from argand import torch_internals as internals
from argand.errors import Error, FormatError, UnsupportedError
from argand.externals import Externals
from argand.interface import Inputs, Outputs, Slot
from argand.launcher import CPU
from argand.structures import take_apart
from argand.weights import Kind, Weight, Weights, copy_of

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]

_STAGES = ("input", "real", "fused")
_INTERFACE = "python"
_DIRECTORY = re.compile(r'"[^"\n]*/(?=[^"/\n]*":\d+:\d+)')  # of a location in MLIR


@dataclass(frozen=True)
class Example:
    """The call that was compiled, without its data."""

    extents: Sequence[Any]
    """The shape or the number for each of the plan's arguments."""
    method: str | None
    """The module's, if that was called in place of the module."""


@dataclass(frozen=True)
class Package:
    """All of a program but its weights."""

    plans: Sequence[_native.Plan]
    constraints: Sequence[str]
    inputs: Inputs
    outputs: Outputs
    example: Example | None
    origin: cache.Compilation | Mapping[str, bytes]
    """The compilation, or the attachments of the file, which a later file gets as they are."""
    externals: Externals | None = None

    @property
    def fallbacks(self) -> list[str]:
        return self.externals.names if self.externals else []

    def require_whole(self, deed: str) -> None:
        """Refuses what only a program without fallbacks can do."""
        if self.externals:
            raise UnsupportedError(
                f"the program cannot be {deed}, because it falls back to PyTorch for "
                f"{', '.join(self.fallbacks)}, which only this Python process can run; "
                "keep such ops out of the model, and compile it without fallback=True"
            )

    def mlir(self, stage: str, locations: bool) -> str:
        if stage == "linalg":
            self.require_whole("lowered to linalg")
            return _native.lower_to_linalg(self.mlir("real", locations), locations)
        if stage not in _STAGES:
            stages = ", ".join(map(repr, _STAGES))
            raise Error(f"there is no stage {stage!r}; the stages are {stages} and 'linalg'")
        if not isinstance(self.origin, Mapping):
            return self.origin.mlir(stage, locations)
        text = self.origin.get(_ir_name(stage, locations))
        if text is None:
            raise Error(f"the program's file holds no IR at stage {stage!r}")
        return text.decode(errors="replace")


def _ir_name(stage: str, locations: bool) -> str:
    return f"mlir/{stage}" + "/locations" * bool(locations)


def file_name(path: Path) -> bytes:
    try:
        return os.fsencode(path)
    except TypeError:
        raise Error(f"the path must be a str or a Path, not {type(path).__name__}") from None


def write(path: Path, package: Package, weights: Weights) -> None:
    package.require_whole("saved")
    name, attachments = file_name(path), _attachments(package, weights)
    tensors = {}
    for i in weights.used:
        x = weights.read(i)
        # No other thread may change a weight between its checksum and its writing.
        is_fixed = i not in weights.written and i not in weights.borrowed
        is_ready = x.is_cpu and x.is_contiguous() and not (x.is_conj() or x.is_neg())
        tensors[i] = x if is_ready and is_fixed else copy_of(x, CPU)
    rows = []
    for w in weights.table:
        address = 0 if w.input is None else tensors[w.input].data_ptr()
        rows.append(
            (int(w.kind), w.names, internals.dtype_name(w.dtype), w.shape, w.input, address)
        )
    _native.save_package(name, package.plans, rows, package.constraints, attachments)


def _attachments(package: Package, weights: Weights) -> Mapping[str, bytes]:
    if isinstance(package.origin, Mapping):
        return package.origin
    assert package.example
    interface = {
        "inputs": encoding.encode_inputs(package.inputs),
        "outputs": encoding.encode_outputs(package.outputs),
        "example": [encoding.encode(extent) for extent in package.example.extents],
        "method": package.example.method,
        "ignored": weights.ignored,
    }
    texts = {_INTERFACE: json.dumps(interface, separators=(",", ":"))}
    for stage in _STAGES:
        texts[_ir_name(stage, False)] = package.mlir(stage, False)
        texts[_ir_name(stage, True)] = _DIRECTORY.sub('"', package.mlir(stage, True))
    return {name: text.encode() for name, text in texts.items()}


def read(path: Path) -> tuple[Package, Weights]:
    tensors: dict[int, torch.Tensor] = {}

    def allocate(position: int, shape: list[int], dtype: str) -> int:
        tensors[position] = torch.empty(shape, dtype=getattr(torch, dtype), device=CPU)
        return tensors[position].data_ptr()

    with torch.inference_mode(False):
        plans, rows, constraints, texts = _native.load_package(file_name(path), allocate)
    try:
        table = [
            Weight(Kind(kind), tuple(map(bytes.decode, names)), getattr(torch, dtype), (*shape,), i)
            for kind, names, dtype, shape, i in rows
        ]
        attachments = {name.decode(): text for name, text in texts.items()}
        arguments = [row for i, row in enumerate(plans[0].inputs) if i not in tensors]
        example, ignored = None, []
        if _INTERFACE in attachments:
            data = json.loads(attachments[_INTERFACE])
            inputs = encoding.decode_inputs(data["inputs"])
            outputs = encoding.decode_outputs(data["outputs"])
            method = data["method"] and encoding.typed(data["method"], str)
            example = Example([encoding.decode(extent) for extent in data["example"]], method)
            plans[0].fit(example.extents)  # Raises if they do not suit it.
            ignored = encoding.strings(data["ignored"])
        else:
            inputs, outputs = _flat_inputs(arguments), _flat_outputs(plans[0].result_count)
        if inputs.operand_slots != [_slot(*row[1:]) for row in arguments]:
            raise ValueError("the arguments are not those of the code")
        if len(outputs.slots) != plans[0].result_count:
            raise ValueError("the results are not those of the code")
        rules = [text.decode() for text in constraints]
    except (Error, *encoding.MALFORMED) as error:
        reason = f"its description for Python cannot be used ({type(error).__name__}: {error})"
        raise FormatError(f"'{os.fsdecode(path)}' is malformed: {reason}") from error
    package = Package(plans, rules, inputs, outputs, example, attachments)
    return package, Weights(table, tensors, plans[0].written, ignored=ignored)


def _slot(dtype: str, is_scalar: bool) -> Slot:
    if not is_scalar:
        return Slot.TENSOR
    return Slot.FLOAT if dtype == "float64" else Slot.INT


def _flat_inputs(arguments: Sequence[tuple[str, str, bool]]) -> Inputs:
    """For a file that was not saved from Python."""
    slots: dict[str, Slot] = {}
    for label, dtype, is_scalar in arguments:
        name = re.sub(r"\W", "_", label)
        name = name if name.isidentifier() else f"arg{len(slots)}"
        while name in slots or keyword.iskeyword(name):
            name += "_"
        slots[name] = _slot(dtype, is_scalar)
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    signature = inspect.Signature([inspect.Parameter(name, kind) for name in slots])
    outline = ", ".join(f"{name}={slot!r}" for name, slot in slots.items())
    leaves: list[Any] = []
    return Inputs(signature, len(slots), [], take_apart(slots, leaves), leaves, [*slots], outline)


def _flat_outputs(count: int) -> Outputs:
    leaves: list[Any] = []
    return Outputs(
        take_apart(Slot.TENSOR if count == 1 else (Slot.TENSOR,) * count, leaves), leaves
    )
