"""An operator: a kernel with its tiling function, and the OpDef that rules its launch."""

import inspect
import warnings
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from vtlib import hardware
from vtlib.asc.kernel import Kernel
from vtlib.asc.operands import describe
from vtlib.emulator import GARBAGE, Finding, Run, Settings
from vtlib.hardware import DEFAULT_CHIP, SYSTEM_WORKSPACE_BYTES, ChipLike
from vtlib.messages import tr

from .definition import Definition, Parameter
from .dtypes import ByName, Dtypes, members
from .host import TilingFunction, tensors_in
from .kernel import CppKernel, dtypes_of, signature_of
from .packaging import packaging_findings
from .relay import written_arrays
from .tiling_data import Tiling


class Operator(Kernel):
    """It takes its inputs, its outputs, and its attributes by keyword. The tiling function decides the cores."""

    def __init__(self, kernel: CppKernel, tiling: TilingFunction, is_folder: bool = False) -> None:
        """A folder is also held to the rules of the vendor's build."""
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
        self._is_folder = is_folder
        self.__name__ = kernel.__name__

    @property
    def definition(self) -> Definition:
        return self.tiling.definition()

    @property
    def signature(self) -> inspect.Signature:  # type: ignore[override]
        return signature_of(self._parameters(self.definition))

    def keys(self, row: Dtypes, chip: ChipLike = DEFAULT_CHIP) -> set[int]:
        """The tiling keys that the kernel has a branch for, with one row of dtypes."""
        return self.kernel.keys(hardware.chip(chip), row)

    def launch(self, args: tuple[Any, ...], kwargs: ByName, settings: Settings) -> Run:
        definition = self.tiling.definition(settings.chip)
        definition.warn_unless_for(settings.chip)
        parameters = self._parameters(definition)
        bound = self.bind(signature_of(parameters, takes_keywords=True), args, kwargs)
        given = dict(zip(parameters, bound.args, strict=True))
        row = definition.row_for({name: _dtypes(parameters[name], value) for name, value in given.items()})
        # An output with an input's name is that input, and a number becomes an array.
        tensors = {name: _array(given[each.name], row.get(name)) for name, each in parameters.items()}
        shaped = [tensors_in(tensors[name], each, "") for name, each in parameters.items()]
        tiling = self.tiling.tile(shaped, definition.attribute_values(bound.kwargs), settings.chip)
        for name, each in parameters.items():
            if each.initial and settings.values:
                _initialize(each, tensors[name], tiling)
        run = self._run(definition, tensors, row, tiling, settings)
        for name, each in parameters.items():
            if name != each.name and settings.values and isinstance(given[name], np.ndarray):
                given[name][...] = tensors[name]
        if run.ok and all(0 not in each.shape for each in chain(*shaped)):
            run = replace(run, checked=(*self._unfilled(definition, run), *run.checked))
        if self._is_folder:
            run = replace(
                run,
                checked=(
                    *run.checked,
                    *packaging_findings(self.kernel, self.tiling, definition, settings.chip),
                ),
            )
        return replace(run, tiling=tiling)

    def _run(
        self,
        definition: Definition,
        tensors: ByName,
        row: Dtypes,
        tiling: Tiling,
        settings: Settings,
    ) -> Run:
        """As the runtime does. An output whose shape the kernel computes has one more parameter, for that shape."""
        shapes = [np.zeros(9 * len(definition.outputs), np.uint64)] * definition.computes_shapes
        own_bytes = tiling.workspace_bytes - SYSTEM_WORKSPACE_BYTES
        values = [*tensors.values(), *shapes, np.full(max(0, own_bytes), GARBAGE, np.uint8), tiling]
        names = [*self.kernel.signature.parameters]
        if len(names) != len(values):
            raise TypeError(
                tr(
                    "{kernel} should take {names}, as the OpDef has them, and then a workspace and a tiling",
                    kernel=repr(self.kernel),
                    names=", ".join(tensors),
                )
            )
        settings = replace(settings, cores=tiling.blocks, has_system_workspace=own_bytes >= 0)
        arguments = dict(zip(names, values, strict=True))
        return self.kernel.run(arguments, None, row | dtypes_of(tensors), settings, workspace=names[-2])

    def _unfilled(self, definition: Definition, run: Run) -> Iterator[Finding]:
        """One of several outputs may be left on purpose, as a norm's mean is in inference."""
        if not (to_store := definition.to_store):
            return
        written = written_arrays(run)
        if not written:
            words = tr(
                "no core stores anything, so the outputs hold garbage. Does the kernel call its Init and Process? "
                "Does the tiling function set each field, and call SaveToBuffer?"
            )
            yield Finding("uninitialized", "error", words)
            return
        names = self.kernel.signature.parameters
        for output, name in zip(definition.parameters.values(), names, strict=False):
            if output in to_store and output.presence == "required" and name not in written:
                words = tr("no core stores to the output {name}, so it holds garbage.", name=output.name)
                yield Finding("uninitialized", "warning", words)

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
        for array in members(value):
            output.initialize(array)


def _array(value: Any, dtype: str | None) -> Any:
    is_numbers = value is not None and not dtypes_of({"": value})
    return np.array(value, dtype, ndmin=1) if is_numbers else value


def _dtypes(parameter: Parameter, value: Any) -> set[str]:
    """Those of the arrays that are given for it, if they are what it takes."""
    is_list = parameter.presence == "dynamic"
    arrays = members(value)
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
