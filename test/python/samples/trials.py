"""Compiles an operator's samples with dynamic sizes, and compares the programs with eager.

A sample's tensors are the program's arguments. So are its numbers if the op creates a tensor, since
they give its sizes. All else is compiled in. One program serves every sample that it accepts, and
is also called at sizes that no sample has.
"""

import collections
import random
import re

import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils import _pytree as pytree

import argand
from equality import assert_equals_eager
from harness import allowing_empty_batches, copy_to, randn, run_on
from samples.kinds import CREATION, UNINITIALIZED, kind_of
from samples.records import FAILED, REFUSED, SKIPPED, Outcome

DTYPE = torch.complex64
INFOS = {info.full_name: info for info in op_db if DTYPE in info.supported_dtypes("cpu")}
TARGETS = {"cpu": "cpu", "simulator": "sm_90"}

# Each changes equal sizes alike, which keeps most rules.
RESIZINGS = (
    lambda size: size + 9 if size > 1 else size,
    lambda size: size + 2,
    lambda size: min(size, 1),
    lambda size: 0 if size > 1 else size,
)


class Sample:
    def __init__(self, info, sample):
        self._info = info
        arguments = sample.input, sample.args, sample.kwargs
        self._leaves, self._structure = pytree.tree_flatten(arguments, _is_shape)
        self.tensors = [x for x in self._leaves if isinstance(x, torch.Tensor)]
        self._number_types = (int, float, complex) if kind_of(info) == CREATION else ()
        self.numbers = [x for x in self._leaves if type(x) in self._number_types]
        self.key = repr((self._structure, [self._outline(x) for x in self._leaves]))
        """Samples with one key differ only in what a program takes as arguments."""

    def _outline(self, x):
        if isinstance(x, torch.Tensor):
            return x.dtype, x.ndim
        return type(x) if type(x) in self._number_types else x

    def model(self, *arguments):
        """Takes the tensors, and then the numbers."""
        tensors, numbers = iter(arguments), iter(arguments[len(self.tensors) :])

        def given(x):
            if isinstance(x, torch.Tensor):
                return next(tensors)
            return next(numbers) if type(x) in self._number_types else x

        leaves = [given(x) for x in self._leaves]
        first, args, kwargs = pytree.tree_unflatten(leaves, self._structure)
        result = self._info.op(first, *args, **kwargs)
        return torch.zeros_like(result) if kind_of(self._info) == UNINITIALIZED else result

    def eager(self, *tensors):
        """The result, and the arguments as the op leaves them."""
        tensors = [x.clone() for x in tensors]
        return allowing_empty_batches(lambda *xs: self.model(*xs, *self.numbers), *tensors), tensors

    def admissible(self, tensors):
        """Only a positive-definite matrix has a Cholesky factor to compare."""
        if not self._info.name.startswith("linalg.cholesky"):
            return tensors
        return [x @ x.mH + torch.eye(x.shape[-2]) for x in tensors]

    def eager_takes(self, tensors):
        try:
            self.eager(*tensors)
        except Exception:
            return False
        return True


def _is_shape(x):
    return isinstance(x, torch.Size)


class Trials:
    """Of one job."""

    def __init__(self, job):
        self._backend = job.backend
        self._programs = collections.defaultdict(list)
        torch.manual_seed(job.seed)
        info = INFOS[job.op]
        self._samples = [Sample(info, sample) for sample in info.sample_inputs("cpu", DTYPE)]
        self.numbers = list(range(len(self._samples)))
        if job.limit is not None and job.limit < len(self.numbers):
            self.numbers = random.Random(f"{job.seed} {job.op}").sample(self.numbers, job.limit)

    def run(self, number):
        sample, outcome = self._samples[number], Outcome(number)
        try:
            self._try(sample, outcome)
        except Exception as error:
            if not sample.eager_takes(sample.tensors):
                outcome.status = SKIPPED
            elif isinstance(error, argand.UnsupportedError):
                outcome.status, outcome.detail = REFUSED, _first_cause(error)
            else:
                notes = getattr(error, "__notes__", [])
                outcome.status = FAILED
                outcome.detail = "\n".join([f"{type(error).__name__}: {error}", *notes])
        return outcome

    def _try(self, sample, outcome):
        programs = self._programs[sample.key]
        program = next((p for p in programs if self._compare(p, sample, sample.tensors)), None)
        if program is None:
            example = [*sample.tensors, *sample.numbers]
            program = argand.compile(sample.model, example, "auto", TARGETS[self._backend])
            self._compare(program, sample, sample.tensors, refusal=())
            self._try_other_sizes(program, sample, outcome)
            programs.append(program)
        axes = [axis for axes in _dynamic_axes(program, sample) for axis in axes]
        outcome.axes, outcome.dynamic_axes = len(axes), sum(axes)

    def _try_other_sizes(self, program, sample, outcome):
        seen = [[x.shape for x in sample.tensors]]
        arguments = list(zip(sample.tensors, _dynamic_axes(program, sample), strict=True))
        for resize in RESIZINGS:
            tensors = [_resized(*pair, resize, seed) for seed, pair in enumerate(arguments)]
            tensors = sample.admissible(tensors)
            if (shapes := [x.shape for x in tensors]) in seen:
                continue
            seen.append(shapes)
            if self._compare(program, sample, tensors):
                outcome.other_sizes += 1
            elif sample.eager_takes(tensors):
                outcome.narrowed += 1

    def _compare(self, program, sample, tensors, refusal=argand.Error):
        """Whether the program takes these tensors. If it does, it must equal eager."""
        arguments = [copy_to("cpu", x) for x in tensors]
        try:
            result = run_on(self._backend, program, [*arguments, *sample.numbers]).outputs
            assert_equals_eager(sample.eager, tensors, (result, arguments))
        except refusal:
            return False
        except Exception as error:
            error.add_note(f"with the shapes {[list(x.shape) for x in tensors]}")
            raise
        return True


def _resized(x, dynamic, resize, seed):
    """Integers may be indices, so they repeat, where other values are drawn anew."""
    shape = [resize(size) if dynamic[axis] else size for axis, size in enumerate(x.shape)]
    if not shape:
        return x
    if x.is_floating_point() or x.is_complex():
        return randn(*shape, dtype=x.dtype, seed=seed)
    if not x.numel():
        return x.new_zeros(shape)
    return x.flatten()[torch.arange(torch.Size(shape).numel()) % x.numel()].view(shape)


def _dynamic_axes(program, sample):
    """For each axis of each argument, whether its size is a symbol."""
    signature = next(line for line in program.mlir().splitlines() if "func.func" in line)
    shapes = re.findall(r"tensor<\[(.*?)\]", signature)[: len(sample.tensors)]
    return [[not size.isdigit() for size in shape.split(", ") if size] for shape in shapes]


def _first_cause(error):
    """Without the heading and the source line."""
    lines = str(error).splitlines()
    return re.sub(r" \(\w+\.py:\d+.*", "", lines[min(1, len(lines) - 1)].strip())
