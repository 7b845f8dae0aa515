"""`argand.explain`: which sizes of a model's arguments can be dynamic, and how far."""

import functools
import logging
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch

from argand.capture import Survey, effects, positional_arguments, survey_model
from argand.capture.proposal import Proposal
from argand.capture.report import Wording
from argand.errors import Error

Export = Callable[[Any], str | None]
"""Tries `dynamic_shapes`, and gives export's complaint if it has one."""


class Report:
    """Which sizes can be dynamic. `str` gives it for people to read."""

    def __init__(self, survey: Survey, export: Export) -> None:
        wording = Wording(survey.findings)
        self._proposal = Proposal(survey.findings, survey.arguments)
        self._export = export
        self._text = wording.text(self._proposal.unexpressed, survey.doubts)
        self.specialized: dict[str, int] = wording.specialized
        """The sizes that cannot be dynamic, by names such as `x.size(1)`."""
        self.constraints: list[str] = wording.constraints
        """What the other sizes must satisfy, as Python expressions over the arguments."""

    @functools.cached_property
    def code(self) -> str:
        """Source that imports what it needs and assigns `dynamic_shapes`.

        `torch.export` refuses a named `Dim` if it has a guard of its own on it, or cannot prove one
        of the model's. So the first use tries it, and each `Dim` that it refuses becomes AUTO.
        """
        dims = self._proposal.dims
        unnamed: set[str] = set()
        hint = "DYNAMIC"
        while complaint := self._export(_evaluate(code := self._proposal.code(unnamed, hint))):
            words = re.findall(r"\w+", complaint.partition("\n")[0])
            if blamed := {name for name in dims if dims[name] in words} - unnamed:
                unnamed |= blamed
            elif hint != "AUTO":
                hint = "AUTO"
            elif unnamed != dims.keys():
                unnamed = set(dims)
            else:  # The marks are not what export objects to.
                return self._proposal.code()
        return code

    @functools.cached_property
    def dynamic_shapes(self) -> dict[str, Any]:
        """What `code` assigns, for `argand.compile` or `torch.export.export`."""
        return _evaluate(self.code)

    def __repr__(self) -> str:
        return self._text


def explain(
    model: Callable[..., Any],
    example_inputs: Sequence[object] | torch.Tensor = (),
    *,
    example_kwargs: Mapping[str, object] | None = None,
) -> Report:
    """Finds the sizes at which a model runs and takes the example's path.

    The model may use ops that Argand cannot compile, and may write to its arguments and buffers.

    Args:
        model: A function or a module.
        example_inputs: The positional arguments of one call. Tensors' values are not read.
        example_kwargs: The keyword arguments of the same call.
    """
    if not callable(model) or isinstance(model, torch.export.ExportedProgram):
        raise Error(f"the model must be a function or a module, not {type(model).__name__}")
    args, kwargs = positional_arguments(example_inputs), dict(example_kwargs or {})
    survey = survey_model(model, args, kwargs)
    return Report(survey, functools.partial(_try_export, model, args, kwargs))


def _evaluate(code: str) -> dict[str, Any]:
    scope: dict[str, Any] = {}
    exec(code, scope)
    dynamic_shapes: dict[str, Any] = scope["dynamic_shapes"]
    return dynamic_shapes


def _try_export(
    model: Any, args: tuple[object, ...], kwargs: dict[str, object], dynamic_shapes: Any
) -> str | None:
    module = model
    if not isinstance(model, torch.nn.Module):
        module = torch.nn.Module()
        module.forward = model
    disabled = logging.root.manager.disable
    logging.disable()  # A refusal is logged at length.
    try:
        with warnings.catch_warnings(action="ignore"), effects.keep_state(model):
            torch.export.export(module, args, kwargs, dynamic_shapes=dynamic_shapes, strict=False)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    finally:
        logging.disable(disabled)
    return None
