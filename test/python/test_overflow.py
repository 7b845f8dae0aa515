"""Arithmetic on sizes that passes 64 bits is refused, wherever a kernel would do it."""

import pytest
import torch

import argand

PROGRAMS = {
    "value": lambda x, n: x * (n * n),
    "remainder": lambda x, n: x * (n * n % 7),
    "shift": lambda x, n: x.roll(n * n % 7, 0),
    "start": lambda x, n: torch.arange(n * n, n * n + 3),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_product_beyond_64_bits_is_refused(name):
    fn, x = PROGRAMS[name], torch.arange(9.0)
    program = argand.compile(fn, (x, 2), "auto")
    assert torch.equal(program(x, 2**31 + 1), fn(x, 2**31 + 1))
    with pytest.raises(argand.ShapeError, match=r"argument 'n' is 4294967297.*overflows"):
        program(x, 2**32 + 1)
