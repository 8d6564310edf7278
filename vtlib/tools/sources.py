"""Cuts out of a file or a notebook just the source that some of its definitions need."""

import ast
import inspect
import json
import linecache
import re
import symtable
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

_IMPORTS = (ast.Import, ast.ImportFrom)


@dataclass(frozen=True)
class Definition:
    """A top-level function, class, assignment or import."""

    node: ast.stmt
    text: str
    binds: frozenset[str]
    reads: frozenset[str]


def code_cells(notebook: Path) -> list[str]:
    cells = json.loads(notebook.read_text(encoding="utf-8-sig"))["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


def definitions(source: str) -> list[Definition]:
    found = []
    lines = source.split("\n")
    for node in ast.parse(source).body:
        if isinstance(node, _IMPORTS):
            for alias in node.names:  # one by one, so that those not needed stay behind
                single = ast.parse(ast.unparse(node)).body[0]
                assert isinstance(single, _IMPORTS)
                single.names = [alias]
                name = alias.asname or alias.name.partition(".")[0]
                found.append(Definition(single, ast.unparse(single), frozenset([name]), frozenset()))
        elif isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Assign | ast.AnnAssign | ast.AugAssign):
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            text = "\n".join(lines[first - 1 : node.end_lineno])
            table = symtable.symtable(text, "<definition>", "exec")
            binds = frozenset(symbol.get_name() for symbol in table.get_symbols() if symbol.is_assigned())
            reads = _globals_read(table) | (binds if isinstance(node, ast.AugAssign) else frozenset())
            found.append(Definition(node, text, binds, reads))
    return found


def needed(available: list[Definition], names: Iterable[str]) -> list[Definition]:
    """The latest definition of each name, and whatever those read, in their first order."""
    chosen: set[int] = set()
    wanted = [(name, len(available)) for name in names]
    while wanted:
        name, before = wanted.pop()
        index = next((i for i in reversed(range(before)) if name in available[i].binds), None)
        if index is not None and index not in chosen:
            chosen.add(index)
            # A function looks its names up when it is called; an assignment, where it stands.
            late = isinstance(available[index].node, ast.FunctionDef | ast.ClassDef)
            wanted += [(read, len(available) if late else index) for read in available[index].reads]
    return [available[index] for index in sorted(chosen)]


def joined(parts: list[Definition]) -> str:
    """The parts as one module, spaced as a formatter would."""
    text = parts[0].text if parts else ""
    for before, part in pairwise(parts):
        if any(isinstance(each.node, ast.FunctionDef | ast.ClassDef) for each in (before, part)):
            text += "\n\n"
        elif isinstance(before.node, _IMPORTS) != isinstance(part.node, _IMPORTS):
            text += "\n"
        text += "\n" + part.text
    return text + "\n"


def source_of(*functions: Any) -> str:
    """Source that defines these top-level functions of one module, with all that they need."""
    plain = [inspect.unwrap(function) for function in functions]
    module = "".join(linecache.getlines(plain[0].__code__.co_filename))
    return joined(needed(definitions(module), [function.__name__ for function in plain]))


def renamed(source: str, old: str, new: str) -> str:
    return re.sub(rf"(?<![\w.]){old}(?=[(\[])", new, source)


def run_source(source: str, label: str, given: Mapping[str, Any] = {}) -> dict[str, Any]:
    """The names that `source` defines. Tracebacks and findings can quote its lines."""
    filename = f"<{label} {hash(source):x}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    namespace: dict[str, Any] = {"__name__": "__main__", **given}
    exec(compile(source, filename, "exec"), namespace)
    return namespace


def _globals_read(table: symtable.SymbolTable) -> frozenset[str]:
    top = table.get_type() == "module"
    own = (s.get_name() for s in table.get_symbols() if s.is_referenced() and (top or s.is_global()))
    return frozenset(own).union(*map(_globals_read, table.get_children()))
