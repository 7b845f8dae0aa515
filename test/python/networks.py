"""Tiny networks whose sizes take some thought. They use ops that Argand cannot compile."""

import math

import torch
import torch.nn.functional as F
from torch import nn


class UNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Conv2d(3, 2, 3, padding=1)
        self.down = nn.ModuleList(nn.Conv2d(2, 2, 3, padding=1) for _ in range(2))
        self.up = nn.ModuleList(nn.ConvTranspose2d(2, 2, 2, stride=2) for _ in range(2))
        self.merge = nn.ModuleList(nn.Conv2d(4, 2, 3, padding=1) for _ in range(2))
        self.norm = nn.BatchNorm2d(2)

    def forward(self, x):
        h = self.norm(self.stem(x))
        skips = []
        for down in self.down:
            skips.append(h)
            h = F.relu(down(F.max_pool2d(h, 2)))
        for up, merge in zip(self.up, self.merge, strict=True):
            h = merge(torch.cat([up(h), skips.pop()], 1))
        return h


class PatchTransformer(nn.Module):
    def __init__(self):
        super().__init__()
        self.patches = nn.Conv2d(3, 8, 4, stride=4)
        self.token = nn.Parameter(torch.zeros(1, 1, 8))
        self.positions = nn.Parameter(torch.zeros(1, 13, 8))
        self.block = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
        self.head = nn.Linear(8, 5)

    def forward(self, image):
        h = self.patches(image).flatten(2).transpose(1, 2)
        h = torch.cat([self.token.expand(h.size(0), -1, -1), h], 1)
        h = self.block(h + self.positions[:, : h.size(1)])
        return self.head(h[:, 0])


class AudioEncoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.convolutions = nn.Sequential(
            nn.Conv1d(1, 4, 10, stride=5), nn.GELU(), nn.Conv1d(4, 4, 3, stride=2), nn.GELU()
        )
        self.speakers = nn.Embedding(7, 4)
        self.recurrent = nn.GRU(4, 4, batch_first=True)

    def forward(self, batch):
        h = self.convolutions(batch["audio"].unsqueeze(1)).transpose(1, 2)
        h = torch.cat([self.speakers(batch["speaker"])[:, None], h], 1)
        return self.recurrent(h)[0]


def accepts(report, **arguments):
    """Whether a report allows these arguments."""
    fixed = [f"{name} == {size}" for name, size in report.specialized.items()]
    try:
        return all(eval(text, vars(math) | arguments) for text in fixed + report.constraints)
    except ZeroDivisionError:
        return False
