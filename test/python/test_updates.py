"""Writes to a caller's tensors, and results that share their memory."""

import contextlib
import copy
import random

import pytest
import torch
from torch import nn
from torch.utils import _pytree as pytree

import argand
from argand import Error, ShapeError, UnsupportedError
from harness import (
    DYNAMIC,
    backends,
    bytes_of,
    check,
    check_sizes,
    compile,
    copies,
    naming,
    randn,
    real,
    run_on,
)

LAYOUTS = {
    "contiguous": lambda n, m: randn(n, m),
    "transposed": lambda n, m: randn(m, n).T,
    "gaps": lambda n, m: randn(n + 1, 2 * m + 1)[1:, 1::2],
    "misaligned": lambda n, m: randn(n * m + 1)[1:].view(n, m),
    "conjugated": lambda n, m: randn(n, m).conj(),
    "negated": lambda n, m: torch._neg_view(randn(n, m + 1).conj()[:, :m]),
}


def on_host():
    """The back ends that work on the very tensors that they are given."""
    return [backend for backend in backends() if backend != "gpu"]


def place(x, inputs):
    """Where a result lies in an input, in all that decides which elements it reaches."""
    address = x.untyped_storage().data_ptr()
    owners = [i for i, y in enumerate(inputs) if y.untyped_storage().data_ptr() == address]
    if not owners or not x.numel():
        return None
    strides = [stride for stride, size in zip(x.stride(), x.shape, strict=True) if size > 1]
    is_itself = x is inputs[owners[0]]
    return owners, is_itself, x.storage_offset(), strides, x.is_conj(), x.is_neg()


def check_exactly(program, fn, inputs):
    """For arithmetic that rounds as eager's does. Also compares what the results share."""
    theirs = copies(inputs)
    expected = pytree.tree_leaves(fn(*theirs))
    for backend in on_host():
        ours = copies(inputs)
        with naming(backend, layouts=[(x.shape, x.stride()) for x in inputs]):
            results = pytree.tree_leaves(run_on(backend, program, ours).outputs)
            torch.testing.assert_close((results, ours), (expected, theirs), rtol=0, atol=0)
            assert [place(x, ours) for x in results] == [place(x, theirs) for x in expected]


@pytest.mark.numeric
def test_writes_reach_inputs_of_any_layout():
    def fn(z, w, x, kept):
        old = z.clone()
        z.mul_(kept).real.add_(1)
        z.imag[:, 1:] *= 2
        w[::2, 0] = z[::2, 1]
        w.conj()[:, 1].add_(1j)
        w.mH[2].zero_()
        x.copy_(old.abs()).clamp_(max=1)
        return old, z.abs()

    def build(layout, n):
        return layout(n, 3), layout(n, 3), layout(n, 3).imag, randn(n, 3, seed=1)

    program = compile(fn, build(randn, 4), [{0: torch.export.Dim("n")}] * 4)
    for layout in LAYOUTS.values():
        for n in (0, 1, 19):
            check(program, fn, build(layout, n))


@pytest.mark.numeric
def test_writes_of_every_dtype_and_rank():
    def fn(count, flags, half, small, z, pairs):
        count += 1
        flags.logical_not_()
        half.mul_(half.float())
        small[1:] ^= 5
        torch.view_as_real(z)[..., 0] = count
        torch.view_as_complex(pairs).mul_(1j)

    def build(n):
        x = real(n)
        rest = x.half(), (x * 9).to(torch.int8), randn(n, dtype=torch.complex128), real(n, 2)
        return torch.tensor(n), x > 0, *rest

    check_sizes(fn, build, (5, 0, 1, 70))


@pytest.mark.numeric
def test_inputs_may_trade_values():
    def fn(a, b, c, d):
        old = a.clone()
        a.copy_(b)
        b.copy_(old)
        c.copy_(c.flip(0))
        d.copy_(d)
        return old

    check_sizes(fn, lambda n: tuple(randn(n, seed=i) for i in range(4)), (5, 0, 1, 300))


@pytest.mark.numeric
def test_out_arguments():
    def fn(z, x, wide, total, values, indices):
        torch.mul(z, x, out=wide)
        torch.sum((x * 9).to(torch.int8), 1, out=total)
        torch.sort(x, 1, out=(values, indices))
        grown, local = z.new_empty(0), torch.empty_like(z)
        torch.cat([z, z], out=grown)
        torch.add(z, 1, out=local)
        torch.neg(local[:, 0], out=local[:, 1])
        torch.arange(len(z), out=values[:, 0])
        return grown, torch.exp(local, out=local)

    def build(n):
        outs = randn(n, 3, dtype=torch.complex128), real(n), real(n, 3), real(n, 3).long()
        return randn(n, 3), real(n, 3), *outs

    check_sizes(fn, build, (5, 0, 1))


@pytest.mark.parametrize(
    ("fn", "error", "message"),
    [
        (lambda z: torch.neg(z[1:], out=z.clone()), ShapeError, "cannot write a result of shape"),
        (lambda z: z[0].add_(z.clone()), Error, "shape"),
        (lambda z: torch.neg(z.clone(), out=z.real), Error, "cannot write torch.complex64"),
        (lambda z: torch.neg(z[1:], out=z[:-1]), UnsupportedError, "clone the operand first"),
        (lambda z: z.T.contiguous().zero_(), UnsupportedError, "may write to 'z' or to a copy"),
        (lambda z: z.resolve_conj().zero_(), UnsupportedError, "may write to 'z' or to a copy"),
        (lambda z: z.resize_(2), UnsupportedError, "resize"),
    ],
)
def test_writes_that_are_refused(fn, error, message):
    z = randn(4, 3)
    with pytest.raises(error, match=message):
        compile(fn, (z,), "auto", "cpu")
    assert torch.equal(z, randn(4, 3))


@pytest.mark.numeric
def test_views_in_place():
    def fn(z, w):
        y = z * 2
        row = y[0]
        y.t_().unsqueeze_(1).transpose_(0, 2).squeeze_(1)[:, 1] += 1
        first = w.t_()[0].neg_()
        w.unsqueeze_(0)
        return y.t_() + y.shape[0], row, first, w

    program = compile(fn, (randn(4, 3), randn(4, 3)), [{0: DYNAMIC}] * 2)
    for layout in LAYOUTS.values():
        check_exactly(program, fn, (randn(2, 3), layout(5, 3)))


@pytest.mark.numeric
def test_results_share_memory_as_in_eager():
    def fn(z, kept):
        early = z[1:, ::2]
        z.mul_(2)
        views = z.mH, z.imag[:, -1], z.conj().imag, z.real.T, z.detach(), z[None].expand(2, -1, -1)
        return z, kept, early, views, z.unfold(1, 2, 1), z.unflatten(1, (2, 2)), z.clone()

    program = compile(fn, (randn(3, 4), randn(2)), [{0: DYNAMIC}, None])
    assert len(program.kernels) <= 3
    for layout in LAYOUTS.values():
        for n in (0, 1, 5):
            check_exactly(program, fn, (layout(n, 4), randn(2)))


@pytest.mark.numeric
def test_a_view_that_the_layout_does_not_allow_is_refused_before_the_write():
    def fn(z):
        z.add_(1)
        return z.view(-1), torch.view_as_complex(torch.view_as_real(z)[1:])

    program = compile(fn, (randn(3, 4),), "auto")
    check_exactly(program, fn, (randn(3, 8)[:, ::2],))
    for layout, cause in ("transposed", "strides"), ("conjugated", "lazy conjugation"):
        check_refusal(program, (LAYOUTS[layout](3, 4),), f"view of argument 'z' that its {cause}")


@pytest.mark.numeric
def test_a_write_through_reshape_needs_a_contiguous_argument():
    def fn(z, w):
        z[1:].flatten()[::2] = 0
        z.contiguous().neg_()
        flat = w.reshape(-1)
        w.mul_(2)
        return flat

    program = compile(fn, (randn(3, 4), randn(4, 2).T), "auto")
    check_exactly(program, fn, (randn(5, 2), LAYOUTS["misaligned"](3, 3)))
    check_refusal(program, (randn(5, 2), randn(3, 3).T), "argument 'w' must be contiguous")


def check_refusal(program, inputs, message, on=None):
    before = [bytes_of(x).clone() for x in inputs]
    for backend in on or on_host():
        with naming(backend), pytest.raises(Error, match=message):
            run_on(backend, program, inputs)
    assert all(torch.equal(bytes_of(x), old) for x, old in zip(inputs, before, strict=True))


@pytest.mark.numeric
def test_overlap_is_decided_at_each_call():
    def fn(a, b):
        a.add_(b)
        return a.sum(1)

    x = real(4, 4)
    program = compile(fn, (x, x), "auto")
    for views in (
        lambda x: (x[:2], x[2:]),
        lambda x: (x[:, :2], x[:, 2:]),
        lambda x: (x[:, 1::2], x[:, ::2]),
        lambda x: (x[:2], x[3].expand(2, 4)),
        lambda x: (x[:0], x[:0]),
        lambda x: (x.as_strided((3, 2), (2, 3)), x[2:].view(4, 2)[:3]),
    ):
        for backend in on_host():
            ours, theirs = x.clone(), x.clone()
            result = run_on(backend, program, views(ours)).outputs
            torch.testing.assert_close((result, ours), (fn(*views(theirs)), theirs))
    for pair in (x, x), (x, x.T), (x[1:], x[:-1]), (x[:, :2], x[:, 1:3]), (x, x[3].expand(4, 4)):
        check_refusal(program, pair, "'a' is changed in place, but may share memory with 'b'")
    for a in x[0].expand(4, 4), x.view(-1).unfold(0, 4, 3)[:4]:
        check_refusal(program, (a, real(4, 4)), "several of its elements may share memory")


@pytest.mark.numeric("cpu")
def test_overlap_is_exact_for_random_strides():
    rng, memory = random.Random(0), torch.zeros(96, dtype=torch.complex64)
    program = compile(lambda z, x: (z.zero_(), x), (randn(2, 2, 2), real(2, 2, 2)), "auto", "cpu")
    scalars = torch.arange(2 * len(memory))

    def layout():
        shape = [rng.randint(1, 3) for _ in range(3)]
        return shape, [rng.randrange(14) for _ in shape], rng.randrange(12)

    refusals = 0
    for _ in range(1500):
        a, b = layout(), layout()
        written = scalars[::2].clone().as_strided(*a).flatten().tolist()
        read = scalars.as_strided(*b).flatten().tolist()
        expected = len(set(written)) < len(written) or any(i - i % 2 in written for i in read)
        try:
            program(memory.as_strided(*a), torch.view_as_real(memory).as_strided(*b))
        except Error:
            refusals += 1
            assert expected, (a, b)
        else:
            assert not expected, (a, b)
    assert 300 < refusals < 1200


@pytest.mark.numeric
def test_a_call_that_fails_writes_nothing():
    def fn(z, index, step):
        z.add_(1)
        z[index] = step
        kept = z[z.real > 0]
        torch._check(len(kept) > 1)
        return kept, z[index + 1]

    z, index = torch.ones(4, dtype=torch.complex64), torch.tensor([0, 2])
    program = compile(fn, (z, index, z[:2].clone()), "auto")
    check(program, fn, (z, index, randn(2)))
    check_refusal(program, (z, index, randn(3)), "argument 'step' has size 3")
    check_refusal(program, (-z, index, -z[:2]), "the program requires")
    check_refusal(program, (z, index + 2, randn(2)), "index 4")
    check_refusal(program, (z, index + 1, randn(2)), "index 4", on=["cpu"])


@pytest.mark.numeric
def test_autograd_learns_of_a_write():
    program = compile(lambda x, y: x.add_(y)[1:], (real(3), real(3)))
    for backend in on_host():
        x, y, leaf = real(3), real(3), real(3).requires_grad_()
        loss = (leaf * x).sum()
        view = run_on(backend, program, (x, y)).outputs
        assert (x._version, y._version, view._version) == (1, 0, 1)
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            loss.backward()

        run_on(backend, program, (leaf, y))
        assert leaf.is_leaf and torch.equal(leaf, 2 * y)
        check_refusal(program, (leaf * 2, y), "'x' is written, and autograd")
    with torch.inference_mode():
        assert torch.equal(program(real(3), real(3)), 2 * real(3)[1:])


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.gain = nn.Parameter(real(3))
        self.register_buffer("cache", randn(8, 3))
        self.register_buffer("state", randn(3))
        self.register_buffer("previous", randn(3, seed=1))
        self.register_buffer("calls", torch.tensor(0), persistent=False)

    def forward(self, z):
        with torch.no_grad():
            self.gain.mul_(0.5)
        self.cache[self.calls[None]] = z.sum(0)
        self.calls += 1
        self.previous = self.state.clone()
        self.state = self.state * self.gain.detach() + z.sum(0)
        z.imag.zero_()
        return self.state, self.cache.sum(0) * z


def exported(model, *args):
    return torch.export.export(model, args, dynamic_shapes=[{0: DYNAMIC}])


@pytest.mark.numeric
@pytest.mark.parametrize("form", ["module", "exported", "decomposed"])
def test_a_module_keeps_its_state_between_calls(form):
    for backend in on_host():
        model, eager, example = Recurrent(), Recurrent(), randn(4, 3)
        if form == "module":
            program, state = compile(model, (example,), "auto"), model.state_dict()
        else:
            graph = exported(model, example)
            graph = graph.run_decompositions({}) if form == "decomposed" else graph
            program, state = compile(graph), graph.state_dict
        torch.testing.assert_close(dict(state), dict(eager.state_dict()), rtol=0, atol=0)

        ours, theirs = ([randn(n, 3, seed=n) for n in (2, 5, 3)] for _ in range(2))
        results = [run_on(backend, program, (z,)).outputs for z in ours]
        torch.testing.assert_close((results, ours), ([eager(z) for z in theirs], theirs))
        torch.testing.assert_close(dict(state), dict(eager.state_dict()))
        if form == "module":
            check_refusal(program, (model.cache[2:],), "may share memory with '(z|cache)'")


class Assigning(nn.Module):
    def __init__(self, assign):
        super().__init__()
        self.assign = assign
        self.register_buffer("a", real(3))
        self.register_buffer("b", real(3, seed=1))
        self.register_buffer("absent", None)
        self.first = self.second = real(3)

    def forward(self, x):
        return self.assign(self, x)


@pytest.mark.numeric("cpu")
def test_a_replaced_tensor_keeps_its_old_values_where_it_is_returned():
    def rotate(model, x):
        old, model.a, model.b = model.a, model.b, x * 2
        return old, model.a

    model = Assigning(rotate)
    eager, program = copy.deepcopy(model), compile(model, (real(3),), target="cpu")
    inputs = [real(3, seed=seed) for seed in range(2, 5)]
    torch.testing.assert_close(list(map(program, inputs)), list(map(eager, inputs)))


@pytest.mark.parametrize(
    ("assign", "message"),
    [
        (lambda m, x: setattr(m, "a", x[1:]), "replaces 'a' with a tensor of another shape"),
        (lambda m, x: setattr(m, "a", x.double()), "another shape or dtype"),
        (lambda m, x: setattr(m, "a", None), "removes the tensor 'a'"),
        (lambda m, x: setattr(m, "absent", x), "the buffer 'absent', which is None"),
        (lambda m, x: setattr(m, "first", x + 1), "tied to 'second'"),
        (lambda m, x: setattr(m, "a", m.b.add_(x)), "makes 'a' share memory"),
        (lambda m, x: m.a.unsqueeze_(0), "on a tensor that the model holds"),
    ],
)
def test_assignments_that_are_refused(assign, message):
    model = Assigning(assign)
    with pytest.raises(UnsupportedError, match=message):
        compile(model, (real(3),), target="cpu")
    assert torch.equal(model.a, real(3)) and model.absent is None


def test_simulate_writes_to_a_captured_tensor():
    total = torch.zeros(3)
    program = argand.compile(lambda x: total.add_(x), (real(3),), target="sm_90")
    assert not total.any()
    assert argand.simulate(program, real(3)).outputs is total
    assert torch.equal(total, real(3))


VIEWS = [
    lambda y: y[1:],
    lambda y: y[..., ::2],
    lambda y: y[:-1],
    lambda y: y[-1],
    lambda y: y[None],
    lambda y: y.transpose(0, -1),
    lambda y: y.conj() if y.is_complex() else y[:],
    lambda y: y.real if y.is_complex() else y.detach(),
    lambda y: y.imag,
    lambda y: y.narrow(-1, 1, 2),
    lambda y: y.tensor_split(2)[1],
    lambda y: y.diagonal(1, 0, -1),
]
WRITES = [
    lambda y: y.mul_(2),
    lambda y: y.neg_().add_(1),
    lambda y: y.fill_(3),
    lambda y: y.copy_(y.flip(0)),
    lambda y: y.conj_physical_(),
    lambda y: torch.sub(y, 1, out=y),
    lambda y: y.masked_fill_(y.real > 0, 0),
    lambda y: y.__setitem__([0], 5),
]


@pytest.mark.numeric
@pytest.mark.parametrize("seed", range(8))
def test_random_views_and_writes(seed):
    rng, steps, sizes = random.Random(seed), [], (4, 3, 7)

    def fn(z, steps=steps):
        tensors = [z.add_(1), z * 2]
        for position, action in steps:
            result = action(tensors[position])
            tensors += [result] * (action in VIEWS)
        return tensors

    for actions in (VIEWS, VIEWS, WRITES, VIEWS, WRITES, VIEWS, WRITES):
        while True:
            count = 2 + sum(action in VIEWS for _, action in steps)
            step = rng.choice([*range(count), count - 1, 0]), rng.choice(actions)
            with contextlib.suppress(IndexError, RuntimeError):
                if all(y.numel() for n in sizes for y in fn(randn(n, n + 1), [*steps, step])):
                    steps.append(step)
                    break
    program = compile(fn, (randn(4, 5),), "auto")
    for layout in LAYOUTS.values():
        n = rng.choice(sizes)
        check_exactly(program, fn, (layout(n, n + 1),))
