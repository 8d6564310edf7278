"""Prints a kernel's Ascend C. This script runs in pyasc's environment, where there is no vtlib.

pyasc's public launch wants the vendor's compiler, so this takes only the steps that come before it.
Arguments: the module, the kernel's name, its parameters as JSON, and any passes to leave out.
Exit status 3 is a refusal.
"""

import contextlib
import json
import runpy
import sys
from importlib import import_module


def main(module: str, name: str, parameters: str, *passes_to_skip: str) -> int:
    asc = import_module("asc")
    types = import_module("asc.codegen.specialization")
    codegen = import_module("asc.codegen.function_visitor")
    compiling = import_module("asc.runtime.compiler")
    dtype = import_module("asc.language.core.dtype").DataType
    for skipped in passes_to_skip:
        setattr(compiling.passes.ascendc, skipped, lambda _: None)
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


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
