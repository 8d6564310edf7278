"""Takes a kernel out of a file or a notebook, running only the definitions that the kernel needs."""

import ast
import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from enum import Enum
from numbers import Number
from pathlib import Path
from traceback import extract_tb
from types import FunctionType, ModuleType
from typing import Any, NoReturn

from vtlib import asc
from vtlib.asc.kernel import Kernel
from vtlib.messages import tr

from ..sources import Definition, definitions, needed, run_source
from .module import ELSEWHERE
from .reading import read_definitions

_IMMUTABLE = (Number, str, bytes, range, Enum, Kernel, FunctionType, ModuleType, type(None))


def find_kernel(path: Path, name: str | None = None) -> Any:
    """The kernel of this name; with no name, the only one that no other calls."""
    available = definitions("from vtlib import asc") + read_definitions(path)
    reads = {own: each.reads - {own} for each in available if _is_jitted(each.node) for own in each.binds}
    kernels = [own for own in reads if not any(own in others for others in reads.values())]
    if not name and len(kernels) > 1:
        raise ValueError(
            tr("{path} defines several kernels; name one of {kernels}", path=path, kernels=", ".join(kernels))
        )
    name = name or "".join(kernels)
    try:
        with _importing_as(path), redirect_stdout(io.StringIO()):
            kernel = _last_value(available, name, path.name)
    except (Exception, SystemExit) as error:
        lines = [
            f"`{frame.line}`"
            for frame in extract_tb(error.__traceback__)
            if frame.filename.startswith(f"<{path.name}")
        ]
        what = " ".join([f"{type(error).__name__}: {error}", *lines[-1:]])
        raise ValueError(
            tr("defining {name} from {path} raised {what}", name=name, path=path, what=what)
        ) from error
    if isinstance(kernel, Kernel):
        return kernel
    if kernels:
        raise ValueError(
            tr(
                "{path} defines no kernel named {name!r}; it has {kernels}",
                path=path,
                name=name,
                kernels=", ".join(kernels),
            )
        )
    raise ValueError(tr("{path} defines no kernel: no top-level function has @asc.jit above it", path=path))


def _last_value(available: list[Definition], name: str, label: str) -> object:
    """Only a run shows which values can be changed in place, and so which other statements count."""
    mutable: set[str] = set()
    done: list[Definition] = []
    names = {}
    while (chosen := needed(available, [name], mutable)) != done:
        names = run_source(
            "\n".join(part.text for part in chosen) + "\n", label, {"get_ipython": _refuse_magic}
        )
        mutable |= {key for key, value in names.items() if not isinstance(value, _IMMUTABLE)}
        done = chosen
    return names.get(name)


def _refuse_magic() -> NoReturn:
    raise ValueError(
        tr(
            "a value that the kernel uses may come from a `%` or `!` line, which export does not run; set it in Python"
        )
    )


@contextmanager
def _importing_as(path: Path) -> Iterator[None]:
    """Any file may import its neighbours, and one that was written for pyasc says `import asc`."""
    sys.path.insert(0, str(path.resolve().parent))
    stood_in = [name for name in {"asc", *ELSEWHERE.values()} if sys.modules.setdefault(name, asc) is asc]
    try:
        yield
    finally:
        del sys.path[0]
        for name in stood_in:
            del sys.modules[name]


def _is_jitted(node: ast.stmt) -> bool:
    return any(
        re.search(r"\bjit\b", ast.unparse(decorator)) for decorator in getattr(node, "decorator_list", [])
    )
