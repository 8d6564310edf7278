"""Writes a kernel, with the helpers and constants that it uses, as a module that needs only pyasc."""

import ast
import builtins
import inspect
import linecache
import math
import re
import textwrap
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum
from types import ModuleType
from typing import Any

import numpy as np

from vtlib import asc
from vtlib.asc.kernel import Kernel
from vtlib.hardware import DType
from vtlib.messages import tr

from ..sources import Definition, definitions

ELSEWHERE = {  # pyasc has these, but not in `asc` itself
    "KernelType": "asc.runtime.config",
    **dict.fromkeys(["Struct", "Field", "StructField"], "asc.language.core.struct"),
}
_MMAD_SWITCHES = ("unit_flag", "cmatrix_source", "cmatrix_init_val")
# C++'s keywords that are not Python's, and the names that Ascend C and its host have taken.
_TAKEN = r"""alignas alignof and_eq asm auto bitand bitor bool case catch char char8_t char16_t char32_t compl concept
const consteval constexpr constinit const_cast co_await co_return co_yield decltype default delete do double
dynamic_cast enum explicit export extern false float friend goto inline int long mutable namespace new noexcept not_eq
nullptr operator or_eq private protected public register reinterpret_cast requires short signed sizeof static
static_assert static_cast struct switch template this thread_local throw true typedef typeid typename union unsigned
using virtual void volatile wchar_t xor xor_eq half main std size_t AscendC GM_ADDR NULL (u?int|b?float)\d+_t"""


def pyasc_module(kernel: Any) -> str:
    """The source of `kernel` as it was written, under `import asc`."""
    if not isinstance(kernel, Kernel):
        raise ValueError(
            tr("a kernel is a function with @asc.jit above it, and {given!r} is not one", given=kernel)
        )
    module = _Module()
    module.define(inspect.unwrap(kernel).__name__, kernel)
    for name, home in ELSEWHERE.items():
        module.functions = [re.sub(rf"\basc\.{name}\b", name, text) for text in module.functions]
        if name not in module.names and any(re.search(rf"\b{name}[.(,)]", text) for text in module.functions):
            module.imports.add(f"from {home} import {name}")
    head = ["\n".join(["import asc", *sorted(module.imports)]), "\n".join(module.constants)]
    return "\n\n\n".join(["\n\n".join(filter(None, head)), *module.functions]) + "\n"


def is_struct(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, asc.Struct)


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
        self.names: dict[str, Any] = {"asc": asc}

    def define(self, name: str, value: Any, user: Any = None) -> None:
        """`user` is the function that reads `name`."""
        if name in self.names:
            known = self.names[name]
            if known is not value and (spelled(value) is None or spelled(known) != spelled(value)):
                raise ValueError(
                    tr("the kernel and its helpers use the name {name} for two things; rename one", name=name)
                )
            return
        self.names[name] = value
        if value is asc:
            self._import("import asc", name)
        elif own := next((own for own in ELSEWHERE if value is getattr(asc, own)), None):
            self._import(f"from {ELSEWHERE[own]} import {own}", name)
        elif is_struct(value):
            self._define_struct(name, value, user)
        elif isinstance(value, ModuleType) and not value.__name__.startswith("vtlib"):
            self._import(f"import {value.__name__}", name)
        elif text := spelled(value):
            self.constants.append(f"{name} = {text}")
        elif inspect.isbuiltin(value) and value.__module__ == "math":
            self._import(f"from math import {value.__name__}", name)
        elif callable(value) and inspect.isfunction(function := inspect.unwrap(value)):
            if isinstance(value, Kernel) and any(re.fullmatch(taken, name) for taken in _TAKEN.split()):
                raise ValueError(tr("a C++ function cannot be named {name}; rename it", name=name))
            self._define_function(name, function, getattr(value, "options", {}))
        else:
            raise ValueError(
                tr(
                    "the kernel uses `{name}`, a {kind} that pyasc will not have; "
                    "work out what it needs on the host, and pass that as int arguments",
                    name=name,
                    kind=type(value).__name__,
                )
            )

    def _import(self, statement: str, name: str) -> None:
        self.imports.add(statement if statement.endswith(f" {name}") else f"{statement} as {name}")

    def _define_struct(self, name: str, struct: type, user: Any) -> None:
        """A class does not know its cell, so look beside the function that uses it, and then in its module."""
        scope = user.__globals__
        beside = definitions("".join(linecache.getlines(user.__code__.co_filename)))
        definition = {bound: each for each in beside for bound in each.binds}.get(name)
        if not (definition and isinstance(definition.node, ast.ClassDef)):
            definition = _definition_of(name, struct)
            scope = vars(inspect.getmodule(struct))
        for read in sorted(definition.reads & scope.keys() - {"__name__"}):
            self.define(read, scope[read], user)
        self.functions.append(definition.text)

    def _define_function(self, name: str, function: Any, options: Mapping[str, object]) -> None:
        text = re.sub(r"\bvtlib\.asc\b", "asc", _definition_of(name, function).text)
        text = re.sub(rf"\bdef {function.__name__}\b", f"def {name}", text, count=1)
        if options:  # however they were given, and in pyasc's spelling
            given = ", ".join(f"{key}={spelled(value)}" for key, value in options.items())
            text = f"@asc.jit({given})\n" + text[text.index(f"def {name}") :]
        scope = function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)
        for read in sorted(definitions(text)[0].reads):
            if read in scope:
                self.define(read, scope[read], function)
            elif read != "asc" and not hasattr(builtins, read):
                raise ValueError(
                    tr(
                        "{name} uses `{read}`, which is not defined at the top level of its file",
                        name=name,
                        read=read,
                    )
                )
        self.functions.append(_with_whole_mmad_params(text, scope))


def _definition_of(name: str, value: Any) -> Definition:
    with suppress(OSError, SyntaxError, TypeError):
        match definitions(textwrap.dedent(inspect.getsource(value))):
            case [Definition(ast.FunctionDef() | ast.ClassDef()) as definition]:
                return definition
    raise ValueError(
        tr("{name} cannot be exported: it has no `def` or `class` in a file or a cell", name=name)
    )


def _with_whole_mmad_params(text: str, scope: dict[str, Any]) -> str:
    """pyasc drops every field of an MmadParams unless the last three are named, so name them all."""
    names = {"MmadParams", *(name for name, value in scope.items() if value is asc.MmadParams)}
    fields = inspect.signature(asc.MmadParams).parameters
    original = text
    for call in ast.walk(ast.parse(original)):
        if not (isinstance(call, ast.Call) and ast.unparse(call.func).rpartition(".")[2] in names):
            continue
        named = {keyword.arg: keyword.value for keyword in call.keywords}
        if named.keys() >= set(_MMAD_SWITCHES):
            continue
        if None in named or any(isinstance(argument, ast.Starred) for argument in call.args):
            raise ValueError(
                tr("pyasc needs each field of {call} written out, with no * or **", call=ast.unparse(call))
            )
        values: dict[Any, ast.expr] = {
            name: ast.Constant(fields[name].default) for name in ("m", "n", "k", *_MMAD_SWITCHES)
        }
        values |= dict(zip(fields, call.args, strict=False)) | named
        whole = ast.Call(call.func, [], [ast.keyword(name, value) for name, value in values.items()])
        text = text.replace(str(ast.get_source_segment(original, call)), ast.unparse(whole))
    return text
