"""A preprocessed source, as libclang reads it. The machine's compiler has the last word on whether it is C++."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from tempfile import NamedTemporaryFile
from typing import Any

from clang.cindex import Cursor, CursorKind, Index, TranslationUnit, TypeKind, conf

from vtlib.emulator import Source

from .compiler import DIALECT
from .lines import LineMap, without_markers

FUNCTIONS = (CursorKind.FUNCTION_DECL, CursorKind.FUNCTION_TEMPLATE)
VARIABLES = (CursorKind.DECL_REF_EXPR, CursorKind.MEMBER_REF_EXPR)
_SCOPES = (CursorKind.NAMESPACE, CursorKind.LINKAGE_SPEC)
_OPTIONS = (*DIALECT, "-ferror-limit=0", "-undef")
_INTEGER = 1  # in CXEvalResultKind

# The two things in Ascend C that are not C++: what `__aicore__` stands for, and a launch's `<<<>>>` outside a string.
_QUALIFIER = re.compile(rb'\[aicore\](?=\s+\w[^";(]*\()')
_LAUNCH = re.compile(rb""""(?:\\.|[^"\\\n])*"|'\\?.'|(?<!operator)<< ?<([^;]*?)>> ?>(?=\s*\()""")

# The bindings lack some of the library's kinds, and its evaluator.
for _number in range(1000):
    for _kinds in (CursorKind, TypeKind):
        with suppress(ValueError):
            _kinds(_number)
conf.lib.clang_Cursor_Evaluate.argtypes = [Cursor]
conf.lib.clang_Cursor_Evaluate.restype = ctypes.c_void_p
conf.lib.clang_EvalResult_getAsLongLong.restype = ctypes.c_int64


class Function:
    """A kernel or a tiling function."""

    def __init__(self, node: Cursor) -> None:
        self.node = node
        self.name: str = node.spelling
        spaces = [
            scope.spelling for scope in _scopes(node, "semantic_parent") if scope.kind == CursorKind.NAMESPACE
        ]
        self.qualified = "::".join(["", *filter(None, reversed(spaces)), self.name])
        self.parameters = {
            parameter.spelling or f"unnamed_{index}": parameter
            for index, parameter in enumerate(children(node, CursorKind.PARM_DECL))
        }
        self.template_parameters = children(
            node, CursorKind.TEMPLATE_TYPE_PARAMETER, CursorKind.TEMPLATE_NON_TYPE_PARAMETER
        )
        self.is_kernel = "kernel" in notes(node)
        types = [parameter.type.get_canonical().spelling for parameter in self.parameters.values()]
        self.is_tiling = types == ["gert::TilingContext *"]


class _Headers:
    """What precedes the learner's first line is most of a text, so it is parsed only once."""

    def __init__(self, text: bytes) -> None:
        self._length = len(text)
        self._file = NamedTemporaryFile()  # noqa: SIM115
        tree = Index.create().parse("headers.h", [*_OPTIONS, "-xc++-header"], [("headers.h", text)])
        tree.save(self._file.name)
        spaces = [node for node in tree.cursor.get_children() if node.spelling == "AscendC"]
        self.in_ascendc = {
            member.spelling: member.kind for space in spaces for member in space.get_children()
        }

    def parse(self, rest: bytes) -> TranslationUnit:
        """A node's offset is its place in the whole text. The tree lists only the nodes of the rest."""
        options = [*_OPTIONS, "-include-pch", self._file.name, "-Xclang", "-fno-validate-pch"]
        return Index.create(excludeDecls=True).parse(
            "unit.cpp", options, [("unit.cpp", b" " * self._length + rest)]
        )


_parsed_headers = lru_cache(maxsize=8)(_Headers)


class Unit:
    def __init__(self, text: bytes, last: str) -> None:
        text = _QUALIFIER.sub(b'__attribute__((annotate("aicore")))', text)
        self.lines = LineMap(text)
        self.launches: dict[int, bytes] = {}  # what stood in each `<<<>>>`, by where it ends
        start = self.lines.first_code
        self.text = text[:start] + _LAUNCH.sub(self._blanked, text[start:])
        unmarked = without_markers(self.text)
        headers = _parsed_headers(unmarked[:start])
        self.ours = headers.in_ascendc
        self.tree = headers.parse(unmarked[start:] + f"\n{last}".encode())
        nodes: list[Cursor] = []
        for node in sorted(self.tree.cursor.get_children(), key=lambda node: node.extent.start.offset):
            # Else it is an instance of a template, which the tree lists where it was first used.
            if node.extent.end.offset > (nodes[-1].extent.end.offset if nodes else start):
                nodes.append(node)
        self.instances = [node for node in nodes if node.location.offset > len(text)]
        self.first_offset = nodes[0].extent.start.offset if nodes else 0
        self.declared = [each for node in nodes if self.source(node) for each in _declared(node)]
        found = (Function(node) for node in self.declared if node.kind in FUNCTIONS and body(node))
        self.functions = [function for function in found if function.is_kernel or function.is_tiling]
        self.kernels = [function for function in self.functions if function.is_kernel]

    def _blanked(self, found: re.Match[bytes]) -> bytes:
        if found[1] is None:
            return found[0]
        self.launches[self.lines.first_code + found.end()] = found[1]
        return re.sub(rb".", b" ", found[0])

    def source(self, node: Any) -> Source | None:
        """The line of a node or a diagnostic, if it is the learner's."""
        offset = node.location.offset
        return self.lines.source(offset) if offset <= len(self.text) else None

    def is_ours(self, node: Cursor) -> bool:
        return self.lines.is_ours(node.location.offset)

    def text_of(self, node: Cursor) -> bytes:
        extent = node.extent
        return self.text[extent.start.offset : extent.end.offset]

    @property
    def last_for_device(self) -> Cursor:
        """What follows is the host's."""
        return [node for node in self.declared if b"annotate(" in self.text_of(node)][-1]


parsed = lru_cache(maxsize=32)(Unit)


def children(node: Cursor, *kinds: CursorKind) -> list[Cursor]:
    return [child for child in node.get_children() if child.kind in kinds]


def operands(node: Cursor) -> list[Cursor]:
    return [child for child in node.get_children() if child.kind.is_expression()]


def body(function: Cursor) -> Cursor | None:
    return next(iter(children(function, CursorKind.COMPOUND_STMT)), None)


def notes(node: Cursor) -> list[str]:
    """What qualifiers such as `__global__` say of it."""
    return [note.spelling for note in children(node, CursorKind.ANNOTATE_ATTR)]


def constant(expression: Cursor) -> int | None:
    """Its value if it is a constant integer, 0 for another constant, and otherwise None."""
    result = ctypes.c_void_p(conf.lib.clang_Cursor_Evaluate(expression))
    if not result:
        return None
    is_integer = conf.lib.clang_EvalResult_getKind(result) == _INTEGER
    value: int = conf.lib.clang_EvalResult_getAsLongLong(result) if is_integer else 0
    conf.lib.clang_EvalResult_dispose(result)
    return value


def braces_around(node: Cursor) -> int:
    """`namespace a::b {` has one, and a bare `extern "C"` none."""
    return len(
        {scope.extent.end.offset for scope in _scopes(node, "lexical_parent")} - {node.extent.end.offset}
    )


def _scopes(node: Cursor, parent: str) -> Iterator[Cursor]:
    while (node := getattr(node, parent)).kind in _SCOPES:
        yield node


def _declared(node: Cursor) -> list[Cursor]:
    return (
        [each for child in node.get_children() for each in _declared(child)]
        if node.kind in _SCOPES
        else [node]
    )
