"""What a worker is asked to do, and what it reports."""

from dataclasses import dataclass

PASSED = "passed"
REFUSED = "refused"  # by an UnsupportedError
FAILED = "failed"  # by a wrong answer, any other error, a crash or a hang
SKIPPED = "skipped"  # Eager cannot run the sample.


@dataclass(frozen=True)
class Job:
    op: str
    backend: str = "cpu"
    limit: int | None = None  # how many of the samples to draw
    seed: int = 0


@dataclass
class Outcome:
    """Of one sample."""

    number: int
    status: str = PASSED
    detail: str = ""
    axes: int = 0  # of its tensors
    dynamic_axes: int = 0
    other_sizes: int = 0  # calls at other sizes that were compared with eager
    narrowed: int = 0  # calls at other sizes that eager takes, but the program refuses
