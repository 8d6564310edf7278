"""Calls libclang. The headers before the learner's first line are most of a text, so they are parsed only once."""

from contextlib import suppress
from functools import lru_cache
from tempfile import NamedTemporaryFile

from clang.cindex import CursorKind, Index, TranslationUnit, TypeKind

from vtlib.cpp.compiler import DIALECT

_OPTIONS = (*DIALECT, "-ferror-limit=0", "-undef")

# The bindings lack some of the library's kinds.
for _number in range(1000):
    for _kinds in (CursorKind, TypeKind):
        with suppress(ValueError):
            _kinds(_number)


class Headers:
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


parsed_headers = lru_cache(maxsize=8)(Headers)
