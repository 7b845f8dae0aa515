"""cuFFT, cuBLAS and cuSOLVER, as far as needs no GPU: their headers, and finding them."""

import os
import re
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest
import torch

import argand
import checkout
from checkout import BUILD, ROOT
from harness import DYNAMIC, randn
from test_targets import ptxas

DRIVER = BUILD / "test/driver"
SITE = Path(sysconfig.get_path("purelib"))
TOOLKIT = Path(os.environ.get("CUDA_HOME") or "/usr/local/cuda")

CUDA_12 = ("libcufft.so.11", "libcublas.so.12", "libcusolver.so.11")
CUDA_13 = ("libcufft.so.12", "libcublas.so.13", "libcusolver.so.12")


def run(*command, input=None, **variables):
    hidden = ("CUDA_HOME", "CUDA_PATH", "LD_LIBRARY_PATH")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    environment |= {name: str(value) for name, value in variables.items()}
    return checkout.run(*command, input=input, env=environment)


def find(version, **variables):
    """The file of each library that the runtime loads for this driver, or else its error."""
    return run(DRIVER / "library-probe", str(version), **variables).splitlines()


def install(folder, *names):
    """Copies of the stand-ins."""
    folder.mkdir(parents=True, exist_ok=True)
    return [str(shutil.copy(DRIVER / "libcuda.so.1", folder / name)) for name in names]


def test_the_declarations_are_those_of_nvidias_headers():
    folders = [*SITE.glob("nvidia/*/include"), TOOLKIT / "include"]
    folders.append(SITE / "triton/backends/nvidia/include")
    for header in ("cufftXt.h", "cublas_v2.h", "cusolverDn.h", "crt/host_defines.h"):
        if not any((folder / header).exists() for folder in folders):
            pytest.skip(f"NVIDIA's {header} is not installed")

    sources = ROOT / "lib/Runtime/CUDA"
    entries = re.findall(r'find\(driver\.(\w+),\s+("\w+")', (sources / "Driver.cpp").read_text())
    errors = re.findall(r'\{(\d+), "(CU\w+)"\}', (sources / "Libraries.cpp").read_text())
    assert entries and errors
    checks = [f"DRIVER({entry}, {symbol})" for entry, symbol in entries]
    checks += [f"EQUALS({value}, {name})" for value, name in errors]
    text = (ROOT / "test/driver/declarations.cpp.in").read_text()
    paths = [f"-I{ROOT / 'include'}", *(f"-isystem{folder}" for folder in folders)]
    command = ["c++", "-std=c++20", "-fsyntax-only", *paths, "-xc++", "-"]
    run(*command, input=text.replace("@CHECKS@", "\n".join(checks)))


def test_pytorchs_libraries_have_every_entry_point():
    found = [path for name in CUDA_13 + CUDA_12 for path in SITE.glob(f"nvidia/*/lib/{name}")]
    if len(found) != 3:
        pytest.skip("this PyTorch did not bring the libraries of one CUDA release")
    assert find(13000, LD_PRELOAD=SITE / "torch/lib/libc10.so") == [*map(str, found)]


@pytest.mark.parametrize("chip", ["sm_75", "sm_90", "sm_120"])
def test_ptxas_accepts_the_runtimes_own_kernels(chip, tmp_path):
    (tmp_path / "own.ptx").write_text(run(DRIVER / "library-probe"))
    run(ptxas(), f"--gpu-name={chip}", tmp_path / "own.ptx", "-o", tmp_path / "own.cubin")
    assert b"symmetrize_f64" in (tmp_path / "own.cubin").read_bytes()


def test_the_order_in_which_libraries_are_found(tmp_path):
    variables = {"LD_LIBRARY_PATH": tmp_path / "path"}
    expected = install(tmp_path / "path", *CUDA_13)
    assert find(13000, **variables) == expected

    variables["CUDA_HOME"] = tmp_path / "toolkit[1]"
    expected = install(variables["CUDA_HOME"] / "lib64", *CUDA_13)
    assert find(13000, **variables) == expected

    # PyTorch's libraries come first, though they are older.
    site = tmp_path / "packages"
    (variables["LD_PRELOAD"],) = install(site / "torch/lib", "libtorch.so")
    expected = [install(site / "nvidia" / name[3:-6] / "lib", name)[0] for name in CUDA_12]
    assert find(13000, **variables) == expected


def test_a_library_that_is_loaded_already_is_preferred(tmp_path):
    install(tmp_path / "toolkit/lib64", *CUDA_13)
    (loaded,) = install(tmp_path / "path", CUDA_12[0])
    variables = {"CUDA_HOME": tmp_path / "toolkit", "LD_LIBRARY_PATH": tmp_path / "path"}
    assert find(13000, LD_PRELOAD=CUDA_12[0], **variables)[0] == loaded


def test_a_library_must_suit_the_driver(tmp_path):
    new, old = install(tmp_path / "lib", *CUDA_13), install(tmp_path / "lib", *CUDA_12)
    assert find(13000, CUDA_HOME=tmp_path) == new
    assert find(12080, CUDA_HOME=tmp_path) == old


def test_a_library_that_is_missing_or_broken_is_named(tmp_path):
    if any(Path(line).is_absolute() for line in find(12080)):
        pytest.skip("CUDA 12 is installed")
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/libcublas.so.12").write_text("broken")
    shutil.copy(SITE / "torch/lib/libc10.so", tmp_path / "lib/libcusolver.so.11")
    fft, blas, solver = find(12080, CUDA_HOME=tmp_path)
    assert fft == (
        "the program needs cuFFT, but found no libcufft.so.11 beside PyTorch, in CUDA_HOME, "
        "on the loader's path or in /usr/local/cuda"
    )
    assert re.search(r"needs cuBLAS.*lib/libcublas.so.12 does not load: .*too short", blas)
    assert solver == "this machine's cuSOLVER has no cusolverDnCreate"


CALL_ON_GPU = """
from c_on_gpu import GPU, Program, np, sys, to_gpu

build, path, source, target = sys.argv[1:]
with Program(build, path, device=GPU) as program:
    np.save(target, program(to_gpu(np.load(source)))[0])
"""


def whiten(z):
    spectrum = torch.fft.fft(z)
    gram = spectrum @ spectrum.mH + torch.eye(z.shape[-2])
    return torch.fft.irfft(torch.linalg.solve(torch.linalg.cholesky(gram), spectrum), z.shape[-1])


def test_the_c_interface_on_a_simulated_gpu(tmp_path):
    np = pytest.importorskip("numpy")
    program = argand.compile(whiten, (randn(2, 5, 12),), [{0: DYNAMIC, 2: DYNAMIC}], "sm_90")
    program.save(tmp_path / "whiten.argand")
    z = randn(3, 5, 14)
    np.save(tmp_path / "z.npy", z.numpy())
    paths = (BUILD, tmp_path / "whiten.argand", tmp_path / "z.npy", tmp_path / "got.npy")
    variables = {"LD_LIBRARY_PATH": DRIVER, "PYTHONPATH": Path(__file__).parent}
    run(sys.executable, "-c", CALL_ON_GPU, *paths, **variables)
    torch.testing.assert_close(torch.from_numpy(np.load(tmp_path / "got.npy")), whiten(z))
