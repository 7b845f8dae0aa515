"""Every use of a private or experimental PyTorch name, so that a new release breaks one file.

Where the supported releases differ, the difference is settled here.
"""

import contextlib
import operator
import re
import types
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeGuard, cast

import sympy
import torch
from torch._dynamo.source import ConstantSource
from torch._ops import OpOverload
from torch._subclasses.fake_tensor import FakeTensor
from torch.export import Dim, ExportedProgram
from torch.export.dynamic_shapes import _DerivedDim, _DimHint
from torch.fx import Node
from torch.fx.experimental import _config, proxy_tensor
from torch.fx.experimental.symbolic_shapes import DimDynamic, ShapeEnv
from torch.utils import _pytree
from torch.utils._sympy import functions as sympy_functions
from torch.utils._sympy.numbers import int_oo
from torch.utils._sympy.value_ranges import ValueRanges

# --- Nested containers ---

tree_unflatten = _pytree.tree_unflatten
tree_map = _pytree.tree_map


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


# --- Tensors and ops ---


def overrides_ops(tensor: torch.Tensor) -> bool:
    """Whether a tensor's class gives ops another meaning, so that its memory is not its value."""
    return type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__


def is_fake(tensor: torch.Tensor) -> bool:
    return isinstance(tensor, FakeTensor)


def is_op(target: object) -> TypeGuard[OpOverload]:
    return isinstance(target, OpOverload)


def schema(op: OpOverload) -> torch.FunctionSchema:
    return op._schema


def region(node: Node) -> tuple[Node, Sequence[Any], bool] | None:
    """For a grad-mode or autocast region: its body, its operands, and whether it autocasts."""
    args: Any = node.args
    if node.target is torch.ops.higher_order.wrap_with_set_grad_enabled:
        return args[1], args[2:], False
    if node.target is torch.ops.higher_order.wrap_with_autocast:
        return args[4], args[5:], bool(args[2])
    return None


def marks_region(node: Node) -> bool:
    """Whether a node, while tracing, marks an end of a grad-mode, autocast or profiler region."""
    if is_op(node.target):
        return node.target.namespace == "profiler"
    autocast = torch.amp.autocast_mode
    switches = (torch._C._set_grad_enabled, autocast._enter_autocast, autocast._exit_autocast)
    return node.target in switches


# --- CUDA ---


def current_stream(gpu: int) -> int:
    """`torch.cuda.current_stream(gpu).cuda_stream`, without the microseconds that it takes."""
    return torch._C._cuda_getCurrentRawStream(gpu)


# --- Sizes ---

FloorDiv = sympy_functions.FloorDiv
PythonMod = sympy_functions.PythonMod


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


class SizeEnvironment(ShapeEnv):
    """Symbolic sizes that answer every question as the example would, and learn nothing from it.

    PyTorch's own environment assumes that sizes are positive, and settles later questions by
    earlier answers, without a record. This one reports each answer to `on_guard`.
    """

    def __init__(self) -> None:
        super().__init__(specialize_zero_one=False, duck_shape=False)
        self.on_guard: Callable[[Any], None] | None = None
        self.examples: dict[sympy.Symbol, sympy.Integer] = {}

    def new_size(self, example: int) -> torch.SymInt:
        source = ConstantSource(f"size_{len(self.examples)}")
        symbol: Any = self.create_unspecified_symbol(example, source, DimDynamic.DYNAMIC)
        self.var_to_range[symbol] = ValueRanges(0, int_oo)
        self.examples[symbol] = sympy.Integer(example)
        size = self.create_symintnode(symbol, hint=example)
        assert isinstance(size, torch.SymInt)
        return size

    def evaluate_expr(self, orig_expr: Any, *args: Any, **kwargs: Any) -> Any:
        answer = sympy.sympify(orig_expr.xreplace(self.examples))
        if self.on_guard and orig_expr.free_symbols:
            if isinstance(answer, sympy.logic.boolalg.BooleanAtom):
                self.on_guard(orig_expr if answer else ~orig_expr)
            else:
                self.on_guard(sympy.Eq(orig_expr, answer, evaluate=False))
        return answer

    @contextlib.contextmanager
    def reporting_to(self, on_guard: Callable[[Any], None] | None) -> Iterator[None]:
        previous, self.on_guard = self.on_guard, on_guard
        try:
            yield
        finally:
            self.on_guard = previous


# --- Tracing ---


def export(module: torch.nn.Module, args: tuple[object, ...]) -> ExportedProgram:
    # With this flag, PyTorch takes the general path where it would ask whether a shortcut applies.
    with _config.patch(backed_size_oblivious=True):  # type: ignore[attr-defined]
        return torch.export.export(module, args, strict=False)


class OpRecorder:
    """While `torch.export` runs a model, takes over its recording of ops that return tensors."""

    def __init__(self, record: Callable[[OpOverload, Sequence[Any], Mapping[str, Any]], Any]):
        self._mode = cast(Any, proxy_tensor.get_proxy_mode())
        self._tracer: Any = self._mode.tracer
        self._record = record
        self._last_seen: Node = self._tracer.graph._root
        self._added: set[Node] = set()
        self.is_busy = False

    def __enter__(self) -> "OpRecorder":
        stock = self._mode.__torch_dispatch__

        def dispatch(_: object, op: Any, classes: Any, args: Any = (), kwargs: Any = None) -> Any:
            if op is torch.ops.aten.lift_fresh.default and not is_fake(args[0]):
                op = torch.ops.aten.lift_fresh_copy.default  # `torch.tensor` is new at each call.
            was_busy, self.is_busy = self.is_busy, True
            try:
                if _returns_tensors(op):
                    return self._record(op, args, kwargs or {})
                return stock(op, classes, args, kwargs)
            finally:
                self.is_busy = was_busy

        self._mode.__torch_dispatch__ = types.MethodType(dispatch, self._mode)
        return self

    def __exit__(self, *exception: object) -> None:
        del self._mode.__torch_dispatch__

    def node_of(self, tensor: torch.Tensor) -> Node:
        """The node that an input, a parameter or a buffer comes from."""
        node: Node = self._tracer.unwrap_proxy(tensor).node
        return node

    def take_other_nodes(self) -> Iterator[Node]:
        """The nodes made since the last call, other than by `add_node`."""
        while self._last_seen.next.op != "root":
            self._last_seen = self._last_seen.next
            if self._last_seen not in self._added:
                yield self._last_seen

    def add_node(self, op: OpOverload, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Node:
        tracer = self._tracer
        args, kwargs = tree_map(tracer.unwrap_proxy, (tuple(args), dict(kwargs)))
        name = tracer.graph._target_to_str(op.overloadpacket.__name__)
        node: Node = tracer.create_proxy("call_function", op, args, kwargs, name=name).node
        self._added.add(node)
        for operand in node.all_input_nodes:
            if operand.op == "get_attr" and "val" not in operand.meta:
                operand.meta["val"] = operator.attrgetter(str(operand.target))(tracer.root)
        return node

    def set_result(self, node: Node, result: object) -> None:
        """Makes later uses of these tensors refer to `node`."""
        tracer = self._tracer
        proxy_tensor.track_tensor_tree(result, tracer.proxy(node), constant=None, tracer=tracer)


def _returns_tensors(op: object) -> bool:
    if not is_op(op) or not schema(op).returns:
        return False
    return all(str(result.type) in ("Tensor", "List[Tensor]") for result in schema(op).returns)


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
