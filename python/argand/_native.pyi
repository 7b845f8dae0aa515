"""The compiler and runtime, as `python/bindings` exposes them.

A dtype is PyTorch's name for it without the prefix, such as "complex64". An axis may be negative.
Failures raise the classes in `argand.errors`: `ShapeError` for sizes, `UnsupportedError` for an op,
dtype or target that Argand lacks, and `Error` for the rest.
"""

from collections.abc import Callable, Sequence
from typing import Literal, overload

import torch

class Size:
    """An integer expression over symbols, in normal form. Division rounds as in Python."""

    def __init__(self, value: int) -> None: ...
    @staticmethod
    def symbol(name: str) -> Size:
        """An integer >= 0. The name is an ASCII identifier other than min, max, mod, and, or."""
    @property
    def constant(self) -> int | None: ...
    def __add__(self, other: Size | int) -> Size: ...
    def __radd__(self, other: int) -> Size: ...
    def __sub__(self, other: Size | int) -> Size: ...
    def __rsub__(self, other: int) -> Size: ...
    def __mul__(self, other: Size | int) -> Size: ...
    def __rmul__(self, other: int) -> Size: ...
    def __floordiv__(self, other: Size | int) -> Size: ...
    def __rfloordiv__(self, other: int) -> Size: ...
    def __mod__(self, other: Size | int) -> Size: ...
    def __rmod__(self, other: int) -> Size: ...
    def __neg__(self) -> Size: ...
    def min(self, other: Size | int) -> Size: ...
    def max(self, other: Size | int) -> Size: ...

class Predicate:
    """A condition on sizes. `str` gives a Python expression."""

    @staticmethod
    def compare(
        lhs: Size | int, relation: Literal["==", "!=", "<", "<=", ">", ">="], rhs: Size | int
    ) -> Predicate: ...
    def __and__(self, other: Predicate) -> Predicate: ...
    def __or__(self, other: Predicate) -> Predicate: ...
    def __invert__(self) -> Predicate: ...

class Value:
    """A tensor in the function under construction."""

    @property
    def dtype(self) -> str: ...
    @property
    def shape(self) -> list[Size]: ...

class Builder:
    """Builds one function. What an op needs of its sizes is proved, or becomes a constraint."""

    def __init__(self) -> None: ...
    def locate(self, file: str, line: int, text: str) -> None:
        """Sets the source line of what is built from here on."""
    def argument(self, name: str, dtype: str, shape: Sequence[Size | int]) -> Value:
        """Some axis of some argument must give each symbol, as itself or `a * symbol + b`."""
    def require(self, condition: Predicate) -> None: ...
    def proves(self, condition: Predicate) -> bool:
        """Whether the constraints so far are known to imply the condition."""
    def constant(self, value: bool | int | float | complex, dtype: str) -> Value:
        """A tensor with no axes."""
    def size_value(self, size: Size) -> Value:
        """An int64 tensor with no axes."""
    @overload
    def arange(self, start: Size | int, end: Size | int, step: int, dtype: str) -> Value: ...
    @overload
    def arange(self, start: float, end: float, step: float, dtype: str) -> Value: ...
    def convert(self, x: Value, dtype: str) -> Value: ...
    def elementwise(self, op: str, operands: Sequence[Value], dtype: str) -> Value:
        """Broadcasts the operands and converts them to the precision of `dtype`, the result's.

        `op` is add, sub, mul, div, neg, conj, real, imag, complex or polar, or for real floats
        pow, sin, cos, exp, log or sqrt. A real operand of a complex op stays real, and 16-bit
        floats are computed in float32, so pass a Python scalar as an int64, float64 or complex128
        constant.
        """
    def reduce(self, op: str, x: Value, axes: Sequence[int], keepdim: bool, dtype: str) -> Value:
        """`op` is sum or prod. Exactly the given axes are reduced; `dtype` is the result's."""
    def reshape(self, x: Value, shape: Sequence[Size | int]) -> Value:
        """One size may be -1."""
    def flatten(self, x: Value, first: int, last: int) -> Value: ...
    def unflatten(self, x: Value, axis: int, sizes: Sequence[Size | int]) -> Value: ...
    def unsqueeze(self, x: Value, axis: int) -> Value: ...
    def squeeze(self, x: Value, axes: Sequence[int]) -> Value:
        """Drops those of the axes whose size is 1. A dynamic one is constrained not to be 1."""
    def expand(self, x: Value, shape: Sequence[Size | int]) -> Value:
        """A size of -1 keeps the axis as it is."""
    def permute(self, x: Value, axes: Sequence[int]) -> Value: ...
    def slice(
        self, x: Value, axis: int, start: Size | int | None, end: Size | int | None, step: int
    ) -> Value:
        """Bounds wrap and clamp as in Python."""
    def select(self, x: Value, axis: int, index: Size | int) -> Value: ...
    def concat(self, pieces: Sequence[Value], axis: int, dtype: str) -> Value: ...
    def view_as_real(self, x: Value) -> Value: ...
    def view_as_complex(self, x: Value) -> Value: ...
    def finish(self, results: Sequence[Value]) -> Module: ...

class Module:
    """A function in the argand dialect."""

    def compile(self, targets: Sequence[str]) -> Compilation:
        """A target is "cpu", "x86-64", "x86-64-v2" to "x86-64-v4", or like "sm_90"."""

class Compilation:
    def mlir(self, stage: str, locations: bool) -> str:
        """`stage` is "input", "real" or "fused"."""
    @property
    def constraints(self) -> list[str]: ...
    @property
    def kernels(self) -> list[tuple[str, list[str]]]:
        """Each distinct kernel's name, and the names of its variants on the first target."""
    @property
    def plans(self) -> list[Plan]:
        """One for each target."""

class Plan:
    @property
    def device(self) -> Literal["cpu", "cuda"]: ...
    @property
    def architecture(self) -> str: ...
    @property
    def image(self) -> bytes:
        """A shared object, or PTX text."""

class Executable:
    """A plan with its kernels loaded. Many threads may call it at once."""

    def __init__(self, plan: Plan, gpu: int = 0) -> None:
        """A CUDA plan is loaded on the device with the ordinal `gpu`."""
    def run(
        self,
        inputs: Sequence[torch.Tensor],
        allocate: Callable[[tuple[int, ...], str], torch.Tensor],
        threads: int,
        variant: str | None = None,
        launches: list[tuple[str, str]] | None = None,
        stream: int = 0,
    ) -> list[torch.Tensor]:
        """Checks the inputs' dtypes, ranks and sizes, then runs. The caller checks their device.

        `allocate(shape, dtype)` supplies each result and intermediate. Where a kernel has a variant
        called `variant` that fits the call, that one runs. Each launch appends its kernel and
        variant to `launches`. On a GPU the launches join `stream`, and nothing waits for them.
        """

class Simulation:
    """A CUDA plan loaded in the PTX simulator, which works on CPU tensors."""

    def __init__(self, plan: Plan, max_blocks: int | None = None) -> None:
        """`max_blocks` lowers the device's limit on a grid's size."""
    def run(
        self,
        inputs: Sequence[torch.Tensor],
        allocate: Callable[[tuple[int, ...], str], torch.Tensor],
        variant: str | None = None,
    ) -> tuple[list[torch.Tensor], list[tuple[str, str, int, int, int, int]]]:
        """As `Executable.run`. Also returns, for each launch, its kernel, variant, bytes read,
        bytes written, sectors and thread-instructions.
        """

def gpu_architectures() -> list[str]:
    """The GPU targets, oldest first."""
