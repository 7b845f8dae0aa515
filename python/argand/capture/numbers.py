"""The numbers that a model sees in place of those that differ between calls.

Arithmetic on them builds the same arithmetic into the program. A question, such as `if n > 3`, gets
the example's answer, and the program gets a constraint that the answer stays so.
"""

import functools
import math
import operator
import sys
from collections.abc import Callable
from numbers import Integral
from typing import Any, NoReturn

import torch

from argand import torch_internals as internals
from argand._native import Size
from argand.capture.arithmetic import (
    Arithmetic,
    NotSymbolicError,
    Term,
    python_type,
    symbols_in,
    text_of,
)
from argand.capture.branches import free_answer, surviving_answer
from argand.capture.examples import Examples
from argand.capture.steps import Steps
from argand.errors import UnsupportedError

# What each operation does to plain numbers, where that is not in `operator` or `math`.
_PLAIN: dict[str, Callable[..., Any]] = {
    "round": round,
    "real": float,
    "integer": int,
    "bit_length": int.bit_length,
    "where": lambda condition, a, b: a if condition else b,
    "min": lambda a, b: min(a, b) if type(a) is type(b) else min(float(a), float(b)),
    "max": lambda a, b: max(a, b) if type(a) is type(b) else max(float(a), float(b)),
}


class NoHashError(TypeError):
    """Libraries such as einops take a size that has no hash to be symbolic, and keep it so."""


class Numbers:
    """The dynamic numbers of one trace."""

    def __init__(self, steps: Steps, examples: Examples) -> None:
        self.steps = steps
        self.examples = examples
        self.arithmetic = Arithmetic(steps.builder)
        self.is_open = True
        self.hashes_integers = False

    def number(self, term: Term, example: Any = None) -> Any:
        """What the model sees. `example` is None if it depends on data."""
        return Node(self, term, example).wrap()

    def size(self, size: Size) -> Any:
        return self.number(size, self.examples.value(size))

    def integer(self, size: Size, example: int | None = None) -> Any:
        """For a newly bound int that is no tensor's size, and so may be of any magnitude."""
        self.arithmetic.unbounded.update(symbols_in(size))
        self.examples.learn(size, example)
        return self.size(size)

    def apply(self, name: str, *operands: "Node") -> "Node":
        plain = _PLAIN.get(name) or getattr(operator, name, None) or getattr(math, name)
        examples = [x.example for x in operands]
        example = None if any(x is None for x in examples) else plain(*examples)
        if all(x.is_plain for x in operands):
            return Node(self, example, example)
        try:
            if isinstance(example, complex) or not hasattr(self.arithmetic, name):
                raise NotSymbolicError
            self._locate()
            term = getattr(self.arithmetic, name)(*(x.term for x in operands))
        except NotSymbolicError:
            example = plain(*(x.fix() for x in operands))
            return Node(self, example, example)
        if isinstance(term, Size) and example is not None and str(term).isidentifier():
            self.examples.learn(term, example)
        return Node(self, term, example)

    def require(self, term: Any) -> None:
        self._locate()
        self.arithmetic.require(term)

    def _locate(self) -> None:
        if not self.is_open:
            raise UnsupportedError("a dynamic number was kept from an earlier compilation")
        self.steps.locate()


class Node(internals.NumberNode):
    """One number: what it is in the program, and in the example."""

    def __init__(self, numbers: Numbers, term: Any, example: Any) -> None:
        if isinstance(term, Size) and term.constant is not None:
            term = example = term.constant
        self.numbers, self.term, self.example = numbers, term, example
        self.is_plain = isinstance(term, int | float | complex)
        self.pytype = python_type(term)

    def wrap(self) -> Any:
        return self.term if self.is_plain else _CLASSES[self.pytype](self)

    def like(self, number: Any) -> "Node":
        return node_of(number) or Node(self.numbers, number, number)

    def apply(self, name: str, *others: Any) -> "Node":
        return self.numbers.apply(name, self, *others)

    def fix(self) -> Any:
        """The example's value, to which the program is then held."""
        if self.is_plain:
            return self.term
        if self.example is None:
            if self.pytype is bool and (self.is_known(True) or self.is_known(False)):
                return self.is_known(True)
            self._refuse_data()
        self.numbers.steps.locate()
        self.numbers.require(self.numbers.arithmetic.same(self.term, self.example))
        return self.example

    def decide(self) -> bool:
        """An `assert` on data, or an `if` that only raises, waits for it as `torch._check` does."""
        asker = sys._getframe(1)
        while asker.f_code.co_name == "__bool__" and asker.f_back:
            asker = asker.f_back
        if self.example is not None or (answer := surviving_answer(asker)) is None:
            return bool(self.fix())
        self.numbers.require(self.numbers.arithmetic.same(self.term, answer))
        return answer

    def expect(self) -> bool:
        if self.example is not None:
            return bool(self.fix())
        self.numbers.require(self.term)
        return True

    def is_known(self, answer: bool) -> bool:
        arithmetic = self.numbers.arithmetic
        return arithmetic.proves(arithmetic.same(self.term, answer))

    def _refuse_data(self) -> NoReturn:
        what = "a branch on a condition" if self.pytype is bool else "a plain Python number"
        advice = "; use torch.where, or torch._check" if self.pytype is bool else ""
        self.numbers.steps.fail(f"{what} that depends on data{advice}")

    def __repr__(self) -> str:
        return text_of(self.term)


def node_of(x: object) -> Node | None:
    node = getattr(x, "node", None) if internals.is_symbolic(x) else None
    return node if isinstance(node, Node) else None


def is_dynamic(x: object) -> bool:
    return isinstance(x, Complex) or node_of(x) is not None


def rewrap(x: Any) -> Any:
    """Gives a number that PyTorch has wrapped the operations of the classes here."""
    if isinstance(x, torch.Size):
        return torch.Size(map(rewrap, x))
    return node.wrap() if (node := node_of(x)) else x


def compute(name: str, *operands: Any) -> Any:
    """An operation of `Arithmetic`, of which some operand is dynamic."""
    first = next(node for x in operands if (node := node_of(x)))
    return first.numbers.apply(name, *map(first.like, operands)).wrap()


def fixed(x: Any) -> Any:
    if isinstance(x, Complex):
        return complex(fixed(x.real), fixed(x.imag))
    return node.fix() if (node := node_of(x)) else x


def type_of(x: object) -> type:
    if isinstance(x, Complex):
        return complex
    return node.pytype if (node := node_of(x)) else type(x)


def as_float(x: Any) -> Any:
    return compute("real", x) if node_of(x) else float(x)


def _as_real_number(x: Any) -> Any:
    """None for what is not one. NumPy's numbers become Python's."""
    if node_of(x) or type(x) in (bool, int, float):
        return x
    if isinstance(x, Integral):
        return int(x)
    return float(x) if isinstance(x, float) else None


def _power(base: Any, exponent: Any) -> Any:
    # The sign of an integer exponent decides the type of the result.
    if float not in (type_of(base), type_of(exponent)) and not expects(exponent >= 0):
        base = as_float(base)
    return compute("pow", base, exponent)


def _power_of_two(shift: Any) -> Any:
    if not expects(shift >= 0):
        raise ValueError("negative shift count")
    return 2**shift


_COMPOSED: dict[str, Callable[[Any, Any], Any]] = {
    "pow": _power,
    "lshift": lambda x, shift: x * _power_of_two(shift),
    "rshift": lambda x, shift: x // _power_of_two(shift),
}


def expects(condition: Any) -> bool:
    """As `bool`, but a condition on data is taken to hold, and checked at each call."""
    return node.expect() if (node := node_of(condition)) else bool(condition)


def _binary(name: str, reflected: bool = False) -> Callable[[Any, Any], Any]:
    def method(self: Any, other: Any) -> Any:
        if isinstance(other, complex | Complex):
            self, function = Complex(as_float(self), 0.0), getattr(operator, name)
        elif (other := _as_real_number(other)) is None:
            return NotImplemented
        else:
            function = _COMPOSED.get(name) or functools.partial(compute, name)
        return function(other, self) if reflected else function(self, other)

    return method


def _unary(name: str) -> Callable[[Any], Any]:
    return lambda self: compute(name, self)


def _numpy_rounding(name: str) -> Callable[[Any], Any]:
    """Whether NumPy keeps an integer's type depends on its release."""
    return lambda x: as_float(compute(name, x)) if type_of(x) is float else NotImplemented


def _numpy_extreme(name: str) -> Callable[[Any, Any], Any]:
    """Of floats, NumPy's keeps a NaN that Python's may drop."""
    return lambda a, b: compute(name, a, b) if type_of(a) is type_of(b) is int else NotImplemented


_NUMPY: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor": _numpy_rounding("floor"),
    "ceil": _numpy_rounding("ceil"),
    "minimum": _numpy_extreme("min"),
    "maximum": _numpy_extreme("max"),
    **{name: functools.partial(compute, name) for name in ("sqrt", "exp", "log", "log2")},
}


def _numpy_function(self: Any, function: Any, method: str, *operands: Any, **options: Any) -> Any:
    """NumPy calls this for its functions, and for an operator of one of its numbers."""
    reals = [_as_real_number(x.item() if getattr(x, "shape", None) == () else x) for x in operands]
    is_simple = method == "__call__" and not options and all(x is not None for x in reals)
    is_wide = all(getattr(x, "itemsize", 8) == 8 for x in operands)
    rule = _NUMPY.get(function.__name__) if is_simple and is_wide else None
    if rule and (result := rule(*reals)) is not NotImplemented:
        return result
    return getattr(function, method)(*map(fixed, operands), **options)


class _Real:
    """The operations of Python's real numbers. PyTorch's own differ from them in places."""

    node: Any
    __array_ufunc__ = _numpy_function

    def __bool__(self) -> bool:
        condition = self if type_of(self) is bool else compute("ne", self, 0)
        return node.decide() if (node := node_of(condition)) else bool(condition)

    def __int__(self) -> int:
        return int(fixed(compute("trunc", self)))

    def __float__(self) -> float:
        return float(fixed(self))

    def __round__(self, digits: int | None = None) -> Any:
        return compute("round", self) if digits is None else round(fixed(self), digits)

    def __divmod__(self, other: Any) -> Any:
        return operator.floordiv(self, other), operator.mod(self, other)

    def __rdivmod__(self, other: Any) -> Any:
        return operator.floordiv(other, self), operator.mod(other, self)

    def __pos__(self) -> Any:
        return self.real

    def __invert__(self) -> Any:
        return -1 - self.real

    def __hash__(self) -> int:
        return hash(fixed(self))

    def __str__(self) -> str:
        return str(fixed(self))

    def __format__(self, spec: str) -> str:
        return format(fixed(self), spec)

    def __deepcopy__(self, memo: object) -> Any:
        return self

    @property
    def real(self) -> Any:
        return compute("integer", self) if type_of(self) is bool else self

    @property
    def imag(self) -> Any:
        return 0.0 if type_of(self) is float else 0


for _name in ("neg", "abs", "floor", "ceil", "trunc"):
    setattr(_Real, f"__{_name}__", _unary(_name))
for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    setattr(_Real, f"__{_name}__", _binary(_name))
_ARITHMETIC = "add sub mul truediv floordiv mod pow lshift rshift and_ or_ xor"
for _name in _ARITHMETIC.split():
    setattr(_Real, f"__{_name.rstrip('_')}__", _binary(_name))
    setattr(_Real, f"__r{_name.rstrip('_')}__", _binary(_name, reflected=True))


class Int(_Real, torch.SymInt):  # type: ignore[misc]
    def __hash__(self) -> int:
        if not self.node.numbers.hashes_integers:
            raise NoHashError
        return super().__hash__()

    def __pow__(self, exponent: Any, modulus: Any = None) -> Any:
        if modulus is None:
            return _binary("pow")(self, exponent)
        return pow(fixed(self), fixed(exponent), fixed(modulus))

    def bit_length(self) -> Any:
        return compute("bit_length", self)


class Float(_Real, torch.SymFloat):  # type: ignore[misc]
    def is_integer(self) -> Any:
        return float(self).is_integer()


class Bool(_Real, torch.SymBool):
    def __bool__(self) -> bool:
        answer = free_answer(sys._getframe(1))
        return super().__bool__() if answer is None else answer


_CLASSES: dict[type, Any] = {int: Int, float: Float, bool: Bool}


def _where(condition: Any, a: Any, b: Any) -> Any:
    return compute("where", condition, a, b) if node_of(condition) else a if condition else b


def _complex_operator(function: Callable[..., Any], reflected: bool = False) -> Any:
    def method(self: "Complex", other: Any) -> Any:
        if not isinstance(other, complex | Complex):
            if (other := _as_real_number(other)) is None:
                return NotImplemented
            other = Complex(as_float(other), 0.0)
        return function(other, self) if reflected else function(self, other)

    return method


def _sum(a: Any, b: Any) -> "Complex":
    return Complex(a.real + b.real, a.imag + b.imag)


def _difference(a: Any, b: Any) -> "Complex":
    return Complex(a.real - b.real, a.imag - b.imag)


def _product(a: Any, b: Any) -> "Complex":
    return Complex(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)


def _quotient(a: Any, b: Any) -> "Complex":
    """Smith's method, which divides by the larger part so that nothing overflows."""
    swaps = abs(b.real) < abs(b.imag)
    large, small = _where(swaps, b.imag, b.real), _where(swaps, b.real, b.imag)
    u, v = _where(swaps, a.imag, a.real), _where(swaps, a.real, a.imag)
    ratio = small / large
    divisor = large + small * ratio
    return Complex((u + v * ratio) / divisor, _where(swaps, u * ratio - v, v - u * ratio) / divisor)


def _complex_power(base: Any, exponent: Any) -> Any:
    n = fixed(exponent)
    if n.imag or n.real not in range(-100, 101):  # Beyond these, Python goes by logarithms.
        return fixed(base) ** n
    result: Any = 1 + 0j
    for bit in reversed(f"{abs(int(n.real)):b}"):
        result, base = _product(result, base) if bit == "1" else result, _product(base, base)
    return result if n.real >= 0 else _quotient(1 + 0j, result)


class Complex:
    """A complex number of which a part is dynamic."""

    __array_ufunc__ = _numpy_function

    def __init__(self, real: Any, imag: Any) -> None:
        self.real, self.imag = real, imag

    @classmethod
    def __torch_function__(cls, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        """Its presence makes PyTorch's functions accept the class. The tracer does the rest."""
        return internals.active_dispatch_mode().tokens.call(func, args, kwargs or {})

    __add__, __radd__ = _complex_operator(_sum), _complex_operator(_sum, True)
    __sub__, __rsub__ = _complex_operator(_difference), _complex_operator(_difference, True)
    __mul__, __rmul__ = _complex_operator(_product), _complex_operator(_product, True)
    __truediv__, __rtruediv__ = _complex_operator(_quotient), _complex_operator(_quotient, True)
    __pow__, __rpow__ = _complex_operator(_complex_power), _complex_operator(_complex_power, True)
    __eq__ = _complex_operator(lambda a, b: (a.real == b.real) & (a.imag == b.imag))
    __ne__ = _complex_operator(lambda a, b: (a.real != b.real) | (a.imag != b.imag))

    def conjugate(self) -> "Complex":
        return Complex(self.real, -self.imag)

    def __neg__(self) -> "Complex":
        return Complex(-self.real, -self.imag)

    def __pos__(self) -> "Complex":
        return self

    def __abs__(self) -> float:
        return abs(complex(self))

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __complex__(self) -> complex:
        return complex(fixed(self))

    def __hash__(self) -> int:
        return hash(complex(self))

    def __str__(self) -> str:
        return str(complex(self))

    def __repr__(self) -> str:
        return f"complex({self.real!r}, {self.imag!r})"
