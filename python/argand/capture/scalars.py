"""Complex numbers that an op casts to a real dtype, as `fill_` does its value."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch

from argand import torch_internals as internals
from argand.capture.numbers import Complex, expects

_CAST = ("alpha", "beta", "fill_value", "s", "value", "weight")  # Other numbers are promoted.


def with_cast_numbers(
    op: Any, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """Eager takes one whose imaginary part is zero. Fake tensors mostly take any, or else none."""

    def cast(name: str, x: Any) -> Any:
        if not _is_complex(x) or name not in _CAST:
            return x
        if (dtype := _real_dtype(op, args, kwargs)) is None:
            return x
        if not expects(x.imag == 0):
            raise RuntimeError(
                f"{internals.op_name(op)} got a number with an imaginary part, "
                f"which {dtype} cannot hold"
            )
        return x.real

    names = [p.name for p in internals.schema(op).arguments]
    return tuple(map(cast, names, args)), {name: cast(name, x) for name, x in kwargs.items()}


def _real_dtype(op: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> torch.dtype | None:
    """What the op's numbers are cast to, unless it is complex, or bool, which takes any."""
    named = internals.named_arguments(op, args, kwargs)
    promotes = any(
        x.is_complex() if isinstance(x, torch.Tensor) else _is_complex(x) and name not in _CAST
        for name, x in named.items()
    )
    own = None if promotes else getattr(named.get("self"), "dtype", None)
    dtype: torch.dtype | None = named.get("dtype") or own
    if dtype is None or dtype.is_complex or dtype == torch.bool or op.namespace != "aten":
        return None
    return dtype


def _is_complex(x: object) -> bool:
    return isinstance(x, complex | Complex)
