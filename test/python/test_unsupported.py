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
        w = torch.erfinv(z[1:].real * x)
        return torch.special.i0(w), torch.lgamma(x)

    first = inner.__code__.co_firstlineno
    expected = [("lgamma", 1), ("erfinv", 5), ("special_i0", 6), ("lgamma", 6)]
    lines = refusal(fn).splitlines()[1:]
    for line, (op, offset) in zip(lines, expected, strict=True):
        assert line.startswith(f"  aten.{op}.default")
        assert f"(test_unsupported.py:{first + offset}: " in line
    assert lines[0].endswith("return torch.lgamma(z.real))")


@pytest.mark.parametrize(
    ("fn", "message"),
    [
        (lambda z: torch.linalg.matrix_norm(z, 2), "an order other than"),
        (lambda z: torch.linalg.vector_norm(z, z.shape[0]), "a dynamic order"),
        (lambda z: torch.nn.BatchNorm1d(3)(z.real), "the running statistics"),
        (lambda z: z.scatter(0, z.real.long(), 2, reduce="multiply"), "reduce='multiply'"),
        (lambda z: z.view(torch.float32), "aten.view.dtype"),
        (lambda z: z.to("meta"), "device meta"),
        (lambda z: z.tensor_split(z.shape[0]), "a dynamic number of sections"),
        (lambda z: z if z.real.sum() > 0 else -z, "depends on data"),
        (lambda z: z * z.stride(0), "Tensor.stride"),
        (lambda z: -z if z.is_conj() else z, "Tensor.is_conj"),
        (lambda z: z.real.mode(0).values * z, "aten.mode"),
        (lambda z: torch.cond(z.shape[0] > 2, torch.neg, torch.square, (z,)), "cond"),
    ],
)
def test_ops_and_arguments_that_are_not_honored(fn, message):
    assert message in refusal(fn)


def test_a_dtype_that_argand_lacks():
    assert "'x'" in refusal(lambda x: x.float(), real(4).to(torch.float8_e5m2))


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
