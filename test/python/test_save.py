"""`save` and `load`: what a file keeps, and what becomes of one that is damaged."""

import collections
import dataclasses
import enum
import functools
import inspect
import json
import math
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import torch
from torch.utils import _pytree as pytree

import argand
import version1
from argand import Error, FormatError, ShapeError, _native, package
from compiled_workloads import compiled, each_workload
from equality import assert_equals_eager
from harness import DYNAMIC, check, compile, randn, real, run
from version1 import Frame, Mixer
from workloads import WORKLOADS


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model é.argand"


def reload(program, path):
    program.save(path)
    return argand.load(path)


def python(code, *arguments):
    folder = {"PYTHONPATH": os.pathsep.join([str(Path(__file__).parent), *sys.path])}
    command = [sys.executable, "-c", inspect.cleandoc(code), *map(str, arguments)]
    return subprocess.run(command, env=os.environ | folder, capture_output=True, text=True)


def bits(result):
    def of(x):
        return x.dtype, x.shape, x.flatten().view(torch.uint8).numpy().tobytes()

    return pytree.tree_map_only(torch.Tensor, of, result)


def refusal(program, *args, **kwargs):
    with pytest.raises(Error) as caught:
        program(*args, **kwargs)
    return type(caught.value), str(caught.value)


@pytest.mark.numeric
@each_workload
def test_a_workload_gives_the_same_bits(name, path):
    case, program = WORKLOADS[name], compiled(name)
    loaded = reload(program, path)
    assert (loaded.constraints, loaded.kernels) == (program.constraints, program.kernels)
    for sizes in [case.example, case.others[0]]:
        inputs = case.inputs(sizes)
        for old, new in zip(run(program, inputs), run(loaded, inputs), strict=True):
            assert bits(new.outputs) == bits(old.outputs)


def test_the_version_1_file_opens():
    program, model = argand.load(version1.PATH), Mixer()
    assert repr(program) == "<argand.Program(frame.signal, scale) for x86-64, sm_80>"
    assert program.constraints == ["frame_signal_0 % 2 == 0"]
    assert "argand.kernel" in program.mlir("fused")
    for _ in range(2):
        for n in (0, 2, 38):
            inputs, fn = (Frame(randn(n), "audio"),), functools.partial(model, scale=-3.0)
            assert_equals_eager(fn, inputs, program(*inputs, scale=-3.0))
            assert_equals_eager(fn, inputs, argand.simulate(program, *inputs, scale=-3.0).outputs)
        model = Mixer(start=7)
        program.refit(model, verify=True)
    with pytest.raises(ShapeError, match=r"size 5 on axis 0.*\(version1\.py:\d+: pairs = "):
        program(Frame(randn(5), "audio"), scale=1.0)


def test_a_new_process_loads_refits_and_runs(path):
    example = (Frame(randn(4), "audio"),)
    compile(Mixer(), example, [[{0: DYNAMIC}, None]], ["cpu", "sm_90"]).save(path)
    code = """
        import sys, torch, argand
        before = set(sys.modules)
        program = argand.load(sys.argv[1])
        assert program({"signal": torch.ones(2) * 1j, "label": "audio"})["n"] == 1
        assert set(sys.modules) == before, set(sys.modules) - before

        from equality import assert_equals_eager
        from version1 import Frame, Mixer
        model = Mixer(start=5)
        program.refit(model, verify=True)
        for n in (2, 10, 66):
            inputs = (Frame(torch.randn(n, dtype=torch.complex64), "audio"),)
            assert_equals_eager(model, inputs, program(*inputs))
            assert_equals_eager(model, inputs, argand.simulate(program, *inputs).outputs)
    """
    outcome = python(code, path)
    assert outcome.returncode == 0, outcome.stderr


Pair = collections.namedtuple("Pair", "left right")


class Mode(enum.Enum):
    FAST = 1
    SLOW = 2


@dataclasses.dataclass
class Options:
    gain: torch.Tensor
    mask: torch.Tensor | None = None


@dataclasses.dataclass
class Answer(collections.OrderedDict):
    """Like the `ModelOutput` of transformers."""

    logits: torch.Tensor = None
    loss: torch.Tensor = None

    def __post_init__(self):
        self.update((name, x) for name, x in vars(self).items() if x is not None)


torch.export.register_dataclass(Options)
pytree.register_pytree_node(
    Answer,
    lambda answer: (list(answer.values()), list(answer)),
    lambda items, keys: Answer(**dict(zip(keys, items, strict=True))),
)

CONSTANTS = (None, True, 2**70, -0.0, math.inf, 1j, "é\ud800", b"\0\xff", torch.complex128)


def nested(batch, pair, options, /, mode, *rest, turn, n=3, unused=print, **more):
    z = batch[1, "a"] * batch[Mode.FAST][0] * options.gain * turn + pair.right + more["k"][:n].sum()
    return collections.OrderedDict(
        pair=Pair(z, mode),
        largest=z.real.max(1),
        options=Options(z * rest[0]),
        answer=Answer(z.abs()),
        numbers={2.5: z.shape, None: len(z) - n, torch.device("cpu"): (turn * 2, n > 2)},
        constants=CONSTANTS,
        others=[collections.deque([z], 3), collections.defaultdict(list, z=z), torch.Size([1]), ()],
    )


def nested_call(rows, n=2):
    batch = {(1, "a"): randn(rows, 3), Mode.FAST: [real(3), None]}
    args = batch, Pair("x", randn(3, seed=1)), Options(real(3, seed=2)), Mode.SLOW, 0.5 * rows
    return args, {"turn": rows * 1j, "n": n, "k": real(6)}


@pytest.fixture(scope="module")
def nested_program():
    args, kwargs = nested_call(4)
    shapes = {"batch": {(1, "a"): {0: DYNAMIC}}, "n": DYNAMIC}
    return compile(nested, args, shapes, ["cpu", "sm_80"], example_kwargs=kwargs)


def test_nesting_keywords_constants_and_numbers(nested_program, path):
    loaded = reload(reload(nested_program, path), path)
    for args, kwargs in (nested_call(4), nested_call(1, -5), nested_call(9, 4)):
        got = loaded(*args, **kwargs)
        assert repr(got) == repr(nested_program(*args, **kwargs))
        assert pytree.tree_structure(got) == pytree.tree_structure(nested(*args, **kwargs))


def test_what_a_program_shows(nested_program, path):
    loaded = reload(nested_program, path)
    for view in ("constraints", "kernels", "ptx"):
        assert getattr(loaded, view) == getattr(nested_program, view)
    assert repr(loaded) == repr(nested_program)
    folder = os.path.dirname(__file__) + os.sep
    assert folder.encode() not in path.read_bytes()
    for stage in ("input", "real", "fused"):
        assert loaded.mlir(stage) == nested_program.mlir(stage)
        located = nested_program.mlir(stage, locations=True)
        assert loaded.mlir(stage, locations=True) == located.replace(folder, "") != located


def test_error_messages(nested_program, path):
    loaded = reload(nested_program, path)
    (batch, pair, options, mode, scale), kwargs = nested_call(4)
    for args, changes in [
        ((batch, pair, options), {}),
        ((batch, tuple(pair), options, mode, scale), {}),
        ((batch, pair, {"gain": options.gain}, mode, scale), {}),
        ((batch, pair, options, Mode.FAST, scale), {}),
        ((batch, pair, options, mode, 1), {}),
        ((batch, pair._replace(left="y"), options, mode, scale), {}),
        ((batch, pair._replace(right=randn(4)), options, mode, scale), {}),
        ((batch, pair, options, mode, scale), {"unused": 1}),
        ((batch, pair, options, mode, scale), {"k": randn(6)}),
    ]:
        keywords = kwargs | changes
        assert refusal(loaded, *args, **keywords) == refusal(nested_program, *args, **keywords)

    lookup = compile(lambda z, i: z[i], (randn(3), torch.tensor([0])), "auto")
    inputs = randn(3), torch.tensor([1, 7])
    assert refusal(reload(lookup, path), *inputs) == refusal(lookup, *inputs)


def rewrite(path, change):
    """Saves a file again, with valid checksums, after `change` has edited its attachments."""
    contents, weights = package.read(path)
    attachments = dict(contents.origin)
    change(attachments)
    package.write(path, dataclasses.replace(contents, origin=attachments), weights)


def test_classes_that_the_process_lacks_are_stood_in_for(nested_program, path):
    def move(attachments):
        attachments["python"] = attachments["python"].replace(b"test_save:", b"wave:")

    nested_program.save(path)
    rewrite(path, move)
    modules, loaded = set(sys.modules), argand.load(path)
    assert set(sys.modules) == modules
    args, kwargs = nested_call(5)
    batch, pair, options, _, scale = args
    expected = nested_program(*args, **kwargs)
    for call in (args, (batch, tuple(pair), {"gain": options.gain}, "SLOW", scale)):
        got = loaded(*call, **kwargs)
        assert type(got["pair"]).__name__ == "Pair"
        assert bits(got["pair"]._asdict()) == {"left": bits(expected["pair"].left), "right": "SLOW"}
        assert bits(vars(got["options"])) == bits(vars(expected["options"]))
        answer = got["answer"]
        assert answer.logits is answer["logits"] is answer[0]
        assert (bits(answer.logits), answer.loss) == (bits(expected["answer"].logits), None)
    for wrong in ({"loss": options.gain}, Options(options.gain, real(3)), options.gain):
        with pytest.raises(Error, match="compiled for arguments"):
            loaded(batch, pair, wrong, Mode.SLOW, scale, **kwargs)
    with pytest.raises(Error, match=r"'mode' is <Mode\.FAST"):
        loaded(batch, pair, options, Mode.FAST, scale, **kwargs)


def test_what_a_file_cannot_hold_is_refused(path):
    program = compile(lambda z: collections.defaultdict(lambda: 0, z=z), (randn(2),))
    with pytest.raises(argand.UnsupportedError, match=r"<lambda>.* a file cannot"):
        program.save(path)
    assert not path.exists()


def test_a_file_without_attachments_takes_flat_inputs(path):
    def fn(pair, n, gain):
        return {"a": pair[0] * gain, "b": pair[1][:n] * torch.tensor(2.0)}

    compile(fn, ([randn(3), randn(4)], 2, 0.5), "auto").save(path)
    rewrite(path, dict.clear)
    program, z, w = argand.load(path), randn(5), randn(6)
    expected = bits(tuple(fn([z, w], 3, 2.0).values()))
    assert bits(program(z, w, 3, 2.0)) == expected
    assert bits(reload(program, path)(z, gain=2.0, n=3, pair_1_=w)) == expected
    with pytest.raises(Error, match="holds no IR"):
        program.mlir()


def spoiled(data):
    """Each way to drop one part of some JSON, or to put something else in its place."""
    yield from (other for other in (None, -1, "?", [], {"?": 0}) if other != data)
    if isinstance(data, dict):
        for key in data:
            yield {name: x for name, x in data.items() if name != key}
            yield from (data | {key: x} for x in spoiled(data[key]))
    elif isinstance(data, list):
        for i in range(len(data)):
            yield data[:i] + data[i + 1 :]
            yield from ([*data[:i], x, *data[i + 1 :]] for x in spoiled(data[i]))


def test_a_malformed_attachment(monkeypatch):
    stock, texts = _native.load_package, {}

    def load_package(*arguments):
        *parts, attachments = stock(*arguments)
        return *parts, attachments | texts

    good = json.loads(package.read(version1.PATH)[0].origin["python"])
    monkeypatch.setattr(_native, "load_package", load_package)
    for texts[b"python"] in (b"", b"\xff", b"{}", b"[" * 100_000):
        with pytest.raises(FormatError, match=r"version1\.argand' is malformed"):
            argand.load(version1.PATH)
    refused, changes = 0, list(spoiled(good))
    for data in changes:
        texts[b"python"] = json.dumps(data).encode()
        try:
            program = argand.load(version1.PATH)
        except FormatError:
            refused += 1
            continue
        # Some changes describe another model, which may refuse this call.
        try:
            assert program(Frame(randn(2), "audio"), scale=1.0)
        except Error as error:
            assert "argument" in str(error)
    assert refused > len(changes) / 2


def test_every_cut_and_every_changed_byte(path):
    model = torch.nn.PReLU(3)
    compile(model, (real(2, 3),), target="sm_80").save(path)
    rewrite(path, lambda attachments: [attachments.pop(x) for x in list(attachments) if "/" in x])
    whole = path.read_bytes()

    def is_refused():
        try:
            argand.load(path)
        except FormatError:
            return True
        return False

    with path.open("r+b", buffering=0) as file:
        for i, byte in enumerate(whole):
            os.pwrite(file.fileno(), bytes([byte ^ (1 << i % 8)]), i)
            assert is_refused(), f"byte {i} was changed"
            os.pwrite(file.fileno(), bytes([byte]), i)
        assert not is_refused()
        for length in range(len(whole) + 1, -1, -1):
            file.truncate(length)
            assert is_refused() == (length != len(whole)), f"the file has {length} bytes"


def test_a_newer_version(path):
    whole = version1.PATH.read_bytes()
    path.write_bytes(whole[:8] + (1000).to_bytes(8, "little") + whole[16:])
    with pytest.raises(FormatError, match=r"version 1000.*newer release"):
        argand.load(path)


def test_paths_that_cannot_be_used(tmp_path):
    program = argand.load(os.fsencode(version1.PATH))
    for action in (argand.load, program.save):
        for wrong, reason in ((tmp_path / "no" / "file", "No such file"), (tmp_path, "directory")):
            with pytest.raises(OSError, match=reason) as caught:
                action(wrong)
            assert isinstance(caught.value, Error)
        with pytest.raises(Error, match="must be a str or a Path, not int"):
            action(3)


def test_a_full_disk_or_a_kill_leaves_the_earlier_file_whole(path):
    """At the limit on a file's size a write fails, or the process is killed in the middle of it."""
    path.write_bytes(earlier := version1.PATH.read_bytes())
    code = """
        import os, resource, signal, sys, argand, version1
        program = argand.load(sys.argv[1])
        program.refit(version1.Mixer(start=9))
        size = os.path.getsize(sys.argv[1])
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for limit in (0, 20, size - 1, size // 2):
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, size))
            try:
                program.save(sys.argv[1])
            except argand.FileError as error:
                print(error, os.listdir(os.path.dirname(sys.argv[1])), flush=True)
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        program.save(sys.argv[1])
    """
    outcome = python(code, path)
    assert outcome.returncode == -signal.SIGXFSZ, outcome.stderr
    assert outcome.stdout == f"cannot write '{path}': File too large {[path.name]}\n" * 4
    assert path.read_bytes() == earlier


class Accumulator(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("total", randn(3))
        self.register_buffer("none", randn(0, 2))
        self.step = randn(3, 2, seed=1)[:, 0].conj()

    def forward(self):
        self.total += self.step + self.none.sum()
        return self.total * torch.tensor([1, 2, 1j])


@pytest.mark.numeric("cpu")
def test_weights_are_saved_as_they_are_then(path):
    model, twin = Accumulator(), Accumulator()
    program = compile(model, target=["cpu", "sm_80"])
    torch.testing.assert_close(program(), twin())
    with torch.inference_mode():
        loaded = reload(program, path)
    torch.testing.assert_close(loaded(), twin())
    torch.testing.assert_close(argand.simulate(loaded).outputs, twin())
    torch.testing.assert_close(reload(loaded, path)(), twin())
    torch.testing.assert_close(model.total, randn(3) + model.step)


@pytest.mark.numeric
def test_writes_and_aliases(path):
    def fn(state, step):
        state.mul_(0.5j).real.add_(step)
        return state[1:]

    loaded = reload(compile(fn, (randn(3), real(3)), "auto"), path)
    check(loaded, fn, (randn(7), real(7)))
    state = randn(4)
    assert loaded(state, real(4)).data_ptr() == state[1:].data_ptr()


def test_a_weight_that_has_since_changed_is_not_saved(path):
    model = torch.nn.PReLU(3)
    program = compile(model, (real(2, 3),))
    model.half()
    with pytest.raises(Error, match=r"weight 'weight' has dtype torch\.float16"):
        program.save(path)


def test_a_model_that_changes_during_a_save_leaves_a_whole_file(tmp_path):
    model = torch.nn.LayerNorm(1 << 20)
    program = argand.compile(model, (real(1 << 20),))
    done = threading.Event()

    def train():
        while not done.is_set():
            model.weight.data.add_(1)

    trainer = threading.Thread(target=train)
    trainer.start()
    try:
        for _ in range(5):
            program.save(tmp_path / "p.argand")
            assert argand.load(tmp_path / "p.argand").kernels == program.kernels
    finally:
        done.set()
        trainer.join()
