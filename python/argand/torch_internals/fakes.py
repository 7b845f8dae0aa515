"""Fake tensors, on which PyTorch's own rules for sizes run."""

import contextlib
from collections.abc import Iterator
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
