"""The source of a solution, as a learner is shown it."""

import ast
import inspect
import json
import linecache
import re
from itertools import pairwise
from pathlib import Path
from typing import Any

from vtlib.tools.sources import Definition, definitions, needed


def code_cells(notebook: Path) -> list[str]:
    cells = json.loads(notebook.read_text(encoding="utf-8-sig"))["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


def source_of(*functions: Any) -> str:
    """Source that defines these top-level functions of one module, with all that they need."""
    plain = [inspect.unwrap(function) for function in functions]
    module = "".join(linecache.getlines(plain[0].__code__.co_filename))
    parts = needed(definitions(module), [function.__name__ for function in plain])
    return parts[0].text + "".join(_gap(before, part) + part.text for before, part in pairwise(parts)) + "\n"


def renamed(source: str, old: str, new: str) -> str:
    return re.sub(rf"(?<![\w.]){old}(?=[(\[])", new, source)


def _gap(*neighbours: Definition) -> str:
    """As a formatter would leave it."""
    if any(isinstance(part.node, ast.FunctionDef | ast.ClassDef) for part in neighbours):
        return "\n\n\n"
    imports = sum(isinstance(part.node, ast.Import | ast.ImportFrom) for part in neighbours)
    return "\n\n" if imports == 1 else "\n"
