"""Takes a kernel out of a file or a notebook, running only the definitions that the kernel needs."""

import ast
import re
import sys
import tokenize
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from vtlib import asc
from vtlib.asc.kernel import Kernel
from vtlib.tools.guard import Guard, MisbehavedError
from vtlib.tools.sources import Definition, code_cells, definitions, joined, needed, run_source

_SECONDS = 20


def find_kernel(path: Path, name: str | None = None) -> Any:
    """The kernel of this name; with no name, the only one that no other calls."""
    available = definitions("from vtlib import asc") + _definitions(path)
    jitted = {next(iter(each.binds)): each for each in available if _is_jitted(each)}
    called = {read for own, each in jitted.items() for read in each.reads - {own}}
    kernels = [each for each in jitted if each not in called]
    if name is None and len(kernels) != 1:
        if not kernels:
            raise ValueError(f"{path} defines no kernel: no top-level function has @asc.jit above it")
        raise ValueError(f"{path} defines several kernels; name one of {', '.join(kernels)}")
    wanted = name or kernels[0]
    source = joined(needed(available, [wanted]))
    with _importing_as(path):
        try:
            kernel = Guard(_SECONDS).call(lambda: run_source(source, path.name)).get(wanted)
        except MisbehavedError as error:
            raise ValueError(f"defining {wanted} from {path} {error}") from error
    if not isinstance(kernel, Kernel):
        raise ValueError(f"{path} defines no kernel named {wanted!r}; it has {', '.join(kernels) or 'none'}")
    return kernel


@contextmanager
def _importing_as(path: Path) -> Iterator[None]:
    """Any file may import its neighbours, and one that was written for pyasc says `import asc`."""
    sys.path.insert(0, str(path.resolve().parent))
    stood_in = sys.modules.setdefault("asc", asc) is asc
    try:
        yield
    finally:
        del sys.path[0]
        if stood_in:
            del sys.modules["asc"]


def _definitions(path: Path) -> list[Definition]:
    if not path.is_file():
        raise ValueError(f"{path} {'is not a file' if path.exists() else 'does not exist'}")
    try:
        if path.suffix.lower() != ".ipynb":
            with tokenize.open(path) as file:
                return definitions(file.read())
        cells = code_cells(path)
    except SyntaxError as error:
        raise ValueError(f"{path} is not valid Python: {error.msg}, at line {error.lineno}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is neither Python source nor a notebook: {error!r}") from error
    found: list[Definition] = []
    for number, cell in enumerate(cells, 1):
        try:
            found += definitions(_without_magics(cell))
        except SyntaxError as error:
            if ".jit" in cell:  # skipping it might export an older kernel of the same name
                raise ValueError(f"code cell {number} of {path} is not valid Python: {error.msg}") from error
    return found


def _without_magics(cell: str) -> str:
    with suppress(SyntaxError):
        ast.parse(cell)
        return cell
    return re.sub(r"^([ \t]*)[%!].*", r"\1pass", cell, flags=re.MULTILINE)


def _is_jitted(definition: Definition) -> bool:
    decorators = definition.node.decorator_list if isinstance(definition.node, ast.FunctionDef) else []
    return any(re.search(r"\bjit\b", ast.unparse(decorator)) for decorator in decorators)
