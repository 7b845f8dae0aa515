"""Compiles PyTorch programs on complex tensors once, for every size."""

from argand.compiler import compile
from argand.errors import Error, ShapeError, UnsupportedError
from argand.program import Kernel, Program
from argand.simulation import Launch, SimulatedRun, simulate

__all__ = [
    "Error",
    "Kernel",
    "Launch",
    "Program",
    "ShapeError",
    "SimulatedRun",
    "UnsupportedError",
    "compile",
    "simulate",
]
