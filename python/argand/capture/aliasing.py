"""Gives in-place ops their meaning, in a function whose values never change.

A tensor is a view of some memory. A write through it goes back to the memory's base by the inverse
of each view op, and every other view is made again from the new base when it is next read.

Whether `reshape` or `contiguous` copies depends on strides, which may not be known until a call.
Such a result has memory of its own, and after a write to either side the other cannot be read.
If that doubt reaches an argument, the model is traced again with the argument contiguous.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import torch

from argand import torch_internals as internals
from argand._native import Builder, Size, Value
from argand.capture.aten import Op, Row
from argand.capture.aten.inverses import PARTS, Write, find_inverse
from argand.capture.examples import Examples
from argand.capture.location import Location
from argand.capture.overlap import require_no_overlap
from argand.capture.steps import Steps
from argand.errors import UnsupportedError

# These copy only an operand that is not contiguous.
_COPY_BY_STRIDES = {"reshape", "reshape_as", "flatten", "ravel", "contiguous"}
# Whether these copy depends on lazy signs, or on sizes.
_MAY_COPY = {"resolve_conj", "resolve_neg", "sum_to_size", "cartesian_prod"}
_CHOSEN_VIEWS = {"view", "_reshape_alias"}
_KEEP_ORDER = {"alias", "detach", "view", "view_as", "unflatten", "unsqueeze", "squeeze", "to"}
_KEEP_ORDER |= {"view_as_real", "view_as_complex", "conj", "_conj"}
_CHANNELS_LAST = (torch.channels_last, torch.channels_last_3d)
_COPIES = {"clone", "_to_copy", "lift_fresh_copy", "to", "type_as"}


@dataclass(frozen=True)
class Call:
    """An op and its flattened arguments."""

    builder: Builder
    target: Any
    row: Row
    operands: Sequence[Any]
    structure: Any
    examples: Sequence[Any]
    result: Any  # in the example
    sizes: Examples

    @property
    def name(self) -> str:
        return internals.op_name(self.target)

    @property
    def op(self) -> Op:
        operands = list(zip(self.operands, self.examples, strict=True))
        return Op(self.builder, self.result, operands, self.sizes)

    @property
    def arguments(self) -> dict[str, Any]:
        """By their names in the schema."""
        args, kwargs = internals.tree_unflatten(self.operands, self.structure)
        return internals.named_arguments(self.target, args, kwargs)

    def build(self) -> Any:
        args, kwargs = internals.tree_unflatten(self.operands, self.structure)
        return self.row.apply(self.op, self.target, args, kwargs)

    def pieces(self) -> list[Value]:
        built = self.build()
        return built if isinstance(built, list) else [built]

    def on(self, position: int, value: Value) -> "Call":
        operands = [value if i == position else x for i, x in enumerate(self.operands)]
        return replace(self, operands=operands)


@dataclass
class Argument:
    name: str
    value: Value
    is_doubted: bool = False  # whether a refusal might go away if it were known to be contiguous


@dataclass(eq=False)
class _Memory:
    argument: Argument | None = None
    writes: int = 0
    doubtful_write: Location | None = None
    relatives: list["_Memory"] = field(default_factory=list)  # Any of these may be this memory.
    replacement: "View | None" = None  # what the model has put in this weight's place

    def doubt_argument(self) -> Argument | None:
        """Notes that the layout matters of the argument that this may be, if there is one."""
        if argument := self.relatives[0].argument:
            argument.is_doubted = True
        return argument


@dataclass(frozen=True)
class Derivation:
    source: "View"
    call: Call
    position: int  # of the source among the operands
    piece: int  # of the view among the results

    def step(self) -> Write:
        source = self.source.read()
        call = self.call.on(self.position, source)
        return Write(call.op, call.target, call.arguments, source, self.piece, call.pieces)


class View:
    """The changing value of one tensor."""

    def __init__(
        self, value: Value, memory: _Memory, is_contiguous: bool, origin: Derivation | None = None
    ) -> None:
        self.shape: list[Size] = value.shape
        self.memory = memory
        self.is_contiguous = is_contiguous
        """Whether eager's tensor is sure to be."""
        self._value, self._writes_seen = value, memory.writes
        self.origin = origin
        self.possible_origin: Derivation | None = None
        """How it was made, if strides decide whether it is a view."""

    @staticmethod
    def of_argument(value: Value, name: str, is_contiguous: bool) -> "View":
        memory = _new_memory(argument=Argument(name, value))
        return View(value, memory, is_contiguous or not value.shape)

    @staticmethod
    def of_result(value: Value, is_contiguous: bool, relative: _Memory | None = None) -> "View":
        return View(value, _new_memory(relative), is_contiguous)

    @property
    def base(self) -> "View":
        return self.origin.source.base if self.origin else self

    def read(self) -> Value:
        if where := self.memory.doubtful_write:
            self.memory.doubt_argument()
            raise UnsupportedError(
                f"a tensor that may have been changed through another view at {where}, "
                "depending on strides"
            )
        if self._writes_seen < self.memory.writes and (origin := self.origin):
            self._value = origin.step().view()
            self._writes_seen = self.memory.writes
        return self._value

    def rebuild(self) -> Value:
        """As `read`, but sure to be made from the base's value by view ops."""
        if not (origin := self.origin):
            return self.read()
        return origin.call.on(origin.position, origin.source.rebuild()).pieces()[origin.piece]

    def chain(self) -> list[Write]:
        """The view ops that lead here from the memory's base."""
        return [*origin.source.chain(), origin.step()] if (origin := self.origin) else []

    def write(self, value: Value, location: Location) -> None:
        if not self.memory.argument and (argument := self.memory.doubt_argument()):
            raise UnsupportedError(
                f"it may write to '{argument.name}' or to a copy, depending on strides"
            )
        updates = [(self, value)]
        while origin := updates[-1][0].origin:
            step = origin.step()
            updates.append((origin.source, find_inverse(step.name)(step, updates[-1][1])))
        self.memory.writes += 1
        for view, updated in updates:
            view._value, view._writes_seen = updated, self.memory.writes
        for memory in self.memory.relatives:
            if memory is not self.memory:
                memory.doubtful_write = memory.doubtful_write or location


def _new_memory(relative: _Memory | None = None, argument: Argument | None = None) -> _Memory:
    memory = _Memory(argument, relatives=relative.relatives if relative else [])
    memory.relatives.append(memory)
    return memory


def store(
    target: View, value: Value, operands: Sequence[View | None], sizes: Examples, steps: Steps
) -> None:
    """Writes what one op has computed from these operands."""
    for other in operands:
        if other and other.memory is target.memory:
            require_no_overlap(steps.builder, sizes, target.chain(), other.chain())
    target.write(value, steps.location)


def track(call: Call, operands: Sequence[View | None], steps: Steps) -> list[View | None]:
    """Builds an op, and returns the view that each result is."""
    values = call.pieces()
    if call.row.in_place:
        assert operands[0]
        store(operands[0], values[0], operands[1:], call.sizes, steps)
        return [operands[0]]
    takes_list = isinstance(next(iter(call.arguments.values()), None), list)
    first = next((i for i, x in enumerate(operands) if x), 0)  # `einsum` starts with a string.
    return [
        _result(call, operands, piece if takes_list else first, piece, value) if value else None
        for piece, value in enumerate(values)
    ]


def _result(
    call: Call, operands: Sequence[View | None], position: int, piece: int, value: Value
) -> View:
    source = operands[position] if position < len(operands) else None
    example = call.op.results[piece]
    if not source or not _may_alias(call, call.examples[position], example):
        return View.of_result(value, len(value.shape) < 2 or _makes_contiguous(call, operands))

    asks_for_order = call.arguments.get("memory_format") == torch.contiguous_format
    # Under vmap, PyTorch has already chosen a view for `reshape`, by strides that mean nothing.
    by_strides = call.name in _COPY_BY_STRIDES or (
        call.name in _CHOSEN_VIEWS and internals.is_in_vmap()
    )
    may_copy = call.name in _MAY_COPY or call.arguments.get("memory_format") in _CHANNELS_LAST
    if may_copy:
        return View.of_result(value, False, source.memory)
    if (by_strides or asks_for_order) and not source.is_contiguous:
        view = View.of_result(value, call.name in ("contiguous", "ravel"), source.memory)
        view.possible_origin = Derivation(source, call, position, piece) if by_strides else None
        return view
    is_contiguous = source.is_contiguous and _keeps_contiguous(call)
    return View(value, source.memory, is_contiguous, Derivation(source, call, position, piece))


def _keeps_contiguous(call: Call) -> bool:
    if call.name in PARTS:
        return call.arguments.get("dim") == 0 and str(call.arguments.get("step", 1)) == "1"
    return call.name in _KEEP_ORDER | _COPY_BY_STRIDES


def _may_alias(call: Call, source: torch.Tensor, result: torch.Tensor) -> bool:
    if call.arguments.get("copy") or (call.name == "conj_physical" and source.is_complex()):
        return False
    return source.device == result.device and call.row.may_alias(source, result)


def _makes_contiguous(call: Call, operands: Sequence[View | None]) -> bool:
    """Whether the new tensor is sure to be. Most ops copy their operands' order of axes."""
    memory_format = call.arguments.get("memory_format")
    if call.name.endswith(("_strided", "_permuted")) or memory_format in _CHANNELS_LAST:
        return False
    if call.name.startswith("new_") or not any(operands):
        return True
    if memory_format == torch.contiguous_format:
        return True
    if call.name in ("cat", "stack"):  # From four axes on, they may put the channels last.
        return bool(call.result.ndim < 4)
    follows_operands = (
        torch.Tag.pointwise in call.target.tags or call.name in _COPIES or "_like" in call.name
    )
    return follows_operands and all(view.is_contiguous for view in operands if view)
