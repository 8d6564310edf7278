"""What is examined: a C++ operator, or a function that launches a Python kernel."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sized
from contextlib import suppress
from typing import Any

import numpy as np

from vtlib.asc.kernel import Kernel, emulate
from vtlib.cpp import CrashError, Operator, Tiling
from vtlib.cpp.context import Tensor
from vtlib.cpp.definition import Definition, Parameter
from vtlib.hardware import Chip
from vtlib.messages import tr

from .cases import Case, Signature

Function = Callable[..., Any]

LIST_LENGTH = 2  # of a dynamic tensor


class Subject:
    """Where the signature or the reference has fewer inputs than the OpDef, the last optional ones are absent."""

    def __init__(
        self,
        op: Any,
        reference: Function,
        signature: Signature | None,
        attributes: Mapping[str, Any],
        chip: Chip,
    ) -> None:
        self._op = op
        self._chip = chip
        self._is_cpp = isinstance(op, Operator)
        self.name = getattr(op, "__name__", "launch")
        self._definition = _definition_of(op, attributes, chip)
        self.rows = [*filter(None, self._definition.rows)]
        self.defaults = {attribute.name: attribute.default for attribute in self._definition.attributes}
        taken = _tensor_names(reference, [*attributes, *self.defaults])
        given = signature.inputs if signature else taken
        self._declared, self._results = self._inputs_and_outputs(attributes, given)
        self.inputs = self._declared if given is None else self._present(len(given))
        self.outputs = self._results or self.inputs[:1]  # an OpDef with none works in place
        self._reference_takes_all = len(taken or ()) == len(self._declared)

    def _inputs_and_outputs(
        self, attributes: Collection[str], given: Sized | None
    ) -> tuple[list[Parameter], list[Parameter]]:
        """With no OpDef, what follows the inputs that are given is the outputs."""
        if self._definition.parameters:
            return self._definition.inputs, self._definition.outputs
        names = self._op.signature.parameters if self._is_cpp else _tensor_names(self._op, attributes) or ()
        parameters = [*map(Parameter, names)]
        count = -1 if given is None else len(given)
        return parameters[:count], parameters[count:]

    def _present(self, count: int) -> list[Parameter]:
        optional = [parameter for parameter in self._declared if parameter.presence == "optional"]
        absent = optional[len(optional) + count - len(self._declared) :]
        present = [parameter for parameter in self._declared if parameter not in absent]
        if len(present) != count:
            raise TypeError(
                tr(
                    "{name} has the inputs {names}, and the reference or the signature has {count}",
                    name=self.name,
                    names=", ".join(parameter.name for parameter in self._declared),
                    count=count,
                )
            )
        return present

    def tiling(self, case: Case) -> Tiling | None:
        """None if there is none. The case itself will say why."""
        if not self._is_cpp:
            return None
        tensors = [
            [Tensor(case.shape(place), case.dtype_of(parameter.name))]
            * (LIST_LENGTH if parameter.presence == "dynamic" else 1)
            for place, parameter in enumerate(self.inputs + self.outputs)
        ]
        attributes = self._definition.attribute_values(case.attributes)
        with suppress(CrashError):
            return self._op.tiling.tile(self._with_absent(tensors, []), attributes, self._chip)  # type: ignore[no-any-return]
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
        tensors = self._with_absent(tensors)
        if self._is_cpp:
            return emulate(self._op, *tensors, chip=self._chip, **attributes)
        return self._op(*tensors, **attributes)

    def _with_absent(self, tensors: list[Any], absent: object = None) -> list[Any]:
        """The inputs and any outputs, as the operator takes them."""
        given = iter(tensors)
        inputs = [next(given) if parameter in self.inputs else absent for parameter in self._declared]
        return [*inputs, *given] if self._results else inputs


def _definition_of(op: Any, attributes: Mapping[str, Any], chip: Chip) -> Definition:
    if isinstance(op, Operator):
        definition = op.tiling.definition(chip)
        definition.attribute_values(attributes)  # a mistake in these is the caller's, and no failing case
        return definition
    if callable(op) and not isinstance(op, Kernel):
        return Definition()
    raise TypeError(
        tr(
            "examine takes an operator, or a function that launches a kernel, "
            "such as lambda x, z: vtlib.emulate(kernel, x, z, x.size)"
        )
    )


def parameters_of(function: Function) -> Mapping[str, inspect.Parameter]:
    return {} if isinstance(function, np.ufunc) else inspect.signature(function).parameters


def _tensor_names(function: Function, attributes: Collection[str]) -> list[str] | None:
    """None if it takes any number."""
    if isinstance(function, np.ufunc):
        return ["x"] * function.nin
    needed = [each for each in parameters_of(function).values() if each.default is each.empty]
    if any(each.kind is each.VAR_POSITIONAL for each in needed):
        return None
    return [each.name for each in needed if each.kind < each.KEYWORD_ONLY and each.name not in attributes]
