"""Writes a kernel, with the helpers and constants that it uses, as a module that needs only pyasc."""

import ast
import builtins
import inspect
import linecache
import math
import re
import textwrap
from collections.abc import Mapping
from enum import Enum
from types import ModuleType
from typing import Any

import numpy as np

from vtlib import asc
from vtlib.asc.kernel import Kernel
from vtlib.hardware import DType
from vtlib.messages.tools import Exports
from vtlib.tools.sources import definitions

ELSEWHERE = {  # pyasc has these, but not in `asc` itself
    "KernelType": "asc.runtime.config",
    **dict.fromkeys(["Struct", "Field", "StructField"], "asc.language.core.struct"),
}
_MMAD_SWITCHES = ("unit_flag", "cmatrix_source", "cmatrix_init_val")
# C++'s keywords that are not Python's, and the names that Ascend C and its host have taken.
_TAKEN = """alignas alignof and_eq asm auto bitand bitor bool case catch char char8_t char16_t char32_t compl concept
const consteval constexpr constinit const_cast co_await co_return co_yield decltype default delete do double
dynamic_cast enum explicit export extern false float friend goto inline int long mutable namespace new noexcept not_eq
nullptr operator or_eq private protected public register reinterpret_cast requires short signed sizeof static
static_assert static_cast struct switch template this thread_local throw true typedef typeid typename union unsigned
using virtual void volatile wchar_t xor xor_eq half main std size_t AscendC GM_ADDR NULL"""


def pyasc_module(kernel: Any) -> str:
    """The source of `kernel` as it was written, under `import asc`."""
    if not isinstance(kernel, Kernel):
        raise ValueError(Exports.NOT_A_KERNEL(given=kernel))
    module = _Module()
    module.define(inspect.unwrap(kernel).__name__, kernel)
    for name, home in ELSEWHERE.items():
        module.functions = [re.sub(rf"\basc\.{name}\b", name, it) for it in module.functions]
        if name not in module.names and any(re.search(rf"\b{name}[.(,)]", it) for it in module.functions):
            module.imports.add(f"from {home} import {name}")
    head = ["\n".join(["import asc", *sorted(module.imports)]), "\n".join(module.constants)]
    return "\n\n\n".join(["\n\n".join(filter(None, head)), *module.functions]) + "\n"


def is_struct(value: object) -> bool:
    return isinstance(value, type) and any(base.__name__ == "Struct" for base in value.__mro__[1:])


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
                raise ValueError(Exports.TWO_MEANINGS(name=name))
            return
        self.names[name] = value
        if value is asc:
            self.imports.add(f"import asc as {name}")
        elif own := next((it for it in ELSEWHERE if value is vars(asc).get(it, ...)), None):
            self.imports.add(f"from {ELSEWHERE[own]} import {own}" + f" as {name}" * (name != own))
        elif is_struct(value):
            self._define_struct(name, value, user)
        elif isinstance(value, ModuleType) and not value.__name__.startswith("vtlib"):
            self.imports.add(f"import {value.__name__}" + f" as {name}" * (name != value.__name__))
        elif (text := spelled(value)) is not None:
            self.constants.append(f"{name} = {text}")
        elif inspect.isbuiltin(value) and value.__module__ == "math":
            self.imports.add(f"from math import {value.__name__}" + f" as {name}" * (name != value.__name__))
        elif callable(value) and inspect.isfunction(function := inspect.unwrap(value)):
            if isinstance(value, Kernel) and (
                name in _TAKEN.split() or re.fullmatch(r"(u?int|b?float)\d+_t", name)
            ):
                raise ValueError(Exports.KEYWORD(name=name))
            self._define_function(name, function, getattr(value, "options", {}))
        else:
            raise ValueError(Exports.HOST_VALUE(name=name, kind=type(value).__name__))

    def _define_struct(self, name: str, struct: type, user: Any) -> None:
        """A class does not know its cell, so look beside the function that uses it, and then in its module."""
        scope = user.__globals__
        found = [
            it
            for it in definitions("".join(linecache.getlines(user.__code__.co_filename)))
            if name in it.binds
        ]
        if not found or not isinstance(found[-1].node, ast.ClassDef):
            try:
                found, scope = definitions(inspect.getsource(struct)), vars(inspect.getmodule(struct))
            except (OSError, TypeError) as error:
                raise ValueError(Exports.NO_SOURCE(name=name)) from error
        for read in sorted(found[-1].reads & scope.keys() - {"__name__"}):
            self.define(read, scope[read], user)
        self.functions.append(found[-1].text)

    def _define_function(self, name: str, function: Any, options: Mapping[str, object]) -> None:
        try:
            source = textwrap.dedent(inspect.getsource(function))
            (definition,) = definitions(source)
            assert isinstance(definition.node, ast.FunctionDef)
        except (OSError, SyntaxError, ValueError, AssertionError) as error:
            raise ValueError(Exports.NO_SOURCE(name=name)) from error
        text = re.sub(r"\bvtlib\.asc\b", "asc", definition.text)
        text = re.sub(rf"\bdef {function.__name__}\b", f"def {name}", text, count=1)
        if options:  # however they were given, and in pyasc's spelling
            given = ", ".join(f"{key}={spelled(value)}" for key, value in options.items())
            first = min((it.lineno for it in definition.node.decorator_list), default=definition.node.lineno)
            text = "\n".join([f"@asc.jit({given})", *text.split("\n")[definition.node.lineno - first :]])
        scope = function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)
        for read in sorted(definitions(text)[0].reads):
            if read in scope:
                self.define(read, scope[read], function)
            elif read != "asc" and not hasattr(builtins, read):
                raise ValueError(Exports.UNDEFINED(name=name, read=read))
        self.functions.append(_with_whole_mmad_params(text, scope))


def _with_whole_mmad_params(text: str, scope: dict[str, Any]) -> str:
    """pyasc drops every field of an MmadParams unless the last three are named, so name them all."""
    names = {"MmadParams", *(name for name, value in scope.items() if value is asc.MmadParams)}
    calls = [it for it in ast.walk(ast.parse(text)) if isinstance(it, ast.Call)]
    fields = inspect.signature(asc.MmadParams).parameters
    for call in calls:
        given = dict(zip(fields, call.args, strict=False)) | {
            it.arg: it.value for it in call.keywords if it.arg
        }
        named = {it.arg for it in call.keywords}
        if ast.unparse(call.func).rpartition(".")[2] in names and not named >= set(_MMAD_SWITCHES):
            if None in named or any(isinstance(it, ast.Starred) for it in call.args):
                raise ValueError(Exports.STARRED(call=ast.unparse(call)))
            values = {name: repr(fields[name].default) for name in ("m", "n", "k", *_MMAD_SWITCHES)}
            values |= {name: ast.unparse(value) for name, value in given.items()}
            whole = f"{ast.unparse(call.func)}({', '.join(map('='.join, values.items()))})"
            return _with_whole_mmad_params(
                text.replace(ast.get_source_segment(text, call) or "", whole), scope
            )
    return text
