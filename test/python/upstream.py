"""Compiles and runs the "linalg" stage with upstream's tools alone, or with IREE."""

import ctypes
import re
import shutil
import tempfile
from pathlib import Path

import iree.compiler
import iree.runtime
import ml_dtypes
import torch

from argand.launcher import CPU
from checkout import BUILD, ROOT, run

LLVM = Path(shutil.which("clang-22")).resolve().parent
INCLUDE = ROOT / "include"
RUNTIME = BUILD / "lib/libargand_runtime.so"

# As in docs/linalg.md.
PASSES = [
    "--linalg-fuse-elementwise-ops",
    "--one-shot-bufferize=bufferize-function-boundaries "
    "function-boundary-type-conversion=identity-layout-map",
    "--convert-linalg-to-loops",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--llvm-request-c-wrappers",
    "--convert-math-to-llvm",
    "--convert-math-to-libm",
    "--arith-expand=include-bf16",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]

# A failed `cf.assert` prints its message and aborts. This returns the message instead.
CATCHER = """
#include <setjmp.h>
static jmp_buf back;
static const char *message;
int __wrap_puts(const char *text) { message = text; return 0; }
void __wrap_abort(void) { longjmp(back, 1); }
const char *guard(PARAMETERS) {
  void ENTRY(PARAMETERS);
  if (setjmp(back)) return message;
  ENTRY(ARGUMENTS);
  return 0;
}
"""


class AssertionFailed(Exception):
    pass


def tool(name, *arguments, text=None):
    return run(LLVM / name, *arguments, input=text)


def read_signature(text):
    """The function's name, and the rank and dtype of each result."""
    dtypes = {"i1": "bool", "bf16": "bfloat16", "f": "float", "i": "int"}
    name, results = re.search(r"func\.func @(\w+)\(.*?\)((?: -> .*)?) \{\n", text).groups()
    return name, [
        (axes.count("x"), getattr(torch, dtypes.get(kind + bits) or dtypes[kind] + bits))
        for axes, kind, bits in re.findall(r"tensor<((?:[?\d]+x)*)([a-z]+)(\d+)>", results)
    ]


def descriptor_type(rank):
    class Descriptor(ctypes.Structure):
        _fields_ = (
            ("allocated", ctypes.c_void_p),
            ("aligned", ctypes.c_void_p),
            ("offset", ctypes.c_int64),
            ("sizes", ctypes.c_int64 * rank),
            ("strides", ctypes.c_int64 * rank),
        )

    return Descriptor


def describe(x):
    return descriptor_type(x.ndim)(x.data_ptr(), x.data_ptr(), 0, tuple(x.shape), x.stride())


def copy_out(descriptor, dtype):
    result = torch.empty(list(descriptor.sizes), dtype=dtype)
    start = (descriptor.aligned or 0) + descriptor.offset * dtype.itemsize
    ctypes.memmove(result.data_ptr(), start, result.nbytes)
    # A byte that holds an i1 has only its lowest bit defined.
    return result.view(torch.uint8).bitwise_and(1).bool() if dtype == torch.bool else result


class Native:
    """The text, through mlir-opt, mlir-translate and clang, as a function of tensors.

    `host` is C that is linked with it, before Argand's runtime.
    """

    def __init__(self, text, host=""):
        name, self.results = read_signature(text)
        with tempfile.TemporaryDirectory() as folder:
            code, catcher, library = (Path(folder) / f for f in ("a.ll", "b.c", "c.so"))
            lowered = tool("mlir-opt", *PASSES, text=text)
            tool("mlir-translate", "--mlir-to-llvmir", "-o", code, text=lowered)
            entry = f"_mlir_ciface_{name}"
            count = re.search(rf"@{entry}\((.*)\)", lowered)[1].count("%")
            names = [f"p{i}" for i in range(count)]
            parameters = ", ".join(f"void *{p}" for p in names)
            catcher.write_text(
                f"#define ENTRY {entry}\n#define PARAMETERS {parameters}\n"
                f"#define ARGUMENTS {', '.join(names)}\n{CATCHER}{host}"
            )
            support = tool("llvm-config", "--libdir").strip()
            links = [f"-L{support}", f"-Wl,-rpath,{support}", "-lmlir_c_runner_utils", "-lm"]
            links += [RUNTIME, f"-Wl,-rpath,{RUNTIME.parent}"] * ("@argand_" in text)
            flags = ["-shared", "-fPIC", f"-I{INCLUDE}", "-Wl,--wrap=puts,--wrap=abort"]
            tool("clang", code, catcher, *flags, *links, "-o", library)
            self.library = ctypes.CDLL(str(library))
        self.library.guard.restype = ctypes.c_char_p

    def __call__(self, *tensors):
        class Results(ctypes.Structure):
            _fields_ = [(f"r{i}", descriptor_type(r)) for i, (r, _) in enumerate(self.results)]

        results = Results()
        arguments = [results] * bool(self.results) + [describe(x) for x in tensors]
        if message := self.library.guard(*map(ctypes.byref, arguments)):
            raise AssertionFailed(message.decode())
        return [copy_out(getattr(results, f"r{i}"), t) for i, (_, t) in enumerate(self.results)]


class InIREE:
    def __init__(self, text):
        name, self.results = read_signature(text)
        flags = [
            "--iree-hal-target-device=local",
            "--iree-hal-local-target-device-backends=llvm-cpu",
            "--iree-llvmcpu-target-cpu=generic",
            "--iree-input-demote-f64-to-f32=false",
            "--iree-llvmcpu-link-embedded=false",  # for the sine of an f64
            f"--iree-llvmcpu-system-linker-path={LLVM / 'ld.lld'}",
        ]
        code = iree.compiler.compile_str(text, extra_args=flags)
        self.entry = iree.runtime.load_vm_flatbuffer(code, driver="local-sync")[name]

    def __call__(self, *tensors):
        results = self.entry(*map(to_numpy, tensors))
        results = results if isinstance(results, tuple) else [results]
        return [from_numpy(x.to_host()) for x in results]


def to_numpy(x):
    is_brain = x.dtype == torch.bfloat16
    return x.view(torch.int16).numpy().view(ml_dtypes.bfloat16) if is_brain else x.numpy()


def from_numpy(x):
    if x.dtype.name == "bfloat16":
        return torch.tensor(x.view("int16")).view(torch.bfloat16)
    return torch.tensor(x)


def to_argument(x):
    if not isinstance(x, torch.Tensor):
        return torch.tensor(x, dtype=torch.float64 if isinstance(x, float) else torch.int64)
    x = x.detach().resolve_conj().resolve_neg().clone(memory_format=torch.contiguous_format)
    return torch.view_as_real(x) if x.is_complex() else x


def call(function, program, inputs):
    """Returns what the program would, and the new value of each input that it writes."""
    operands = program._weights.join(program._inputs.operands(inputs, {}), CPU)
    results = function(*map(to_argument, operands))
    signature = re.search(r"func\.func .*?\) -> (.*) \{\n", program.mlir("input"))
    for i, dtype in enumerate(re.findall(r"\], ([\w<]+)>", signature[1] if signature else "")):
        if dtype.startswith("complex"):
            results[i] = torch.view_as_complex(results[i])
        elif dtype == "ui8":
            results[i] = results[i].view(torch.uint8)
    count = len(results) - len(program._plans[0].written)
    written = dict(zip(sorted(program._plans[0].written), results[count:], strict=True))
    finals = [written.get(i, x) for i, x in enumerate(operands)]
    return program._outputs.assemble(results[:count]), finals
