"""CUDA's kernels for attention, as a decomposed graph has them.

They also return what their gradients need. Where the graph reads none of that, each is run as the
op that it came from.
"""

import functools
import operator
from typing import Any

import torch
from torch.fx import Node

from argand import torch_internals as internals
from argand.capture.numbers import expects
from argand.errors import UnsupportedError

_FLASH, *_OTHERS = (
    f"aten._scaled_dot_product_{kind}_attention.default" for kind in ("flash", "efficient", "cudnn")
)


def target_of(node: Node) -> Any:
    """What to call for a node."""
    if str(node.target) in (_FLASH, *_OTHERS) and all(map(_reads_only_the_first, node.users)):
        return functools.partial(_attend, node.target)
    return node.target


def _reads_only_the_first(user: Node) -> bool:
    return bool(user.target is operator.getitem and (user.args[1] == 0 or not user.users))


def _attend(op: Any, *args: Any, **kwargs: Any) -> list[torch.Tensor | None]:
    given = internals.named_arguments(op, args, kwargs)
    names = "query", "key", "value", "attn_bias", "dropout_p", "is_causal"
    query, key, *rest = (given.setdefault(name, None) for name in names)
    # Its causal mask starts from the last query and key, and not from the first.
    if str(op) == _FLASH and given["is_causal"] and not expects(query.size(-2) == key.size(-2)):
        raise UnsupportedError("causal flash attention whose queries and keys differ in number")
    result = torch.ops.aten.scaled_dot_product_attention.default(
        query, key, *rest, scale=given["scale"], enable_gqa=True
    )
    return [result] + [None] * (len(internals.schema(op).returns) - 1)
