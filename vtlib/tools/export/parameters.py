"""C++ has no generic kernel: each address needs its dtype, and each ConstExpr its value."""

import ast
import inspect
import re
import textwrap
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from vtlib.hardware import DTypeLike, as_dtype
from vtlib.messages.tools import Exports
from vtlib.tools.export.module import is_struct, spelled

# Its name; "address", "int", "float", "bool", "constant" or "struct"; and a dtype, a constant or a class.
Parameter = tuple[str, str, str]


def kinds(kernel: Any) -> dict[str, str]:
    """What each parameter's annotation makes it; "" where it has none that says."""
    annotations = _written_annotations(kernel)
    known = {
        "GlobalAddress": "address",
        "ConstExpr": "constant",
        "int": "int",
        "float": "float",
        "bool": "bool",
    }
    scope = inspect.unwrap(kernel).__globals__
    known |= {it: "struct" for it in annotations.values() if is_struct(scope.get(it))}
    return {name: known.get(annotations.get(name, ""), "") for name in kernel.signature.parameters}


def specialise(
    kernel: Any, dtype: DTypeLike = "float16", settings: Mapping[str, object] = {}
) -> list[Parameter]:
    """`settings` holds values for the ConstExprs, and dtypes for the addresses that are not of `dtype`."""
    known, dtype = kinds(kernel), as_dtype(dtype)
    for name in settings:
        if name not in known:
            raise ValueError(
                Exports.NO_SUCH_PARAMETER(kernel=kernel.__name__, name=name, names=", ".join(known))
            )
    values = {name: settings.get(name, each.default) for name, each in kernel.signature.parameters.items()}
    if unset := [
        name for name in known if known[name] == "constant" and values[name] is inspect.Parameter.empty
    ]:
        options = " ".join(f"--set {name}=VALUE" for name in unset)
        raise ValueError(Exports.UNSET(options=options))
    parameters = []
    for name, kind in known.items():
        if kind == "address":
            parameters.append((name, kind, str(as_dtype(settings.get(name, dtype)))))
        elif kind == "constant":
            parameters.append((name, kind, _constant(name, values[name])))
        elif kind == "struct":
            parameters.append((name, kind, _written_annotations(kernel)[name]))
        elif kind:
            parameters.append((name, kind, ""))
        else:
            raise ValueError(Exports.UNANNOTATED(name=name))
    return parameters


def _written_annotations(kernel: Any) -> dict[str, str]:
    """The bare name in each annotation as written: once evaluated, a ConstExpr may be a plain `int`."""
    (node,) = ast.parse(textwrap.dedent(inspect.getsource(inspect.unwrap(kernel)))).body
    assert isinstance(node, ast.FunctionDef)
    arguments = [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]
    written = {each.arg: ast.unparse(each.annotation) for each in arguments if each.annotation}
    return {name: text.strip("'").partition("[")[0].rpartition(".")[2] for name, text in written.items()}


def _constant(name: str, value: object) -> str:
    if isinstance(value, str):  # as typed on a command line
        with suppress(ValueError):
            return f"asc.{as_dtype(value)}"
        with suppress(ValueError, SyntaxError):
            plain = re.sub(r"(?<=\d),(?=\d{3}\b)", "", value)
            if isinstance(number := ast.literal_eval(plain.capitalize()), int | float):
                return repr(number)
        if re.fullmatch(r"(asc\.)?[A-Z]\w+\.[A-Z]\w+", value):
            return f"asc.{value.removeprefix('asc.')}"
    elif (text := spelled(value)) is not None:
        return text
    raise ValueError(Exports.BAD_CONSTANT(name=name, value=value))
