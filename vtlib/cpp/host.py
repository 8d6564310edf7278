"""An operator's tiling function, called on shapes."""

from collections.abc import Sequence
from functools import lru_cache
from numbers import Integral
from typing import Any

import numpy as np

from vtlib import hardware
from vtlib.asc.operands import describe
from vtlib.hardware import DEFAULT_CHIP, Chip, ChipLike, DTypeLike, whole_number
from vtlib.messages import tr

from .build import Build, built
from .context import Context, Tensor
from .definition import Definition, Parameter
from .dtypes import numpy_name
from .sources import ANY_CHIP, Sources, Variants
from .tiling_data import Tiling


class TilingFunction:
    """Call it with the operator's tensors, inputs first: arrays, or shapes and a `dtype`. One stands for all.

    Other keywords are the operator's attributes. The function is `name`, in the first of the sources; or else the one
    that `operator` registers.
    """

    def __init__(self, sources: Sequence[Sources], name: str = "", operator: str = "") -> None:
        self.sources = sources
        self._function = name
        self._operator = operator
        self.__name__ = name or tr("the tiling function of {name}", name=operator)
        self.build(ANY_CHIP)

    def build(self, chip: Chip) -> Build:
        units = [each.unit(chip) for each in self.sources]
        function = self.sources[0].entry(self._function, chip).qualified if self._function else ""
        return built(tuple(map(Variants, units, units)), chip, f"vt::call_tiling({function})")

    def described(self, chip: ChipLike = DEFAULT_CHIP) -> Context:
        return _described(self.build(hardware.chip(chip)), self.__name__, self._operator)

    def definition(self, chip: ChipLike = DEFAULT_CHIP) -> Definition:
        """Its operator's OpDef, which is empty if it has none."""
        return self.described(chip).definition

    def __call__(
        self,
        *tensors: Any,
        dtype: DTypeLike | int = "float16",
        chip: ChipLike = DEFAULT_CHIP,
        **attributes: object,
    ) -> Tiling:
        if isinstance(dtype, int):  # an attribute of that name, which holds a ge::DataType
            attributes["dtype"] = dtype
            dtype = "float16"
        definition = self.definition(chip)
        parameters = list(definition.parameters.values()) or [Parameter("")] * max(len(tensors), 2)
        if len(tensors) == 1:
            tensors *= len(parameters)
        if len(tensors) != len(parameters):
            raise TypeError(
                tr(
                    "{name} takes one tensor for all, or one for each of: {names}",
                    name=self.__name__,
                    names=", ".join(definition.parameters),
                )
            )
        given = [tensors_in(value, each, dtype) for value, each in zip(tensors, parameters, strict=True)]
        return self.tile(given, definition.attribute_values(attributes), hardware.chip(chip))

    def tile(self, tensors: Sequence[list[Tensor]], attributes: Sequence[Any], chip: Chip) -> Tiling:
        return Context(self.build(chip), self.__name__, self._operator, tensors, attributes).tiling()

    def __repr__(self) -> str:
        return tr("tiling function {name}", name=self._function or self._operator)


@lru_cache(maxsize=16)
def _described(build: Build, name: str, operator: str) -> Context:
    """The host, once it has told of its operators. That takes a process, so it is done once for each build."""
    context = Context(build, name, operator)
    context.run()
    return context


def tensors_in(value: Any, parameter: Parameter, dtype: DTypeLike) -> list[Tensor]:
    """None for an absent one, and several for a list."""
    if value is None and parameter.presence != "required":
        return []
    if isinstance(value, np.ndarray):
        return [Tensor(value.shape, numpy_name(value.dtype), value if parameter.is_on_host else None)]
    if isinstance(value, list) and parameter.presence == "dynamic":
        return [tensor for each in value for tensor in tensors_in(each, Parameter(""), dtype)]
    if not isinstance(value, Integral | tuple | list):
        raise TypeError(
            tr(
                "a tiling function takes arrays or shapes, such as (8, 2048), not {value}",
                value=describe(value),
            )
        )
    sides = [value] if isinstance(value, Integral) else value
    return [Tensor(tuple(whole_number("shape", side, least=0) for side in sides), numpy_name(dtype))]
