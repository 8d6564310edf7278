"""A source of the learner's, with all that decides what the preprocessor makes of it."""

import codecs
import hashlib
import json
import linecache
import re
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from vtlib.hardware import Chip, chip
from vtlib.messages import tr

from . import compiler
from .diagnostics import errors_in, explain_output, missing_header, quoted
from .errors import CompileError
from .headers import INCLUDE, chip_macros, stand_in, write_file, write_headers
from .lines import TYPED, WRITTEN, LineMap
from .unit import Function, Unit, parsed

Macros = Mapping[str, object]
NOTHING: Mapping[str, str] = {}
ANY_CHIP = chip()  # a source is loaded before a launch names its chip

_CELLS = "cells/op"  # one folder down, for a cell that includes "../x.h"
# In GBK a character may end in the byte of a backslash, which would make the next line a part of its comment.
_FALSE_SPLICE = re.compile(rb"(//.*[\x81-\xfe])\\(?=\r?$)", re.MULTILINE)


class Variants(NamedTuple):
    """One source, for each kind of core. They are one unit, unless macros tell the kinds apart."""

    vector: Unit
    cube: Unit


class Sources:
    """`cells` are headers by name, as `%%ascendc` wrote them. `main` is a path, or text that is called `name`."""

    def __init__(
        self,
        main: Path | str,
        name: str = "",
        includes: Iterable[Path] = (),
        defines: Macros = NOTHING,
        cells: Mapping[str, str] = NOTHING,
        is_program: bool = False,
    ) -> None:
        path = (main if isinstance(main, Path) else Path(name)).absolute()
        self.main = path if isinstance(main, Path) else main
        self.name = path.name
        self.folder = path.parent
        self.includes = [folder.absolute() for folder in includes]
        for folder in self.includes:
            if not folder.is_dir():
                raise ValueError(
                    tr("{folder} is given as a folder of headers, and is not a folder", folder=folder)
                )
        self.defines = _checked(defines) | ({} if is_program else {"main": "vt_unused_main"})
        self.is_program = is_program
        self._cells = cells
        self.files: dict[str, bytes] = {}  # the learner's own, as they were last read
        self.stand_ins: dict[str, str] = {}  # for the headers that were missing
        self._texts: dict[object, bytes] = {}

    def mentions(self, pattern: str) -> bool:
        """Whether a macro can matter. If it cannot, one preprocessing serves for all its values."""
        return any(re.search(pattern.encode(), data) for data in self.files.values())

    def unit(
        self,
        chip: Chip = ANY_CHIP,
        macros: Macros = NOTHING,
        on_cube: bool = False,
        first: str = "",
        last: str = "",
    ) -> Unit:
        """The source as it is now, between two texts of ours."""
        if any(map(self._has_changed, self.files)):
            self.files = {}
            self._texts = {}
        macros = {**chip_macros(chip, on_cube), **macros, **self.defines}
        key = (first, *macros.items())
        if key not in self._texts:
            self._texts[key] = self._preprocess(macros, first)
        self._show_files()
        return parsed(self._texts[key], last)

    def variants(self, chip: Chip, macros: Macros = NOTHING, first: str = "", last: str = "") -> Variants:
        vector = self.unit(chip, macros, False, first, last)
        may_differ = self.mentions("__DAV|ASCEND_IS_|g_coreType")
        return Variants(vector, self.unit(chip, macros, True, first, last) if may_differ else vector)

    def entries(self, chip: Chip = ANY_CHIP) -> dict[str, Function]:
        """Its kernels and tiling functions. Of several with one name, the first."""
        units = reversed(self.variants(chip))
        return {function.name: function for unit in units for function in reversed(unit.functions)}

    def entry(self, name: str, chip: Chip = ANY_CHIP) -> Function:
        found = self.entries(chip)
        if name in found:
            return found[name]
        unit = self.unit(chip)
        if name.encode() in unit.text and (errors := errors_in(unit)):
            raise CompileError(quoted(errors))
        raise CompileError(
            tr(
                "{file} has no kernel or tiling function called {name}. It has: {found}."
                if found
                else "{file} has no kernel, which is a __global__ function, and no tiling function.",
                file=self.name,
                name=name,
                found=", ".join(sorted(found)),
            )
        )

    def _has_changed(self, name: str) -> bool:
        path = Path(name)
        return name not in self._typed() and not (path.is_file() and path.read_bytes() == self.files[name])

    def _show_files(self) -> None:
        """Findings quote their lines from `linecache`."""
        for name, data in self.files.items():
            lines = [f"{line.decode('utf-8-sig', 'replace')}\n" for line in data.splitlines()]
            linecache.cache[name] = (len(data), None, lines, name)

    def _preprocess(self, macros: Macros, first: str) -> bytes:
        """Again and again, for as long as that shows a header to supply or a comment to mend."""
        defines = [f"-D{name}={value}" for name, value in macros.items()]
        while True:
            spliced = self._falsely_spliced()
            with tempfile.TemporaryDirectory() as folder:
                result = compiler.run([*defines, *self._laid_out(Path(folder), first)], Path(folder))
            for name in LineMap(result.stdout).files:
                self.files[name] = self._typed().get(name) or Path(name).read_bytes()
            said = result.stderr.decode(errors="replace")
            if spliced == self._falsely_spliced() and not self._supply(missing_header(said)):
                break
        if result.returncode:
            self._show_files()
            raise CompileError(explain_output(said, self.files))
        return result.stdout

    def _laid_out(self, folder: Path, first: str) -> list[str]:
        """Writes what is in no file of the learner's, or needs a mend. Gives the arguments that read it all."""
        write_headers(folder / WRITTEN, self.stand_ins)
        (folder / "first.h").write_text(first)
        for label, data in self._typed().items():
            _write_copy(folder / _CELLS / label.partition("/")[2], label, data)
        main = str(self.main) if isinstance(self.main, Path) else f"{_CELLS}/{self.name}"
        searched = self._searched("")
        if self._falsely_spliced():
            paths = [name for name in self.files if not name.startswith(TYPED)]
            for name in paths:
                _write_copy(folder / f"copies{name}", name, _FALSE_SPLICE.sub(rb"\1", self.files[name]))
            main = f"copies{main}" if main in paths else main
            searched = [*self._searched("copies"), *searched, *(f"-I{Path(name).parent}" for name in paths)]
        first_headers = (f"-include{header}" for header in self._first_headers((folder / main).read_bytes()))
        return [f"-I{INCLUDE}", f"-I{WRITTEN}", *searched, *first_headers, "-E", "-xc++", main]

    def _searched(self, root: str) -> list[str]:
        return [*(f"-I{root}{each}" for each in self.includes), f"-iquote{root}{self.folder}"]

    def _first_headers(self, main: bytes) -> list[str]:
        if b"\0" in main:
            raise ValueError(
                tr("{file} is not UTF-8 or GBK text. If it is C++, save it as UTF-8.", file=self.name)
            )
        is_device_code = b"__global__" in main or b"__aicore__" in main or self.name.endswith(".asc")
        return ["vt/relay.h", *["kernel_operator.h"] * is_device_code, "first.h"]

    def _typed(self) -> dict[str, bytes]:
        """The texts that are in no file, each under a name that changes with it."""
        texts = {**self._cells, self.name: self.main} if isinstance(self.main, str) else {}
        return {
            f"{TYPED}{hashlib.sha256(text.encode()).hexdigest()[:12]}/{name}": text.encode()
            for name, text in texts.items()
        }

    def _falsely_spliced(self) -> list[str]:
        return [name for name, data in self.files.items() if _FALSE_SPLICE.search(data)]

    def _supply(self, header: str) -> bool:
        """Whether there is something new to try for a header that is missing."""
        if header not in self.stand_ins and (text := stand_in(header, self.is_program)) is not None:
            self.stand_ins[header] = text
            return True
        # A repository names an operator's headers from a folder above it.
        above = (root for root in self.folder.parents if "/op_" in header and (root / header).is_file())
        roots = [root for root in above if root not in self.includes]
        self.includes += roots
        return bool(roots)


def _write_copy(path: Path, label: str, data: bytes) -> None:
    directive = f"#line 1 {json.dumps(label, ensure_ascii=False)}\n"
    write_file(path, directive.encode() + data.removeprefix(codecs.BOM_UTF8) + b"\n")


def _checked(defines: Macros) -> dict[str, str]:
    """None defines a name as 1, as `-D NAME` does."""
    texts = {
        name: "1" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
        for name, value in defines.items()
    }
    for name, text in texts.items():
        if not str(name).partition("(")[0].isidentifier() or "\n" in name + text:
            raise ValueError(
                tr(
                    "{text!r} cannot be defined: a macro's name is an identifier, and its value is one line",
                    text=f"{name}={text}",
                )
            )
    return texts
