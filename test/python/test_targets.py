"""Code for each CPU level and GPU architecture, and the text of each stage."""

import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
import torch

from argand import Error
from checkout import BUILD, run
from compiled_workloads import compiled
from harness import check, compile, randn
from workloads import WORKLOADS

NAMES = [name for name, case in WORKLOADS.items() if case.group in ("core", "rope", "math")]

# What each level adds, in the kernel's words.
CPU_LEVELS = {
    "x86-64": set(),
    "x86-64-v3": {"avx2", "fma", "f16c", "bmi2"},
    "x86-64-v4": {"avx512f", "avx512bw", "avx512dq", "avx512vl"},
}


def ptxas():
    packaged = Path(sysconfig.get_path("purelib")).glob("nvidia/*/bin/ptxas")
    found = shutil.which("ptxas") or next(packaged, None)
    assert found, "ptxas is neither on PATH nor in this environment; run tools/dev test"
    return found


def assert_assembles_without_spills(ptx, chip, folder):
    (folder / "kernels.ptx").write_text(ptx)
    command = [ptxas(), "--verbose", f"--gpu-name={chip}", "kernels.ptx", "-o", "kernels.cubin"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    spills = re.findall(r"(\d+) bytes spill", result.stderr)
    assert set(spills) == {"0"}, result.stderr


@pytest.mark.numeric("cpu")
@pytest.mark.parametrize("level", CPU_LEVELS)
@pytest.mark.parametrize("name", ["prod_arange", "scalar_mul", "rope_arange", "rope_video"])
def test_a_cpu_level_runs_or_is_refused_by_a_host_without_it(name, level):
    case, program = WORKLOADS[name], compiled(name, level)
    if CPU_LEVELS[level] <= set(Path("/proc/cpuinfo").read_text().split()):
        for sizes in case.others:
            check(program, case.fn, case.inputs(sizes))
    else:
        with pytest.raises(Error, match=level):
            program(*case.inputs(case.example))


@pytest.mark.parametrize("chip", ["sm_80", "sm_90", "sm_120"])
@pytest.mark.parametrize("name", NAMES)
def test_ptxas_accepts_the_ptx_without_spills(name, chip, tmp_path):
    program = compiled(name, chip)
    assert_assembles_without_spills(program.ptx, chip, tmp_path)
    assert f".target {chip}" in program.ptx
    assert all(kernel.name in program.ptx for kernel in program.kernels)


@pytest.mark.parametrize("name", NAMES)
def test_argand_opt_reads_each_stage_back(name):
    for stage in ("input", "real", "fused"):
        text = compiled(name, "sm_90").mlir(stage)
        assert run(BUILD / "bin/argand-opt", input=text).strip() == text.strip()


def test_source_lines_survive_to_the_last_stage():
    assert "workloads.py" in compiled("rope_arange", "sm_90").mlir("fused", locations=True)


def test_the_ptx_has_source_lines_and_no_directories():
    ptx = compiled("rope_arange", "sm_90").ptx
    files = {name: n for n, name in re.findall(r'\.file\s+(\d+) "(.*)"', ptx)}
    assert set(files) == {"workloads.py", "harness.py"}  # The second calls `compile`.
    lines = {int(line) for line in re.findall(rf"\.loc\s+{files['workloads.py']} (\d+)", ptx)} - {0}
    source = Path(__file__).with_name("workloads.py").read_text().splitlines()
    assert any("polar" in source[line - 1] for line in lines)


def test_an_unknown_stage_is_an_error():
    with pytest.raises(Error, match="fused"):
        compiled("prod", "sm_90").mlir("final")


@pytest.mark.numeric("cpu", "simulator")
def test_a_list_of_targets():
    program = compiled("prod", ("sm_80", "cpu"))
    assert ".target sm_80" in program.ptx
    check(program, WORKLOADS["prod"].fn, (randn(4, 9),))


def test_a_cpu_program_has_no_ptx():
    with pytest.raises(Error, match="has no PTX"):
        _ = compiled("scalar_mul", "x86-64").ptx


@pytest.mark.parametrize(("target", "message"), [("tpu", "tpu"), ("sm_9", "sm_9"), ([], "empty")])
def test_an_unknown_target_is_an_error(target, message):
    with pytest.raises(Error, match=message):
        compile(torch.neg, (randn(3),), target=target)
