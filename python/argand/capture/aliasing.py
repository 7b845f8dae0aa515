"""Decides when an in-place op may be treated as if it made a new value.

That is so if it writes to an intermediate, and no other view of that memory is read afterwards. An
op that may or may not copy, such as `reshape`, counts as a view, since strides are not known until
a call.
"""

from dataclasses import dataclass, field
from typing import Any

from torch.fx import Node

from argand.capture.aten import Row
from argand.capture.location import Location
from argand.errors import UnsupportedError


@dataclass
class _Memory:
    argument: str | None = None
    writes: list[Location] = field(default_factory=list)


class Aliases:
    def __init__(self) -> None:
        # Each tensor's memory, and how many writes to it the tensor's value reflects.
        self._views: dict[Node, tuple[_Memory, int]] = {}

    def add_argument(self, node: Node, name: str) -> None:
        self._views[node] = (_Memory(name), 0)

    def add_synonym(self, node: Node, other: Node) -> None:
        self._views[node] = self._view(other)

    def add_op(self, node: Node, row: Row, result: Any, location: Location) -> None:
        source = node.args[0] if node.args else None
        if not isinstance(source, Node):
            return
        memory, _ = self._view(source)
        if row.in_place:
            if memory.argument is not None:
                raise UnsupportedError(f"it may write to '{memory.argument}', which is read-only")
            memory.writes.append(location)
        if row.in_place or row.may_alias(source.meta.get("val"), result):
            self._views[node] = (memory, len(memory.writes))

    def check_read(self, node: Node) -> None:
        memory, seen = self._view(node)
        if seen < len(memory.writes):
            raise UnsupportedError(
                f"a tensor that was changed through another view at {memory.writes[seen]}"
            )

    def _view(self, node: Node) -> tuple[_Memory, int]:
        return self._views.setdefault(node, (_Memory(), 0))
