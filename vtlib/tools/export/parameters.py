"""C++ has no generic kernel: each address needs its dtype, and each ConstExpr its value."""

import ast
import inspect
import re
import textwrap
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from vtlib.hardware import DTypeLike, as_dtype
from vtlib.messages import tr
from vtlib.messages.numbers import parse_number

from .module import is_struct, spelled


class Parameter(NamedTuple):
    name: str
    kind: str  # "GlobalAddress", "ConstExpr", "int", "float", "bool", or the name of a struct
    value: str = ""  # an address's dtype, or a constant as source


def kinds(kernel: Any) -> dict[str, str]:
    """The bare name in each parameter's annotation, as written: once evaluated, a ConstExpr may be an `int`."""
    function: Any = ast.parse(textwrap.dedent(inspect.getsource(inspect.unwrap(kernel)))).body[0]
    written = {
        part.arg: ast.unparse(part.annotation)
        for part in ast.walk(function.args)
        if isinstance(part, ast.arg) and part.annotation
    }
    return {
        name: written.get(name, "").strip("'").partition("[")[0].rpartition(".")[2]
        for name in kernel.signature.parameters
    }


def specialise(
    kernel: Any, dtype: DTypeLike = "float16", settings: Mapping[str, object] = {}
) -> list[Parameter]:
    """`settings` holds values for the ConstExprs, and dtypes for the addresses that are not of `dtype`."""
    known = kinds(kernel)
    dtype = as_dtype(dtype)
    for name in settings.keys() - known:
        raise ValueError(
            tr(
                "{kernel} has no parameter {name!r}; it has {names}",
                kernel=kernel.__name__,
                name=name,
                names=", ".join(known),
            )
        )
    values = {
        name: settings.get(name, parameter.default) for name, parameter in kernel.signature.parameters.items()
    }
    if unset := [
        name for name in known if known[name] == "ConstExpr" and values[name] is inspect.Parameter.empty
    ]:
        options = " ".join(f"--set {name}=VALUE" for name in unset)
        raise ValueError(tr("the C++ needs the value of each ConstExpr: add {options}", options=options))

    def value(name: str, kind: str) -> str:
        if kind == "GlobalAddress":
            return str(as_dtype(settings.get(name, dtype)))
        if kind == "ConstExpr":
            return _constant(name, values[name])
        if kind in ("int", "float", "bool", "TCubeTiling") or is_struct(
            inspect.unwrap(kernel).__globals__.get(kind)
        ):
            return ""
        raise ValueError(
            tr(
                "annotate the parameter {name} as asc.GlobalAddress, int, float or asc.ConstExpr[int]",
                name=name,
            )
        )

    return [Parameter(name, kind, value(name, kind)) for name, kind in known.items()]


def _constant(name: str, value: object) -> str:
    if isinstance(value, str):  # as typed on a command line
        with suppress(ValueError):
            return f"asc.{as_dtype(value)}"
        with suppress(ValueError, SyntaxError):
            if isinstance(literal := ast.literal_eval(value.capitalize()), int | float):
                return repr(literal)
        with suppress(ValueError):
            return str(spelled(parse_number(value)))
        if re.fullmatch(r"(asc\.)?[A-Z]\w+\.[A-Z]\w+", value):
            return f"asc.{value.removeprefix('asc.')}"
    elif text := spelled(value):
        return text
    raise ValueError(
        tr("{name} must be a number, True, False or a dtype, not {value!r}", name=name, value=value)
    )
