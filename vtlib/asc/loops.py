"""What pyasc's compiler does with a Matmul: it makes a loop of `with matmul.iterate()`, and a mixed launch."""

import ast
import inspect
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import TYPE_CHECKING, Any


class Iteration:
    """The counts of an `iterate`. `@asc.jit` turns a `with` over it into a `for`."""

    def __init__(self, advance: Callable[[], bool]) -> None:
        self._advance = advance

    def __iter__(self) -> Iterator[int]:
        return (count for count, _ in enumerate(iter(self._advance, False)))

    def __bool__(self) -> bool:
        return self._advance()

    if TYPE_CHECKING:

        def __enter__(self) -> int: ...
        def __exit__(self, *_: object) -> None: ...


class _WithAsFor(ast.NodeTransformer):
    def visit_With(self, node: ast.With) -> ast.AST:
        self.generic_visit(node)
        match node.items:
            case [ast.withitem(ast.Call(ast.Attribute(attr="iterate")) as blocks, count)]:
                return ast.copy_location(
                    ast.For(count or ast.Name("_", ast.Store()), blocks, node.body, []), node
                )
        return node


def make_loops(function: FunctionType) -> None:
    """Its whole file is compiled again, so that it keeps its lines and its closure."""
    old = function.__code__
    if "iterate" not in old.co_names:
        return
    try:
        lines, _ = inspect.findsource(function)
    except OSError:  # a `for` needs no source
        return
    tree = ast.fix_missing_locations(_WithAsFor().visit(ast.parse("".join(lines))))
    codes = [compile(tree, old.co_filename, "exec", dont_inherit=True)]
    for code in codes:  # it grows as we go
        if code.co_name == old.co_name and code.co_firstlineno == old.co_firstlineno:
            function.__code__ = code
            return
        codes += filter(inspect.iscode, code.co_consts)


def registers_matmul(function: Callable[..., Any]) -> bool:
    """Itself, or through the helpers that it names."""
    functions = [function]
    for each in functions:
        named = (getattr(each.__globals__.get(name), "__wrapped__", None) for name in each.__code__.co_names)
        functions += [helper for helper in named if inspect.isfunction(helper) and helper not in functions]
    return any("register_matmul" in each.__code__.co_names for each in functions)
