"""Upstream's `linalg` and `tensor` programs, raised and compiled, against NumPy."""

import re

import pytest
import torch

import argand
import checkout
import harness
from checkout import BUILD, ROOT

np = pytest.importorskip("numpy")
pytestmark = pytest.mark.numeric("cpu", "simulator")

EXAMPLES = ROOT / "docs/examples"
SHAPES = [(3, 5), (1, 1), (0, 4), (2, 0), (7, 70)]
C64 = "complex<f32>"


def tensor(shape, element="f32"):
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


class Function:
    """Writes a function, and remembers each value's type. `%m` and `%n` are `%x`'s sizes."""

    def __init__(self, **arguments):
        self.types = {f"%{name}": kind for name, kind in arguments.items()}
        self.arguments = self.typed(self.types)
        self.lines = [f"%c{k} = arith.constant {k} : index" for k in range(3)]
        self.lines += [
            f"%{n} = tensor.dim %x, %c{k} : {arguments['x']}" for k, n in enumerate("mn")
        ]

    def typed(self, values):
        return ", ".join(f"{value}: {self.types[value]}" for value in values)

    def listed(self, values):
        return f"{', '.join(values)} : {', '.join(self.types[value] for value in values)}"

    def element(self, value):
        return re.sub(r"tensor<(?:[\d?]+x)*(.*)>", r"\1", self.types[value])

    def add(self, op, *types):
        """In the text, `$` is the type of the first result."""
        names = [f"%v{len(self.types) + k}" for k in range(len(types))]
        self.types.update(zip(names, types, strict=True))
        self.lines.append(f"{', '.join(names)} = {op.replace('$', types[0])}")
        return names if len(names) > 1 else names[0]

    def full(self, sizes, number, element="f32"):
        """`sizes` has a letter for each size's value, or a digit."""
        dialect = "complex" if element == C64 else "arith"
        scalar = self.add(f"{dialect}.constant {number} : $", element)
        dynamic = ", ".join(f"%{size}" for size in sizes if size.isalpha())
        shape = tensor(re.sub("[a-z]", "?", sizes), element)
        empty = self.add(f"tensor.empty({dynamic}) : $", shape)
        return self.named("fill", [scalar], empty)

    def named(self, name, ins, out, attributes=""):
        operands = f"ins({self.listed(ins)}) outs({self.listed([out])})"
        return self.add(f"linalg.{name} {attributes} {operands} -> $", self.types[out])

    def generic(self, maps, ins, outs, body):
        """`maps` is as `i, j; j; i`. The body takes `%a`, `%b`... and yields `%r0`, `%r1`..."""
        maps = maps.split(";")
        loops = sorted(set(re.findall(r"\b[ijk]\b", " ".join(maps))))
        kinds = ['"parallel"' if loop in maps[-1] else '"reduction"' for loop in loops]
        maps = [f"affine_map<({', '.join(loops)}) -> ({results})>" for results in maps]
        scalars = [f"%{a}: {self.element(v)}" for a, v in zip("abcd", ins + outs, strict=False)]
        types = [self.types[out] for out in outs]
        return self.add(
            f"""linalg.generic {{indexing_maps = [{", ".join(maps)}],
                iterator_types = [{", ".join(kinds)}]}}
                ins({self.listed(ins)}) outs({self.listed(outs)}) {{
              ^bb0({", ".join(scalars)}):
                {body.replace(";", chr(10))}
                linalg.yield {", ".join(f"%r{k}" for k in range(len(outs)))}
                  : {", ".join(map(self.element, outs))}
            }} -> ({", ".join(types)})""",
            *types,
        )

    def text(self, results):
        types = ", ".join(self.types[result] for result in results)
        body = "\n".join([*self.lines, f"return {self.listed(results)}"])
        return f"func.func @f({self.arguments}) -> ({types}) {{\n{body}\n}}"


def tool(name, *arguments, text):
    return checkout.run(BUILD / "bin" / name, *arguments, input=text)


@pytest.fixture
def build(tmp_path):
    def build(text):
        path = tmp_path / "raised.argand"
        tool("argand-compile", "--target=cpu,sm_90", "-o", path, text=text)
        return argand.load(path)

    return build


def random(*shape, dtype=np.float32, seed=0):
    parts = np.random.default_rng(seed).standard_normal((2, *shape))
    if np.issubdtype(dtype, np.integer):
        return (parts[0] * 4).astype(dtype)
    is_complex = np.issubdtype(dtype, np.complexfloating)
    return (parts[0] + 1j * parts[1] if is_complex else parts[0]).astype(dtype)


def check(program, answers, *inputs):
    """`answers` gets floats in double precision. An error is relative to a result's magnitude."""
    arrays = [x for x in inputs if isinstance(x, np.ndarray)]
    operands = [torch.tensor(x) if any(x is a for a in arrays) else x for x in inputs]
    wide = [
        x.astype(np.result_type(x, np.float64))
        if getattr(x, "dtype", np.dtype(int)).kind in "fc"
        else x
        for x in inputs
    ]
    with np.errstate(all="ignore"):
        expected = [np.asarray(answer(*wide)) for answer in answers]
    for run in harness.run(program, operands):
        outputs = [run.outputs] if isinstance(run.outputs, torch.Tensor) else run.outputs
        for number, (output, wanted) in enumerate(zip(outputs, expected, strict=True)):
            found, label = output.numpy(), f"result {number} on the {run.backend}"
            assert (found.shape, found.dtype.kind) == (wanted.shape, wanted.dtype.kind), label
            if found.dtype.kind in "ib":
                np.testing.assert_array_equal(found, wanted, label)
                continue
            bound = 16 * np.finfo(found.dtype).eps
            scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
            np.testing.assert_allclose(found, wanted, 0, bound * scale, err_msg=label)


def test_a_chain_is_one_kernel(build):
    f = Function(x=tensor("??"), w=tensor("?"), scale="f32")
    turned = f.generic(
        "i, j; j; j, i", ["%x", "%w"], [f.full("nm", 0.0)],
        """%i = linalg.index 0 : index; %k = arith.addi %i, %n : index
        %whole = arith.index_cast %k : index to i32; %real = arith.sitofp %whole : i32 to f32
        %p = arith.mulf %a, %scale : f32; %r0 = math.fma %b, %real, %p : f32""",
    )  # fmt: skip
    back = f.add(
        f"linalg.transpose ins({f.listed([turned])}) outs(%x : $) permutation = [1, 0]",
        tensor("??"),
    )
    total = f.named("add", [f.add(f"math.absf {back} : $", tensor("??")), "%x"], "%x")
    program = build(f.text([total]))
    assert len(program.kernels) == 1

    def answer(x, w, scale):
        return abs(x * scale + w * (np.arange(len(x)) + len(w))[:, None]) + x

    for m, n in SHAPES:
        check(program, [answer], random(m, n), random(n, seed=1), 2.5)
    harness.check_refused(program, (torch.ones(2, 3), torch.ones(4), 1.0))


def test_reductions(build):
    f = Function(x=tensor("??"), y=tensor("??"), start=tensor("?"), h=tensor("??", "f16"))

    def rows(body, out="%start"):
        return f.generic("i, j; i, j; i", ["%x", "%y"], [out], body)

    less = "%less = arith.cmpf olt, %a, %b : f32;"
    softmax = f.add("linalg.softmax dimension(1) ins(%x : $) outs(%x : $) -> $", tensor("??"))
    answers = {
        rows("%s = math.fma %a, %b, %c : f32; %r0 = arith.subf %s, %b : f32"):
            lambda x, y, s, h: s + (x * y - y).sum(1),
        rows(less + "%s = arith.addf %a, %c : f32; %r0 = arith.select %less, %s, %c : f32"):
            lambda x, y, s, h: s + np.where(x < y, x, 0).sum(1),
        rows("%r0 = arith.mulf %c, %a : f32", f.full("m", 1.0)): lambda x, y, s, h: x.prod(1),
        rows("%s = arith.minimumf %c, %a : f32; %r0 = arith.minimumf %b, %s : f32"):
            lambda x, y, s, h: np.c_[x, y, s].min(1),
        rows(less + "%r0 = arith.ori %less, %c : i1", f.full("m", 0, "i1")):
            lambda x, y, s, h: (x < y).any(1),
        f.generic("i, j; 0, j", ["%x"], [f.full("1n", 2.0)], "%r0 = arith.addf %b, %a : f32"):
            lambda x, y, s, h: x.sum(0, keepdims=True) + 2,
        f.generic("i, j; ", ["%h"], [f.full("", 0.0, "f16")], "%r0 = arith.addf %b, %a : f16"):
            lambda x, y, s, h: h.sum(),
        softmax: lambda x, y, s, h: np.exp(x) / np.exp(x).sum(1, keepdims=True),
    }  # fmt: skip
    program = build(f.text(answers))
    for m, n in SHAPES:
        inputs = [random(m, n), random(m, n, seed=1), random(m, seed=2)]
        check(program, answers.values(), *inputs, random(m, n, dtype=np.float16))


@pytest.mark.parametrize(
    ("test", "takes", "keeps_nan"),
    [
        ("ogt, %a, %b", lambda key, best: key > best, False),
        ("oge, %b, %a", lambda key, best: best >= key, False),
        ("ogt, %a, %b", lambda key, best: key > best, True),
    ],
)
def test_a_search_keeps_the_loops_order_of_ties_and_nans(build, test, takes, keeps_nan):
    f = Function(x=tensor("??"), start=tensor("?"))
    update = "arith.maximumf" if keeps_nan else "arith.select %takes,"
    results = f.generic(
        "i, j; i; i", ["%x"], ["%start", f.full("m", -7, "index")],
        f"""%j = linalg.index 1 : index; %takes = arith.cmpf {test} : f32
        %r0 = {update} %a, %b : f32; %r1 = arith.select %takes, %j, %c : index""",
    )  # fmt: skip
    program = build(f.text(results))

    def search(x, start):
        best, place = start, np.full(len(x), -7)
        for j, keys in enumerate(x.T):
            taken = takes(keys, best)
            best = np.maximum(keys, best) if keeps_nan else np.where(taken, keys, best)
            place = np.where(taken, j, place)
        return best, place

    values, rng = np.float32([-np.inf, 0, 1, np.inf, np.nan]), np.random.default_rng(0)
    for m, n in [(60, 0), (60, 1), (60, 3), (9, 300)]:
        answers = [lambda *a: search(*a)[0], lambda *a: search(*a)[1]]
        check(program, answers, rng.choice(values, (m, n)), rng.choice(values, m))


def test_layout(build):
    f = Function(x=tensor("??"), at=tensor("?", "i64"), k="index")
    matrix, vector = tensor("??"), tensor("?")
    f.lines += [
        "%half = arith.divui %n, %c2 : index",
        "%last = affine.apply affine_map<()[s] -> (s - 1)>()[%n]",
        "%nine = arith.constant 9.0 : f32",
    ]
    flat = f.add(f"tensor.collapse_shape %x [[0, 1]] : {matrix} into $", vector)
    padded = f.add(
        f"""tensor.pad {flat} low[%k] high[2] {{
        ^bb0(%i: index): tensor.yield %nine : f32 }} : $ to $""",
        vector,
    )
    odd = f.add("tensor.extract_slice %x[0, 1] [%m, %half] [1, 2] : $ to $", matrix)
    taps = f.add("arith.constant dense<[1.0, -2.0, 0.5]> : $", tensor("3"))
    f.lines += [
        f"%all = tensor.dim {padded}, %c0 : {vector}",
        "%w = arith.subi %all, %c2 : index",
        "%t = tensor.dim %at, %c0 : tensor<?xi64>",
    ]

    def pad(x, k):
        return np.r_[[9.0] * k, x.ravel(), 9, 9]

    answers = {
        f.add(f"tensor.expand_shape {flat} [[0, 1]] output_shape [%n, %m] : {vector} into $",
              matrix):
            lambda x, at, k: x.reshape(x.shape[::-1]),
        f.add(f"tensor.concat dim(1) {odd}, %x : ($, $) -> $", matrix):
            lambda x, at, k: np.c_[x[:, 1::2], x],
        f.add(f"tensor.insert_slice {odd} into %x[0, %half] [%m, %half] [1, 1] : $ into $", matrix):
            lambda x, at, k: np.c_[
                x[:, : x.shape[1] // 2], x[:, 1::2], x[:, x.shape[1] // 2 * 2 :]],
        f.add(f"tensor.insert_slice {odd} into %x[0, 0] [%m, %half] [1, 2] : $ into $", matrix):
            lambda x, at, k: x[:, np.minimum(np.arange(x.shape[1]) | 1, x.shape[1] - 1)],
        f.named("conv_1d", [padded, taps], f.full("w", 0.0)):
            lambda x, at, k: pad(x, k)[:-2] - 2 * pad(x, k)[1:-1] + pad(x, k)[2:] / 2,
        f.generic("i, j; i, j", ["%x"], ["%x"], f"""
            %i = linalg.index 0 : index; %j = linalg.index 1 : index
            %mirror = arith.subi %last, %j : index
            %r0 = tensor.extract %x[%i, %mirror] : {matrix}"""):
            lambda x, at, k: x[:, ::-1],
        f.generic("i; i", ["%at"], [f.full("t", 0.0)], f"""
            %i = arith.index_cast %a : i64 to index; %fits = arith.cmpi ult, %i, %all : index
            %r0 = scf.if %fits -> f32 {{
              %e = tensor.extract {padded}[%i] : {vector}; scf.yield %e : f32
            }} else {{ scf.yield %nine : f32 }}"""):
            lambda x, at, k: [pad(x, k)[i] if 0 <= i < x.size + k + 2 else 9.0 for i in at],
        f.add("arith.muli %half, %k : $", "index"): lambda x, at, k: x.shape[1] // 2 * k,
    }  # fmt: skip
    program = build(f.text(answers))
    for k, (m, n) in enumerate(SHAPES):
        check(program, answers.values(), random(m, n), random(11, dtype=np.int64), k)


def test_scalar_ops_that_pytorch_never_needs(build):
    f = Function(x=tensor("??"), p=tensor("??", "i32"), q=tensor("??", "i32"))
    reals, whole = tensor("??"), tensor("??", "i32")

    def unsigned(function):
        return lambda x, p, q: function(p.view("u4"), q.view("u4")).view("i4")

    def bits(p):
        return p[..., None] >> np.arange(32) & 1

    binary = {
        "arith.divsi": lambda x, p, q: np.trunc(p / q).astype(int),
        "arith.remsi": lambda x, p, q: np.fmod(p, q),
        "arith.floordivsi": lambda x, p, q: p // q,
        "arith.ceildivsi": lambda x, p, q: -(-p // q),
        "arith.divui": unsigned(np.floor_divide),
        "arith.remui": unsigned(np.remainder),
        "arith.maxui": unsigned(np.maximum),
    }
    unary = {
        "math.round": lambda x, p, q: np.trunc(x + np.copysign(0.5, x)),
        "math.rsqrt": lambda x, p, q: 1 / np.sqrt(x),
        "math.cbrt": lambda x, p, q: np.cbrt(x),
    }
    answers = {f.add(f"{op} %p, %q : $", whole): answer for op, answer in binary.items()}
    answers |= {f.add(f"{op} %x : $", reals): answer for op, answer in unary.items()}
    answers |= {
        f.add(f"math.fpowi %x, %q : $, {whole}", reals): lambda x, p, q: x**q,
        f.add("math.ipowi %q, %q : $", whole): lambda x, p, q: np.trunc(q ** (q + 0.0)).astype(int),
        f.add("math.ctpop %p : $", whole): lambda x, p, q: bits(p).sum(-1),
        f.add("math.ctlz %p : $", whole): lambda x, p, q: (bits(p)[..., ::-1].cumsum(-1) == 0).sum(
            -1
        ),
        f.add("math.cttz %p : $", whole): lambda x, p, q: (bits(p).cumsum(-1) == 0).sum(-1),
        f.add(f"math.isnormal %x : {reals}", tensor("??", "i1")): lambda x, p, q: (
            np.isfinite(x) & (x != 0)
        ),
        f.add(f"arith.truncf %x : {reals} to $", tensor("??", "f16")): lambda x, p, q: x,
        f.add("arith.mulsi_extended %p, %q : $", whole, whole)[1]: lambda x, p, q: p * q >> 31,
        f.add(f"math.isinf %x : {reals}", tensor("??", "i1")): lambda x, p, q: np.isinf(x),
    }
    program = build(f.text(answers))
    for m, n in [(3, 5), (2, 33)]:
        x = random(m, n, dtype=np.int32) / np.float32(2) + np.float32(0)
        x[0, 0] = np.inf
        divisors = np.random.default_rng(1).choice(np.int32([-3, -1, 1, 2, 5]), (m, n))
        check(program, answers.values(), x.astype("f4"), random(m, n, dtype=np.int32), divisors)


def test_complex_programs_keep_their_signature(build):
    f = Function(x=tensor("??", C64), y=tensor("??", C64), start=tensor("?", C64), s=C64)
    f.lines.append(f"%p = tensor.dim %y, %c1 : {f.types['%y']}")
    one = "[1.0 : f32, 0.0 : f32]"
    answers = {
        f.named("matmul", ["%x", "%y"], f.full("mp", one, C64)): lambda x, y, start, s: x @ y + 1,
        f.generic("i, j; i", ["%x"], ["%start"], f"""
            %t = complex.add %a, %s : {C64}; %r0 = complex.mul %t, %b : {C64}"""):
            lambda x, y, start, s: start * (x + s).prod(1),
        f.generic("i, j; i, j", ["%x"], ["%x"], f"%r0 = complex.log1p %a : {C64}"):
            lambda x, y, start, s: np.log1p(x),
        f.add("complex.mul %s, %s : $", C64): lambda x, y, start, s: s * s,
    }  # fmt: skip
    text = f.text(answers)
    lowered = tool("argand-opt", "--argand-lower-complex=portable=false", text=text)
    assert tool("argand-compile", "--emit=real", text=lowered) == tool(
        "argand-compile", "--emit=real", text=text
    )
    program = build(text)
    for m, n in SHAPES:
        shapes = [(m, n), (n, 3), (m,)]
        inputs = [random(*shape, dtype=np.complex64, seed=k) for k, shape in enumerate(shapes)]
        check(program, answers.values(), *inputs, np.array(0.5 - 0.25j, np.complex64))


def test_the_manuals_example(build):
    program = build((EXAMPLES / "normalize.mlir").read_text())
    assert len(program.kernels) == 1
    for shape in SHAPES:
        answer = [lambda z: z / np.linalg.norm(z, axis=1, keepdims=True)]
        check(program, answer, random(*shape, dtype=np.complex64))
