"""Where the sources and the build are, and how a test runs a command."""

import subprocess
from pathlib import Path

import argand

ROOT = Path(__file__).parents[2]
BUILD = Path(argand.__file__).parents[2]  # The package is build/python/argand.


def run(*command, **options):
    """The output of a command that must succeed. The options are those of `subprocess.run`."""
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout
