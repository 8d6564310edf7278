"""Takes a kernel out of a file or a notebook, running only the definitions that the kernel needs."""

import ast
import io
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from enum import Enum
from importlib.util import decode_source
from numbers import Number
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NoReturn

from vtlib import asc
from vtlib.asc.kernel import Kernel
from vtlib.messages import tr
from vtlib.messages.tools import Exports, Files
from vtlib.tools.export.module import ELSEWHERE
from vtlib.tools.files import require_file
from vtlib.tools.sources import Definition, definitions, joined, needed, run_source

_IMMUTABLE = (Number, str, bytes, range, Enum, Kernel, FunctionType, ModuleType, type(None))
_LINE_MAGIC = re.compile(r"get_ipython\(\)\.run_line_magic\('(\w+)', (.*)\)$", re.MULTILINE)
_RUN_THEIR_CODE = ("time", "prun", "capture")  # magics whose Python runs once, among the notebook's own names


def find_kernel(path: Path, name: str | None = None) -> Any:
    """The kernel of this name; with no name, the only one that no other calls."""
    available = definitions("from vtlib import asc") + _definitions(path)
    jitted = {next(iter(each.binds)): each for each in available if _is_jitted(each)}
    called = {read for own, each in jitted.items() for read in each.reads - {own}}
    kernels = [each for each in jitted if each not in called]
    if name is None and len(kernels) != 1:
        code = Exports.SEVERAL_KERNELS if kernels else Exports.NO_KERNEL
        raise ValueError(code(path=path, kernels=", ".join(kernels)))
    wanted = name or kernels[0]
    try:
        with _importing_as(path), redirect_stdout(io.StringIO()):
            kernel = _last_value(available, wanted, path.name)
    except (Exception, SystemExit) as error:
        what = traceback.format_exception_only(error)[-1].strip()
        raise ValueError(
            tr("defining {name} from {path} raised {what}", name=wanted, path=path, what=what)
        ) from error
    if not isinstance(kernel, Kernel):
        code = Exports.NO_SUCH_KERNEL if kernels else Exports.NO_KERNEL
        raise ValueError(code(path=path, name=wanted, kernels=", ".join(kernels)))
    return kernel


def _last_value(available: list[Definition], name: str, label: str) -> object:
    """Only a run shows which values can be changed in place, and so which other statements count."""
    mutable: set[str] = set()
    source = joined(needed(available, [name]))
    while True:
        names = run_source(source, label, {"get_ipython": _refuse_magic})
        mutable |= {key for key, value in names.items() if not isinstance(value, _IMMUTABLE)}
        if source == (source := joined(needed(available, [name], mutable))):
            return names.get(name)


def _refuse_magic() -> NoReturn:
    raise ValueError(Exports.MAGIC())


@contextmanager
def _importing_as(path: Path) -> Iterator[None]:
    """Any file may import its neighbours, and one that was written for pyasc says `import asc`."""
    sys.path.insert(0, str(path.resolve().parent))
    stood_in = [it for it in {"asc", *ELSEWHERE.values()} if sys.modules.setdefault(it, asc) is asc]
    try:
        yield
    finally:
        del sys.path[0]
        for name in stood_in:
            del sys.modules[name]


def _definitions(path: Path) -> list[Definition]:
    require_file(path)
    try:
        text = decode_source(path.read_bytes())
    except (SyntaxError, UnicodeError) as error:
        raise ValueError(Files.NOT_UTF8(path=path)) from error
    if "\0" in text:  # UTF-16 with no mark at its start
        raise ValueError(Files.NOT_UTF8(path=path))
    if path.suffix.lower() == ".ipynb":
        return _notebook_definitions(text, path)
    try:
        return definitions(text)
    except SyntaxError as error:
        raise ValueError(Files.NOT_PYTHON(path=path, why=error.msg, line=error.lineno)) from error


def _notebook_definitions(text: str, path: Path) -> list[Definition]:
    import nbformat  # it is slow to import, and no other command needs it

    try:
        notebook = nbformat.convert(nbformat.reader.reads(text), 4)  # type: ignore[no-untyped-call]
        cells = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError) as error:
        raise ValueError(Files.NOT_A_NOTEBOOK(path=path)) from error
    found: list[Definition] = []
    for number, cell in enumerate(cells, 1):
        try:
            found += definitions(_as_python(cell))
        except SyntaxError as error:
            if ".jit" in cell:  # skipping it might export an older kernel of the same name
                raise ValueError(Files.BAD_CELL(number=number, path=path, why=error.msg)) from error
    return found


def _as_python(cell: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    def unwrapped(magic: re.Match[str]) -> str:
        """One that sets values out of our sight becomes a statement that may change them, and refuses."""
        name, line = magic[1], ast.literal_eval(magic[2])
        if name in _RUN_THEIR_CODE:
            return re.sub(r"^\s*(-\S+\s+)*", "", line) or "pass"
        if name == "run" or (name == "store" and "-r" in line):
            return "exec(get_ipython())"
        return "os.environ[get_ipython()] = 0" if name in ("env", "set_env") else magic[0]

    python: str = TransformerManager().transform_cell(cell)  # type: ignore[no-untyped-call]
    match ast.parse(python).body:
        case [
            ast.Expr(
                ast.Call(ast.Attribute(attr="run_cell_magic"), [ast.Constant(name), _, ast.Constant(body)])
            )
        ]:
            return _as_python(str(body)) if name in _RUN_THEIR_CODE else ""
    return _LINE_MAGIC.sub(unwrapped, python)


def _is_jitted(definition: Definition) -> bool:
    decorators = definition.node.decorator_list if isinstance(definition.node, ast.FunctionDef) else []
    return any(re.search(r"\bjit\b", ast.unparse(decorator)) for decorator in decorators)
