"""A tracer that leaves to PyTorch each op that has no row, or whose row refuses its arguments.

The op becomes an `argand.external` in the one function, so kernels fuse all around it. If only its
results tell their sizes, one step runs it and gives those, and a second hands the tensors over. A
tensor in a dtype that Argand lacks is never handed over: it stays with PyTorch, for later steps.
"""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any

import torch

from argand import _native
from argand import torch_internals as internals
from argand._native import Size, Value
from argand.capture import aten
from argand.capture.aliasing import View, store
from argand.capture.arithmetic import Real
from argand.capture.borders import Border
from argand.capture.functional import returning_form, written_names
from argand.capture.layouts import Layouts, Noted
from argand.capture.numbers import Complex, is_dynamic, type_of
from argand.capture.ops import OpTracer
from argand.capture.rehearsal import Rehearsal, rehearse_for_real
from argand.capture.seeding import SeedWatch
from argand.capture.sizes.prediction import Predicted, Predictor
from argand.capture.steps import Steps
from argand.capture.tokens import plain_types
from argand.errors import Error, UnsupportedError
from argand.externals import (
    Applied,
    CopyAt,
    DeviceFor,
    Externals,
    Pending,
    ResultAt,
    Step,
    Work,
    flat_results,
)

_STRIDE_READERS = (
    "as_strided as_strided_copy as_strided_scatter _reshape_alias_copy _assert_tensor_metadata "
    "stride sym_stride storage_offset sym_storage_offset is_contiguous sym_is_contiguous is_set_to"
)
_NUMBER_DTYPES = {int: torch.int64, bool: torch.int64, float: torch.float64}
_NUMBER_DTYPES |= {complex: torch.complex128}

Output = tuple[Pending, Sequence[Size], torch.dtype]


class FallbackTracer(OpTracer):
    suggests_fallback = False

    def __init__(self, steps: Steps, weight_names: Mapping[int, str]) -> None:
        super().__init__(steps, weight_names)
        self.expected: Sequence[Sequence[Size | int | None] | None] | None = None
        """The shapes of the next op's flattened results, if a graph has them.

        None stands for a size from data, and for a result that is no tensor.
        """
        self._predictor = Predictor(self)
        self._layouts = Layouts(self)
        self._seeds = SeedWatch()
        self._steps: list[Step] = []
        self._foreign: set[View] = set()
        self._kept: dict[View, ResultAt] = {}
        self._last_uses: dict[int, int] = {}  # of each step's results
        self._called: Any = None
        self._numbers_returned: Any = None

    def externals(self, device: torch.device, returned: Sequence[object]) -> Externals | None:
        """Ends the trace, whose tensors were on this device, and which has computed these."""
        if not self._steps:
            return None
        for step, last in self._last_uses.items():
            self._steps[last].ends.append(step)
        views = self._views_of(returned)
        as_given = {i for i, x in enumerate(views) if x in self._foreign and not x.memory.writes}
        return Externals(self._steps, device, as_given)

    def running_model(self) -> contextlib.AbstractContextManager[None]:
        return self._seeds.active()

    def operand(self, x: Any) -> Any:
        if self._is_kept(x):
            raise UnsupportedError(f"a tensor of dtype {x.dtype}")
        return super().operand(x)

    def call(self, func: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        """Carries dynamic numbers past PyTorch, to an op and back from it."""
        if internals.is_in_vmap():
            return super().call(func, args, kwargs)
        self._called = func
        try:
            result = self.tokens.call(func, args, kwargs, plain_types(func))
            return result if self._numbers_returned is None else self._numbers_returned
        finally:
            self._called = self._numbers_returned = None

    def dispatch(self, op: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        is_called = self._called is op or self._called is op.overloadpacket
        count = len(self._steps)
        with self._seeds.paused():
            result = super().dispatch(op, args, kwargs)
        if is_called and len(self._steps) > count and any(map(is_dynamic, flat_results(result))):
            self._numbers_returned = result
            return internals.tree_map(lambda x: type_of(x)() if is_dynamic(x) else x, result)
        return result

    def _twin(self, op: Any, args: Sequence[Any]) -> Any:
        twin = super()._twin(op, args)
        if torch.Tag.inplace_view in op.tags and str(twin or op) not in aten.TABLE:
            self.steps.fail(f"{op}, which changes a tensor's layout")
        if args and self._is_kept(args[0]) and torch.Tag.inplace_view not in op.tags:
            return returning_form(op)
        return twin or returning_form(op)

    def _is_kept(self, x: object) -> bool:
        return isinstance(x, torch.Tensor) and self.view_of(x) in self._kept

    def _rehearse(self, op: Any, leaves: Sequence[Any], structure: Any) -> Rehearsal:
        if str(op) in aten.TABLE:
            return super()._rehearse(op, leaves, structure)
        if not internals.schema(op).returns:
            return Rehearsal([None] * len(leaves), None, is_certain=True)
        with contextlib.suppress(Exception):
            return self._rehearse_by(op, leaves, structure, self._repeats.rehearse)
        try:
            return self._rehearse_by(op, leaves, structure, rehearse_for_real)
        except Error:
            raise
        except Exception as error:
            raise Error(
                f"{op} runs neither on fake tensors nor on made-up values, where it raises "
                f"{type(error).__name__}: {error} ({self.steps.location})"
            ) from error

    def _build(
        self, op: Any, leaves: Sequence[Any], structure: Any, rehearsal: Rehearsal
    ) -> Sequence[Any]:
        results = None
        # A row that fails for its result's dtype does so late, when it has built its checks.
        if str(op) in aten.TABLE and not any(map(_lacks_dtype, flat_results(rehearsal.result))):
            with contextlib.suppress(UnsupportedError):
                results = super()._build(op, leaves, structure, rehearsal)
        operands = self._views_of(leaves)
        if results is None:
            results = self._fall_back(op, leaves, structure, rehearsal, operands)
        self._layouts.note(Noted(op, structure, rehearsal, operands, results))
        return results

    def _fall_back(
        self,
        op: Any,
        leaves: Sequence[Any],
        structure: Any,
        rehearsal: Rehearsal,
        operands: Sequence[View | None],
    ) -> list[Any]:
        if torch.Tag.nondeterministic_seeded in op.tags and (where := self._seeds.seeded_at):
            raise UnsupportedError(
                f"the model seeds a generator ({where}); seed it before the call"
            )
        examples = list(flat_results(rehearsal.result))
        for x in examples:
            _check_result(x)
        pairs = list(zip(operands, rehearsal.operands, strict=True))
        # An op that writes to an operand may return it.
        returnable = {id(x): view for view, x in pairs if internals.schema(op).is_mutable}
        results: list[Any] = [None if x is None else returnable.get(id(x)) for x in examples]
        new = {i: x for i, x in enumerate(examples) if x is not None and not results[i]}
        shapes = self._predictor.predict(op, leaves, structure, rehearsal, self.expected, new)

        written = _written(op, leaves, structure)
        targets = {self.view_of(x): x for x in written}
        for i, view in enumerate(targets, len(examples)):
            new[i], shapes[i] = targets[view], list(view.shape)
        number = len(self._steps)
        border, work = self._prepare(op, leaves, structure, targets, len(examples))
        values = self._receive(border, work, new, shapes)

        for i, view in enumerate(targets, len(examples)):
            store(view, values.pop(i), operands, self.examples, self.steps)
            if view in self._kept:
                self._kept[view] = ResultAt(number, i)
        for i, value in values.items():
            if not isinstance(examples[i], torch.Tensor):
                results[i] = self._number(value, _kind_of(examples[i]), op)
                continue
            results[i] = _view_of_result(op, value, examples[i], pairs)
            self._foreign.add(results[i])
            if _lacks_dtype(examples[i]):
                self._kept[results[i]] = ResultAt(number, i)
        return results

    def _prepare(
        self,
        op: Any,
        leaves: Sequence[Any],
        structure: Any,
        targets: Mapping[View, torch.Tensor],
        result_count: int,
    ) -> tuple[Border, Work]:
        reads_strides = _name(op) in _STRIDE_READERS.split()
        border = Border(self.builder, self._layouts, self._foreign, self._kept, reads_strides)

        def tensor(x: torch.Tensor) -> Pending:
            if kept := self._kept.get(self.view_of(x)):
                self._last_uses[kept.step] = len(self._steps)
            return border.tensor(self.view_of(x), x.is_cpu)

        def argument(x: Any) -> Any:
            if isinstance(x, torch.Tensor):
                view = self.view_of(x)
                return CopyAt(list(targets).index(view)) if view in targets else tensor(x)
            if isinstance(x, torch.device):
                return DeviceFor(x.type == "cpu")
            return border.number(self.operand(x))

        call = Applied(op, *internals.tree_unflatten(map(argument, leaves), structure))
        written = [tensor(x) for x in targets.values()]
        kind = next((x.device.type for x in leaves if isinstance(x, torch.Tensor)), "cpu")
        with self.running_fakes():
            casts = torch.amp.is_autocast_available(kind) and torch.is_autocast_enabled(kind)
        autocast = torch.get_autocast_dtype(kind) if casts else None
        return border, Work(call, written, result_count, autocast, str(self.steps.location))

    def _receive(
        self, border: Border, work: Work, examples: Mapping[int, Any], shapes: dict[int, Predicted]
    ) -> dict[int, Value]:
        """Builds the steps. The results, and the examples of them, go by their positions."""
        number, callee = len(self._steps), str(work.call.function)

        def outputs_of(positions: Sequence[int]) -> dict[Any, Output]:
            return {
                i: _output(ResultAt(number, i), examples[i], shapes.get(i, []))
                for i in positions
                if not _lacks_dtype(examples[i])
            }

        def add_step(step: Work | None, outputs: Mapping[Any, Output]) -> dict[Any, Value]:
            self._last_uses[number] = len(self._steps)
            self._steps.append(Step(step, [pending for pending, _, _ in outputs.values()]))
            values = self.builder.external(
                callee,
                len(self._steps) - 1,
                border.sizes if step else [],
                border.values if step else [],
                [shape for _, shape, _ in outputs.values()],
                [internals.dtype_name(dtype) for _, _, dtype in outputs.values()],
            )
            return dict(zip(outputs, values, strict=True))

        unknowns: dict[Any, Output] = {}
        for i, shape in shapes.items():
            for axis, size in enumerate(shape):
                if not isinstance(size, Size):
                    measured = Applied(torch.Tensor.size, [ResultAt(number, i), axis])
                    unknowns.setdefault(size, _output(measured, 0, []))
        late = [i for i, shape in shapes.items() if not all(isinstance(n, Size) for n in shape)]
        values = add_step(work, outputs_of([i for i in examples if i not in late]) | unknowns)

        symbols = {}
        for unknown in unknowns:
            meaning = f"a size of the result of {callee}"
            symbols[unknown] = self.builder.bind(values.pop(unknown), "", False, meaning)
            self.examples.learn(symbols[unknown], unknown.example)
        for i in late:
            shapes[i] = [size if isinstance(size, Size) else symbols[size] for size in shapes[i]]
        if handed := outputs_of(late):
            values |= add_step(None, handed)

        # A tensor that stays with PyTorch needs a value only for its shape.
        for i in examples.keys() - values.keys():
            values[i] = self.builder.expand(self.builder.constant(False, "bool"), _sizes(shapes[i]))
        return values

    def _number(self, value: Value, kind: type, op: Any) -> Any:
        if kind is complex:
            parts = (self.builder.elementwise(x, [value], "float64") for x in ("real", "imag"))
            return Complex(*(self._number(part, float, op) for part in parts))
        if kind is float:
            return self.numbers.number(Real(value, str(op)))
        size = self.builder.bind(value, "", kind is int, f"the result of {op}")
        number = self.numbers.integer(size)
        return number if kind is int else number != 0


def _name(op: Any) -> str:
    return str(op.overloadpacket).removeprefix("aten.")


def _lacks_dtype(x: object) -> bool:
    return isinstance(x, torch.Tensor) and not _native.has_dtype(internals.dtype_name(x.dtype))


def _kind_of(x: Any) -> type:
    symbolic = {torch.SymInt: int, torch.SymFloat: float, torch.SymBool: bool}
    return symbolic.get(type(x), type(x))


def _check_result(x: Any) -> None:
    if not isinstance(x, torch.Tensor):
        if x is not None and _kind_of(x) not in _NUMBER_DTYPES:
            raise UnsupportedError(f"it returns a {type(x).__name__}")
    elif x.layout is not torch.strided or x.is_nested or x.is_quantized:
        raise UnsupportedError("it returns a sparse, nested or quantized tensor")


def _written(op: Any, leaves: Sequence[Any], structure: Any) -> list[torch.Tensor]:
    given = internals.named_arguments(op, *internals.tree_unflatten(leaves, structure))
    found = flat_results([given.get(name) for name in written_names(op, given)])
    return [x for x in found if isinstance(x, torch.Tensor)]


def _sizes(shape: Predicted) -> list[Size]:
    return [size for size in shape if isinstance(size, Size)]


def _output(result: Pending, example: Any, shape: Predicted) -> Output:
    if isinstance(example, torch.Tensor):
        return result, _sizes(shape), example.dtype
    dtype = _NUMBER_DTYPES[_kind_of(example)]
    options = {"dtype": dtype, "device": DeviceFor(is_cpu=False)}
    return Applied(torch.scalar_tensor, [result], options), [], dtype


def _view_of_result(
    op: Any, value: Value, example: torch.Tensor, operands: Sequence[tuple[View | None, Any]]
) -> View:
    """`operands` has each one's view and example."""
    tensors = [(view, x) for view, x in operands if view]
    for view, x in tensors:
        if x.untyped_storage() is example.untyped_storage():
            return View.of_result(value, False, view.memory)
    follows = torch.Tag.pointwise in op.tags and all(view.is_contiguous for view, _ in tensors)
    is_contiguous = op.namespace == "aten" and (follows or not tensors) and example.is_contiguous()
    return View.of_result(value, is_contiguous or not value.shape)
