"""Where in the learner's C++ a call stands, and the names of its tensors and queues.

C++ keeps no names at run time, so they are read from the statement's tree.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from clang.cindex import Cursor, CursorKind

from .marks import Statement
from .spelling import CppSource
from .unit import VARIABLES, Unit, operands


class Written(NamedTuple):
    """The variables of a call, as in `result = owner.Call(arguments)`."""

    result: str = ""
    owner: str = ""
    arguments: tuple[str, ...] = ()


class Site:
    """One call in the learner's code, under one chain of callers. `head` is as include/vt/runtime.cpp writes it."""

    def __init__(self, head: str = "||", statements: Sequence[Statement] = ()) -> None:
        python, _, rest = head.partition("|")
        self.python, *self.keywords = python.split(" ")
        cpp, _, numbers = rest.rpartition("|")
        self.cpp = cpp.partition("<")[0]
        self._stack = [statements[int(number) - 1] for number in numbers.split()]
        self.source = CppSource("", 0)
        for statement in self._stack:
            self.source = statement.source._replace(caller=self.source if self.source.line else None)

    @property
    def unit(self) -> Unit:
        return self._stack[-1].unit

    def written(self, visit: int) -> Written:
        """Calls of one name in one statement share a site, and take turns."""
        return self._calls[(visit - 1) % len(self._calls)]

    @cached_property
    def _calls(self) -> list[Written]:
        found = [call for last in self._stack[-1:] for call in _calls_in(last.unit, last.node, self.cpp)]
        return found or [Written()]


def _calls_in(unit: Unit, node: Cursor, name: str, result: str = "") -> Iterator[Written]:
    """The calls of that name, in the order of their making. The variable `result` gets the node's value."""
    parts = list(node.get_children())
    if node.kind == CursorKind.VAR_DECL:
        result = node.spelling
    elif len(parts) > 1 and unit.text[parts[0].extent.end.offset :][:8].split()[:1] == [b"="]:
        result = _text(unit, parts[0])
    if name == "LocalTensor":  # a constructor, of which a template shows no call
        if result and b"(" in unit.text_of(node).replace(b"{", b"("):
            yield Written(result)
            return
    elif node.kind == CursorKind.CALL_EXPR and parts and _is_callee(unit, parts[0], node, name):
        callee, *arguments = parts
        owners = operands(callee) if callee.kind == CursorKind.MEMBER_REF_EXPR else []
        for part in parts:
            yield from _calls_in(unit, part, name)
        owner = _text(unit, owners[0]) if owners else ""
        yield Written(
            result, "" if "(" in owner else owner, tuple(_variable(unit, each) for each in arguments)
        )
        return
    for part in parts:
        yield from _calls_in(unit, part, name, result)


def _is_callee(unit: Unit, part: Cursor, call: Cursor, name: str) -> bool:
    return part.extent.end.offset < call.extent.end.offset and name.encode() in unit.text_of(part)


def _variable(unit: Unit, node: Cursor) -> str:
    """`xGm` for `this->xGm[i * n].ReinterpretCast<half>()`."""
    if node.kind in VARIABLES:
        return _text(unit, node)
    parts = operands(node)
    if parts and parts[0].kind == CursorKind.MEMBER_REF_EXPR and unit.text_of(node).endswith(b")"):
        parts = operands(parts[0])
    return _variable(unit, parts[0]) if parts else ""


def _text(unit: Unit, node: Cursor) -> str:
    return "".join(unit.text_of(node).decode(errors="replace").split()).removeprefix("this->")
