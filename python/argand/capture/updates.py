"""Tells the builder what a traced call has done to its arguments, and which results share them."""

from collections.abc import Sequence

import torch

from argand._native import Value
from argand.capture.aliasing import View
from argand.capture.ops import OpTracer, TracedTensor
from argand.errors import UnsupportedError


def declare_updates(
    tracer: OpTracer, inputs: Sequence[object], computed: Sequence[object], results: list[Value]
) -> None:
    """`results` are the values of `computed`. One is added for each input with a new layout."""
    builder = tracer.builder
    for base in tracer.arguments:
        memory = base.memory
        if memory.argument and (memory.writes or memory.replacement):
            builder.update_argument(memory.argument.value, (memory.replacement or base).read())

    def share(number: int, view: View, is_itself: bool, replaces: bool = False) -> None:
        argument, base = view.memory.argument, view.base.read()
        assert argument
        if not is_itself:  # With no op at all, it would be the argument itself.
            value = view.rebuild()
            results[number] = builder.permute(value, list(range(len(value.shape))))
        else:
            results[number] = base
        builder.mark_alias(number, results[number], base, argument.value, replaces)

    given = [*inputs, *(weight.tensor for weight in tracer.weights)]
    for number, x in enumerate(computed):
        if not isinstance(x, torch.Tensor):
            continue
        view, is_itself = tracer.view_of(x), any(x is other for other in given)
        if not view.memory.replacement and (
            is_itself or (view.memory.argument and view.memory.writes)
        ):
            try:
                share(number, view, is_itself)
            except UnsupportedError as error:
                tracer.steps.refuse(f"returning {error}")

    for x in inputs:
        if isinstance(x, TracedTensor) and x.traced is not x.traced.base:
            results.append(x.traced.read())
            share(len(results) - 1, x.traced, is_itself=False, replaces=True)


def assign_weights(tracer: OpTracer, pairs: dict[str, tuple[torch.Tensor, torch.Tensor]]) -> None:
    """Makes each old tensor, which the model has replaced, end with the new one's values."""
    views = {name: [tracer.view_of(x) for x in pair] for name, pair in pairs.items()}
    for name, (old, new) in pairs.items():
        if old.dtype != new.dtype or not tracer.unify(*views[name]):
            raise UnsupportedError(
                f"the model replaces '{name}' with a tensor of another shape or dtype"
            )
        views[name][0].memory.replacement = views[name][1]

    # In eager, a later call's write to one of two such tensors would reach the other.
    kept = [(base.memory.replacement or base).memory.relatives for base in tracer.arguments]
    if any(base.memory.writes for base in tracer.arguments):
        for name, (_, view) in views.items():
            if sum(relatives is view.memory.relatives for relatives in kept) > 1:
                raise UnsupportedError(
                    f"the model writes in place, and makes '{name}' share memory with another "
                    "of its tensors or arguments; assign a clone"
                )
