"""Each row of the ATen table, called by its own name, against eager."""

import pytest
import torch

from argand.capture.aten import TABLE
from harness import check_sizes, randn, real

f32, f64, c128 = torch.float32, torch.float64, torch.complex128


def inputs(n):
    return randn(n, 3), randn(n, 3, seed=1), real(n, 3, seed=2).abs() + 0.5


# Ops that take the same arguments, and those arguments, from complex z and w and positive x.
CALLS = {
    "add.Tensor add_.Tensor sub.Tensor sub_.Tensor subtract.Tensor subtract_.Tensor rsub.Tensor": (
        lambda op, z, w, x: op(z, w, alpha=2 - 1j)
    ),
    "add.Scalar add_.Scalar sub.Scalar sub_.Scalar subtract.Scalar subtract_.Scalar rsub.Scalar": (
        lambda op, z, w, x: op(z, 1 + 2j, 3)
    ),
    "mul.Tensor mul_.Tensor multiply.Tensor multiply_.Tensor div.Tensor div_.Tensor divide.Tensor "
    "divide_.Tensor true_divide.Tensor true_divide_.Tensor": lambda op, z, w, x: op(z, w),
    "mul.Scalar mul_.Scalar multiply.Scalar multiply_.Scalar div.Scalar div_.Scalar divide.Scalar "
    "divide_.Scalar true_divide.Scalar true_divide_.Scalar": lambda op, z, w, x: op(z, 2 - 1j),
    "div.Tensor_mode divide.Tensor_mode": lambda op, z, w, x: op(z, x, rounding_mode=None),
    "div.Scalar_mode divide.Scalar_mode": lambda op, z, w, x: op(x, 3, rounding_mode=None),
    "neg neg_ negative negative_ _neg_view reciprocal reciprocal_ square square_ real imag conj "
    "_conj conj_physical _conj_physical conj_physical_": lambda op, z, w, x: op(z),
    "sin sin_ cos cos_ exp exp_ log log_ sqrt sqrt_ rsqrt rsqrt_": lambda op, z, w, x: op(x),
    "pow.Tensor_Scalar pow_.Scalar": lambda op, z, w, x: op(z, 3),
    "pow.Tensor_Tensor pow_.Tensor complex polar": lambda op, z, w, x: op(x, z.imag),
    "pow.Scalar": lambda op, z, w, x: op(2.5, x),
    "outer ger": lambda op, z, w, x: op(z[:, 0], w.sum(0)),
    "alias contiguous detach detach_ lift_fresh lift_fresh_copy positive resolve_conj resolve_neg "
    "clone view_as_real ravel t numpy_T mT mH adjoint matrix_H": lambda op, z, w, x: op(z),
    "view_as_complex": lambda op, z, w, x: op(torch.stack([x, -x], -1)),
    "_to_copy to.dtype to.dtype_layout": lambda op, z, w, x: op(z, dtype=c128),
    "to.device": lambda op, z, w, x: op(x, x.device, f32),
    "to.other type_as": lambda op, z, w, x: op(x, z),
    "sum prod": lambda op, z, w, x: op(z, dtype=c128),
    "sum.dim_IntList": lambda op, z, w, x: op(z, [0], True),
    "prod.dim_int": lambda op, z, w, x: op(z, -2, True),
    "arange": lambda op, z, w, x: op(len_of(z)),
    "arange.start": lambda op, z, w, x: op(-2, len_of(z), dtype=f64),
    "arange.start_step": lambda op, z, w, x: op(len_of(z), 0, -3),
    "scalar_tensor": lambda op, z, w, x: op(len_of(z), dtype=f32),
    "zeros ones": lambda op, z, w, x: op([2, len_of(z)], dtype=z.dtype),
    "new_zeros new_ones": lambda op, z, w, x: op(z, [2, len_of(z)]),
    "zeros_like ones_like zero_": lambda op, z, w, x: op(z),
    "full": lambda op, z, w, x: op([len_of(z)], 1 - 2j),
    "new_full": lambda op, z, w, x: op(z, [len_of(z)], len_of(z)),
    "full_like fill.Scalar fill_.Scalar": lambda op, z, w, x: op(z, 0.1),
    "fill.Tensor fill_.Tensor": lambda op, z, w, x: op(z, x.sum()),
    "copy copy_": lambda op, z, w, x: op(z, x.sum(0)),
    "view reshape _unsafe_view": lambda op, z, w, x: op(z, [3, -1]),
    "view_as reshape_as": lambda op, z, w, x: op(z, w.t()),
    "flatten.using_ints": lambda op, z, w, x: op(z[None], 1, -1),
    "unflatten.int": lambda op, z, w, x: op(z.flatten(), 0, [3, -1]),
    "unsqueeze": lambda op, z, w, x: op(z, -2),
    "squeeze": lambda op, z, w, x: op(z.sum(0, keepdim=True)),
    "squeeze.dim": lambda op, z, w, x: op(z[:, None], 1),
    "squeeze.dims": lambda op, z, w, x: op(z[None, :, None], [-2, -1]),
    "expand broadcast_to": lambda op, z, w, x: op(z[:, :1], [2, len_of(z), 4]),
    "expand_as": lambda op, z, w, x: op(z.sum(0), w),
    "permute": lambda op, z, w, x: op(z[None], [-1, 0, 1]),
    "transpose.int swapaxes swapdims movedim.int moveaxis.int": (
        lambda op, z, w, x: op(torch.view_as_real(z), 0, -1)
    ),
    "movedim.intlist moveaxis.intlist": lambda op, z, w, x: op(z[None], [2, 0], [0, -1]),
    "slice.Tensor": lambda op, z, w, x: op(z, 0, 1, -1, 2),
    "select.int": lambda op, z, w, x: op(z, 1, -1),
    "narrow": lambda op, z, w, x: op(z, 0, len_of(z) // 3, len_of(z) // 2),
    "split_with_sizes split.sizes": lambda op, z, w, x: op(z, [1, 2], 1),
    "split.Tensor chunk": lambda op, z, w, x: op(z, 2, -1),
    "unbind.int": lambda op, z, w, x: op(z, 1),
    "cat concat concatenate stack": lambda op, z, w, x: op([z, x, w], -2),
}

# These return nothing, and only an ExportedProgram has them. See test_exported.py.
ASSERTIONS = (
    "_assert_tensor_metadata _assert_scalar sym_constrain_range sym_constrain_range_for_size"
)


def len_of(x):
    return x.shape[0]


def ops(names):
    for name in names.split():
        packet, _, overload = name.partition(".")
        yield getattr(getattr(torch.ops.aten, packet), overload or "default")


def test_every_row_is_called():
    assert {str(op) for names in [*CALLS, ASSERTIONS] for op in ops(names)} == set(TABLE)


@pytest.mark.numeric
@pytest.mark.parametrize("names", CALLS, ids=lambda names: names.split()[0])
def test_row_equals_eager(names):
    def fn(*tensors):
        return {str(op): CALLS[names](op, *(x.clone() for x in tensors)) for op in ops(names)}

    check_sizes(fn, inputs)


@pytest.mark.parametrize("names", CALLS, ids=lambda names: names.split()[0])
def test_row_knows_when_eager_returns_a_view(names):
    for op in ops(names):

        def spy(operand, *args, op=op, **kwargs):
            result = op(operand, *args, **kwargs)
            first = result[0] if isinstance(result, list) else result
            if isinstance(operand, torch.Tensor) and shares_memory(operand, first):
                row = TABLE[str(op)]
                assert row.in_place or row.may_alias(operand, first), op

        CALLS[names](spy, *inputs(4))


def shares_memory(a, b):
    return a.untyped_storage().data_ptr() == b.untyped_storage().data_ptr()
