"""A tiling as the host hands it to a kernel: a C++ struct of uint32 fields."""

from abc import ABC, abstractmethod

from vtlib.hardware import whole_number
from vtlib.hardware.sizes import UINT32_MAX
from vtlib.messages import tr


class Struct(ABC):
    @property
    @abstractmethod
    def struct(self) -> str:
        """The struct's name."""

    @property
    @abstractmethod
    def fields(self) -> dict[str, int]:
        """Its fields, in order."""

    @property
    def cpp(self) -> str:
        """The struct and its initialiser, as C++."""
        members = "".join(f"    uint32_t {name};\n" for name in self.fields)
        values = ", ".join(map(str, self._values()))
        return f"struct {self.struct} {{\n{members}}};\n\n{self.struct} tiling = {{{values}}};"

    @property
    def field_lines(self) -> list[str]:
        return [f"  {name} = {value}" for name, value in self.fields.items()]

    def pack(self) -> bytes:
        """The struct's bytes, little-endian, as the host copies them to the device."""
        return b"".join(value.to_bytes(4, "little") for value in self._values())

    def _values(self) -> list[int]:
        return [
            whole_number(name, value, least=0, most=UINT32_MAX, why=tr("it is a uint32 field"))
            for name, value in self.fields.items()
        ]
