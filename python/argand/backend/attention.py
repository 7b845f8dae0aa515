"""What PyTorch's kernels for attention save for their gradients.

CUDA's leave a state whose layout is their own. The `DECOMPOSITIONS` of their gradients read none of
it, so the forward op can be compiled as the attention that it came from.
"""

import functools
import math
from typing import Any

import torch
from torch.fx import GraphModule, Node

from argand import torch_internals as internals

_ON_CPU = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu.default
_FLASH, *_OTHERS = (
    getattr(torch.ops.aten, f"_scaled_dot_product_{kind}_attention_backward").default
    for kind in ("flash", "efficient", "cudnn")
)


def correct_saved_dtypes(module: GraphModule) -> None:
    """Older releases trace the CPU kernel's logarithms as float32, even where they are float64."""

    def widen(node: Node) -> None:
        node.meta["val"] = node.meta["val"].double()
        for user in node.users:
            if user.target in (torch.ops.aten.detach.default, torch.ops.aten.alias.default):
                widen(user)

    for node in module.graph.find_nodes(op="call_function", target=_ON_CPU):
        result, logarithms = node.meta["val"]
        if result.dtype == torch.float64:
            node.meta["val"] = result, logarithms.double()
            for piece in node.users:
                if piece.args[1] == 1:
                    widen(piece)


def _gradients(op: Any, *args: Any, scale: float | None = None) -> Any:
    given = internals.named_arguments(op, args, {})
    if given["dropout_p"] != 0:
        return NotImplemented
    working = torch.promote_types(given["query"].dtype, torch.float32)
    grad, query, key, value = (x.to(working) for x in args[:4])
    bias = given.get("attn_bias")
    scale = torch.sym_float(query.size(-1)) ** -0.5 if scale is None else scale

    # Heads that share a key get an axis of their own.
    grad, query = (x.unflatten(1, (key.size(1), -1)) for x in (grad, query))
    key, value = key.unsqueeze(2), value.unsqueeze(2)
    scores = (query @ key.mT).flatten(1, 2) * scale
    if bias is not None:
        scores = scores + bias
    if given["is_causal"]:
        rows, columns = scores.shape[-2:]
        # Flash attention's mask starts from the last query and key, and not from the first.
        last = torch.arange(rows, device=key.device) + (columns - rows if op is _FLASH else 0)
        is_later = torch.arange(columns, device=key.device) > last.unsqueeze(1)
        scores = scores.masked_fill(is_later, -math.inf)
    weights = torch.ops.aten._safe_softmax(scores, -1).unflatten(1, query.shape[1:3])

    of_weights = grad @ value.mT
    of_scores = weights * (of_weights - (of_weights * weights).sum(-1, keepdim=True))
    gradients = [
        (of_scores @ key).flatten(1, 2) * scale,
        (of_scores.mT @ query).sum(2) * scale,
        (weights.mT @ grad).sum(2),
    ]
    results = [x.to(given["query"].dtype) for x in gradients]
    if "grad_input_mask" not in given:
        return tuple(results)
    if bias is None or not given["grad_input_mask"][3]:
        return *results, None
    return *results, of_scores.flatten(1, 2).sum_to_size(bias.shape).to(bias.dtype)


DECOMPOSITIONS = {op: functools.partial(_gradients, op) for op in (_FLASH, *_OTHERS)}
