"""A seeded slice of PyTorch's operator samples. `tools/dev ops` runs them all."""

import itertools
import random

import pytest

from harness import backends
from samples import kinds, workers
from samples.records import FAILED, PASSED, REFUSED, Job

pytestmark = pytest.mark.numeric("cpu", "simulator")

SEED = 0
OPS = {"cpu": 8, "simulator": 2}  # of each kind


@pytest.fixture(scope="module")
def worker():
    with workers.Worker() as worker:
        yield worker


def ops_of(worker, wanted):
    return sorted(op for op, kind in worker.kinds.items() if kind in wanted)


@pytest.mark.parametrize("kind", kinds.COMPLETE)
def test_samples_pass(worker, kind):
    ops = [op for op in ops_of(worker, [kind]) if op not in kinds.GAPS]
    draw, outcomes = random.Random(SEED), {}
    for backend in backends():
        for op in draw.sample(ops, OPS[backend]):
            outcomes[op, backend] = worker.run(Job(op, backend, limit=1, seed=SEED))[0]
    assert not {key: o for key, o in outcomes.items() if o.status in (FAILED, REFUSED)}
    assert any(outcome.other_sizes for outcome in outcomes.values())


def test_other_samples_pass_or_are_refused_by_name(worker):
    ops = ops_of(worker, set(kinds.KINDS) - set(kinds.COMPLETE))
    for op in [*kinds.GAPS, *random.Random(SEED).sample(ops, 40)]:
        for outcome in worker.run(Job(op, backends()[0], limit=1, seed=SEED)):
            assert outcome.status != FAILED, (op, outcome)
            if outcome.status == REFUSED:
                assert outcome.detail.startswith(("aten.", "argument '")), (op, outcome)


def test_a_crash_costs_one_sample(worker, monkeypatch):
    receive, count = worker._receive, itertools.count()

    def crash_in_the_first_sample():
        if next(count) == 1:
            worker._process.kill()
            while True:  # Whatever it has sent meanwhile is lost.
                receive()
        return receive()

    monkeypatch.setattr(worker, "_receive", crash_in_the_first_sample)
    first, second = worker.run(Job("flipud", backends()[0]))
    assert (first.status, second.status) == (FAILED, PASSED)
    assert "crash" in first.detail
