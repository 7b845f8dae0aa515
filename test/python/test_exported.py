"""Compiling an ExportedProgram."""

import io
import math
import operator

import pytest
import torch
from torch.export import Dim

from argand import Error, ShapeError, UnsupportedError
from equality import assert_equals_eager
from harness import DYNAMIC, check, check_refused, compile, randn
from workloads import WORKLOADS, Program


def export(fn, inputs, *dynamic_shapes):
    return torch.export.export(Program(fn), inputs, dynamic_shapes=(dynamic_shapes,))


def reloaded(exported):
    file = io.BytesIO()
    torch.export.save(exported, file)
    file.seek(0)
    return torch.export.load(file)


def state(exported):
    values = [node.meta.get("val") for node in exported.graph.nodes]
    sizes = values[0].shape[0].node.shape_env
    tensors = [(str(x.shape), x.dtype, x.is_conj()) for x in values if isinstance(x, torch.Tensor)]
    ranges = dict(sizes.var_to_range), dict(exported.range_constraints), dict(sizes.replacements)
    return str(exported), list(sizes.guards), ranges, tensors


@pytest.mark.numeric
@pytest.mark.parametrize("name", ["prod_arange", "rope_table", "rope_video"])
def test_a_workload(name):
    case = WORKLOADS[name]
    exported = case.export()
    before = state(exported)
    program = compile(exported)
    for sizes in case.others:
        check(program, case.fn, case.inputs(sizes))
    assert state(exported) == before
    inputs = case.inputs(case.others[-1])
    assert_equals_eager(case.fn, inputs, exported.module()(*inputs))


def write_to_a_slice(z):
    padded = z.new_zeros(2 * z.shape[0])
    padded[1::2] = z
    padded.imag.mul_(2)
    return padded


def positive_parts(z):
    kept = z[z.real > 0]
    return kept * kept.shape[0]


def zeros_from_data(z):
    count = (z.real > 0).sum().item()
    torch._check(count >= 0)
    return z.new_zeros(count + 1), count


@pytest.mark.numeric
@pytest.mark.parametrize(
    "fn",
    [
        lambda z: (torch.ones(math.floor(z.shape[0] * 0.7)), z * z.shape[0] ** -0.5),
        lambda z: torch.vmap(lambda x: x * 2)(z),
        write_to_a_slice,
        positive_parts,
        zeros_from_data,
    ],
)
def test_sizes_as_values_writes_and_sizes_from_data(fn):
    exported = export(fn, (randn(10),), {0: DYNAMIC})
    before = state(exported)
    program = compile(exported)
    for n in (10, 7, 30):
        check(program, fn, (randn(n),))
    assert state(exported) == before


@pytest.mark.numeric
@pytest.mark.parametrize("prepare", [lambda exported: exported, reloaded], ids=["fresh", "loaded"])
def test_a_dynamic_integer(prepare):
    def fn(z, n):
        return z * n if n % 2 else z

    program = compile(prepare(export(fn, (randn(4), 3), {0: DYNAMIC}, DYNAMIC)))
    check(program, fn, (randn(6), 7))
    check_refused(program, (randn(6), 8))


@pytest.mark.numeric
def test_after_decomposition():
    case = WORKLOADS["rope_table"]
    check(compile(case.export().run_decompositions()), case.fn, case.inputs(case.others[1]))


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(randn(3))
        self.register_buffer("bias", randn(3, seed=1), persistent=False)

    def forward(self, batch, power, *, gain):
        with torch.no_grad(), torch.autocast("cpu", enabled=False):
            z = batch["audio"].cdouble() ** power * torch.tensor(2.0)
            length = z[1:].shape[0]
        return {"z": z * self.weight + self.bias * gain, "length": length, "tag": (None, 3)}


def test_weights_nesting_keywords_and_regions():
    model, gain = Model(), randn(3, seed=2)
    exported = torch.export.export(
        model,
        ({"audio": randn(5, 3)}, 2),
        {"gain": gain},
        dynamic_shapes=({"audio": {0: Dim("S", min=3, max=9)}}, None, None),
    )
    program = compile(exported)
    assert "[S, 3]" in program.mlir("input")
    inputs = ({"audio": randn(7, 3)}, 2)
    assert_equals_eager(lambda *a: model(*a, gain=gain), inputs, program(*inputs, gain=gain))
    with pytest.raises(Error, match="'power' is 3"):
        program(inputs[0], 3, gain=gain)
    with pytest.raises(ShapeError, match=r"batch\[\"audio\"\]"):
        program({"audio": randn(10, 3)}, 2, gain=gain)


@pytest.mark.numeric
@pytest.mark.parametrize("prepare", [lambda exported: exported, reloaded], ids=["fresh", "loaded"])
def test_guards_are_kept_even_where_an_op_hid_the_users_own(prepare):
    def fn(z):
        head = z[:4]
        return head * 2 if z.shape[0] >= 4 and z.shape[0] % 2 == 0 else head

    program = compile(prepare(export(fn, (randn(6),), {0: DYNAMIC})))
    check(program, fn, (randn(10),))
    for n in (2, 7):
        check_refused(program, (randn(n),))


@pytest.mark.numeric
def test_a_derived_dim():
    def fn(a, b):
        return a * b[::2]

    n = Dim("n")
    program = compile(export(fn, (randn(4), randn(8)), {0: n}, {0: 2 * n}))
    check(program, fn, (randn(5), randn(10)))
    with pytest.raises(ShapeError):
        program(randn(5), randn(9))


aten = torch.ops.aten


def is_four(graph, size):
    node = graph.call_function(operator.eq, (size, 4))
    node.meta["val"] = size.meta["val"] == 4
    return node


@pytest.mark.numeric
@pytest.mark.parametrize(
    "assertion",
    [
        lambda g, z, n: g.call_function(aten._assert_tensor_metadata.default, (z, [4])),
        lambda g, z, n: g.call_function(aten._assert_scalar.default, (is_four(g, n), "not 4")),
        lambda g, z, n: g.call_function(aten.sym_constrain_range.default, (n,), {"min": 4}),
        lambda g, z, n: g.call_function(
            aten.sym_constrain_range_for_size.default, (n,), {"min": 4}
        ),
    ],
)
def test_an_assertion_in_the_graph_is_a_constraint(assertion):
    def fn(z):
        return z * z.shape[0]

    exported = export(fn, (randn(4),), {0: DYNAMIC})
    z, n = list(exported.graph.nodes)[:2]
    with exported.graph.inserting_before(n.next):
        assertion(exported.graph, z, n)
    program = compile(exported)
    check(program, fn, (randn(4),))
    with pytest.raises(ShapeError):
        program(randn(3))


@pytest.mark.numeric
def test_a_guard_deferred_to_run_time_is_a_constraint():
    def fn(z):
        return z * 2 if z.shape[0] % 3 == 1 else -z

    program = compile(
        torch.export.export(
            Program(fn),
            (randn(4),),
            dynamic_shapes=(({0: DYNAMIC},),),
            prefer_deferred_runtime_asserts_over_guards=True,
        )
    )
    check(program, fn, (randn(7),))
    with pytest.raises(ShapeError):
        program(randn(6))


def test_a_failure_leaves_it_as_it_was():
    exported = export(lambda z: torch.lgamma(z.conj()[1:].imag), (randn(4),), {0: DYNAMIC})
    before = state(exported)
    with pytest.raises(UnsupportedError, match=r"aten\.lgamma\.default \(.*\.py:\d+"):
        compile(exported)
    assert state(exported) == before
    exported.module()(randn(9))


@pytest.mark.numeric
@pytest.mark.parametrize("functional", [False, True])
def test_writing_to_an_input(functional):
    def fn(z):
        old = z[1:].clone()
        return z.mul_(2), old

    exported, z = export(fn, (randn(4),), None), randn(4)
    program = compile(exported.run_decompositions() if functional else exported)
    check(program, fn, (z,))
    assert program(z)[0] is z


def test_it_takes_no_dynamic_shapes():
    with pytest.raises(Error, match="its own dynamic sizes"):
        compile(export(torch.neg, (randn(4),), None), dynamic_shapes="auto")
