"""Each reader says what a file is, if it is not of the kind that it reads."""

import gzip
import pickle
import subprocess
import wave
from pathlib import Path

import numpy as np
import pytest
import torch

import argand
import c_runtime
from checkout import BUILD
from harness import real


def write_wave(path):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(64))


# Each kind has its reader's name, if it has one, and is written by what writes it in real use.
KINDS = {
    "a compiled Argand program": ("program", lambda p, path: p.save(path)),
    "text": ("mlir", lambda p, path: path.write_text(p.mlir("input"))),
    "a NumPy array": ("npy", lambda p, path: np.save(path, np.ones(3))),
    "a zip archive": (None, lambda p, path: torch.save({"w": real(3)}, path)),
    "a gzip archive": (None, lambda p, path: path.write_bytes(gzip.compress(b"module {}"))),
    "a Python pickle": (None, lambda p, path: path.write_bytes(pickle.dumps({"w": [1.5]}))),
    "an ONNX model": (None, lambda p, path: p.export_onnx(path)),
    "PTX": (None, lambda p, path: path.write_text(p.ptx)),
    "Python source": (None, lambda p, path: path.write_text("import torch\n")),
    "a WAV file": (None, lambda p, path: write_wave(path)),
    "a native program": (None, lambda p, path: path.write_bytes(Path("/bin/sh").read_bytes())),
    "binary data of an unknown kind": (None, lambda p, path: np.ones(9, "f4").tofile(path)),
}


@pytest.fixture(scope="module")
def program():
    return argand.compile(torch.neg, (real(3),), target=["cpu", "sm_90"])


def refusal(tool, *arguments):
    done = subprocess.run([BUILD / "bin" / tool, *arguments], capture_output=True, text=True)
    assert done.returncode == 1
    return done.stderr


@pytest.mark.parametrize("kind", KINDS)
def test_a_refusal_names_the_kind(program, tmp_path, kind):
    reader, write = KINDS[kind]
    path, saved, output = (tmp_path / name for name in ("my größe.npy", "saved", "output"))
    write(program, path)
    if reader != "program":
        message = f"'{path}' is not an Argand program, but {kind}"
        with pytest.raises(argand.FormatError) as error:
            argand.load(path)
        assert message in str(error.value)
        with pytest.raises(c_runtime.Failure) as failure:
            c_runtime.Program(BUILD, path)
        assert message in str(failure.value)
        assert message in refusal("argand-run", path, "--describe")
    if reader != "npy":
        program.save(saved)
        message = f"'{path}' is not a .npy file, but {kind}"
        assert message in refusal("argand-run", saved, path, "-o", output)
    if reader != "mlir":
        for tool in ("argand-opt", "argand-compile"):
            assert f"'{path}' is not MLIR, but {kind}" in refusal(tool, path, "-o", output)
    assert not output.exists()
