"""Finds a kernel or a tiling function in a source."""

from vtlib.cpp.build import variants
from vtlib.cpp.diagnostics import errors_in, quoted
from vtlib.cpp.errors import CompileError
from vtlib.cpp.sources import Sources
from vtlib.cpp.unit import Function
from vtlib.hardware import Chip
from vtlib.messages import tr


def entries(sources: Sources, chip: Chip) -> dict[str, Function]:
    return {
        function.name: function
        for unit in reversed(variants(sources, chip))
        for function in reversed(unit.functions)
    }


def find_entry(sources: Sources, name: str, chip: Chip) -> Function:
    found = entries(sources, chip)
    if name in found:
        return found[name]
    if name.encode() in sources.unit(chip).text and (errors := errors_in(sources.unit(chip))):
        raise CompileError(quoted(errors))
    if not found:
        raise CompileError(
            tr(
                "{file} has no kernel, which is a __global__ function, and no tiling function.",
                file=sources.name,
            )
        )
    raise CompileError(
        tr(
            "{file} has no kernel or tiling function called {name}. It has: {found}.",
            file=sources.name,
            name=name,
            found=", ".join(sorted(found)),
        )
    )
