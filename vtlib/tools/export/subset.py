"""Finds the Python that pyasc is known to refuse. It needs no pyasc, and pyasc has the last word."""

import ast
import builtins
from collections.abc import Iterator

from vtlib.messages import Message
from vtlib.messages.tools import Subset

_BUILTINS = {
    "dict",
    "float",
    "int",
    "isinstance",
    "issubclass",
    "len",
    "list",
    "range",
    "repr",
    "str",
    "tuple",
    "type",
}
_REFUSED: dict[type[ast.AST], Message] = {
    ast.Break: Subset.BREAK(),
    ast.Continue: Subset.CONTINUE(),
    ast.Try: Subset.LACKS(name="try"),
    ast.Raise: Subset.RAISE(),
    ast.FunctionDef: Subset.NESTED(),
    ast.Lambda: Subset.LACKS(name="lambda"),
    ast.comprehension: Subset.COMPREHENSION(),
    ast.Dict: Subset.DICT_OR_SET(),
    ast.Set: Subset.DICT_OR_SET(),
    ast.NamedExpr: Subset.LACKS(name=":="),
    ast.Starred: Subset.STAR(),
    ast.Global: Subset.LACKS(name="global"),
    ast.Import: Subset.IMPORT(),
    ast.ImportFrom: Subset.IMPORT(),
    ast.Match: Subset.LACKS(name="match"),
}


def unportable(module: str) -> list[str]:
    """A sentence for each line of a pyasc module's jit functions that is outside pyasc's subset."""
    tree, lines = ast.parse(module), module.split("\n")
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    stored = {
        node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    own = (
        stored
        | {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
        | {f.name for f in functions}
    )
    missing = set(vars(builtins)) - _BUILTINS - own
    faults = (
        fault for function in functions if function.decorator_list for fault in _faults(function, missing)
    )
    said = {(line, str(Subset.AT(line=lines[line - 1].strip(), fault=fault))) for line, fault in faults}
    return [sentence for _, sentence in sorted(said)]


def _faults(function: ast.FunctionDef, missing: set[str]) -> Iterator[tuple[int, Message]]:
    if function.args.defaults or function.args.kwonlyargs or function.args.posonlyargs:
        yield function.lineno, Subset.PARAMETER()
    yield from _escapes(function)
    yield from _rebindings(function)
    for statement in function.body:
        for node in ast.walk(statement):
            line = getattr(node, "lineno", statement.lineno)
            match node:
                case _ if type(node) in _REFUSED:
                    yield line, _REFUSED[type(node)]
                case ast.Name("min" | "max" as name) if name in missing:
                    yield line, Subset.MIN_OR_MAX(name=name, sign="<" if name == "min" else ">")
                case ast.Name(name) if name in missing:
                    yield line, Subset.LACKS(name=name)
                case ast.Call(ast.Attribute(ast.Name("np" | "numpy" | "math" as name)), arguments) if any(
                    _is_run_time(argument, function) for argument in arguments
                ):
                    yield line, Subset.HOST_MODULE(name=name)
                case ast.Compare(ops=[_, _, *_]):
                    yield line, Subset.CHAINED_COMPARISON()
                case ast.BoolOp(values=[_, _, _, *_]):
                    yield line, Subset.CHAINED_LOGIC()
                case ast.Assign(targets=[_, _, *_]):
                    yield line, Subset.CHAINED_ASSIGNMENT()
                case ast.For(iter=source) if not isinstance(source, ast.Call):
                    yield line, Subset.FOR()
                case ast.While(test=test) if not isinstance(test, ast.Constant):
                    yield line, Subset.WHILE()
                case ast.For() | ast.While() | ast.If() if not _is_decided_early(node, function):
                    returns = (inner for inner in ast.walk(node) if isinstance(inner, ast.Return))
                    yield from ((inner.lineno, Subset.RETURN()) for inner in returns)


def _is_decided_early(node: ast.stmt, function: ast.FunctionDef) -> bool:
    """May this be an `if` on constants, which pyasc settles as it translates?"""
    return isinstance(node, ast.If) and not _is_run_time(node.test, function)


def _is_run_time(value: ast.expr, function: ast.FunctionDef) -> bool:
    changing = {
        each.arg for each in function.args.args if each.annotation and ast.unparse(each.annotation) == "int"
    }
    changing |= {n.id for n in ast.walk(function) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return any(isinstance(part, ast.Name) and part.id in changing for part in ast.walk(value))


def _rebindings(function: ast.FunctionDef) -> Iterator[tuple[int, Message]]:
    """In a block that the chip decides on, a name may only go from one value of the chip's to another."""

    def is_constant(value: ast.AST, known: dict[str, bool]) -> bool:
        match value:
            case ast.Name(name):
                return known.get(name, True)
            case ast.Attribute(attr="dtype") | ast.Call(ast.Attribute(attr="sizeof")):
                return True
            case ast.Call() | ast.IfExp():
                return False
        return all(is_constant(part, known) for part in ast.iter_child_nodes(value))

    def walk(block: list[ast.stmt], known: dict[str, bool], outer: set[str]) -> Iterator[tuple[int, Message]]:
        for node in block:
            match node:
                case ast.Assign([ast.Name(name)], value) | ast.AugAssign(ast.Name(name), _, value):
                    constant = is_constant(value, known) and (
                        isinstance(node, ast.Assign) or known.get(name, False)
                    )
                    if name in outer and (constant or known[name]):
                        yield node.lineno, Subset.MIXED(name=name)
                    else:
                        known[name] = constant
                case ast.If(test) if is_constant(test, known) or _is_decided_early(node, function):
                    yield from walk(node.body + node.orelse, known, outer)
                case ast.If():
                    for branch in (node.body, node.orelse):
                        yield from walk(branch, dict(known), set(known))
                case ast.For(ast.Name(name), source) if "static_range" in ast.unparse(source):
                    yield from walk(node.body, known | {name: True}, outer)
                case ast.For(ast.Name(name)):
                    if name in known:
                        yield node.lineno, Subset.COUNTER(name=name)
                    yield from walk(node.body, known | {name: False}, set(known))
                case ast.Assign():
                    stored = (
                        it
                        for it in ast.walk(node)
                        if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store)
                    )
                    known |= {it.id: is_constant(node.value, known) for it in stored}

    parameters = {it.arg: "ConstExpr" in ast.unparse(it) for it in function.args.args}
    yield from walk(function.body, parameters, set())


def _escapes(function: ast.FunctionDef) -> Iterator[tuple[int, Message]]:
    """Names that are read after the block that first set them has ended."""

    def names(node: ast.AST, context: type[ast.expr_context]) -> list[ast.Name]:
        return [
            each for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, context)
        ]

    def walk(block: list[ast.stmt], known: set[str]) -> Iterator[tuple[int, Message]]:
        for node in block:
            head = node.iter if isinstance(node, ast.For) else getattr(node, "test", node)
            if not isinstance(node, ast.With):
                for name in names(head, ast.Load):
                    if name.id in local - known:
                        yield name.lineno, Subset.ESCAPES(name=name.id)
            if isinstance(node, ast.For | ast.While | ast.If) and not _is_decided_early(node, function):
                counter = (
                    {each.id for each in names(node.target, ast.Store)}
                    if isinstance(node, ast.For)
                    else set()
                )
                for inner in (node.body, node.orelse):
                    yield from walk(inner, known | counter)
            else:
                known |= {each.id for each in names(node, ast.Store)}

    local = {each.id for each in names(function, ast.Store)}
    yield from walk(function.body, {each.arg for each in function.args.args})
