"""Size rules for convolutions, pooling and resampling."""

from collections.abc import Sequence
from typing import Any

import torch.nn.functional as F

from argand._native import Size
from argand.capture.arithmetic import as_size
from argand.capture.sizes.rules import (
    Integer,
    Needs,
    Shape,
    eager_takes,
    is_empty,
    per_axis,
    rule,
)

Option = Sequence[Integer]


def _for_each_rank(names: str) -> str:
    return " ".join(names.replace("#", rank) for rank in "123")


def _rank(needs: Needs) -> int:
    """How many axes the op slides over, which its name tells."""
    return int(next(character for character in needs.name if character.isdigit()))


def _per_axis(sizes: Shape, *options: Any) -> list[tuple[Any, ...]]:
    return list(zip(sizes, *(per_axis(option, len(sizes)) for option in options), strict=True))


def _convolved(
    needs: Needs, x: Shape, bias: Shape | None, channels: tuple[Size, Size], sizes: Shape
) -> Shape:
    *batch, given = x[: -len(sizes)]
    needs.equal(given, channels[0])
    needs.that(is_empty([*batch, given]) | ~is_empty(x[-len(sizes) :]))
    if bias is not None:
        needs.equal(bias[0], channels[1])
    return [*batch, channels[1], *sizes]


@rule(_for_each_rank("conv#d"))
def convolution(
    needs: Needs,
    x: Shape,
    weight: Shape,
    bias: Shape | None,
    stride: Option,
    padding: Option | str,
    dilation: Option,
    groups: Integer,
) -> Shape:
    kernel = weight[2:]
    needs.at_least(1, weight[0], *kernel)
    needs.equal(weight[0] % groups, 0)
    sizes = x[-len(kernel) :]
    if padding == "same":
        needs.at_least(1, *sizes)
    else:
        axes = _per_axis(sizes, kernel, stride, 0 if padding == "valid" else padding, dilation)
        sizes = [_positions(needs, *axis) for axis in axes]
    return _convolved(needs, x, bias, (weight[1] * groups, weight[0]), sizes)


@rule(_for_each_rank("conv_transpose#d"))
def transposed_convolution(
    needs: Needs,
    x: Shape,
    weight: Shape,
    bias: Shape | None,
    stride: Option,
    padding: Option,
    output_padding: Option,
    groups: Integer,
    dilation: Option,
) -> Shape:
    kernel = weight[2:]
    needs.at_least(1, *weight)
    needs.equal(weight[0] % groups, 0)
    axes = _per_axis(x[-len(kernel) :], kernel, stride, padding, dilation, output_padding)
    sizes = [(n - 1) * s - 2 * p + d * (k - 1) + extra + 1 for n, k, s, p, d, extra in axes]
    needs.at_least(0, *sizes)
    # Whether any other result may be empty depends on the library that eager picks.
    needs.that(is_empty(x[: -len(kernel)]) | ~is_empty(sizes))
    return _convolved(needs, x, bias, (weight[0], weight[1] * groups), sizes)


def _positions(
    needs: Needs,
    size: Size,
    kernel: Integer,
    stride: Integer,
    padding: Integer,
    dilation: Integer,
    rounds_up: bool = False,
) -> Size:
    """How many windows fit along an axis. There must be one."""
    needs.at_least(1, kernel, stride)
    room = size + 2 * padding - dilation * (kernel - 1) - 1
    if rounds_up:  # A window may then overhang, if it starts before the last padding.
        room = (room + stride - 1).min(size + padding - 1)
    needs.at_least(0, room)
    return room // stride + 1


@rule(_for_each_rank("max_pool#d max_pool#d_with_indices"))
def max_pool(
    needs: Needs,
    x: Shape,
    kernel: Option,
    stride: Option,
    padding: Option,
    dilation: Option,
    rounds_up: bool,
) -> Shape:
    rank = _rank(needs)
    needs.at_least(1, *x[-rank - 1 :])
    axes = _per_axis(x[-rank:], kernel, stride or kernel, padding, dilation)
    return [*x[:-rank], *(_positions(needs, n, k, s, p, d, rounds_up) for n, k, s, p, d in axes)]


@rule(_for_each_rank("avg_pool#d"))
def average_pool(
    needs: Needs, x: Shape, kernel: Option, stride: Option, padding: Option, rounds_up: bool
) -> Shape:
    if _rank(needs) == 3:
        for size, width in _per_axis(x[-3:], kernel):
            needs.at_least(width, size)
    return max_pool(needs, x, kernel, stride, padding, [1], rounds_up)


@rule(_for_each_rank("adaptive_avg_pool#d"))
def adaptive_average_pool(needs: Needs, x: Shape, output: Option) -> Shape:
    rank = _rank(needs)
    sizes = [as_size(size) for size in per_axis(output, rank)]
    if any(size.constant != 1 for size in sizes):  # Otherwise it is a mean.
        checks_channels = rank == 3 and not eager_takes(F.adaptive_avg_pool3d, (1, 0, 1, 1, 1), 2)
        needs.at_least(1, *(x[1:] if checks_channels else x[-rank:]))
    return [*x[:-rank], *sizes]


@rule(_for_each_rank("adaptive_max_pool#d"))
def adaptive_max_pool(needs: Needs, x: Shape, output: Option) -> Shape:
    rank = _rank(needs)
    needs.at_least(1, *x[1:])
    return [*x[:-rank], *map(as_size, per_axis(output, rank))]


_RESAMPLING = "nearest#d linear1d bilinear2d trilinear3d bicubic2d"
_PRIVATE_RESAMPLING = "nearest_exact#d bilinear2d_aa bicubic2d_aa"


@rule(_for_each_rank(" ".join(f"upsample_{name}.vec" for name in _RESAMPLING.split())))
@rule(_for_each_rank(" ".join(f"_upsample_{name}.vec" for name in _PRIVATE_RESAMPLING.split())))
def resample(needs: Needs, x: Shape, output: Option | None, *options: Any) -> Shape:
    if output is None:
        output = list(map(needs.scaled, x[2:], options[-1]))
    needs.at_least(1, *x[1:], *output)
    return [*x[:2], *map(as_size, output)]


@rule("grid_sampler")
def grid_sample(needs: Needs, x: Shape, grid: Shape) -> Shape:
    needs.at_least(1, *x[2:])
    needs.equal(grid[-1], len(x) - 2)
    return [needs.equal(x[0], grid[0]), x[1], *grid[1:-1]]
