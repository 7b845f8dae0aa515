"""Every use of a private or experimental PyTorch name, so that a new release breaks one package.

Where the supported releases differ, the difference is settled here. Callers take each name from the
package itself, but for those in `aot`, which is slow to import.
"""

from argand.torch_internals.containers import (
    container_classes,
    container_keys,
    flatten_arguments,
    is_named_tuple,
    join_container,
    split_container,
    tree_children,
    tree_flatten,
    tree_map,
    tree_unflatten,
)
from argand.torch_internals.exported import dim_names, saved_guards, size_ranges, traced_guards
from argand.torch_internals.fakes import SymbolicSizes, run_on_fakes, without_fakes
from argand.torch_internals.modes import (
    OpMode,
    TensorWithoutData,
    active_dispatch_mode,
    multiplying_shapes_in_python,
    take_shape,
)
from argand.torch_internals.nodes import NumberNode
from argand.torch_internals.ops import (
    ASSERTIONS,
    declared_type,
    has_effects,
    is_higher_order_op,
    is_op,
    named_arguments,
    op_name,
    overloads,
    region,
    schema,
    without_autocast,
    wraps_a_write,
    write_to_clones,
)
from argand.torch_internals.sizes import (
    QUERIES,
    DimSpec,
    example_value,
    expression,
    is_symbolic,
    needs_plain_sizes,
    read_dim,
)
from argand.torch_internals.tensors import (
    current_stream,
    dtype_name,
    is_fake,
    is_profiling,
    negated_view,
    overrides_ops,
)
from argand.torch_internals.vmap import below_vmap, is_batched, is_in_vmap, with_batch_first

__all__ = [
    "ASSERTIONS",
    "QUERIES",
    "DimSpec",
    "NumberNode",
    "OpMode",
    "SymbolicSizes",
    "TensorWithoutData",
    "active_dispatch_mode",
    "below_vmap",
    "container_classes",
    "container_keys",
    "current_stream",
    "declared_type",
    "dim_names",
    "dtype_name",
    "example_value",
    "expression",
    "flatten_arguments",
    "has_effects",
    "is_batched",
    "is_fake",
    "is_higher_order_op",
    "is_in_vmap",
    "is_named_tuple",
    "is_op",
    "is_profiling",
    "is_symbolic",
    "join_container",
    "multiplying_shapes_in_python",
    "named_arguments",
    "needs_plain_sizes",
    "negated_view",
    "op_name",
    "overloads",
    "overrides_ops",
    "read_dim",
    "region",
    "run_on_fakes",
    "saved_guards",
    "schema",
    "size_ranges",
    "split_container",
    "take_shape",
    "traced_guards",
    "tree_children",
    "tree_flatten",
    "tree_map",
    "tree_unflatten",
    "with_batch_first",
    "without_autocast",
    "without_fakes",
    "wraps_a_write",
    "write_to_clones",
]
