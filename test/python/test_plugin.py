"""Upstream programs, lowered by the plugin in stock mlir-opt and run by mlir-runner."""

import re
import shutil
from pathlib import Path

import mpmath
import numpy as np
import pytest

import checkout
from checkout import BUILD

PLUGIN = BUILD / "lib/ArgandPlugin.so"
PROGRAMS = Path(__file__).parent / "plugin_programs.mlir"
# As in docs/plugin.md.
PASSES = [
    "--canonicalize",
    "--cse",
    "--convert-elementwise-to-linalg",
    "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops "
    "function-boundary-type-conversion=identity-layout-map",
    "--convert-linalg-to-loops",
    "--scf-forall-to-for",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]
rng = np.random.default_rng(0)


def tool(name, *arguments, text):
    llvm = Path(shutil.which("clang-22")).resolve().parents[1]
    arguments = [argument.replace("$LLVM", str(llvm)) for argument in arguments]
    return checkout.run(llvm / "bin" / name, *arguments, input=text)


def lower(text):
    loads = [f"--load-{kind}-plugin={PLUGIN}" for kind in ("dialect", "pass")]
    pipeline = "--pass-pipeline=builtin.module(argand-lower-complex)"
    lowered = tool("mlir-opt", *loads, pipeline, text=text)
    assert "complex<" not in lowered and "unrealized" not in lowered
    return lowered


def cross(value):
    """What stands for an array or a NumPy scalar in a lowered signature."""
    if not np.iscomplexobj(value):
        return [value]
    parts = [value.real, value.imag]
    return [np.stack(parts, -1)] if isinstance(value, np.ndarray) else parts


def types(value):
    """The element type, and the lowered types. Every size is dynamic."""
    element = f"{value.real.dtype.kind}{value.real.dtype.itemsize * 8}"
    if not isinstance(value, np.ndarray):
        return element, [element] * len(cross(value))
    return element, [f"tensor<{'?x' * value.ndim}{'2x' * np.iscomplexobj(value)}{element}>"]


def write_call(name, inputs, outputs):
    """A call by the documented signature, which prints the bits of its results."""
    lines, operands, signature = [], [], []
    for value in inputs:
        element, lowered = types(value)
        for part, type in zip(cross(value), lowered, strict=True):
            static = f"tensor<{''.join(f'{size}x' for size in part.shape)}{element}>"
            data = f'"0x{part.tobytes().hex()}"' if part.size else ""
            own = f"%in{len(operands)}"
            lines.append(f"{own}_data = arith.constant dense<{data}> : {static}")
            if type == element:
                lines.append(f"{own} = tensor.extract {own}_data[] : {static}")
            else:
                lines.append(f"{own} = tensor.cast {own}_data : {static} to {type}")
            operands.append(own)
            signature.append(type)
    results = [(types(value)[0], type) for value in outputs for type in types(value)[1]]
    lines.append(
        f"%out:{len(results)} = func.call @{name}({', '.join(operands)})"
        f" : ({', '.join(signature)}) -> ({', '.join(type for _, type in results)})"
    )
    for i, (element, type) in enumerate(results):
        value, integer = f"%out#{i}", f"i{element[1:]}"
        if type == element:
            type = f"tensor<{element}>"
            lines.append(f"%one{i} = tensor.from_elements {value} : {type}")
            value = f"%one{i}"
        bits = type.replace(element, integer)
        lines += [
            f"%bits{i} = arith.bitcast {value} : {type} to {bits}",
            f"%any{i} = tensor.cast %bits{i} : {bits} to tensor<*x{integer}>",
            f"func.call @printMemref{integer.upper()}(%any{i}) : (tensor<*x{integer}>) -> ()",
        ]
    return "\n".join(["scf.execute_region {", *lines, "scf.yield }"])


def run(text, calls):
    """The results of each (name, inputs, outputs), where the outputs give only the types."""
    body = "\n".join(write_call(*call) for call in calls)
    main = f"func.func @main() {{\n{body}\nreturn }}\n"
    for width in (32, 64):
        main += f"func.func private @printMemrefI{width}(tensor<*xi{width}>)\n"
    # From here on there is no plugin.
    whole = lower(text).replace("module {", "module {\n" + main, 1)
    printed = tool(
        "mlir-runner",
        "--entry-point-result=void",
        "--shared-libs=$LLVM/lib/libmlir_runner_utils.so,$LLVM/lib/libmlir_c_runner_utils.so",
        text=tool("mlir-opt", *PASSES, text=whole),
    )
    pieces = iter(re.findall(r"sizes = \[(.*?)\].*?data =([^U]*)", printed))

    def read(dtype):
        sizes, data = next(pieces)
        bits = np.array(re.findall(r"-?\d+", data), dtype=f"i{dtype.itemsize}")
        shape = [int(size) for size in re.findall(r"\d+", sizes)]
        # The printer shows a row even of an array that has none.
        return bits[: 0 if 0 in shape else None].view(dtype).reshape(shape)

    def read_like(value):
        parts = [read(part.dtype) for part in cross(value)]
        whole = np.stack(parts, -1) if len(parts) == 2 else parts[0]
        return whole.view(value.dtype)[..., 0] if np.iscomplexobj(value) else whole

    return [[read_like(value) for value in outputs] for _, _, outputs in calls]


def randn(*shape):
    return (rng.normal(size=shape) + 1j * rng.normal(size=shape)).astype(np.complex64)


def moved(z, s):
    inserted = z.copy()
    inserted[0, 1] = z[1, 0]
    inserted[1:2, :2] = [[s, 2 + 3j]]
    return [inserted, z.T.copy(), np.concatenate([z, z], 1).ravel(), np.full_like(z, s)]


def padded(v, s):
    ramp = np.arange(len(v), dtype=np.float32)
    edges = np.arange(len(v) + 3, dtype=np.float32) * s
    edges[1:-2] = v
    return [np.pad(v, (2, 1), constant_values=1 - 2j), edges, ramp * s + v]


def doubled_until_large(s):
    while abs(s) < 100:
        s = s * np.complex64(1 + 1j)
    return [s]


# For each function of the file, its inputs at size n, and NumPy's results.
CASES = {
    "matmul": (lambda n: [randn(n, n + 2), randn(n + 2, 3)], lambda a, b: [a @ b]),
    "batch_matmul": (lambda n: [randn(2, n, 3), randn(2, 3, n)], lambda a, b: [a @ b]),
    "real_by_complex": (lambda n: [randn(n, 4).real, randn(4)], lambda a, v: [a @ v]),
    "correlate": (
        lambda n: [randn(n + 2), randn(3)],
        lambda v, w: [np.convolve(v, w[::-1], "valid")],
    ),
    "product": (lambda n: [randn(3, 7 * n)], lambda z: [z.prod(1)]),
    "mapped": (lambda n: [randn(n), randn(n)], lambda v, w: [v / w, abs(v), v * w + v]),
    "moved": (lambda n: [randn(n + 2, 3), randn()[()]], moved),
    "padded": (lambda n: [randn(n), randn()[()]], padded),
    "constants": (
        lambda n: [],
        lambda: [np.complex64([1 + 2j, 3 - 4j, 5 + 6j, 5 + 6j, 1 + 2j, -1 + 0.5j])],
    ),
    "power": (lambda n: [randn(3), np.int32(n)], lambda v, n: [v ** int(n + 1)]),
    "spiral": (lambda n: [randn()[()]], doubled_until_large),
    "choose": (
        lambda n: [randn(2), randn(2), np.int32(n)],
        lambda v, w, n: [v if n == 1 else w, {0: v, 1: w}.get(n, v * w)],
    ),
    "branches": (
        lambda n: [randn()[()], np.int32(n)],
        lambda s, n: [s ** int(n + 1) if n else -s],
    ),
    "parallel": (lambda n: [randn(n)], lambda v: [v.prod(), v[::-1].conj()]),
    "calls": (lambda n: [randn(n), randn()[()]], lambda v, s: [v**4, s * s]),
}  # fmt: skip


@pytest.fixture(scope="module")
def outcomes():
    calls = []
    for name, (make, compute) in CASES.items():
        for n in (0, 1, 5):
            inputs = make(n)
            if name != "correlate" or n:
                calls.append((name, inputs, compute(*inputs)))
    return list(zip(calls, run(PROGRAMS.read_text(), calls), strict=True))


@pytest.mark.parametrize("name", CASES)
def test_program_equals_numpy(outcomes, name):
    for (called, _, expected), results in outcomes:
        if called == name:
            for result, wanted in zip(results, expected, strict=True):
                assert result.shape == wanted.shape
                np.testing.assert_allclose(result, wanted, rtol=5e-6)


def atan2(y, x):
    return -1j * mpmath.log((x + 1j * y) / mpmath.sqrt(x * x + y * y))


ELEMENTARY = ("sqrt", "exp", "expm1", "log", "log1p", "sin", "cos", "tan", "tanh")
UNARY = {
    **{name: getattr(mpmath, name) for name in ELEMENTARY},
    "sign": mpmath.sign,
    "conj": mpmath.conj,
    "neg": lambda z: -z,
    "rsqrt": lambda z: 1 / mpmath.sqrt(z),
}
TO_REAL = {"abs": abs, "angle": mpmath.arg, "re": mpmath.re, "im": mpmath.im}
BINARY = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "div": lambda a, b: a / b,
    "pow": mpmath.power,
    "atan2": atan2,
}
# Each computes %r from %a and %b, which have type !c and parts of type !f.
SCALAR_OPS = {
    **{name: (f"%r = complex.{name} %a : !c", lambda a, b, f=f: f(a)) for name, f in UNARY.items()},
    **{name: (f"%r = complex.{name} %a, %b : !c", f) for name, f in BINARY.items()},
    **{
        name: (f"%x = complex.{name} %a : !c\n%r = complex.create %x, %x : !c",
               lambda a, b, f=f: f(a) * (1 + 1j))
        for name, f in TO_REAL.items()
    },
    **{
        f"powi_{n}".replace("-", "minus"): (
            f"%n = arith.constant {n} : i32\n%r = complex.powi %a, %n : !c, i32",
            lambda a, b, n=n: a**n,
        )
        for n in (0, 3, -2, 70)
    },
    **{
        name: (f"%k = complex.{name} %a, %b : !c\n%n = complex.neg %a : !c\n"
               "%r = arith.select %k, %a, %n : !c", lambda a, b, k=k: a if (a == b) == k else -a)
        for name, k in (("eq", True), ("neq", False))
    },
    "bitcast": (
        "%i = complex.bitcast %a : !c to !i\n%half = arith.constant WIDTH : !i\n"
        "%low = arith.shrui %i, %half : !i\n%r = complex.bitcast %low : !i to !c",
        lambda a, b: a.imag,
    ),
    "log_exp": ("%e = complex.exp %a : !c\n%r = complex.log %e : !c",
                lambda a, b: mpmath.log(mpmath.exp(a))),
}  # fmt: skip

ELEMENTWISE = """
func.func @NAME(%as: !v, %bs: !v) -> !v {
  %rs = linalg.map ins(%as, %bs : !v, !v) outs(%as : !v) (%a: !c, %b: !c, %old: !c) {
    BODY
    linalg.yield %r : !c
  }
  return %rs : !v
}
"""


def arguments(name, dtype):
    """Ordinary numbers, and those at which the textbook's formulas fail."""
    big, tiny = np.finfo(dtype).max / 4, np.finfo(dtype).tiny * 4
    pairs = [*zip(randn(24), randn(24), strict=True), (1 + 2j, 1 + 2j), (1 + 2j, 1 + 3j)]
    extremes = [complex(big, -big), complex(-big, 1), complex(tiny, 3 * tiny)]
    small = [2e-9 + 1e-9j, -3e-17 + 1e-18j]
    hard = {
        "log1p": [*small, -2e-9 + 6.3245553e-5j, *extremes],
        "log": [0.6 + 0.8j, 1 + 1e-9j, *extremes],
        "exp": [np.log(big) + 1.5 + 0.8j, 1 + 1e6j],
        "tanh": [*small, 1000 + 1j, -60 + 2j, 1e-9 + np.pi / 2 * 1j],
        "tan": [*small, 1 + 1000j, np.pi / 2 + 1e-9j],
        "sqrt": [-4 + 1e-12j, -4 - 1e-12j, *extremes],
        **dict.fromkeys(("expm1", "sin", "cos"), small),
        **dict.fromkeys(("abs", "sign", "rsqrt", "angle"), extremes),
    }
    pairs += [(z, 1) for z in hard.get(name, [])]
    if name in ("div", "atan2"):
        pairs += [(z, z * (0.5 - 0.25j)) for z in extremes] + [(z, 1 + 1j) for z in small]
    if name == "log_exp":
        pairs = [(2 + 4j, 1), (-3 - 10j, 1)]
    return [np.array(column, dtype=dtype) for column in zip(*pairs, strict=True)]


# The error that is allowed, in units of the type's epsilon. In double precision, a large power
# magnifies the rounding of a logarithm.
BOUNDS = {("pow", 64): 16, ("powi_70", 64): 256}
# Where a part may be the difference of two products, its error is relative to the modulus.
NORMWISE = ("mul", "div", "pow", "atan2", "expm1")


@pytest.fixture(scope="module", params=[32, 64])
def scalar_results(request):
    width = request.param
    text = f"!f = f{width}\n!i = i{2 * width}\n!c = complex<!f>\n!v = tensor<?x!c>\n"
    calls = []
    for name, (body, _) in SCALAR_OPS.items():
        text += ELEMENTWISE.replace("NAME", f"of_{name}").replace("BODY", body)
        inputs = arguments(name, np.dtype(f"c{width // 4}"))
        calls.append((f"of_{name}", inputs, inputs[:1]))
    results = run(text.replace("WIDTH", str(width)), calls)
    return width, dict(zip(SCALAR_OPS, zip(calls, results, strict=True), strict=True))


@pytest.mark.parametrize("name", SCALAR_OPS)
def test_scalar_op_is_accurate(scalar_results, name):
    width, outcomes = scalar_results
    (_, inputs, _), (results,) = outcomes[name]
    info = np.finfo(results.dtype)
    bound = BOUNDS.get((name, width), 4) * float(info.eps)
    for a, b, result in zip(*inputs, results, strict=True):
        with mpmath.workprec(2400):
            exact = complex(SCALAR_OPS[name][1](mpmath.mpc(complex(a)), mpmath.mpc(complex(b))))
        for part in (np.real, np.imag):
            scale = abs(exact if name.startswith(NORMWISE) else part(exact))
            error = abs(float(part(result)) - part(exact))
            assert error <= bound * max(scale, float(info.tiny)), (a, b, result, exact)
