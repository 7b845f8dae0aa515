"""Whether or not Argand can compile an op, `explain` accepts the very sizes at which eager runs."""

import itertools

import pytest
import torch
import torch.nn.functional as F
from torch import nn

import argand
from harness import allowing_empty_batches
from networks import accepts

pytestmark = pytest.mark.filterwarnings("ignore")


@torch.library.custom_op("sizes::pairs", mutates_args=())
def pairs(x: torch.Tensor) -> torch.Tensor:
    return x.view(len(x) // 2, 2).sum(1)


@pairs.register_fake
def _(x):
    torch._check(x.shape[0] % 2 == 0)
    return x.new_empty(x.shape[0] // 2)


def attend(q, k):
    return F.scaled_dot_product_attention(q[:, None], k[:, None], k[:, None], dropout_p=0.1)


def self_attention(layer):
    return lambda x: layer(x, x, x)[0]


def scale(**options):
    return lambda x: F.interpolate(x, **options)


def write(x, y):
    x.relu_().mul_(2)
    x[:, :1] = 0
    return x.addmm_(y, y.T)


# Each op, then its arguments' example shapes. A letter is a size to try, as in `EXAMPLE`.
EXAMPLE = {"a": 2, "b": 2, "c": 3, "d": 3, "m": 6, "n": 8, "o": 1}
TABLE = torch.ones(8, 2)
OPS = {
    "conv1d": (nn.Conv1d(2, 3, 3, stride=2, dilation=2), "abn"),
    "conv1d_padded": (nn.Conv1d(2, 3, 2, padding=2), "abn"),
    "conv1d_same": (nn.Conv1d(2, 3, 4, padding="same"), "abn"),
    "conv1d_reflect": (nn.Conv1d(2, 3, 5, padding=2, padding_mode="reflect"), "abn"),
    "conv1d_weight": (F.conv1d, "a2n", "32c"),
    "conv2d_groups": (nn.Conv2d(2, 2, 3, stride=(2, 1), padding=(0, 1), groups=2), "o2mn"),
    "conv3d": (nn.Conv3d(2, 1, 2), "2acd"),
    "transposed1d": (nn.ConvTranspose1d(2, 1, 3, 3, padding=3, output_padding=1), "abn"),
    "transposed2d": (nn.ConvTranspose2d(2, 1, 3, 2, padding=3), "a2mn"),
    "transposed2d_wide": (nn.ConvTranspose2d(2, 1, 4, 2, padding=1), "a2mn"),
    "max_pool1d": (nn.MaxPool1d(3, 2, padding=1, dilation=2), "abn"),
    "max_pool2d_ceil": (nn.MaxPool2d((3, 2), (2, 3), (0, 1), ceil_mode=True), "amn"),
    "avg_pool1d_ceil": (nn.AvgPool1d(4, 3, 1, ceil_mode=True), "abn"),
    "avg_pool3d": (nn.AvgPool3d((3, 1, 1), 2, (1, 0, 0)), "abm22"),
    "pool_over_all": (lambda x: F.avg_pool2d(x, x.size(3)), "a2mc"),
    "adaptive_mean": (nn.AdaptiveAvgPool2d(1), "ab2n"),
    "adaptive_avg": (nn.AdaptiveAvgPool1d(3), "abn"),
    "adaptive_avg3d": (nn.AdaptiveAvgPool3d(2), "ab22n"),
    "adaptive_max": (nn.AdaptiveMaxPool2d(2), "ab2n"),
    "adaptive_max_half": (lambda x: F.adaptive_max_pool1d(x, x.size(2) // 2), "abn"),
    "nearest": (scale(scale_factor=2), "ab2n"),
    "linear_half": (scale(scale_factor=0.5, mode="linear"), "abn"),
    "nearest_fraction": (scale(scale_factor=0.3), "abn"),
    "bicubic_size": (scale(size=(3, 4), mode="bicubic"), "ab2n"),
    "resize_like": (lambda x, y: F.interpolate(x, y.shape[2:], mode="bilinear"), "a22m", "122m"),
    "pixel_shuffle": (nn.PixelShuffle(2), "an2c"),
    "pixel_unshuffle": (nn.Sequential(nn.PixelUnshuffle(2), nn.Conv2d(8, 1, 1)), "a2mn"),
    "grid_sample": (lambda x, grid: F.grid_sample(x, grid, align_corners=False), "a2m2", "b2c2"),
    "linear": (nn.Linear(3, 2), "abc"),
    "bilinear": (nn.Bilinear(3, 2, 4), "ac", "b2"),
    "matmul": (torch.matmul, "a2c", "dn"),
    "bmm": (torch.bmm, "a2c", "b3n"),
    "einsum": (lambda x, y: torch.einsum("...ii,jk->...kj", x, y), "acd", "2n"),
    "tensordot": (lambda x, y: torch.tensordot(x, y, 1), "a3", "3n"),
    "attention": (attend, "am3", "a43"),
    "multihead": (self_attention(nn.MultiheadAttention(2, 2)), "nab"),
    "layer_norm": (nn.LayerNorm(3), "abc"),
    "rms_norm": (nn.RMSNorm(3), "abc"),
    "batch_norm": (nn.BatchNorm1d(2), "a2n"),
    "batch_norm_eval": (nn.BatchNorm1d(2).eval(), "a2n"),
    "instance_norm": (nn.InstanceNorm1d(2, affine=True), "abn"),
    "group_norm": (nn.GroupNorm(2, 2), "abn"),
    "normalize": (F.normalize, "abn"),
    "softmax": (lambda x: x.softmax(1).tanh(), "abn"),
    "glu": (F.glu, "an"),
    "prelu": (nn.PReLU(3), "ac"),
    "dropout2d": (nn.Dropout2d(), "ab2n"),
    "embedding": (lambda x, table: F.embedding(x.long() * 0, table), "ab", "n2"),
    "positions": (lambda x: F.embedding(torch.arange(x.size(1)).expand_as(x), TABLE), "an"),
    "shifted_positions": (lambda x, y: y[:, torch.arange(len(x)) - 7], "n", "2n"),
    "strided_positions": (lambda x, y: y.index_select(0, torch.arange(1, len(x), 2)), "m", "n"),
    "lstm": (nn.LSTM(2, 3, 2, bidirectional=True, proj_size=2), "nab"),
    "gru": (nn.GRU(2, 3, batch_first=True), "anb"),
    "lstm_cell": (nn.LSTMCell(2, 3), "ab"),
    "rfft": (torch.fft.rfft, "an"),
    "irfft2": (torch.fft.irfft2, "amn"),
    "fft_padded": (lambda x: torch.fft.fft(x, 2 * x.size(1) + 1), "an"),
    "fftn": (torch.fft.fftn, "amn"),
    "stft": (lambda x: torch.stft(x, 6, 2, window=torch.ones(6), return_complex=True), "an"),
    "stft_uncentered": (lambda x: torch.stft(x, 4, 3, center=False, return_complex=False), "an"),
    "istft": (lambda x: torch.istft(x.cfloat(), 4, 2), "a3n"),
    "istft_length": (lambda x, y: torch.istft(x.cfloat(), 4, 2, length=len(y)), "23m", "n"),
    "amax": (lambda x: x.amax(1), "abn"),
    "max": (lambda x: x.max(1), "obn"),
    "argmax": (torch.argmax, "an"),
    "var": (lambda x: x.var(1), "abn"),
    "logsumexp": (lambda x: x.logsumexp(-1), "an"),
    "kthvalue": (lambda x: x.kthvalue(3), "an"),
    "cross_entropy": (lambda x, y: F.cross_entropy(x, y.long() * 0), "an", "b"),
    "cdist": (torch.cdist, "mc", "nd"),
    "inverse": (lambda x: torch.linalg.inv(x + torch.eye(*x.shape[1:])), "acd"),
    "determinant": (torch.linalg.det, "acd"),
    "custom": (pairs, "n"),
    "reshapes_in_place": (lambda x: x.clone().unsqueeze_(0).transpose_(1, 2) @ x, "cn"),
    "writes": (write, "33", "3n"),
}


def result_shapes(result):
    items = result if isinstance(result, tuple) else (result,)
    return [n for x in items for n in (result_shapes(x) if isinstance(x, tuple) else x.shape)]


@pytest.mark.parametrize("name", OPS)
def test_the_report_is_exact(name):
    op, *patterns = OPS[name]
    letters = sorted(set(filter(str.isalpha, "".join(patterns))))

    def arguments(sizes):
        return [torch.rand([sizes.get(c) or int(c.isdigit() and c) for c in p]) for p in patterns]

    # Each size of the results is tied to an argument, so that its formula is checked as well.
    def model(operands, mirror):
        for size, other in zip(result_shapes(op(*operands)), mirror, strict=True):
            torch._check(size == other.size(0))

    def mirror_of(operands):
        return [torch.empty(size) for size in result_shapes(allowing_empty_batches(op, *operands))]

    example = arguments(EXAMPLE)
    report = argand.explain(lambda operands: op(*operands), (example,))
    mirrored = argand.explain(model, (example, mirror_of(example)))
    assert "vouched" not in str(report), report
    values = [range(10 if EXAMPLE[letter] > 3 else 5) for letter in letters]
    for point in itertools.product(*values):
        sizes = dict(zip(letters, point, strict=True))
        operands = arguments(sizes)
        try:
            mirror = mirror_of(operands)
        except (RuntimeError, ValueError, IndexError, AssertionError):
            assert not accepts(report, operands=operands), f"{sizes}\n{report}"
        else:
            assert accepts(mirrored, operands=operands, mirror=mirror), f"{sizes}\n{mirrored}"
