"""What is examined: a C++ operator, or a function that launches a Python kernel."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from vtlib.asc.kernel import Kernel, emulate
from vtlib.cpp.context import Tensor, Tiling
from vtlib.cpp.definition import Parameter
from vtlib.cpp.operators import Operator
from vtlib.emulator.run import Run
from vtlib.examination.cases import Case
from vtlib.hardware import Chip
from vtlib.messages import tr

LIST_LENGTH = 2  # of a dynamic input
INSTRUCTION_LIMIT = 60_000  # for one case


class Launcher:
    """`launch(*inputs, *outputs, **attributes)` gives a run, or None for a shape that it declines."""

    def __init__(self, launch: Callable[..., Run | None], names: Sequence[str], input_count: int) -> None:
        self._launch = launch
        self.name = getattr(launch, "__name__", "launch")
        self.inputs = [Parameter(name) for name in names[:input_count]]
        self.outputs = [Parameter(name) for name in names[input_count:]]
        self.rows: list[dict[str, str]] = []
        self.defaults: dict[str, Any] = {}

    def tiling(self, case: Case) -> Tiling | None:
        return None

    def keys(self, row: Mapping[str, str]) -> set[int]:
        return set()

    def launch(self, tensors: list[Any], attributes: Mapping[str, Any]) -> Run | None:
        return self._launch(*tensors, **attributes)


class CppOperator(Launcher):
    """Where it is given fewer inputs than its OpDef has, the last optional ones are absent."""

    def __init__(self, operator: Operator, input_count: int, chip: Chip) -> None:
        self._operator = operator
        self._chip = chip
        self._definition = definition = operator.tiling.definition(chip)
        self._parameters = [*definition.parameters.values()] or [
            *map(Parameter, operator.signature.parameters)
        ]
        declared = definition.inputs if definition.parameters else self._parameters[:input_count]
        optional = [parameter for parameter in declared if parameter.presence == "optional"]
        self._absent = optional[len(optional) + input_count - len(declared) :]
        self.name = operator.__name__
        self.inputs = [parameter for parameter in declared if parameter not in self._absent]
        self.outputs = self._parameters[len(declared) :]
        self.rows = [row for row in definition.rows if row]
        self.defaults = {
            each.name: each.default for each in definition.attributes if each.presence != "required"
        }
        if len(self.inputs) != input_count:
            names = ", ".join(parameter.name for parameter in declared)
            words = {"name": self.name, "names": names, "count": input_count}
            raise TypeError(
                tr("{name} has the inputs {names}, and the reference or the signature has {count}", **words)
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
        return self._operator.keys(dict(row), self._chip)

    def launch(self, tensors: list[Any], attributes: Mapping[str, Any]) -> Run:
        arguments = self._with_absent(tensors, None)
        return emulate(
            self._operator, *arguments, chip=self._chip, instruction_limit=INSTRUCTION_LIMIT, **attributes
        )

    def _with_absent(self, tensors: list[Any], absent: object) -> list[Any]:
        given = iter(tensors)
        return [absent if parameter in self._absent else next(given) for parameter in self._parameters]


def subject_of(op: Any, attributes: Mapping[str, Any], input_count: int, chip: Chip) -> Launcher:
    if isinstance(op, Operator):
        return CppOperator(op, input_count, chip)
    if isinstance(op, Kernel) or not callable(op):
        raise TypeError(
            tr(
                "examine takes an operator, or a function that launches a kernel, "
                "such as lambda x, z: vtlib.emulate(kernel, x, z, x.size)"
            )
        )
    parameters = inspect.signature(op).parameters.values()
    names = [each.name for each in parameters if each.default is each.empty and each.name not in attributes]
    return Launcher(op, names, input_count)
