"""Says why a source does not compile, at the learner's lines, and with the mend where one is known."""

import difflib
import linecache
import math
import re
from collections.abc import Container
from pathlib import Path

from clang.cindex import Cursor, CursorKind, Diagnostic

from vtlib.emulator import Source
from vtlib.messages import tr

from .declarations import LACKING_FAMILIES, LACKING_NAMES, usage
from .headers import FRAMEWORKS
from .reach import library_refusal
from .spelling import CppSource
from .unit import Unit

Errors = dict[Source, str]

_SHOWN = 3
_ERROR = re.compile(r"^(.+?):(\d+):(?:\d+:)? (?:fatal )?error: (.*)", re.MULTILINE)  # the form that GNU sets
_MISSING = re.compile(r"error: '?(.+?)(: No such file|' file not found)")
_UNDEFINED = re.compile(r"undefined (?:reference to .(.+)'|symbol: (.+))|\"_?(.+)\", referenced from")
_MATMUL_NAMES = (
    "Matmul",
    "MatmulType",
    "MatmulConfig",
    "REGIST_MATMUL_OBJ",
    "CubeFormat",
    "CFG_MDL",
    "matmul",
)
_UNKNOWN = (
    "use of undeclared identifier",
    "unknown type name",
    "no template named",
    "no type named",
    "no member named",
)
_SAID_AT_WHAT_FOLLOWS = ("expected ';' after class", "expected ';' after struct")
_REASONS = ("conflicting types", "no known conversion", "couldn't infer")
_PLAIN = {"vt::Float16<5>": "half", "vt::Float16<8>": "bfloat16_t", "AscendC::": "", "vt::": ""}
_C_LIBRARY = (
    "exp expf log logf pow powf sqrtf fabs fabsf floor ceil round sin cos tanh memcpy memset malloc exit"
)


def quoted(errors: Errors) -> str:
    shown = [
        f"{Path(source.file).name}:{source.line}: {text}\n    {linecache.getline(*source.place).strip()}"
        for source, text in errors.items()
    ]
    if len(shown) > _SHOWN:
        shown[_SHOWN:] = [
            tr("Further errors: {count}. They may follow from these.", count=len(shown) - _SHOWN)
        ]
    return "\n".join(shown)


def errors_in(unit: Unit, said: str = "", end: float = math.inf) -> Errors:
    """Mistakes of syntax, and the others that the compiler has `said` too, or else only unknown names.

    libclang may stumble over another compiler's library, so it is not believed in all.
    """
    errors: Errors = {}
    for error in unit.tree.diagnostics:
        source = next(filter(None, map(unit.source, [error, *error.children])), None)
        if not source or source in errors or error.location.offset > end:
            continue
        name = unknown_name(error)
        if error.spelling.startswith(_SAID_AT_WHAT_FOLLOWS):
            source = unit.lines.source(unit.text.rindex(b"}", 0, error.location.offset)) or source
        awaits_dtype = not said and "DTYPE_" in linecache.getline(*source.place) and b"DTYPE_" in unit.text
        is_confirmed = f"{source.file}:{source.line}:" in said if said else name
        if awaits_dtype or not (is_confirmed or error.category_name == "Parse Issue"):
            continue
        if name in LACKING_NAMES or name.startswith(LACKING_FAMILIES):
            return errors or {source: lacks(name)}  # the rest follow from it
        if error.spelling in ("expected '}'", "function definition is not allowed here"):
            opened = next(filter(None, (_unclosed(unit, node) for node in unit.declared)), None)
            source = opened or next(map(unit.source, error.children), None) or source
            return errors or {source: tr("this block is never closed. Add the missing {brace}.", brace="}")}
        errors[source] = _explain_name(unit, name, error) if name else _explain(error, source)
    return errors


def narrowings(unit: Unit) -> Errors:
    """In the code for the device. A host's compiler lets them pass."""
    end = unit.last_for_device.extent.end.offset
    return {
        source: tr("{error}. The chip's compiler needs a static_cast there.", error=error.spelling)
        for error in unit.tree.diagnostics
        if error.option == "-Wc++11-narrowing"
        and error.location.offset < end
        and (source := unit.source(error))
    }


def unknown_name(error: Diagnostic) -> str:
    """Not a class's member: a learner may have a `Matmul` of their own."""
    text: str = error.spelling
    return text.split("'")[1] if text.startswith(_UNKNOWN) and " in '" not in text else ""


def missing_header(said: str) -> str:
    missing = _MISSING.search(said)
    return missing[1] if missing else ""


def explain_output(said: str, files: Container[str]) -> str:
    """For what libclang has not seen: the preprocessor's errors, the linker's, and a compiler's own."""
    errors: Errors = {
        CppSource(file, int(line)): text for file, line, text in _ERROR.findall(said) if file in files
    }
    if errors and (name := missing_header(said)):
        is_vendors = name.startswith((*FRAMEWORKS, "acl/"))
        no_header = tr(
            "there is no header {name}. If it is yours, name its folder with -I or includes=; "
            "or, in a notebook, run its cell first.",
            name=name,
        )
        errors[[*errors][-1]] = lacks(name) if is_vendors else no_header
    if errors:
        return quoted(errors)
    if not (undefined := _UNDEFINED.search(said)):
        return tr("the compiler failed:\n{output}", output="\n".join(said.splitlines()[:20]))
    if (name := undefined[undefined.lastindex or 0]) == "main":
        return tr("there is no main. To run a kernel alone, load it in Python with vtlib.ascendc.")
    return tr("{name} is declared, and no file defines it. Is a source file missing?", name=name)


def lacks(name: str) -> str:
    return tr("{name} is not emulated. course/reference/cpp.md lists what is.", name=name)


def _explain(error: Diagnostic, source: Source) -> str:
    text: str = error.spelling
    if error.category_name == "Parse Issue" and " # " in linecache.getline(*source.place):
        return tr("{error}. A comment in C++ starts with //.", error=text)
    if text.startswith("no viable conversion from 'LocalTensor"):
        return tr("these tensors differ in their type. Name it in angle brackets, as in DeQue<half>().")
    if [fix.value for fix in error.fixits] == [";"]:
        return tr("{error}. Add the missing ; to this line.", error=text)
    reasons = [note.spelling for reason in _REASONS for note in error.children if reason in note.spelling]
    text = "; ".join([text, *(reasons[:1] or usage(text.rpartition(" ")[2].strip("'")))])
    for ours, plain in _PLAIN.items():
        text = text.replace(ours, plain)
    return text


def _explain_name(unit: Unit, name: str, error: Diagnostic) -> str:
    if name in _MATMUL_NAMES:
        return tr('{name} needs #include "lib/matmul_intf.h".', name=name)
    close = difflib.get_close_matches(name, unit.ours, 1, 0.8)
    guess = tr("Is it {name}?", name=close[0]) if close else ""
    if "in namespace 'AscendC'" in error.spelling:
        text = tr(
            "AscendC::{name} is misspelled, or is not emulated. {guess} course/reference/cpp.md lists what is.",
            name=name,
            guess=guess,
        )
    elif close == [name] and "namespace" not in error.spelling:
        text = tr(
            "{name} is AscendC's. Write AscendC::{name}, or put `using namespace AscendC;` at the top.",
            name=name,
        )
    elif unit.kernels and name in _C_LIBRARY.split():
        text = library_refusal(name)
    elif name == "VtTiling":
        text = tr(
            "GET_TILING_DATA does not know its struct. Put REGISTER_TILING_DEFAULT(YourStruct) before it, "
            "or name the folder of the tiling header in includes=."
        )
    elif any(node.spelling == name for node in unit.declared):
        text = tr("{name} is declared only further down, or in another namespace.", name=name)
    elif name[0].isupper():
        text = tr(
            "{name} is not declared. {guess} If it is the vendor's, it is not emulated.",
            name=name,
            guess=guess,
        )
    else:
        text = error.spelling
    return text.replace("  ", " ")


def _unclosed(unit: Unit, node: Cursor) -> Source | None:
    """The innermost block whose closing brace is indented less than its first line: that brace is another's."""
    for child in node.get_children():
        if found := _unclosed(unit, child):
            return found
    if node.kind != CursorKind.COMPOUND_STMT:
        return None
    opened = unit.source(node)
    closed = unit.lines.source(node.extent.end.offset - 1)
    return opened if opened and (not closed or _indent(closed) < _indent(opened)) else None


def _indent(source: Source) -> int:
    line = linecache.getline(*source.place).expandtabs(4)
    return len(line) - len(line.lstrip())
