"""Size rules for matrix products and attention."""

from collections.abc import Sequence

from argand._native import Size
from argand.capture.sizes.rules import Needs, Shape, rule


@rule("matmul linalg_matmul")
def matmul(needs: Needs, a: Shape, b: Shape) -> Shape:
    needs.equal(a[-1], b[-2:][0])
    return [*needs.broadcast(a[:-2], b[:-2]), *a[-2:-1], *b[1:][-1:]]


@rule("mm.default bmm.default mv dot vdot")
def strict_product(needs: Needs, a: Shape, b: Shape) -> Shape:
    needs.same(a[:-2], b[:-2])
    return matmul(needs, a, b)


@rule("addmm.default baddbmm.default addmv")
def product_and_sum(needs: Needs, addend: Shape, a: Shape, b: Shape) -> Shape:
    result = strict_product(needs, a, b)
    needs.stretch(addend, result)
    return result


@rule("linear")
def linear(needs: Needs, x: Shape, weight: Shape, bias: Shape | None) -> Shape:
    result = matmul(needs, x, weight[::-1])
    needs.stretch(bias or [], result)
    return result


@rule("einsum")
def einsum(needs: Needs, equation: str, operands: Sequence[Shape]) -> Shape:
    inputs, arrow, output = equation.replace(" ", "").replace("...", ".").partition("->")
    uses: dict[str, list[Shape]] = {}
    for term, shape in zip(inputs.split(","), operands, strict=True):
        rest = list(shape)
        own: dict[str, Shape] = {}
        for letter in term:
            count = len(shape) - len(term) + 1 if letter == "." else 1
            taken, rest = rest[:count], rest[count:]
            own[letter] = needs.same(own.get(letter, taken), taken)
        for letter, sizes in own.items():
            uses.setdefault(letter, []).append(sizes)
    joint = {letter: needs.broadcast(*shapes) for letter, shapes in uses.items()}
    if not arrow:
        output = "." + "".join(sorted(c for c in joint if c != "." and inputs.count(c) == 1))
    return [size for letter in output for size in joint.get(letter, [])]


@rule("scaled_dot_product_attention")
def attention(
    needs: Needs,
    query: Shape,
    key: Shape,
    value: Shape,
    mask: Shape | None,
    dropout: float,
    is_causal: bool,
    scale: float | None,
    groups_heads: bool,
) -> Shape:
    if groups_heads:
        for heads in (key[-3], value[-3]):
            needs.at_least(1, heads)
            needs.equal(query[-3] % heads, 0)
        key, value = ([*x[:-3], Size(1), *x[-2:]] for x in (key, value))
    scores = matmul(needs, query, [*key[:-2], key[-1], key[-2]])
    needs.stretch(mask or [], scores)
    return matmul(needs, scores, value)
