"""Cuts out of a file or a notebook just the source that some of its definitions need."""

import ast
import builtins
import inspect
import json
import linecache
import re
import symtable
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

_IMPORTS = (ast.Import, ast.ImportFrom)
_DEFS = (ast.FunctionDef, ast.ClassDef)
_ANY = "*"  # stands for every name
_ONLY_READ = {*vars(builtins), "vtlib", "asc", "display"} - {
    "setattr",
    "delattr",
    "next",
    "vars",
    "map",
    "filter",
}
_HAND_ON_NOTHING = {"len", "int", "float", "bool", "str", "repr", "range", "sum", "vtlib", "asc"}


@dataclass(frozen=True)
class Definition:
    """A top-level statement, and what it may do to the names of its module."""

    node: ast.stmt
    text: str
    binds: frozenset[str]
    reads: frozenset[str]
    reads_at_once: frozenset[str] = frozenset()  # a function reads the others when it is called
    changes: frozenset[str] = frozenset()  # for a function or a class, when it is called
    touches: frozenset[str] = frozenset()  # as `changes`, but only if the value can be changed in place


def code_cells(notebook: Path) -> list[str]:
    cells = json.loads(notebook.read_text(encoding="utf-8-sig"))["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


def definitions(source: str) -> list[Definition]:
    found = []
    lines, body = source.split("\n"), ast.parse(source).body
    for node in body:
        if isinstance(node, _IMPORTS):
            for alias in node.names:  # one by one, so that those not needed stay behind
                single = ast.parse(ast.unparse(node)).body[0]
                assert isinstance(single, _IMPORTS)
                single.names = [alias]
                found.append(_definition(single, ast.unparse(single)))
        elif node.col_offset or any(it.col_offset and it.lineno == node.end_lineno for it in body):
            found.append(_definition(node, ast.unparse(node)))  # it shares its line
        else:
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            found.append(_definition(node, "\n".join(lines[first - 1 : node.end_lineno])))
    return found


def needed(
    available: list[Definition], names: Iterable[str], mutable: Set[str] = frozenset()
) -> list[Definition]:
    """The statements that give these names their last values, and whatever those read, in their first order."""
    available, end = _with_their_calls(available), len(available)
    chosen: set[int] = set()
    wanted, seen = {(name, end) for name in names}, set[tuple[str, int]]()
    while wanted:
        name, when = wanted.pop()
        seen.add((name, when))
        for index in _deciding(available[:when], name, name in mutable):
            chosen.add(index)
            it = available[index]
            wanted |= {(read, index) for read in it.reads_at_once}
            wanted |= {(read, time) for read in it.reads - it.reads_at_once for time in (when, end)}
            wanted |= {(bound, end) for bound in it.binds & mutable}  # another name for the same value
        wanted -= seen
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


def _definition(node: ast.stmt, text: str) -> Definition:
    table = symtable.symtable(text.replace("await ", ""), "<definition>", "exec")  # a notebook may await
    symbols = table.get_symbols()
    binds = {it.get_name() for it in symbols if it.is_assigned() or it.is_imported()}
    reads = _globals_read(table) | (binds if isinstance(node, ast.AugAssign) else frozenset())
    at_once = (
        {it.get_name() for it in symbols if it.is_referenced()}
        if isinstance(node, ast.FunctionDef)
        else reads
    )
    changes: set[str] = set()
    touches: set[str] = set()
    for part in ast.walk(node):
        match part:
            case ast.Global(names):
                changes |= set(names)
            case ast.NamedExpr(ast.Name(name), value):
                changes.add(name)  # even from inside a comprehension
                touches |= _roots(value)
            case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store() | ast.Del()):
                changes |= {_head(part)} & reads
                touches |= _roots(part)
            case ast.alias("*") | ast.Call(ast.Name("exec" | "globals" | "locals")):
                changes.add(_ANY)
            case ast.Call(ast.Name() | ast.Attribute() as function) if _head(function) not in _ONLY_READ:
                touches = touches.union(
                    *map(_roots, [function, *part.args, *(it.value for it in part.keywords)])
                )
            case (
                ast.Assign(value=value)
                | ast.AnnAssign(value=value)
                | ast.Return(value)
                | ast.Lambda(body=value)
                | ast.For(iter=value)
                | ast.comprehension(iter=value)
            ) if value:
                touches |= _roots(value)  # it may now have a second name
    return Definition(
        node, text, frozenset(binds), reads, frozenset(at_once), frozenset(changes), reads & touches
    )


def _head(value: ast.expr) -> str:
    """`a`, of `a.b[c](d)`."""
    while isinstance(value, ast.Subscript | ast.Attribute | ast.Call):
        value = value.func if isinstance(value, ast.Call) else value.value
    return value.id if isinstance(value, ast.Name) else ""


def _roots(value: ast.AST) -> set[str]:
    """The names whose values, or parts of them, this expression may hand on."""
    if isinstance(value, ast.Name):
        return {value.id}
    if isinstance(value, ast.Compare | ast.JoinedStr) or (
        isinstance(value, ast.Call) and _head(value) in _HAND_ON_NOTHING
    ):
        return set()
    return set().union(*map(_roots, ast.iter_child_nodes(value)))


def _with_their_calls(available: list[Definition]) -> list[Definition]:
    """A statement that uses a function may do whatever that function does."""

    def used(it: Definition, seen: set[str]) -> Iterator[Definition]:
        yield it
        names = it.reads - seen
        seen |= names
        for other in available:
            if other.binds & names and any(
                isinstance(it, (*_DEFS, ast.Lambda)) for it in ast.walk(other.node)
            ):
                yield from used(other, seen)

    found = []
    for it in available:
        parts = [] if isinstance(it.node, ast.FunctionDef) else list(used(it, set()))
        changes = frozenset(name for part in parts for name in part.changes)
        touches = frozenset(name for part in parts for name in part.touches)
        found.append(replace(it, changes=changes, touches=touches))
    return found


def _deciding(before: list[Definition], name: str, is_mutable: bool) -> list[int]:
    """The last statement that is sure to bind `name`, and each later one that may change it."""
    found: list[int] = []
    wild: list[int] = []
    for index, it in reversed(list(enumerate(before))):
        if name in it.binds and isinstance(it.node, (*_IMPORTS, *_DEFS)):
            return [*found, index]
        if name in it.binds | it.changes or (is_mutable and name in it.touches):
            found.append(index)
            if name in it.binds and isinstance(it.node, ast.Assign):
                break
        elif _ANY in it.changes and not hasattr(builtins, name):
            wild.append(index)
    return found + wild
