"""argand-run, on files that NumPy writes and reads."""

import os
import random
import re
import struct
import subprocess
from pathlib import Path

import pytest
import torch

import argand
import harness
from checkout import BUILD, ROOT
from compiled_workloads import compiled, each_workload
from harness import DYNAMIC, randn, real
from workloads import WORKLOADS

np = pytest.importorskip("numpy")

RAW = {torch.bfloat16: "V2", torch.complex32: "V4"}
# Each dtype as NumPy and as MLIR spell it.
DTYPES = {
    "?": "i1", "u1": "ui8", "i1": "i8", "i2": "i16", "i4": "i32", "i8": "i64", "f2": "f16",
    "V2": "bf16", "f4": "f32", "f8": "f64", "V4": "complex<f16>", "c8": "complex<f32>",
    "c16": "complex<f64>",
}  # fmt: skip


@pytest.fixture(autouse=True)
def in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def start(*arguments, status=0, **environment):
    command = [BUILD / "bin/argand-run", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


def refused(message, *arguments, status=1, **environment):
    text = start(*arguments, status=status, **environment)
    assert text.startswith("argand-run: error: ") and message in text, text


def to_numpy(x):
    x = x.resolve_conj().contiguous()
    return x.view(torch.uint8).numpy().view(RAW[x.dtype]) if x.dtype in RAW else x.numpy()


def files(*inputs):
    """Saves the arrays among the inputs, and returns the words for them all."""
    words = []
    for i, x in enumerate(inputs):
        if isinstance(x, np.ndarray):
            np.save(f"in{i}.npy", x)
        words.append(f"in{i}.npy" if isinstance(x, np.ndarray) else x)
    return words


def outputs(count):
    return [word for i in range(count) for word in ("-o", f"out{i}.npy")]


def assert_written(arrays):
    """The files must be just what NumPy would have written, but for the header's padding."""
    for i, expected in enumerate(arrays):
        found = np.load(f"out{i}.npy")
        assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
        assert found.tobytes() == expected.tobytes()
        assert (os.path.getsize(f"out{i}.npy") - found.nbytes) % 64 == 0


@each_workload
def test_workloads_give_the_same_bits_as_from_python(name):
    case, program = WORKLOADS[name], compiled(name)
    program.save("program.argand")
    inputs = case.inputs(case.others[0] | {"B": 2})
    words = files(*map(to_numpy, inputs))
    runs = [(program(*inputs), [])]
    if "simulator" in harness.selected:
        runs.append((argand.simulate(program, *inputs).outputs, ["--simulate"]))
    for expected, options in runs:
        expected = expected if isinstance(expected, tuple) else (expected,)
        start("program.argand", *words, *outputs(len(expected)), *options)
        assert_written(map(to_numpy, expected))


def compile_identity(path, types, target="x86-64"):
    arguments = ", ".join(f"%x{i}: !argand.tensor<{t}>" for i, t in enumerate(types))
    results = ", ".join(f"!argand.tensor<{t}>" for t in types)
    values = ", ".join(f"%x{i}" for i in range(len(types)))
    text = f"func.func @f({arguments}) -> ({results}) {{ return {values} : {results} }}"
    command = [BUILD / "bin/argand-compile", f"--target={target}", "-o", path]
    subprocess.run(command, input=text, text=True, check=True)
    return path


@pytest.fixture(scope="module")
def every_dtype(tmp_path_factory):
    types = [f"[A, B, C], {name}" for name in DTYPES.values()] + ["[], f64", "[N], i16"]
    return compile_identity(tmp_path_factory.mktemp("programs") / "every.argand", types)


@pytest.fixture(scope="module")
def vector(tmp_path_factory):
    return compile_identity(tmp_path_factory.mktemp("programs") / "vector.argand", ["[N], f32"])


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)], ids=str)
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("byte_order", "<>")
@pytest.mark.parametrize("shape", [(2, 3, 5), (3, 0, 2)], ids=str)
def test_files_as_numpy_writes_them(every_dtype, version, order, byte_order, shape):
    rng = np.random.default_rng(0)
    parts = rng.uniform(0, 100, (2, *shape))
    arrays = [
        parts[0] > 50
        if code == "?"
        else parts[0].astype(code.replace("V", "f")).view(code)
        if code[0] != "c"
        else (parts[0] + 1j * parts[1]).astype(code)
        for code in DTYPES
    ] + [np.array(-0.25), np.arange(shape[1], dtype="i2")]
    for i, array in enumerate(arrays):
        with open(f"in{i}.npy", "wb") as file:
            stored = array.astype(array.dtype.newbyteorder(byte_order), order=order)
            np.lib.format.write_array(file, stored, version)
    start(every_dtype, *(f"in{i}.npy" for i in range(len(arrays))), *outputs(len(arrays)))
    assert_written(arrays)


def forge(header, data=b""):
    header = header.encode()
    Path("x.npy").write_bytes(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data)


def test_headers_from_other_writers():
    compile_identity("p.argand", ["[N], bf16"])
    for header, data in [
        ("{'descr': '<V2', 'fortran_order': False, 'shape': (2,), }\n", b"abcd"),  # ml_dtypes
        ('{"shape":(2L,),"fortran_order":True,"descr":">V2"}', b"badc"),
    ]:
        forge(header, data)
        start("p.argand", "x.npy", "-o", "y.npy")
        assert np.load("y.npy").tobytes() == b"abcd"


@pytest.mark.parametrize(
    ("array", "message"),
    [
        ([None], "holds Python objects"),
        (np.zeros(2, [("a", "f4"), ("é", "f4")]), "holds a structured array"),
        (["text"], "has the dtype '<U4', which Argand lacks"),
        (np.zeros(2, "u2"), "has the dtype '<u2'"),
        (np.zeros(2, "M8[s]"), "has the dtype '<M8[s]'"),
        (np.zeros(2), "has dtype float64, but the program was compiled for float32"),
        (np.zeros((2, 2), "f4"), "has rank 2"),
    ],
)
def test_arrays_that_are_refused(vector, array, message):
    refused(message, vector, *files(np.asarray(array)), "-o", "y.npy")


def test_files_that_are_refused(vector):
    def check(message, name="x.npy"):
        refused(message, vector, name, "-o", "y.npy")

    template = "{'descr': '<f4', 'fortran_order': False, 'shape': %s}"
    for header, message in [
        (template % "(-1,)", "impossible shape [-1]"),
        (template % f"({2**62}, 0, {2**62})", "impossible shape"),
        (template % f"({2**40},)", "is cut short"),
        (template % "(1,)", "is too long"),
        (template % f"({2**64},)", "malformed header"),
        (template % "(2,), 'shape': (2,)", "malformed header"),
        (template % "(2,), 'more': 1", "malformed header"),
        (template % ("(" * 5000), "malformed header"),
        ("{'descr': '<f4', 'shape': (2,)}", "malformed header"),
        ("{'descr': '<f4", "malformed header"),
    ]:
        forge(header, bytes(8))
        check(message)
    for data, message in [
        (b"", "is empty"),
        (b"1.0, 2.0\n", "is not a .npy file"),
        (b"\x93NUMPY\4\0\0\0\0\0", "has .npy version 4.0"),
        (b"\x93NUMPY\2\0\xff\xff\xff\xff", "claims a header of 4294967295 bytes"),
    ]:
        Path("x.npy").write_bytes(data)
        check(message)
    np.savez("x.npz", np.zeros(2, "f4"))
    check("an .npz must be unzipped", "x.npz")
    check("No such file", "absent.npy")
    check("is a directory", ".")

    np.save("x.npy", np.zeros(2, "f4"))
    whole, rng = Path("x.npy").read_bytes(), random.Random(0)
    for length in range(1, len(whole)):
        Path("x.npy").write_bytes(whole[:length])
        check("is cut short")
    for position in range(whole.index(b"}")):
        Path("x.npy").write_bytes(
            whole[:position] + bytes([rng.randrange(200, 256)]) + whole[position + 1 :]
        )
        check("'x.npy' ")
    assert not Path("y.npy").exists()


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.gain = torch.nn.Parameter(randn(2), requires_grad=False)

    def forward(self, z, x, index, scale, shift):
        x.add_(shift)
        return z * self.gain * scale + x[index], z.conj().t(), x[1::2]


def example():
    return randn(3, 2), real(5), torch.tensor([4, 0]), -0.5, -3


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    dynamic_shapes = [{0: torch.export.Dim("B", max=100)}, None, None, None, DYNAMIC]
    path = tmp_path_factory.mktemp("programs") / "model.argand"
    argand.compile(Model(), (*example()[:4], 3), dynamic_shapes, ["x86-64", "sm_90"]).save(path)
    return path


def words(*changed):
    inputs = [x.numpy() if isinstance(x, torch.Tensor) else x for x in example()]
    return files(*inputs[: 5 - len(changed)], *changed)


SIMULATED_GPU = {"LD_LIBRARY_PATH": str(BUILD / "test/driver")}


@pytest.mark.parametrize("option", ["--threads=2", "--simulate", "--device=cuda:0"])
@pytest.mark.parametrize(
    "numbers", [(-0.5, -3), (np.array(-0.5), np.array(-3))], ids=["text", "npy"]
)
def test_weights_numbers_views_and_written_inputs(model, option, numbers):
    start(model, *words(*numbers), *outputs(3), "--final=x=out3.npy", option, **SIMULATED_GPU)
    inputs = example()
    for i, expected in enumerate([*Model()(*inputs), inputs[1]]):
        torch.testing.assert_close(torch.tensor(np.load(f"out{i}.npy")), expected.resolve_conj())
    assert np.array_equal(np.load("in1.npy"), example()[1])


def test_a_program_for_a_gpu_takes_one_by_itself():
    arguments = (*files(np.ones(2, "f4")), *outputs(1))
    compile_identity("p.argand", ["[N], f32"], "sm_80")
    assert " on sm_80: " in start("p.argand", *arguments, "--benchmark=1", **SIMULATED_GPU)
    assert_written([np.ones(2, "f4")])
    refused("has no code for the CPU; --simulate", "p.argand", *arguments, "--device=cpu")
    compile_identity("p.argand", ["[N], f32"], "sm_120")
    refused("compiled for sm_120, but GPU 0 is sm_90", "p.argand", *arguments, **SIMULATED_GPU)


@pytest.mark.parametrize("options", [[], ["--simulate"]], ids=str)
def test_a_failed_call_writes_nothing(model, options):
    Path("out0.npy").write_text("earlier")
    refused("x[index]", model, *words(np.array([5, 0]), 1, 1), *outputs(3), *options)
    assert Path("out0.npy").read_text() == "earlier"
    assert not Path("out1.npy").exists()


def test_describe(model):
    lines = start(model, "--describe").splitlines()
    assert lines[:-1] == [
        "targets: x86-64, sm_90",
        "inputs:",
        "  z: complex64[B, 2]",
        "  x: float32[5], written",
        "  index: int64[2]",
        "  scale: float64 number",
        "  shift: int64 number",
        "results:",
        "  result0: complex64[B, 2]",
        "  result1: complex64[2, B]",
        "  result2: float32[2], a view of x",
        "weights:",
        "  gain: complex64[2]",
        "constraints:",
    ]
    assert lines[-1].startswith("  B <= 100 (")


def test_benchmark(model):
    text = start(model, *words(), "--benchmark=7")
    pattern = r"7 calls on x86-64: median (.+) us, fastest (.+) us, slowest (.+) us\n"
    median, fastest, slowest = map(float, re.fullmatch(pattern, text).groups())
    assert 0 < fastest <= median <= slowest


def test_help_names_every_option():
    source = (ROOT / "tools/argand-run/Options.cpp").read_text()
    text = start("--help")
    assert all(option in text for option in re.findall(r'"(--?[a-z]+)"', source))


def test_wrong_command_lines(model, vector):
    whole = [model, *words(), *outputs(3)]
    for arguments, message in [
        ([], "no program was given; see --help"),
        ([*whole, "--fast"], "unknown option '--fast'"),
        ([*whole, "-o"], "-o needs a value"),
        ([*whole, "--threads", "0"], "--threads takes a positive integer, not '0'"),
        ([*whole, "--device=tpu"], "--device takes cpu, cuda or cuda:N"),
        ([*whole, "--final=x"], "--final takes NAME=FILE"),
        ([*whole, "--describe"], "--describe runs nothing"),
        ([*whole, "--simulate", "--benchmark"], "cannot go with --simulate"),
    ]:
        refused(message, *arguments, status=2)
    for arguments, message in [
        ([model, "in0.npy"], "takes 5 inputs (z, x, index, scale, shift), but the call has 1"),
        ([model, *words()], "has 3 results, so it needs as many -o, not 0"),
        ([model, *words(1.5), *outputs(3)], "'shift' must be an int64 or a .npy file"),
        ([vector, "1.5", *outputs(1)], "must be a .npy file"),
        ([*whole, "--final=z=z.npy"], "not an input that the program writes"),
        ([*whole, "--final=x=./out0.npy"], "is given for two outputs"),
        ([vector, "in1.npy", "-o", "absent/y.npy"], "cannot write 'absent/y.npy'"),
        ([vector, "in1.npy", *outputs(1), "--simulate"], "has no PTX to simulate"),
        (["in0.npy", "--describe"], "is not an Argand program"),
    ]:
        refused(message, *arguments)
