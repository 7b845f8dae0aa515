"""The protocol by which a number of Argand's can stand inside a `torch.SymInt`."""

import builtins
import functools
from collections.abc import Sequence
from typing import Any, Self

_SAME_NAMES = "add sub mul mod neg abs eq ne lt le gt ge floor ceil trunc round and_ or_ xor"
_NODE_OPERATIONS = {
    **{name: name for name in _SAME_NAMES.split()},
    **{f"sym_{name}": name for name in ("min", "max", "sqrt", "log2", "sin", "cos")},
    **dict.fromkeys(("truediv", "float_truediv", "int_truediv"), "truediv"),
    **dict.fromkeys(("floordiv", "int_floordiv"), "floordiv"),
    **dict.fromkeys(("pow", "float_pow", "pow_by_natural"), "pow"),
    **dict.fromkeys(("sym_and", "bitwise_and"), "and_"),
    **dict.fromkeys(("sym_or", "bitwise_or"), "or_"),
    "sym_not": "not_",
    "sym_ite": "where",
    "sym_float": "real",
    "sym_int": "trunc",
}
_NODE_ANSWERS = {
    "is_symbolic": True,
    "is_constant": False,
    "is_nested_int": False,
    "has_hint": False,
    "nested_int": None,
}


class NumberNode:
    """What PyTorch, in Python and in C++, asks of the `node` in a `SymInt` or its kin.

    PyTorch's own nodes keep sympy expressions, which reorder and fold float arithmetic.
    """

    pytype: type
    term: Any
    is_plain: bool
    constant = shape_env = None

    # A subclass supplies these.

    def like(self, number: Any) -> Any:
        """The node of a number."""
        raise NotImplementedError

    def apply(self, name: builtins.str, *others: Any) -> Any:
        """The result of an operation that has this name in `operator` or `math`."""
        raise NotImplementedError

    def fix(self) -> Any:
        """The plain number, which may become a constraint."""
        raise NotImplementedError

    def decide(self) -> bool:
        """The answer for the Python code that is testing a condition."""
        raise NotImplementedError

    def expect(self) -> bool:
        """Whether a condition holds. It is taken to, if that depends on data."""
        raise NotImplementedError

    def is_known(self, answer: bool) -> bool:
        raise NotImplementedError

    def __getattr__(self, name: builtins.str) -> Any:
        if name in _NODE_OPERATIONS:
            return functools.partial(self.apply, _NODE_OPERATIONS[name])
        if name in ("wrap_int", "wrap_float", "wrap_bool"):
            return self.like
        if name == "bool_":
            return self.decide
        if name in ("int_", "guard_int", "guard_float", "guard_bool"):
            return lambda *where: self.fix()
        if name in ("is_int", "is_float", "is_bool"):
            return lambda: self.pytype.__name__ == name.removeprefix("is_")
        if name in ("maybe_as_int", "maybe_as_float", "maybe_as_bool"):
            return lambda: self.term if self.is_plain else None
        if name in _NODE_ANSWERS:
            return lambda *arguments: _NODE_ANSWERS[name]
        if name.startswith(("is_contiguous", "is_channels_last", "is_non_overlapping")):
            return lambda sizes, strides: self.like("channels_last" not in name)
        raise AttributeError(name)

    def expect_true(self, *where: object) -> bool:
        return self.expect()

    # PyTorch asks these where it has a general path to fall back on, so they need no constraint.

    def guard_or_false(self, *where: object) -> bool:
        return self.is_known(True)

    def guard_or_true(self, *where: object) -> bool:
        return not self.is_known(False)

    statically_known_true = guard_or_false

    def sym_sum(self, nodes: Sequence[Any]) -> Any:
        return functools.reduce(lambda a, b: a.apply("add", b), nodes)

    def clone(self) -> Self:
        return self

    def str(self) -> builtins.str:
        return repr(self)

    pos, _graph_repr = clone, str
