"""Compiles PyTorch programs on complex tensors once, for every size."""

from argand import shapes
from argand.compiler import compile
from argand.errors import Error, ShapeError, UnsupportedError
from argand.explanation import Report, explain
from argand.program import Kernel, Program
from argand.simulation import Launch, SimulatedRun, simulate

__all__ = [
    "Error",
    "Kernel",
    "Launch",
    "Program",
    "Report",
    "ShapeError",
    "SimulatedRun",
    "UnsupportedError",
    "compile",
    "explain",
    "shapes",
    "simulate",
]
