"""The learner's names for tensors and queues. C++ keeps none at run time, so they are read from the call's text."""

import linecache
import re
from functools import lru_cache
from typing import NamedTuple

from vtlib.cpp.syntax import closing, code_only, items
from vtlib.emulator.source import Source

_VARIABLE = r"\w+(?:\[[^\[\]]*\])*"


class Written(NamedTuple):
    """A call, as in `result = owner.Call(arguments)`."""

    result: str
    owner: str
    arguments: list[str]


def calls_at(source: Source, name: str) -> list[Written]:
    """The calls of that name which touch a line, in order."""
    return _calls_at("".join(linecache.getlines(source.file)), source.line, name)


def variable_in(expression: str) -> str:
    """`xGm` for `this->xGm[i * n].ReinterpretCast<half>()`."""
    found = re.match(r"[(*&\s]*(?:this\s*->\s*)?(\w+(?:(?:\.|->)[a-z_]\w*\b(?!\s*[(<]|\s+\w))*)", expression)
    return found[1] if found else ""


_code_only = lru_cache(maxsize=16)(code_only)


@lru_cache(maxsize=4096)
def _calls_at(text: str, line: int, name: str) -> list[Written]:
    code = _code_only(text)
    lines = code.split("\n")
    first = sum(map(len, lines[: line - 1])) + line - 1
    last = first + len("".join(lines[line - 1 : line]))
    # A constructor's call may show only the variable: `LocalTensor<half> x(...)`, or `x(...)` in an initialiser list.
    callee = (
        r"(?:LocalTensor\s*<[^;(){}]*>|(?P<made>\w+))\s*(?=[({][^(){}]*Position)"
        if name == "LocalTensor"
        else rf"{name}\s*(?:<[^;{{}}]*?>)?\s*(?=\()"
    )
    calls = []
    for it in re.compile(rf"\b{callee}").finditer(code, max(0, first - 1000), last + 1000):
        end = closing(code, it.end())
        if it.start() <= last and end >= first:
            before = code[max(code.rfind(mark, 0, it.start()) for mark in ";{}") + 1 : it.start()]
            owner = re.search(rf"({_VARIABLE})\s*(?:\.|->)\s*(?:template\s+)?$", before)
            result = re.search(rf"({_VARIABLE})\s*=[^=(,]*$", before)
            made = it.groupdict().get("made") or (result[1] if result else "")
            calls.append(Written(made, owner[1] if owner else "", items(code[it.end() + 1 : end])))
    return calls
