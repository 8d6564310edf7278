"""What is examined: a C++ operator, or a function that launches a Python kernel."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from vtlib.asc.kernel import Kernel, emulate
from vtlib.cpp.context import Tensor, Tiling
from vtlib.cpp.definition import Parameter
from vtlib.cpp.operators import Operator
from vtlib.emulator.run import Run
from vtlib.examination.cases import Case, Signature
from vtlib.hardware import Chip
from vtlib.messages import tr

LIST_LENGTH = 2  # of a dynamic input
INSTRUCTION_LIMIT = 60_000  # for one case


class Launcher:
    """`launch(*inputs, *outputs, **attributes)` gives a run, or None for a shape that it declines."""

    def __init__(
        self, launch: Callable[..., Run | None], input_count: int | None, attributes: Collection[str]
    ) -> None:
        tensors = [*map(Parameter, _tensor_names(launch, attributes) or ())]
        self._launch = launch
        self.name = getattr(launch, "__name__", "launch")
        self.inputs = tensors[: -1 if input_count is None else input_count]
        self.outputs = tensors[len(self.inputs) :]
        self.rows: list[dict[str, str]] = []
        self.defaults: dict[str, Any] = {}

    def tiling(self, case: Case) -> Tiling | None:
        return None

    def keys(self, row: Mapping[str, str]) -> set[int]:
        return set()

    def for_reference(self, inputs: Sequence[Any]) -> Sequence[Any]:
        return inputs

    def launch(self, tensors: list[Any], attributes: Mapping[str, Any]) -> Run | None:
        return self._launch(*tensors, **attributes)


class CppOperator(Launcher):
    """Where it is given fewer inputs than its OpDef has, the last optional ones are absent."""

    def __init__(
        self, operator: Operator, input_count: int | None, reference_count: int | None, chip: Chip
    ) -> None:
        self._operator = operator
        self._chip = chip
        self._definition = definition = operator.tiling.definition(chip)
        self._parameters = [*definition.parameters.values()] or [
            *map(Parameter, operator.signature.parameters)
        ]
        declared = definition.inputs if definition.parameters else self._parameters[: input_count or -1]
        count = len(declared) if input_count is None else input_count
        optional = [parameter for parameter in declared if parameter.presence == "optional"]
        self._absent = optional[len(optional) + count - len(declared) :]
        self._reference_takes_all = reference_count == len(declared)
        self.name = operator.__name__
        self.inputs = [parameter for parameter in declared if parameter not in self._absent]
        self.outputs = self._parameters[len(declared) :]
        self.rows = [row for row in definition.rows if row]
        self.defaults = {
            each.name: each.default for each in definition.attributes if each.presence != "required"
        }
        if len(self.inputs) != count:
            facts = {"name": self.name, "names": ", ".join(parameter.name for parameter in declared)}
            raise TypeError(
                tr(
                    "{name} has the inputs {names}, and the reference or the signature has {count}",
                    count=count,
                    **facts,
                )
            )

    def tiling(self, case: Case) -> Tiling:
        tensors = [
            [Tensor(case.shape(place, is_output), case.dtypes.get(parameter.name, case.dtype))]
            * (LIST_LENGTH if parameter.presence == "dynamic" else 1)
            for is_output, parameters in ((False, self.inputs), (True, self.outputs))
            for place, parameter in enumerate(parameters)
        ]
        attributes = self._definition.attribute_values(case.attributes)
        return self._operator.tiling.tile(self._with_absent(tensors, []), attributes, self._chip)

    def keys(self, row: Mapping[str, str]) -> set[int]:
        if "" in row:  # with no OpDef, all tensors have one dtype
            row = dict.fromkeys(self._operator.signature.parameters, row[""])
        return self._operator.keys(dict(row), self._chip)

    def for_reference(self, inputs: Sequence[Any]) -> Sequence[Any]:
        return self._with_absent([*inputs], None) if self._reference_takes_all else inputs

    def launch(self, tensors: list[Any], attributes: Mapping[str, Any]) -> Run:
        arguments = self._with_absent(tensors, None)
        return emulate(
            self._operator, *arguments, chip=self._chip, instruction_limit=INSTRUCTION_LIMIT, **attributes
        )

    def _with_absent(self, tensors: list[Any], absent: object) -> list[Any]:
        for parameter in self._absent:
            tensors.insert(self._parameters.index(parameter), absent)
        return tensors


def subject_of(
    op: Any, reference: Callable[..., Any], form: Signature | None, attributes: Mapping[str, Any], chip: Chip
) -> Launcher:
    is_cpp = isinstance(op, Operator)
    if not is_cpp and (isinstance(op, Kernel) or not callable(op)):
        raise TypeError(
            tr(
                "examine takes an operator, or a function that launches a kernel, "
                "such as lambda x, z: vtlib.emulate(kernel, x, z, x.size)"
            )
        )
    names = [*attributes]
    if is_cpp:
        definition = op.tiling.definition(chip)
        definition.attribute_values(attributes)  # a mistake in these is the caller's, and no failing case
        names += (attribute.name for attribute in definition.attributes)
    taken = _tensor_names(reference, names)
    reference_count = None if taken is None else len(taken)
    count = len(form.inputs) if form else reference_count
    return CppOperator(op, count, reference_count, chip) if is_cpp else Launcher(op, count, names)


def parameters_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    if isinstance(function, np.ufunc):
        return [
            inspect.Parameter(f"x{place}", inspect.Parameter.POSITIONAL_ONLY) for place in range(function.nin)
        ]
    return [*inspect.signature(function).parameters.values()]


def _tensor_names(function: Callable[..., Any], attributes: Collection[str]) -> list[str] | None:
    """None if it takes any number."""
    needed = [
        each for each in parameters_of(function) if each.default is each.empty and each.name not in attributes
    ]
    if any(each.kind is each.VAR_POSITIONAL for each in needed):
        return None
    return [each.name for each in needed if each.kind < each.KEYWORD_ONLY]
