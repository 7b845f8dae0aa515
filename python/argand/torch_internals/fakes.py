"""Fake tensors, on which PyTorch's own rules for sizes run, and where those rules are wrong."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import torch
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental import symbolic_shapes


class SymbolicSizes:
    """Runs ops on fake tensors with PyTorch's own symbols, which it takes to be at least 2."""

    def __init__(self) -> None:
        self._environment: Any = symbolic_shapes.ShapeEnv(duck_shape=False)

    def new_size(self, example: int) -> Any:
        from torch._dynamo.source import ConstantSource  # Dynamo is slow to import.

        source = ConstantSource(f"size{len(self._environment.var_to_sources)}")
        symbol = self._environment.create_symbol(
            example, source, symbolic_shapes.DimDynamic.DYNAMIC
        )
        return self._environment.create_symintnode(symbol, hint=example, source=source)

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        # As under export, fake tensors use the decompositions that are written in Python.
        with FakeTensorMode(shape_env=self._environment), torch._C._EnablePythonDispatcher():
            yield

    @property
    def guards(self) -> list[Any]:
        return [guard.expr for guard in self._environment.guards]


@contextlib.contextmanager
def without_fakes() -> Iterator[None]:
    fakes = torch._subclasses.fake_tensor
    with fakes.unset_fake_temporarily(), torch._C._DisablePythonDispatcher():
        yield


def run_on_fakes(op: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    """The op's result, with the sizes and dtypes that eager would give it."""
    correction = _CORRECTIONS.get(str(op))
    return correction(op, *args, **kwargs) if correction else op(*args, **kwargs)


def _with_eager_dtype(op: Any, *args: Any) -> Any:
    """For some operands, fakes promote these element-wise ops otherwise."""
    result = op(*args)
    with without_fakes():
        empty = [
            torch.ones([0] * x.ndim, dtype=x.dtype, device="cpu") if torch.is_tensor(x) else x
            for x in args
        ]
        dtype = op(*empty).dtype
    return result.to(dtype)


def _with_long_indices(op: Any, *args: Any, **kwargs: Any) -> Any:
    """PyTorch 2.11's fakes give indices and counts the dtype of the values."""
    values, *indices = op(*args, **kwargs)
    return values, *(x.long() for x in indices)


def _with_axes_in_order(op: Any, x: Any, *args: Any, keeps_last: bool) -> Any:
    """PyTorch 2.11's fakes fail on other orders. Only a real transform's last axis is special."""
    lengths, axes, *_ = *args, None, None
    if not axes or not x.ndim or (lengths is not None and len(lengths) != len(axes)):
        return op(x, *args)
    free = len(axes) - keeps_last
    order = [*sorted(range(free), key=lambda i: axes[i] % x.ndim), *range(free, len(axes))]
    return op(x, lengths and [lengths[i] for i in order], [axes[i] for i in order], *args[2:])


_UNIQUES = "_unique _unique2 unique_consecutive unique_dim unique_dim_consecutive"
_CORRECTIONS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("aten.pow.Tensor_Scalar", "aten.ldexp.Tensor"), _with_eager_dtype),
    **{f"aten.{name}.default": _with_long_indices for name in _UNIQUES.split()},
    **{
        f"aten.fft_{name}{rank}.default": functools.partial(
            _with_axes_in_order, keeps_last=name not in ("fft", "ifft")
        )
        for name in ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
        for rank in "2n"
    },
}
