"""Fills a template's holes with operands, axes, sizes and numbers, and makes any new arguments."""

import math
import re

import torch

from layouts import LAYOUTS
from random_programs.programs import Number, Step, Tensor
from random_programs.reference import MAX_ELEMENTS
from random_programs.templates import EXACT, RELATIVE

DTYPES = {
    torch.complex64: 12,
    torch.float32: 10,
    torch.complex128: 3,
    torch.float64: 2,
    torch.bfloat16: 1,
    torch.float16: 1,
    torch.int64: 2,
    torch.int32: 1,
    torch.int16: 0.3,
    torch.int8: 0.3,
    torch.uint8: 0.4,
    torch.bool: 1,
}
INEXACT = [dtype for dtype in DTYPES if dtype.is_floating_point or dtype.is_complex]
FIXED_SIZES = (1, 2, 2, 3, 4, 8, 17)
ROUNDED_NUMBER = "** -0.5"  # A kernel may compute it, and round otherwise than Python.
SIZES = (
    *["S"] * 4,
    "(S + 1)",
    "(2 * S)",
    "(S // 2)",
    "((S + 2) // 3)",
    "(S % 3)",
    "min(S, T)",
    "max(S - 2, 0)",
    "abs(S - T)",
    "(S + T)",
    "(S * T // 4)",
    "(S // (T + 1))",
    "(S % (T + 2))",
    "int(S * 0.7)",
)


class Unfit(Exception):
    """The template does not suit its operand."""


class Filling:
    """One try at a step. It leaves `growth` as it was, and lists its new `arguments`."""

    def __init__(self, growth):
        self.growth, self.random = growth, growth.random
        self.arguments, self.filled = [], {}
        self.free = {name: self._draw_sizes() for name in "NK"}
        if growth.offered and self.random.random() < 0.9:
            recent = growth.offered[::-1]
            (self.a,) = self.random.choices(recent, [0.4**age for age in range(len(recent))])
            self.dtype, self.shapes = growth.get_type(self.a)
        else:
            rank = self.random.choice((1, 2, 2, 2, 3, 3, 4))
            axes = [self._draw_sizes() for _ in range(rank)]
            self.dtype = self._draw_dtype()
            self.shapes = {world: tuple(axis[world] for axis in axes) for world in growth.worlds}
            self.a = self._add_tensor(self.dtype, self.shapes)
        self.rank = len(next(iter(self.shapes.values())))
        self.order = self.random.sample(range(self.rank), self.rank)

    def fill(self, template, rounding):
        code = template if "$v" in template else f"$v = {template}"
        while choice := re.search(r"\{([^{}]*)\}", code):
            chosen = self.random.choice(choice[1].split("|"))
            code = code[: choice.start()] + chosen + code[choice.end() :]
        code = re.sub(r"\$(\w+)`(.*?)`", lambda hole: self._make(*hole.groups()), code)
        code = re.sub(r"\$(\w+)", lambda hole: self._get(hole[1]), code)
        if rounding == EXACT and ROUNDED_NUMBER in code:
            rounding = RELATIVE
        return Step(self._get("v"), code, rounding, self.filled.get("w"))

    def _get(self, hole):
        if hole not in self.filled:
            self.filled[hole] = str(self._draw(hole))
        return self.filled[hole]

    def _draw(self, hole):
        choose = self.random.choice
        match hole:
            case "v":
                return f"v{len(self.growth.steps)}"
            case "a":
                return self.a
            case "A":
                if any(
                    math.prod(shape) * max(shape, default=1) > 4e5 for shape in self.shapes.values()
                ):
                    raise Unfit
                return self.a
            case "b" | "c":
                return self._broadcast(choose((self.dtype, self.dtype, self._draw_dtype())))
            case "m":
                return self._broadcast(torch.bool)
            case "s" | "M":
                return self._find(torch.bool if hole == "M" else self.dtype, self.shapes)
            case "w":
                return self._add_tensor(self.dtype, self.shapes, is_written=True)
            case "d" | "e":
                return self._get_axis("de".index(hole)) - choose((0, self.rank))
            case "axes":
                self._get_axis(0)
                return tuple(self.order[: self.random.randint(1, self.rank)])
            case "order":
                return tuple(self.order)
            case "fixed":
                return self._get_fixed_axis()
            case "n" | "k":
                return self._draw_size()
            case "p" | "q":
                return choose((choose("123458"), f"({self._draw_size()} + 1)"))
            case "i" | "j":
                size = self._draw_size()
                return choose((size, f"-{size}", f"({size} - 2)", "1", "-2"))
            case "r" | "z":
                return self._draw_number(hole == "z" and self.random.random() < 0.5)
            case "t":  # A float that an integer type cannot hold has no defined conversion.
                return choose(
                    [*INEXACT, torch.int64, torch.bool] if self.dtype in INEXACT else [*DTYPES]
                )
            case "f":
                return choose(INEXACT)
            case "f64":  # The bound on a step's error allows for no coarser tensor within it.
                is_double = self.dtype in (torch.float64, torch.complex128)
                return ", dtype=torch.float64" if is_double else ""
            case "keep":
                return choose((True, False))
        raise KeyError(hole)

    def _get_axis(self, number):
        if number >= self.rank:
            raise Unfit
        return self.order[number]

    def _get_fixed_axis(self):
        for axis in self.order:
            if len({shape[axis] for shape in self.shapes.values()}) == 1:
                return axis
        raise Unfit

    def _draw_dtype(self):
        return self.random.choices(list(DTYPES), DTYPES.values())[0]

    def _draw_sizes(self):
        if self.random.random() < 0.7:
            return self.random.choice(self.growth.symbols)
        return dict.fromkeys(self.growth.worlds, self.random.choice(FIXED_SIZES))

    def _draw_symbol(self):
        """Its text, and its value in each world."""
        name = self.random.choice([self.a, *self.growth.offered])
        shapes = self.shapes if name == self.a else self.growth.get_type(name)[1]
        rank = len(next(iter(shapes.values())))
        if rank == 0 or self.random.random() < 0.1:
            values = self.random.choice(self.growth.symbols)
            return self._add_number(values), values
        axis = self.random.randrange(rank)
        return f"{name}.shape[{axis}]", {world: shape[axis] for world, shape in shapes.items()}

    def _draw_size(self):
        if self.random.random() < 0.6:
            form = self.random.choice(SIZES)
            symbols = {name: self._draw_symbol() for name in "ST" if name in form}
            values = {
                eval(form, {name: symbol[1][world] for name, symbol in symbols.items()})
                for world in self.growth.worlds
            }
            # One that happens to be 1 in every world would pass for one that broadcasts.
            if len(values) > 1 and max(values) < 5000:
                return re.sub("[ST]", lambda name: symbols[name[0]][0], form)
        return self.random.choice("011223")

    def _draw_number(self, is_complex):
        def draw():
            x, y = (round(self.random.uniform(-3, 3), 2) for _ in range(2))
            return complex(x, y) if is_complex else x

        kind = self.random.random()
        if kind < 0.2:
            return self._add_number({world: draw() for world in self.growth.worlds})
        if kind < 0.4:
            forms = (
                ("(1j * S)", "(S - 2j)")
                if is_complex
                else ("S", "(S / 4)", f"(S + 1) {ROUNDED_NUMBER}")
            )
            return f"({self.random.choice(forms).replace('S', self._draw_size())})"
        return f"({self.random.choice((draw(), draw(), 1j if is_complex else 2))})"

    def _broadcast(self, dtype):
        """An axis broadcasts only if it is 1 in every world, as a static one is."""

        def fits(shapes):
            mine, theirs = _by_axis(self.shapes)[::-1], _by_axis(shapes)[::-1]
            return len(theirs) <= len(mine) and all(
                other in (own, (1,) * len(own)) for own, other in zip(mine, theirs, strict=False)
            )

        known = [
            name
            for name in self.growth.offered
            for own, shapes in [self.growth.get_type(name)]
            if fits(shapes) and (dtype != torch.bool or own == dtype)
        ]
        if known and self.random.random() < 0.6:
            return self.random.choice(known)
        first = self.random.choice((0, 0, self.random.randint(0, self.rank)))
        kept = {axis: self.random.random() < 0.75 for axis in range(first, self.rank)}
        shapes = {
            world: tuple(shape[axis] if keep else 1 for axis, keep in kept.items())
            for world, shape in self.shapes.items()
        }
        return self._add_tensor(dtype, shapes)

    def _find(self, dtype, shapes):
        known = [
            name
            for name in self.growth.offered
            if name != self.a and self.growth.get_type(name) == (dtype, shapes)
        ]
        if known and self.random.random() < 0.7:
            return self.random.choice(known)
        return self._add_tensor(dtype, shapes)

    def _make(self, kind, text):
        def evaluate(expression):
            try:
                return {world: eval(expression, self._get_sizes(world)) for world in self.shapes}
            except IndexError as error:
                raise Unfit from error

        if kind == "new":
            return self._find(self.dtype, evaluate(f"({text})"))
        shape, bound = (f"({text} + 1) // 2,", text) if kind == "distinct" else text.split(";")
        shapes, below = evaluate(f"({shape})"), evaluate(bound.strip())
        return self._add_tensor(torch.int64, shapes, below=below, distinct=kind == "distinct")

    def _get_sizes(self, world):
        shape, axis = self.shapes[world], self.order[0] if self.order else 0
        return {
            "A": shape,
            "d": axis,
            "put": lambda size: (*shape[:axis], size, *shape[axis + 1 :]),
            "prod": math.prod,
        } | {name: sizes[world] for name, sizes in self.free.items()}

    def _add_tensor(self, dtype, shapes, is_written=False, **indices):
        if max(map(math.prod, shapes.values())) > MAX_ELEMENTS:
            raise Unfit
        layout = self.random.choice([*LAYOUTS, *["contiguous"] * len(LAYOUTS)])
        is_plain = indices or dtype not in INEXACT
        if (
            not next(iter(shapes.values()))
            or (layout == "expanded" and (is_written or indices))
            or (layout in ("negated", "all_at_once") and is_plain)
        ):
            layout = "contiguous"
        name, seed = self._get_new_name(), self.random.randrange(1000)
        self.arguments.append(Tensor(name, dtype, shapes, seed, layout, **indices))
        return name

    def _add_number(self, values):
        self.arguments.append(Number(self._get_new_name(), values))
        return self.arguments[-1].name

    def _get_new_name(self):
        return f"x{len(self.growth.arguments) + len(self.arguments)}"


def _by_axis(shapes):
    return list(zip(*shapes.values(), strict=True))
