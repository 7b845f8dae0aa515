"""`refit`: which weights follow, what is refused, and what `verify` finds."""

import copy
import random
import threading
import types

import pytest
import torch
from torch.export import Dim

import argand
from argand import RefitError
from argand.sampling import Sampler
from harness import DYNAMIC, check, compile, randn, real


class Model(torch.nn.Module):
    def __init__(self, seed=0, power=2):
        super().__init__()
        seeds = iter(range(100 * seed, 100 * seed + 100))

        def new():
            return randn(3, seed=next(seeds))

        self.tied = self.weight = torch.nn.Parameter(new())
        self.unused = torch.nn.Parameter(new())
        self.register_buffer("first", new() if seed else torch.ones(3) * 1j)
        self.register_buffer("second", new() if seed else torch.ones(3) * 1j)
        self.register_buffer("rate", new().real.clone())
        self.register_buffer("table", new(), persistent=False)
        self.register_buffer("codes", torch.zeros(2, dtype=torch.float8_e5m2))
        self.plain, self.power = new().conj(), power

    def forward(self, z):
        angle = torch.arange(z.shape[0])[:, None] * self.rate
        turned = z * torch.polar(torch.ones_like(angle), angle) * self.weight + self.tied
        mixed = turned * self.first - self.second * (self.rate * self.rate[0].item())
        return (mixed * self.table + self.plain) * torch.tensor([1, 2, 1j]) * self.power


def rows(n):
    return (randn(n, 3),)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("refit") / "model.argand"
    compile(Model(), rows(4), [{0: Dim("B")}]).save(path)
    return path


@pytest.fixture
def program(saved):
    return argand.load(saved)


def spoil(model):
    for x in (*model.parameters(), *model.buffers(), model.plain):
        x.data.zero_()


@pytest.mark.numeric
@pytest.mark.parametrize("origin", ["module", "exported", "file"])
def test_every_weight_follows_a_module_and_is_a_copy(origin, saved):
    old, new, shapes = Model(), Model(1), ({0: Dim("B")},)
    if origin == "exported":
        program = compile(torch.export.export(old, rows(4), dynamic_shapes=shapes))
    else:
        program = compile(old, rows(4), shapes) if origin == "module" else argand.load(saved)
    constraints = program.constraints
    program.refit(new, verify=True)
    for model, seed in ((old, 0), (new, 1)):
        assert torch.equal(model(*rows(2)), Model(seed)(*rows(2)))
        spoil(model)
    for n in (1, 7):
        check(program, Model(1), rows(n))
    assert program.constraints == constraints


@pytest.mark.numeric
def test_a_state_dict_leaves_the_rest(program):
    old, new = Model(), Model(1)
    expected = Model()
    expected.load_state_dict(new.state_dict())
    for subject in (compile(old, rows(2)), program):
        subject.refit(new.state_dict())
        spoil(old)
        check(subject, expected, rows(2))

    # One of the tied names is enough, what is unused may go, and what is not persistent may come.
    names = ("tied", "first", "second", "rate", "table", "plain")
    program.refit({name: getattr(Model(2), name) for name in names})
    check(program, Model(2), rows(2))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"first": ...}, "'first' is missing"),
        ({"tied": ..., "weight": ...}, "'tied' is missing"),
        ({"frist": randn(3), "first": ...}, "'first' is missing\n  'frist' is unknown"),
        ({"constant_0": randn(3), 3: 4}, "'constant_0' is unknown\n  3 is unknown"),
        ({"second": randn(1)}, r"'second' has shape \[1\], but the program was compiled for \[3\]"),
        ({"unused": randn(4)}, r"'unused' has shape \[4\]"),
        ({"second": real(3)}, r"'second' has dtype torch\.float32, but .* torch\.complex64"),
        ({"second": [1, 2, 3]}, "'second' must be a tensor, not list"),
        ({"second": randn(3).to("meta")}, "'second' is on device meta"),
        ({"second": randn(3).to_sparse()}, "'second' has layout"),
        ({"weight": randn(3)}, "'tied' and 'weight' are tied in the program, but their values"),
        ({f"extra{i}": 0 for i in range(30)}, r"\(20 more\)\n  'extra29' is unknown$"),
    ],
)
def test_what_does_not_fit_changes_nothing(program, changes, message):
    before = program(*rows(2))
    state = {k: x for k, x in (Model(1).state_dict() | changes).items() if x is not ...}
    with pytest.raises(RefitError, match=message):
        program.refit(state)
    assert torch.equal(program(*rows(2)), before)


def test_other_refusals(program):
    lacking, larger = Model(), Model()
    del lacking.table
    larger.more = torch.nn.PReLU()
    for source, message in [
        (lacking, "'table' is missing"),
        (larger, r"'more\.weight' is unknown"),
        ("model.pt", "a module or a state dict, not str"),
    ]:
        with pytest.raises(RefitError, match=message):
            program.refit(source)
    with pytest.raises(RefitError, match="needs the module"):
        program.refit(Model().state_dict(), verify=True)
    model = Model()
    with pytest.raises(RefitError, match="no named weights"):
        compile(lambda z: z * model.weight, rows(2)).refit(model)


def test_tied_copies_may_hold_nan(program):
    value = torch.tensor([1, torch.nan, 2j])
    program.refit(Model().state_dict() | {"weight": value, "tied": value.conj().clone().conj()})
    assert program(*rows(1)).isnan().tolist() == [[False, True, False]]


def test_a_weights_value_is_never_compiled_in():
    class Branching(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("n", torch.tensor(2))

        def forward(self, z):
            return z * 2 if self.n > 1 else z

        def head(self, z):
            return z[: int(self.n)]

    with pytest.raises(argand.UnsupportedError):
        compile(Branching(), rows(4))
    program, new = compile(Branching().head, rows(4)), Branching()
    new.n += 1
    program.refit(new, verify=True)
    assert torch.equal(program(*rows(4)), randn(4, 3)[:3])


@pytest.mark.numeric
def test_tensors_in_containers_and_views_of_weights():
    class Tables(torch.nn.Module):
        def __init__(self, seed):
            super().__init__()
            self.register_buffer("base", randn(2, 3, seed=seed))
            self.row, self.tables = self.base[1], {"a": [self.base[0].exp()]}

        def forward(self, z):
            return z * self.row + self.tables["a"][0]

    program = compile(Tables(0), rows(2))
    program.refit(Tables(1))
    check(program, Tables(1), rows(2))
    with pytest.raises(RefitError, match="'row' is missing"):
        program.refit(Tables(2).state_dict())


def test_a_call_in_another_thread_sees_one_whole_set(program):
    models, inputs, answers, seen = [Model(1), Model(2)], rows(3), [], []
    for model in models:
        program.refit(model)
        answers.append(program(*inputs))
    stop = threading.Event()

    def call():
        while not stop.is_set():
            seen.append(program(*inputs))

    thread = threading.Thread(target=call)
    thread.start()
    try:
        while len(seen) < 300 and thread.is_alive():
            for model in models:
                program.refit(model)
    finally:
        stop.set()
        thread.join()
    assert len(seen) >= 300
    assert all(any(torch.equal(x, answer) for answer in answers) for x in seen)


class Changed(Model):
    def __init__(self, change):
        super().__init__(seed=1)
        self.change = change

    def forward(self, z):
        return self.change(super().forward(z))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Model(1, power=2.005), r"z of shape \[2, 3\]: result 0 differs at \d of 6 elements"),
        (Changed(lambda y: y if len(y) <= 4 else y.conj()), r"shape \[5, 3\]: result 0 differs"),
        (Changed(lambda y: y.cdouble()), r"has dtype torch\.complex64, not torch\.complex128"),
        (Changed(lambda y: y[1:]), r"has shape \[2, 3\], not \[1, 3\]"),
        (Changed(lambda y: (y,)), "another structure"),
        (Changed(lambda y: y * torch.nan), "differs at 6 of 6"),
        (Changed(lambda y: y.view(7)), "the module raises RuntimeError"),
    ],
)
def test_verify_finds_a_module_that_does_something_else(program, model, message):
    before = program(*rows(2))
    with pytest.raises(RefitError, match=message):
        program.refit(model, verify=True)
    assert torch.equal(program(*rows(2)), before)


class Function(torch.nn.Module):
    def __init__(self, fn, gain=1.5):
        super().__init__()
        self.fn, self.weight = fn, torch.nn.Parameter(real(10, seed=int(gain * 10)) * gain)

    def forward(self, *args):
        return self.fn(self.weight, *args)


def test_verify_is_relative_and_allows_for_cancellation():
    def fn(w, x, factor=1e-20):
        y = x * w
        return y * factor, (y - y.mean(1, keepdim=True)).sum(1), (y * 1e3).half(), y.argmax(1)

    program = compile(Function(fn), (real(40, 10),), "auto")
    program.refit(Function(fn, 3.5), verify=True)
    with pytest.raises(RefitError, match="result 0 differs"):
        program.refit(Function(lambda w, x: fn(w, x, 2e-20)), verify=True)


def test_verify_finds_valid_indices_divisors_and_domains(tmp_path):
    def fn(w, tokens, counts, x, root=2):
        return w[tokens] + 7 // counts, (x.log() / root).sum() * w

    inputs = (torch.zeros(2, 9).long(), torch.ones(2, 9).int(), real(30))
    compile(Function(fn), inputs, "auto").save(tmp_path / "program")
    program = argand.load(tmp_path / "program")
    program.refit(Function(fn, 2.5), verify=True)
    with pytest.raises(RefitError, match="result 1 differs"):
        program.refit(Function(lambda *args: fn(*args, root=3)), verify=True)

    def never(w, i):
        return w[i - 1000]

    with pytest.raises(RefitError, match=r"too few inputs .* out of"):
        compile(Function(never), (torch.tensor([1000]),)).refit(Function(never), verify=True)


def test_sizes_for_verify_satisfy_the_constraints():
    def fn(a, b, c, d, odd, n, gain):
        torch._check(len(a) % 12 == 0)
        torch._check(len(d) == 2 * len(a) + 3)
        torch._check(n < len(odd))
        return (a + b + c)[:n].sum() * gain + d.sum() + odd.sum()

    inputs = (*[real(24)] * 3, real(51), real(9), 5, 2j)
    odd = 2 * Dim("k", min=2, max=4) + 1
    program = compile(fn, inputs, [*[{0: DYNAMIC}] * 4, {0: odd}, DYNAMIC, None], "cpu")
    sampler = Sampler(program._plans[0], program._weights, program._package.example.extents)
    sizes = sampler.sizes()
    for extents in sizes:
        values = program._inputs.values(next(sampler.operands(extents)))
        torch.testing.assert_close(program(*values), fn(*values))
    assert all(len({str(extents[i]) for extents in sizes}) >= 3 for i in range(6))


class Stateful(torch.nn.Module):
    def __init__(self, start):
        super().__init__()
        self.register_buffer("total", real(3) + start)
        self.register_buffer("calls", torch.tensor(start))
        self.log, self.counts = [], types.SimpleNamespace(calls=0)
        self.lock, self.is_noisy = threading.Lock(), False

    def forward(self, x):
        self.total += x.sum(0)
        self.calls = self.calls + 1
        self.log.append(1)
        self.counts.calls += 1
        self.last = 1
        self.eval()
        if self.is_noisy:
            torch.rand(1), random.random()
        return x * self.calls


@pytest.mark.parametrize("target", ["cpu", "sm_80"])
def test_verify_changes_no_state(target):
    program, new = compile(Stateful(0), (real(2, 3),), "auto", target), Stateful(5)
    new.is_noisy = True
    attributes, state = dict(vars(new)), copy.deepcopy(new.state_dict())
    randomness = torch.get_rng_state().tolist(), random.getstate()
    program.refit(new, verify=True)
    assert (torch.get_rng_state().tolist(), random.getstate()) == randomness
    assert vars(new).keys() == attributes.keys()
    assert all(x is attributes[name] for name, x in vars(new).items())
    assert (new.training, new.log, new.counts.calls, new.total._version) == (True, [], 0, 0)

    call = program if target == "cpu" else lambda x: argand.simulate(program, x).outputs
    for calls in (6, 7):
        assert torch.equal(call(real(4, 3)), real(4, 3) * calls)
    torch.testing.assert_close(new.state_dict(), state, rtol=0, atol=0)

    def forget(module, *_):
        module.total.zero_()

    new.register_forward_hook(forget)
    with pytest.raises(RefitError, match="the final value of 'total' differs"):
        program.refit(new, verify=True)


def test_a_view_of_a_weight_that_has_no_name_is_not_left_stale():
    class Hiding(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.w = torch.nn.Parameter(real(4))
            self.held = types.SimpleNamespace(view=self.w.detach()[1:3])

        def forward(self, x):
            return x * self.w.sum() + self.held.view

    with pytest.raises(RefitError, match="a view of w' is missing"):
        argand.compile(Hiding(), (real(2),)).refit(Hiding())


def test_a_tensor_whose_name_export_lost_is_not_left_stale():
    class Listing(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.tables = [real(4)]

        def forward(self, x):
            return x * self.tables[0]

    program = argand.compile(torch.export.export(Listing(), (real(4),)))
    with pytest.raises(RefitError, match=r"'tables\[0\]' lost its name"):
        program.refit(Listing())
