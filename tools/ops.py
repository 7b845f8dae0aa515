"""Runs PyTorch's operator samples through Argand, and writes the tables in docs/ops.md.

Results are kept in build/ops/, so running a few ops again updates the tables.
"""

import argparse
import collections
import dataclasses
import fnmatch
import importlib.metadata
import json
import queue
import sys
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from samples.kinds import KINDS
from samples.records import FAILED, PASSED, REFUSED, SKIPPED, Job, Outcome
from samples.workers import Worker

ROOT = Path(__file__).parents[1]
MANUAL = ROOT / "docs" / "ops.md"
MARKER = "<!-- `tools/dev ops` writes the rest of this page. -->\n"
VERSION = importlib.metadata.version("torch").partition("+")[0]
RESULTS = ROOT / "build" / "ops" / VERSION

Results = Mapping[str, Sequence[Outcome]]


def count(outcomes: Iterable[Outcome], status: str) -> int:
    return sum(outcome.status == status for outcome in outcomes)


def total(outcomes: Iterable[Outcome], field: str) -> int:
    return sum(getattr(outcome, field) for outcome in outcomes)


# --- Running ---


def report(op: str, outcomes: Sequence[Outcome]) -> None:
    statuses = collections.Counter(outcome.status for outcome in outcomes)
    lines = [
        f"{op}: {', '.join(f'{n} {status}' for status, n in statuses.items())};"
        f" {total(outcomes, 'dynamic_axes')} of {total(outcomes, 'axes')} axes dynamic;"
        f" {total(outcomes, 'other_sizes')} other sizes, {total(outcomes, 'narrowed')} ruled out"
    ]
    lines += [f"  refused: {cause}" for cause in causes(outcomes)]
    lines += [f"  FAILED sample {o.number}: {o.detail}" for o in outcomes if o.status == FAILED]
    print("\n".join(lines))


def run(first: Worker, jobs: Sequence[Job], processes: int) -> Results:
    pending: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
    for job in [*jobs, *[None] * processes]:
        pending.put(job)
    results = {}

    def work(number: int) -> None:
        with Worker() if number else first as worker:
            while job := pending.get():
                results[job.op] = outcomes = worker.run(job)
                report(job.op, outcomes)
                if job == Job(job.op):
                    save(job.op, outcomes)

    with ThreadPoolExecutor(processes) as threads:
        list(threads.map(work, range(processes)))
    return results


def path_of(op: str) -> Path:
    return RESULTS / f"{op}.json"


def save(op: str, outcomes: Sequence[Outcome]) -> None:
    RESULTS.mkdir(parents=True, exist_ok=True)
    path_of(op).write_text(json.dumps([dataclasses.asdict(outcome) for outcome in outcomes]))


def load(op: str) -> list[Outcome]:
    outcomes = (Outcome(**fields) for fields in json.loads(path_of(op).read_text()))
    return [outcome for outcome in outcomes if outcome.status != SKIPPED]


# --- The manual ---


def causes(outcomes: Sequence[Outcome]) -> list[str]:
    return list(dict.fromkeys(o.detail for o in outcomes if o.status == REFUSED))


def paragraph(text: str) -> str:
    return textwrap.fill(text, 110, break_on_hyphens=False) + "\n"


def table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in [heading, *rows]]
    return "\n".join([lines[0], "|---" * len(heading) + "|", *lines[1:], ""])


def counts(name: str, results: Results) -> list[object]:
    outcomes = [outcome for each in results.values() for outcome in each]
    statuses = [count(outcomes, status) for status in (PASSED, REFUSED, FAILED)]
    return [name, len(results), *(f"{n:,}" for n in (len(outcomes), *statuses))]


def describe_kind(kind: str, results: Results) -> Iterator[str]:
    yield f"## {kind}\n"
    rest = dict(results)
    for status, heading in ((PASSED, "Pass"), (REFUSED, "Refused")):
        if ops := [op for op, each in results.items() if count(each, status) == len(each)]:
            yield paragraph(f"**{heading}:** " + ", ".join(f"`{op}`" for op in ops))
            rest = {op: each for op, each in rest.items() if op not in ops}
    if rest:
        yield table(
            ["in part", "samples that pass", "why the rest do not"],
            [[f"`{op}`", f"{count(o, PASSED)} of {len(o)}", why(o)] for op, o in rest.items()],
        )


def why(outcomes: Sequence[Outcome]) -> str:
    reasons = [cause.partition(": ")[2] or f"`{cause}`" for cause in causes(outcomes)]
    if failures := count(outcomes, FAILED):
        reasons.append(f"**{failures} fail**")
    return "; ".join(dict.fromkeys(reasons))


def describe(kinds: Mapping[str, str]) -> Iterator[str]:
    results = {op: each for op in sorted(kinds, key=str.lower) if (each := load(op))}
    groups = {kind: {op: o for op, o in results.items() if kinds[op] == kind} for kind in KINDS}
    groups = {kind: group for kind, group in groups.items() if group}
    passed = [o for each in results.values() for o in each if o.status == PASSED]
    yield f"## Results with PyTorch {VERSION}\n"
    yield table(
        ["kind", "ops", "samples", "pass", "refused", "wrong or crashed"],
        [counts(name, group) for name, group in [*groups.items(), ("**All**", results)]],
    )
    yield paragraph(
        f"The samples that pass have {total(passed, 'axes'):,} axes, of which"
        f" {total(passed, 'dynamic_axes'):,} stay dynamic. Their programs also equal eager in"
        f" {total(passed, 'other_sizes'):,} calls at other sizes. They refuse"
        f" {total(passed, 'narrowed'):,} more calls that eager takes."
    )
    for kind, group in groups.items():
        yield from describe_kind(kind, group)


def write_manual(kinds: Mapping[str, str]) -> None:
    if missing := [op for op in kinds if not path_of(op).exists()]:
        print(f"{MANUAL.name} is left as it is, since {len(missing)} ops have not been run.")
        return
    introduction = MANUAL.read_text().partition(MARKER)[0]
    MANUAL.write_text(introduction + "\n".join([MARKER, *describe(kinds)]))
    print(f"Wrote {MANUAL.relative_to(ROOT)}.")


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev ops", description=__doc__)
    parser.add_argument("ops", nargs="*", help="names or patterns, such as 'masked.*'")
    parser.add_argument("--jobs", type=int, default=1, help="how many processes to use")
    parser.add_argument("--limit", type=int, help="how many samples of each op; keeps no results")
    parser.add_argument(
        "--backend", choices=["cpu", "simulator"], default="cpu", help="only the CPU's are kept"
    )
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")

    worker = Worker()
    ops: list[str] = []
    for pattern in options.ops or ["*"]:
        if not (matches := [op for op in worker.kinds if fnmatch.fnmatchcase(op, pattern)]):
            parser.error(f"no op that takes complex64 is named '{pattern}'")
        ops += [op for op in matches if op not in ops]
    results = run(worker, [Job(op, options.backend, options.limit) for op in ops], options.jobs)
    if options.backend == "cpu" and options.limit is None:
        write_manual(worker.kinds)
    failed = [op for op, outcomes in results.items() if count(outcomes, FAILED)]
    print(f"Failed: {' '.join(failed)}" if failed else "No sample failed.")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
