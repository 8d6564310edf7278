"""`vtlib.ascendc` and the `%%ascendc` cell. A folder is laid out as by the vendor's generator or repositories."""

import re
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from vtlib.asc.launch_arguments import as_switch
from vtlib.asc.operands import describe
from vtlib.messages import tr

from .diagnostics import errors_in, quoted
from .errors import CompileError
from .host import TilingFunction
from .kernel import CppKernel, plain_name
from .operators import Operator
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
        others = _host_sources(sources.folder, sources.defines, sources.includes, but=sources.main)
    return TilingFunction([sources, *others], plain_name(name))


_SUFFIXES = (".cpp", ".cc", ".asc")
_PLACES = ("*", "op_tiling/*", "arch[23]2/*", "ascend910b/*")  # the last two have what is for a 910B alone
# What wraps the operator for its callers, or infers the outputs that our caller brings, is left out.
_LEFT_OUT = ("aclnn_*", "*_l0.*", "*_proto.*", "*_infershape.*")
_CALLING_HEADER = re.compile(r"include\W+(opdev/|aclnn|level0/)")
_SYNC_OFF = ("--cce-auto-sync=off", "AUTO_SYNC false")


def load_project(
    folder: Path, name: str, defines: Macros, includes: Sequence[Path], auto_sync: bool | None
) -> Operator:
    """`name` is an operator's or its kernel's, where the folder has several."""
    if not (folder / "op_host").is_dir() or not (folder / "op_kernel").is_dir():
        inner = sorted(str(each.parent.relative_to(folder)) for each in folder.glob("*/op_kernel"))
        raise ValueError(
            tr(
                "{folder} is not an operator's folder, which has op_host and op_kernel. {inner}",
                folder=folder,
                inner=tr("Choose one of those inside it: {names}.", names=", ".join(inner)) if inner else "",
            ).strip()
        )
    hosts = _host_sources(folder / "op_host", defines, includes)
    definitions = TilingFunction(hosts).described().registry.definitions if hosts else {}
    operators = [each.name for each in definitions.values() if each.parameters and "Tiling" in each.functions]
    operator = _choose(
        operators, name, tr("operators with an OpDef, its OP_ADD and a tiling function"), folder
    )

    paths = _files(folder / "op_kernel")
    paths = [path for path in paths if _is_same(path.stem, operator)] or paths
    sources = [Sources(path, "", [*includes, path.parent], defines) for path in paths]
    kernels = {
        kernel: each for each in sources for kernel, function in each.entries().items() if function.is_kernel
    }
    # A slip of syntax can hide a kernel. With nothing said by a compiler, only such slips are believed.
    if not kernels and sources and (errors := errors_in(sources[0].unit(), said=" ")):
        raise CompileError(quoted(errors))
    wanted = name or (operator if any(_is_same(kernel, operator) for kernel in kernels) else "")
    kernel = _choose(list(kernels), wanted, tr("kernels"), folder)
    tiling = TilingFunction(hosts, operator=operator)
    auto_sync = _syncs_automatically(folder) if auto_sync is None else auto_sync
    return Operator(CppKernel(kernels[kernel], kernel, auto_sync, tiling), tiling)


def _host_sources(
    folder: Path, defines: Macros, includes: Sequence[Path], but: Path | None = None
) -> list[Sources]:
    found = []
    for path in _files(folder):
        sources = Sources(path, "", [*includes, folder], defines)
        try:
            if path != but and not any(map(path.match, _LEFT_OUT)):
                sources.unit()
                found.append(sources)
        except CompileError as error:
            if not _CALLING_HEADER.search(str(error)):
                raise
    return found


def _files(folder: Path) -> list[Path]:
    return sorted(
        path
        for pattern in _PLACES
        for path in folder.glob(pattern)
        if path.suffix in _SUFFIXES and not path.name.startswith(".")
    )


def _choose(found: list[str], name: str, what: str, folder: Path) -> str:
    matching = [each for each in found if _is_same(each, name)] or found
    if len(matching) == 1:
        return matching[0]
    if not found:
        raise CompileError(tr("{folder} has no {what}", folder=folder, what=what))
    raise CompileError(
        tr(
            '{folder} has several {what}: {names}. Choose one, as in vtlib.ascendc(folder, "{first}").',
            folder=folder,
            what=what,
            names=", ".join(found),
            first=found[0],
        )
    )


def _is_same(first: str, second: str) -> bool:
    """The operator `AddCustom` has the kernel `add_custom`."""
    return first.replace("_", "").lower() == second.replace("_", "").lower()


def _syncs_automatically(folder: Path) -> bool:
    files = [*folder.glob("CMakeLists.txt"), *folder.glob("op_*/CMakeLists.txt")]
    lines = [line.partition("#")[0] for file in files for line in file.read_text("latin-1").splitlines()]
    return not any(option in " ".join(line.split()) for line in lines for option in _SYNC_OFF)
