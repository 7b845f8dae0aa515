"""The table of size rules, and what a rule is given to work with.

A rule is a function of a `Needs` and then the leading arguments in the ATen schema, with defaults
filled in. A tensor arrives as its shape. It returns the shape that every result has, or a tuple of
shapes. The op is known to work at the example's sizes, so a rule need not check ranks or options.
"""

import functools
import math
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import torch

from argand import torch_internals as internals
from argand._native import Predicate, Size
from argand.capture.arithmetic import as_size
from argand.capture.numbers import Numbers, node_of

Shape = list[Size]
Integer = Size | int
Rule = TypeVar("Rule", bound=Callable[..., Any])

RULES: dict[str, Callable[..., Any]] = {}


def rule(names: str) -> Callable[[Rule], Rule]:
    """Enters a function for ops such as "conv2d", or for one overload, such as "lstm.input"."""

    def enter(function: Rule) -> Rule:
        RULES.update({f"aten.{name}": function for name in names.split()})
        return function

    return enter


class Needs:
    """Collects what one op needs of its sizes."""

    def __init__(self, numbers: Numbers, name: str) -> None:
        self.name = name
        self.builder, self.examples = numbers.steps.builder, numbers.examples
        self._numbers = numbers

    def scaled(self, size: Size, factor: float) -> Size:
        """The product as floats give it, rounded down."""
        number = math.trunc(self._numbers.size(size) * factor)
        return as_size(node.term if (node := node_of(number)) else number)

    def that(self, condition: Predicate) -> None:
        self.builder.require(condition)

    def at_least(self, least: Integer, *sizes: Integer) -> None:
        for size in sizes:
            self.that(Predicate.compare(size, ">=", least))

    def equal(self, a: Size, b: Integer) -> Size:
        """Returns the plainer of the two."""
        self.that(Predicate.compare(a, "==", b))
        return a if a.constant is not None or as_size(b).constant is None else as_size(b)

    def same(self, a: Shape, b: Sequence[Integer]) -> Shape:
        return [self.equal(x, y) for x, y in zip(a, b, strict=True)]

    def broadcast(self, *shapes: Shape) -> Shape:
        """A dynamic size stretches only if it does in the example, and must then stay 1."""
        rank = max(map(len, shapes))
        result = []
        for axis in range(-rank, 0):
            sizes = [s[axis] for s in shapes if len(s) >= -axis and not self._is_one(s[axis])]
            wide = [size for size in sizes if self.examples.value(size) != 1] or sizes
            for size in sizes:
                if not any(size is other for other in wide):
                    self.equal(size, 1)
            result.append(functools.reduce(self.equal, wide) if wide else Size(1))
        return result

    def _is_one(self, size: Size) -> bool:
        return self.examples.value(size) == 1 and self.builder.proves(is_equal(size, 1))


@functools.cache
def eager_takes(function: Callable[..., Any], shape: tuple[int, ...], *options: Any) -> bool:
    """For the sizes on which PyTorch's releases and builds differ."""
    with internals.without_fakes():
        try:
            function(torch.zeros(shape, dtype=torch.float32, device="cpu"), *options)
        except RuntimeError:
            return False
    return True


def is_equal(a: Integer, b: Integer) -> Predicate:
    return Predicate.compare(a, "==", b)


def is_empty(shape: Shape) -> Predicate:
    return functools.reduce(operator.or_, (is_equal(size, 0) for size in shape), is_equal(0, 1))


def product(sizes: Iterable[Integer]) -> Size:
    return functools.reduce(operator.mul, sizes, Size(1))


def per_axis(option: Integer | Sequence[Integer], count: int) -> list[Integer]:
    items = list(option) if isinstance(option, Sequence) else [option]
    return items * count if len(items) == 1 else items
