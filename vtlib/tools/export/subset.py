"""Finds the Python that pyasc is known to refuse. It needs no pyasc, and pyasc has the last word."""

import ast
import builtins
from collections.abc import Iterator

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
_REFUSED: dict[type[ast.AST], str] = {
    ast.Break: "`break`; work out the number of turns before the loop",
    ast.Continue: "`continue`; put the rest of the loop under an `if`",
    ast.Try: "`try`",
    ast.Raise: "`raise`; check the arguments on the host",
    ast.FunctionDef: "nested function; move it to the top level, under @asc.jit",
    ast.Lambda: "`lambda`",
    ast.comprehension: "comprehension",
    ast.Dict: "dict",
    ast.Set: "set",
    ast.NamedExpr: "`:=`",
    ast.Starred: "`*` before an argument",
    ast.Global: "`global`",
    ast.Import: "import inside a kernel",
    ast.ImportFrom: "import inside a kernel",
    ast.Match: "`match`",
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
    faults = {
        fault for function in functions if function.decorator_list for fault in _faults(function, missing)
    }
    return [f"`{lines[line - 1].strip()}`: pyasc has no {what}." for line, what in sorted(faults)]


def _faults(function: ast.FunctionDef, missing: set[str]) -> Iterator[tuple[int, str]]:
    if function.args.defaults or function.args.kwonlyargs or function.args.posonlyargs:
        yield function.lineno, "default, keyword-only or positional-only parameter"
    yield from _escapes(function)
    for statement in function.body:
        for node in ast.walk(statement):
            line = getattr(node, "lineno", statement.lineno)
            match node:
                case _ if type(node) in _REFUSED:
                    yield line, _REFUSED[type(node)]
                case ast.Name("min" | "max" as name) if name in missing:
                    yield line, f"`{name}`; write `a if a {'<' if name == 'min' else '>'} b else b`"
                case ast.Name(name) if name in missing:
                    yield line, f"`{name}`"
                case ast.Call(ast.Attribute(ast.Name("np" | "numpy" | "math" as name)), arguments) if any(
                    _is_run_time(argument, function) for argument in arguments
                ):
                    yield line, f"`{name}` for values that are known only on the chip"
                case ast.Compare(ops=[_, _, *_]):
                    yield line, "chained comparison; write `a < b and b < c`"
                case ast.BoolOp(values=[_, _, _, *_]):
                    yield line, "chain of three `and` or `or`; bracket them in pairs"
                case ast.Assign(targets=[_, _, *_]):
                    yield line, "chained assignment"
                case ast.For(iter=source) if not isinstance(source, ast.Call):
                    yield line, "`for` over anything but a range"
                case ast.While(test=test) if not isinstance(test, ast.Constant):
                    yield line, "working `while`: it tests the condition only once; use `for` over a range"
                case ast.For() | ast.While() | ast.If() if not _is_decided_early(node, function):
                    returns = (inner for inner in ast.walk(node) if isinstance(inner, ast.Return))
                    yield from ((inner.lineno, "`return` from inside a loop or an `if`") for inner in returns)


def _is_decided_early(node: ast.stmt, function: ast.FunctionDef) -> bool:
    """May this be an `if` on constants, which pyasc settles as it translates?"""
    return isinstance(node, ast.If) and not _is_run_time(node.test, function)


def _is_run_time(value: ast.expr, function: ast.FunctionDef) -> bool:
    changing = {
        each.arg for each in function.args.args if each.annotation and ast.unparse(each.annotation) == "int"
    }
    changing |= {n.id for n in ast.walk(function) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return any(isinstance(part, ast.Name) and part.id in changing for part in ast.walk(value))


def _escapes(function: ast.FunctionDef) -> Iterator[tuple[int, str]]:
    """Names that are read after the block that first set them has ended."""

    def names(node: ast.AST, context: type[ast.expr_context]) -> list[ast.Name]:
        return [
            each for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, context)
        ]

    def walk(block: list[ast.stmt], known: set[str]) -> Iterator[tuple[int, str]]:
        for node in block:
            head = node.iter if isinstance(node, ast.For) else getattr(node, "test", node)
            if not isinstance(node, ast.With):
                for name in names(head, ast.Load):
                    if name.id in local - known:
                        yield (
                            name.lineno,
                            f"`{name.id}` here; give it a value before the `if` or loop that sets it",
                        )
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
