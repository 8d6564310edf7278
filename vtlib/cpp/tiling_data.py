"""A tiling, and its structs as the host declares them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from clang.cindex import Cursor, CursorKind, Type, TypeKind

from vtlib.messages import tr

from .sources import Sources
from .unit import Unit, notes

_REGISTERED = "vt_tiling_of_"
_LETTERS = {TypeKind.FLOAT: "f", TypeKind.DOUBLE: "f", TypeKind.BOOL: "b"}


@dataclass(frozen=True)
class Tiling:
    """All that a tiling function decides. `fields` is `data` by name, where the struct is plain enough to read."""

    blocks: int
    key: int
    data: bytes
    workspace_bytes: int = 0
    struct: str = ""
    fields: dict[str, Any] = field(default_factory=dict, hash=False)
    needs_atomic: bool = False

    def pack(self) -> bytes:
        return self.data

    def __repr__(self) -> str:
        head = tr(
            "blocks: {blocks}, key: {key}, workspace: {workspace} B",
            blocks=self.blocks,
            key=self.key,
            workspace=self.workspace_bytes,
        )
        members = ", ".join(f".{name} = {value}" for name, value in self.fields.items())
        return f"{head}\n{self.struct}{{{members or self.data.hex(' ', -4)}}}"


@lru_cache(maxsize=32)
def kernel_structs(units: tuple[Unit, ...], key: int) -> str:
    """Each `BEGIN_TILING_DATA_DEF` as the plain struct that the vendor's build gives the kernel."""
    texts = {}
    registered = {}
    for node in chain(*(unit.declared for unit in units)):
        if _is_tiling(node):
            members = [
                f"std::enable_if_t<true, {_plain(member.type)}> {_name(member)};"
                for member in node.type.get_fields()
            ]
            texts[node.spelling] = f"struct alignas(8) {node.spelling} {{ {' '.join(members)} }};\n"
        elif node.spelling.startswith(_REGISTERED):
            registered[node.spelling] = _plain(node.underlying_typedef_type)
    # An operator's own comes by its name, one for a key by `Name_key`, and a part by `NameOp`.
    chosen = [struct for name, struct in registered.items() if name.endswith(f"_{key}")]
    chosen += [
        struct
        for name, struct in registered.items()
        if not name.endswith("Op") and not name.rpartition("_")[2].isdigit()
    ]
    chosen += reversed(texts)
    return "".join(texts.values()) + f"using VtTiling = {chosen[0]};\n" if texts else ""


@lru_cache(maxsize=32)
def unregistered_struct(units: tuple[Unit, ...], operator: str) -> str:
    """The last `BEGIN_TILING_DATA_DEF`, if there are any and none is registered for the operator."""
    nodes = [node for unit in units for node in unit.declared]
    if any(node.spelling == _REGISTERED + operator for node in nodes):
        return ""
    return next((node.spelling for node in reversed(nodes) if _is_tiling(node)), "")


def tiling_headers_near(kernel: Sources) -> list[Sources]:
    """For a kernel that is loaded alone: the header that its project keeps for it, if that is clear."""
    folders = [kernel.folder, *kernel.includes]
    folders += [folder.parent / "op_host" for folder in folders]
    paths = {path.resolve() for folder in folders for path in folder.glob("*tiling*.h")}
    paths = {path for path in paths if b"BEGIN_TILING_DATA_DEF" in path.read_bytes()}
    paths = {path for path in paths if path.stem == f"{kernel.name.partition('.')[0]}_tiling"} or paths
    return [Sources(path, includes=kernel.includes) for path in paths if len(paths) == 1]


def fields_of(name: str, units: Iterable[Unit], data: bytes) -> dict[str, Any]:
    """What the bytes hold, field by field. Nothing, if the struct has more than numbers, arrays and structs."""
    for node in chain(*(unit.declared for unit in units)):
        if node.is_definition() and node.type.spelling == name and node.type.get_size() == len(data):
            with suppress(TypeError):
                fields: dict[str, Any] = _value(node.type, data)
                return fields
    return {}


def _value(declared: Type, data: bytes) -> Any:
    kind = declared.get_canonical()
    if kind.kind == TypeKind.CONSTANTARRAY:
        size = kind.element_type.get_size()
        return [_value(kind.element_type, data[index * size :]) for index in range(kind.element_count)]
    if kind.spelling == "vt::Float16<5>":
        return float(np.frombuffer(data, np.float16, 1)[0])
    if kind.kind == TypeKind.RECORD:
        return {
            _name(member): _value(member.type, data[member.get_field_offsetof() // 8 :])
            for member in kind.get_fields()
        }
    letter = _LETTERS.get(kind.kind, "u" if "unsigned" in kind.spelling else "i")
    return np.frombuffer(data, f"{letter}{kind.get_size()}", 1)[0].item()


def _name(member: Cursor) -> str:
    name: str = member.spelling
    return name.removesuffix("_") if "tiling" in notes(member.semantic_parent) else name


def _plain(declared: Type) -> str:
    """The host's constants and namespaces are not the kernel's."""
    kind = declared.get_canonical()
    node = kind.get_declaration()
    return str(node.spelling if _is_tiling(node) else kind.spelling)


def _is_tiling(node: Cursor) -> bool:
    return node.kind == CursorKind.STRUCT_DECL and "tiling" in notes(node)
