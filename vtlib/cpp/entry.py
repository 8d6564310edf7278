"""One function of a source, built into a program that calls it."""

import re
from collections.abc import Mapping
from pathlib import Path

from vtlib.cpp.compiler import build
from vtlib.cpp.errors import CompileError
from vtlib.cpp.rewrite import Function, Unit
from vtlib.cpp.sources import Sources
from vtlib.cpp.structs import plain_structs, registered_struct
from vtlib.hardware import Chip, chip
from vtlib.messages.cpp import Building

# The numbers are those of ge::DataType.
CPP_TYPES = {
    "float32": ("float", "DT_FLOAT", 0),
    "float16": ("half", "DT_FLOAT16", 1),
    "int8": ("int8_t", "DT_INT8", 2),
    "int32": ("int32_t", "DT_INT32", 3),
    "uint8": ("uint8_t", "DT_UINT8", 4),
    "int16": ("int16_t", "DT_INT16", 6),
    "uint16": ("uint16_t", "DT_UINT16", 7),
    "uint32": ("uint32_t", "DT_UINT32", 8),
    "int64": ("int64_t", "DT_INT64", 9),
    "uint64": ("uint64_t", "DT_UINT64", 10),
    "bool": ("bool", "DT_BOOL", 12),
    "bfloat16": ("bfloat16_t", "DT_BF16", 27),
}


class Entry:
    """`name` may have a namespace and template arguments: `ops::add<half, 128>`."""

    def __init__(self, sources: Sources, name: str, defines: Mapping[str, str]) -> None:
        qualified, bracket, rest = name.strip().partition("<")
        self.name, self.template_arguments = qualified.strip().rpartition("::")[2], bracket + rest
        self.defines, self._sources = defines, sources
        self._units: dict[object, Unit] = {}
        self._programs: dict[object, Path] = {}
        unit = self._unit(chip(), {})
        self.function, self.code = self._function_in(unit), re.sub(r"\s+", " ", unit.code)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_units": {}}

    @property
    def sources(self) -> Sources:
        if (current := self._sources.current()) is not self._sources:
            self._sources, self._units, self._programs = current, {}, {}
        return self._sources

    def program(self, chip: Chip, call: str, macros: Mapping[str, object], tiling_header: str = "") -> Path:
        """A program whose `main` is `call`, with the function for NAME.

        A tiling header gives it the structs that it does not define itself.
        """
        sources, key = self.sources, (chip, call, tuple(macros.items()), tiling_header)
        if key not in self._programs or not self._programs[key].exists():
            unit = self._unit(chip, macros)
            structs = (
                plain_structs(tiling_header) if "VtTiling" in unit.code or "read_tiling" in unit.code else {}
            )
            new = [
                text
                for name, text in structs.items()
                if not re.search(rf"(struct|class)\s+{name}\b", unit.code)
            ]
            text = unit.rewritten(
                self._function_in(unit),
                call.replace("NAME", unit.symbol(self.name), 1),
                " ".join(new),
                registered_struct(tiling_header),
            )
            self._programs[key] = build([(sources, text)])
        return self._programs[key]

    def _unit(self, chip: Chip, macros: Mapping[str, object]) -> Unit:
        key = (chip, tuple(macros.items()))
        if key not in self._units:  # only the latest is kept, since each is large
            self._units = {key: Unit(self._sources, {**macros, **self.defines}, chip)}
        return self._units[key]

    def _function_in(self, unit: Unit) -> Function:
        for function in unit.functions:
            if function.name == self.name:
                return function
        found = ", ".join(dict.fromkeys(it.name for it in unit.functions))
        why = Building.NO_ENTRY if found else Building.NO_ENTRIES
        raise CompileError(why(file=unit.sources.name, name=self.name, found=found))
