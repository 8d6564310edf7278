"""Finds the Python that pyasc is known to refuse. It needs no pyasc, and pyasc has the last word."""

import ast
import builtins
from collections.abc import Iterator
from typing import TypeAlias

from vtlib.messages import N_, tr

from ..sources import head

Known: TypeAlias = dict[str, bool]  # each name that has a value, and whether pyasc knows it as it translates
Fault: TypeAlias = tuple[int, str]  # a line's number, and a sentence

_BUILTINS = set("dict float int isinstance issubclass len list range repr str tuple type".split())  # noqa: SIM905
_HOST_MODULES = {"np", "numpy", "math"}
_KEYWORDS = {"Try": "try", "Lambda": "lambda", "NamedExpr": ":=", "Global": "global", "Match": "match"}
_REFUSED = {
    ast.Break: N_("pyasc has no `break`; work out the number of turns before the loop."),
    ast.Continue: N_("pyasc has no `continue`; put the rest of the loop under an `if`."),
    ast.Raise: N_("pyasc has no `raise`; check the arguments on the host."),
    ast.FunctionDef: N_("pyasc has no nested function; move it to the top level, under @asc.jit."),
    ast.comprehension: N_("pyasc has no comprehension."),
    ast.Dict | ast.Set: N_("pyasc has no dict or set."),
    ast.Starred: N_("pyasc has no `*` before an argument."),
    ast.Import | ast.ImportFrom: N_("pyasc has no import inside a kernel."),
}
_NOT_SET = N_("pyasc has no `{name}` here; give it a value before the `if` or loop that sets it.")
_CHANGES_KIND = N_(
    "pyasc cannot change `{name}` between a constant and a value of the chip's inside an `if` or a loop; "
    "choose in one expression, as in `count = left if left < tile else tile`."
)
_COUNTER_TAKEN = N_(
    "pyasc cannot count with `{name}`, which already has a value; give the loop's counter a name of its own."
)


def unportable(module: str) -> list[str]:
    """A sentence for each line of a pyasc module's jit functions that is outside pyasc's subset."""
    tree = ast.parse(module)
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    own = _stored(tree) | {function.name for function in functions}
    missing = vars(builtins).keys() - _BUILTINS - own
    faults = {
        fault for function in functions if function.decorator_list for fault in _faults(function, missing)
    }
    lines = module.split("\n")
    return [
        tr("`{line}`: {fault}", line=lines[line - 1].strip(), fault=fault) for line, fault in sorted(faults)
    ]


def _faults(function: ast.FunctionDef, missing: set[str]) -> Iterator[Fault]:
    """Follows one function as pyasc would. `missing` are the builtins that it lacks."""
    own = _stored(function)

    def read(block: list[ast.stmt], known: Known, outer: Known | None) -> Iterator[Fault]:
        """In a block that the chip decides on, `outer` is what was known before it."""
        for node in block:
            line = node.lineno
            header = getattr(node, "iter", None) or getattr(node, "test", node)  # without a body of its own
            for part in (node, *ast.walk(header)):
                yield from ((line, sentence) for sentence in _lacks(part, known, missing))
            if isinstance(node, ast.With):  # it opens no scope
                known |= dict.fromkeys(_stored(node), False)
            for name in _names(header, ast.Load) & own - known.keys():
                yield line, tr(_NOT_SET, name=name)
            match node:
                case ast.Assign([ast.Name(name)], value) | ast.AugAssign(ast.Name(name), _, value):
                    constant = _is_constant(value, known) and (
                        isinstance(node, ast.Assign) or known.get(name, False)
                    )
                    if outer and name in outer and (constant or known[name]):
                        yield line, tr(_CHANGES_KIND, name=name)
                    else:
                        known[name] = constant
                case ast.If(test) if _is_constant(test, known):
                    yield from read(node.body + node.orelse, known, outer)
                case ast.If() | ast.While():
                    for branch in (node.body, node.orelse):
                        yield from read(branch, dict(known), known)
                case ast.For(target, source) if "static_range" in ast.unparse(source):
                    yield from read(node.body, known | dict.fromkeys(_stored(target), True), outer)
                case ast.For(target):
                    for name in _stored(target) & known.keys():
                        yield line, tr(_COUNTER_TAKEN, name=name)
                    yield from read(node.body, known | dict.fromkeys(_stored(target), False), known)
                case ast.Return() if outer is not None:
                    yield line, tr("pyasc has no `return` from inside a loop or an `if`.")
                case _:
                    constant = _is_constant(getattr(node, "value", None) or node, known)
                    known |= dict.fromkeys(_stored(node), constant)

    parameters = function.args
    if parameters.defaults or parameters.kwonlyargs or parameters.posonlyargs:
        yield function.lineno, tr("pyasc has no default, keyword-only or positional-only parameter.")
    given = {
        each.arg: "ConstExpr" in ast.unparse(each)
        for each in ast.walk(parameters)
        if isinstance(each, ast.arg)
    }
    yield from read(function.body, given, outer=None)


def _lacks(node: ast.AST, known: Known, missing: set[str]) -> Iterator[str]:
    yield from (tr(sentence) for kind, sentence in _REFUSED.items() if isinstance(node, kind))
    if keyword := _KEYWORDS.get(type(node).__name__):
        yield tr("pyasc has no `{name}`.", name=keyword)
    match node:
        case ast.Name("min" | "max" as name) if name in missing:
            yield tr(
                "pyasc has no `{name}`; write `a if a {sign} b else b`.",
                name=name,
                sign="<" if name == "min" else ">",
            )
        case ast.Name(name) if name in missing:
            yield tr("pyasc has no `{name}`.", name=name)
        case ast.Call() if head(node) in _HOST_MODULES and not _is_constant(node, known):
            yield tr("pyasc has no `{name}` for values that are known only on the chip.", name=head(node))
        case ast.Compare(ops=[_, _, *_]):
            yield tr("pyasc has no chained comparison; write `a < b and b < c`.")
        case ast.BoolOp(values=[_, _, _, *_]):
            yield tr("pyasc has no chain of three `and` or `or`; bracket them in pairs.")
        case ast.Assign([_, _, *_]):
            yield tr("pyasc has no chained assignment.")
        case ast.For(iter=source) if not isinstance(source, ast.Call):
            yield tr("pyasc has no `for` over anything but a range.")
        case ast.While(test) if not isinstance(test, ast.Constant):
            yield tr(
                "pyasc has no working `while`: it tests the condition only once; use `for` over a range."
            )


def _is_constant(value: ast.AST, known: Known) -> bool:
    match value:
        case ast.Name(name):
            return known.get(name, True)
        case ast.Attribute(attr="dtype") | ast.Call(ast.Attribute(attr="sizeof")):
            return True
        case ast.Call() | ast.IfExp() if head(value) not in _HOST_MODULES | _BUILTINS:
            return False
    return all(_is_constant(part, known) for part in ast.iter_child_nodes(value))


def _stored(node: ast.AST) -> set[str]:
    return _names(node, ast.Store) | {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)}


def _names(node: ast.AST, context: type) -> set[str]:
    return {
        part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, context)
    }
