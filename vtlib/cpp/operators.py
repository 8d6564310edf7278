"""An operator: a kernel with its tiling function, and the OpDef that rules its launch."""

import inspect
import warnings
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from vtlib import hardware
from vtlib.asc.kernel import Kernel
from vtlib.asc.operands import describe
from vtlib.emulator import GARBAGE, Run, Settings
from vtlib.hardware import DEFAULT_CHIP, SYSTEM_WORKSPACE_BYTES, ChipLike
from vtlib.messages import tr

from .context import Tiling
from .definition import Definition, Parameter
from .host import TilingFunction, tensors_in
from .kernel import CppKernel, dtypes_of, signature_of


class Operator(Kernel):
    """It takes its inputs, its outputs, and its attributes by keyword. The tiling function decides the cores."""

    def __init__(self, kernel: CppKernel, tiling: TilingFunction) -> None:
        if not isinstance(tiling, TilingFunction):
            raise TypeError(
                tr(
                    "tiled_by takes a tiling function, as vtlib.ascendc loads it, not {value}",
                    value=describe(tiling),
                )
            )
        self.kernel = copy(kernel)
        self.kernel.host = tiling
        self.tiling = tiling
        self.__name__ = kernel.__name__

    @property
    def definition(self) -> Definition:
        return self.tiling.definition()

    @property
    def signature(self) -> inspect.Signature:  # type: ignore[override]
        return signature_of(self._parameters(self.definition))

    def keys(self, row: dict[str, str], chip: ChipLike = DEFAULT_CHIP) -> set[int]:
        """The tiling keys that the kernel has a branch for, with one row of dtypes."""
        return self.kernel.keys(hardware.chip(chip), row)

    def launch(self, args: tuple[Any, ...], kwargs: dict[str, Any], settings: Settings) -> Run:
        definition = self.tiling.definition(settings.chip)
        parameters = self._parameters(definition)
        signature = signature_of(parameters)
        attributes = dict(kwargs)
        tensors = {name: attributes.pop(name) for name in kwargs if name in signature.parameters}
        given = dict(zip(parameters, self.bind(signature, args, tensors).arguments.values(), strict=True))
        dtypes = {name: _dtypes(parameters[name], value) for name, value in given.items()}
        row = definition.row_for({name: each for name, each in dtypes.items() if each})
        for name, value in given.items():
            if not dtypes[name] and value is not None:
                given[name] = np.array(value, row.get(name), ndmin=1)
        tiling = self.tiling.tile(
            [tensors_in(value, parameters[name], "") for name, value in given.items()],
            definition.attribute_values(attributes),
            settings.chip,
        )
        for name, parameter in parameters.items():
            if parameter.initial and settings.values:
                _initialize(parameter, given[name], tiling)
        *names, workspace, tiling_name = self.kernel.signature.parameters
        # An output whose shape the kernel computes has one more parameter, for that shape.
        shapes = [np.zeros(9 * len(definition.outputs), np.uint64)] * definition.computes_shapes
        if len(names) != len(given) + len(shapes):
            raise TypeError(
                tr(
                    "{kernel} should take {names}, as the OpDef has them, and then a workspace and a tiling",
                    kernel=repr(self.kernel),
                    names=", ".join(given),
                )
            )
        arguments = dict(zip(names, [*given.values(), *shapes], strict=True))
        arguments[workspace] = np.full(
            max(0, tiling.workspace_bytes - SYSTEM_WORKSPACE_BYTES), GARBAGE, np.uint8
        )
        arguments[tiling_name] = tiling
        settings = replace(
            settings,
            cores=tiling.blocks,
            has_system_workspace=tiling.workspace_bytes >= SYSTEM_WORKSPACE_BYTES,
        )
        run = self.kernel.run(arguments, None, row | dtypes_of(given), settings, workspace)
        return replace(run, tiling=tiling)

    def _parameters(self, definition: Definition) -> dict[str, Parameter]:
        """With no OpDef, all that the kernel takes before its workspace and its tiling."""
        return definition.parameters or {
            name: Parameter(name, "") for name in list(self.kernel.signature.parameters)[:-2]
        }

    __call__ = CppKernel.__call__

    def __repr__(self) -> str:
        return tr(
            "operator {name}({parameters}), tiled by {function}",
            name=self.__name__,
            parameters=", ".join(self.signature.parameters),
            function=self.tiling.__name__,
        )


def _initialize(output: Parameter, value: Any, tiling: Tiling) -> None:
    """The vendor promises an InitValue only to a tiling function that asks for it."""
    if not tiling.needs_atomic:
        words = tr(
            "the InitValue of {name} is left out, since the tiling function does not call SetNeedAtomic(true)",
            name=output.name,
        )
        warnings.warn(words, RuntimeWarning, stacklevel=4)
    elif value is not None:
        for array in value if isinstance(value, list) else [value]:
            output.initialize(array)


def _dtypes(parameter: Parameter, value: Any) -> set[str]:
    """Those of the arrays that are given for it, if they are what it takes."""
    is_list = parameter.presence == "dynamic"
    arrays = value if is_list and isinstance(value, list) else [value]
    are_arrays = arrays and all(isinstance(array, np.ndarray) for array in arrays)
    if are_arrays and is_list == isinstance(value, list):
        return {array.dtype.name for array in arrays}
    needs_no_array = parameter.presence != "required" if value is None else parameter.is_scalar
    if needs_no_array:
        return set()
    wanted = tr("a list of arrays") if is_list else tr("an array")
    raise TypeError(
        tr("{name} takes {wanted}, not {value}", name=parameter.name, wanted=wanted, value=describe(value))
    )
