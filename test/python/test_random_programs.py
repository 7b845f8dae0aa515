"""A minute of random programs, and checks of the machinery. `tools/dev hunt` runs many more."""

import re

import pytest
import torch

import harness
from checkout import ROOT
from random_programs import reference, templates
from random_programs.growth import generate
from random_programs.programs import Program, Step, Tensor, random_tensor
from random_programs.shrinking import shrink
from random_programs.verdicts import Failure, judge

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.numeric
@pytest.mark.parametrize("seed", range(60))
def test_random_program(seed):
    program, worlds = generate(seed)
    if failure := judge(program, worlds):
        program, failure = shrink(program, failure, judge)
    assert not failure, f"{failure}\n{program.as_test()}"


def program_of(*lines, dtype=torch.complex64):
    steps = [Step(f"v{i}", f"v{i} = {line}", templates.RELATIVE) for i, line in enumerate(lines)]
    argument = Tensor("x0", dtype, {0: (3, 4), 1: (20, 9), 2: (0, 1)}, 0, "transposed")
    return Program((argument,), tuple(steps), (steps[-1].name,), (0, 1, 2))


@pytest.fixture
def faulty_exp(monkeypatch):
    """The compiled `exp` is off by 1e-4 of its value, on more than 10 rows."""
    compile = harness.compile

    def compile_with_fault(fn, *arguments):
        fn.__globals__["torch"] = type("Torch", (), {"exp": staticmethod(exp), "sin": torch.sin})
        return compile(fn, *arguments)

    def exp(z):
        return z.exp() * (1 + 1e-4 * (z.shape[0] > 10))

    monkeypatch.setattr(harness, "compile", compile_with_fault)


@pytest.mark.numeric("cpu")
def test_a_small_error_is_found_and_shrunk_to_a_test_that_fails(faulty_exp):
    program = program_of("x0.flip(0) / 2", "torch.exp(v0)", "torch.sin(v1 / 4) + x0")
    failure = judge(program)
    assert failure.kind == "wrong answer"

    small, _ = shrink(program, failure, judge)
    assert [step.code for step in small.steps] == ["v1 = torch.exp(v0)"]
    assert small.worlds == (1,)
    scope = {"torch": torch, "random_tensor": random_tensor, "check_sizes": lambda *test: None}
    exec(small.as_test(), scope)
    torch.testing.assert_close(scope["fn"](*scope["calls"][0]), [small.call(1)[0].exp()])


@pytest.mark.numeric("cpu")
def test_a_size_that_is_fixed_is_found():
    failure = judge(program_of("x0 * sum(range(x0.shape[0]))"))
    assert isinstance(failure, Failure)
    assert failure.kind == "frozen size"


@pytest.mark.parametrize(
    "lines",
    [
        ["x0.abs() + 0j", "torch.log(-v0)"],
        ["x0.abs()", "v0 * 3 / 3 > v0"],
        ["x0.abs() + 1e6", "v0 - 1e6"],
    ],
    ids=["branch cut", "tie", "cancellation"],
)
def test_a_step_that_rounding_could_change_is_not_used(lines):
    with pytest.raises(reference.Unstable):
        reference.evaluate(program_of(*lines), 1)


def test_a_seed_gives_the_same_program_each_time():
    assert generate(7)[0] == generate(7)[0] != generate(8)[0]


def test_every_op_in_the_manuals_table_has_a_template():
    manual = (ROOT / "docs" / "ops.md").read_text()
    table = re.search(r"^\| arithmetic \|.*?\n\n", manual, re.MULTILINE | re.DOTALL)[0]
    ops = set(re.findall(r"`(?:\w+\.)*([a-zA-Z]\w*)`", table))
    lines = "\n".join(line for _, _, family in templates.FAMILIES for line in family)
    # The attention that this module calls has one.
    assert ops - set(re.findall(r"\w+", lines)) == {"MultiheadAttention"}
