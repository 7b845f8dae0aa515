"""Turns each ATen op that a model calls into calls to the builder.

No op of PyTorch's ever sees a symbol: it would ask questions, such as whether a size is 1, whose
answers tie the program to the example. Each is only rehearsed at the example's sizes. The sizes
that the model then sees are the builder's.
"""

import contextlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from argand import torch_internals as internals
from argand._native import Predicate, Size, Value
from argand.capture import aten
from argand.capture.aliasing import Call, View, store, track
from argand.capture.arithmetic import Real
from argand.capture.examples import Examples
from argand.capture.functional import functional_form, keyword_names, out_names
from argand.capture.numbers import Complex, Numbers, node_of
from argand.capture.rehearsal import Rehearsal
from argand.capture.repeats import Repeats
from argand.capture.scalars import with_cast_numbers
from argand.capture.steps import Steps
from argand.capture.tokens import Tokens
from argand.errors import Error, ShapeError, UnsupportedError

_ops = torch.ops.aten
_SIZE_QUERIES: dict[Any, Any] = {
    _ops.sym_size.int: lambda x, axis: x.shape[axis],
    _ops.sym_size.default: lambda x: list(x.shape),
    _ops.sym_numel.default: lambda x: x.numel(),
}
_DTYPE_QUERIES = (_ops.promote_types, _ops.result_type, _ops.can_cast)
_RESHAPES = {_ops.view, _ops.reshape, _ops.unflatten}
_HIGH_RANK = 64
_ITEMS = (_ops.item.default, _ops._local_scalar_dense.default)
_LIFTS = (_ops.lift_fresh.default, _ops.lift_fresh_copy.default)


class TracedTensor(internals.TensorWithoutData):
    """What a model sees in place of a tensor."""

    traced: View
    tracer: "OpTracer"

    def __repr__(self) -> str:  # type: ignore[override]
        return f"<traced tensor {list(self.shape)}, {self.dtype}>"


@dataclass(frozen=True)
class TracedWeight:
    """A tensor that the model holds, which becomes an argument of the program."""

    name: str
    tensor: torch.Tensor
    is_literal: bool  # made by `torch.tensor` in the model's code, so nobody else can move it


class OpTracer(internals.OpMode):
    builds_values = True
    """False for a tracer that keeps only sizes, to which writes and strides do not matter."""
    suggests_fallback = True

    def __init__(self, steps: Steps, weight_names: Mapping[int, str]) -> None:
        """`weight_names` is keyed by each tensor's `id`."""
        super().__init__()
        self.steps = steps
        self.builder = steps.builder
        self.examples = Examples()
        self.numbers = Numbers(steps, self.examples)
        self.tokens = Tokens(steps)
        self.weights: list[TracedWeight] = []
        self.arguments: list[View] = []
        """The inputs' and the weights'."""
        self.contiguous: Collection[str] = ()
        """The arguments that a call will have to pass so."""
        self._weight_names = weight_names
        self._weight_views: dict[int, View] = {}
        self._names: set[str] = set()
        self._repeats = Repeats()

    def argument(self, name: str, dtype: torch.dtype, shape: Sequence[Size | int]) -> View:
        while name in self._names:  # A parameter may be called the same as an input.
            name = f"self.{name}"
        self._names.add(name)
        try:
            value = self.builder.argument(name, internals.dtype_name(dtype), shape)
        except UnsupportedError as error:
            raise UnsupportedError(f"argument '{name}': {error}") from None
        if name in self.contiguous:
            self.builder.require_contiguous(value)
        self.arguments.append(View.of_argument(value, name, name in self.contiguous))
        return self.arguments[-1]

    def scalar_argument(self, name: str, dtype: str) -> Value:
        self._names.add(name)
        return self.builder.scalar_argument(name, dtype)

    def tensor(self, view: View, dtype: torch.dtype, device: torch.device) -> TracedTensor:
        shape = [self.numbers.size(size) for size in view.shape]
        tensor = TracedTensor.with_shape(shape, dtype, device)
        tensor.traced, tensor.tracer = view, self
        return tensor

    def view_of(self, tensor: torch.Tensor, is_literal: bool = False) -> View:
        if isinstance(tensor, TracedTensor) and tensor.tracer is self:
            return tensor.traced
        if id(tensor) not in self._weight_views:
            name = self._weight_names.get(id(tensor), f"constant_{len(self.weights)}")
            if isinstance(tensor, TracedTensor) or internals.is_fake(tensor):
                self.steps.fail(f"'{name}', a tensor whose origin was not traced")
            self._weight_views[id(tensor)] = self.argument(name, tensor.dtype, tensor.shape)
            self.weights.append(TracedWeight(name, tensor, is_literal))
        return self._weight_views[id(tensor)]

    def _views_of(self, items: Sequence[object]) -> list[View | None]:
        return [self.view_of(x) if isinstance(x, torch.Tensor) else None for x in items]

    def operand(self, x: Any) -> Any:
        """A tensor or a number, as rows take it."""
        if isinstance(x, torch.Tensor):
            return self.view_of(x).read()
        arithmetic = self.numbers.arithmetic
        if isinstance(x, Complex):
            terms = [node.term if (node := node_of(part)) else part for part in (x.real, x.imag)]
            parts = [arithmetic.real(term).value for term in terms]
            return self.builder.elementwise("complex", parts, "complex128")
        if not (node := node_of(x)):
            return x
        if node.pytype is bool:
            return arithmetic.flag(node.term)
        return node.term.value if isinstance(node.term, Real) else node.term

    def item(self, x: torch.Tensor) -> Any:
        if x.dtype == torch.bool:
            return self.item(x.long()) != 0
        if x.is_complex():
            return Complex(self.item(x.real), self.item(x.imag))
        if internals.is_batched(x):
            self.steps.fail("Tensor.item under vmap")
        self.steps.locate()
        op, value = _ITEMS[0], self.operand(x)
        number = aten.find_row(op).apply(aten.Op(self.builder, None, []), op, [value], {})
        if isinstance(number, Value):
            return self.numbers.number(Real(number, "item"))
        return self.numbers.integer(number)

    def unify(self, a: View, b: View) -> bool:
        """Requires equal shapes, unless they differ in the example."""
        pairs = list(zip(a.shape, b.shape, strict=False))
        if len(a.shape) != len(b.shape) or any(self.examples.value(x - y) for x, y in pairs):
            return False
        for x, y in pairs:
            self.builder.require(Predicate.compare(x, "==", y))
        return True

    def running_model(self) -> contextlib.AbstractContextManager[None]:
        """Surrounds the model's own Python code, which a graph has none of."""
        return contextlib.nullcontext()

    def call(self, func: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        """Calls one of PyTorch's functions for the model. Its ops arrive at `dispatch`."""
        return self.tokens.call(func, args, kwargs)

    def dispatch(self, op: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        if op in _SIZE_QUERIES:
            return _SIZE_QUERIES[op](*args)
        if op.namespace == "profiler":
            return op(*args, **kwargs)
        if op in _ITEMS or op is _ops.is_nonzero.default:
            with self:
                number = self.item(args[0])
            return number if op in _ITEMS else bool(number)

        self.steps.locate(internals.op_name(op).strip("_"))
        if op.overloadpacket in _RESHAPES and isinstance(args[-1], list):
            self._check_rank(len(args[-1]))
        if twin := self._twin(op, args):
            if torch.Tag.inplace_view in op.tags:
                return self._change_layout(op, args[0], self.dispatch(twin, args, kwargs))
            if self.builds_values:
                return self._write_results(op, twin, args, kwargs)
        if op in _LIFTS:
            op = _ops.lift_fresh_copy.default  # `torch.tensor` is new at each call.
            self.view_of(args[0], is_literal=True)
        arguments = with_cast_numbers(op, *self.tokens.redeem((tuple(args), dict(kwargs))))
        leaves, structure = internals.flatten_arguments(arguments)
        rehearsal = self._rehearse(op, leaves, structure)
        examples, result = rehearsal.operands, rehearsal.result
        if op.overloadpacket in _DTYPE_QUERIES:
            return result

        views = None
        with self._refusing(op):
            views = self._build(op, leaves, structure, rehearsal)
        if views is None:
            self.steps.suggests_fallback = self.suggests_fallback
            views = [self._stand_in(x) for x in internals.tree_flatten(result)[0]]

        def present(example: Any, view: Any) -> Any:
            if view is None:
                return None if example is None else self.steps.fail(str(op))
            if not isinstance(view, View):
                return view
            for leaf, operand in zip(leaves, examples, strict=True):
                if example is operand and internals.schema(op).is_mutable:
                    return leaf
            for size, eager in zip(view.shape, example.shape, strict=True):
                known = eager if rehearsal.is_certain and type(eager) is int else None
                self.examples.learn(size, known)
                if known is not None and self.examples.value(size) not in (known, None):
                    self.steps.fail(f"{op}: its size here is {known}, but Argand finds {size}")
            return self.tensor(view, example.dtype, example.device)

        results, form = internals.tree_flatten(result)
        return internals.tree_unflatten(map(present, results, views), form)

    def _twin(self, op: Any, args: Sequence[Any]) -> Any:
        """The op to run in place of one that writes, if there is one."""
        return functional_form(op)

    @contextlib.contextmanager
    def _refusing(self, op: Any) -> Iterator[None]:
        try:
            yield
        except UnsupportedError as error:
            self.steps.refuse(str(op) + (f": {error}" if error.args else ""))
        except Error:
            # After a refusal some sizes are made up, so their errors mean nothing.
            if not self.steps.has_refused:
                raise

    def _check_rank(self, rank: int) -> None:
        """Asks the builder first, as PyTorch's rule for a reshape takes minutes for a huge rank.

        The limit and its message are the dialect's, so this builds a tensor that nothing uses.
        """
        if rank > _HIGH_RANK:
            self.builder.expand(self.builder.constant(0, "int64"), [1] * rank)

    def _change_layout(self, op: Any, tensor: torch.Tensor, other: TracedTensor) -> torch.Tensor:
        if not isinstance(tensor, TracedTensor):
            self.steps.fail(f"{op} on a tensor that the model holds")
        internals.take_shape(tensor, other)
        tensor.traced = other.traced
        return tensor

    def _write_results(
        self, op: Any, twin: Any, args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> Any:
        """Runs an in-place op, or one with `out=`, as its twin and then a write."""
        outs = out_names(op)
        targets = [kwargs[name] for name in outs] or [args[0]]
        if not all(isinstance(x, torch.Tensor) for x in targets):
            self.steps.fail(str(op))
        kwargs = {name: x for name, x in kwargs.items() if name not in outs}
        if "device" in keyword_names(twin):
            kwargs["device"] = targets[0].device
        results = internals.tree_flatten(self.dispatch(twin, args, kwargs))[0]
        # A sum, or a constructor, works in its destination's dtype.
        takes_dtype = "dtype" in keyword_names(twin) and kwargs.get("dtype") is None
        if takes_dtype and results[0].dtype != targets[0].dtype:
            results = [self.dispatch(twin, args, kwargs | {"dtype": targets[0].dtype})]

        leaves = internals.flatten_arguments((args, kwargs))[0]
        operands = [self.view_of(x) for x in leaves if isinstance(x, torch.Tensor)]
        for target, result in zip(targets, results, strict=True):
            if not torch.can_cast(result.dtype, target.dtype):
                raise RuntimeError(f"{op} cannot write {result.dtype} to {target.dtype}")
            # An op such as `dropout_` may have nothing to do.
            if outs or result.traced.memory is not self.view_of(target).memory:
                with self._refusing(op):
                    self._write(op, target, result, operands)
        return targets[0] if len(targets) == 1 else tuple(targets)

    def _write(
        self, op: Any, target: torch.Tensor, source: torch.Tensor, operands: list[View]
    ) -> None:
        view, result = self.view_of(target), self.view_of(source)
        value = self.builder.convert(self.operand(source), internals.dtype_name(target.dtype))
        is_own = view is view.base and not view.memory.relatives[0].argument
        if out_names(op) and is_own and any(size.constant == 0 for size in view.shape):
            resized = View.of_result(value, result.is_contiguous)
            self._change_layout(op, target, self.tensor(resized, target.dtype, target.device))
        elif self.unify(view, result):
            store(view, self.builder.expand(value, view.shape), operands, self.examples, self.steps)
        else:
            shapes = ["[" + ", ".join(map(str, x.shape)) + "]" for x in (result, view)]
            raise ShapeError(
                f"{op} cannot write a result of shape {shapes[0]} to a tensor of shape {shapes[1]} "
                f"({self.steps.location})"
            )

    def _build(
        self, op: Any, leaves: Sequence[Any], structure: Any, rehearsal: Rehearsal
    ) -> Sequence[Any]:
        """Gives a view for each tensor among the results, and a number for each number."""
        row, examples, result = aten.find_row(op), rehearsal.operands, rehearsal.result
        views = self._views_of(leaves)
        operands = [self.operand(x) for x in leaves]
        call = Call(self.builder, op, row, operands, structure, examples, result, self.examples)
        return [None] if result is None and call.build() is None else track(call, views, self.steps)

    def _rehearse(self, op: Any, leaves: Sequence[Any], structure: Any) -> Rehearsal:
        for x in leaves:
            if isinstance(x, torch.Tensor):
                self.view_of(x)  # A weight may be refused, which is no fault of the op.
        try:
            return self._rehearse_by(op, leaves, structure, self._repeats.rehearse)
        except UnsupportedError as error:
            self.steps.fail(f"{op}: {error}")
        except Exception:
            if self.builds_values and str(op) not in aten.TABLE:
                self.steps.suggests_fallback = self.suggests_fallback
                self.steps.fail(str(op))
            raise

    def _rehearse_by(
        self,
        op: Any,
        leaves: Sequence[Any],
        structure: Any,
        how: Callable[..., Rehearsal],
    ) -> Rehearsal:
        with self.running_fakes():
            return how(op, leaves, structure, self.examples, lambda x: self.view_of(x).shape)

    def _stand_in(self, example: object) -> View | None:
        """Takes the place of a refused result, so that the ops after it can be tried."""
        if not isinstance(example, torch.Tensor):
            return None
        try:
            zero = self.builder.constant(0, internals.dtype_name(example.dtype))
        except UnsupportedError:
            zero = self.builder.constant(0, "float32")
        shape = [size if type(size) is int else 1 for size in example.shape]
        return View.of_result(self.builder.expand(zero, shape), is_contiguous=True)
