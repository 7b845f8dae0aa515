"""Each workload's program, compiled once for all the tests that ask for the same targets."""

import functools

import pytest

from harness import compile
from workloads import WORKLOADS

each_workload = pytest.mark.parametrize("name", list(WORKLOADS))


@functools.cache
def compiled(name, target=None):
    case = WORKLOADS[name]
    return compile(case.fn, case.inputs(case.example), case.dynamic_shapes(), target)
