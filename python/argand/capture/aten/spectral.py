"""Rows for window functions, and for the frequencies of a Fourier transform."""

from collections.abc import Sequence

from argand._native import Value
from argand.capture.aten.table import Integer, Op, Operand, row


@row("hann_window", "hann_window.periodic")
def hann_window(op: Op, length: Integer, periodic: bool = True) -> Value:
    return hamming_window(op, length, periodic, 0.5, 0.5)


@row("hamming_window", "hamming_window.periodic")
@row("hamming_window.periodic_alpha", "hamming_window.periodic_alpha_beta")
def hamming_window(
    op: Op, length: Integer, periodic: bool = True, alpha: float = 0.54, beta: float = 0.46
) -> Value:
    return op.builder.cosine_window(length, periodic, [alpha, -beta], op.dtype)


@row("blackman_window", "blackman_window.periodic")
def blackman_window(op: Op, length: Integer, periodic: bool = True) -> Value:
    return op.builder.cosine_window(length, periodic, [0.42, -0.5, 0.08], op.dtype)


@row("bartlett_window", "bartlett_window.periodic")
def bartlett_window(op: Op, length: Integer, periodic: bool = True) -> Value:
    return op.builder.bartlett_window(length, periodic, op.dtype)


@row("kaiser_window", "kaiser_window.periodic", "kaiser_window.beta")
def kaiser_window(op: Op, length: Integer, periodic: bool = True, beta: float = 12.0) -> Value:
    return op.builder.kaiser_window(length, periodic, beta, op.dtype)


@row("fft_fftfreq")
def fftfreq(op: Op, n: Integer, spacing: Operand) -> Value:
    return op.builder.fftfreq(n, op.tensor(spacing), False, op.dtype)


@row("fft_rfftfreq")
def rfftfreq(op: Op, n: Integer, spacing: Operand) -> Value:
    return op.builder.fftfreq(n, op.tensor(spacing), True, op.dtype)


def _shift(name: str, direction: int) -> None:
    @row(name)
    def shift(op: Op, x: Value, dim: Sequence[int] | None) -> Value:
        axes = list(range(len(x.shape)) if dim is None else dim)
        return op.builder.roll(x, [direction * (x.shape[axis] // 2) for axis in axes], axes)


_shift("fft_fftshift", 1)
_shift("fft_ifftshift", -1)
