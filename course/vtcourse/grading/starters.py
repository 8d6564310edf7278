"""A starter is written once, in its notebook: it is the cell that ends in `vtlib.check("name", answer)`."""

import ast
import inspect
import json
import textwrap
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np

import vtlib
from vtlib.tools.sources import definitions, run_source


@dataclass(frozen=True)
class Starter:
    cell: str
    check: ast.Call
    cpp_cells: tuple[str, ...] = ()  # the `%%ascendc` cells just above it, where a C++ answer is written

    @property
    def answer_names(self) -> list[str]:
        """What the notebook calls the answer, or each part of it."""
        answer = self.check.args[1]
        parts = answer.elts if isinstance(answer, ast.Tuple) else [answer]
        return [part.id for part in parts if isinstance(part, ast.Name)]

    @property
    def has_gaps(self) -> bool:
        """One that has none is there to be mended."""
        if self.cpp_cells:
            return any("// ..." in it for it in self.cpp_cells)
        return any(isinstance(it, ast.Constant) and it.value is ... for it in ast.walk(ast.parse(self.cell)))

    def is_untouched(self, answer: object) -> bool:
        """Is `answer` what this cell defines? Comments and spacing do not count; helpers and constants do."""
        shipped: dict[str, Any] = {"vtlib": vtlib, "asc": vtlib.asc, "np": np}
        defined: set[str] = set()
        for definition in definitions(self.cell):
            if definition.binds:
                with suppress(Exception):  # it may lean on an earlier cell
                    shipped |= run_source(definition.text, "starter", shipped)
                    defined |= definition.binds
        originals = [shipped.get(name) for name in self.answer_names]
        parts = list(answer) if len(originals) > 1 and isinstance(answer, tuple) else [answer]
        return len(parts) == len(originals) and all(
            _is_same(part, original, {name: shipped[name] for name in defined})
            for part, original in zip(parts, originals, strict=True)
        )


def find_starter(notebook: Path, name: str) -> Starter | None:
    cells = ["".join(it["source"]) for it in json.loads(notebook.read_text(encoding="utf-8-sig"))["cells"]]
    for index, cell in enumerate(cells):
        if name in cell:
            with suppress(SyntaxError):  # prose, or a cell with a magic
                match ast.parse(cell).body[-1:]:
                    case [ast.Expr(ast.Call(ast.Attribute(attr="check"), [ast.Constant(text), _]) as call)]:
                        if text == name:
                            above = takewhile(lambda it: it.startswith("%%ascendc"), reversed(cells[:index]))
                            return Starter(cell, call, tuple(above)[::-1])
    return None


def is_blank(answer: object) -> bool:
    """`...`, None, or a function with nothing in it."""
    if isinstance(answer, tuple | list):
        return bool(answer) and all(map(is_blank, answer))
    if isinstance(answer, dict):
        return bool(answer) and all(map(is_blank, answer.values()))
    tree = _syntax(answer)
    if tree is None:
        return answer is ... or answer is None
    return all(isinstance(it, ast.Pass) for it in tree.body)


def gaps_in(answer: object) -> list[int]:
    """The lines of a function, a kernel or a tuple of them on which a `...` still stands."""
    if isinstance(answer, tuple | list):
        return sorted({line for part in answer for line in gaps_in(part)})
    try:
        lines, first = inspect.getsourcelines(inspect.unwrap(answer))  # type: ignore[arg-type]
        nodes = list(ast.walk(ast.parse(textwrap.dedent("".join(lines)))))
    except (OSError, TypeError, SyntaxError):
        return []
    in_brackets = {part for node in nodes if isinstance(node, ast.Subscript) for part in ast.walk(node.slice)}
    dots = (node for node in nodes if isinstance(node, ast.Constant) and node.value is ...)
    return sorted({first + node.lineno - 1 for node in dots if node not in in_brackets})


def _syntax(answer: object) -> ast.FunctionDef | None:
    """The `def` of a function or a kernel, with no docstring and with `pass` for `...`."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(inspect.unwrap(answer)))).body[0]  # type: ignore[arg-type]
    except (OSError, TypeError, SyntaxError):
        return None
    if not isinstance(tree, ast.FunctionDef) or getattr(answer, "__name__", "") == "<lambda>":
        return None
    body = tree.body[ast.get_docstring(tree) is not None :]
    tree.body = [ast.Pass() if ast.unparse(it) == "..." else it for it in body]
    return tree


def _is_same(value: Any, original: Any, shipped: dict[str, Any]) -> bool:
    tree, ours = _syntax(value), _syntax(original)
    if tree is None or ours is None:
        return tree is ours and repr(value) == repr(original)
    used = {it.id for it in ast.walk(ours) if isinstance(it, ast.Name)} & shipped.keys()
    theirs = inspect.unwrap(value).__globals__
    return ast.dump(tree) == ast.dump(ours) and all(
        _is_same(theirs.get(name), shipped[name], {it: shipped[it] for it in shipped if it != name})
        for name in used
    )
