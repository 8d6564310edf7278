"""Reads a Python file or a notebook as top-level statements."""

import ast
import re
from importlib.util import decode_source
from pathlib import Path

from vtlib.messages import tr

from ..files import require_file
from ..sources import Definition, definitions

_LINE_MAGIC = re.compile(r"get_ipython\(\)\.run_line_magic\('(\w+)', (.*)\)$", re.MULTILINE)
_RUN_THEIR_CODE = ("time", "prun", "capture")  # magics whose Python runs once, among the notebook's own names


def read_definitions(path: Path) -> list[Definition]:
    require_file(path)
    try:
        text = decode_source(path.read_bytes())  # as Python itself would
    except (SyntaxError, UnicodeError) as error:
        raise ValueError(tr("{path} is not UTF-8 text; save it as UTF-8", path=path)) from error
    if path.suffix.lower() == ".ipynb":
        return _notebook_definitions(text, path)
    try:
        return definitions(text)
    except SyntaxError as error:
        raise ValueError(
            tr(
                "{path} is not valid Python: {why}, at line {line}",
                path=path,
                why=error.msg,
                line=error.lineno,
            )
        ) from error


def _notebook_definitions(text: str, path: Path) -> list[Definition]:
    import nbformat  # it is slow to import, and no other command needs it

    try:
        notebook = nbformat.convert(nbformat.reader.reads(text), 4)  # type: ignore[no-untyped-call]
        cells = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError) as error:
        raise ValueError(tr("{path} is neither Python source nor a notebook", path=path)) from error
    found = []
    for number, cell in enumerate(cells, 1):
        try:
            found += definitions(_as_python(cell))
        except SyntaxError as error:
            if ".jit" in cell:  # skipping it might export an older kernel of the same name
                raise ValueError(
                    tr(
                        "code cell {number} of {path} is not valid Python: {why}",
                        number=number,
                        path=path,
                        why=error.msg,
                    )
                ) from error
    return found


def _as_python(cell: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    if magic := re.match(r"\s*%%(\w+).*", cell):
        return _as_python(cell[magic.end() :]) if magic[1] in _RUN_THEIR_CODE else ""
    return _LINE_MAGIC.sub(_unwrapped, TransformerManager().transform_cell(cell))  # type: ignore[no-untyped-call]


def _unwrapped(magic: re.Match[str]) -> str:
    """A magic that sets values out of our sight becomes a statement that may change them, and that refuses."""
    name = magic[1]
    line = ast.literal_eval(magic[2])
    if name in _RUN_THEIR_CODE:
        return re.sub(r"^\s*(-\S+\s+)*", "", line) or "pass"
    if name == "run" or (name == "store" and "-r" in line):
        return "exec(get_ipython())"
    return "os.environ[get_ipython()] = 0" if name in ("env", "set_env") else magic[0]
