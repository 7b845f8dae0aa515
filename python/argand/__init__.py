"""Compiles PyTorch programs on complex tensors once, for every size."""

from argand import shapes
from argand.compiler import compile
from argand.errors import Error, FileError, FormatError, RefitError, ShapeError, UnsupportedError
from argand.explanation import Report, explain
from argand.program import Kernel, Program, load
from argand.simulation import Launch, SimulatedRun, simulate

__all__ = [
    "Error",
    "FileError",
    "FormatError",
    "Kernel",
    "Launch",
    "Program",
    "RefitError",
    "Report",
    "ShapeError",
    "SimulatedRun",
    "UnsupportedError",
    "compile",
    "explain",
    "load",
    "shapes",
    "simulate",
]
