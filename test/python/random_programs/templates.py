"""The ops of random programs, as lines of Python with holes.

`{x|y}` is one of its alternatives. A hole has one value throughout a line:

| hole                 | value                                                              |
|----------------------|--------------------------------------------------------------------|
| $v                   | the result's name. A line without it is an expression.             |
| $a, $A               | a tensor; the same, if it is small enough for cubic work           |
| $b $c, $m            | tensors, and a mask, that broadcast to $a                          |
| $s, $w, $M           | like $a: a tensor, an argument to write to; a mask of its shape    |
| $d $e, $axes, $order | two of $a's axes, some of them, all of them                        |
| $fixed               | one of its axes that has the same size in every call               |
| $n $k, $p $q, $i $j  | ints, often from sizes: from 0, from 1, and of either sign         |
| $r, $z               | a real number; any number                                          |
| $t, $f, $keep        | a dtype that $a converts to; a floating-point or complex one; bool |
| $f64                 | `, dtype=torch.float64` if $a has that precision, or nothing       |
| $new`shape`          | a tensor with $a's dtype                                           |
| $index`shape; bound` | indices. Those of $distinct`bound` have one axis, and no repeats.  |

In a shape, `A` is $a's, `N` and `K` are free sizes, and `put(N)` is `A` with `N` on axis `d`.
Nothing here says which dtypes or ranks an op takes: a line that eager refuses is not used.
"""

# How a step rounds: not at all, relative to each element, or relative to the largest.
EXACT, RELATIVE, ABSOLUTE = "exact", "relative", "absolute"

ARITHMETIC = """
$a {+|-|*|*|/} $b
$a {+|-|*|/} $z
$z {+|-|*|/} $a
$a * $b + $c
torch.{add|sub}($a, $b, alpha=$z)
$a ** {2|3|-1|-2|0.5|1.5|0|(1+1j)|$r}
{2|0.5|(1+1j)} ** $a
($a.abs() + 0.5) ** $b
torch.{neg|reciprocal|square}($a)
torch.lerp($a, $s, {$r|$b})
torch.{addcmul|addcdiv}($a, $b, $c, value=$z)
torch.ldexp($a, $index`A; 4`)
torch.{abs|abs|sgn|angle}($a)
torch.{complex|polar}($a, $s)
torch.polar(torch.ones_like($a), $a * $r)
torch.float_power($a, {2|-1|$r})
with torch.{no_grad|inference_mode}(): $v = $a * $b
"""

FUNCTIONS = """
torch.{sqrt|rsqrt|exp|exp2|expm1|log|log2|log10|log1p|sigmoid|sinc}($a)
torch.{sqrt|rsqrt|log|log1p|acosh}($a.abs() + 1.5)
torch.{sin|cos|tan|sinh|cosh|tanh|asin|acos|atan|asinh|acosh|atanh}($a)
torch.{sign|floor|ceil|trunc|round|frac|erf|erfc|deg2rad|rad2deg}($a * {1|3})
torch.{logaddexp|logaddexp2|copysign|minimum|maximum|fmin|fmax|atan2|hypot|heaviside}($a, $b)
torch.{xlogy|special.xlog1py}($a, $b.abs() + 0.5)
torch.logit($a, 0.125)
$a.clamp({$r|$b|None}, {$r|$c})
$a {//|%} {$b|$p|-3|1.5}
torch.fmod($a, {$b|$p|1.5})
torch.div($a, {$b|$p|-3}, rounding_mode={"floor"|"trunc"})
F.{relu|relu6|leaky_relu|elu|selu|celu|gelu|silu|mish|softplus|logsigmoid}($a)
F.{hardtanh|hardsigmoid|hardswish|hardshrink|softshrink}($a)
F.{gelu($a, approximate="tanh")|glu(torch.cat([$a, $s], $d), $d)|threshold($a, 0.25, 2)}
F.prelu($a, $new`{1|A[1]},`)
"""

LOGIC = """
$a {<|<=|>|>=|==|!=} {$b|$r}
torch.{isnan|isinf|isfinite|signbit|nan_to_num|logical_not|bitwise_not}($a)
torch.{logical_and|logical_or|logical_xor|bitwise_and|bitwise_or|bitwise_xor}($a, $b)
torch.isclose($a, $s, atol=0.5)
($a + 0) {<<|>>} {1|3|$index`A; 4`}
$a.to($t)
$a.{type_as($s * 1j)|float()|isreal()}
$a * torch.{equal($a, $s)|allclose($a, $s, atol=2.5)}
"""

REDUCTIONS = """
$a.{sum|sum|mean|nansum|nanmean|logsumexp|amax|amin|any|all}($axes, keepdim=$keep)
$a.{sum|prod|mean|max|min|any|all|argmax|argmin|count_nonzero}()
$a.{sum|prod|argmax|argmin}($d, keepdim=$keep)
$a.sum($axes, dtype=$f)
$a.count_nonzero($axes)
$a {-|*|/} $a.{sum|mean|amax}($axes, keepdim=True)
$a.{max|min}($d, keepdim=$keep)[{0|1}]
$a.aminmax(dim=$d)[{0|1}]
$a.{cumsum|cumsum|cumprod|logcumsumexp}($d)
$a.{cummax|cummin}($d)[{0|1}]
torch.diff($a, {1|2}, $d)
torch.gradient($a, dim=$d)[0]
torch.{trapezoid|cumulative_trapezoid}($a / 2, dim=$d)
$a.{var|std}($axes, correction={0|1}, keepdim=$keep)
torch.{var_mean|std_mean}($a, $d, correction=0)[{0|1}]
torch.linalg.vector_norm($a, {0|1|2|2|3|0.5|torch.inf}, $axes, keepdim=$keep)
torch.linalg.matrix_norm($a, {"fro"|1|torch.inf}, ($d, $e))
F.normalize($a, dim=$d)
torch.renorm($a, 2, $d, 1.5)
torch.{dist($a, $b)|trace($a)}
F.{cosine_similarity($a, $s, $d)|pairwise_distance($a, $s)}
F.{l1_loss|mse_loss|smooth_l1_loss|huber_loss}($a, $s, reduction={"none"|"sum"|"mean"})
F.{cross_entropy|nll_loss}($a, $index`A[:1] + A[2:]; A[1]`, reduction={"none"|"sum"})
F.binary_cross_entropy_with_logits($a, $s.sigmoid(), reduction={"none"|"sum"})
$a.{softmax|log_softmax}($d)
F.{layer_norm|rms_norm}($a, $a.shape[-1:], {None|$new`A[-1:]`}, eps=0.125)
F.group_norm($a, 1, eps=0.125)
$a.sort(dim=$d, descending=$keep, stable=True)[{0|1}]
$a.topk(min($p, $a.shape[$d]), $d, largest=$keep)[0]
($a * 1.0).sum_to_size({1, $a.shape[-1]|$a.shape[1:]})
F.triplet_margin_loss($a, $s, $new`A`, reduction={"none"|"sum"})
F.binary_cross_entropy($a.sigmoid(), $s.sigmoid(), reduction={"none"|"sum"})
F.batch_norm($a, $new`A[1],`, $new`A[1],`.abs() + 1, {None|$new`A[1],`})
F.instance_norm($a, eps=0.125)
$a.argsort(dim=$d, descending=$keep, stable=True)
torch.vmap(lambda t: {t - t.mean()|t.cumsum(-1)|t.flatten()[1:] * t.sum()}, $d)($a)
"""

PRODUCTS = """
$a @ $new`A[-1], N`
$a @ $new`*A[:-2], A[-1], N`
$a @ $new`A[-1],`
$new`N, A[-2]` @ $a
$A @ $a.{mT|mH}
$A.{mT|mH} @ $s
F.linear($a, $new`N, A[-1]`, {None|$new`N,`})
torch.addmm($new`N,`, $a, $new`A[-1], N`, beta=$r, alpha=$z)
torch.{dot|vdot}($a.flatten(), $s.flatten())
torch.linalg.vecdot($a, $s, dim=$d)
torch.outer($a.flatten(), $new`N,`)
torch.kron($a.contiguous(), $new`{N,|2, N}`)
torch.tensordot($a, $new`N, A[d], K`, ([$d], [1]))
torch.einsum({"...i,...i->..."|"...ij,...kj->...ik"|"i...,i...->i"|"...i,...j->...ji"}, $A, $s)
torch.einsum("...i,ij,jk->...k", $a, $new`A[-1], N`, $new`N, K`)
torch.linalg.cross($new`*A, 3`, torch.stack([$a, $s, -$a], -1))
torch.linalg.matrix_power($A @ $a.mT, {0|2|3})
F.scaled_dot_product_attention($a, $new`*A[:-2], N, A[-1]`, $new`*A[:-2], N, K`, is_causal=$keep)
torch.linalg.{inv|cholesky}($A @ $a.mH + torch.eye($a.shape[-2]))
torch.linalg.solve($A @ $a.mH + torch.eye($a.shape[-2]), $s)
torch.{matmul|mm|bmm}($a, $new`*A[:-2], A[-1], N`)
torch.{mv|inner}($a, $new`A[-1],`)
torch.addmv($new`A[0],`, $a, $new`A[-1],`, alpha=$z)
torch.addr($a, $new`A[0],`, $new`A[-1],`, beta=$r)
torch.{baddbmm|addbmm}($new`A[-2], N`, $a, $new`A[0], A[-1], N`, beta={0|1|$r})
torch.linalg.multi_dot([$a, $new`A[-1], N`, $new`N, K`])
F.bilinear($A, $s, $new`N, A[-1], A[-1]`)
torch.{cov|corrcoef}($A)
torch.cdist($a, $new`N, A[-1]`, {1|2|3}, "donot_use_mm_for_euclid_dist")
torch.linalg.{inv_ex|cholesky_ex}(($A * 1.0) @ ($a * 1.0).mH + torch.eye($a.shape[-2]))[0]
torch.linalg.tensorsolve($A @ $a.mH + torch.eye($a.shape[-2]), $new`A[0],`)
torch.linalg.tensorinv($A @ $a.mH + torch.eye($a.shape[-2]), 1)
torch.vander($A, {3|$n}, $keep)
with torch.autocast("cpu", torch.bfloat16): $v = $a @ $new`A[-1], N`
"""

TRANSFORMS = """
torch.fft.{fft|ifft|rfft|irfft|hfft|ihfft}($a, {None|$p}, $d, {None|"ortho"|"forward"})
torch.fft.{fft2|ifft2|rfft2|irfft2|hfft2|ihfft2}($a, {None|($p, $q)}, ($d, $e))
torch.fft.{fftn|ifftn|rfftn|irfftn}($a, dim=$axes, norm={None|"ortho"})
$a.stft($p, $q, $p, torch.hann_window($p$f64), pad_mode={"reflect"|"constant"}, return_complex=True)
torch.stft($a, $p, $q, window=torch.hamming_window($p$f64), center=False, return_complex=True)
torch.istft($a, 2 * $a.shape[-2] - 1, 1, window=torch.hamming_window(2 * $a.shape[-2] - 1$f64))
"""

CONSTRUCTORS = """
torch.arange({$n|$i, $i + $n|$n, 0, -2|0, $n, $p})
torch.arange($n, dtype=torch.float32) * $r
$a * torch.arange($a.shape[-1])
$a * torch.exp(1j * $r * torch.arange($a.shape[-1]$f64))
torch.{linspace($r, 2, $n)|logspace(0, 1, $n)|linspace(0, 1j, $n)}
torch.{hann_window|hamming_window|blackman_window|bartlett_window|kaiser_window}($n, $keep)
torch.fft.{fftfreq|rfftfreq}($p)
torch.{full(($n, $k), $z)|full_like($a, $r)|ones($n, dtype=$f)|eye($n, $k)|tensor([$r, $n])}
torch.{zeros|empty}($a.shape, dtype=$a.dtype).copy_($b)
torch.{tril_indices|triu_indices}($A.shape[0], $a.shape[-1], $i)
"""

VIEWS = """
$a.{conj()|conj()|real|real|imag|imag|clone()|contiguous()|mT|mH}
torch.view_as_real($a.resolve_conj())
torch.view_as_complex(torch.stack([$a, $s], -1))
$a.{transpose|movedim}($d, $e)
$a.permute($order)
$a.{flatten()|flatten($d)|flatten(0, $d)|unsqueeze($d)|squeeze($fixed)}
$a.reshape($a.shape[::-1])
$a.reshape($a.shape[$d], -1)
$a.narrow($d, 0, $a.shape[$d] // $p * $p).unflatten($d, ($a.shape[$d] // $p, $p))
$a[..., None].expand(*$a.shape, $n)
$a.expand($n, *$a.shape)
$a[{|...,|:,} {$i:|:$i|$i:$j|::$p|$i::2|$n:$j:3|$i|-1|None}]
$a.{select($d, $i)|narrow($d, $a.shape[$d] // 3, $a.shape[$d] // 2)}
$a.tensor_split({2|3|[$n]}, $d)[{0|1}]
$a.split([$a.shape[$d] // 2, $a.shape[$d] - $a.shape[$d] // 2], $d)[{0|1}]
torch.stack($a.unbind($fixed)[::-1], $d)
{$a.diagonal($i, $d, $e)|$a.{tril|triu}($i)|$A.diag_embed({0|1|-2})}
$a.{flip($axes)|roll($i, $d)|roll($i)|rot90({1|2|3}, ($d, $e))}
torch.fft.{fftshift|ifftshift}($a, $axes)
$a.unfold($d, $p, $q)
$a.{repeat_interleave($n, $d)|tile($n)|tile($p, 2)}
$a.{conj_physical()|resolve_neg()|detach()|T|H}
torch.{atleast_1d($a)|atleast_2d($a)|atleast_3d($a)|dropout($a, 0.5, False)}
torch.broadcast_tensors($a, $b)[{0|1}]
torch.meshgrid($a, $new`N,`, indexing={"ij"|"xy"})[{0|1}]
torch.{cartesian_prod($a, $new`N,`)|combinations($A, 2, $keep)|diag($A, $i)|diagflat($A[:9])}
F.{pixel_shuffle|channel_shuffle}($a.tile(4, 1, 1), 2)
F.pixel_unshuffle(F.pad($a.flatten(0, -3), (0, 1, 0, 1, 0, 1)).repeat(1, 2, 2), 2)
torch.cat([$a, $s], $d).chunk(2, $d)[{0|1}]
$a.hsplit([$n])[{0|1}]
"""

JOINS = """
torch.cat([$a, $new`put(N)`{|, $s}], $d)
torch.{cat|stack}([$a, $s], $d)
F.pad($a, {($n, $k)|($i, $j)|($k, 1, 0, $n)}, value={0|2})
F.pad($a[None], {($n, $k)|(1, 2)|($k, 1, 1, $n)}, {"reflect"|"replicate"|"circular"})
torch.where($m, $a, {$b|$z})
$a.masked_fill($m, $r)
torch.slice_scatter($a, $new`put(A[d] // 2)`, $d, 1, None, 2)
torch.select_scatter($a, $s.select($d, 0), $d, $i)
torch.diagonal_scatter($a, $s.diagonal(1, $d, $e), 1, $d, $e)
torch.block_diag($a, $new`N, K`)
F.unfold($a[None], {2|(1, 3)}, padding=1, stride={1|2})
torch.{hstack|vstack|dstack|column_stack}([$a, $s])
$v = $a.flatten(1).clone(); $v.fill_diagonal_($r)
"""

INDEXING = """
$a.index_select($d, $index`N,; A[d]`)
$a.gather($d, $index`put(N); A[d]`)
$a[$index`N, K; A[0]`{| - $a.shape[0]}]
$a[$index`N,; A[0]`, ..., $index`N,; A[-1]`]
$a.take($index`N,; prod(A)`)
F.embedding($index`N, K; A[0]`, $a)
F.one_hot($index`A; 5`, 5)
$a.index_fill($d, $index`N,; A[d]`, $r)
$a.index_copy($d, $distinct`A[d]`, $new`put((A[d] + 1) // 2)`)
$a.scatter($d, $index`put(1); A[d]`, {$r|$s})
$a.masked_scatter($M, $s)
$a.take_along_dim($index`put(N); A[d]`, $d)
$M.nonzero_static(size=$n)
"""

SIZES_FROM_DATA = """
$a[$M]
$a.masked_select($m)
$M.nonzero()
$a.repeat_interleave($index`A[d],; 3`, $d)
"""

UPDATES = """
$a.index_add($d, $index`N,; A[d]`, $new`put(N)`)
$a.scatter_add($d, $index`A; A[d]`, $s)
$a.scatter_reduce($d, $index`A; A[d]`, $s, {"sum"|"mean"|"amax"|"amin"}, include_self=$keep)
$a.index_put(($index`N,; A[0]`,), $new`N, *A[1:]`, accumulate=True)
$v = $a.clone(); $v[{|...,} {$i:|:$i|::$p|$i}] {=|+=|*=} $z
$v = $a.clone(); $v[{|...,} 1::2] {=|-=|*=} $new`()`
$v = $a.clone(); $v.{real|imag|conj()|transpose($d, $e)|diagonal(0, $d, $e)}.{mul_|add_|fill_}($r)
$v = $a.clone(); $v[$M] = $r
$v = $a.clone(); $v[$distinct`A[0]`] {=|+=} $z
$v = $a.clone(); view = $v[1:]; $v.mul_($b); $v = view + 1
$w.{add_|mul_|copy_}($a); $v = $w.clone()
$w[..., {$i:|::2}] {=|*=} $z; $v = $w.clone()
torch.mul($a, $b, out=$w); $v = $w.clone()
$a.index_reduce($d, $index`N,; A[d]`, $new`put(N)`, {"mean"|"amax"}, include_self=$keep)
$a.put($index`N,; prod(A)`, $new`N,`, accumulate=True)
F.fold(F.unfold($a[None], 2, padding=1), $a.shape[-2:], 2, padding=1)
"""

# Each family's weight, how it rounds, and its lines.
FAMILIES = [
    (weight, rounding, lines.strip().splitlines())
    for weight, rounding, lines in [
        (5, RELATIVE, ARITHMETIC),
        (2, RELATIVE, FUNCTIONS),
        (1, RELATIVE, LOGIC),
        (5, RELATIVE, REDUCTIONS),
        (2, RELATIVE, PRODUCTS),
        (1, ABSOLUTE, TRANSFORMS),
        (1, ABSOLUTE, CONSTRUCTORS),
        (6, EXACT, VIEWS),
        (3, EXACT, JOINS),
        (2, EXACT, INDEXING),
        (0.5, EXACT, SIZES_FROM_DATA),
        (2, RELATIVE, UPDATES),
    ]
]
