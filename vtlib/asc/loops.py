"""What pyasc's compiler does with a Matmul: it makes a loop of `with matmul.iterate()`, and a mixed launch."""

import ast
import inspect
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType
from typing import Any


class _WithAsFor(ast.NodeTransformer):
    def visit_With(self, node: ast.With) -> ast.AST:
        self.generic_visit(node)
        match node.items:
            case [ast.withitem(ast.Call(ast.Attribute(attr="iterate")) as blocks, count)]:
                return ast.copy_location(
                    ast.For(count or ast.Name("_", ast.Store()), blocks, node.body, []), node
                )
        return node


def with_loops(function: FunctionType) -> FunctionType:
    """Its whole file is compiled again, so that it keeps its lines and its closure."""
    old = function.__code__
    if "iterate" not in old.co_names:
        return function
    try:
        lines, _ = inspect.findsource(function)
    except OSError:  # a `for` needs no source
        return function
    tree = ast.fix_missing_locations(_WithAsFor().visit(ast.parse("".join(lines))))
    codes = _codes(compile(tree, old.co_filename, "exec", dont_inherit=True))
    code = next(
        (new for new in codes if (new.co_name, new.co_firstlineno) == (old.co_name, old.co_firstlineno)), old
    )
    function.__code__ = code
    return function


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def registers_matmul(function: Callable[..., Any]) -> bool:
    """Itself, or through the helpers that it names."""
    functions = [function]
    for each in functions:
        named = (getattr(each.__globals__.get(name), "__wrapped__", None) for name in each.__code__.co_names)
        functions += [helper for helper in named if inspect.isfunction(helper) and helper not in functions]
    return any("register_matmul" in each.__code__.co_names for each in functions)
