"""Names from the user's model stay mere text in all that Argand writes."""

import builtins
import os
import subprocess

import pytest
import torch

import argand
from checkout import BUILD
from equality import assert_equals_eager
from harness import check, compile, randn
from onnx_runner import Exported

SOURCE = """
class Model(torch.nn.Module):
    def __init__(self, key, weight):
        super().__init__()
        self.key = key
        self.register_buffer(key.replace(".", ""), weight)

    def forward(self, größe, batch):
        (weight,) = self.buffers()
        y = größe * batch[self.key].flip(0) * weight  # "}) \\ */ %s {0} größe ":1:2 /a/b
        return {self.key: y.sum(-1)}
"""
NAMES = ['"}) {\n} // \\', "*/ .entry $x %r1;\r\0", "größe 长度 🙂", "a/b:1:2 '''", "output"]


@pytest.mark.numeric
@pytest.mark.parametrize("name", NAMES)
def test_a_name_stays_mere_text(tmp_path, name):
    # The same name is that of the source file, a weight, an argument's key and a result's.
    file = tmp_path / "my models" / (name.replace("/", "").replace("\0", "") + ".py")
    if name == "output":
        file = file.with_name(os.fsdecode(b"gr\xf6\xdfe.py"))  # Latin-1
    file.parent.mkdir()
    file.write_text(SOURCE)
    scope = {"torch": torch}
    exec(builtins.compile(SOURCE, str(file), "exec"), scope)
    model = scope["Model"](name, randn(3))
    example, other = ((randn(n, 3), {name: randn(n, 3, seed=1)}) for n in (4, 7))

    exec(argand.explain(model, example).code, scope)
    program = compile(model, example, scope["dynamic_shapes"], ["cpu", "sm_90"])
    check(program, model, other)
    assert program.ptx.isascii()

    text = program.mlir("input", locations=True)
    command = [BUILD / "bin/argand-opt", "--mlir-print-local-scope"]
    again = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    assert again.stdout.count("argand.") == program.mlir("input").count("argand.")

    program.save(tmp_path / "saved")
    loaded = argand.load(tmp_path / "saved")
    loaded.refit(model.state_dict())
    assert_equals_eager(model, other, loaded(*other))
    assert "my models" not in loaded.mlir("input", locations=True)

    Exported(program, tmp_path / "model.onnx").check(model, other)
