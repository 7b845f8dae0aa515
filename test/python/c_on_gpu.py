"""Compares the C interface on a GPU with the same on the CPU, for test_c_interface.py.

It has a process of its own, whose `libcuda.so.1` is the simulator. There the GPU's memory is the
host's, but kernels and copies may touch only what the driver has allocated.
"""

import ctypes as c
import sys

import numpy as np
import pytest

from c_runtime import CUDA, Device, Failure, Program, tensor

GPU = Device(CUDA, 0)


def to_gpu(array, pick=lambda x: x):
    """Describes `pick` of a contiguous copy."""
    driver, context, address = c.CDLL("libcuda.so.1"), c.c_void_p(), c.c_void_p()
    size, data = c.c_size_t(array.nbytes), c.c_void_p(array.ctypes.data)
    assert driver.cuDevicePrimaryCtxRetain(c.byref(context), 0) == 0
    assert driver.cuCtxPushCurrent_v2(context) == 0
    assert driver.cuMemAllocAsync(c.byref(address), size, None) == 0
    assert driver.cuMemcpyHtoDAsync_v2(address, data, size, None) == 0
    assert driver.cuCtxPopCurrent_v2(c.byref(context)) == 0
    memory = (c.c_char * array.nbytes).from_address(address.value)
    return tensor(pick(np.frombuffer(memory, array.dtype).reshape(array.shape)), device=GPU)


def check_mixer(cpu, gpu):
    assert (gpu.description.target, gpu.description.device.type) == (b"sm_90", CUDA)
    z = np.arange(24, dtype=np.float32).view(np.complex64).reshape(3, 4)
    x = np.arange(6, dtype=np.float32)

    def compare(pick=lambda x: x):
        expected = cpu(pick(z), pick(x), 0.5)
        for a, b in zip(gpu(to_gpu(z, pick), to_gpu(x, pick), 0.5), expected, strict=True):
            np.testing.assert_allclose(a, b, rtol=1e-5)

    compare()
    compare(np.flip)
    rate = np.float32([1, 2, 3, 4])
    cpu.refit({"gain": z[1], "rate": rate[::-1]})
    gpu.refit({"gain": to_gpu(z[1]), "tied": z[1], "rate": to_gpu(rate, np.flip)})
    compare()
    with pytest.raises(Failure, match="are tied"):
        gpu.refit({"gain": to_gpu(z[0]), "tied": z[1]})
    compare()

    with pytest.raises(Failure, match="'z' is on cpu, but it must be on cuda:0"):
        gpu(z, to_gpu(x), 0.5)
    with pytest.raises(Failure, match="'z' is on cuda:1, but it must be on cuda:0"):
        gpu(tensor(z, device=Device(CUDA, 1)), to_gpu(x), 0.5)
    with pytest.raises(Failure, match="'scale' is on cuda:0, but it must be on cpu"):
        gpu(to_gpu(z), to_gpu(x), to_gpu(np.array(0.5)))
    with pytest.raises(Failure, match="multiple of 8 bytes"):
        gpu(tensor(z, device=GPU, byte_offset=4), to_gpu(x), 0.5)


def check_counter(gpu):
    x = to_gpu(np.float32([1, 2, 3]))
    assert [gpu(x, to_gpu(np.int64([2])))[0].item() for _ in range(2)] == [7, 14]
    assert x.array.tolist() == [4, 8, 12]
    gpu.check()
    gpu(x, to_gpu(np.int64([3])))
    with pytest.raises(Failure, match=r"DATA: .*3"):
        gpu.check()
    gpu.check()


def check_views(cpu, gpu):
    z = np.arange(24, dtype=np.float32).view(np.complex64).reshape(3, 4)
    for a, b in zip(gpu(to_gpu(z, np.flip)), cpu(np.flip(z)), strict=True):
        np.testing.assert_array_equal(a, b, strict=True)


def main(build, mixer, counter, views):
    with Program(build, views) as cpu, Program(build, views, device=GPU) as gpu:
        check_views(cpu, gpu)
    with Program(build, mixer) as cpu, Program(build, mixer, device=GPU) as gpu:
        check_mixer(cpu, gpu)
    with Program(build, counter, device=GPU) as gpu:
        check_counter(gpu)
    with pytest.raises(Failure, match="UNSUPPORTED: the program needs GPU 1, but cuDeviceGet"):
        Program(build, mixer, device=Device(CUDA, 1))
    print("passed")


if __name__ == "__main__":
    main(*sys.argv[1:])
