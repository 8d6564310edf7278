"""`vtlib.ascendc` and the `%%ascendc` cell."""

import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from vtlib.asc.launch_arguments import as_switch
from vtlib.asc.operands import describe
from vtlib.messages import tr

from .errors import CompileError
from .host import TilingFunction
from .kernel import CppKernel, plain_name
from .project import host_sources, load_project
from .sources import Macros, Sources

Folder = str | PathLike[str]

_cell_headers: dict[str, str] = {}


def ascendc(
    source: str | PathLike[str],
    name: str = "",
    defines: Macros | None = None,
    includes: Folder | Iterable[Folder] = (),
    auto_sync: bool | None = None,
) -> Any:
    """An operator, from its folder; or the kernel or the tiling function called `name`, from a file or from C++ text.

    A template's arguments go in its name: `"add<half, 128>"`. `auto_sync=False` is `--cce-auto-sync=off`; a folder's
    CMake files say that for it. The code is native, and runs with your rights.
    """
    if not isinstance(source, str | PathLike):
        raise TypeError(
            tr("source must be a Path or the text of C++ code, not {value}", value=describe(source))
        )
    if auto_sync is not None:
        auto_sync = as_switch("auto_sync", auto_sync)
    defines = defines or {}
    if isinstance(includes, str | PathLike):
        includes = [includes]
    folders = [Path(each).expanduser() for each in includes]
    if isinstance(source, str) and any(mark in source for mark in "\n;{"):
        sources = Sources(source, f"{plain_name(name) or 'kernel'}.cpp", folders, defines, _cell_headers)
        return _load(sources, name, auto_sync)
    path = Path(source).expanduser().absolute()
    if path.is_dir():
        return load_project(path, name, defines, folders, auto_sync)
    return _load(Sources(path, "", folders, defines), name, auto_sync)


def load_cell(line: str, cell: str, headers: dict[str, str]) -> Any:
    """What a `%%ascendc` cell defines. A header defines nothing, and joins `headers`."""
    name = line.strip()
    text = f"\n{cell}"  # the magic is the cell's first line
    if re.fullmatch(r"(\.\./)?([\w-]+[./])*[\w-]+\.h(pp)?", name):
        headers[name] = text
        return None
    if not plain_name(name).isidentifier():
        raise CompileError(
            tr(
                "%%ascendc takes one name: a kernel's, a tiling function's or a header's, as in %%ascendc add_custom"
            )
        )
    return _load(Sources(text, f"{plain_name(name)}.cpp", cells=headers), name)


def load_ipython_extension(shell: Any) -> None:
    """IPython calls this at the first `%%ascendc` after `import vtlib`."""

    def magic(line: str, cell: str) -> Any:
        """`%%ascendc name` compiles the cell's C++, and makes `name` its kernel or tiling function, or a header."""
        # Else a cell that fails would leave the older kernel to be checked.
        shell.user_ns.pop(plain_name(line), None)
        if (loaded := load_cell(line, cell, _cell_headers)) is not None:
            shell.user_ns[loaded.__name__] = loaded
        return loaded

    shell.register_magic_function(magic, "cell", "ascendc")


def _load(sources: Sources, name: str, auto_sync: bool | None = None) -> CppKernel | TilingFunction:
    if not name and len(found := sources.entries()) == 1:
        [name] = found
    if sources.entry(plain_name(name)).is_kernel:
        return CppKernel(sources, name, auto_sync is not False)
    others = []
    if isinstance(sources.main, Path) and not sources.mentions("OP_ADD") and sources.folder.name == "op_host":
        others = host_sources(sources.folder, sources.defines, sources.includes, but=sources.main)
    return TilingFunction([sources, *others], plain_name(name))
