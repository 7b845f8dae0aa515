"""Gradients under `torch.compile`, at symbolic sizes and with nothing left to PyTorch."""

import math

import pytest
import torch
import torch.nn.functional as F
from torch.utils import _pytree as pytree

from argand.backend.attention import DECOMPOSITIONS
from harness import randn

pytestmark = pytest.mark.filterwarnings("ignore:Casting complex values to real")

aten, fft, linalg = torch.ops.aten, torch.fft, torch.linalg
f64, c128 = torch.float64, torch.complex128

SHAPES = (5, 6), (8, 10)


@pytest.fixture(autouse=True)
def _fresh_compiler():
    torch.compiler.reset()


def compiled(fn, **options):
    options = {"fallback": False} | options
    return torch.compile(fn, backend="argand", dynamic=True, fullgraph=True, options=options)


def leaves(shape, dtype, count=2):
    return [randn(*shape, dtype=dtype, seed=seed).requires_grad_() for seed in range(count)]


def assert_trains_as_eager(program, fn, inputs, conjugates=False):
    """Each result gets a random gradient, so that one's error cannot hide behind another's."""
    outcomes = []
    for each in (program, fn):
        results = [x for x in pytree.tree_leaves(each(*inputs)) if x.requires_grad]
        changes = [randn(*x.shape, dtype=x.dtype, seed=9 + i) for i, x in enumerate(results)]
        changes = [x.conj() for x in changes] if conjugates else changes
        wanted = [x for x in inputs if torch.is_tensor(x) and x.requires_grad]
        outcomes.append([results, torch.autograd.grad(results, wanted, changes, allow_unused=True)])
    torch.testing.assert_close(*outcomes, rtol=1e-9, atol=1e-11)


def check_gradients(fn, dtype, shapes=SHAPES):
    def joined(*inputs):
        """`gradcheck` runs the function anew for each result."""
        return torch.cat([x.flatten() for x in program(*inputs)])

    program = compiled(fn)
    assert_trains_as_eager(program, fn, leaves(shapes[0], dtype))
    with torch.compiler.set_stance("fail_on_recompile"):
        for shape in shapes[1:]:
            assert_trains_as_eager(program, fn, leaves(shape, dtype))
        assert torch.autograd.gradcheck(joined, leaves(shapes[-1], dtype), fast_mode=True)


# --- Complex operands ---


def arithmetic(z, w):
    return [
        z * w.conj() / (w + 3),
        torch.sub(z, w[0], alpha=2 - 1j) * (0.5 + 2j),
        (1 - 2j) / z + (2 + 1j) ** w + z ** (1.5 - 0.5j) + z**w + z**3,
        torch.addcmul(z, w, z, value=1j) + torch.addcdiv(z, w, z) + torch.lerp(z, w, 0.3j),
        torch.polar(z.abs(), w.angle()) + torch.complex(z.imag, w.real) + z.sgn(),
        torch.view_as_complex(torch.view_as_real(z).flip(-1)) * z.conj().imag,
        torch.where(z.real > 0, z, w).masked_fill(w.imag > 1, 2j) + z.conj_physical(),
    ]


def functions(z, w):
    names = "exp exp2 expm1 log log2 log1p sqrt rsqrt sin cos tan sinh cosh tanh sigmoid sinc"
    names += " asin acos atan asinh acosh atanh reciprocal"
    return [sum(getattr(torch, name)(z) for name in names.split()), torch.logaddexp(z, w)]


def reductions(z, w):
    return [
        z.sum(0) + w.prod(0) + z.logsumexp(0),
        z.cumsum(1) + z.logcumsumexp(1),
        linalg.vector_norm(z, dim=1) + linalg.vector_norm(w, 3, dim=1) + z.prod(),
        F.normalize(z) + z.abs().amax(0) + torch.dist(z, w),
        torch.diff(z, dim=0),
    ]


def positions(z, w):
    order = torch.arange(z.shape[0]).flip(0) // 2
    return [
        z[1:-1, ::2],
        z[-1] + w.diagonal(1).sum() + z.diagonal().sum(),
        torch.cat([z, w.flip(0)]).roll(2, 1).tril() * torch.stack([z, w]).flatten(0, 1),
        z.mH.reshape(-1)[None].expand(2, -1).repeat(1, 2),
        z[order] + w.index_select(0, order) + z.gather(0, order[:, None].expand_as(z)),
        z.index_add(0, order, w) + z.index_put((order,), w, accumulate=True),
        z.masked_scatter(w.real > 0, w),
        torch.diag_embed(z[0]) + z.split([1, z.shape[0] - 1])[0],
    ]


def writes(z, w):
    y = torch.zeros_like(z)
    y[:, :3] = w[:, 1:4] * 2j
    y[1] += z[0]
    y.real.mul_(2)
    return [y]


def windows(z, w):
    modes = "constant", "reflect", "replicate", "circular"
    return [
        z.unfold(1, 3, 2),
        w.unfold(0, 2, 3),
        sum(F.pad(z, (2, 3), mode) for mode in modes),
        sum(F.pad(w[None], (3, -1, 1, 2), mode) for mode in modes[:3]),
        F.fold(F.unfold(z[None, None], 2), z.shape, 2),
    ]


def products(z, w):
    return [
        z @ w.mH,
        torch.addmm(z[0], w.mT, z, beta=2j, alpha=1 - 1j),
        torch.einsum("ij,kj,kl->il", z, w, z.conj()),
        z @ w[0] + torch.vdot(z[0], w[1]),
        F.linear(z[None], w, z[:, 0]),
        torch.outer(z[0], w[:, 0]),
    ]


def solves(z, w):
    a = z @ w.mH + 9 * torch.eye(z.shape[0])
    positive = z @ z.mH + torch.eye(z.shape[0])
    return [
        linalg.solve(a, w),
        linalg.solve(torch.stack([a, positive]), w.mT[:3], left=False),
        linalg.solve(a, z[:, 0]),
        linalg.inv(a) + linalg.cholesky(positive) + linalg.cholesky(positive, upper=True),
    ]


def transforms(z, w):
    return [
        fft.fft(z) + fft.ifft(w, dim=0, norm="ortho") + fft.fft2(z.real),
        fft.rfft(z.real) + fft.ihfft(w.imag, norm="forward") + fft.rfft2(w.real),
        fft.irfft(z) + fft.hfft(w) + fft.irfft2(w),
        fft.irfft(z, 2 * z.shape[1] - 1),
        fft.irfft(fft.rfft(z.real, 2 * z.shape[1]) * fft.rfft(w.imag, 2 * z.shape[1])),
        fft.fftshift(fft.fft(z, 4)),
    ]


def short_time_transforms(z, w):
    window = torch.hann_window(8, dtype=f64) + w.real[0, :8].sigmoid()
    frames = torch.stft(z.real, 8, 2, window=window, return_complex=True)
    return [
        frames.abs().log(),
        torch.stft(z, 7, 3, window=w[1, :7], normalized=True, return_complex=True),
    ]


@pytest.mark.parametrize(
    "fn", [arithmetic, functions, reductions, positions, writes, windows, products, solves]
)
def test_complex_gradients(fn):
    check_gradients(fn, c128)


def test_a_trace_trains_wherever_aot_autograd_takes_it():
    """PyTorch 2.11 can differentiate it only at static sizes, whatever the backend."""
    try:
        torch.compile(torch.trace, backend="aot_eager", dynamic=True)(*leaves(SHAPES[0], c128, 1))
    except RuntimeError as error:
        assert "symbolic sizes" in str(error)
        program = torch.compile(torch.trace, backend="argand", dynamic=False, fullgraph=True)
        assert_trains_as_eager(program, torch.trace, leaves(SHAPES[0], c128, 1))
    else:
        check_gradients(lambda z, w: [z.trace() * w], c128)


def test_transforms_at_odd_and_even_lengths():
    check_gradients(transforms, c128, [(5, 6), (4, 9)])


def test_short_time_transforms():
    check_gradients(short_time_transforms, c128, [(2, 21), (3, 34)])


def test_ops_whose_length_pytorch_fixes():
    def fn(z, w):
        signal = torch.istft(z, 8, 2, window=w.real[0, :8].sigmoid())
        return [signal, z.mean(0) + z.var(0) + w.std(0) + w.cumprod(0)]

    check_gradients(fn, c128, [(5, 9)])


def test_lazily_conjugated_operands_and_gradients():
    def fn(z, w):
        return z * w, fft.fft(z).conj(), z @ w.mT, w.conj().imag, z[1:]

    z, w = (x.detach().conj().requires_grad_() for x in leaves((5, 6), c128))
    assert_trains_as_eager(compiled(fn), fn, [z, w], conjugates=True)


# --- Real operands ---


def complex_results(x, y):
    return [x * (1 + 2j) + y, torch.polar(x.abs(), y), (1j * x).exp() @ y.mT.to(c128), fft.rfft(x)]


def activations(x, y):
    names = "relu relu6 leaky_relu elu selu celu gelu silu mish softplus logsigmoid hardtanh"
    names += " hardswish hardshrink softshrink"
    return [
        sum(getattr(F, name)(x * 2) for name in names.split()),
        F.gelu(y, approximate="tanh") + F.prelu(x, y[0]) + y.sigmoid().logit() + F.elu_(x * y),
        F.glu(torch.cat([x, y])),
    ]


def real_functions(x, y):
    return [
        torch.atan2(x, y) + torch.hypot(x, y) + x.erf() + torch.xlogy(x, y.exp()) + x % y.exp(),
        torch.maximum(x, y) + torch.fmin(x, y) + x.clamp(-1, 1) + x.copysign(y),
        x.sort(1).values + y.cummax(0).values + x.max() + y.min(0).values + x.mean(0),
        x.topk(2).values,
        torch.cdist(x, y, 3.0),
        linalg.solve(x @ y.mT + 20 * torch.eye(x.shape[0]), y),
    ]


def normalizations(x, y):
    size, image = x.shape[1:], torch.stack([x, y * y], -1)
    running = torch.zeros_like(x[0]), torch.ones_like(x[0])
    return [
        x.softmax(0) + y.log_softmax(1),
        F.layer_norm(x, size, y[0], y[1]) + F.layer_norm(y, size) + F.rms_norm(x, size, y[2]),
        F.group_norm(image, 2, y[0], y[1]),
        F.batch_norm(x, *running, y[0], y[1]) + F.batch_norm(y, None, None, x[0], training=True),
        F.batch_norm(image, *(each.clone() for each in running), training=True),
    ]


def losses(x, y):
    target = torch.arange(x.shape[0]) % 4
    return [
        F.mse_loss(x, y) + F.l1_loss(x, y) + F.smooth_l1_loss(x, y) + F.huber_loss(x, y, delta=0.5),
        F.cross_entropy(x, target, ignore_index=1)
        + F.cross_entropy(y, target, label_smoothing=0.1),
        F.binary_cross_entropy(x.sigmoid(), y.sigmoid()) + F.binary_cross_entropy_with_logits(x, y),
        F.embedding(target, x) * F.cosine_similarity(x, y)[:, None],
    ]


def attention(x, y):
    query = torch.stack([x, y, x * y, x - y])[None]
    key, value = query[:, :2].sin(), query[:, 2:].cos()
    return [
        F.scaled_dot_product_attention(query, key, value, is_causal=True, enable_gqa=True),
        F.scaled_dot_product_attention(key, key, value, x @ y.mT > 0),
        F.scaled_dot_product_attention(x, y, x, x @ y.mT),
    ]


@pytest.mark.parametrize(
    "fn", [complex_results, activations, real_functions, normalizations, losses, attention]
)
def test_real_gradients(fn):
    check_gradients(fn, f64)


@pytest.mark.parametrize("kind", [torch.nn.BatchNorm1d, torch.nn.InstanceNorm1d])
def test_running_statistics_are_updated(kind):
    layer, twin = (kind(3, affine=True, track_running_stats=True, dtype=f64) for _ in range(2))
    assert_trains_as_eager(compiled(layer), twin, leaves((4, 3, 5), f64, 1))
    torch.testing.assert_close(layer.state_dict(), twin.state_dict())


# --- What is rewritten before it is compiled ---


def test_factors_that_the_model_reads_are_real():
    def fn(a, b):
        solution, factors, pivots, _ = aten._linalg_solve_ex(a, b)
        return solution, factors * pivots

    assert_trains_as_eager(compiled(fn, fallback=True), fn, leaves((4, 4), c128))


def test_a_triangular_solve_reads_only_its_triangle():
    def fn(a, b):
        lower = linalg.cholesky(a @ a.mH)
        return [linalg.solve_triangular(x, b, upper=True) for x in (a, lower)]

    assert_trains_as_eager(compiled(fn, fallback=True), fn, leaves((4, 4), c128))


@pytest.mark.parametrize("op", DECOMPOSITIONS, ids=str)
@pytest.mark.parametrize("is_causal", [False, True])
def test_gradients_of_cuda_attention(op, is_causal):
    names = [p.name for p in op._schema.arguments if not p.kwarg_only]
    shapes = (2, 4, 3, 8), (2, 2, 5, 8), (2, 2, 5, 6), (2, 1, 3, 5)
    query, key, value, bias = (randn(*shape, dtype=f64).requires_grad_() for shape in shapes)
    mask = bias if "attn_bias" in names else torch.zeros(3, 5, dtype=f64)
    if is_causal:
        mask = mask + torch.full((3, 5), -math.inf).triu(3 if "flash" in str(op) else 1)
    result = F.scaled_dot_product_attention(query, key, value, mask, enable_gqa=True)
    change = randn(*result.shape, dtype=f64, seed=1)
    wanted = [query, key, value] + [bias] * ("grad_input_mask" in names)

    given = {"attn_bias": bias, "dropout_p": 0.0, "is_causal": is_causal}
    given["grad_input_mask"] = [True] * 4
    gradients = DECOMPOSITIONS[op](change, query, key, value, *map(given.get, names[4:]))
    torch.testing.assert_close(gradients, torch.autograd.grad(result, wanted, change))
