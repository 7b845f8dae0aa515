"""Runs an op on fake tensors with the example's sizes, which gives its dtype and eager's errors."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch

from argand import torch_internals as internals
from argand._native import Size
from argand.capture.examples import Examples
from argand.capture.numbers import Complex, node_of
from argand.capture.subscripts import is_mask
from argand.errors import UnsupportedError

aten = torch.ops.aten


@dataclass(frozen=True)
class Rehearsal:
    operands: list[Any]
    result: Any
    is_certain: bool  # that the result's sizes are the example's, as no stand-in had a part
    is_real: bool = False  # whether the op itself ran, on made-up values


def rehearse(
    op: Any,
    leaves: Sequence[Any],
    structure: Any,
    examples: Examples,
    shape_of: Callable[[torch.Tensor], Sequence[Size]],
    make: Callable[..., torch.Tensor] = torch.empty,
) -> Rehearsal:
    """`leaves` and `structure` are the op's flattened arguments."""
    tensors = [x for x in leaves if isinstance(x, torch.Tensor)]
    nodes = [node for x in leaves if (node := node_of(x))]
    # PyTorch cannot broadcast a mask's unknown count against another index.
    counts_masks = op is aten.index.Tensor and len(tensors) > 2 and any(map(is_mask, tensors[1:]))
    has_examples = not counts_masks and all(node.example is not None for node in nodes)

    def at_example(x: Any, stand_ins: Mapping[str, int]) -> Any:
        if isinstance(x, torch.Tensor):
            shape: Any = [examples.value(size, stand_ins) for size in shape_of(x)]
            return make(shape, dtype=x.dtype, device=x.device)
        if isinstance(x, Complex):
            return complex(at_example(x.real, stand_ins), at_example(x.imag, stand_ins))
        if (node := node_of(x)) is None:
            return x
        if node.example is not None:
            return node.example
        is_size = isinstance(node.term, Size)
        return examples.value(node.term, stand_ins) if is_size else node.pytype(1)

    def attempt(stand_ins: Mapping[str, int]) -> Rehearsal:
        operands = [at_example(x, stand_ins) for x in leaves]
        args, kwargs = internals.tree_unflatten(operands, structure)
        if counts_masks:
            args = (args[0], [index for x in args[1] for index in _as_positions(x)])
        if op is aten._assert_tensor_metadata.default:
            args = args[:1]  # Its row checks the sizes.
        if (guess := _guess_from_data(op, args)) is not None:
            return Rehearsal(operands, guess, is_certain=False)
        asserts_numbers = not tensors and not internals.schema(op).returns
        result = None if asserts_numbers else internals.run_on_fakes(op, args, kwargs)
        return Rehearsal(operands, result, has_examples and not stand_ins)

    failures = []
    numbers = [node.term for node in nodes if isinstance(node.term, Size)]
    for stand_ins in examples.stand_ins([shape_of(x) for x in tensors], numbers):
        try:
            rehearsal = attempt(stand_ins)
        except Exception as failure:
            failures.append(failure)
            continue
        if stand_ins and op in (aten.unbind.int, aten.split.Tensor):
            larger = attempt({name: 2 * value + 1 for name, value in stand_ins.items()})
            if len(larger.result) != len(rehearsal.result):
                raise UnsupportedError("a number of pieces that depends on data")
        return rehearsal
    raise failures[0]


def rehearse_for_real(
    op: Any,
    leaves: Sequence[Any],
    structure: Any,
    examples: Examples,
    shape_of: Callable[[torch.Tensor], Sequence[Size]],
) -> Rehearsal:
    """For an op that cannot run on fake tensors. No generator's state changes."""
    leaves = [x.clone_state() if isinstance(x, torch.Generator) else x for x in leaves]
    devices = {x.device if isinstance(x, torch.Tensor) else x for x in leaves if _is_on_gpu(x)}
    with internals.without_fakes(), torch.random.fork_rng(devices, device_type="cuda"):
        return replace(rehearse(op, leaves, structure, examples, shape_of, plausible), is_real=True)


def _is_on_gpu(x: object) -> bool:
    device = x.device if isinstance(x, torch.Tensor) else x
    return isinstance(device, torch.device) and device.type == "cuda"


def plausible(shape: Sequence[int], dtype: torch.dtype, device: Any) -> torch.Tensor:
    """Zero is an index into anything, and these fractions make a matrix that can be inverted."""
    if not (dtype.is_floating_point or dtype.is_complex):
        return torch.zeros(shape, dtype=dtype, device=device)
    tensor = torch.full(shape, 0.25, dtype=dtype, device=device)
    if len(shape) > 1:
        tensor.diagonal(0, -2, -1).fill_(0.75)
    return tensor


def _guess_from_data(op: Any, args: Sequence[Any]) -> Any:
    """A result with made-up sizes, for the ops that would read a tensor's elements."""
    if op is aten.one_hot.default and tuple(args[1:]) in ((), (-1,)):
        return op(args[0], 2)
    if op in (aten.cov.default, aten.corrcoef.default):
        rows = aten.atleast_2d(args[0])
        return (rows @ rows.mT / 1).squeeze()
    if op is aten.istft.default:
        returns_complex = any(args[9:])
        signal = (args[0] if returns_complex else args[0].real).sum(-1)
        return signal if len(args) < 5 or args[4] is None else signal * args[4].flatten()[:1]
    if op is aten.tensor_split.tensor_indices_or_sections:
        if not args[1].ndim:
            raise UnsupportedError("a number of pieces that depends on data")
        return aten.tensor_split.indices(args[0], [0] * len(args[1]), *args[2:])
    return None


def _as_positions(index: torch.Tensor | None) -> list[torch.Tensor | None]:
    """The indices that a mask with one true element stands for."""
    if index is None or not is_mask(index):
        return [index]
    return [index.new_empty(1, dtype=torch.int64)] * index.ndim
