"""Python's arithmetic on numbers that differ between calls, in the builder's terms.

An integer is a `Size`. A float is computed in float64, step by step in the order that the model
wrote, so it rounds as in Python. Where Python would raise, as on a division by zero, the program
gets a constraint.
"""

import functools
import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from argand._native import Builder, Predicate, Size, Value

_EXACT = 2**53  # Every integer up to this is a float.
_SMALL = 1024  # A size of a tensor, times a factor up to this, stays below `_EXACT`.
_LONGEST_PRODUCT = 16
_LONGEST_TEXT = 200


@dataclass(frozen=True)
class Real:
    """A float, and what is known of it in integers."""

    value: Value
    text: str
    ratio: tuple[Size, Size] | None = None  # It is the float nearest to this quotient.
    sign: Size | None = None  # negative, zero or positive with it


@dataclass(frozen=True)
class Condition:
    """A bool that follows from sizes."""

    predicate: Predicate
    indicator: Callable[[], Size]  # 1 or 0

    @property
    def text(self) -> str:
        return str(self.predicate)


@dataclass(frozen=True)
class Flag:
    """A bool that follows from floats."""

    value: Value
    text: str


Integer = int | Size
Truth = bool | Condition | Flag
Term = Integer | float | Real | Truth


class NotSymbolicError(Exception):
    """The operation can be done only on plain numbers."""


def python_type(x: Term) -> type:
    if isinstance(x, bool | Condition | Flag):
        return bool
    return float if isinstance(x, float | Real) else int


def symbols_in(size: Size) -> list[str]:
    return [name for name in re.findall(r"[A-Za-z_]\w*", str(size)) if name not in ("min", "max")]


def text_of(x: Term) -> str:
    text = x.text if isinstance(x, Real | Condition | Flag) else str(x)
    return text if len(text) < _LONGEST_TEXT else "..."


def _infix(a: Term, sign: str, b: Term) -> str:
    left, right = (f"({text})" if " " in text else text for text in map(text_of, (a, b)))
    return f"{left} {sign} {right}"


def as_size(x: Integer) -> Size:
    return x if isinstance(x, Size) else Size(x)


class Arithmetic:
    """Each operation has the name that it has in `operator`, `math` or the built-ins."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.unbounded: set[str] = set()
        """The symbols that are not the size of a tensor, and so may be too large for a float."""

    # --- Conversions ---

    def integer(self, x: Term) -> Size:
        if isinstance(x, Flag):
            return self.builder.bind(x.value, "condition", False, x.text)
        if isinstance(x, Condition):
            return x.indicator()
        if isinstance(x, float | Real):
            raise NotSymbolicError
        return x if isinstance(x, Size) else Size(int(x))

    def real(self, x: Term) -> Real:
        if isinstance(x, Real):
            return x
        if isinstance(x, int | float):
            number = float(x)
            value = self.builder.constant(number, "float64")
            if not (number == 0 or 1 / _EXACT < abs(number) < _EXACT):
                return Real(value, repr(x))
            top, bottom = number.as_integer_ratio()
            ratio = (Size(top), Size(bottom)) if bottom <= _SMALL else None
            return Real(value, repr(x), ratio, Size((number > 0) - (number < 0)))
        if isinstance(x, Flag):
            return Real(self.builder.convert(x.value, "float64"), x.text)
        size = self.integer(x)
        value = self.builder.convert(self.builder.size_value(size), "float64")
        return Real(value, text_of(x), (size, Size(1)) if self._is_exact(size) else None, size)

    def flag(self, x: Truth) -> Value:
        if isinstance(x, Flag):
            return x.value
        return self.builder.convert(self.builder.size_value(self.integer(x)), "bool")

    def predicate(self, x: Truth) -> Predicate:
        if isinstance(x, Condition):
            return x.predicate
        return Predicate.compare(self.integer(x), "==", 1)

    def require(self, x: Truth) -> None:
        self.builder.require(self.predicate(x))

    def proves(self, x: Truth) -> bool:
        return not isinstance(x, Flag) and self.builder.proves(self.predicate(x))

    def _is_exact(self, size: Size) -> bool:
        text = str(size)
        is_linear = not re.search(r"([A-Za-z_]\w*|\)) ?\*", text)
        is_moderate = all(int(digits) <= _SMALL**2 for digits in re.findall(r"\b\d+", text))
        if is_linear and is_moderate and self.unbounded.isdisjoint(symbols_in(size)):
            return True
        return self.builder.proves(Predicate.compare(size.max(-size), "<=", _EXACT // _SMALL))

    def _apply(self, op: str, text: str, *operands: Term) -> Real:
        values = [self.real(x).value for x in operands]
        return Real(self.builder.elementwise(op, values, "float64"), text)

    def _call(self, name: str, x: Term) -> Real:
        return self._apply(name, f"{name}({text_of(x)})", x)

    def _bind(self, x: Real, signed: bool) -> Size:
        size = self.builder.bind(self.builder.convert(x.value, "int64"), "", signed, x.text)
        self.unbounded.update(symbols_in(size))
        return size

    # --- Sums, products and quotients ---

    def add(self, a: Term, b: Term) -> Term:
        if _are_integers(a, b):
            return self.integer(a) + self.integer(b)
        return self._apply("add", _infix(a, "+", b), a, b)

    def sub(self, a: Term, b: Term) -> Term:
        if _are_integers(a, b):
            return self.integer(a) - self.integer(b)
        return self._apply("sub", _infix(a, "-", b), a, b)

    def mul(self, a: Term, b: Term) -> Term:
        if _are_integers(a, b):
            return self.integer(a) * self.integer(b)
        x, y = self.real(a), self.real(b)
        product = self._apply("mul", _infix(a, "*", b), x, y)
        if (p := _exact_ratio(x)) and (q := _exact_ratio(y)) and self._is_exact(p[0] * q[0]):
            product = replace(product, ratio=(p[0] * q[0], p[1] * q[1]))
        return replace(product, sign=_sign_of_product(a, x, b, y))

    def truediv(self, a: Term, b: Term) -> Real:
        self._require_unless(self.eq(b, 0))
        x, y = self.real(a), self.real(b)
        quotient = self._apply("div", _infix(a, "/", b), x, y)
        if (p := _exact_ratio(x)) and (q := _exact_ratio(y)) and self._is_exact(p[0] * q[1]):
            quotient = replace(quotient, ratio=(p[0] * q[1], p[1] * q[0]))
        return replace(quotient, sign=_sign_of_product(a, x, b, y))

    def floordiv(self, a: Term, b: Term) -> Term:
        if not _are_integers(a, b):
            return self._divide_floats(a, b)[0]
        self._require_unless(self.eq(b, 0))
        return self.integer(a) // self.integer(b)

    def mod(self, a: Term, b: Term) -> Term:
        if not _are_integers(a, b):
            return self._divide_floats(a, b)[1]
        self._require_unless(self.eq(b, 0))
        return self.integer(a) % self.integer(b)

    def _divide_floats(self, a: Term, b: Term) -> tuple[Real, Real]:
        """Python's `divmod` is exact, so it can be followed only where no step here rounds."""
        quotient = self.truediv(a, b)
        whole = self._apply("floor", _infix(a, "//", b), quotient)
        if quotient.ratio and self.proves(self.ge(b, 0)):
            count = self.floor(quotient)
            whole = replace(whole, ratio=(count, Size(1)), sign=count)
        elif isinstance(b, int | float) and b >= 1 and math.frexp(b)[0] == 0.5:
            # A tiny negative quotient underflows to zero, and an infinite one must become NaN.
            underflows = self.gt(self.mul(whole, b), a)
            correction = self.add(self.real(underflows), self.sub(a, a))
            whole = self._apply("sub", whole.text, whole, correction)
        else:
            raise NotSymbolicError
        return whole, self._apply("sub", _infix(a, "%", b), a, self.mul(whole, b))

    def neg(self, x: Term) -> Term:
        if not isinstance(x, Real):
            return -self.integer(x)
        ratio, sign = x.ratio and (-x.ratio[0], x.ratio[1]), None if x.sign is None else -x.sign
        return replace(self._apply("neg", f"-({x.text})", x), ratio=ratio, sign=sign)

    def abs(self, x: Term) -> Term:
        if isinstance(x, Real):
            return self._call("abs", x)
        return self.integer(x).max(-self.integer(x))

    def _require_unless(self, failure: Truth) -> None:
        if not self.proves(self.not_(failure)):
            self.require(self.not_(failure))

    # --- Powers and functions ---

    def pow(self, base: Term, exponent: Term) -> Term:
        """Of two integers, the exponent is not negative."""
        if _are_integers(base, exponent):
            return self._integer_power(self.integer(base), self.integer(exponent))
        x, y = self.real(base), self.real(exponent)
        if not self.proves(self.ge(y, 0)):
            self._require_unless(self.and_(self.eq(x, 0), self.lt(y, 0)))
        is_whole = _are_integers(exponent) or (isinstance(exponent, float) and exponent % 1 == 0)
        if not (is_whole or self.proves(self.ge(x, 0))):  # Python would give a complex number.
            fractional = isinstance(exponent, float) or self.ne(self._call("floor", y), y)
            self._require_unless(self.and_(self.lt(x, 0), fractional))
        power = self._apply("pow", _infix(base, "**", exponent), x, y)
        keeps_sign = isinstance(exponent, float) and 0 < abs(exponent) < 1
        return replace(power, sign=x.sign if keeps_sign else None)

    def _integer_power(self, base: Size, exponent: Size) -> Size:
        if exponent.constant is not None and exponent.constant <= _LONGEST_PRODUCT:
            return functools.reduce(operator.mul, [base] * exponent.constant, Size(1))
        power = self._apply("pow", _infix(base, "**", exponent), base, exponent)
        size = self._bind(power, not self.proves(self.ge(base, 0)))
        if base.constant is None or base.constant.bit_count() != 1:
            self.require(self.lt(self.abs(size), _EXACT))
        return size

    def sqrt(self, x: Term) -> Real:
        self._require_unless(self.lt(x, 0))
        return replace(self._call("sqrt", x), sign=self.real(x).sign)

    def log(self, x: Term) -> Real:
        self._require_unless(self.le(x, 0))
        return self._call("log", x)

    def log2(self, x: Term) -> Real:
        self._require_unless(self.le(x, 0))
        logarithm = self._call("log2", x)
        return replace(logarithm, sign=self.integer(x) - 1) if _are_integers(x) else logarithm

    def exp(self, x: Term) -> Real:
        return self._call("exp", x)

    def sin(self, x: Term) -> Real:
        return self._call("sin", x)

    def cos(self, x: Term) -> Real:
        return self._call("cos", x)

    # --- From floats to integers ---

    def floor(self, x: Term) -> Size:
        if isinstance(x, Real) and x.ratio:
            return x.ratio[0] // x.ratio[1]
        return self._rounded("floor", x)

    def ceil(self, x: Term) -> Size:
        if isinstance(x, Real) and x.ratio:
            top, bottom = x.ratio
            return (
                (top + bottom - 1) // bottom if self._has_positive_divisor(x) else -(-top // bottom)
            )
        return self._rounded("ceil", x)

    def trunc(self, x: Term) -> Size:
        if isinstance(x, Real) and x.ratio and self.proves(self.ge(x, 0)):
            return self.floor(x)
        return self._rounded("trunc", x)

    def round(self, x: Term) -> Size:
        return self._rounded("round", x)

    def _rounded(self, how: str, x: Term) -> Size:
        if not isinstance(x, Real):
            return self.integer(x)
        return self._bind(self._call(how, x), not self.proves(self.ge(x, 0)))

    def _has_positive_divisor(self, x: Real) -> bool:
        return x.ratio is not None and self.proves(self.gt(x.ratio[1], 0))

    # --- Bits ---

    def bit_length(self, x: Term) -> Size:
        bound = self.integer(self.abs(x)) + 1
        if not self._is_exact(bound):
            self.require(self.le(bound, _EXACT // _SMALL))
        return self.ceil(self.log2(bound))

    def and_(self, a: Any, b: Any) -> Any:
        if python_type(a) is python_type(b) is bool:
            return self._connect("and", operator.and_, Size.min, a, b)
        x, mask = (b, a) if isinstance(a, int) else (a, b)
        if not isinstance(mask, int) or (mask + 1 if mask >= 0 else mask).bit_count() != 1:
            raise NotSymbolicError
        size = self.integer(x)
        return size % (mask + 1) if mask >= 0 else size // -mask * -mask

    def or_(self, a: Any, b: Any) -> Any:
        if python_type(a) is python_type(b) is bool:
            return self._connect("or", operator.or_, Size.max, a, b)
        return self.sub(self.add(a, b), self.and_(a, b))

    def xor(self, a: Any, b: Any) -> Any:
        if python_type(a) is python_type(b) is bool:
            return self.and_(self.or_(a, b), self.not_(self.and_(a, b)))
        return self.sub(self.or_(a, b), self.and_(a, b))

    # --- Conditions ---

    def not_(self, x: Truth) -> Truth:
        if isinstance(x, Flag):
            return Flag(self.builder.elementwise("not", [x.value], "bool"), f"not ({x.text})")
        if isinstance(x, Condition):
            return Condition(~x.predicate, lambda: 1 - x.indicator())
        return not x

    def _connect(self, name: str, logic: Any, extreme: Any, a: Truth, b: Truth) -> Truth:
        if isinstance(a, Flag) or isinstance(b, Flag):
            value = self.builder.elementwise(name, [self.flag(a), self.flag(b)], "bool")
            return Flag(value, _infix(a, name, b))
        predicate = logic(self.predicate(a), self.predicate(b))
        indicator = functools.cache(lambda: extreme(self.integer(a), self.integer(b)))
        return Condition(predicate, indicator)

    def _compare(self, relation: Any, a: Term, b: Term) -> Truth:
        if (sides := self._as_integers(a, b)) is None:
            x, y = self.real(a).value, self.real(b).value
            return Flag(self.builder.compare(relation, x, y, "float64"), _infix(a, relation, b))
        left, right = sides

        def indicator() -> Size:
            above, below = (left - right).max(0).min(1), (right - left).max(0).min(1)
            cases = {"<": below, ">": above, "!=": above + below}
            cases |= {">=": 1 - below, "<=": 1 - above, "==": 1 - above - below}
            return cases[relation]

        return Condition(Predicate.compare(left, relation, right), indicator)

    def _as_integers(self, a: Term, b: Term) -> tuple[Size, Size] | None:
        """Two integers that compare as these numbers do."""
        if _are_integers(a, b):
            return self.integer(a), self.integer(b)
        x, y = self.real(a), self.real(b)
        if x.sign is not None and y.sign is not None and 0 in (x.sign.constant, y.sign.constant):
            return x.sign, y.sign
        # Rounding cannot take a quotient across a number that is exact.
        is_comparable = self._has_positive_divisor(x) and self._has_positive_divisor(y)
        if x.ratio and y.ratio and is_comparable and (_exact_ratio(x) or _exact_ratio(y)):
            return x.ratio[0] * y.ratio[1], y.ratio[0] * x.ratio[1]
        return None

    eq = functools.partialmethod(_compare, "==")
    ne = functools.partialmethod(_compare, "!=")
    lt = functools.partialmethod(_compare, "<")
    le = functools.partialmethod(_compare, "<=")
    gt = functools.partialmethod(_compare, ">")
    ge = functools.partialmethod(_compare, ">=")

    def same(self, x: Any, constant: Any) -> Any:
        """As `==`, but it tells 0.0 from -0.0, and finds NaN equal to NaN."""
        if python_type(x) is bool:
            return x if constant else self.not_(x)
        if constant != constant:
            return self.ne(x, x)
        if isinstance(x, Real) and constant == 0 and x.sign is None:
            a, b = (self._apply("div", "", 1.0, y) for y in (x, constant))
            both = self.and_(self.eq(x, 0), self.eq(a, b))
            return Flag(self.flag(both), _infix(x, "is", constant))
        return self.eq(x, constant)

    # --- Choices ---

    def where(self, condition: Truth, a: Any, b: Any) -> Any:
        if python_type(a) is not python_type(b):
            raise NotSymbolicError
        if python_type(a) is bool:
            return self.or_(self.and_(condition, a), self.and_(self.not_(condition), b))
        if python_type(a) is int:
            return as_size(b) + self.integer(condition) * (as_size(a) - as_size(b))
        x, y = self.real(a).value, self.real(b).value
        text = f"{text_of(a)} if {text_of(condition)} else {text_of(b)}"
        return Real(self.builder.where(self.flag(condition), x, y, "float64"), text)

    def min(self, a: Term, b: Term) -> Term:
        if _are_integers(a, b):
            return self.integer(a).min(self.integer(b))
        return self._extreme("min", self.lt(b, a), a, b)

    def max(self, a: Term, b: Term) -> Term:
        if _are_integers(a, b):
            return self.integer(a).max(self.integer(b))
        return self._extreme("max", self.gt(b, a), a, b)

    def _extreme(self, name: str, takes_second: Truth, a: Term, b: Term) -> Real:
        value = self.real(self.where(takes_second, self.real(b), self.real(a))).value
        return Real(value, f"{name}({text_of(a)}, {text_of(b)})")


def _are_integers(*terms: Term) -> bool:
    return all(python_type(x) is not float for x in terms)


def _exact_ratio(x: Real) -> tuple[Size, Size] | None:
    """The quotient, if the float is exactly that."""
    divisor = x.ratio[1].constant if x.ratio else None
    return x.ratio if divisor and 0 < divisor <= _SMALL and divisor.bit_count() == 1 else None


def _sign_of_product(a: Term, x: Real, b: Term, y: Real) -> Size | None:
    """Also of a quotient. It is known only where nothing can underflow to zero."""
    is_moderate = all(not isinstance(term, Real) or term.ratio for term in (a, b))
    return x.sign * y.sign if is_moderate and x.sign is not None and y.sign is not None else None
