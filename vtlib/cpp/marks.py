"""Marks each of the learner's statements, so that a running core knows its line and its callers'."""

from collections.abc import Iterator
from typing import NamedTuple

from clang.cindex import Cursor, CursorKind

from .spelling import CppSource
from .unit import Unit, notes

_LOOPS = (CursorKind.FOR_STMT, CursorKind.CXX_FOR_RANGE_STMT, CursorKind.WHILE_STMT, CursorKind.DO_STMT)
_LABELS = (CursorKind.CASE_STMT, CursorKind.DEFAULT_STMT, CursorKind.LABEL_STMT)
_ONLY_LAST = (*_LABELS, CursorKind.CXX_FOR_RANGE_STMT)  # their other parts cannot take a mark
_HOLDERS = (*_LOOPS, *_LABELS, CursorKind.COMPOUND_STMT, CursorKind.IF_STMT, CursorKind.SWITCH_STMT)

_MARK = "(__builtin_is_constant_evaluated() ? void() : vt::{})"
# It makes one statement with what follows, so it needs no braces.
_BEFORE_STATEMENT = " if ({}, false) {{}} else "


class Statement(NamedTuple):
    unit: Unit
    node: Cursor
    source: CppSource


class Insertion(NamedTuple):
    offset: int
    text: str


def marks(unit: Unit, statements: list[Statement]) -> list[Insertion]:
    """A mark's number is one more than its statement's place in the list, which this extends."""
    seen: set[int] = set()  # libclang shows a class or a lambda twice, if a variable is declared with it

    def mark(node: Cursor, helper: str, form: str) -> Insertion:
        offset = node.extent.start.offset
        source = unit.lines.source(offset) or CppSource("", 0)
        statements.append(Statement(unit, node, source._replace(helper=helper)))
        return Insertion(offset, form.format(_MARK.format(f"at({len(statements)})")))

    def within(parent: Cursor, helper: str) -> Iterator[Insertion]:
        kind = parent.kind
        if kind.is_declaration() and parent.type.kind.name == "FUNCTIONPROTO":
            helper = "" if "kernel" in notes(parent) else parent.spelling.partition("<")[0]
        parts = list(parent.get_children())
        if kind == CursorKind.COMPOUND_STMT:
            if parent.extent.start.offset in seen:
                return
            seen.add(parent.extent.start.offset)
        elif kind in _LOOPS and parts:
            turn = _MARK.format(f"turn({len(statements)})")
            repeated = parts[0] if kind == CursorKind.DO_STMT else parts[-1]
            yield Insertion(repeated.extent.start.offset, _BEFORE_STATEMENT.format(turn))
        end = 0
        for part in parts:
            is_expression = part.kind.is_expression()
            if part.kind in _LOOPS and kind not in _HOLDERS:  # after a pragma, which must stay next to it
                mark(part, helper, "")
            elif kind in _HOLDERS and (kind not in _ONLY_LAST or part is parts[-1]):
                if is_expression and part.extent.start.offset >= end:  # else it is a condition's variable
                    yield mark(part, helper, "{}, ")
                elif part.kind in (*_LOOPS, CursorKind.RETURN_STMT):
                    yield mark(part, helper, _BEFORE_STATEMENT)
                elif part.kind == CursorKind.DECL_STMT and kind in (CursorKind.COMPOUND_STMT, *_LABELS):
                    yield mark(part, helper, "{}; ")
                end = part.extent.end.offset
            if part.kind.is_statement() or b"{" in unit.text_of(part):
                yield from within(part, helper)

    return [insertion for node in unit.declared for insertion in within(node, "")]
