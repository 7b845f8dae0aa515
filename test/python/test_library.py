"""The CMake package of an installed copy of Argand."""

import re
import subprocess

import pytest

from checkout import BUILD
from manual import cmake_setting


def run(*command, succeeds=True, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done.stdout if succeeds else " ".join(done.stderr.split())


def configure(source, build, prefix, *flags, **options):
    names = "CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER"
    compilers = [f"-D{name}={cmake_setting(name)}" for name in names]
    command = ["cmake", "-S", source, "-B", build, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}"]
    return run(*command, *compilers, *flags, **options)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    for component in ("Compiler", "Runtime"):
        run("cmake", "--install", BUILD, "--component", component, "--prefix", folder / "installed")
    return (folder / "installed").rename(folder / "moved")


def test_the_package_is_whole_and_names_no_path_of_the_build(prefix):
    for file in (prefix / "include").rglob("*.*"):
        for included in re.findall(r'include "(argand/.*)"', file.read_text()):
            assert (prefix / "include" / included).exists(), f"{file} includes {included}"
    for file in prefix.rglob("*.cmake"):
        assert str(BUILD.parent) not in file.read_text() and "/installed" not in file.read_text()


def test_the_default_components_follow_what_is_there(prefix, tmp_path):
    def project(name, request, *flags, **options):
        source = tmp_path / name
        source.mkdir()
        (source / "CMakeLists.txt").write_text(
            f"cmake_minimum_required(VERSION 3.20)\nproject(Host CXX)\n"
            f"find_package(Argand REQUIRED {request})\n"
            "get_directory_property(targets IMPORTED_TARGETS)\n"
            'message(STATUS "${targets};")\n'
        )
        return configure(source, source / "build", prefix, *flags, **options)

    targets = project("both", "")
    assert "Argand::Runtime;" in targets and "Argand::LowerComplex;" in targets
    no_mlir = "-DCMAKE_DISABLE_FIND_PACKAGE_MLIR=ON"
    targets = project("runtime", "", no_mlir)
    assert "Argand::Runtime;" in targets and "Argand::LowerComplex" not in targets
    assert "needs MLIR 22." in project("refused", "COMPONENTS Compiler", no_mlir, succeeds=False)
