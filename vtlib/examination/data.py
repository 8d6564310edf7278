"""A case's inputs, and what the reference expects of its outputs."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from vtlib.emulator import Array
from vtlib.messages import tr

from .cases import Case
from .outputs import Expected
from .subjects import LIST_LENGTH, Function, Subject, parameters_of

# rtol and atol, as in the vendor's test kit (hicann/ops-test-kit, docs/Precision_Comparison.md)
_TOLERANCES = {"float16": (2**-9, 2**-9), "bfloat16": (2**-6, 2**-6), "float32": (2**-10, 2**-16)}
_TOLERANCES["complex64"] = _TOLERANCES["float32"]
VALUES = (-4, 4)
_GRID = 512  # values between those. On a grid, long sums of floats are exact in any order


@dataclass(frozen=True)
class Data:
    subject: Subject
    reference: Function
    maker: Function | None
    values: Mapping[str, tuple[float, float]]  # by input, and "" for all
    rtol: float | None
    atol: float | None
    seed: int

    def inputs(self, case: Case) -> list[Any]:
        rng = np.random.default_rng([self.seed, *case.sizes.values()])
        if self.maker:
            return _several(self.maker(rng, np.dtype(case.dtype), **case.sizes), len(self.subject.inputs))
        inputs: list[Any] = []
        for place, parameter in enumerate(self.subject.inputs):
            shape = (1,) if parameter.is_scalar and not case.signature else case.shape(place)
            dtype = np.dtype(case.dtype_of(parameter.name))
            span = self.values.get(parameter.name, self.values.get("", VALUES))
            make = partial(_random, rng, shape, dtype, *span)
            inputs.append([make() for _ in range(LIST_LENGTH)] if parameter.presence == "dynamic" else make())
        return inputs

    def expected(self, case: Case, inputs: list[Any]) -> dict[str, Any]:
        """By each output's name, an `Expected` or a list of them."""
        outputs = self.subject.outputs
        settings = {**self.subject.defaults, **case.attributes}
        attributes = {name: settings[name] for name in parameters_of(self.reference) if name in settings}
        with np.errstate(all="ignore"):
            try:
                given = self.reference(*self.subject.for_reference(deepcopy(inputs)), **attributes)
            except Exception as error:
                error.add_note(
                    tr(
                        'The reference was given {case}. For other shapes, give a signature, such as "(m,n)->(m)".',
                        case=case,
                    )
                )
                raise
            results = _several(given, len(outputs))
            if len(results) != len(outputs):
                raise TypeError(
                    tr(
                        "{name} has the outputs {names}, and the reference gives {count}",
                        name=self.subject.name,
                        names=", ".join(each.name for each in outputs),
                        count=len(results),
                    )
                )
            return {
                output.name: mapped(partial(self._held_to, case, place), results[place])
                for place, output in enumerate(outputs)
            }

    def _held_to(self, case: Case, place: int, result: Any) -> Expected:
        array = np.asarray(result)
        shape = case.shape(len(self.subject.inputs) + place)
        if case.signature and array.size == np.prod(shape):
            array = array.reshape(shape)
        elif array.dtype == object or (array.shape != shape and not case.signature and not self.maker):
            raise ValueError(
                tr(
                    "for inputs of the shape {shape}, the reference gives {given}. Pass a signature",
                    shape=shape,
                    given=array.shape,
                )
            )
        dtype = case.dtypes.get(self.subject.outputs[place].name) or _dtype_of_result(array, case.dtype)
        rtol, atol = _TOLERANCES.get(dtype, (0, 0))
        rtol = rtol if self.rtol is None else self.rtol
        atol = atol if self.atol is None else self.atol
        return Expected(array.astype(dtype, order="C"), rtol, atol)


def mapped(function: Callable[[Any], Any], tensor: Any) -> Any:
    """A dynamic tensor is a list."""
    return [*map(function, tensor)] if isinstance(tensor, list) else function(tensor)


def _several(result: Any, count: int) -> list[Any]:
    return [*result] if isinstance(result, tuple) or (count > 1 and isinstance(result, list)) else [result]


def _dtype_of_result(array: Array, of_inputs: str) -> str:
    """With no OpDef it is the inputs', unless the reference gives another kind of number."""
    is_alike = array.dtype != bool and ("float" in array.dtype.name) == ("float" in of_inputs)
    return of_inputs if is_alike else str(array.dtype.name).replace("float64", "float32")


def _random(
    rng: np.random.Generator, shape: tuple[int, ...], dtype: np.dtype[Any], low: float, high: float
) -> Array:
    if dtype.kind in "iub":
        least = max(int(low), 0) if dtype.kind != "i" else int(low)
        return np.asarray(
            rng.integers(least, 1 if dtype.kind == "b" else int(high), shape, endpoint=True), dtype
        )
    grid = np.linspace(low, high, 2 * _GRID + 1)[1::2]
    if dtype.kind == "c":
        grid = grid + 1j * rng.permutation(grid)
    return np.asarray(rng.choice(grid.astype(dtype), shape))
