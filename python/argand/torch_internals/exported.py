"""What an `ExportedProgram` assumes of its sizes."""

import re
from collections.abc import Iterator
from typing import Any

import sympy
import torch
from torch.export import ExportedProgram

from argand.torch_internals.sizes import finite_bound


def size_ranges(program: ExportedProgram) -> Iterator[tuple[Any, int | None, int | None]]:
    for size, bounds in program.range_constraints.items():
        yield size, finite_bound(bounds.lower), finite_bound(bounds.upper)


def dim_names(size: torch.SymInt) -> dict[sympy.Symbol, str]:
    """The names that the user gave to symbols in the environment of `size`."""
    environment: Any = size.node.shape_env
    names = {}
    for symbol, sources in environment.var_to_sources.items():
        for source in sources:
            name = environment.source_name_to_debug_name.get(source.name, source.name)
            if re.fullmatch(r"\w+", name):
                names[symbol] = name
    return names


def traced_guards(size: torch.SymInt) -> list[tuple[Any, str, int]] | None:
    """Each guard in the environment of `size`, with its file and line.

    None if the program was loaded from a file, which keeps only `saved_guards`.
    """
    environment: Any = size.node.shape_env
    if not any(environment.var_to_sources.values()):
        return None
    guards = []
    for guard in environment.guards:
        frame = guard.sloc.framework_loc
        where = getattr(frame, "filename", ""), getattr(frame, "lineno", 0)
        guards.append((environment.replace(guard.expr), *where))
    for deferred in environment.deferred_runtime_asserts.values():
        guards += [(environment.replace(assertion.expr), "", 0) for assertion in deferred]
    return guards


def saved_guards(program: ExportedProgram) -> list[str]:
    """Python expressions over terms such as `L['x'].size()[0]`."""
    return list(program._guards_code)
