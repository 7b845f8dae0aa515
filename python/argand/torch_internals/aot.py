"""The private names of Dynamo and AOTAutograd. They are slow to import, so they are kept apart."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import sympy
import torch
from torch._dynamo.backends.common import aot_autograd
from torch._functorch import config, partitioners
from torch._functorch._aot_autograd.descriptors import InputMutationAOTOutput
from torch._guards import TracingContext, tracing
from torch.fx import Graph, GraphModule, Node
from torch.fx.graph import _BoxedCodeGen
from torch.utils._python_dispatch import _disable_current_modes

from argand.torch_internals.fakes import without_fakes
from argand.torch_internals.ops import without_autocast
from argand.torch_internals.sizes import finite_bound

Boxed = Callable[[list[Any]], Any]
"""Takes its arguments in a list, which it empties so that each can be freed after its last use."""

partition: Any = partitioners.min_cut_rematerialization_partition


def compile_with_autograd(
    module: GraphModule,
    examples: list[Any],
    compile_graph: Callable[[GraphModule, str], Boxed],
    split: Callable[..., tuple[GraphModule, GraphModule]],
    decompositions: Mapping[Any, Callable[..., Any]],
) -> Callable[..., Any]:
    """`compile_graph` is also told the graph's kind: "inference", "forward" or "backward"."""

    def compile_forward(graph: GraphModule, examples: Any) -> Boxed:
        _decline_donations()
        return compile_graph(graph, "forward")

    backend = aot_autograd(
        fw_compiler=compile_forward,
        bw_compiler=lambda graph, examples: compile_graph(graph, "backward"),
        inference_compiler=lambda graph, examples: compile_graph(graph, "inference"),
        partition_fn=split,
        decompositions=dict(decompositions),
    )
    return backend(module, examples)


def _decline_donations() -> None:
    """No program reuses a saved tensor's memory, so nothing need forbid `retain_graph`."""
    metadata = getattr(TracingContext.try_get(), "fw_metadata", None)
    if donated := getattr(metadata, "bw_donated_idxs", None):
        donated.clear()


def user_chooses_saved(joint: Graph) -> bool:
    """By checkpointing, or by a budget for memory."""
    marks = ("recompute", "memory_budget")
    has_marks = any(mark in node.meta for node in joint.nodes for mark in marks)
    return has_marks or config.activation_memory_budget != 1


def must_be_in_backward(node: Node) -> bool:
    rules: Any = partitioners
    return bool(rules._is_tangent(node) or rules._must_be_in_backward(node))


def overwritten_inputs(joint: Graph) -> set[Node]:
    """Those that AOTAutograd writes to once the forward graph has run."""
    results = joint.output_node().meta.get("desc") or ()
    targets = [x.mutated_input for x in results if isinstance(x, InputMutationAOTOutput)]
    return {x for x in joint.find_nodes(op="placeholder") if x.meta.get("desc") in targets}


def boxed(module: GraphModule) -> Boxed:
    module.graph.set_codegen(_BoxedCodeGen())
    module.recompile()
    forward = module.forward

    def run(arguments: list[Any]) -> Any:
        return forward(arguments)

    vars(run)["_boxed_call"] = True
    return run


@contextlib.contextmanager
def outside_tracing() -> Iterator[None]:
    """Hides the trace in which a backend is called, and the caller's autocast, which is in it."""
    with (
        _disable_current_modes(),
        without_fakes(),
        tracing(None),
        without_autocast(),
        torch.no_grad(),
    ):
        yield


def least_value(number: torch.SymInt, symbol: sympy.Symbol) -> int | None:
    """Of a symbol in the environment of `number`."""
    environment: Any = number.node.shape_env
    bounds = environment.var_to_range.get(symbol)
    return None if bounds is None else finite_bound(bounds.lower)


def guarded_relations(number: torch.SymInt) -> Iterator[Any]:
    """Comparisons that Dynamo checks before each call, on the symbols in that environment."""
    environment: Any = number.node.shape_env
    for symbol, bounds in environment.var_to_range.items():
        if symbol.is_integer and not environment.is_unbacked_symint(symbol):
            for relation, bound in ((sympy.Ge, bounds.lower), (sympy.Le, bounds.upper)):
                if finite_bound(bound) is not None:
                    yield relation(symbol, bound, evaluate=False)
    for guard in environment.guards:
        if (condition := environment.replace(guard.expr)).is_Relational:
            yield condition
