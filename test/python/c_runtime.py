"""argand/runtime.h through ctypes, on NumPy's arrays. It imports neither Argand nor PyTorch."""

import ctypes as c
import enum
import functools
import os

import numpy as np

CPU, CUDA = 1, 2
KINDS = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
SCALAR, WRITTEN, CONTIGUOUS, TRANSIENT, LITERAL, UNUSED = (1 << bit for bit in range(6))
Status = enum.IntEnum(
    "Status", "OK ARGUMENT SHAPE DATA UNSUPPORTED FORMAT REFIT SYSTEM INTERNAL", start=0
)
Integers, Strings = c.POINTER(c.c_int64), c.POINTER(c.c_char_p)


def struct(name, /, **fields):
    return type(name, (c.Structure,), {"_fields_": list(fields.items())})


Device = struct("Device", type=c.c_int, id=c.c_int)
DType = struct("DType", code=c.c_uint8, bits=c.c_uint8, lanes=c.c_uint16)
Tensor = struct(
    "Tensor", data=c.c_void_p, device=Device, ndim=c.c_int, dtype=DType, shape=Integers,
    strides=Integers, byte_offset=c.c_uint64,
)  # fmt: skip
Managed = struct("Managed", tensor=Tensor, owner=c.c_void_p, deleter=c.CFUNCTYPE(None, c.c_void_p))
Info = struct(
    "Info", size=c.c_size_t, name=c.c_char_p, name_count=c.c_size_t, names=Strings, dtype=DType,
    ndim=c.c_int32, shape=Integers, sizes=Strings, flags=c.c_uint64, viewed=c.c_int64,
)  # fmt: skip
Infos = c.POINTER(c.POINTER(Info))
Description = struct(
    "Description", size=c.c_size_t, text=c.c_char_p, input_count=c.c_size_t, inputs=Infos,
    result_count=c.c_size_t, results=Infos, weight_count=c.c_size_t, weights=Infos,
    constraint_count=c.c_size_t, constraints=Strings, sources=Strings, target_count=c.c_size_t,
    targets=Strings, target=c.c_char_p, device=Device,
)  # fmt: skip
Allocation = struct(
    "Allocation", size=c.c_size_t, bytes=c.c_size_t, alignment=c.c_size_t, result=c.c_int64,
    device=Device, dtype=DType, ndim=c.c_int32, shape=Integers, stream=c.c_void_p,
)  # fmt: skip
Allocate = c.CFUNCTYPE(c.c_void_p, c.c_void_p, c.POINTER(Allocation))
Release = c.CFUNCTYPE(None, c.c_void_p, c.c_void_p, c.c_void_p)
LoadOptions = struct("LoadOptions", size=c.c_size_t, flags=c.c_uint64, device=Device)
RunOptions = struct(
    "RunOptions", size=c.c_size_t, threads=c.c_size_t, stream=c.c_void_p, allocate=Allocate,
    release=Release, context=c.c_void_p,
)  # fmt: skip
RefitOptions = struct("RefitOptions", size=c.c_size_t, flags=c.c_uint64)


class Failure(Exception):
    """Its text is as in `SHAPE: argument 'x' has ...`."""


@functools.cache
def open_library(build):
    library = c.CDLL(os.path.join(build, "lib", "libargand_runtime.so.1"))
    pointer, size = c.c_void_p, c.c_size_t
    library.argandGetLastError.restype = c.c_char_p
    library.argandRun.argtypes = [pointer, pointer, size, pointer, size, pointer]
    library.argandRefit.argtypes = [pointer, pointer, pointer, size, pointer]

    def check(status, *_):
        if status != Status.OK:
            raise Failure(f"{Status(status).name}: {library.argandGetLastError().decode()}")

    for name in ("Load", "Describe", "Run", "Check", "Refit"):
        getattr(library, f"argand{name}").errcheck = check
    return library


def sized(kind, **fields):
    return c.byref(kind(**{"size": c.sizeof(kind)} | fields))


def tensor(array, /, **changes):
    """Describes the array's own memory, which it keeps alive."""
    if isinstance(array, Tensor):
        return array
    array = np.asarray(array)
    integers = c.c_int64 * array.ndim
    fields = dict(
        data=array.ctypes.data,
        device=Device(CPU, 0),
        ndim=array.ndim,
        dtype=DType(KINDS[array.dtype.kind], 8 * array.itemsize, 1),
        shape=integers(*array.shape),
        strides=integers(*(stride // array.itemsize for stride in array.strides)),
    )
    described = Tensor(**fields | changes)
    described.array = array
    return described


def view(described):
    """An array on a tensor's memory."""
    kind = next(kind for kind, code in KINDS.items() if code == described.dtype.code)
    dtype = np.dtype(f"{kind}{described.dtype.bits // 8}")
    shape = tuple(described.shape[: described.ndim])
    if 0 in shape:
        return np.empty(shape, dtype)
    first = (c.c_char * dtype.itemsize).from_address(described.data + described.byte_offset)
    strides = [stride * dtype.itemsize for stride in described.strides[: described.ndim]]
    return np.lib.stride_tricks.as_strided(np.frombuffer(first, dtype), shape, strides)


def free(results):
    for result in results:
        result.contents.deleter(result)


class Program:
    def __init__(self, build, path, **options):
        self.library, self.handle = open_library(build), c.c_void_p()
        self.library.argandLoad(
            os.fsencode(path), sized(LoadOptions, **options), c.byref(self.handle)
        )
        description = c.POINTER(Description)()
        self.library.argandDescribe(self.handle, c.byref(description))
        self.description = description.contents

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.library.argandFree(self.handle)

    def run(self, *inputs, **options):
        """Returns the managed tensors."""
        tensors = [tensor(x) for x in inputs]
        results = (c.POINTER(Managed) * self.description.result_count)()
        self.library.argandRun(
            self.handle, (Tensor * len(tensors))(*tensors), len(tensors), results, len(results),
            sized(RunOptions, **options),
        )  # fmt: skip
        return list(results)

    def __call__(self, *inputs, **options):
        """Returns copies of the results."""
        inputs = [tensor(x) for x in inputs]
        results = self.run(*inputs, **options)
        copies = [view(result.contents.tensor).copy() for result in results]
        free(results)
        return copies

    def check(self):
        self.library.argandCheck(self.handle, None)

    def refit(self, weights, **options):
        pairs = list(weights.items() if isinstance(weights, dict) else weights)
        names = (c.c_char_p * len(pairs))(*(name.encode() for name, _ in pairs))
        tensors = [tensor(x) for _, x in pairs]
        self.library.argandRefit(
            self.handle, names, (Tensor * len(pairs))(*tensors), len(pairs),
            sized(RefitOptions, **options),
        )  # fmt: skip
