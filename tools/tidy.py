"""Runs clang-tidy on each source file of a finished build, skipping those that passed before.

A pass is remembered by a hash of all that could change it: the tool, its settings, the compile
command and every file included. The checkout's own path is left out, so clones share the cache.
"""

import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CLANG_TIDY = "clang-tidy-22"
ROOT = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "argand" / "clang-tidy"


@dataclass(frozen=True)
class Source:
    path: Path
    command: str
    inputs: list[Path]  # itself and all that it includes; empty if it was never built


def read_inputs(build: Path) -> dict[str, list[Path]]:
    """Maps each object file to what the compiler read for it, as Ninja recorded."""
    log = subprocess.check_output(["ninja", "-C", build, "-t", "deps"], text=True)
    resolve = functools.cache(lambda line: (build / line.strip()).resolve())
    inputs = {}
    for record in log.strip().split("\n\n"):
        title, *lines = record.split("\n")
        if title.endswith("(VALID)"):
            inputs[title.partition(": #deps")[0]] = [resolve(line) for line in lines]
    return inputs


def find_sources(build: Path) -> list[Source]:
    """The project's own source files, without generated ones and those of other packages."""
    inputs = read_inputs(build)
    sources = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        path = Path(entry["file"]).resolve()
        is_foreign = path.is_relative_to(build) or path.is_relative_to(ROOT / ".venv")
        if path.is_relative_to(ROOT) and not is_foreign:
            words = shlex.split(entry["command"])
            output = words[words.index("-o") + 1]
            sources[path] = Source(path, entry["command"], inputs.get(output, []))
    return list(sources.values())


@functools.cache
def hash_file(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def get_stamp(source: Source, version: bytes) -> Path:
    """The file whose existence records that the source, as it is now, passed."""
    key = hashlib.sha256(version + source.command.replace(str(ROOT), "").encode())
    for path in [ROOT / ".clang-tidy", *source.inputs]:
        key.update(hash_file(path))
    return CACHE / key.hexdigest()


def main(build: Path) -> int:
    version = subprocess.check_output([CLANG_TIDY, "--version"])
    sources = find_sources(build)
    stamps = {source.path: get_stamp(source, version) for source in sources if source.inputs}
    pending = [s.path for s in sources if s.path not in stamps or not stamps[s.path].exists()]
    print(f"{len(sources) - len(pending)} of {len(sources)} files passed before", flush=True)

    def check(path: Path) -> subprocess.CompletedProcess[str]:
        command = [CLANG_TIDY, "--quiet", f"-p={build}", str(path)]
        return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    CACHE.mkdir(parents=True, exist_ok=True)
    failures = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for i, (path, result) in enumerate(zip(pending, pool.map(check, pending), strict=True), 1):
            print(f"[{i}/{len(pending)}] {path.relative_to(ROOT)}", flush=True)
            if result.returncode != 0:
                print(result.stdout, flush=True)
                failures += 1
            elif path in stamps:
                stamps[path].touch()
    return 1 if failures else 0


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: tools/tidy.py BUILD_FOLDER")
    sys.exit(main(Path(sys.argv[1]).resolve()))
