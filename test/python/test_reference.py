"""docs/reference/: that it follows the .td files, and that their examples are right."""

import importlib
import re
import subprocess

import pytest

import manual
from checkout import BUILD, ROOT

DIALECT, PASSES = "docs/reference/dialect.md", "docs/reference/passes.md"
SIZES = "%sizes: !argand.tensor<[B, D, K, M, N, R, S, T], f32>"


def test_the_pages_are_not_stale(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools")
    reference = importlib.import_module("reference")
    written = {page.name: page.read_text() for page in reference.REFERENCE.iterdir()}
    is_fresh = written == reference.pages()
    assert is_fresh, "run `tools/dev reference`"


def argand_opt(text, *options):
    command = [BUILD / "bin/argand-opt", *options]
    return subprocess.run(command, input=text, capture_output=True, text=True)


def examples(page):
    return [block for block in manual.blocks(page) if block.language == "mlir"]


def in_a_function(ops):
    """Makes an argument of each value that the ops lack. The parser's errors tell their types."""
    kernel = next(block.text for block in examples(DIALECT) if "kernel @negate" in block.text)
    types = {}
    while True:
        arguments = ", ".join([SIZES, *(f"{name}: {kind}" for name, kind in types.items())])
        text = f"{kernel}func.func @example({arguments}) {{\n{ops}return\n}}\n"
        done, known = argand_opt(text), dict(types)
        for line, column in re.findall(r":(\d+):(\d+): error: use of undeclared", done.stderr):
            use = text.splitlines()[int(line) - 1][int(column) - 1 :]
            types[re.match(r"%\w+", use)[0]] = "none"
        types.update(re.findall(r"value '(%\w+)' expects .*: '(.*)' vs 'none'", done.stderr))
        if types == known:
            return done


@pytest.mark.parametrize("block", examples(DIALECT), ids=lambda block: f"line {block.line}")
def test_an_ops_example_verifies(block):
    is_whole = block.text.startswith(("func.func", "argand.kernel"))
    done = argand_opt(block.text) if is_whole else in_a_function(block.text)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("before", examples(PASSES)[::2], ids=lambda block: f"line {block.line}")
def test_a_pass_does_what_its_example_shows(before):
    after = next(block for block in examples(PASSES) if block.line > before.line)
    above = "\n".join((ROOT / PASSES).read_text().splitlines()[: before.line])
    done = argand_opt(before.text, re.findall(r"^### `(.*)`", above, re.M)[-1])
    assert manual.shows(f"...{after.text}...", done.stdout, "mlir"), done.stdout + done.stderr
