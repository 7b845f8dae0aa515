"""Starts the command-line tools, which a wheel holds inside `argand._native`.

This module is outside the package because importing `argand` imports PyTorch, which takes seconds
and which the tools do not need.
"""

import ctypes
import os
import signal
import sys
import sysconfig
from pathlib import Path


def _run(main: str) -> int:
    extension = Path(__file__).parent / f"argand/_native{sysconfig.get_config_var('EXT_SUFFIX')}"
    # Python's own handling of these would wait until the tool returned.
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    argv = (ctypes.c_char_p * (len(sys.argv) + 1))(*map(os.fsencode, sys.argv))
    return int(ctypes.CDLL(str(extension))[main](len(sys.argv), argv))


def argand_compile() -> int:
    return _run("argandCompileMain")


def argand_opt() -> int:
    return _run("argandOptMain")


def argand_run() -> int:
    return _run("argandRunMain")
