"""Which line of which file each byte of a preprocessed text is from, by the preprocessor's own markers."""

import codecs
import os
import re
from bisect import bisect
from pathlib import Path
from typing import NamedTuple

from .headers import INCLUDE
from .spelling import CppSource

TYPED = "ascendc-"  # how the name of a text that is in no file starts
WRITTEN = "written/"  # the folder of our headers that are written from tables

_MARKER = re.compile(rb'\n# (\d+) "(.*)"(.*)')
_BLANK = re.compile(rb"\s*(\n# \d|\Z)")


class _Stretch(NamedTuple):
    start: int
    file: str
    line: int  # of the newline at `start`


class LineMap:
    def __init__(self, text: bytes) -> None:
        self._text = text
        self._stretches = [_Stretch(0, "", 0)]
        system = set()
        for marker in _MARKER.finditer(text):
            file = os.fsdecode(codecs.escape_decode(marker[2])[0])
            self._stretches.append(_Stretch(marker.end(), file, int(marker[1]) - 1))
            if marker[3].startswith(b" 1 3"):
                system.add(file)
        named = dict.fromkeys(stretch.file for stretch in self._stretches)
        self.files = [file for file in named if file not in system and _is_learners(file)]
        own = (stretch.start for stretch in self._stretches if stretch.file in self.files)
        # Where the first stretch starts that holds code of the learner's.
        self.first_code = next((start for start in own if not _BLANK.match(text, start)), len(text))

    def source(self, offset: int) -> CppSource | None:
        """None, unless the byte is the learner's."""
        stretch = self._stretch(offset)
        if stretch.file not in self.files:
            return None
        return CppSource(stretch.file, stretch.line + self._text.count(b"\n", stretch.start, offset))

    def is_ours(self, offset: int) -> bool:
        return self._stretch(offset).file.removeprefix("./").startswith((str(INCLUDE), WRITTEN))

    def _stretch(self, offset: int) -> _Stretch:
        return self._stretches[bisect(self._stretches, (offset + 1,)) - 1]


def without_markers(text: bytes) -> bytes:
    return _MARKER.sub(lambda marker: b"\n".ljust(len(marker[0])), text)


def split_off_headers(text: bytes) -> tuple[bytes, bytes]:
    """What precedes the learner's code, the same for any file's name; and the rest, with markers that do not nest."""
    start = text.rfind(b"\n", 0, LineMap(text).first_code)
    lines = _MARKER.sub(b"", text[:start]).split(b"\n")
    rest = _MARKER.sub(rb'\n# \1 "\2"', text[start:])
    return b"\n".join(filter(None, lines)), rest


def _is_learners(file: str) -> bool:
    path = Path(file)
    return file.startswith(TYPED) or (
        path.is_absolute() and path.is_file() and not path.is_relative_to(INCLUDE)
    )
