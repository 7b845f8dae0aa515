"""What Argand cannot compile rightly it refuses, and says where."""

import pytest
import torch

from argand import UnsupportedError
from harness import DYNAMIC, check, compile, randn, real


def refusal(fn, *inputs):
    inputs = inputs or (randn(4, 3),)
    with pytest.raises(UnsupportedError) as error:
        compile(fn, inputs, [{0: DYNAMIC}] * len(inputs))
    return str(error.value)


def test_every_op_is_named_with_its_innermost_line():
    def inner(z):
        return torch.lgamma(z.real)

    def fn(z):
        x = inner(z)[1:] * 2
        w = torch.sinc(z[1:] * x)
        return torch.special.i0(w.imag), torch.lgamma(x)

    first = inner.__code__.co_firstlineno
    expected = [("lgamma", 1), ("sinc", 5), ("special_i0", 6), ("lgamma", 6)]
    lines = refusal(fn).splitlines()[1:]
    for line, (op, offset) in zip(lines, expected, strict=True):
        assert line.startswith(f"  aten.{op}.default")
        assert f"(test_unsupported.py:{first + offset}: " in line
    assert lines[0].endswith("return torch.lgamma(z.real))")


@pytest.mark.parametrize(
    ("fn", "message"),
    [
        (lambda z: torch.div(z.real, 2, rounding_mode="floor"), "aten.div"),
        (lambda z: z.real % 2, "aten.remainder"),
        (lambda z: z.scatter(0, z.real.long(), 2, reduce="multiply"), "reduce='multiply'"),
        (lambda z: z[None, None].clone(memory_format=torch.channels_last), "channels_last"),
        (lambda z: z[None, None].contiguous(memory_format=torch.channels_last), "channels_last"),
        (lambda z: torch.add(z, z, out=z.clone()), "aten.add.out"),
        (lambda z: z.view(torch.float32), "aten.view.dtype"),
        (lambda z: z.to("meta"), "device meta"),
        (lambda z: 2 ** z.real.long(), "aten.pow"),
        (lambda z: z.tensor_split(z.shape[0]), "a dynamic number of sections"),
        (lambda z: z if z.real.sum() > 0 else -z, "depends on data"),
        (lambda z: z * z.stride(0), "Tensor.stride"),
        (lambda z: -z if z.is_conj() else z, "Tensor.is_conj"),
        (lambda z: z.real.max(0).values * z, "aten.max.dim"),
        (lambda z: z.clone().t_()[0] * z[:, 0], "aten.t_"),
        (lambda z: torch.cond(z.shape[0] > 2, torch.neg, torch.square, (z,)), "cond"),
    ],
)
def test_ops_and_arguments_that_are_not_honored(fn, message):
    assert message in refusal(fn)


def test_a_dtype_that_argand_lacks():
    assert "'x'" in refusal(lambda x: x.float(), real(4).to(torch.float8_e5m2))


@pytest.mark.parametrize(
    "fn",
    [
        lambda z: z.mul_(2),
        lambda z: z.real.add_(1),
        lambda z: z.t().contiguous().zero_(),
        lambda z: z.type_as(z).neg_(),
        lambda z: z.__setitem__(0, 1),
    ],
)
def test_writing_to_an_input(fn):
    z = randn(4, 3)
    assert "write to 'z'" in refusal(fn, z)
    assert torch.equal(z, randn(4, 3))


@pytest.mark.parametrize("assign", [False, True])
def test_writing_to_a_buffer(assign):
    class Model(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("total", randn(3))

        def forward(self, z):
            if assign:
                self.total = self.total + z.sum(0)
            else:
                self.total.add_(z.sum(0))
            return z

    model = Model()
    assert "write to 'total'" in refusal(model)
    assert torch.equal(model.total, randn(3))


def test_writing_to_a_captured_tensor():
    total = randn(3)
    assert "write to" in refusal(lambda z: total.add_(z.sum(0)))
    assert torch.equal(total, randn(3))


def test_changing_a_container_among_the_arguments():
    with pytest.raises(UnsupportedError, match="changes a list or dict"):
        compile(lambda cache: cache.update(z=cache["z"] * 2), ({"z": randn(3)},))


def write_to_what_may_be_a_copy(z):
    w = z * 2
    w.contiguous().add_(1)
    return w


def write_under_what_may_be_a_copy(z):
    w = z * 2
    flat = w.reshape(-1)
    w.mul_(2)
    return flat


@pytest.mark.parametrize("fn", [write_to_what_may_be_a_copy, write_under_what_may_be_a_copy])
def test_reading_what_was_changed_through_another_view(fn):
    assert "changed through another view at test_unsupported.py" in refusal(fn)


@pytest.mark.numeric
def test_a_refusal_leaves_pytorch_usable():
    refusal(lambda z: z if z.real.sum() > 0 else -z)
    inputs = (randn(3),)
    check(compile(torch.neg, inputs), torch.neg, inputs)
