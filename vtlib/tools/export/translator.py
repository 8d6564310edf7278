"""Prints a kernel's Ascend C. It runs in pyasc's environment, where there is no vtlib and Python may be 3.9.

pyasc's public launch wants the vendor's compiler, so this takes only the steps that come before it.
Arguments: the module, the kernel's name, its parameters as JSON, and any passes to leave out.
Exit status 3 is pyasc's refusal, and 4 is ours: it prints an English text and its arguments, as JSON.
"""

import ast
import contextlib
import inspect
import json
import runpy
import sys
from functools import partialmethod
from importlib import import_module
from typing import Any


class Refusal(BaseException):
    """pyasc would wrap an Exception in one of its own."""


def N_(text: str) -> str:
    """Marks a text for vtlib's catalogues."""
    return text


SCALARS = {"int": "int32", "float": "float32", "bool": "int8"}
first_given: dict[tuple[str, str], str] = {}  # to each parameter of each helper
TWO_CONSTANTS = N_(
    "{helper} is called with different ConstExpr values, and pyasc would use the first for all. "
    "Make the parameter an int, or write two helpers."
)
TWO_TYPES = N_(
    "{helper} is called with different dtypes for `{name}`, and pyasc translates a helper only once. "
    "Write one helper for each dtype."
)


def main(module: str, name: str, parameters: str, *passes_to_skip: str) -> int:
    asc = import_module("asc")
    types = import_module("asc.codegen.specialization")
    codegen = import_module("asc.codegen.function_visitor")
    compiling = import_module("asc.runtime.compiler")
    dtype = import_module("asc.language.core.dtype").DataType
    for skipped in passes_to_skip:
        setattr(compiling.passes.ascendc, skipped, lambda _: None)
    for check in (compute_inout, call_jit_function, visit_UnaryOp, visit_Assign):
        original = getattr(codegen.FunctionVisitor, check.__name__)
        setattr(codegen.FunctionVisitor, check.__name__, partialmethod(check, original))
    try:
        with contextlib.redirect_stdout(sys.stderr):
            names = runpy.run_path(module)
            kernel = names[name]
            arguments = {}
            constants = {}
            for parameter, kind, value in json.loads(parameters):
                if kind == "ConstExpr":
                    constants[parameter] = asc.ConstExpr(eval(value, {"asc": asc}))
                elif kind == "GlobalAddress":
                    arguments[parameter] = types.PointerArgType(dtype(value))
                elif kind in SCALARS:
                    arguments[parameter] = types.PlainArgType(dtype(SCALARS[kind]))
                else:
                    arguments[parameter] = types.StructArgType(names.get(kind) or asc.adv.TCubeTiling)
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


# Each check below stands in for the method of pyasc's visitor that has its name, and is given that method.


def compute_inout(self: Any, translate: Any, node: Any, *arguments: Any, **options: Any) -> Any:
    """Two sorts of loop for which pyasc writes wrong C++ without a word."""
    before = dict(self.scope.local_vars)
    block = translate(self, node, *arguments, **options)
    for name in block.init_handles if isinstance(node, (ast.For, ast.While)) else ():
        if isinstance(node, ast.While) and name in names_in(node.test):
            raise Refusal(
                N_("pyasc would test `{name}` only once, and loop for ever. Use `for` over a range."),
                {"name": name},
            )
        if isinstance(before.get(name), (int, float)):
            continue  # a plain number has no identity to share
        for other in set().union(*map(names_in, node.body)) - {name}:
            if other in before and before[other] is before.get(name):
                raise Refusal(
                    N_(
                        "`{name}` starts as a copy of `{other}`, and pyasc would change both in the loop. "
                        "Work `{name}` out from the loop's counter."
                    ),
                    {"name": name, "other": other},
                )
    return block


def call_jit_function(self: Any, translate: Any, helper: Any, arguments: Any, keywords: Any) -> Any:
    """pyasc translates a helper once, and would use the ConstExpr values and the dtypes of its first call for all."""
    signature = inspect.signature(helper.fn)
    for name, value in signature.bind(*arguments, **keywords).arguments.items():
        is_constant = "ConstExpr" in str(signature.parameters[name])
        given = repr(value) if is_constant else type_of(value)
        if first_given.setdefault((helper.__name__, name), given) != given:
            raise Refusal(
                TWO_CONSTANTS if is_constant else TWO_TYPES, {"helper": helper.__name__, "name": name}
            )
    # pyasc shares this table with a helper only if it is not empty, and would lose a helper's helpers.
    self.state.visited_return_types.setdefault("", [])
    return translate(self, helper, arguments, keywords)


def visit_UnaryOp(self: Any, translate: Any, node: ast.UnaryOp) -> Any:
    """pyasc loses the type of a negated float, and fails later with no word of why."""
    result = translate(self, node)
    if type(result).__module__.startswith("asc._C"):
        raise Refusal(
            N_("pyasc cannot negate a float on the chip. For `-{value}`, write `{value} * -1.0`."),
            {"value": ast.unparse(node).removeprefix("-")},
        )
    return result


def visit_Assign(self: Any, translate: Any, node: ast.Assign) -> Any:
    """pyasc's parameter structs take a field that is set later, and write no C++ for it."""
    for target in ast.walk(node):
        if isinstance(target, ast.Attribute) and isinstance(target.ctx, ast.Store):
            struct = type(self.visit(target.value))
            if struct.__module__ == "asc.language.core.types" and not hasattr(struct, target.attr):
                raise Refusal(
                    N_(
                        "pyasc would ignore the assignment to `{target}`. "
                        "Give the value where the {struct} is made."
                    ),
                    {"target": ast.unparse(target), "struct": struct.__name__},
                )
    return translate(self, node)


def type_of(value: Any) -> str:
    value = value.value if type(value).__name__ == "ConstExpr" else value
    return str(getattr(value, "dtype", SCALARS.get(type(value).__name__)))


def names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
