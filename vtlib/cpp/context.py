"""One run of a tiling function: what it is handed, and what it decides."""

import struct
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from vtlib.emulator import MOST_BLOCKS, Array
from vtlib.messages import tr

from .build import Build
from .definition import Definition, Registry
from .dtypes import NUMBERS
from .errors import CrashError, DeclinedError
from .library_calls import LibraryCalls
from .template_keys import key_of
from .tiling_data import Tiling, fields_of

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
