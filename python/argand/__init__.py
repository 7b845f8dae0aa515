"""Compiles PyTorch programs on complex tensors once, for every size."""

from argand.compiler import compile
from argand.errors import Error, ShapeError, UnsupportedError
from argand.program import Kernel, Program

__all__ = ["Error", "Kernel", "Program", "ShapeError", "UnsupportedError", "compile"]
