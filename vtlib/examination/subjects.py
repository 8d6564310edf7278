"""What is examined: a C++ operator, or a function that launches a Python kernel."""

import inspect
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from vtlib.asc.kernel import Kernel, emulate
from vtlib.cpp import CrashError, Operator, Tiling, TilingFunction
from vtlib.cpp.context import Tensor
from vtlib.cpp.definition import Definition, Parameter
from vtlib.hardware import Chip
from vtlib.messages import tr

from .cases import Case, Signature

LIST_LENGTH = 2  # of a dynamic tensor


class Subject:
    """Where the signature or the reference has fewer inputs than the OpDef, the last optional ones are absent."""

    def __init__(
        self,
        op: Any,
        reference: Callable[..., Any],
        signature: Signature | None,
        attributes: Mapping[str, Any],
        chip: Chip,
    ) -> None:
        self._op = op
        self._chip = chip
        self._is_cpp = isinstance(op, Operator)
        self.name = getattr(op, "__name__", "launch")
        if self._is_cpp:
            definition = op.tiling.definition(chip)
            definition.attribute_values(attributes)  # a mistake in these is the caller's, and no failing case
            names = op.signature.parameters
        elif callable(op) and not isinstance(op, Kernel):
            definition = Definition()
            names = _tensor_names(op, attributes) or ()
        else:
            raise TypeError(
                tr(
                    "examine takes an operator, or a function that launches a kernel, "
                    "such as lambda x, z: vtlib.emulate(kernel, x, z, x.size)"
                )
            )
        self.rows = [row for row in definition.rows if row]
        self.defaults = {attribute.name: attribute.default for attribute in definition.attributes}
        parameters = [*definition.parameters.values()] or [*map(Parameter, names)]

        taken = _tensor_names(reference, [*attributes, *self.defaults])
        count = len(signature.inputs) if signature else len(taken) if taken is not None else None
        declared = (
            definition.inputs if definition.parameters else parameters[: -1 if count is None else count]
        )
        optional = [parameter for parameter in declared if parameter.presence == "optional"]
        absent = [] if count is None else optional[len(optional) + count - len(declared) :]
        self._absent_places = [*map(parameters.index, absent)]
        self._reference_takes_all = len(taken or ()) == len(declared)
        self.inputs = [parameter for parameter in declared if parameter not in absent]
        self.outputs = parameters[len(declared) :]
        if count not in (None, len(self.inputs)):
            raise TypeError(
                tr(
                    "{name} has the inputs {names}, and the reference or the signature has {count}",
                    name=self.name,
                    names=", ".join(parameter.name for parameter in declared),
                    count=count,
                )
            )

    def tiling(self, case: Case) -> Tiling | None:
        """None if there is none. The case itself will say why."""
        if not self._is_cpp:
            return None
        tensors = [
            [Tensor(case.shape(place), case.dtype_of(parameter.name))]
            * (LIST_LENGTH if parameter.presence == "dynamic" else 1)
            for place, parameter in enumerate(self.inputs + self.outputs)
        ]
        function: TilingFunction = self._op.tiling
        attributes = function.definition(self._chip).attribute_values(case.attributes)
        with suppress(CrashError):
            return function.tile(self._with_absent(tensors, []), attributes, self._chip)
        return None

    def keys(self, case: Case) -> set[int]:
        if not self._is_cpp:
            return set()
        row = {name: case.dtype_of(name) for name in self._op.signature.parameters}
        return set(self._op.keys(row, self._chip))

    def for_reference(self, inputs: list[Any]) -> list[Any]:
        return self._with_absent(inputs) if self._reference_takes_all else inputs

    def launch(self, tensors: list[Any], attributes: Mapping[str, Any]) -> object:
        """Its run. A function gives None for a shape that it declines."""
        if self._is_cpp:
            return emulate(self._op, *self._with_absent(tensors), chip=self._chip, **attributes)
        return self._op(*tensors, **attributes)

    def _with_absent(self, tensors: list[Any], absent: object = None) -> list[Any]:
        for place in self._absent_places:
            tensors.insert(place, absent)
        return tensors


def parameters_of(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    return {} if isinstance(function, np.ufunc) else inspect.signature(function).parameters


def _tensor_names(function: Callable[..., Any], attributes: Collection[str]) -> list[str] | None:
    """None if it takes any number."""
    if isinstance(function, np.ufunc):
        return ["x"] * function.nin
    needed = [each for each in parameters_of(function).values() if each.default is each.empty]
    if any(each.kind is each.VAR_POSITIONAL for each in needed):
        return None
    return [each.name for each in needed if each.kind < each.KEYWORD_ONLY and each.name not in attributes]
