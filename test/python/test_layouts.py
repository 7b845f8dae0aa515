"""Inputs in any layout, through every variant of a kernel, on any number of threads."""

import re

import pytest
import torch

from argand import Error
from compiled_workloads import compiled
from harness import DYNAMIC, Call, backends, check, compile, copy_to, randn, real, run
from layouts import LAYOUTS, misaligned, transposed
from workloads import WORKLOADS

NAMES = [name for name, case in WORKLOADS.items() if case.group in ("core", "rope")]


def on_plain_copies(fn):
    """Eager refuses `view_as_complex` of some layouts. The values alone decide the answer."""
    return lambda *xs: fn(*(x.clone(memory_format=torch.contiguous_format) for x in xs))


def variants_on(backend, program):
    if backend == "cpu":
        return {(kernel.name, variant) for kernel in program.kernels for variant in kernel.variants}
    return set(re.findall(r"\.entry argand_(\w+)_(\w+)\(", program.ptx))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_harness_keeps_a_layout_on_its_way_to_a_gpu(layout):
    x = LAYOUTS[layout](randn(4, 5))
    y = copy_to("cpu", x)
    assert torch.equal(x, y)
    assert y.data_ptr() != x.data_ptr()
    for query in ("stride", "storage_offset", "is_conj", "is_neg"):
        assert getattr(y, query)() == getattr(x, query)()


@pytest.mark.numeric
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", NAMES)
def test_any_layout(name, layout):
    case = WORKLOADS[name]
    inputs = [LAYOUTS[layout](x) for x in case.inputs(case.others[-2])]
    check(compiled(name), on_plain_copies(case.fn), inputs)


@pytest.mark.numeric
@pytest.mark.parametrize("name", NAMES)
def test_every_variant_runs_and_is_right(name):
    case, program = WORKLOADS[name], compiled(name)
    sizes = [case.others[-1]]
    if case.group == "core":  # Only rows of whole vectors are "wide", and short ones "across".
        sizes += [dict(B=33, S=68), dict(B=33, S=1)]
    calls = [Call(program, case.fn, case.inputs(each)) for each in sizes]
    for backend in backends():
        # Only large results stream. The next test has those.
        variants = variants_on(backend, program) - {(k.name, "streaming") for k in program.kernels}
        ran = set()
        for variant in {variant for _, variant in variants}:
            for call in calls:
                ran.update(call.check_on(backend, variant).launches)
        assert ran == variants, backend


@pytest.mark.numeric("cpu")
@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("scalar_mul", {"B": 16411, "S": 131}),
        ("construct", {"B": 16411, "S": 131}),
        ("rope_table", {"B": 1, "S": 1031}),
    ],
)
def test_large_results_stream_past_the_caches(name, sizes):
    case = WORKLOADS[name]
    inputs = [misaligned(x) for x in case.inputs(sizes)]
    (record,) = check(compiled(name), on_plain_copies(case.fn), inputs)
    assert "streaming" in [variant for _, variant in record.launches]


@pytest.mark.numeric
@pytest.mark.parametrize(
    ("layout", "on_cpu", "on_gpu"),
    [
        ("contiguous", "dense", "wide"),
        ("misaligned", "dense", "dense"),
        ("padded_rows", "rows", "strided"),
        ("transposed", "dense", "wide"),
        ("every_other", "strided", "strided"),
        ("conjugated", "rows", "strided"),
        ("negated", "rows", "strided"),
    ],
)
def test_a_call_picks_the_fastest_variant_that_fits(layout, on_cpu, on_gpu):
    inputs = (LAYOUTS[layout](randn(7, 68)),)
    for record in run(compiled("scalar_mul"), inputs):
        expected = on_cpu if record.backend == "cpu" else on_gpu
        assert [ran for _, ran in record.launches] == [expected], record.backend


def channels_last(x):
    return x.contiguous(memory_format=torch.channels_last)


@pytest.mark.numeric
def test_element_wise_results_keep_their_arguments_order_of_axes():
    def fn(z, x, gain):
        return z * x * gain, z.abs() > x / z.shape[1]

    program = compile(fn, (randn(2, 3, 4, 5), real(2, 3, 4, 5), real()), "auto")
    for shape in [(3, 5, 7, 9), (3, 1, 7, 1), (2, 3, 0, 4)]:
        for lay_out in (transposed, channels_last):
            inputs = (lay_out(randn(*shape)).conj(), lay_out(real(*shape, seed=1)), real(seed=2))
            check(program, fn, inputs)
            for result in program(*inputs) if 0 not in shape else ():
                assert result.stride() == inputs[0].stride() or inputs[0].is_contiguous()


def swap_neighbors(x, y):
    return x.unflatten(1, (-1, 2)).flip(2).flatten(1) + y


POSITIONAL = {
    "position": lambda x, y: x + y + torch.arange(36).view(6, 6),
    "neighbors": swap_neighbors,
    "transpose": lambda x, y: x + y.T,
    "top rows": lambda x, y: x[:2] + y[:2],
    "row": lambda x, y: x + y[0],
    "first element": lambda x, y: x + y[0, 0],
    "triangle": lambda x, y: (x + y).tril(),
    "reshape": lambda x, y: (x + y).reshape(4, 9),
    "scan": lambda x, y: (x + y).flatten().cumsum(0).view(6, 6),
    "read again": lambda x, y: (z := torch.complex(x, y).exp(), torch.fft.fft(z)),
}


@pytest.mark.numeric
@pytest.mark.parametrize("name", POSITIONAL)
def test_work_that_depends_on_position_is_right_on_transposed_arguments(name):
    inputs = (real(6, 6).T, real(6, 6, seed=1).T)
    check(compile(POSITIONAL[name], inputs), POSITIONAL[name], inputs)


@pytest.mark.numeric
def test_arguments_in_different_orders_give_a_contiguous_result():
    inputs = (randn(6, 6).T, randn(6, 6, seed=1))
    for record in check(compile(lambda z, w: z * w, inputs), torch.mul, inputs):
        assert record.outputs.is_contiguous()


@pytest.mark.numeric
@pytest.mark.parametrize("layout", ["transposed", "expanded", "all_at_once"])
def test_the_examples_layout_ties_nothing(layout):
    def fn(z, w):
        return (z / w).reshape(-1), z.imag.contiguous()

    odd = (LAYOUTS[layout](randn(4, 5)), LAYOUTS[layout](randn(4, 5, seed=1)))
    program = compile(fn, odd, "auto")
    check(program, fn, odd)
    check(program, fn, (randn(3, 9), randn(3, 9, seed=1)))


@pytest.mark.numeric
def test_the_imaginary_part_of_a_conjugate_is_a_negated_view():
    def fn(z, x):
        return z * (1 + 3j) + x

    inputs = (randn(5, 3).conj(), randn(5, 3, seed=1).conj().imag)
    check(compile(fn, inputs), fn, inputs)


def test_a_tensor_without_memory_is_refused():
    with pytest.raises(Error, match="'z'"):
        compiled("scalar_mul")(torch._efficientzerotensor((3, 5), dtype=torch.complex64))


@pytest.fixture
def restore_threads():
    threads = torch.get_num_threads()
    yield
    torch.set_num_threads(threads)


@pytest.mark.numeric("cpu")
@pytest.mark.usefixtures("restore_threads")
def test_results_do_not_depend_on_the_number_of_threads():
    def fn(z):
        return z * z, z.prod(0), z.prod(1), z.prod(), z.sum(0), z.sum(1), z.sum()

    program = compile(fn, (randn(2, 3),), "auto")
    for shape in [(3, 200_003), (1031, 517), (200_003, 3)]:
        inputs = (randn(*shape).sgn(),)
        torch.set_num_threads(1)
        (expected,) = check(program, fn, inputs)
        for threads in (2, 3, 7):
            torch.set_num_threads(threads)
            torch.testing.assert_close(program(*inputs), expected.outputs, rtol=0, atol=0)


@pytest.mark.numeric("cpu")
@pytest.mark.parametrize(
    "dtype", [torch.complex64, torch.float64, torch.bfloat16, torch.bool], ids=str
)
def test_transposes_work_in_tiles(dtype):
    def fn(x, y):
        return x.permute(2, 0, 1).contiguous(), x.mT * y

    def build(rows, columns):
        return [make(2, rows, columns, seed=0), make(columns, rows, seed=1)]

    def make(*shape, seed):
        x = randn(*shape, seed=seed)
        return x if dtype.is_complex else x.real > 0 if dtype == torch.bool else x.real.to(dtype)

    program = compile(fn, build(5, 7), "auto")
    for rows, columns in [(16, 16), (17, 23), (131, 40), (128, 257), (3, 50), (50, 3)]:
        (record,) = check(program, fn, build(rows, columns))
        if min(rows, columns) >= 16:
            assert {variant for _, variant in record.launches} == {"tiled"}


ROW_PROGRAMS = {
    "broadcast": lambda z: z * z[0],
    "sum": lambda z: z.sum(-1),
    "revisit": lambda z: z - z.mean(-1, keepdim=True),
    "scan": lambda z: z.cumsum(-1),
    "after a library": lambda z: torch.fft.fft(z).cumsum(-1),
}


@pytest.mark.numeric("cpu")
@pytest.mark.parametrize("name", ROW_PROGRAMS)
def test_each_lane_takes_a_short_row(name):
    fn = ROW_PROGRAMS[name]
    program = compile(fn, (randn(4, 5),), "auto")
    for layout in ("contiguous", "transposed", "all_at_once"):
        for rows, length in [(16, 1), (37, 3), (300, 17)]:
            (record,) = check(program, fn, (LAYOUTS[layout](randn(rows, length)),))
            assert length > 1 or record.launches[-1][1] == "across"


@pytest.mark.numeric
def test_a_reduction_reads_in_the_order_of_memory():
    def fn(y):
        return y.transpose(1, 2).sum(0)

    program = compile(fn, (real(3, 5, 64),), [{0: DYNAMIC, 1: DYNAMIC}])
    for record in check(program, fn, (real(7, 33, 64),)):
        assert record.launches[0][1] != "across"
        assert all(launch.sectors * 32 < 2.5 * launch.bytes_read for launch in record.traffic)
