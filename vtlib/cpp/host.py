"""An operator's tiling function, run on shapes: what it is handed, and what it decides."""

import struct
from collections.abc import Mapping, Sequence
from functools import lru_cache
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from vtlib import hardware
from vtlib.asc.operands import describe
from vtlib.emulator import MOST_BLOCKS, Array
from vtlib.hardware import DEFAULT_CHIP, Chip, ChipLike, DTypeLike, whole_number
from vtlib.messages import tr

from .build import Build, built
from .definition import Definition, Parameter, Registry
from .dtypes import NUMBERS, numpy_name
from .errors import CrashError, DeclinedError
from .library_calls import LibraryCalls
from .sources import ANY_CHIP, Sources, Variants
from .tiling_data import Tiling, fields_of, key_of

_GRAPH_FAILED = 2**32 - 1
_MOST_RANK = 25  # of a gert::Shape


class Tensor(NamedTuple):
    shape: tuple[int, ...]
    dtype: str
    array: Array | None = None


class Context(LibraryCalls):
    """Answers include/vt/context.h. With no tensors, it stops once the operator has described itself."""

    def __init__(
        self,
        build: Build,
        who: str,
        operator: str,
        tensors: Sequence[list[Tensor]] = (),
        attributes: Sequence[Any] = (),
    ) -> None:
        super().__init__(build, who)
        self.registry = Registry(build.chip)
        self.define = self.registry.note
        self.definition = Definition()
        self._operator = operator
        self._tensors = tensors
        self._attributes = attributes
        self._handed: list[Tensor] = []
        self._wrong_blocks = tr("{name} never calls context->SetBlockDim.", name=who)

    def tiling(self) -> Tiling:
        self.run()
        if self._status:
            status = "GRAPH_FAILED" if self._status == _GRAPH_FAILED else self._status
            failed = tr("{name} returned {status}, not GRAPH_SUCCESS", name=self.who, status=status)
            raise DeclinedError(f"{failed}\n{self.printed}".strip())
        print(self.printed, end="")
        if not 1 <= self._tiling.blocks <= MOST_BLOCKS:
            raise CrashError(self._wrong_blocks)
        return self._tiling

    def start(self, function: int) -> None:
        """The OpDef is the one that is named, or the one that has this function, or the only one."""
        known = list(self.registry.definitions.values())
        owners = [
            each for each in known if self._operator == each.name or function == each.functions.get("Tiling")
        ]
        if owners or len(known) == 1:
            self.definition = (owners or known)[0]
        if function:
            self.definition.functions["Tiling"] = function
        count = len(self.definition.inputs) if self.definition.parameters else len(self._tensors) - 1
        inputs = self._tensors[:count]
        self._lists: Mapping[str, Sequence[Any]] = {
            "inputs": inputs,
            "given": [[tensor] for tensors in inputs for tensor in tensors],
            "outputs": [[tensor] for tensors in self._tensors[count:] for tensor in tensors],
            "attributes": self._attributes,
        }
        self.is_done = not self._tensors

    def function(self, role: str) -> int:
        return self.definition.functions.get(role, 0)

    def operator_name(self) -> bytes:
        return f"{self.definition.name}\0".encode()

    def length(self, what: str, index: int | None = None) -> int:
        return len(self._lists[what] if index is None else self._lists[what][index])

    def tensor(self, what: str, index: int, within: int) -> bytes:
        try:
            tensor = self._lists[what][index][within]
        except IndexError:
            return b""
        self._handed.append(tensor)
        sides = [*tensor.shape, *[0] * _MOST_RANK][:_MOST_RANK]
        return struct.pack(
            f"{3 + _MOST_RANK}q", len(self._handed) - 1, NUMBERS[tensor.dtype], len(tensor.shape), *sides
        )

    def values(self, number: int) -> bytes:
        if (array := self._handed[number].array) is None:
            raise CrashError(
                self.said(
                    "{who} reads a tensor's values {where}. Give that tensor as an array. "
                    "The host has its values only if the OpDef says .ValueDepend(REQUIRED) of it."
                )
            )
        return array.tobytes()

    def attribute(self, index: int, wanted: str) -> bytes:
        if index >= len(self._attributes):
            return b""
        value = self._attributes[index]
        if isinstance(value, str):
            return f"{value}\0".encode()
        if isinstance(value, list):
            return struct.pack("Q", len(value)) + b"".join(map(_packed, value))
        if wanted == "float32" and not self.definition.parameters:  # with no OpDef, it is what it is read as
            value = float(value)
        return _packed(value).ljust(8, b"\0")

    def template_key(self, *choices: int) -> int:
        return key_of(choices, self.site.unit)

    def set_blocks(self, count: int) -> None:
        """Only the last count matters, so the complaint waits."""
        self._wrong_blocks = self.said(
            "{who} asks for {count} blocks {where}, and the chip takes 1 to {most}. "
            "Round the number of cores up, and keep it above 0.",
            count=count,
            most=MOST_BLOCKS,
        )

    def tiled(
        self, status: int, blocks: int, key: int, workspace_bytes: int, needs_atomic: bool, data: list[int]
    ) -> None:
        self._status = status
        fields = fields_of(self.struct_name, self.build.units, bytes(data))
        name = self.struct_name.rpartition("::")[2]
        self._tiling = Tiling(blocks, key, bytes(data), workspace_bytes, name, fields, needs_atomic)
        self.is_done = True


def _packed(number: float) -> bytes:
    return struct.pack("f" if isinstance(number, float) else "q", number)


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
