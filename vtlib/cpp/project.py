"""An operator's folder, with `op_host` and `op_kernel`, as the vendor's generator or its repositories lay it out."""

import re
from collections.abc import Sequence
from pathlib import Path

from vtlib.messages import tr

from .diagnostics import errors_in, quoted
from .errors import CompileError
from .host import TilingFunction
from .kernel import CppKernel
from .operators import Operator
from .packaging import is_same_name
from .sources import Macros, Sources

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
    hosts = host_sources(folder / "op_host", defines, includes)
    definitions = TilingFunction(hosts).described().registry.definitions if hosts else {}
    operators = [each.name for each in definitions.values() if each.parameters and "Tiling" in each.functions]
    operator = _choose(
        operators, name, tr("operators with an OpDef, its OP_ADD and a tiling function"), folder
    )

    paths = _files(folder / "op_kernel")
    paths = [path for path in paths if is_same_name(path.stem, operator)] or paths
    sources = [Sources(path, "", [*includes, path.parent], defines) for path in paths]
    kernels = {
        kernel: each for each in sources for kernel, function in each.entries().items() if function.is_kernel
    }
    # A slip of syntax can hide a kernel. With nothing said by a compiler, only such slips are believed.
    if not kernels and sources and (errors := errors_in(sources[0].unit(), said=" ")):
        raise CompileError(quoted(errors))
    wanted = name or (operator if any(is_same_name(kernel, operator) for kernel in kernels) else "")
    kernel = _choose(list(kernels), wanted, tr("kernels"), folder)
    tiling = TilingFunction(hosts, operator=operator)
    auto_sync = _syncs_automatically(folder) if auto_sync is None else auto_sync
    return Operator(CppKernel(kernels[kernel], kernel, auto_sync, tiling), tiling, is_folder=True)


def host_sources(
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
    # The first gets our main, so it must know what a tiling function is handed.
    return sorted(found, key=lambda sources: not sources.mentions("TilingContext"))


def _files(folder: Path) -> list[Path]:
    return sorted(
        path
        for pattern in _PLACES
        for path in folder.glob(pattern)
        if path.suffix in _SUFFIXES and not path.name.startswith(".")
    )


def _choose(found: list[str], name: str, what: str, folder: Path) -> str:
    matching = [each for each in found if is_same_name(each, name)] or found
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


def _syncs_automatically(folder: Path) -> bool:
    files = [*folder.glob("CMakeLists.txt"), *folder.glob("op_*/CMakeLists.txt")]
    lines = [line.partition("#")[0] for file in files for line in file.read_text("latin-1").splitlines()]
    return not any(option in " ".join(line.split()) for line in lines for option in _SYNC_OFF)
