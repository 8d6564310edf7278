"""`vtlib.ascendc`, and the `%%ascendc` cell."""

import re
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from vtlib.asc.calls import describe
from vtlib.cpp.entry import Entry
from vtlib.cpp.errors import CompileError
from vtlib.cpp.host_tiling import TilingFunction
from vtlib.cpp.kernel import CppKernel
from vtlib.cpp.sources import File, Sources, checked_defines
from vtlib.messages.cpp import Building

Folder = str | PathLike[str]

_cell_headers: dict[str, str] = {}


def ascendc(
    source: str | PathLike[str],
    name: str,
    defines: Mapping[str, object] | None = None,
    includes: Folder | Iterable[Folder] = (),
) -> Any:
    """The kernel or the tiling function called `name`, from a path or from C++ text.

    A template's arguments go in its name: `"add<half, 128>"`. The code is native, and runs with your rights.
    """
    if isinstance(source, PathLike) or (
        isinstance(source, str) and re.fullmatch(r"[^\n;{]+\.\w{1,3}", source)
    ):
        file = File.read(Path(source).expanduser())
    elif isinstance(source, str):
        file = File.typed(source, f"{_plain(name)}.cpp")
    else:
        raise TypeError(Building.NOT_A_SOURCE(value=describe(source)))
    folders = [includes] if isinstance(includes, str | PathLike) else includes
    return _load(Sources(file, [Path(it).expanduser() for it in folders], _cell_headers), name, defines or {})


def load_cell(line: str, cell: str, headers: dict[str, str]) -> Any:
    """What a `%%ascendc` cell defines. A header defines nothing, and joins `headers`."""
    name, text = line.strip(), f"\n{cell}"  # the magic is the cell's first line
    if re.fullmatch(r"[\w./-]+\.h(pp)?", name):
        headers[name] = text
        return None
    if not re.fullmatch(r"(\w+::)*[A-Za-z_]\w*\s*(<.*>)?", name):
        raise CompileError(Building.MAGIC_NAME())
    return _load(Sources(File.typed(text, f"{_plain(name)}.cpp"), [], headers), name, {})


def load_ipython_extension(shell: Any) -> None:
    """IPython calls this at the first `%%ascendc` after `import vtlib`."""

    def magic(line: str, cell: str) -> Any:
        """`%%ascendc name` compiles the cell's C++, and makes `name` its kernel or tiling function, or a header."""
        shell.user_ns.pop(
            _plain(line), None
        )  # else a cell that fails would leave the older kernel to be checked
        if (loaded := load_cell(line, cell, _cell_headers)) is not None:
            shell.user_ns[loaded.__name__] = loaded
        return loaded

    shell.register_magic_function(magic, "cell", "ascendc")


def _load(sources: Sources, name: str, defines: Mapping[str, object]) -> CppKernel | TilingFunction:
    entry = Entry(sources, name, checked_defines(defines))
    return CppKernel(entry) if entry.function.is_kernel else TilingFunction(entry)


def _plain(name: str) -> str:
    return name.partition("<")[0].strip().rpartition("::")[2]
