"""Lets `int`, `float`, `len`, `math.sqrt` and their kin keep a dynamic number dynamic.

Python makes these return plain numbers, whatever their argument's class. So while the user's code
runs, each is shadowed where it is looked up, for just the one instruction that loads it. Any use of
a built-in but a call, such as `dtype=float`, sees the real one. A call that is missed is not wrong:
it asks for the plain number, which becomes a constraint.
"""

import builtins
import cmath
import contextlib
import dis
import functools
import inspect
import math
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any

import torch

from argand import torch_internals as internals
from argand.capture.location import is_user_file
from argand.capture.numbers import Complex, as_float, compute, is_dynamic, type_of

_ABSENT = object()


def _shadow(real: Callable[..., Any], dynamic: Callable[..., Any]) -> Callable[..., Any]:
    """Calls `dynamic` if an argument is a dynamic number, or a tensor that stands for one."""

    def call(*args: Any, **kwargs: Any) -> Any:
        args = tuple(x.item() if isinstance(x, torch.Tensor) else x for x in args)
        return (
            dynamic(*args) if any(map(is_dynamic, args)) and not kwargs else real(*args, **kwargs)
        )

    return call


def _function(name: str) -> Callable[..., Any]:
    return _shadow(getattr(math, name), functools.partial(compute, name))


def _extreme(real: Callable[..., Any]) -> Callable[..., Any]:
    def pair(a: Any, b: Any) -> Any:
        if all(isinstance(x, torch.Tensor) and not x.ndim for x in (a, b)) and a.dtype == b.dtype:
            return torch.where(b < a if real is min else b > a, b, a)
        # Between an int and a float the choice decides the type, so it is a branch.
        if (is_dynamic(a) or is_dynamic(b)) and type_of(a) is type_of(b) in (int, float):
            return compute(real.__name__, a, b)
        return real(a, b)

    def call(*args: Any, **kwargs: Any) -> Any:
        if kwargs or not args:
            return real(*args, **kwargs)
        items = list(args[0]) if len(args) == 1 else args
        return functools.reduce(pair, items) if items else real(items)

    return call


def _log(x: Any, *base: Any) -> Any:
    log = _function("log")
    return log(x) / log(*base) if base else log(x)


def _complex(real: Any, imag: Any = 0.0) -> Any:
    if complex in (type_of(real), type_of(imag)):
        return real + 1j * imag
    return Complex(as_float(real), as_float(imag))


def _complex_exp(z: Any) -> Complex:
    magnitude, angle = _function("exp")(z.real), z.imag
    return Complex(magnitude * _function("cos")(angle), magnitude * _function("sin")(angle))


def _knows(answer: bool) -> Callable[[Any], bool]:
    """Gives this answer if it is proved, and otherwise the other."""
    return lambda condition: condition.node.is_known(answer) == answer


def _isinstance(x: object, kind: Any) -> bool:
    return isinstance(x, kind) or (is_dynamic(x) and issubclass(type_of(x), kind))


def _type(*args: Any, **kwargs: Any) -> Any:
    return type_of(args[0]) if len(args) == 1 else type(*args, **kwargs)


_FUNCTIONS: dict[Any, Any] = {
    int: _shadow(int, functools.partial(compute, "trunc")),
    float: _shadow(float, as_float),
    complex: _shadow(complex, _complex),
    len: lambda x: x.shape[0] if isinstance(x, torch.Tensor) and x.ndim else len(x),
    min: _extreme(min),
    max: _extreme(max),
    isinstance: _isinstance,
    type: _type,
    **{query: _shadow(query, _knows(sure)) for query, sure in internals.QUERIES.items()},
    math.log: _shadow(math.log, _log),
    math.pow: _shadow(math.pow, lambda x, y: as_float(x) ** y),
    math.fabs: _shadow(math.fabs, lambda x: abs(as_float(x))),
    cmath.exp: _shadow(cmath.exp, _complex_exp),
    **{getattr(math, name): _function(name) for name in ("sqrt", "log2", "exp", "sin", "cos")},
}
_SHADOWS = {id(real): shadow for real, shadow in _FUNCTIONS.items()}
_MODULES = [vars(math), vars(cmath)]


@functools.lru_cache(maxsize=1024)
def _loads(code: CodeType) -> dict[int, tuple[str, bool]]:
    """By its offset, each name that may need a shadow, and whether it is a global."""
    # What a module imports stays, whereas a function's imports end with it.
    members = ["LOAD_ATTR", "LOAD_METHOD"]
    members += ["IMPORT_FROM"] if code.co_flags & inspect.CO_OPTIMIZED else []
    loads: dict[int, tuple[str, bool]] = {}
    offsets = []
    for instruction in dis.get_instructions(code):
        offsets.append(instruction.offset)
        kind, name = instruction.opname, instruction.argval
        if kind == "LOAD_GLOBAL" and (instruction.arg or 0) & 1:  # The bit prepares a call.
            loads |= dict.fromkeys(offsets, (name, True))
        elif kind in members and id(getattr(math, name, None)) in _SHADOWS:
            loads |= dict.fromkeys(offsets, (name, False))
        if kind != "EXTENDED_ARG":
            offsets = []
    return loads


class Shadows:
    def __init__(self) -> None:
        self._undo: list[tuple[dict[str, Any], str, object]] = []

    @contextlib.contextmanager
    def active(self) -> Iterator[None]:
        sys._getframe().f_trace_opcodes = True  # Python 3.12 reports none unless asked before.
        try:
            with internals.multiplying_shapes_in_python(), _tracing_with(self._on_call):
                yield
        finally:
            self._restore()

    @staticmethod
    def paused() -> contextlib.AbstractContextManager[None]:
        """Python is slow while it is traced, and PyTorch's own code needs no shadows."""
        return _tracing_with(None)

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        if not is_user_file(frame.f_code.co_filename) or not _loads(frame.f_code):
            return None
        frame.f_trace = self._on_instruction
        frame.f_trace_opcodes = True
        return self._on_instruction

    def _on_instruction(self, frame: FrameType, event: str, argument: object) -> Any:
        self._restore()
        if event == "opcode" and (load := _loads(frame.f_code).get(frame.f_lasti)):
            name, is_global = load
            for scope in [frame.f_globals] if is_global else _MODULES:
                real = scope.get(name, getattr(builtins, name, None))
                if shadow := _SHADOWS.get(id(real)):
                    self._undo.append((scope, name, scope.get(name, _ABSENT)))
                    scope[name] = shadow
        return self._on_instruction

    def _restore(self) -> None:
        while self._undo:
            scope, name, value = self._undo.pop()
            if value is _ABSENT:
                del scope[name]
            else:
                scope[name] = value


@contextlib.contextmanager
def _tracing_with(function: Any) -> Iterator[None]:
    previous = sys.gettrace()
    sys.settrace(function)
    try:
        yield
    finally:
        sys.settrace(previous)
