"""Tiling structs, read from their text."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from vtlib.cpp.sources import File
from vtlib.cpp.syntax import closing, code_only, items

_DEFINITION = re.compile(r"\bBEGIN_TILING_DATA_DEF\s*\(\s*(\w+)\s*\)(.*?)END_TILING_DATA_DEF", re.DOTALL)
_FIELD = re.compile(r"TILING_DATA_FIELD_DEF\w*\s*\(([^;]*?)\)\s*(?=;|TILING|$)")
_CONSTANT = re.compile(r"\bconst(?:expr)?\s+[\w: ]+\s(\w+)\s*=([^;{}]+);|#\s*define[ \t]+(\w+)[ \t]+(.+)")
_TYPES = {
    "float": "float32",
    "double": "float64",
    "half": "float16",
    "bool": "bool",
    "int": "int32",
    "size_t": "uint64",
}


def plain_structs(text: str) -> dict[str, str]:
    """Each `BEGIN_TILING_DATA_DEF` as the plain struct that the vendor's build gives the kernel, on one line."""
    code = code_only(text)
    constants: dict[str, str] = {}
    for it in _CONSTANT.finditer(code):
        constants[it[1] or it[3]] = _spelled_out(it[2] or it[4], constants)
    structs = {}
    for name, body in _DEFINITION.findall(code):
        fields = [items(it) for it in _FIELD.findall(body)]
        members = [
            f"{it[0]} {it[-1]}{''.join(f'[{_spelled_out(n, constants)}]' for n in it[1:-1])};"
            for it in fields
        ]
        structs[name] = f"struct {name} {{ {' '.join(members)} }};"
    return structs


def _spelled_out(size: str, constants: Mapping[str, str]) -> str:
    """The host's constants are not the kernel's, so each gives way to its value."""
    size = re.sub(
        r"[A-Za-z_]\w*|(\d+)[uUlL]*\b",
        lambda it: it[1] or constants.get(it[0], it[0]),
        " ".join(size.split()),
    )
    return size if size.isalnum() else f"({size})"


def registered_struct(text: str) -> str:
    found = re.search(r"REGISTER_TILING_DATA_CLASS\s*\(\s*\w+(?<!Op)\s*,\s*(\w+)", code_only(text))
    return found[1] if found else next(reversed(plain_structs(text)), "")


def tiling_header_near(kernel: str, folders: Iterable[Path]) -> str:
    """The text of the tiling header that an operator project keeps for this kernel, or ""."""
    headers = [File.read(it).text for folder in folders for it in sorted(folder.glob("*tiling*.h"))]
    headers = [it for it in headers if _DEFINITION.search(it)]
    operator = re.compile(rf"REGISTER_TILING_DATA_CLASS\s*\(\s*{kernel.replace('_', '')}\s*,", re.IGNORECASE)
    return next(filter(operator.search, headers), headers[0] if len(set(headers)) == 1 else "")


def fields_of(name: str, text: str, data: bytes) -> dict[str, Any]:
    """What the bytes hold, if the struct has only numbers and arrays of them; otherwise nothing."""
    code = " ".join([*plain_structs(text).values(), code_only(text)])
    found = re.search(rf"\b(?:struct|class)\s+{name}\s*(?=\{{)", code)
    if not found:
        return {}
    layout = []
    body = re.sub(r"\bpublic\s*:", "", code[found.end() + 1 : closing(code, found.end())])
    for statement in filter(None, map(str.strip, body.split(";"))):
        kind, *rest = statement.removeprefix("std::").split(None, 1)
        for declarator in items("".join(rest)):
            member = re.fullmatch(r"(\w+)\s*(?:\[(\d+)\])?\s*([={].*)?", declarator)
            if not member or not (kind in _TYPES or re.fullmatch(r"u?int(8|16|32|64)_t", kind)):
                return {}
            layout.append((member[1], _TYPES.get(kind, kind[:-2]), (int(member[2]),) if member[2] else ()))
    record = np.dtype(layout, align=True)
    if not layout or record.itemsize != len(data):
        return {}
    return {field: np.frombuffer(data, record)[field][0].tolist() for field, *_ in layout}
