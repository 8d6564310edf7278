"""Finds the few top-level statements of a file or a notebook that some of its names depend on.

A kernel's file also holds its launches, which may take minutes or need an NPU, so it cannot be run whole.
What is particular here is knowing that a launch, or a call of vtlib, changes no value that a kernel is made from.
"""

import ast
import builtins
import linecache
import re
import symtable
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from typing import Any

_DECLARATIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
_ANY = "*"  # stands for every name
_ONLY_READ = "vtlib asc print display len int float bool str repr range sum".split()  # noqa: SIM905


@dataclass(frozen=True)
class Definition:
    """A top-level statement, and what it may do to the names of its module. For a function, when it is called."""

    node: ast.stmt
    text: str
    binds: set[str]
    reads: set[str]
    changes: set[str]
    hands_on: set[str]  # names whose values it may change in place, or give a second name


def definitions(source: str) -> list[Definition]:
    lines = source.split("\n")
    body = ast.parse(source).body
    shared_lines = {node.lineno for node in body if node.col_offset}
    found = []
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:  # one by one, so that those not needed stay behind
                node.names = [alias]
                found.append(_definition(ast.unparse(node)))
        elif shared_lines & {node.lineno, node.end_lineno}:
            found.append(_definition(ast.unparse(node)))
        else:
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            found.append(_definition("\n".join(lines[first - 1 : node.end_lineno])))
    return found


def needed(
    available: list[Definition], names: Iterable[str], mutable: Set[str] = frozenset()
) -> list[Definition]:
    """The statements that give these names their last values, in order. `mutable` values can change in place."""
    wanted_at_end = set(names)
    declared = set(vars(builtins)).union(
        *(each.binds for each in available if isinstance(each.node, _DECLARATIONS))
    )
    chosen = []
    live = set(wanted_at_end)  # the names whose values matter here, as we go up the file
    for statement in reversed(available):
        parts = [] if isinstance(statement.node, ast.FunctionDef) else _with_callees(statement, available)
        written = set(statement.binds).union(*(part.changes | (part.hands_on & mutable) for part in parts))
        if written & live or (_ANY in written and live - declared):
            chosen.append(statement)
            if isinstance(statement.node, (*_DECLARATIONS, ast.Assign)):
                live -= statement.binds
            live |= statement.reads.union(*(part.reads for part in parts))
            wanted_at_end |= statement.binds & mutable  # it may be another name for a value that matters
            if _has_function(statement):
                wanted_at_end |= statement.reads
    return chosen[::-1] if wanted_at_end == set(names) else needed(available, wanted_at_end, mutable)


def run_source(source: str, label: str, given: Mapping[str, Any] = {}) -> dict[str, Any]:
    """The names that `source` defines. Tracebacks and findings can quote its lines."""
    filename = f"<{label} {hash(source):x}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    namespace = {"__name__": "__main__", **given}
    exec(compile(source, filename, "exec"), namespace)
    return namespace


def _definition(text: str) -> Definition:
    (node,) = ast.parse(text).body
    table = symtable.symtable(text.replace("await ", ""), "<definition>", "exec")  # a notebook may await
    binds = {
        symbol.get_name() for symbol in table.get_symbols() if symbol.is_assigned() or symbol.is_imported()
    }
    reads = _globals_read(table) | (binds if isinstance(node, ast.AugAssign) else set())
    changes = set()
    hands_on = _handed_on(node)
    for part in ast.walk(node):
        match part:
            case ast.Global(names):
                changes.update(names)
            case ast.NamedExpr(ast.Name(name)):
                changes.add(name)  # even from inside a comprehension
            case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store() | ast.Del()):
                changes |= {head(part)} & reads
            case ast.alias("*") | ast.Call(ast.Name("exec" | "globals" | "locals")):
                changes.add(_ANY)
            case ast.Call():
                hands_on |= _handed_on(part)
    return Definition(node, text, binds, reads, changes, hands_on & reads)


def head(value: ast.expr) -> str:
    """`a`, of `a.b[c](d)`."""
    return re.split(r"\W", ast.unparse(value))[0]


def _globals_read(table: symtable.SymbolTable) -> set[str]:
    own = {
        symbol.get_name() for symbol in table.get_symbols() if symbol.is_referenced() and symbol.is_global()
    }
    return own.union(*map(_globals_read, table.get_children()))


def _handed_on(node: ast.AST) -> set[str]:
    match node:
        case ast.Name(name):
            return {name}
        case ast.Compare() | ast.JoinedStr() | ast.Call(ast.Subscript()):  # the last is a launch
            return set()
        case ast.Call() if head(node) in _ONLY_READ:
            return set()
    return set().union(*map(_handed_on, ast.iter_child_nodes(node)))


def _has_function(statement: Definition) -> bool:
    return any(isinstance(part, ast.FunctionDef | ast.Lambda) for part in ast.walk(statement.node))


def _with_callees(statement: Definition, available: list[Definition]) -> list[Definition]:
    """A statement that uses a function may do whatever that function does."""
    parts = [statement]
    for part in parts:  # it grows as we go
        parts += [
            other
            for other in available
            if other.binds & part.reads and other not in parts and _has_function(other)
        ]
    return parts
