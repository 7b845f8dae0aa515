"""argand/runtime.h: saved programs, run and refitted through the shared library."""

import cmath
import ctypes as c
import os
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch

import argand
from checkout import BUILD, ROOT, run

np = pytest.importorskip("numpy")

import c_runtime as api  # noqa: E402
from c_runtime import Device, DType, Failure, tensor  # noqa: E402
from harness import DYNAMIC, randn, real  # noqa: E402


class Mixer(torch.nn.Module):
    def __init__(self, seed=0):
        super().__init__()
        self.gain = self.tied = torch.nn.Parameter(randn(4, seed=seed), requires_grad=False)
        self.spare = torch.nn.Parameter(real(2, seed=seed))
        self.register_buffer("rate", real(4, seed=seed), persistent=False)

    def forward(self, z, x, scale):
        table = torch.polar(torch.ones_like(self.rate), self.rate)
        mixed = z * self.gain * table * scale + self.tied + torch.tensor([1.0, 2.0, 3.0, 4.0])
        return mixed, z, self.gain, x.view(-1, 2).sum(1)

    def weights(self):
        state = self.state_dict() | {"rate": self.rate}
        return {name: x.numpy() for name, x in state.items()}


class Counter(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("calls", torch.zeros(()))

    def forward(self, x, index):
        self.calls.add_(1)
        return x.mul_(2)[index] + self.calls


def views(z):
    z.add_(1)
    return z.imag[:, 1:], z.conj().t(), z.conj().imag, z[::2], z.sum()


def inputs(batch=3, length=6):
    return randn(batch, 4).numpy(), real(length).numpy(), 0.5


def save(factory, model, example, dynamic_shapes):
    program = argand.compile(model, example, dynamic_shapes, ["cpu", "sm_80", "sm_90"])
    path = factory.mktemp("programs") / "model.argand"
    program.save(path)
    return path


@pytest.fixture(scope="module")
def mixer_path(tmp_path_factory):
    dynamic_shapes = [{0: torch.export.Dim("B")}, {0: DYNAMIC}, None]
    return save(tmp_path_factory, Mixer(), (randn(3, 4), real(6), 0.5), dynamic_shapes)


@pytest.fixture(scope="module")
def counter_path(tmp_path_factory):
    return save(tmp_path_factory, Counter(), (real(3), torch.tensor([0])), [{0: DYNAMIC}, None])


@pytest.fixture(scope="module")
def views_path(tmp_path_factory):
    return save(tmp_path_factory, views, (randn(3, 4),), [{0: DYNAMIC}])


@pytest.fixture
def mixer(mixer_path):
    with api.Program(BUILD, mixer_path) as program:
        yield program


@pytest.fixture
def counter(counter_path):
    with api.Program(BUILD, counter_path) as program:
        yield program


def assert_equals(results, model, z, x, scale):
    expected = model(torch.tensor(z.copy()), torch.tensor(x.copy()), scale)
    for ours, theirs in zip(results, expected, strict=True):
        torch.testing.assert_close(torch.tensor(ours), theirs.resolve_conj())


def refused(message):
    return pytest.raises(Failure, match=re.escape(message))


def test_a_host_need_not_link_what_old_processors_call_for_halves(tmp_path):
    path, half = tmp_path / "half.argand", torch.ones(3, dtype=torch.float16)
    argand.compile(lambda x: (x * 1.5).floor(), (half,), target="x86-64").save(path)
    script = (
        "import sys, numpy, c_runtime\n"
        "print(*c_runtime.Program(*sys.argv[1:])(numpy.array([1, 2, 5], 'float16')))"
    )
    printed = run(sys.executable, "-c", script, BUILD, path, cwd=Path(__file__).parent)
    assert printed == "[1. 3. 7.]\n"


def test_description(mixer):
    d = mixer.description

    def rows(infos, count):
        return [
            (b" ".join(i.names[: i.name_count]), i.dtype.bits, i.shape[: i.ndim], i.flags, i.viewed)
            for i in (info.contents for info in infos[:count])
        ]

    assert rows(d.inputs, d.input_count) == [
        (b"z", 64, [-1, 4], 0, -1),
        (b"x", 32, [-1], 0, -1),
        (b"scale", 64, [], api.SCALAR, -1),
    ]
    assert rows(d.results, d.result_count) == [
        (b"result0", 64, [-1, 4], 0, -1),
        (b"result1", 64, [-1, 4], 0, 0),
        (b"result2", 64, [4], 0, -1),
        (b"result3", 32, [-1], 0, -1),
    ]
    flags = {row[0]: row[3] for row in rows(d.weights, d.weight_count)}
    assert [flags.pop(name) for name in (b"gain tied", b"spare", b"rate")] == [
        0,
        api.UNUSED,
        api.TRANSIENT,
    ]
    assert list(flags.values()) == [api.LITERAL]

    symbols = {"B": 3, d.inputs[1].contents.sizes[0].decode(): 6}
    for info, result in zip(d.results[: d.result_count], mixer(*inputs()), strict=True):
        sizes = info.contents.sizes[: info.contents.ndim]
        assert tuple(eval(size, {}, symbols) for size in sizes) == result.shape
    rules = dict(zip(d.constraints[: d.constraint_count], d.sources, strict=False))
    assert any(b"% 2 == 0" in rule and b"x.view(-1, 2)" in rules[rule] for rule in rules)
    assert d.targets[: d.target_count] == [d.target, b"sm_80", b"sm_90"]
    assert d.device.type == api.CPU
    assert b"  z: complex64[B, 4]\n" in d.text


def test_a_program_that_is_only_described(mixer, mixer_path):
    with api.Program(BUILD, mixer_path, flags=1, device=Device(api.CUDA, 0)) as program:
        assert program.description.text == mixer.description.text
        assert program.description.target is None
        for use in (lambda: program(*inputs()), program.check, lambda: program.refit({})):
            with refused("ARGUMENT: the program was opened only to be described"):
                use()


@pytest.mark.parametrize("sizes", [(3, 6), (1, 2), (0, 2), (20_001, 64)])
@pytest.mark.parametrize("threads", [0, 1, 2**40])
def test_results_equal_eager(mixer, sizes, threads):
    assert_equals(mixer(*inputs(*sizes), threads=threads), Mixer(), *inputs(*sizes))
    mixer.check()


@pytest.mark.parametrize(
    "arrange",
    [np.asfortranarray, np.flip, lambda a: a[::2], lambda a: np.broadcast_to(a[:1], a.shape)],
)
def test_strides(mixer, arrange):
    z, x, scale = inputs(37, 40)
    z, x = arrange(z), arrange(x)
    assert_equals(mixer(z, x, scale), Mixer(), z, x, scale)


def test_byte_offset_null_strides_and_the_alignment_of_c(mixer):
    floats, x = real(25).numpy(), real(6).numpy()
    z = floats[1:].view(np.complex64).reshape(3, 4)
    described = tensor(z, data=floats.ctypes.data, byte_offset=4, strides=None)
    assert_equals(mixer(described, x, 0.5), Mixer(), z, x, 0.5)


def test_views_share_memory_and_results_outlive_the_program(mixer_path):
    z, x, scale = inputs()
    with api.Program(BUILD, mixer_path) as program:
        results = program.run(z, x, scale)
        program.refit(Mixer(1).weights())
    arrays = [api.view(result.contents.tensor) for result in results]
    assert [np.shares_memory(array, z) for array in arrays] == [False, True, False, False]
    assert_equals(arrays, Mixer(), z, x, scale)
    api.free(results)


@pytest.mark.parametrize("batch", [5, 0])
def test_views_of_a_written_input(views_path, batch):
    z = np.flip(randn(4, batch).numpy().T)
    expected = [x.resolve_conj().resolve_neg().numpy() for x in views(torch.tensor(z.copy()))]
    with api.Program(BUILD, views_path) as program:
        results = program.run(z)
        symbols = {program.description.inputs[0].contents.sizes[0].decode(): batch}
        for i, viewed in enumerate([0, -1, -1, 0, -1]):
            info, array = program.description.results[i].contents, api.view(results[i][0].tensor)
            np.testing.assert_allclose(array, expected[i], rtol=1e-5, strict=True)
            assert (info.viewed, info.dtype.bits) == (viewed, 8 * array.itemsize)
            assert np.shares_memory(array, z) == (viewed == 0 and batch > 0)
            assert tuple(eval(size, {}, symbols) for size in info.sizes[: info.ndim]) == array.shape
    api.free(results)


def test_an_input_that_is_returned_in_a_new_layout_and_an_int(tmp_path):
    path, x = tmp_path / "p.argand", real(2, 4).numpy()
    argand.compile(lambda x: (x.t_(), x.shape[0] - 9), (real(2, 3),), "auto").save(path)
    with api.Program(BUILD, path) as program:
        transposed, number = program(x)
        assert b"result0: float32[x_1, x_0], a view of x" in program.description.text
    assert np.array_equal(transposed, x.T)
    assert number.shape == (0, 0, 5)


class Arena:
    """An allocator that keeps account, and can fail."""

    def __init__(self, limit=None, shift=0):
        self.live, self.requests = {}, []

        def allocate(context, pointer):
            request = pointer.contents
            if len(self.requests) == limit:
                return None
            self.requests.append((request.result, request.shape[: request.ndim], request.bytes))
            assert (context, request.stream) == (11, 22)
            memory = np.full(request.bytes + 2 * request.alignment, 0x7F, np.uint8)
            address = memory.ctypes.data + -memory.ctypes.data % request.alignment + shift
            self.live[address] = memory
            return address

        def release(context, address, stream):
            assert (context, stream) == (11, 22)
            del self.live[address]

        self.options = dict(
            allocate=api.Allocate(allocate), release=api.Release(release), context=11, stream=22
        )


def test_allocator(mixer):
    arena = Arena()
    results = mixer.run(*inputs(), **arena.options)
    assert sorted(request for request in arena.requests if request[0] >= 0) == [
        (0, [3, 4], 96),
        (2, [4], 32),
        (3, [3], 12),
    ]
    assert any(result == -1 for result, *_ in arena.requests)
    assert set(arena.live) == {results[i].contents.tensor.data for i in (0, 2, 3)}
    api.free(results)
    assert not arena.live

    for limit in range(len(arena.requests)):
        failing = Arena(limit)
        with pytest.raises(Failure, match=r"SYSTEM: for a \w+ tensor .* allocator returned null"):
            mixer(*inputs(), **failing.options)
        assert not failing.live
    crooked = Arena(shift=8)
    with refused("address is not a multiple of 16"):
        mixer(*inputs(), **crooked.options)
    assert not crooked.live


def integers(*values):
    return (c.c_int64 * len(values))(*values)


BAD_TENSORS = [
    (dict(data=None), "ARGUMENT: argument 'z' has null data"),
    (dict(shape=None), "has a null shape"),
    (dict(ndim=-1), "impossible rank -1"),
    (dict(ndim=2**30), "impossible rank"),
    (dict(ndim=1), "SHAPE: argument 'z' has rank 1"),
    (dict(shape=integers(3, 2)), "SHAPE: argument 'z' has size 2 on axis 1"),
    (dict(shape=integers(-3, 4)), "impossible shape [-3, 4]"),
    (dict(shape=integers(2**62, 4)), "impossible shape"),
    (dict(strides=integers(-(2**63), 1)), "impossible strides"),
    (dict(byte_offset=2**64 - 8), "impossible byte_offset"),
    (dict(byte_offset=2), "is misaligned"),
    (dict(dtype=DType(5, 64, 2)), "2 lanes"),
    (dict(dtype=DType(1, 64, 1)), "DLPack code 1 and 64 bits"),
    (dict(dtype=DType(2, 32, 1)), "has dtype float32, but the program was compiled for complex64"),
    (dict(device=Device(api.CUDA, 0)), "is on cuda:0, but it must be on cpu"),
    (dict(device=Device(99, 0)), "DLPack type 99"),
]


@pytest.mark.parametrize(("changes", "message"), BAD_TENSORS, ids=[m for _, m in BAD_TENSORS])
def test_bad_tensors(mixer, changes, message):
    z, x, scale = inputs()
    with refused(message):
        mixer(tensor(z, **changes), x, scale)


def test_bad_calls(mixer, mixer_path):
    library, handle, path = mixer.library, mixer.handle, os.fsencode(mixer_path)
    results, out = (c.c_void_p * 4)(1, 2, 3, 4), c.c_void_p(1)
    newer = (c.c_size_t * 8)(64)
    arrays = [tensor(x) for x in inputs()]
    tensors = (api.Tensor * 3)(*arrays)
    for call, message in [
        (lambda: library.argandLoad(None, None, c.byref(out)), "ARGUMENT: 'path' is null"),
        (lambda: library.argandLoad(path, None, None), "'program' is null"),
        (lambda: library.argandDescribe(None, c.byref(out)), "'program' is null"),
        (lambda: library.argandDescribe(handle, None), "'description' is null"),
        (lambda: library.argandCheck(None, None), "'program' is null"),
        (lambda: library.argandRun(None, tensors, 3, results, 4, None), "'program' is null"),
        (lambda: library.argandRun(handle, None, 3, results, 4, None), "'inputs' is null"),
        (lambda: library.argandRun(handle, tensors, 3, None, 4, None), "'results' is null"),
        (lambda: library.argandRun(handle, tensors, 3, results, 3, None), "has 4 results"),
        (lambda: library.argandRefit(None, None, None, 0, None), "'program' is null"),
        (lambda: library.argandRefit(handle, None, tensors, 1, None), "'names' is null"),
        (lambda: library.argandRefit(handle, results, None, 1, None), "'tensors' is null"),
        (lambda: library.argandRefit(handle, results, tensors, 1, None), "name 0 is null"),
        (lambda: mixer(*inputs()[:2]), "takes 3 inputs (z, x, scale), but the call has 2"),
        (lambda: mixer(*inputs(3, 5)), "SHAPE: argument 'x' has size 5 on axis 0"),
        (lambda: mixer(*inputs(), size=0), "structSize 0"),
        (lambda: mixer(*inputs(), release=api.Release(print)), "no 'allocate'"),
        (lambda: mixer.refit({}, flags=2), "UNSUPPORTED: the options set flags 2"),
        (lambda: api.Program(BUILD, mixer_path, device=Device(4, 0)), "cannot be loaded on"),
        (lambda: api.Program(BUILD, mixer_path.with_name("absent")), "SYSTEM: cannot read"),
        (lambda: api.Program(BUILD, __file__), "FORMAT: "),
    ]:
        with refused(message):
            call()
    assert not out and not any(results)
    library.argandFree(None)
    assert library.argandGetInterfaceVersion() == 1

    library.argandRun(handle, tensors, 3, results, 4, newer)
    api.free(c.cast(result, c.POINTER(api.Managed)) for result in results)
    newer[7] = 1
    with refused("UNSUPPORTED: the options set a field that is newer than this library"):
        library.argandRun(handle, tensors, 3, results, 4, newer)


def test_each_thread_has_its_own_message(mixer):
    with refused("takes 3 inputs"):
        mixer()
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(mixer.library.argandGetLastError).result() == b""
        assert "structSize" in str(pool.submit(mixer, size=1).exception())
    assert b"takes 3 inputs" in mixer.library.argandGetLastError()


def test_refit_copies_the_weights_and_a_table_follows(mixer):
    weights = {name: np.repeat(x, 2)[::2] for name, x in Mixer(1).weights().items()}
    mixer.refit(weights)
    for array in weights.values():
        array[:] = 0
    assert_equals(mixer(*inputs()), Mixer(1), *inputs())

    model = Mixer(2)
    model.rate = Mixer(1).rate
    mixer.refit({"tied": model.gain.numpy()})
    assert_equals(mixer(*inputs()), model, *inputs())
    mixer.refit({"rate": Mixer(2).rate.numpy()}, flags=1)
    assert_equals(mixer(*inputs()), Mixer(2), *inputs())


def test_a_refused_refit_changes_nothing(mixer):
    new = Mixer(1).weights()
    infos = [info.contents for info in mixer.description.weights[: mixer.description.weight_count]]
    literal = next(info.name.decode() for info in infos if info.flags & api.LITERAL)
    for weights, message in [
        ({"rate": new["rate"]}, "the new weights lack 'gain'"),
        (new | {"gian": new["gain"]}, "the program has no weight 'gian'"),
        (new | {literal: new["rate"]}, f"'{literal}' is a literal"),
        (new | {"tied": -new["gain"]}, "weights 'gain' and 'tied' are tied"),
        (new | {"rate": new["rate"][:3]}, "weight 'rate' has shape [3], but"),
        (new | {"spare": new["gain"][:2]}, "weight 'spare' has dtype complex64, but"),
        (new | {"rate": tensor(new["rate"], data=None)}, "weight 'rate' has null data"),
        ([*new.items(), ("rate", new["rate"])], "weight 'rate' is given twice"),
    ]:
        with refused(f"REFIT: {message}"):
            mixer.refit(weights)
        assert_equals(mixer(*inputs()), Mixer(), *inputs())


def test_python_takes_and_refuses_the_same_weights(mixer, mixer_path):
    program, new = argand.load(mixer_path), Mixer(1).weights()
    for weights in [new, {"tied": new["gain"]}, {"gain": new["gain"], "rate": new["rate"]}]:
        mixer.refit(weights)
        program.refit({name: torch.from_numpy(x) for name, x in weights.items()})
    for weights in [
        {"rate": new["rate"], "spare": new["spare"]},
        new | {"gian": new["gain"]},
        new | {"tied": -new["gain"]},
        new | {"rate": new["rate"][:3]},
        new | {"rate": new["rate"].astype(np.float64)},
        new | {"spare": new["rate"]},
        new | {"spare": new["gain"][:2]},
    ]:
        with refused("REFIT: "):
            mixer.refit(weights)
        with pytest.raises(argand.RefitError):
            program.refit({name: torch.from_numpy(x) for name, x in weights.items()})


def test_calls_during_refits_see_the_old_weights_or_the_new(mixer):
    arguments, versions, answers = inputs(4001), [Mixer(i).weights() for i in range(2)], []

    def call():
        return b"".join(array.tobytes() for array in mixer(*arguments))

    for weights in versions:
        mixer.refit(weights)
        answers.append(call())
    done = threading.Event()

    def refit():
        while not done.is_set():
            for weights in versions:
                mixer.refit(weights)

    with ThreadPoolExecutor(4) as pool:
        refitting = pool.submit(refit)
        try:
            assert all(pool.map(lambda _: call() in answers, range(200)))
        finally:
            done.set()
        refitting.result()


def test_written_inputs_and_errors_in_data(counter):
    assert counter.description.inputs[0].contents.flags == api.WRITTEN
    x = np.float32([1, 9, 2, 9, 3])
    with pytest.raises(Failure, match=r"DATA: .*3"):
        counter(x[::2], np.int64([3]))
    with refused("ARGUMENT: argument 'x' is written, but several of its elements"):
        counter(np.broadcast_to(x[:1], 3), np.int64([0]))
    assert counter(x[::2], np.int64([2]))[0].tolist() == [7]
    assert x.tolist() == [2, 9, 4, 9, 6]


def test_calls_that_write_a_weight_take_turns(counter):
    def call(_):
        return counter(np.zeros(50_000, np.float32), np.int64([0]))[0].item()

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(call, range(200))) == list(range(1, 201))
    counter.refit({"calls": np.float32(10)})
    assert call(None) == 11


def test_on_a_simulated_gpu(mixer_path, counter_path, views_path):
    script = Path(__file__).with_name("c_on_gpu.py")
    environment = os.environ | {"LD_LIBRARY_PATH": str(BUILD / "test/driver")}
    paths = (BUILD, mixer_path, counter_path, views_path)
    assert run(sys.executable, script, *paths, env=environment) == "passed\n"


def test_an_installed_copy_finds_openblas_with_no_python(tmp_path):
    run("cmake", "--install", BUILD, "--component", "Runtime", "--prefix", tmp_path / "installed")
    prefix = (tmp_path / "installed").rename(tmp_path / "moved")
    a, b = randn(20, 20) + 9 * torch.eye(20), randn(20, 3)
    argand.compile(torch.linalg.solve, (a, b)).save(tmp_path / "solve.argand")
    np.save(tmp_path / "a.npy", a.numpy())
    np.save(tmp_path / "b.npy", b.numpy())
    command = [prefix / "bin/argand-run", "solve.argand", "a.npy", "b.npy", "-o", "x.npy"]
    run(*command, cwd=tmp_path, env={})
    torch.testing.assert_close(torch.from_numpy(np.load(tmp_path / "x.npy")), a.inverse() @ b)

    (library,) = prefix.rglob("libargand_runtime.so.1")
    assert "runpath: [$ORIGIN]" in run("readelf", "--dynamic", library)
    library.with_name("libargand_openblas.so").unlink()
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env={})
    assert done.returncode == 1
    assert re.search("needs OpenBLAS: libargand_openblas.so.*scipy-openblas32", done.stderr)


def test_the_manuals_example_against_an_installed_copy(tmp_path):
    example, prefix, build = ROOT / "docs/examples/c", tmp_path / "moved", tmp_path / "build"
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "installed")
    (tmp_path / "installed").rename(prefix)
    flags = "-std=c99 -Wall -Wextra -Wstrict-prototypes -pedantic-errors -Werror"
    run(
        *("cmake", "-S", example, "-B", build, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}"),
        *(f"-DCMAKE_C_FLAGS={flags}", "-DCMAKE_NO_SYSTEM_FROM_IMPORTED=ON"),
    )
    run("cmake", "--build", build)
    assert not re.search("MLIR|LLVM", (build / "CMakeCache.txt").read_text())

    alone = dict(cwd=tmp_path, env={})
    source = example.parent / "rotate.mlir"
    run(prefix / "bin/argand-compile", source, "-o", "rotate.argand", **alone)
    printed = [complex(line.replace("i", "j")) for line in run(build / "rotate", **alone).split()]
    expected = [z * cmath.rect(1, i % 3 / 4) for i, z in enumerate([1, 1, 1, 1j, 2j, 3j])]
    assert printed == pytest.approx(expected, abs=1e-4)

    system = {"libc", "libm", "libgcc_s", "libstdc++", "libgomp", "linux-vdso", "ld-linux-x86-64"}
    for file, own in [
        (build / "rotate", {"libargand_runtime"}),
        (prefix / "bin/argand-run", set()),
    ]:
        assert set(re.findall(r"([\w+-]+)\.so", run("ldd", file))) - system == own

    (library,) = prefix.rglob("libargand_runtime.so.1")
    assert "[libargand_runtime.so.1]" in run("readelf", "--dynamic", library)
    symbols = run("nm", "--dynamic", "--defined-only", "--just-symbols", library).split()
    declared = re.findall(r"(argand\w+)\(", (prefix / "include/argand/runtime.h").read_text())
    declared += re.findall(
        r"_mlir_ciface_\w+(?=[,;])", (prefix / "include/argand/linalg.h").read_text()
    )
    assert {symbol.split("@")[0] for symbol in symbols} - {"ARGAND_1"} == set(declared)
