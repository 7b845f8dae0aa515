"""What kind of tensor something is, and what a call needs to know of its thread."""

from collections.abc import Callable

import torch
from torch._subclasses.fake_tensor import FakeTensor

is_profiling: Callable[[], bool] = torch._C._autograd._profiler_enabled


def dtype_name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def overrides_ops(tensor: torch.Tensor) -> bool:
    """Whether a tensor's class gives ops another meaning, so that its memory is not its value."""
    return type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__


def is_fake(tensor: torch.Tensor) -> bool:
    return isinstance(tensor, FakeTensor)


def negated_view(tensor: torch.Tensor) -> torch.Tensor:
    return torch._neg_view(tensor)


def current_stream(gpu: int) -> int:
    """`torch.cuda.current_stream(gpu).cuda_stream`, without the microseconds that it takes."""
    return torch._C._cuda_getCurrentRawStream(gpu)
