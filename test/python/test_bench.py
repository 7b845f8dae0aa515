"""The benchmark's bookkeeping, on made-up figures. Nothing is timed."""

import importlib
import os
import re
import time
from xml.etree import ElementTree

import pytest
import torch

import argand
from checkout import ROOT


@pytest.fixture
def bench(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools")
    return lambda name: importlib.import_module(f"bench.{name}")


@pytest.fixture
def make_results(bench):
    module = bench("results")

    def row(group, ms, peak=100):
        times = {"Argand": ms, "eager": 8, "compile": 16, "copy": 1}
        timings = {name: module.Timing(t / 1e3, 0.04, 11, 0, 0) for name, t in times.items()}
        failures, peaks = {"wrapper": "TypeError: no"}, {"Argand": peak, "eager": 100}
        return module.Measurement(group, [[2, 3]], timings, failures, {"cpu": 0.1}, peaks, None)

    def make(fast=1, close=8.4, slow=16):
        results = module.Results(["a processor", "a version"], 3)
        results.add("workloads", "fast", row("core", fast))
        results.add("workloads", "twice", row("math", 4))
        results.add("awkward", "close", row("awkward", close))
        results.add("awkward", "slow", row("awkward", slow, peak=164))
        results.add("awkward", "lost", module.Failure("it crashed"))
        results.add("call", "call", [{"call": "z * w", "Argand µs": 4.567, "calls": 2000}])
        return results

    return make


def test_a_saved_run_is_reported_again(bench, make_results, tmp_path, monkeypatch, capsys):
    results, saved = make_results(), tmp_path / "run.json"
    results.save(saved)
    assert bench("results").Results.load(saved) == results

    options = [f"--load={saved}", f"--compare={saved}", f"--markdown={tmp_path / 'run.md'}"]
    monkeypatch.setattr("sys.argv", ["bench", *options])
    assert bench("__main__").main() == 1  # A row is missing.
    printed, markdown = capsys.readouterr().out, (tmp_path / "run.md").read_text()
    for text in (printed, markdown):
        assert "Geometric mean of the 2 workloads' speed-ups: 4.00\n" in text
        assert "By group: core 8.00, math 2.00\n" in text
        assert "beyond noise: slow (2.00 times eager's time)\n" in text
        assert "More memory than eager: slow (by 64 bytes)\n" in text
        assert "awkward lost is missing: it crashed" in text
    assert "the same within noise: 4" in printed
    assert (
        "| `slow` | 16.00 ±4% | 8.00 ±4% | 16.00 ±4% | fails | 1.00 ±4% | 0.50! | 16.00 |"
        in markdown
    )
    assert "| z * w | 4.57 | 2,000 |" in markdown


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"tables": {"workloads": {"prod": {}}}}'])
def test_another_file_is_refused(bench, tmp_path, text):
    (tmp_path / "other.json").write_text(text)
    with pytest.raises(ValueError, match="does not hold the benchmark's results"):
        bench("results").Results.load(tmp_path / "other.json")


def test_only_changes_beyond_noise_are_listed(bench, make_results):
    lines = bench("comparison").compare(make_results(), make_results(fast=2, close=8.9, slow=4))
    assert [line.strip().partition(",")[0] for line in lines] == [
        "Compared with a version:",
        "workloads fast: 2.00 times slower",
        "awkward slow: 4.00 times faster",
        "Rows that are the same within noise: 2",
    ]


def test_the_chart_depends_only_on_the_results(bench, make_results):
    svg = bench("chart").format_svg(make_results())
    assert svg == bench("chart").format_svg(make_results())
    assert re.findall(r"https?://[^\"]*", svg) == ["http://www.w3.org/2000/svg"]
    texts = {text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")}
    assert {"fast", "slow", "8.00", "0.50", "eager", "the limit: a copy"} <= texts


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_a_row_that_fails_or_crashes_or_hangs_loses_only_itself(bench):
    worker, failure = bench("worker"), bench("results").Failure
    jobs = [lambda: int("x"), lambda: os._exit(3), list]
    raised, *others = worker.run_jobs(jobs, 600)
    assert raised.reason.startswith("ValueError")
    assert others == [failure("its process ended with status 3"), []]

    outcomes = list(worker.run_jobs([lambda: time.sleep(600), list], 0.5))
    assert outcomes == [failure("it ran out of time"), failure("no time was left for it")]


def test_peak_memory_counts_what_is_held_at_once(bench):
    def fn(x):
        return ((x + 1) * 2).sin()

    x, peak_bytes = torch.ones(1000), bench("memory").peak_bytes
    program = argand.compile(fn, x)
    assert peak_bytes(lambda: program(x)) == x.nbytes
    assert peak_bytes(lambda: x.sin().cos().exp()) == 2 * x.nbytes
