"""The README and docs/: their links and their examples. docs/adding-an-op.md has the rules."""

import cmath
import os
import re

import pytest

import manual
from checkout import ROOT
from manual import PAGES

BUILDS = "It installs packages, or builds Argand."
WRITES = "It writes pages of the manual."
# Every block that no test runs, by its page and how it starts.
NOT_RUN = {
    ("README.md", "tools/dev demo"): BUILDS,
    ("docs/accuracy.md", ".venv/bin/python test/python/ulps.py"): "It is a long measurement.",
    ("docs/adding-an-op.md", "tools/dev reference"): WRITES,
    ("docs/format.md", "Manifest"): "It is a grammar.",
    ("docs/gpu-check.md", "tools/dev wheel"): "It needs a wheel and a GPU.",
    ("docs/gpu-check.md", "python3 tools/gpu_check.py --backend simulator"): "It needs a wheel.",
    ("docs/installing.md", "tools/dev wheel"): BUILDS,
    ("docs/installing.md", "sudo apt-get install"): BUILDS,
    ("docs/installing.md", "cmake -S . -B build"): BUILDS,
    ("docs/ops.md", "tools/dev ops"): WRITES,
}
# test_reference.py has the examples of the generated pages.
WRITTEN = [page for page in PAGES if not page.startswith("docs/reference/")]


def examples(page):
    starts = tuple(start for other, start in NOT_RUN if other == page)
    return [block for block in manual.blocks(page) if not block.text.startswith(starts)]


@pytest.fixture(scope="module")
def after_running(tmp_path_factory):
    """The folder in which a page's examples have run."""
    folders = {}

    def folder_of(page):
        if page not in folders:
            folder = tmp_path_factory.mktemp("manual")
            manual.run([block for block in examples(page) if block.is_code], folder)
            folders[page] = folder
        return folders[page]

    return folder_of


@pytest.mark.parametrize("page", [page for page in WRITTEN if examples(page)])
def test_examples(page, after_running):
    for block in examples(page):
        place = f"{page}:{block.line}"
        assert block.is_code or block.quoted, f"{place} is not run, quoted, or in NOT_RUN"
        if block.quoted:
            source = (ROOT / block.quoted).read_text()
            assert manual.shows(f"...{block.text}...", source), f"{place} is not in its file"
    after_running(page)


def test_each_exception_stands_for_one_block():
    for page, start in NOT_RUN:
        assert sum(block.text.startswith(start) for block in manual.blocks(page)) == 1, start


def test_the_commands_of_the_development_script_exist():
    commands = re.findall(r"^  (\w+) ", manual.run_shell("tools/dev help", ROOT), re.M)
    for page in PAGES:
        named = re.findall(r"tools/dev (\w+)", (ROOT / page).read_text())
        assert set(named) <= {*commands, "help"}, page


def test_the_hosts_lowering_is_right(after_running):
    folder = after_running("docs/mlir-host.md")
    real = (folder / "real.mlir").read_text()
    assert not re.search(r"complex[<.]|rf\.|_cast", real) and "tensor<?x2xf32>" in real

    printed = manual.run_shell(
        f"""llvm={manual.cmake_setting("MLIR_DIR")}/../../..
        $llvm/bin/mlir-opt real.mlir --one-shot-bufferize=bufferize-function-boundaries \
          --convert-linalg-to-loops --expand-strided-metadata --lower-affine --convert-scf-to-cf \
          --convert-math-to-llvm --convert-vector-to-llvm --convert-to-llvm \
          --reconcile-unrealized-casts |
        $llvm/bin/mlir-runner --entry-point-result=void \
          --shared-libs=$llvm/lib/libmlir_c_runner_utils.so""",
        folder,
    )
    logs = [cmath.log((z - 50) / (z + 50)) for z in (75 + 25j, 10 - 40j, -3e30 + 4e30j)]
    parts = [part for log in logs for part in (log.real, log.imag)]
    assert list(map(float, printed.split())) == pytest.approx(parts, rel=1e-5, abs=2e-7)


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    def leads_somewhere(link):
        path, _, anchor = link.partition("#")
        target = os.path.normpath(os.path.join(page, "..", path)) if path else page
        return (ROOT / target).exists() and (not anchor or anchor in manual.anchors(target))

    local = [link for link in manual.links(page) if "://" not in link]
    assert [link for link in local if not leads_somewhere(link)] == []


def test_the_readme_lists_every_page():
    assert set(PAGES) - set(manual.links("README.md")) == {"README.md"}


@pytest.mark.parametrize(
    ("shown", "is_shown"),
    [
        ("a b\nc a", True),
        ("a ... a", True),
        ("... b ... a", True),
        ("a b", False),
        ("b ...", False),
        ("... c", False),
        ("... c ... b ...", False),
    ],
)
def test_what_counts_as_shown(shown, is_shown):
    assert manual.shows(shown, "a b c a") == is_shown


@pytest.mark.parametrize(
    ("language", "text", "output"),
    [("sh", "false | cat", None), ("sh", "echo 2", "3"), ("python", "print(2)", "3")],
)
def test_a_wrong_example_fails(language, text, output, tmp_path):
    block = manual.Block(1, language, text, output=output and manual.Block(2, "text", output))
    with pytest.raises(AssertionError):
        manual.run([block], tmp_path)
