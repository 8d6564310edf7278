"""An operator's tiling function, run on shapes."""

import struct
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from vtlib import hardware
from vtlib.asc.operands import describe
from vtlib.cpp.build import Build, Variants, built
from vtlib.cpp.definition import Definition, Parameter, Registry
from vtlib.cpp.dtypes import NUMBERS, numpy_name
from vtlib.cpp.entries import find_entry
from vtlib.cpp.errors import CrashError
from vtlib.cpp.server import Server
from vtlib.cpp.sources import Sources
from vtlib.cpp.structs import fields_of
from vtlib.emulator.memory import Array
from vtlib.emulator.settings import MOST_BLOCKS
from vtlib.hardware import DEFAULT_CHIP, Chip, ChipLike, DTypeLike, whole_number
from vtlib.messages import tr

_MOST_RANK = 25  # of a gert::Shape
_GRAPH_FAILED = 2**32 - 1


@dataclass(frozen=True)
class Tiling:
    """All that a tiling function decides. `fields` is `data` by name, where the struct is plain enough to read."""

    blocks: int
    key: int
    data: bytes
    workspace_bytes: int = 0
    struct: str = ""
    fields: dict[str, Any] = field(default_factory=dict, hash=False)
    template_arguments: tuple[int, ...] = ()

    def pack(self) -> bytes:
        return self.data

    def __repr__(self) -> str:
        head = tr(
            "blocks: {blocks}, key: {key}, workspace: {workspace} B",
            blocks=self.blocks,
            key=self.key,
            workspace=self.workspace_bytes,
        )
        members = ", ".join(f".{name} = {value}" for name, value in self.fields.items())
        return f"{head}\n{self.struct}{{{members or self.data.hex(' ', -4)}}}"


class Tensor(NamedTuple):
    shape: tuple[int, ...]
    dtype: str
    array: Array | None = None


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
        self.build(hardware.chip())

    def build(self, chip: Chip) -> Build:
        units = [each.unit(chip) for each in self.sources]
        function = find_entry(self.sources[0], self._function, chip).qualified if self._function else ""
        return built([Variants(unit, unit) for unit in units], chip, f"vt::call_tiling({function})")

    def definition(self, chip: ChipLike = DEFAULT_CHIP) -> Definition:
        """Its operator's OpDef, which is empty if it has none."""
        return _Host(self, hardware.chip(chip)).started().definition

    def definitions(self) -> dict[str, Definition]:
        return _Host(self, hardware.chip()).started().registry.definitions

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
            names = ", ".join(definition.parameters)
            raise TypeError(
                tr(
                    "{name} takes one tensor for all, or one for each of: {names}",
                    name=self.__name__,
                    names=names,
                )
            )
        given = [tensors_in(value, each, dtype) for value, each in zip(tensors, parameters, strict=True)]
        return self.tile(given, definition.attribute_values(attributes), hardware.chip(chip))

    def tile(self, tensors: Sequence[list[Tensor]], attributes: Sequence[Any], chip: Chip) -> Tiling:
        host = _Host(self, chip, tensors, attributes)
        host.run()
        if host.status:
            status = "GRAPH_FAILED" if host.status == _GRAPH_FAILED else host.status
            failed = tr("{name} returned {status}, not GRAPH_SUCCESS", name=self.__name__, status=status)
            raise CrashError(f"{failed}\n{host.printed}".strip())
        print(host.printed, end="")
        if not host.tiling:
            raise CrashError(
                tr("{name} ended its process. A tiling function ends with return.", name=self.__name__)
            )
        if not 1 <= host.tiling.blocks <= MOST_BLOCKS:
            raise CrashError(
                tr(
                    "{name} asks for {blocks} blocks, and the chip takes 1 to {most}. Call context->SetBlockDim.",
                    name=self.__name__,
                    blocks=host.tiling.blocks,
                    most=MOST_BLOCKS,
                )
            )
        return host.tiling

    def __repr__(self) -> str:
        return tr("tiling function {name}", name=self._function or self._operator)


def tensors_in(value: Any, parameter: Parameter, dtype: DTypeLike) -> list[Tensor]:
    """None for an absent one, and several for a list."""
    if value is None and parameter.presence != "required":
        return []
    if isinstance(value, np.ndarray):
        return [Tensor(value.shape, numpy_name(value.dtype), value)]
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


class _Host(Server):
    """Answers include/vt/context.h. With no tensors, it stops once the operator has described itself."""

    def __init__(
        self,
        function: TilingFunction,
        chip: Chip,
        tensors: Sequence[list[Tensor]] = (),
        attributes: Sequence[Any] = (),
    ) -> None:
        super().__init__(function.build(chip), function.__name__)
        self.registry = Registry(chip)
        self.define = self.registry.note
        self.definition = Definition()
        self.status = 0
        self.tiling: Tiling | None = None
        self._operator = function._operator
        self._tensors = tensors
        self._attributes = attributes
        self._handed: list[Tensor] = []
        self._struct = ""
        self._choices: dict[int, tuple[int, ...]] = {}

    def started(self) -> "_Host":
        self.run()
        return self

    def start(self, function: int) -> None:
        known = self.registry.definitions
        owners = [each for each in known.values() if each.functions.get("Tiling") == function]
        self.definition = known.get(self._operator) or next(
            iter(owners or known.values() if len(known) == 1 else owners), Definition()
        )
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
                tr(
                    "{who} reads a tensor's values {where}. Give that tensor as an array.",
                    who=self.who,
                    where=self.where,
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
        return _packed(
            float(value) if wanted == "float32" and not self.definition.parameters else value
        ).ljust(8, b"\0")

    def name_struct(self, name: str) -> None:
        self._struct = name

    def template_key(self, *choices: int) -> int:
        key = zlib.crc32(repr(choices).encode()) >> 1
        self._choices[key] = choices
        return key

    def tiled(self, status: int, blocks: int, key: int, workspace_bytes: int, data: list[int]) -> None:
        self.status = status
        fields = fields_of(self._struct, self.build.units, bytes(data))
        name = self._struct.rpartition("::")[2]
        self.tiling = Tiling(
            blocks, key, bytes(data), workspace_bytes, name, fields, self._choices.get(key, ())
        )
        self.is_done = True


def _packed(number: float) -> bytes:
    return struct.pack("f" if isinstance(number, float) else "q", number)
