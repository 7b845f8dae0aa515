"""The tensors and the dispatch mode under which a model is traced."""

import contextlib
import ctypes
import functools
import gc
import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import torch
from torch._C import DispatchKey, DispatchKeySet
from torch._export.utils import _compiling_state_context
from torch._subclasses.fake_tensor import FakeTensor, FakeTensorMode
from torch.fx.experimental import symbolic_shapes
from torch.utils import _python_dispatch


class TensorWithoutData(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl  # type: ignore[assignment]

    @classmethod
    def with_shape(cls, shape: Sequence[Any], dtype: torch.dtype, device: torch.device) -> Self:
        return cls._make_wrapper_subclass(cls, shape, dtype=dtype, device=device)

    @classmethod
    def __torch_dispatch__(cls, op: Any, *arguments: Any) -> Any:
        raise RuntimeError(f"{op} was given a tensor that was kept from a compilation")


def take_shape(tensor: TensorWithoutData, other: TensorWithoutData) -> None:
    with torch._C._DisableTorchDispatch():
        tensor.data = other


def _keys(names: str) -> DispatchKeySet:
    keys = [DispatchKeySet(torch._C._dispatch_key_parse(name)) for name in names.split()]
    return functools.reduce(lambda a, b: a | b, keys)


# Without these, composite ops such as `reshape` arrive whole. Autocast and vmap still apply.
_ABOVE_OPS = DispatchKeySet(DispatchKey.AutogradFunctionality) | _keys(
    "AutogradOther AutogradNestedTensor ADInplaceOrView Conjugate Negative"
)
_AUTOCAST = _keys("AutocastCPU AutocastCUDA")

_DispatchMode: Any = _python_dispatch.TorchDispatchMode  # It has no annotations.


class OpMode(_DispatchMode):  # type: ignore[misc]
    """Receives each ATen op of a model, before PyTorch decomposes it."""

    def dispatch(self, op: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        raise NotImplementedError

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        # Autocast also acts within a composite op, as on the products of an einsum.
        with torch.overrides.enable_reentrant_dispatch():
            self._no_autocast = torch._C._dispatch_tls_local_exclude_set() & _AUTOCAST
        with torch._C.DisableTorchFunction():
            return self.dispatch(op, args, kwargs or {})

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # It would import all of Dynamo.

    @contextlib.contextmanager
    def tracing(self) -> Iterator[None]:
        with (
            FakeTensorMode(shape_env=symbolic_shapes.ShapeEnv()),
            torch.set_grad_enabled(torch.is_grad_enabled()),
        ):
            with torch.inference_mode(False):
                self._included = torch._C._dispatch_tls_local_include_set()
                self._excluded = torch._C._dispatch_tls_local_exclude_set() - _AUTOCAST
                self._no_autocast = _AUTOCAST
            torch.clear_autocast_cache()
            try:
                # As under export, models take the paths that they keep for being traced.
                with (
                    _compiling_state_context(),
                    torch._C._ExcludeDispatchKeyGuard(_ABOVE_OPS),
                    self,
                ):
                    yield
            finally:
                torch.clear_autocast_cache()

    @contextlib.contextmanager
    def running_fakes(self) -> Iterator[None]:
        """Within `dispatch`, lets ops run on fake tensors as they would outside any trace."""
        # An op that fails is logged as well, although the caller may only be trying sizes.
        log = logging.getLogger(FakeTensor.__module__)
        was_disabled, log.disabled = log.disabled, True
        try:
            with (
                torch.inference_mode(False),
                torch._C._ForceDispatchKeyGuard(self._included, self._excluded | self._no_autocast),
            ):
                yield
        finally:
            log.disabled = was_disabled


def active_dispatch_mode() -> Any:
    modes = _python_dispatch._get_current_dispatch_mode_stack()
    return next(mode for mode in reversed(modes) if isinstance(mode, OpMode))


@contextlib.contextmanager
def multiplying_shapes_in_python() -> Iterator[None]:
    """`torch.Size.numel` asks for plain numbers, and the class takes no subclass or `setattr`."""
    (members,) = gc.get_referents(vars(torch.Size))

    def set_numel(method: object) -> None:
        members["numel"] = method
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(torch.Size))

    stock = members["numel"]
    set_numel(lambda shape: math.prod(shape))
    try:
        yield
    finally:
        set_numel(stock)
