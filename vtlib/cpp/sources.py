"""The learner's files, read once: a source, and the headers of theirs that it includes."""

import hashlib
import linecache
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vtlib.cpp.headers import is_our_header
from vtlib.messages.cpp import Building

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)[">]', re.MULTILINE)
LAUNCHER_HEADER = re.compile(r"aclrtlaunch_(\w+)\.h")  # the vendor's build writes one for each kernel
FRAMEWORKS = ("torch/", "torch_npu/", "ATen/", "c10/", "pybind11/", "ge/", "graph/")


@dataclass(frozen=True)
class File:
    name: str  # a path, or a label that `linecache` knows
    text: str
    folder: Path

    @classmethod
    def read(cls, path: Path) -> "File":
        data = path.read_bytes()
        if b"\0" in data:
            raise ValueError(Building.NOT_TEXT(file=path))
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("gb18030", errors="replace")
        return cls._registered(str(path.absolute()), text, path.absolute().parent)

    @classmethod
    def typed(cls, text: str, name: str) -> "File":
        digest = hashlib.sha256(text.encode()).hexdigest()[:12]
        return cls._registered(f"ascendc-{digest}/{name}", text.removeprefix("\ufeff"), Path.cwd())

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process's `linecache` needs the text too."""
        return self._registered, (self.name, self.text, self.folder)

    @classmethod
    def _registered(cls, name: str, text: str, folder: Path) -> "File":
        text = re.sub(r"\r\n?", "\n", text)
        linecache.cache[name] = (len(text), None, [f"{it}\n" for it in text.split("\n")], name)
        return cls(name, text, folder)


class Sources:
    """The compiler gets UTF-8 copies. Each is labelled "N/name", where N counts `files` from `first`."""

    def __init__(
        self, main: File, includes: Iterable[Path], cells: Mapping[str, str] | None = None, first: int = 0
    ) -> None:
        """`cells` are headers by name, as `%%ascendc` wrote them. Only a whole program has none."""
        self.includes, self.cells, self.first = [it.absolute() for it in includes], cells, first
        for folder in self.includes:
            if not folder.is_dir():
                raise ValueError(Building.NO_FOLDER(folder=folder))
        self.files = [main]
        self.copies: dict[str, str] = {}
        self._places: dict[str | Path, int] = {}
        self._from_cells: dict[str, str | None] = {}
        for index, file in enumerate(self.files):  # it grows as headers are found
            label = re.sub(r"[^\w.-]", "_", Path(file.name).name, flags=re.ASCII)
            text = _INCLUDE.sub(lambda it, file=file: self._included(it, file), file.text)  # type: ignore[misc]
            self.copies[f"vt_{index}.h"] = f'#line 1 "{first + index}/{label}"\n{text}\n'
        self.text = "\n".join(it.text for it in self.files)

    @property
    def name(self) -> str:
        return Path(self.files[0].name).name

    def file_of(self, label: str) -> str | None:
        """The learner's file that the compiler knows by this label."""
        number = label.partition("/")[0]
        index = int(number) - self.first if number.isdigit() else -1
        return self.files[index].name if 0 <= index < len(self.files) else None

    def current(self) -> "Sources":
        """These, or new ones if a header's cell was run again since."""
        if all((self.cells or {}).get(name) == text for name, text in self._from_cells.items()):
            return self
        return Sources(self.files[0], self.includes, self.cells)

    def _included(self, directive: re.Match[str], includer: File) -> str:
        name = directive[1].replace("\\", "/")
        if is_our_header(name):
            return directive[0]
        if self.cells is not None and name.startswith(FRAMEWORKS):
            return ""  # it serves host code, which is left out
        folders = [includer.folder, *self.includes] if directive[0].endswith('"') else self.includes
        path = next((it / name for it in folders if (it / name).is_file()), None)
        if self.cells is not None and not Path(includer.name).is_absolute():  # a cell includes it
            self._from_cells[name] = self.cells.get(name)
        if (typed := self._from_cells.get(name)) is None and path is None:
            launcher = LAUNCHER_HEADER.fullmatch(name)
            return f"VT_LAUNCHER({launcher[1]})" if launcher else directive[0]
        key = path.resolve() if path and typed is None else name
        if key not in self._places:
            self._places[key] = len(self.files)
            self.files.append(File.read(key) if isinstance(key, Path) else File.typed(typed or "", name))
        return f'#include "vt_{self._places[key]}.h"'


def checked_defines(defines: Mapping[str, object]) -> dict[str, str]:
    """None defines a name as 1, as `-D NAME` does."""
    texts = {
        name: "1" if it is None else str(it).lower() if isinstance(it, bool) else str(it)
        for name, it in defines.items()
    }
    for name, text in texts.items():
        if not re.fullmatch(r"[A-Za-z_]\w*(\([\w,. ]*\))?", str(name)) or "\n" in text:
            raise ValueError(Building.BAD_DEFINE(text=f"{name}={text}"))
    return texts
