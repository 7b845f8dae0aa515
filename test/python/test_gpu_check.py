"""tools/gpu_check.py, in the parts that a rehearsal in the simulator does not reach."""

import importlib
import os
import sys
import time

import pytest
import torch

from checkout import ROOT


@pytest.fixture
def tools(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools")
    return importlib.import_module


def test_a_command_that_ignores_interrupts_still_ends_in_time(tools, tmp_path):
    command = ["sh", "-c", "trap '' INT; echo started; sleep 60"]
    record = tools("gpu_check").run(command, tmp_path / "log", time.monotonic() + 1, os.environ)
    assert record["outcome"] == "cut short"
    assert record["seconds"] < 30
    assert (tmp_path / "log").read_text() == "started\n"


def test_tests_are_counted_though_pytest_was_killed(tools):
    output = (
        "2 workers [40 items]\n\n"
        "test_ops.py::test_add[gpu] \n"
        "[gw0] [  2%] PASSED test_ops.py::test_add[gpu] \n"
        "[gw1] [  5%] FAILED test_ops.py::test_mul[a b-gpu] \n"
        "test_ops.py::test_div[gpu] "
    )
    assert tools("gpu_check").count_tests(output) == {
        "selected": 40,
        "counts": {"passed": 1, "failed": 1},
        "failures": ["test_ops.py::test_mul[a b-gpu]"],
    }


@pytest.mark.numeric
@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        ("echo '========= ERROR SUMMARY: 0 errors'", "passed"),
        ('[ "$2" != racecheck ] || exit 99', "failed"),
        ("echo '========= Error: Device not supported'; exit 99", "skipped"),
    ],
)
def test_the_sanitizers_outcome(tools, tmp_path, monkeypatch, script, outcome):
    sanitizer = tmp_path / "compute-sanitizer"
    sanitizer.write_text(f"#!/bin/sh\n{script}\n")
    sanitizer.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    check = tools("gpu_check").Check("gpu", tmp_path, tmp_path)
    assert check.sanitize(time.monotonic() + 60)["outcome"] == outcome


def test_a_peer_that_crashes_loses_only_its_own_figure(tools, tmp_path):
    class Check(tools("gpu_check").Check):
        def step(self, name, output):
            record = '{"wrong_elements": 0, "peers": {"compile": "did not finish"}}'
            save = f"open({output.partition('=')[2]!r}, 'w').write({record!r}); "
            return [sys.executable, "-c", save * (name == "saved") + "raise SystemExit(1)"]

    record = Check("gpu", tmp_path, tmp_path).benchmark(["lost", "saved"], time.monotonic() + 60)
    assert [w["outcome"] for w in record["workloads"].values()] == ["failed", "passed"]


def test_each_call_is_timed_between_its_own_events(tools, monkeypatch):
    stream = []

    class Event:
        def __init__(self, *, enable_timing):
            assert enable_timing

        def record(self):
            self.time = sum(stream)

        def elapsed_time(self, end):
            return end.time - self.time

    monkeypatch.setattr(torch.cuda, "Event", Event)
    monkeypatch.setattr(torch.cuda, "synchronize", lambda: None)
    calls = {"slow": lambda: stream.append(5), "fast": lambda: stream.append(2)}
    timings = tools("bench.gpu").race_on_gpu(calls)
    assert {name: t["median_ms"] for name, t in timings.items()} == {"slow": 5, "fast": 2}


def test_a_wrong_element_shows_however_small_the_values(tools):
    eager = torch.full((100,), 1e-16 + 2e-16j)
    got = eager * 1.001
    got[7] = 0
    assert tools("bench.gpu").count_far_from_eager(got, eager) == 1
