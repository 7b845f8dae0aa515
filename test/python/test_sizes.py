"""Dynamic sizes: the example ties nothing, and what the model itself needs is a constraint."""

import pytest
import torch
from torch.export import Dim

from argand import Error, ShapeError, UnsupportedError
from harness import DYNAMIC, check, check_refused, check_sizes, compile, compile_for_sizes, randn


def rows(n):
    return (randn(n, 3),)


def check_accepts_exactly(fn, example, accepted, sizes=range(13)):
    program = compile(fn, rows(example), [{0: DYNAMIC}])
    for n in sizes:
        if n in accepted:
            check(program, fn, rows(n))
        else:
            check_refused(program, rows(n))


def scaled_by_position(z):
    return (z * torch.arange(z.shape[0])[:, None]).t().reshape(-1)


@pytest.mark.numeric
@pytest.mark.parametrize("example", [0, 1, 2, 3])
def test_any_example_serves_every_size(example):
    program = check_sizes(scaled_by_position, rows, (example, 0, 1, 2, 3, 40))
    assert program.constraints == []


def test_the_example_leaves_no_mark_on_the_ir():
    def fn(z):
        return scaled_by_position(z[:4]) / z[2:].shape[0]

    programs = [compile(fn, rows(n), [{0: DYNAMIC}]) for n in (1, 3, 4, 9)]
    assert len({(p.mlir("real"), *p.constraints) for p in programs}) == 1


@pytest.mark.numeric
@pytest.mark.parametrize("dynamic_shapes", ["auto", [[DYNAMIC] * 2] * 2])
def test_sizes_that_are_equal_in_the_example_are_not_tied(dynamic_shapes):
    def fn(a, b):
        return a.sum(0) * a.shape[0], b * b.shape[1]

    z = randn(4, 4)
    check(compile(fn, (z, z), dynamic_shapes), fn, (randn(2, 3), randn(5, 1)))


@pytest.mark.numeric
def test_two_dynamic_axes_merge_and_split():
    def fn(z):
        return z.reshape(-1, 4).view(z.shape[1], z.shape[0], 4)

    check_sizes(fn, lambda n: (randn(n, 2 * n + 1, 4),))


@pytest.mark.numeric
@pytest.mark.parametrize("example", [2, 8, 13])
def test_the_size_of_a_clamped_slice_is_not_the_examples(example):
    def fn(z):
        head = z[:8]
        return head * head.shape[0], torch.arange(head.shape[0]), head.shape

    assert check_sizes(fn, rows, (example, 0, 1, 7, 8, 9)).constraints == []


@pytest.mark.numeric
def test_a_slice_does_not_settle_a_later_branch():
    def fn(z):
        head = z[:8]
        return head * 2 if z.shape[0] >= 8 else head

    check_accepts_exactly(fn, 10, range(8, 13))


@pytest.mark.numeric
def test_a_branch_on_the_size_of_an_unused_tensor():
    check_accepts_exactly(lambda z: z * 2 if z[3:].shape[0] > 4 else z, 10, range(8, 13))


@pytest.mark.numeric
def test_a_branch_inside_a_region_on_the_size_of_an_unused_tensor():
    def fn(z):
        with torch.no_grad():
            return z * 2 if z[3:].shape[0] > 4 else z

    check_accepts_exactly(fn, 10, range(8, 13))


@pytest.mark.numeric
def test_a_branch_on_emptiness_is_kept():
    check_accepts_exactly(lambda z: z.sum(0) if z.numel() else z.prod(0), 5, range(1, 13))


@pytest.mark.numeric
def test_a_branch_on_size_one_is_kept():
    check_accepts_exactly(lambda z: z if z.shape[0] == 1 else -z, 5, set(range(13)) - {1})


@pytest.mark.numeric
def test_a_check_in_the_model_is_kept():
    def fn(z):
        torch._check(z.shape[0] < 9)
        assert z.shape[0] % 2 == 0
        return z

    check_accepts_exactly(fn, 4, {0, 2, 4, 6, 8})


@pytest.mark.numeric
@pytest.mark.parametrize(
    ("fn", "example", "accepted"),
    [
        (lambda z: z[2], 5, range(3, 13)),
        (lambda z: z[-1], 5, range(1, 13)),
        (lambda z: z.narrow(0, 2, 3), 6, range(5, 13)),
        (lambda z: z.narrow(0, -3, 2), 6, range(3, 13)),
        (lambda z: z.narrow(0, z.shape[0] - 4, 1), 6, range(2, 13)),
        (lambda z: z.reshape(2, -1), 4, range(0, 13, 2)),
        (lambda z: z.reshape(z.shape[0], -1), 4, range(1, 13)),
        (lambda z: z.squeeze(), 5, set(range(13)) - {1}),
        (lambda z: z[:1].squeeze(0), 5, range(1, 13)),
        (lambda z: z[:1] * z, 5, range(13)),
        (lambda z: z[-1:] * z, 1, range(13)),
        (lambda z: z[:1].expand(4, 3), 5, range(1, 13)),
        (lambda z: z.split(4), 6, range(5, 9)),
        (lambda z: z.split([2, z.shape[0] - 2]), 6, range(2, 13)),
        (lambda z: z.chunk(2), 6, set(range(13)) - {1}),
        (lambda z: z.chunk(4), 6, {3, 5, 6, 9}),
        (lambda z: z[:2].unbind(), 6, range(2, 13)),
        (lambda z: torch.arange(3, z.shape[0]), 6, range(3, 13)),
        (lambda z: torch.ones(z.shape[0] - 2), 6, range(2, 13)),
    ],
)
def test_an_op_accepts_the_sizes_for_which_it_is_the_same_op(fn, example, accepted):
    check_accepts_exactly(fn, example, accepted)


def test_a_broken_rule_names_the_argument_the_axis_and_the_line():
    def fn(q, k):
        return q * k

    program = compile_for_sizes(fn, lambda n: (randn(2, n), randn(2, n)), (8, 1))
    assert program.constraints in (["q_1 == k_1"], ["k_1 == q_1"])
    for n in (7, 1):  # A dynamic size that happens to be 1 does not broadcast.
        with pytest.raises(ShapeError) as error:
            program(randn(2, 8), randn(2, n))
        line = f"test_sizes.py:{fn.__code__.co_firstlineno + 1}: return q * k"
        for part in ("'k'", "axis 1", line):
            assert part in str(error.value)


@pytest.mark.parametrize(
    ("arguments", "parts"),
    [
        ((randn(2, 7), 2), ["'z'", "axis 1", "z_1 % 2 == 0", "assert z.shape[1] % 2 == 0"]),
        ((randn(2, 8), 9), ["'count'", "z_1 >= count", "z.narrow(1, 0, count)"]),
    ],
)
def test_a_call_that_breaks_a_constraint_allocates_nothing(arguments, parts, monkeypatch):
    def fn(z, count):
        assert z.shape[1] % 2 == 0
        return (z * 2).cumsum(1), z.narrow(1, 0, count)

    program = compile(fn, (randn(2, 4), 3), [{1: DYNAMIC}, DYNAMIC], "cpu")
    with monkeypatch.context() as patch, pytest.raises(ShapeError) as error:
        patch.setattr(torch, "empty", lambda *_, **__: pytest.fail("allocated"))
        program(*arguments)
    for part in [*parts, "test_sizes.py:"]:
        assert part in str(error.value)


def test_a_broken_branch_names_its_line():
    program = compile(lambda z: z if z.shape[0] > 3 else -z, rows(5), [{0: DYNAMIC}])
    with pytest.raises(ShapeError, match=r"test_sizes.py:\d+: .* if z.shape\[0\] > 3"):
        program(*rows(3))


@pytest.mark.numeric
def test_a_named_dim_is_one_symbol_with_a_range():
    def fn(a, b):
        return a + 1, b + 1

    length = Dim("S", min=3, max=9)
    program = compile(fn, (randn(4), randn(4)), {"a": [length], "b": {-1: length}})
    assert "[S]" in program.mlir("input")
    assert [n for n in range(12) if all(eval(c, {"S": n}) for c in program.constraints)] == [
        *range(3, 10)
    ]
    check(program, fn, (randn(9), randn(9)))
    for a, b in [(2, 2), (10, 10), (4, 5)]:
        with pytest.raises(ShapeError):
            program(randn(a), randn(b))


@pytest.mark.numeric
def test_a_derived_dim():
    def fn(z):
        return z[1:].unflatten(0, (-1, 2))

    program = compile(fn, rows(7), [{0: 2 * Dim("n") + 1}])
    for n in (1, 3, 21):
        check(program, fn, rows(n))
    with pytest.raises(ShapeError):
        program(*rows(8))


@pytest.mark.numeric
def test_dim_dynamic_takes_a_range():
    program = compile(torch.neg, rows(5), [{0: DYNAMIC(min=4, max=6)}])
    check(program, torch.neg, rows(4))
    for n in (3, 7):
        with pytest.raises(ShapeError):
            program(*rows(n))


def test_symbols_are_named_for_their_argument_and_axis():
    batch = {"audio": randn(2, 3)}
    program = compile(lambda batch, q: batch["audio"] * q, (batch, randn(3)), "auto")
    assert "[batch_audio_0, batch_audio_1]" in program.mlir("input")


@pytest.mark.numeric
def test_a_dim_may_have_a_name_that_the_ir_reserves():
    program = compile(torch.neg, (randn(2, 3),), [[Dim("max"), Dim("länge")]])
    check(program, torch.neg, (randn(4, 5),))


FIXES_THE_SIZE = [
    lambda z: z * torch.ones(5, 1),
    lambda z: z.view(15),
    lambda z: z * list(range(9))[z.shape[0]],
    lambda z: z * len(str(z.shape[0])),
    lambda z: z * {5: 2}[len(z)],
    lambda z: sum(z[i] for i in range(z.shape[0])),
    lambda z: z.unbind(),
]


@pytest.mark.parametrize("fn", FIXES_THE_SIZE)
@pytest.mark.parametrize("dim", [DYNAMIC, Dim("B")], ids=["dynamic", "named"])
def test_a_dynamic_size_that_the_model_fixes_is_an_error(fn, dim):
    line = fn.__code__.co_firstlineno
    with pytest.raises(ShapeError, match=rf"axis 0 of 'z' .* fixes it at 5 \(test_sizes.py:{line}"):
        compile(fn, rows(5), [{0: dim}])


@pytest.mark.numeric
@pytest.mark.parametrize("fn", FIXES_THE_SIZE)
def test_an_automatic_size_that_the_model_fixes_is_static(fn):
    program = compile(fn, rows(5), [{0: Dim.AUTO}])
    assert program.constraints == []
    check(program, fn, rows(5))
    with pytest.raises(ShapeError):
        program(*rows(6))


@pytest.mark.numeric
def test_a_size_that_the_example_broadcasts_is_fixed():
    example = (randn(1, 3), randn(4, 3))
    with pytest.raises(ShapeError, match="fixes it at 1"):
        compile(torch.mul, example, [{0: DYNAMIC}, {0: DYNAMIC}])
    check(compile(torch.mul, example, "auto"), torch.mul, (randn(1, 7), randn(2, 7)))


@pytest.mark.parametrize(
    "fn",
    [
        lambda z: z if z.shape[0] < 50 else -z,
        lambda z: z[4],
        lambda z: z.reshape(2, -1),
        lambda z: z * torch.ones(16, 3)[: z.shape[0]],
    ],
)
def test_a_named_dim_that_the_model_narrows_is_an_error(fn):
    with pytest.raises(ShapeError, match=r"the model needs B .* \(test_sizes.py"):
        compile(fn, rows(6), [{0: Dim("B")}])


@pytest.mark.numeric
def test_a_named_dim_whose_range_suffices_is_not_narrowed():
    def fn(z):
        return z[4] * torch.ones(16, 3)[: z.shape[0]] * z

    check(compile(fn, rows(6), [{0: Dim("B", min=5, max=16)}]), fn, rows(16))


def test_different_dims_that_the_model_ties_are_an_error():
    with pytest.raises(ShapeError, match="A and B are different Dims"):
        compile(torch.mul, (randn(4), randn(4)), [[Dim("A")], [Dim("B")]])


@pytest.mark.parametrize(
    ("dynamic_shapes", "error", "message"),
    [
        ([{0: Dim("n", max=3)}, None], ShapeError, "'a' has size 4 on axis 0"),
        ([{0: 2 * Dim("n") + 1}, None], ShapeError, "'a' has size 4 on axis 0"),
        ([{0: Dim("n")}, {0: Dim("n")}], ShapeError, "'b' has size 5 on axis 0, but 'a' set n = 4"),
        ([{0: DYNAMIC}], Error, r"needs entries for \['a', 'b'\]"),
        ({"c": None}, Error, r"needs entries for \['a', 'b'\]"),
        ([{1: DYNAMIC}, None], Error, "'a', which has 1 axes"),
        ([{0: "n"}, None], Error, "'n' for axis 0 of 'a'"),
        ("all", Error, "dynamic_shapes has 'all'"),
    ],
)
def test_dynamic_shapes_that_do_not_fit_the_example(dynamic_shapes, error, message):
    with pytest.raises(error, match=message):
        compile(lambda a, b: (a, b), (randn(4), randn(5)), dynamic_shapes)


def test_a_string_cannot_be_dynamic():
    with pytest.raises(UnsupportedError, match="'mode' is a str, which cannot be dynamic"):
        compile(lambda z, mode: z, (randn(4), "fast"), [None, DYNAMIC])


@pytest.mark.numeric
@pytest.mark.parametrize("grouped", [False, True])
def test_variadic_arguments_take_one_entry_each_or_one_for_all(grouped):
    def fn(*zs):
        return torch.cat(zs)

    spec = [{0: DYNAMIC}, None]
    program = compile(fn, (randn(4), randn(2)), (spec,) if grouped else spec)
    check(program, fn, (randn(7), randn(2)))


@pytest.mark.numeric
def test_a_shapes_collection():
    z = randn(4)
    shapes = torch.export.ShapesCollection()
    shapes[z] = {0: Dim("n")}
    check(compile(lambda z: -z, (z,), shapes), torch.neg, (randn(7),))
