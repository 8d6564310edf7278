"""Prints a kernel's Ascend C. It runs in pyasc's environment, where there is no vtlib and Python may be 3.9.

pyasc's public launch wants the vendor's compiler, so this takes only the steps that come before it.
Arguments: the module, the kernel's name, its parameters as JSON, and any passes to leave out.
Exit status 3 is a refusal.
"""

import ast
import contextlib
import inspect
import json
import runpy
import sys
from importlib import import_module
from typing import Any


def main(module: str, name: str, parameters: str, *passes_to_skip: str) -> int:
    asc = import_module("asc")
    types = import_module("asc.codegen.specialization")
    codegen = import_module("asc.codegen.function_visitor")
    compiling = import_module("asc.runtime.compiler")
    dtype = import_module("asc.language.core.dtype").DataType
    for skipped in passes_to_skip:
        setattr(compiling.passes.ascendc, skipped, lambda _: None)
    refuse_wrong_loops(codegen.FunctionVisitor)
    refuse_wrong_helpers(codegen.FunctionVisitor)
    scalars = {"int": "int32", "float": "float32", "bool": "int8"}
    try:
        with contextlib.redirect_stdout(sys.stderr):
            kernel = runpy.run_path(module)[name]
            arguments, constants = {}, {}
            for parameter, kind, detail in json.loads(parameters):
                if kind == "constant":
                    constants[parameter] = asc.ConstExpr(eval(detail, {"asc": asc}))
                elif kind == "address":
                    arguments[parameter] = types.PointerArgType(dtype(detail))
                else:
                    arguments[parameter] = types.PlainArgType(dtype(scalars[kind]))
            program = kernel._run_codegen(
                types.Specialization(arguments, constants), codegen.CodegenOptions()
            )
            compiler = object.__new__(compiling.Compiler)  # its __init__ looks for the toolkit
            compiler.options = compiling.CompileOptions()
            compiler.run_passes(program)
            source = compiler.run_translation(program)
    except Exception as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr)
        return 3
    print(source, end="")
    return 0


def refuse_wrong_loops(visitor: Any) -> None:
    """Two sorts of loop for which pyasc writes wrong C++ without a word."""
    translate_block = visitor.compute_inout

    def checked(self: Any, node: Any, *arguments: Any, **options: Any) -> Any:
        before = dict(self.scope.local_vars)
        block = translate_block(self, node, *arguments, **options)
        for name in block.init_handles if isinstance(node, (ast.For, ast.While)) else ():
            if isinstance(node, ast.While) and name in names_in(node.test):
                raise ValueError(
                    f"pyasc would test `{name}` only once, and loop for ever. Use `for` over a range."
                )
            if isinstance(before.get(name), (int, float)):
                continue  # a plain number has no identity to share
            for other in set().union(*map(names_in, node.body)) - {name}:
                if other in before and before[other] is before.get(name):
                    raise ValueError(
                        f"`{name}` starts as a copy of `{other}`, and pyasc would change both in the loop. "
                        f"Work `{name}` out from the loop's counter."
                    )
        return block

    visitor.compute_inout = checked


def refuse_wrong_helpers(visitor: Any) -> None:
    """pyasc translates a helper once, and would use the ConstExpr values of its first call for all."""
    translate_call = visitor.call_jit_function
    first_calls: dict[str, dict[str, str]] = {}

    def checked(self: Any, helper: Any, arguments: Any, keywords: Any) -> Any:
        signature = inspect.signature(helper.fn)
        given = signature.bind(*arguments, **keywords).arguments
        constants = {
            name: repr(given[name]) for name in given if "ConstExpr" in str(signature.parameters[name])
        }
        if first_calls.setdefault(helper.__name__, constants) != constants:
            raise ValueError(
                f"{helper.__name__} is called with different ConstExpr values, and pyasc would use the first "
                "for all. Make the parameter an int, or write two helpers."
            )
        return translate_call(self, helper, arguments, keywords)

    visitor.call_jit_function = checked


def names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
