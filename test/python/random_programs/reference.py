"""The right answers of a random program, and how far from them a result may be.

Each step runs in eager as written, and in double precision. It also runs in *shadows*: in double
precision, with noise on its operands and its result that is well above any rounding error. How far
the shadows drift shows how much the program magnifies errors. A step is unstable, and proves
nothing, if they drift far or disagree on an integer. So it is at a tie, a pole or a branch cut.
"""

import contextlib
import functools
import re
from dataclasses import dataclass

import torch

from equality import is_inexact, widen
from random_programs.programs import GLOBALS
from random_programs.templates import ABSOLUTE, EXACT

NOISE = {2: 1, 4: 16, 8: 16}  # in epsilons, by the bytes in a real value
MAX_DRIFT = {2: 0.2, 4: 2e-3, 8: 2e-3}  # relative to the largest element
MAX_ELEMENTS = 40_000
MAX_MAGNITUDE = 1e6


class Undefined(Exception):
    """Eager raises."""


class Unstable(Exception):
    pass


@dataclass
class Value:
    eager: object
    exact: object
    shadows: list
    precision: int = 8  # the fewest bytes in a real value that it comes from
    bound: float = 0  # on each element's error
    is_finite: bool = True

    def find_fault(self, got):
        """What is wrong with a result, if anything."""
        for field in ("dtype", "shape"):
            if (have := getattr(got, field)) != (want := getattr(self.eager, field)):
                return f"has the {field} {have}, not {want}"
        if is_inexact(got):
            finite = self.exact.isfinite()
            wrong = torch.where(finite, ~((widen(got) - self.exact).abs() <= self.bound), False)
            # Accuracy in the manual tells where a complex infinity differs from eager's.
            same = ~got.isfinite() if got.is_complex() else _is_same(got, self.eager)
            wrong |= ~finite & ~same
        else:
            wrong = got != self.eager
        if not wrong.any():
            return None
        at = tuple(wrong.nonzero()[0].tolist())
        return (
            f"differs at {int(wrong.sum())} of {got.numel()} elements. Element {at} is "
            f"{got[at].item()}, not {self.exact[at].item()} within {self.bound:.3g}"
        )


class World:
    """The values of one call, by name."""

    def __init__(self, number, shadows=4):
        self.number, self.values, self.shadow_count = number, {}, shadows
        self.random = torch.Generator().manual_seed(number)
        self.strays = set()  # the arguments whose indices cannot be in range

    def add_argument(self, argument):
        value = argument.make(self.number)
        self.strays.discard(argument.name)
        if isinstance(value, torch.Tensor):
            value = _plain(value)
            if argument.below and argument.below[self.number] == 0 and value.numel():
                self.strays.add(argument.name)
        exact = widen(value)
        self.values[argument.name] = Value(
            value, exact, [exact] * self.shadow_count, _get_precision(value)
        )

    def run_eager(self, step):
        if not self.strays.isdisjoint(step.operands):  # Eager does not always notice.
            raise Undefined("an index into an empty axis")
        try:
            result = _run(step, {name: self.values[name].eager for name in step.operands})
        except (RuntimeError, IndexError, ValueError, TypeError, ArithmeticError) as error:
            raise Undefined(str(error)) from error
        if result.ndim > 6 or (result.is_complex() and result.itemsize < 8):
            raise Unstable
        return result

    def evaluate(self, step, eager=None):
        eager = self.run_eager(step) if eager is None else eager
        operands = {name: self.values[name] for name in step.operands}
        precision = min([_get_precision(eager), *(v.precision for v in operands.values())])
        try:
            with _in_double():
                exact = _run(step, {name: v.exact for name, v in operands.items()}, True)
                shadows = self._run_shadows(step, operands, eager)
        except (RuntimeError, IndexError) as error:
            raise Unstable from error
        value = Value(eager, exact, shadows, precision)
        _settle(value)
        if not value.is_finite and ".prod(" in step.code:
            raise Unstable  # Whether a part of the product overflows depends on the factors' order.
        return value

    def _run_shadows(self, step, operands, eager):
        """The two shadows of a pair have opposite noise, so one of them crosses any near edge."""
        shadows = []
        for number in range(self.shadow_count):
            if number % 2 == 0:
                state = self.random.get_state()
            self.random.set_state(state)
            sign = 0 if step.rounding == EXACT else (-1) ** number
            given = {
                name: self._shake(v.shadows[number], [v.eager, eager], sign)
                for name, v in operands.items()
            }
            result = _run(step, given, True)
            shadows.append(self._shake(result, [eager], sign, step.rounding == ABSOLUTE))
        return shadows

    def _shake(self, x, natives, sign, is_absolute=False):
        if not sign or not is_inexact(x) or not x.numel():
            return x
        amount = sign * max(
            NOISE[_get_precision(native)] * torch.finfo(native.dtype).eps
            for native in natives
            if is_inexact(native)
        )
        size = x.abs().nan_to_num(0, 0)
        size = size.max() if is_absolute else size
        parts = torch.view_as_real(x) if x.is_complex() else x[..., None]
        steps = torch.randint(2, parts.shape, generator=self.random).mul(2).sub(1) * amount
        moves = steps * size[..., None]
        parts = torch.where(parts == 0, moves, parts + moves)  # A zero gets a random sign.
        return torch.view_as_complex(parts) if x.is_complex() else parts[..., 0]


def evaluate(program, number, shadows=4):
    world = World(number, shadows)
    for argument in program.arguments:
        world.add_argument(argument)
    for step in program.steps:
        if not all(world.values[name].is_finite for name in step.operands):
            raise Unstable
        world.values[step.name] = world.evaluate(step)
    return world


def _settle(value):
    """Sets the bound, unless the value is unstable."""
    eager, exact = value.eager, value.exact
    others = [widen(eager), *value.shadows]
    if any(other.shape != exact.shape or other.dtype != exact.dtype for other in others):
        raise Unstable
    if not exact.numel():
        return
    others = torch.stack(others)
    if not is_inexact(exact):
        if (others != exact).any() or exact.double().abs().max() > MAX_MAGNITUDE:
            raise Unstable
        return
    finite = exact.isfinite()
    value.is_finite = bool(finite.all())
    if not value.is_finite:
        agrees = ~others.isfinite() if exact.is_complex() else _is_same(others, exact)
        if not (agrees | finite).all():
            raise Unstable
        if exact.is_complex() and exact.isnan().any() and finite.any():
            raise Unstable  # Some of eager's complex functions overflow on the way to a result.
    drifts = torch.where(finite, (others - exact).abs(), 0).reshape(len(others), -1).amax(1)
    value.bound = float(4 * drifts[0] + 2 * drifts[1:].max())
    largest = float(torch.where(finite, exact.abs(), 0).max())
    if not value.bound <= MAX_DRIFT[value.precision] * largest or largest > MAX_MAGNITUDE:
        raise Unstable


@functools.lru_cache(maxsize=64)
def _compile(code, in_double):
    if in_double:
        code = re.sub(r"torch\.(b?float16|float32)", "torch.float64", code)
        code = code.replace("torch.complex64", "torch.complex128").replace("float()", "double()")
    return compile(code, "step", "exec")


def _run(step, operands, in_double=False):
    scope = GLOBALS | operands
    if step.written:
        scope[step.written] = scope[step.written].clone()
    exec(_compile(step.code, in_double), scope)
    if scope[step.name].numel() > MAX_ELEMENTS:
        raise Unstable
    return _plain(scope[step.name])


@contextlib.contextmanager
def _in_double():
    torch.set_default_dtype(torch.float64)
    try:
        yield
    finally:
        torch.set_default_dtype(torch.float32)


def _plain(x):
    """The values alone decide an answer, and eager mishandles some layouts."""
    return x.clone(memory_format=torch.contiguous_format)


def _is_same(a, b):
    return (a == b) | (a.isnan() & b.isnan())


def _get_precision(x):
    return torch.finfo(x.dtype).bits // 8 if is_inexact(x) else 8
