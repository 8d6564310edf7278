"""A tiling as the host hands it to a kernel: a C++ struct of uint32 fields."""

from vtlib.hardware import UINT32_MAX, whole_number
from vtlib.messages import tr

MOST_LISTED = 1_000_000  # of a plan's spans, or of a pipeline's tiles


class Struct:
    @property
    def struct(self) -> str:
        """The struct's name."""
        raise NotImplementedError

    @property
    def fields(self) -> dict[str, int]:
        """Its fields, in order."""
        raise NotImplementedError

    @property
    def field_lines(self) -> list[str]:
        return [f"  {name} = {value}" for name, value in self.fields.items()]

    @property
    def cpp(self) -> str:
        """The struct and its initialiser, as C++."""
        members = "".join(f"    uint32_t {name};\n" for name in self.fields)
        values = ", ".join(map(str, self._values()))
        return f"struct {self.struct} {{\n{members}}};\n\n{self.struct} tiling = {{{values}}};"

    def pack(self) -> bytes:
        """The struct's bytes, little-endian, as the host copies them to the device."""
        return b"".join(value.to_bytes(4, "little") for value in self._values())

    def _values(self) -> list[int]:
        why = tr("it is a uint32 field")
        return [whole_number(*field, least=0, most=UINT32_MAX, why=why) for field in self.fields.items()]


def every_core(cores: int) -> range:
    why = tr("spans lists them all, and span(core) gives any one")
    return range(whole_number("cores", cores, most=MOST_LISTED, why=why))
