"""Every use of a private or experimental PyTorch name, so that a new release breaks one file.

Where the supported releases differ, the difference is settled here.
"""

import builtins
import contextlib
import ctypes
import functools
import gc
import logging
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import BuiltinFunctionType, MethodDescriptorType
from typing import Any, Self, TypeGuard

import sympy
import torch
from torch._C import DispatchKey, DispatchKeySet
from torch._export.utils import _compiling_state_context
from torch._functorch.pyfunctorch import retrieve_current_functorch_interpreter
from torch._ops import HigherOrderOperator, OpOverload, OpOverloadPacket
from torch._subclasses.fake_tensor import FakeTensor, FakeTensorMode
from torch.export import Dim, ExportedProgram
from torch.export.dynamic_shapes import _DerivedDim, _DimHint
from torch.fx import Node
from torch.fx.experimental import symbolic_shapes
from torch.utils import _python_dispatch, _pytree
from torch.utils._sympy.numbers import int_oo

# --- Nested containers ---

tree_unflatten = _pytree.tree_unflatten
tree_map = _pytree.tree_map
flatten_arguments = _pytree.tree_flatten


def tree_flatten(value: object) -> tuple[list[Any], _pytree.TreeSpec]:
    return _pytree.tree_flatten(value, _is_shape)


def _is_shape(value: object) -> bool:
    return isinstance(value, torch.Size)  # As a container, it would come back a plain tuple.


def tree_children(value: object) -> list[tuple[object, bool, object]] | None:
    """Each item's key, whether that is a field's name, and its value. None for a leaf."""
    if _pytree.tree_is_leaf(value, _is_shape):
        return None
    items: list[tuple[object, bool, object]] = []
    for (step,), child in _pytree.tree_flatten_with_path(value, lambda x: x is not value)[0]:
        match step:
            case _pytree.GetAttrKey(name=key) | _pytree.MappingKey(key=key):
                items.append((key, isinstance(step, _pytree.GetAttrKey), child))
            case _:
                items.append((len(items), False, child))
    return items


is_named_tuple = _pytree.is_namedtuple_class


def container_classes() -> list[type]:
    """All but the named tuples."""
    return [kind for kind in _pytree.SUPPORTED_NODES if isinstance(kind, type)]


def split_container(value: Any) -> tuple[list[Any], Any] | None:
    """Its items, and what else `join_container` needs. None for a leaf."""
    if isinstance(value, tuple) and is_named_tuple(type(value)):
        return list(value), type(value)._fields  # type: ignore[attr-defined]
    node = _pytree.SUPPORTED_NODES.get(type(value))
    if node is None or _is_shape(value):
        return None
    items, context = node.flatten_fn(value)
    return list(items), context


def join_container(kind: type, items: list[Any], context: Any) -> Any:
    if is_named_tuple(kind):
        return kind(*items)
    return _pytree.SUPPORTED_NODES[kind].unflatten_fn(items, context)


def container_keys(value: object) -> list[Any] | None:
    """None if its class was registered without a way to tell them."""
    node = _pytree.SUPPORTED_NODES.get(type(value))
    if node and node.flatten_with_keys_fn is None:
        return None
    return [key for key, _, _ in tree_children(value) or ()]


# --- Tensors and ops ---


def dtype_name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def overrides_ops(tensor: torch.Tensor) -> bool:
    """Whether a tensor's class gives ops another meaning, so that its memory is not its value."""
    return type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__


def is_fake(tensor: torch.Tensor) -> bool:
    return isinstance(tensor, FakeTensor)


def negated_view(tensor: torch.Tensor) -> torch.Tensor:
    return torch._neg_view(tensor)


def is_op(target: object) -> TypeGuard[OpOverload]:
    return isinstance(target, OpOverload)


def schema(op: OpOverload) -> torch.FunctionSchema:
    return op._schema


def overloads(function: object) -> list[OpOverload]:
    """The ops that a call may become, if it is to an op or to one of PyTorch's built-ins."""
    if isinstance(function, OpOverload):
        return [function]
    if isinstance(function, BuiltinFunctionType | MethodDescriptorType):
        function = getattr(torch.ops.aten, function.__name__, None)
    if not isinstance(function, OpOverloadPacket):
        return []
    packet: Any = function
    return [getattr(packet, name) for name in packet.overloads()]


def declared_type(parameter: Any) -> str:
    """As in the schema's text, which tells `SymInt` from `int`."""
    return str(parameter.real_type)


def without_autocast() -> Any:
    return torch._C._DisableAutocast()


def is_higher_order_op(target: object) -> bool:
    return isinstance(target, HigherOrderOperator)


def wraps_a_write(target: Any) -> bool:
    """Whether it stands for a custom op that writes, as a decomposed graph has such ops."""
    return is_higher_order_op(target) and target.__name__.startswith("auto_functionalized")


def write_to_clones(wrapper: Any, op: OpOverload, arguments: Mapping[str, Any]) -> Any:
    """Does what such a wrapper means. PyTorch's own clones would ask for strides."""
    from torch._higher_order_ops import auto_functionalize

    clones = tree_map(lambda x: x.clone() if isinstance(x, torch.Tensor) else x, dict(arguments))
    return getattr(auto_functionalize, f"{wrapper.__name__}_dense")(op, (), **clones)


def is_batched(tensor: torch.Tensor) -> bool:
    return torch._C._functorch.is_batchedtensor(tensor)


def is_in_vmap() -> bool:
    return torch._C._functorch.get_dynamic_layer_stack_depth() > 0


def with_batch_first(tensor: torch.Tensor) -> torch.Tensor:
    """A view with the same elements, of a tensor whose first axes are the batches."""
    if not is_batched(tensor):
        return tensor
    functorch: Any = torch._C._functorch
    inner, axis = functorch.get_unwrapped(tensor), functorch.maybe_get_bdim(tensor)
    moved = with_batch_first(inner.movedim(axis, 0) if axis else inner)
    level = functorch.maybe_get_level(tensor)
    return tensor if moved is inner else functorch._add_batch_dim(moved, 0, level)


def below_vmap(
    function: Callable[[list[torch.Tensor]], Any], tensors: Sequence[torch.Tensor]
) -> Any:
    """Calls a function outside the innermost vmap, with the batch as everything's first axis."""
    vmap: Any = retrieve_current_functorch_interpreter()
    functorch: Any = torch._C._functorch
    with vmap.lower():
        batches = [
            functorch._remove_batch_dim(x, vmap.level(), vmap.batch_size(), 0) for x in tensors
        ]
        result = function(batches)
    return tree_map(lambda x: functorch._add_batch_dim(x, 0, vmap.level()), result)


def needs_plain_sizes(error: Exception) -> bool:
    """Whether some code of PyTorch's has failed because it cannot take a dynamic size."""
    return "on tensor with symbolic sizes" in str(error)


ASSERTIONS = torch._assert, torch.ops.aten._assert_scalar.default


def region(node: Node) -> tuple[Node, Sequence[Any], Callable[[], Any]] | None:
    """For a grad-mode or autocast region: its body, its operands, and what makes its context."""
    args: Any = node.args
    if node.target is torch.ops.higher_order.wrap_with_set_grad_enabled:
        return args[1], args[2:], contextlib.nullcontext
    if node.target is torch.ops.higher_order.wrap_with_autocast:
        return args[4], args[5:], functools.partial(torch.autocast, *args[:4])
    return None


def has_effects(node: Node) -> bool:
    """Whether its arguments are a token, an op and that op's, and it returns a token first."""
    return isinstance(node.target, HigherOrderOperator) and node.target.__name__ == "with_effects"


is_profiling: Callable[[], bool] = torch._C._autograd._profiler_enabled

# --- CUDA ---


def current_stream(gpu: int) -> int:
    """`torch.cuda.current_stream(gpu).cuda_stream`, without the microseconds that it takes."""
    return torch._C._cuda_getCurrentRawStream(gpu)


# --- Sizes ---


def expression(value: Any) -> Any:
    """A number, symbolic or not, in sympy."""
    return value.node.expr if is_symbolic(value) else sympy.sympify(value)


def is_symbolic(value: object) -> bool:
    return isinstance(value, torch.SymInt | torch.SymFloat | torch.SymBool)


def example_value(value: Any) -> Any:
    """What a number, symbolic or not, is in the example. None if that depends on data."""
    return value.node.hint if is_symbolic(value) else value


@dataclass(frozen=True)
class DimSpec:
    """A `torch.export.Dim` of any kind. It marks a size that is `derive(symbol)`."""

    name: str | None
    min: int | None
    max: int | None
    may_be_static: bool = False
    derive: Callable[[Any], Any] = lambda symbol: symbol


def read_dim(dim: object) -> DimSpec | None:
    """None for `Dim.STATIC`. Raises TypeError for what is no `Dim`."""
    if isinstance(dim, _DimHint):
        kind = dim.type.name
        return None if kind == "STATIC" else DimSpec(None, dim.min, dim.max, kind == "AUTO")
    if isinstance(dim, _DerivedDim):
        root = dim.root
        return DimSpec(root.__name__, _bound(root.min), _bound(root.max), derive=dim.fn)
    if isinstance(dim, Dim):
        return DimSpec(dim.__name__, _bound(dim.min), _bound(dim.max))
    raise TypeError(dim)


def _bound(value: Any) -> int | None:
    return None if value in (int_oo, -int_oo, sympy.oo, -sympy.oo) else int(value)


# Questions that add no guard, each with the answer that it gives only when sure.
QUERIES: dict[Callable[..., bool], bool] = {
    symbolic_shapes.statically_known_true: True,
    symbolic_shapes.guard_or_false: True,
    symbolic_shapes.guard_or_true: False,
}


class NumberNode:
    """What PyTorch, in Python and in C++, asks of the `node` in a `SymInt` or its kin.

    PyTorch's own nodes keep sympy expressions, which reorder and fold float arithmetic.
    """

    pytype: type
    term: Any
    is_plain: bool
    constant = shape_env = None

    # A subclass supplies these.

    def like(self, number: Any) -> Any:
        """The node of a number."""

    def apply(self, name: builtins.str, *others: Any) -> Any:
        """The result of an operation that has this name in `operator` or `math`."""

    def fix(self) -> Any:
        """The plain number, which may become a constraint."""

    def expect(self) -> bool:
        """Whether a condition holds. It is taken to, if that depends on data."""
        raise NotImplementedError

    def is_known(self, answer: bool) -> bool:
        raise NotImplementedError

    def __getattr__(self, name: builtins.str) -> Any:
        if name in _NODE_OPERATIONS:
            return functools.partial(self.apply, _NODE_OPERATIONS[name])
        if name in ("wrap_int", "wrap_float", "wrap_bool"):
            return self.like
        if name in ("int_", "bool_", "guard_int", "guard_float", "guard_bool"):
            return lambda *where: self.fix()
        if name in ("is_int", "is_float", "is_bool"):
            return lambda: self.pytype.__name__ == name.removeprefix("is_")
        if name in ("maybe_as_int", "maybe_as_float", "maybe_as_bool"):
            return lambda: self.term if self.is_plain else None
        if name in _NODE_ANSWERS:
            return lambda *arguments: _NODE_ANSWERS[name]
        if name.startswith(("is_contiguous", "is_channels_last", "is_non_overlapping")):
            return lambda sizes, strides: self.like("channels_last" not in name)
        raise AttributeError(name)

    def expect_true(self, *where: object) -> bool:
        return self.expect()

    # PyTorch asks these where it has a general path to fall back on, so they need no constraint.

    def guard_or_false(self, *where: object) -> bool:
        return self.is_known(True)

    def guard_or_true(self, *where: object) -> bool:
        return not self.is_known(False)

    statically_known_true = guard_or_false

    def sym_sum(self, nodes: Sequence[Any]) -> Any:
        return functools.reduce(lambda a, b: a.apply("add", b), nodes)

    def clone(self) -> Self:
        return self

    def str(self) -> builtins.str:
        return repr(self)

    pos, _graph_repr = clone, str


_SAME_NAMES = "add sub mul mod neg abs eq ne lt le gt ge floor ceil trunc round and_ or_ xor"
_NODE_OPERATIONS = {
    **{name: name for name in _SAME_NAMES.split()},
    **{f"sym_{name}": name for name in ("min", "max", "sqrt", "log2", "sin", "cos")},
    **dict.fromkeys(("truediv", "float_truediv", "int_truediv"), "truediv"),
    **dict.fromkeys(("floordiv", "int_floordiv"), "floordiv"),
    **dict.fromkeys(("pow", "float_pow", "pow_by_natural"), "pow"),
    **dict.fromkeys(("sym_and", "bitwise_and"), "and_"),
    **dict.fromkeys(("sym_or", "bitwise_or"), "or_"),
    "sym_not": "not_",
    "sym_ite": "where",
    "sym_float": "real",
    "sym_int": "trunc",
}
_NODE_ANSWERS = {
    "is_symbolic": True,
    "is_constant": False,
    "is_nested_int": False,
    "has_hint": False,
    "nested_int": None,
}


# --- Tracing ---


class TensorWithoutData(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl  # type: ignore[assignment]

    @classmethod
    def with_shape(cls, shape: Sequence[Any], dtype: torch.dtype, device: torch.device) -> Self:
        return cls._make_wrapper_subclass(cls, shape, dtype=dtype, device=device)

    @classmethod
    def __torch_dispatch__(cls, op: Any, *arguments: Any) -> Any:
        raise RuntimeError(f"{op} was given a tensor that was kept from a compilation")


def _keys(names: str) -> DispatchKeySet:
    keys = [DispatchKeySet(torch._C._dispatch_key_parse(name)) for name in names.split()]
    return functools.reduce(lambda a, b: a | b, keys)


# Without these, composite ops such as `reshape` arrive whole. Autocast and vmap still apply.
_ABOVE_OPS = DispatchKeySet(DispatchKey.AutogradFunctionality) | _keys(
    "AutogradOther AutogradNestedTensor ADInplaceOrView Conjugate Negative"
)
_AUTOCAST = _keys("AutocastCPU AutocastCUDA")


_DispatchMode: Any = _python_dispatch.TorchDispatchMode  # It has no annotations.


class OpMode(_DispatchMode):  # type: ignore[misc]
    """Receives each ATen op of a model, before PyTorch decomposes it."""

    def dispatch(self, op: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        raise NotImplementedError

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        # Autocast also acts within a composite op, as on the products of an einsum.
        with torch.overrides.enable_reentrant_dispatch():
            self._no_autocast = torch._C._dispatch_tls_local_exclude_set() & _AUTOCAST
        with torch._C.DisableTorchFunction():
            return self.dispatch(op, args, kwargs or {})

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # It would import all of Dynamo.

    @contextlib.contextmanager
    def tracing(self) -> Iterator[None]:
        with (
            FakeTensorMode(shape_env=symbolic_shapes.ShapeEnv()),
            torch.set_grad_enabled(torch.is_grad_enabled()),
        ):
            with torch.inference_mode(False):
                self._included = torch._C._dispatch_tls_local_include_set()
                self._excluded = torch._C._dispatch_tls_local_exclude_set() - _AUTOCAST
                self._no_autocast = _AUTOCAST
            torch.clear_autocast_cache()
            try:
                # As under export, models take the paths that they keep for being traced.
                with (
                    _compiling_state_context(),
                    torch._C._ExcludeDispatchKeyGuard(_ABOVE_OPS),
                    self,
                ):
                    yield
            finally:
                torch.clear_autocast_cache()

    @contextlib.contextmanager
    def running_fakes(self) -> Iterator[None]:
        """Within `dispatch`, lets ops run on fake tensors as they would outside any trace."""
        # An op that fails is logged as well, although the caller may only be trying sizes.
        log = logging.getLogger(FakeTensor.__module__)
        was_disabled, log.disabled = log.disabled, True
        try:
            with (
                torch.inference_mode(False),
                torch._C._ForceDispatchKeyGuard(self._included, self._excluded | self._no_autocast),
            ):
                yield
        finally:
            log.disabled = was_disabled


@contextlib.contextmanager
def multiplying_shapes_in_python() -> Iterator[None]:
    """`torch.Size.numel` asks for plain numbers, and the class takes no subclass or `setattr`."""
    (members,) = gc.get_referents(vars(torch.Size))

    def set_numel(method: object) -> None:
        members["numel"] = method
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(torch.Size))

    stock = members["numel"]
    set_numel(lambda shape: math.prod(shape))
    try:
        yield
    finally:
        set_numel(stock)


def active_dispatch_mode() -> Any:
    modes = _python_dispatch._get_current_dispatch_mode_stack()
    return next(mode for mode in reversed(modes) if isinstance(mode, OpMode))


# --- What an ExportedProgram assumes of its sizes ---


def size_ranges(program: ExportedProgram) -> Iterator[tuple[Any, int | None, int | None]]:
    for size, bounds in program.range_constraints.items():
        yield size, _bound(bounds.lower), _bound(bounds.upper)


def dim_names(size: torch.SymInt) -> dict[sympy.Symbol, str]:
    """The names that the user gave to symbols in the environment of `size`."""
    environment: Any = size.node.shape_env
    names = {}
    for symbol, sources in environment.var_to_sources.items():
        for source in sources:
            name = environment.source_name_to_debug_name.get(source.name, source.name)
            if re.fullmatch(r"\w+", name):
                names[symbol] = name
    return names


def traced_guards(size: torch.SymInt) -> list[tuple[Any, str, int]] | None:
    """Each guard in the environment of `size`, with its file and line.

    None if the program was loaded from a file, which keeps only `saved_guards`.
    """
    environment: Any = size.node.shape_env
    if not any(environment.var_to_sources.values()):
        return None
    guards = []
    for guard in environment.guards:
        frame = guard.sloc.framework_loc
        where = getattr(frame, "filename", ""), getattr(frame, "lineno", 0)
        guards.append((environment.replace(guard.expr), *where))
    for deferred in environment.deferred_runtime_asserts.values():
        guards += [(environment.replace(assertion.expr), "", 0) for assertion in deferred]
    return guards


def saved_guards(program: ExportedProgram) -> list[str]:
    """Python expressions over terms such as `L['x'].size()[0]`."""
    return list(program._guards_code)


# --- PyTorch's own rules for sizes ---


class SymbolicSizes:
    """Runs ops on fake tensors with PyTorch's own symbols, which it takes to be at least 2."""

    def __init__(self) -> None:
        self._environment: Any = symbolic_shapes.ShapeEnv(duck_shape=False)

    def new_size(self, example: int) -> Any:
        from torch._dynamo.source import ConstantSource  # Dynamo is slow to import.

        source = ConstantSource(f"size{len(self._environment.var_to_sources)}")
        symbol = self._environment.create_symbol(
            example, source, symbolic_shapes.DimDynamic.DYNAMIC
        )
        return self._environment.create_symintnode(symbol, hint=example, source=source)

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        with FakeTensorMode(shape_env=self._environment), rules_as_in_export():
            yield

    @property
    def guards(self) -> list[Any]:
        return [guard.expr for guard in self._environment.guards]


def rules_as_in_export() -> Any:
    """Makes fake tensors use the decompositions that are written in Python."""
    return torch._C._EnablePythonDispatcher()


@contextlib.contextmanager
def without_fakes() -> Iterator[None]:
    fakes = torch._subclasses.fake_tensor
    with fakes.unset_fake_temporarily(), torch._C._DisablePythonDispatcher():
        yield


def take_shape(tensor: TensorWithoutData, other: TensorWithoutData) -> None:
    with torch._C._DisableTorchDispatch():
        tensor.data = other
