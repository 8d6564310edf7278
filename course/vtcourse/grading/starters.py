"""A starter is written once, in its notebook: it is the cell that ends in `vtlib.check("name", answer)`."""

import ast
import dis
import importlib
import inspect
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from vtlib.tools.sources import code_cells, definitions

# The same source compiles to slightly different calls in a script and in a notebook.
_PLUMBING = {"PUSH_NULL", "PRECALL", "EXTENDED_ARG", "NOP", "RESUME", "NOT_TAKEN"}


@dataclass(frozen=True)
class Starter:
    cell: str
    check: ast.Call

    @property
    def answer_names(self) -> list[str]:
        """What the notebook calls the answer, or each part of it."""
        answer = self.check.args[1]
        parts = answer.elts if isinstance(answer, ast.Tuple) else [answer]
        return [part.id for part in parts if isinstance(part, ast.Name)]

    def is_untouched(self, answer: object) -> bool:
        """Is `answer` what this cell defines? Comments and layout do not count; helpers and constants do."""
        vtlib, asc, numpy = map(importlib.import_module, ("vtlib", "vtlib.asc", "numpy"))
        shipped: dict[str, Any] = {"vtlib": vtlib, "asc": asc, "np": numpy}
        defined: set[str] = set()
        for definition in definitions(self.cell):
            with suppress(Exception):  # it may lean on an earlier cell
                exec(definition.text, shipped)
                defined |= definition.binds
        originals = [shipped.get(name) for name in self.answer_names]
        parts = list(answer) if len(originals) > 1 and isinstance(answer, tuple) else [answer]
        return len(parts) == len(originals) and all(
            _outline(part, defined, set()) == _outline(original, defined, set())
            for part, original in zip(parts, originals, strict=True)
        )


def find_starter(notebook: Path, name: str) -> Starter | None:
    for cell in code_cells(notebook):
        if name in cell:
            with suppress(SyntaxError):  # a cell with a magic is no starter
                match ast.parse(cell).body[-1:]:
                    case [ast.Expr(ast.Call(ast.Attribute(attr="check"), [ast.Constant(text), _]) as call)]:
                        if text == name:
                            return Starter(cell, call)
    return None


def is_blank(answer: object) -> bool:
    """`...`, None, or a function with nothing in it."""
    if isinstance(answer, tuple | list):
        return bool(answer) and all(map(is_blank, answer))
    if isinstance(answer, dict):
        return bool(answer) and all(map(is_blank, answer.values()))
    function = _plain_function(answer)
    if function is None:
        return answer is ... or answer is None
    if function.__name__ == "<lambda>" or _steps(function.__code__) != _steps((lambda: None).__code__):
        return False
    with suppress(OSError):  # `return None` compiles to the same, but someone wrote it
        return not re.search(r"\breturn None\s*$", inspect.getsource(function))
    return True


def _plain_function(answer: object) -> FunctionType | None:
    """The Python function that `answer` is, or that a decorator such as `asc.jit` has wrapped."""
    function = inspect.unwrap(answer) if callable(answer) else None
    return function if isinstance(function, FunctionType) else None


def _outline(value: object, defined: set[str], seen: set[str]) -> object:
    function = _plain_function(value)
    if function is None:
        return repr(value)
    steps = _steps(function.__code__)
    used = sorted(name for name in defined - seen if repr(name) in repr(steps))
    helpers = [_outline(function.__globals__.get(name), defined, seen | {name}) for name in used]
    return steps, repr(function.__defaults__), function is value, helpers


def _steps(code: CodeType) -> list[object]:
    steps: list[object] = []
    for step in dis.get_instructions(code):
        if isinstance(step.argval, CodeType):
            steps.append(_steps(step.argval))
        elif step.opcode in dis.hasjrel:
            steps.append(step.opname)
        elif step.opname not in _PLUMBING:
            steps.append((step.opname.replace("LOAD_METHOD", "LOAD_ATTR"), step.argval))
    return steps
