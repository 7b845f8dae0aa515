"""The model in version1.argand, which every later release must open.

The file was made once, by `python -c "import version1; version1.make()"` in this folder. Never make
it again: a new version of the format gets a new file.
"""

from pathlib import Path
from typing import NamedTuple

import torch
from torch.export import Dim

import argand

PATH = Path(__file__).with_suffix(".argand")


class Frame(NamedTuple):
    signal: torch.Tensor
    label: str


class Mixer(torch.nn.Module):
    def __init__(self, start=1):
        super().__init__()
        ramp = torch.arange(start, start + 2.0)
        self.gain = torch.nn.Parameter(ramp / 4)
        self.register_buffer("turn", torch.complex(ramp, -ramp / 2))
        self.register_buffer("offset", ramp * 3, persistent=False)

    def forward(self, frame, *, scale=1.0):
        pairs = frame.signal.unflatten(0, (-1, 2))
        return {"mixed": (pairs * self.turn * self.gain + self.offset) * scale, "n": len(pairs)}


def make():
    frame, n = Frame(torch.zeros(6, dtype=torch.complex64), "audio"), Dim.DYNAMIC
    shapes = {"frame": [{0: n}, None], "scale": None}
    targets, keywords = ["x86-64", "sm_80"], {"scale": 0.5}
    argand.compile(Mixer(), (frame,), shapes, targets, example_kwargs=keywords).save(PATH)
