"""Refuses changes to a model's state or its caller's that no op would show."""

import contextlib
import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
from torch.nn.modules.module import register_module_buffer_registration_hook

from argand.capture.location import Location
from argand.errors import Error, UnsupportedError
from argand.interface import Inputs


def tensors_of(model: object) -> dict[str, torch.Tensor]:
    """A module's parameters, buffers and other tensor attributes, by name."""
    if not isinstance(model, torch.nn.Module):
        return {}
    tensors = dict(model.named_buffers()) | dict(model.named_parameters())
    for prefix, module in model.named_modules():
        for name, value in vars(module).items():
            if isinstance(value, torch.Tensor):
                tensors[f"{prefix}.{name}" if prefix else name] = value
    return tensors


@contextlib.contextmanager
def keep_state(model: object, may_write: bool = False) -> Iterator[None]:
    """Undoes what the model stores in its attributes, since nothing that it computes is real."""
    modules = list(model.modules()) if isinstance(model, torch.nn.Module) else []
    containers: list[Any] = [vars(module) for module in modules]
    containers += [x for items in containers for x in items.values() if type(x) in (dict, list)]
    contents = [container.copy() for container in containers]
    try:
        with contextlib.nullcontext() if may_write else _forbid_assignments(model):
            yield
    finally:
        for container, content in zip(containers, contents, strict=True):
            if isinstance(container, list):
                container[:] = content
                continue
            container.update(content)
            for key in container.keys() - content.keys():
                del container[key]


@contextlib.contextmanager
def _forbid_assignments(model: object) -> Iterator[None]:
    """No tensor of the model may be replaced, nor a buffer of any module that it calls."""
    thread = threading.get_ident()

    def on_buffer(module: torch.nn.Module, name: str, value: object) -> None:
        if threading.get_ident() == thread and getattr(module, name, value) is not value:
            raise UnsupportedError(
                f"the model would write to '{name}', which is read-only ({Location.of_caller()})"
            )

    before = tensors_of(model)
    with register_module_buffer_registration_hook(on_buffer):
        yield
    after = tensors_of(model)
    for name, tensor in before.items():
        if after.get(name) is not tensor:
            raise UnsupportedError(f"the model would write to '{name}', which is read-only")


def check_containers(
    inputs: Inputs,
    values: Sequence[object],
    args: Sequence[object],
    kwargs: Mapping[str, object],
) -> None:
    """The arguments, after the call, must still hold the values that they were made from."""
    with contextlib.suppress(Error):
        if all(a is b for a, b in zip(inputs.flatten(args, kwargs), values, strict=True)):
            return
    raise UnsupportedError("the model changes a list or dict among its arguments")
