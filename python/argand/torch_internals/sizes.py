"""PyTorch's symbolic numbers, and the `Dim`s that ask for them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sympy
import torch
from torch.export import Dim
from torch.export.dynamic_shapes import _DerivedDim, _DimHint
from torch.fx.experimental import symbolic_shapes
from torch.utils._sympy.numbers import int_oo

# Questions that add no guard, each with the answer that it gives only when sure.
QUERIES: dict[Callable[..., bool], bool] = {
    symbolic_shapes.statically_known_true: True,
    symbolic_shapes.guard_or_false: True,
    symbolic_shapes.guard_or_true: False,
}


def expression(value: Any) -> Any:
    """A number, symbolic or not, in sympy."""
    return value.node.expr if is_symbolic(value) else sympy.sympify(value)


def is_symbolic(value: object) -> bool:
    return isinstance(value, torch.SymInt | torch.SymFloat | torch.SymBool)


def example_value(value: Any) -> Any:
    """What a number, symbolic or not, is in the example. None if that depends on data."""
    return value.node.hint if is_symbolic(value) else value


def needs_plain_sizes(error: Exception) -> bool:
    """Whether some code of PyTorch's has failed because it cannot take a dynamic size."""
    return "on tensor with symbolic sizes" in str(error)


def finite_bound(value: Any) -> int | None:
    """One end of a range. None if that is infinite."""
    return None if value in (int_oo, -int_oo, sympy.oo, -sympy.oo) else int(value)


@dataclass(frozen=True)
class DimSpec:
    """A `torch.export.Dim` of any kind. It marks a size that is `derive(symbol)`."""

    name: str | None = None
    min: int | None = None
    max: int | None = None
    may_be_static: bool = False
    derive: Callable[[Any], Any] = lambda symbol: symbol


def read_dim(dim: object) -> DimSpec | None:
    """None for `Dim.STATIC`. Raises TypeError for what is no `Dim`."""
    if isinstance(dim, _DimHint):
        kind = dim.type.name
        return None if kind == "STATIC" else DimSpec(None, dim.min, dim.max, kind == "AUTO")
    if isinstance(dim, _DerivedDim):
        root = dim.root
        return DimSpec(root.__name__, finite_bound(root.min), finite_bound(root.max), derive=dim.fn)
    if isinstance(dim, Dim):
        return DimSpec(dim.__name__, finite_bound(dim.min), finite_bound(dim.max))
    raise TypeError(dim)
