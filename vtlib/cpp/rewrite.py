"""Turns preprocessed Ascend C into plain C++, with every line where it was."""

import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

from vtlib.cpp.compiler import preprocess
from vtlib.cpp.errors import CompileError
from vtlib.cpp.headers import chip_macros
from vtlib.cpp.sources import Sources
from vtlib.cpp.syntax import closing, code_only, items
from vtlib.emulator.vector.table import ROWS
from vtlib.hardware import Chip
from vtlib.messages.cpp import Building

_MARKER = re.compile(r'\n# \d+ "([^"\n]*)".*')
_ASIDE = "\0"
_QUALIFIER = re.compile(
    r"\b(__global__|__aicore__|__vector__|__cube__)|\[aicore\]|\b(__mix__|VT_KERNEL_TYPE|VT_TILING_STRUCT)\s*\([^()]*\)"
)
_KERNEL = re.compile(r"\b__global__\b(?:[^;{}()]|\([^;{}]*?\))*?(?<![\w])(?!__)(\w+)\s*\(")
_TILING_FUNCTION = re.compile(r"\b(\w+)\s*\((?=\s*(?:gert\s*::\s*)?TilingContext\s*\*\s*\w*\s*\))")
_LAUNCH = re.compile(r"(?<!operator)<<\s*<([^;]*?)>>\s*>(?=\s*\()")
_LAUNCHER = (
    ' extern "C" void vt_launch_{0}(const vt::Argument* all, size_t count, const vt::Here& here)'
    " {{ vt::call_kernel(&{1}, all, count, here); }}"
)
_BY_CORE_KIND = re.compile(r"\bif\s+(constexpr)(?=\s*\([^{;]*?vt::core\.is_cube)")  # known only as it runs
_BARE_TEMPLATE = re.compile(r"(?<![\w:.>])([A-Z]\w*)\s*<[^;(){}]*>\s*\(")
_COPIES = ("DataCopy", "DataCopyPad", "LoadData", "Mmad", "Fixpipe")
_CUBE_CALL = re.compile(r"\b(Mmad|Fixpipe)\b")
_MIXES = {
    ("1", "2"): "MIX_AIC_1_2",
    ("1", "1"): "MIX_AIC_1_1",
    ("1", "0"): "MIX_AIC_1_0",
    ("0", "1"): "MIX_AIV_1_0",
}


@dataclass(frozen=True)
class Function:
    """A kernel or a tiling function, and where its braces are."""

    name: str
    is_kernel: bool
    head: str  # all that stands before its name
    parameters: dict[str, str]  # each with its type
    opens: int
    closes: int

    @property
    def template_parameters(self) -> dict[str, str]:
        """Each with its declaration."""
        found = re.search(r"\btemplate\s*(?=<)", self.head)
        listed = items(self.head[found.end() + 1 : closing(self.head, found.end())]) if found else []
        return {re.findall(r"\w+", it.partition("=")[0])[-1]: it for it in listed}


class Unit:
    """One source, preprocessed. `code` is the learner's own part of it, with its literals blanked."""

    def __init__(self, sources: Sources, defines: Mapping[str, object], chip: Chip) -> None:
        self.sources = sources
        whole = preprocess(sources, {**chip_macros(chip), **_core_macros(sources, chip), **defines})
        self._text, self._foreign = _set_aside(whole, sources)
        self.code = code_only(self._text).replace(_ASIDE, " ")
        self.functions = [*self._find(_KERNEL), *self._find(_TILING_FUNCTION)]
        library = set(re.findall(r"\bextern [\w *]+\b(\w+) ?\(", "".join(self._foreign)))
        self._taken = library & {it[1] for it in _KERNEL.finditer(self.code)}

    def symbol(self, name: str) -> str:
        """A kernel may be called `sinh` or `div`, since the chip has no C library. Here it makes way."""
        return f"vt_{name}" if name in self._taken else name

    def rewritten(
        self,
        entry: Function | None = None,
        call: str = "",
        structs: str = "",
        tiling: str = "",
        launched: Container[str] = (),
    ) -> str:
        """With an `entry`, the program's `main` is `call`. Host code that follows the last kernel is left out.

        `launched` are the kernels that a host reaches through `aclrtlaunch_NAME`.
        """
        edits = [(it.start(), it.end(), "") for it in _QUALIFIER.finditer(self.code)]
        edits += [edit for it in _LAUNCH.finditer(self.code) for edit in self._launch(it)]
        edits += [(it.opens + 1, it.opens + 1, self._prologue(it)) for it in self.functions if it.is_kernel]
        edits += [
            (it.closes + 1, it.closes + 1, _LAUNCHER.format(it.name, self.symbol(it.name)))
            for it in self.functions
            if it.name in launched
        ]
        edits += [
            (it.start(1), it.start(1), "vt_") for it in _KERNEL.finditer(self.code) if it[1] in self._taken
        ]
        edits += [(*it.span(1), "") for it in _BY_CORE_KIND.finditer(self.code)]
        edits += self._tiling_struct(structs, tiling)
        end, last_words = len(self._text), ""
        if entry:
            edits += [(*it.span(), "vt_unused_main") for it in re.finditer(r"\bmain(?=\s*\()", self.code)]
            edits += [
                (entry.closes + 1, entry.closes + 1, f' extern "C" void vt_entry(char** words) {{ {call}; }}')
            ]
            if entry.is_kernel:
                end = self._end_of_device_code()
                last_words = "}" * (self.code.count("{", 0, end) - self.code.count("}", 0, end))
            last_words += (
                '\nextern "C" void vt_entry(char**);\nint main(int, char** words) { vt_entry(words); }\n'
            )
        pieces, done = [self._template_names()], 0
        for start, stop, new in sorted(it for it in edits if it[0] <= end):
            pieces += [self._text[done:start], new, re.sub(f"[^\n{_ASIDE}]", "", self._text[start:stop])]
            done = stop
        foreign = iter(self._foreign)
        return re.sub(_ASIDE, lambda _: next(foreign), "".join([*pieces, self._text[done:end], last_words]))

    def _template_names(self) -> str:
        """g++ finds a bare `ReduceSum<float>(...)` by its arguments only if it knows some template of that name."""
        called = set(_BARE_TEMPLATE.findall(self.code)) & {
            it for row in ROWS.values() for it in row.cpp
        }.union(_COPIES)
        own = re.findall(r"\b(?:struct|class|using)\s+(\w+)", self.code)
        return "".join(f"template <class> void {it}(struct vt_nothing*);\n" for it in sorted(called - {*own}))

    def _find(self, pattern: re.Pattern[str]) -> Iterator[Function]:
        code = self.code
        for it in pattern.finditer(code):
            end = closing(code, it.end() - 1)
            if body := re.compile(r"\s*\{").match(code, end + 1):
                start = max(code.rfind(mark, 0, it.start()) for mark in ";{}") + 1
                listed = [it.partition("=")[0].strip() for it in items(code[it.end() : end]) if it != "void"]
                names = [re.search(r"[\s*&](\w+)(\s*\[.*)?$", it) for it in listed]
                parameters = {
                    name[1] if name and name[1] != "int" else f"unnamed_{index}": text
                    for index, (name, text) in enumerate(zip(names, listed, strict=True))
                }
                head, opens = code[start : it.start(1)].strip(), body.end() - 1
                yield Function(it[1], pattern is _KERNEL, head, parameters, opens, closing(code, opens))

    def _launch(self, launch: re.Match[str]) -> list[tuple[int, int, str]]:
        start, depth = launch.start(), 0
        while start and (depth or not re.match(r"\w", self.code[start - 1])):  # back over template arguments
            start -= 1
            depth += (self.code[start] in ">)") - (self.code[start] in "<(")
        while start and re.match(r"[\w:]", self.code[start - 1]):
            start -= 1
        configuration = " ".join(launch[1].split())
        name = re.split(r"[^\w:]", self.code[start : launch.start()])[0]
        call = f"vt::configure({configuration}) ? void() : {self.symbol(name)}"
        return [(start, start + len(name), call), (*launch.span(), "")]

    def _prologue(self, kernel: Function) -> str:
        names = [it for it in kernel.parameters if not it.startswith("unnamed_")]
        arguments = ", ".join([self._kernel_type(kernel), f'"{" ".join(names)}"', *names])
        call = f'{{vt::Here(), "!launch", "{kernel.name}"}}'
        return f" vt::Launch vt_launch({call}, {arguments}); if (!vt::on_core) return; "

    def _kernel_type(self, kernel: Function) -> str:
        """An expression for its name in `asc.KernelType`, since it may depend on the tiling key."""
        usual = ""
        if mix := re.search(r"__mix__\s*\(\s*(\d)\s*,\s*(\d)", kernel.head):
            usual = _MIXES.get((mix[1], mix[2]), "")
        elif kind := re.search(r"__(vector|cube)__", kernel.head):
            usual = "AIV_ONLY" if kind[1] == "vector" else "AIC_ONLY"
        elif "core.is_cube" in self.code:
            usual = "MIX_AIC_1_2" if _CUBE_CALL.search(self.code) else "MIX_AIV_1_0"
        by_key = ""
        for name, key in re.findall(
            r"VT_KERNEL_TYPE\(\W*KERNEL_TYPE_(\w+),?([^)]*)", self.code[kernel.opens : kernel.closes]
        ):
            by_key, usual = (
                (f'{by_key}vt::tiling_key == {key} ? "{name}" : ', usual) if key else (by_key, name)
            )
        return f'{by_key}"{usual}"'

    def _tiling_struct(self, structs: str, tiling: str) -> list[tuple[int, int, str]]:
        first = len(self.code) - len(self.code.lstrip())
        edits = [(first, first, structs)]
        registered = {it.start(): it[1] for it in re.finditer(r"VT_TILING_STRUCT\(([^()]*)\)", self.code)}
        for use in re.finditer(r"\bVtTiling\b", self.code):
            before = [name for at, name in registered.items() if at < use.start()]
            if not (name := (before[-1:] or [*registered.values(), tiling])[0]):
                raise CompileError(Building.NO_TILING_STRUCT())
            edits.append((*use.span(), name))
        return edits

    def _end_of_device_code(self) -> int:
        end = max(it.closes + 1 for it in self.functions if it.is_kernel)
        return len(self._text) if "__aicore__" in self.code[end:] else end


def _set_aside(text: str, sources: Sources) -> tuple[str, list[str]]:
    """The text with one character in place of each line marker and each run of headers that are not the learner's."""
    own, foreign, done = [], [], 0
    for marker, following in pairwise([*_MARKER.finditer(text), None]):
        if marker and sources.file_of(marker[1]):
            foreign.append(text[done : marker.end()])
            done = following.start() if following else len(text)
            own += [_ASIDE, text[marker.end() : done]]
    return "".join([*own, _ASIDE]), [*foreign, text[done:]]


def _core_macros(sources: Sources, chip: Chip) -> dict[str, int]:
    """The vendor compiles once for each kind of core, and says which by a macro. Here there is one compilation."""
    stem = "__DAV_C220" if chip.arch == 2201 else "__DAV_C310"
    if not _CUBE_CALL.search(code := code_only(sources.text)):
        return {f"{stem}_VEC__": 1, "__DAV_VEC__": 1}
    if both := re.search(rf"({stem}|__DAV)_VEC__", code):
        raise CompileError(Building.TWO_COMPILATIONS(file=sources.name, macro=both[0]))
    return {f"{stem}_CUBE__": 1, "__DAV_CUBE__": 1}
