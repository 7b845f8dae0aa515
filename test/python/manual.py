"""Reads the README and docs/, and runs their examples."""

import contextlib
import functools
import io
import os
import re
import sys
import types
from dataclasses import dataclass
from pathlib import Path

import pytest
import torch
from markdown_it import MarkdownIt

import checkout
from checkout import BUILD, ROOT

PAGES = ["README.md", *sorted(str(page.relative_to(ROOT)) for page in ROOT.glob("docs/**/*.md"))]


@dataclass
class Block:
    line: int
    language: str
    text: str
    quoted: str | None = None  # the file that it is a part of
    output: "Block | None" = None

    @property
    def is_code(self):
        return self.language in ("python", "sh") and not self.quoted


@functools.cache
def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse((ROOT / page).read_text())


def blocks(page):
    found, previous = [], None
    for token in tokens(page):
        block = None
        if token.type in ("fence", "code_block"):
            language, *quoted = token.info.split() or [""]
            block = Block(token.map[0] + 1, language, token.content, *quoted)
            if previous and previous.is_code and not (block.is_code or quoted):
                previous.output = block
            else:
                found.append(block)
        previous = block
    return found


def links(page):
    spans = [span for token in tokens(page) for span in token.children or []]
    return [span.attrs[name] for span in spans for name in ("href", "src") if name in span.attrs]


def anchors(page):
    """As GitHub names the headings."""
    found = []
    for opening, heading in zip(tokens(page), tokens(page)[1:], strict=False):
        if opening.type == "heading_open":
            text = "".join(span.content for span in heading.children).lower()
            name = stem = re.sub(r"[^\w -]", "", text).replace(" ", "-")
            repeats = 0
            while name in found:
                repeats += 1
                name = f"{stem}-{repeats}"
            found.append(name)
    return found


def shows(shown, actual, language="text"):
    """Whether `shown` is `actual`, where `...` is any text. Spaces and values' names may differ."""

    def essence(text):
        if language in ("mlir", "ptx"):
            text = re.sub(r"%\w+", "%", text)
        return "".join(text.split())

    pieces = [re.escape(essence(piece)) for piece in shown.split("...")]
    # Atomic groups take each piece's first place, so a mismatch is found in linear time.
    pattern = pieces[0] + "".join(f"(?>.*?{piece})" for piece in pieces[1:-1])
    ending = f".*{pieces[-1]}" if len(pieces) > 1 else ""
    return re.fullmatch(pattern + ending, essence(actual)) is not None


def cmake_setting(name):
    return re.search(rf"^{name}:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M)[1]


def run_shell(script, folder):
    path = [str(BUILD / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
    environment = os.environ | {
        "HOME": str(folder),
        "PATH": os.pathsep.join(path),
        "CC": cmake_setting("CMAKE_C_COMPILER"),
        "CXX": cmake_setting("CMAKE_CXX_COMPILER"),
        "CXXFLAGS": "-Wall -Werror",
    }
    return checkout.run("bash", "-euo", "pipefail", "-c", script, cwd=folder, env=environment)


def run(examples, folder):
    """Runs blocks in order, with `folder` as a checkout and as the home folder. Messages see the
    Python blocks as one file, model.py."""
    (folder / "docs").symlink_to(ROOT / "docs")
    (folder / "build").symlink_to(BUILD)
    script, model = folder / "model.py", types.ModuleType("model")
    script.write_text("".join(block.text for block in examples if block.language == "python"))
    lines_before = ""
    with pytest.MonkeyPatch.context() as patch, torch.random.fork_rng(devices=[]):
        patch.chdir(folder)
        patch.setitem(sys.modules, model.__name__, model)
        torch.manual_seed(0)
        for block in examples:
            if block.language == "sh":
                printed = run_shell(block.text, folder)
            else:
                with contextlib.redirect_stdout(io.StringIO()) as stream:
                    exec(compile(lines_before + block.text, script, "exec"), vars(model))
                printed = stream.getvalue()
                lines_before += "\n" * block.text.count("\n")
            if shown := block.output:
                is_shown = shows(shown.text, printed, shown.language)
                assert is_shown, f"the block at line {block.line} prints:\n{printed}"
