"""Times loading a program and refitting it, beside reading and copying its weights."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import torch

import argand
from bench.timing import race

LAYERS = 16
WIDTHS = (8, 1 << 20)  # complex64 elements in each layer's weight


class Layers(torch.nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        weights = [torch.randn(width, dtype=torch.complex64) for _ in range(LAYERS)]
        self.gains = torch.nn.ParameterList(weights)

    def forward(self, z: torch.Tensor) -> torch.Tensor:
        for gain in self.gains:
            z = z * gain
            z = z - z.mean(1, keepdim=True)
        return z


def measure_files(seconds: float) -> Iterator[str]:
    """Two lines for each size of model. The file is in the system's cache."""
    for width in WIDTHS:
        with tempfile.TemporaryDirectory() as folder:
            yield from _measure(width, Path(folder) / "layers.argand", seconds / len(WIDTHS))


def _measure(width: int, path: Path, seconds: float) -> Iterator[str]:
    model, z = Layers(width), torch.empty(0, width, dtype=torch.complex64)
    program = argand.compile(model, (z,), [{0: torch.export.Dim("B")}])
    program.save(path)
    weights = [x.detach() for x in model.parameters()]
    timings = race(
        {
            # A first call links the code. Its batch is empty, so no kernel is timed.
            "load": lambda: argand.load(path)(z),
            "read": path.read_bytes,
            "refit": lambda: program.refit(model),
            "copy": lambda: [x.clone() for x in weights],
        },
        seconds,
    )
    ms = {name: f"{timing.median * 1e3:.2f} ms" for name, timing in timings.items()}
    size = f"files: with {LAYERS} weights of {weights[0].nbytes:,} bytes,"
    yield f"{size} loading takes {ms['load']}; reading the file takes {ms['read']}"
    yield f"{size} a refit takes {ms['refit']}; copying them takes {ms['copy']}"
