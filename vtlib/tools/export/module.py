"""Writes a kernel, with the helpers and constants that it uses, as a module that needs only pyasc."""

import ast
import builtins
import inspect
import math
import re
import textwrap
from enum import Enum
from types import ModuleType
from typing import Any

import numpy as np

from vtlib import asc
from vtlib.asc.kernel import Kernel
from vtlib.hardware import DType
from vtlib.tools.sources import definitions


def pyasc_module(kernel: Any) -> str:
    """The source of `kernel` as it was written, under `import asc`."""
    if not isinstance(kernel, Kernel):
        raise ValueError(f"a kernel is a function with @asc.jit above it, and {kernel!r} is not one")
    module = _Module()
    module.define(inspect.unwrap(kernel).__name__, kernel)
    head = ["\n".join(["import asc", *sorted(module.imports)]), "\n".join(module.constants)]
    return "\n\n\n".join(["\n\n".join(filter(None, head)), *module.functions]) + "\n"


def spelled(value: object) -> str | None:
    """A constant as pyasc source, or None if it has no such spelling."""
    if isinstance(value, DType):
        return f"asc.{value}"
    if isinstance(value, Enum):
        return f"asc.{type(value).__name__}.{value.name}"
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    if value is None or isinstance(value, int | float | str):
        return repr(value)
    if isinstance(value, tuple | list) and None not in (items := [spelled(item) for item in value]):
        inside = ", ".join(map(str, items))
        return f"[{inside}]" if isinstance(value, list) else f"({inside}{',' * (len(items) == 1)})"
    return next((f"asc.{name}" for name, known in vars(asc).items() if known is value), None)


class _Module:
    def __init__(self) -> None:
        self.imports: set[str] = set()
        self.constants: list[str] = []
        self.functions: list[str] = []
        self._values: dict[str, Any] = {"asc": asc}

    def define(self, name: str, value: Any) -> None:
        if name in self._values:
            known = self._values[name]
            if known is not value and (spelled(value) is None or spelled(known) != spelled(value)):
                raise ValueError(f"the kernel and its helpers use the name {name} for two things; rename one")
            return
        self._values[name] = value
        if value is asc:
            self.imports.add(f"import asc as {name}")
        elif isinstance(value, ModuleType) and not value.__name__.startswith("vtlib"):
            self.imports.add(f"import {value.__name__}" + f" as {name}" * (name != value.__name__))
        elif (text := spelled(value)) is not None:
            self.constants.append(f"{name} = {text}")
        elif inspect.isbuiltin(value) and value.__module__ == "math":
            self.imports.add(f"from math import {value.__name__}" + f" as {name}" * (name != value.__name__))
        elif callable(value) and inspect.isfunction(function := inspect.unwrap(value)):
            self._define_function(name, function)
        else:
            raise ValueError(
                f"the kernel uses `{name}`, a {type(value).__name__} that pyasc will not have; "
                "work out what it needs on the host, and pass that as int arguments"
            )

    def _define_function(self, name: str, function: Any) -> None:
        try:
            source = textwrap.dedent(inspect.getsource(function))
            (definition,) = definitions(source)
            assert isinstance(definition.node, ast.FunctionDef)
        except (OSError, SyntaxError, ValueError, AssertionError) as error:
            raise ValueError(f"{name} cannot be exported: it has no `def` in a file or a cell") from error
        text = re.sub(r"\bvtlib\.asc\b", "asc", definition.text)
        text = re.sub(rf"\bdef {function.__name__}\b", f"def {name}", text, count=1)
        scope = function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)
        for read in sorted(definitions(text)[0].reads):
            if read in scope:
                self.define(read, scope[read])
            elif read != "asc" and not hasattr(builtins, read):
                raise ValueError(f"{name} uses `{read}`, which is not defined at the top level of its file")
        self.functions.append(text)
