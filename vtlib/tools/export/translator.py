"""Prints a kernel's Ascend C. It runs in pyasc's environment, where there is no vtlib and Python may be 3.9.

pyasc's public launch wants the vendor's compiler, so this takes only the steps that come before it.
Arguments: the module, the kernel's name, its parameters as JSON, and any passes to leave out.
Exit status 3 is pyasc's refusal, and 4 is ours: it prints a code of `messages.tools.Pyasc`, with its arguments.
"""

import ast
import contextlib
import inspect
import json
import runpy
import sys
from importlib import import_module
from typing import Any


class Refusal(BaseException):
    """pyasc would wrap an Exception in one of its own."""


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
    refuse_negated_floats(codegen.FunctionVisitor)
    refuse_lost_fields(codegen.FunctionVisitor)
    scalars = {"int": "int32", "float": "float32", "bool": "int8"}
    try:
        with contextlib.redirect_stdout(sys.stderr):
            names = runpy.run_path(module)
            kernel = names[name]
            arguments, constants = {}, {}
            for parameter, kind, detail in json.loads(parameters):
                if kind == "constant":
                    constants[parameter] = asc.ConstExpr(eval(detail, {"asc": asc}))
                elif kind == "struct":
                    arguments[parameter] = types.StructArgType(names[detail])
                elif kind == "address":
                    arguments[parameter] = types.PointerArgType(dtype(detail))
                else:
                    arguments[parameter] = types.PlainArgType(dtype(scalars[kind]))
            program = kernel._run_codegen(
                types.Specialization(arguments, constants), codegen.CodegenOptions()
            )
            compiler = object.__new__(compiling.Compiler)  # its __init__ looks for the toolkit
            compiler.options = kernel.extract_kwargs(compiling.CompileOptions, dict(kernel.default_options))
            source = ""  # these options are the compiler's, and leave no trace in the C++
            if not compiler.options.auto_sync:
                source += "// Compile this with automatic synchronisation off (auto_sync=False).\n"
            if compiler.options.kernel_type:
                source += f"// Its kernel type is KERNEL_TYPE_{compiler.options.kernel_type.name}.\n"
            compiler.run_passes(program)
            source += compiler.run_translation(program)
    except Refusal as refusal:
        print(json.dumps(refusal.args))
        return 4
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
                raise Refusal("TESTED_ONCE", {"name": name})
            if isinstance(before.get(name), (int, float)):
                continue  # a plain number has no identity to share
            for other in set().union(*map(names_in, node.body)) - {name}:
                if other in before and before[other] is before.get(name):
                    raise Refusal("SHARED_VALUE", {"name": name, "other": other})
        return block

    visitor.compute_inout = checked


def refuse_wrong_helpers(visitor: Any) -> None:
    """pyasc translates a helper once, and would use the ConstExpr values and the dtypes of its first call for all."""
    translate_call = visitor.call_jit_function
    first_calls: dict[str, dict[str, str]] = {}

    def checked(self: Any, helper: Any, arguments: Any, keywords: Any) -> Any:
        signature = inspect.signature(helper.fn)
        given = signature.bind(*arguments, **keywords).arguments
        constants = {name for name in given if "ConstExpr" in str(signature.parameters[name])}
        call = {name: repr(it) if name in constants else type_of(it) for name, it in given.items()}
        for name, first in first_calls.setdefault(helper.__name__, call).items():
            if call[name] != first:
                code = "TWO_CONSTANTS" if name in constants else "TWO_TYPES"
                raise Refusal(code, {"helper": helper.__name__, "name": name})
        # pyasc shares this table with a helper only if it is not empty, and would lose a helper's helpers.
        self.state.visited_return_types.setdefault("", [])
        return translate_call(self, helper, arguments, keywords)

    visitor.call_jit_function = checked


def type_of(value: Any) -> str:
    value = getattr(value, "value", value) if type(value).__name__ == "ConstExpr" else value
    return str(getattr(value, "dtype", {int: "int32", float: "float32"}.get(type(value))))


def refuse_negated_floats(visitor: Any) -> None:
    """pyasc loses the type of the result, and fails later with no word of why."""
    translate_sign = visitor.visit_UnaryOp

    def checked(self: Any, node: ast.UnaryOp) -> Any:
        result = translate_sign(self, node)
        if type(result).__module__.startswith("asc._C"):
            raise Refusal("NEGATED_FLOAT", {"value": ast.unparse(node).removeprefix("-")})
        return result

    visitor.visit_UnaryOp = checked


def refuse_lost_fields(visitor: Any) -> None:
    """pyasc's parameter structs take a field that is set later, and write no C++ for it."""
    translate_assignment = visitor.visit_Assign

    def checked(self: Any, node: ast.Assign) -> Any:
        for target in (part for it in node.targets for part in ast.walk(it)):
            if isinstance(target, ast.Attribute) and isinstance(target.ctx, ast.Store):
                struct = type(self.visit(target.value))
                if struct.__module__ == "asc.language.core.types" and not hasattr(struct, target.attr):
                    raise Refusal("FIELD_SET", {"target": ast.unparse(target), "struct": struct.__name__})
        return translate_assignment(self, node)

    visitor.visit_Assign = checked


def names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
