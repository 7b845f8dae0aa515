"""Rules for ops under vmap, where PyTorch's own rule would need some size as a plain number.

A rule has the parameters of its function, and returns NotImplemented to leave a call to PyTorch.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
import torch.nn.functional as F

from argand import torch_internals as internals
from argand.capture.aten.fourier import TRANSFORMS
from argand.capture.aten.table import listed
from argand.capture.numbers import expects

Rule = Callable[..., Any]

# An op in place, such as `add_` or `__ior__`, an assignment, or a property.
_KEEPS_ITS_TENSOR = re.compile(r".*[^_]_|__(i[^n]\w+|setitem|get|set|delete)__")


def call(func: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    if func not in _RULES or kwargs.get("out") is not None:
        return NotImplemented
    leaves = internals.flatten_arguments((args, kwargs))[0]
    tensors = [x for x in leaves if isinstance(x, torch.Tensor)]
    if not any(map(internals.is_batched, tensors)) or (func in _ON_AXES and not tensors[0].ndim):
        return NotImplemented
    return _RULES[func](*args, **{name: x for name, x in kwargs.items() if name != "out"})


def with_batches_first(func: Any, args: Sequence[Any]) -> Sequence[Any]:
    """A batch on an inner axis leaves gaps in the strides, which PyTorch guards when it reshapes.

    An op in place keeps its own tensor, whose shape it may change.
    """
    if not internals.is_in_vmap() or _KEEPS_ITS_TENSOR.fullmatch(func.__name__):
        return args
    return [internals.with_batch_first(x) if isinstance(x, torch.Tensor) else x for x in args]


def _as_a_row(function: Rule) -> Rule:
    """For an op that keeps a row's length, and whose stock rule fixes a batch of single numbers."""

    def rule(input: Any, *args: Any, **kwargs: Any) -> Any:
        if input.ndim:
            return NotImplemented
        row = function(input.unsqueeze(0), *args, **kwargs)
        return internals.tree_map(lambda x: x.squeeze(0), row)

    return rule


def _along_axis(function: Rule, dim: int, *tensors: torch.Tensor) -> Any:
    """For an op that treats each position on its operands' other axes apart."""
    if not any(map(internals.is_batched, tensors)):
        return function(dim, *tensors)
    return internals.below_vmap(lambda xs: _along_axis(function, dim + (dim >= 0), *xs), tensors)


# --- Parts and joins ---


def _cat(tensors: Sequence[Any], dim: int = 0, axis: int | None = None) -> Any:
    if len({x.ndim for x in tensors}) > 1:
        return NotImplemented
    return _along_axis(lambda at, *xs: torch.cat(xs, at), dim if axis is None else axis, *tensors)


def _hstack(tensors: Sequence[Any]) -> Any:
    return _cat(tensors, int(tensors[0].ndim > 1))


def _vstack(tensors: Sequence[Any]) -> Any:
    return _cat([x.unsqueeze(0) if x.ndim == 1 else x for x in tensors])


def _chunk(input: Any, chunks: int, dim: int = 0) -> Any:
    return _along_axis(lambda at, x: x.chunk(chunks, at), dim, input)


def _slice_scatter(input: Any, src: Any, dim: int = 0, *bounds: Any, **named: Any) -> Any:
    return _along_axis(lambda at, x, y: x.slice_scatter(y, at, *bounds, **named), dim, input, src)


def _select_scatter(input: Any, src: Any, dim: int, index: Any) -> Any:
    return _along_axis(lambda at, x, y: x.select_scatter(y, at, index), dim, input, src)


# --- Indexing ---


def _gather(input: Any, dim: int, index: Any, sparse_grad: bool = False) -> Any:
    if not index.ndim:
        return NotImplemented
    return _along_axis(lambda at, x, i: x.gather(at, i), dim, input, index)


def _take_along_dim(input: Any, indices: Any, dim: int | None = None) -> Any:
    if dim is None:
        return _gather(input.flatten(), 0, indices.flatten())
    return _along_axis(lambda at, x, i: x.take_along_dim(i, at), dim, input, indices)


def _scatter(input: Any, dim: int, index: Any, src: Any = None, **options: Any) -> Any:
    source, index = options.pop("value", src), _listed(index)
    if not isinstance(source, torch.Tensor):
        source = torch.full(index.shape, source, dtype=input.dtype, device=input.device)
    operands = input, index, _listed(source)
    return _along_axis(lambda at, x, i, y: x.scatter(at, i, y, **options), dim, *operands)


def _scatter_add(input: Any, dim: int, index: Any, src: Any) -> Any:
    operands = input, _listed(index), _listed(src)
    return _along_axis(lambda at, x, i, y: x.scatter_add(at, i, y), dim, *operands)


def _listed(x: Any) -> Any:
    return x if x.ndim else x.unsqueeze(0)


def _for_each_element(x: Any, dim: int, index: Any) -> Any:
    """From a list of slices to an index for each of their elements."""
    shape, line = list(x.shape), [1] * x.ndim
    (shape[dim],) = (line[dim],) = _listed(index).shape
    return index.long().reshape(line).expand(shape)


def _index_select(input: Any, dim: int, index: Any) -> Any:
    return _gather(input, dim, _for_each_element(input, dim, index))


def _index_fill(input: Any, dim: int, index: Any, value: Any) -> Any:
    index = _for_each_element(input, dim, torch.where(index < 0, index + input.shape[dim], index))
    if isinstance(value, torch.Tensor):
        value = value.to(input.dtype).expand(index.shape)
    return _scatter(input, dim, index, value)


def _update_of_slices(scatter: Rule) -> Rule:
    def update(input: Any, dim: int, index: Any, source: Any, alpha: Any = None) -> Any:
        index, source = _for_each_element(input, dim, index), _listed(source)
        if not all(expects(a == b) for a, b in zip(source.shape, index.shape, strict=True)):
            raise ValueError(f"the source has the shape {source.shape}, not {index.shape}")
        return scatter(input, dim, index, source if alpha is None else source * alpha)

    return update


def _in_place(rule: Rule) -> Rule:
    return lambda x, *args, **kwargs: x.copy_(rule(x, *args, **kwargs))


# --- Fourier transforms ---


def _transforms(name: str) -> dict[Any, Rule]:
    one, two, many = (getattr(torch.fft, name + rank) for rank in ("", "2", "n"))

    def on_axis(input: Any, n: Any = None, dim: int = -1, norm: Any = None) -> Any:
        return _along_axis(lambda at, x: one(x, n, at, norm), dim, input)

    def on_axes(input: Any, s: Any = None, dim: Any = None, norm: Any = None) -> Any:
        rank = input.ndim
        axes = range(-(rank if s is None else len(listed(s))), 0) if dim is None else listed(dim)
        if not all(-rank <= axis < rank for axis in axes):
            return NotImplemented
        from_end = [axis % rank - rank for axis in axes]
        return _along_axis(lambda _, x: many(x, s, from_end, norm), -1, input)

    def on_two(input: Any, s: Any = None, dim: Any = (-2, -1), norm: Any = None) -> Any:
        return on_axes(input, s, dim, norm)

    return {one: on_axis, two: on_two, many: on_axes}


# --- Images and signals ---


def _on_images(function: Rule, rank: int, x: Any) -> Any:
    """For an op that takes at most `rank` axes, of which the first is a batch."""
    if x.ndim > rank:
        return _on_images(function, rank, x.flatten(0, 1)).unflatten(0, x.shape[:2])
    if internals.is_batched(x):
        return internals.below_vmap(lambda xs: _on_images(function, rank, *xs), [x])
    return function(x)


def _pad(input: Any, pad: Sequence[Any], mode: str = "constant", value: Any = None) -> Any:
    rank = len(pad) // 2 + 2
    if mode not in ("reflect", "replicate") or input.ndim not in (rank - 1, rank):
        return NotImplemented
    return _on_images(lambda x: F.pad(x, pad, mode, value), rank, input)


def _sliding(function: Rule, rank: int) -> Rule:
    def slide(input: Any, *args: Any, **kwargs: Any) -> Any:
        others = [x for x in (*args, *kwargs.values()) if isinstance(x, torch.Tensor)]
        if input.ndim not in (rank - 1, rank) or any(map(internals.is_batched, others)):
            return NotImplemented
        tokens = internals.active_dispatch_mode().tokens
        return _on_images(lambda x: tokens.call(function, (x, *args), kwargs), rank, input)

    return slide


# --- Products and linear systems ---


def _of_one_rank(*tensors: Any) -> list[Any]:
    rank = max(x.ndim for x in tensors)
    return [x[(None,) * (rank - x.ndim)] for x in tensors]


def _kron(input: Any, other: Any) -> Any:
    blocks, cells = _of_one_rank(input, other)
    shape = [a * b for a, b in zip(blocks.shape, cells.shape, strict=True)]
    for axis in range(0, 2 * len(shape), 2):
        blocks, cells = blocks.unsqueeze(axis + 1), cells.unsqueeze(axis)
    return (blocks * cells).reshape(shape)


def _tensordot(a: Any, b: Any, dims: Any = 2) -> Any:
    if isinstance(dims, int) and 0 <= dims <= min(a.ndim, b.ndim):
        dims = range(-dims, 0), range(dims)
    if not isinstance(dims, list | tuple):
        return NotImplemented
    left, right = list(range(a.ndim)), list(range(a.ndim, a.ndim + b.ndim))
    for a_axis, b_axis in zip(*dims, strict=False):
        right[b_axis] = left[a_axis]
    kept = [label for label in left + right if (label in left) != (label in right)]
    if any(len(kept) != a.ndim + b.ndim - 2 * len(axes) for axes in dims):
        return NotImplemented  # The axes do not pair up.
    return torch.einsum(a, left, b, right, kept)


def _solve(A: Any, B: Any, *, left: bool = True) -> Any:
    holds_vectors = B.ndim == 1 or (B.ndim == A.ndim - 1 and B.shape == A.shape[:-1])
    # With as many axes on both sides, the batch cannot pass for one of them.
    aligned = _of_one_rank(A, B.unsqueeze(-1) if holds_vectors else B)
    solution = _along_axis(lambda _, a, b: torch.linalg.solve(a, b, left=left), -1, *aligned)
    return solution.squeeze(-1) if holds_vectors else solution


_WRITES = {
    "scatter": _scatter,
    "scatter_add": _scatter_add,
    "index_fill": _index_fill,
    "index_add": _update_of_slices(_scatter_add),
    "index_copy": _update_of_slices(_scatter),
}
_METHODS: dict[str, Rule] = {
    "chunk": _chunk,
    "slice_scatter": _slice_scatter,
    "select_scatter": _select_scatter,
    "gather": _gather,
    "take_along_dim": _take_along_dim,
    "index_select": _index_select,
    **_WRITES,
}
# These leave a batch of single numbers to PyTorch.
_ON_AXES: dict[Any, Rule] = {
    **{
        getattr(owner, name): _METHODS[name] for name in _METHODS for owner in (torch, torch.Tensor)
    },
    **{getattr(torch.Tensor, f"{name}_"): _in_place(rule) for name, rule in _WRITES.items()},
    **dict.fromkeys((torch.cat, torch.concat, torch.concatenate), _cat),
    torch.hstack: _hstack,
    torch.vstack: _vstack,
    torch.linalg.solve: _solve,
    **{function: rule for name in TRANSFORMS for function, rule in _transforms(name).items()},
    F.pad: _pad,
    F.unfold: _sliding(F.unfold, 4),
    F.fold: _sliding(F.fold, 3),
    **dict.fromkeys((torch.stft, torch.Tensor.stft), _sliding(torch.ops.aten.stft.center, 2)),
    **dict.fromkeys((torch.istft, torch.Tensor.istft), _sliding(torch.istft, 3)),
}
_ALONG_A_ROW = "cumsum cumprod logcumsumexp cummax cummin softmax log_softmax sort argsort"
_RULES: dict[Any, Rule] = {
    **_ON_AXES,
    torch.kron: _kron,
    torch.Tensor.kron: _kron,
    torch.tensordot: _tensordot,
    **{
        getattr(owner, name): _as_a_row(getattr(owner, name))
        for name in _ALONG_A_ROW.split()
        for owner in (torch, torch.Tensor, F)
        if hasattr(owner, name)
    },
}
