"""A compiler's complaints, cut down to the learner's lines."""

import difflib
import linecache
import re
from collections.abc import Sequence
from pathlib import Path

from vtlib.cpp.declarations import LACKING_FAMILIES, LACKING_NAMES
from vtlib.cpp.headers import INCLUDE, written_headers
from vtlib.cpp.sources import FRAMEWORKS, Sources
from vtlib.messages.cpp import Building

_SHOWN = 3
_LINE = re.compile(
    r"^(?P<file>[^\s:][^:\n]*):(?P<line>\d+):(?:\d+:)? +(?:fatal )?(?P<kind>error: |note: )?(?P<text>.*)",
    re.M,
)
_CALLED_FROM = re.compile(r"required from|requested here|in .constexpr. expansion")
_REASONS = re.compile(r"deduced conflicting types.*|cannot convert .*|couldn.t (deduce|infer) template .*")
_UNKNOWN_NAME = re.compile(  # as g++ says it, and as clang does
    r"(\w+)'(?: in namespace '[\w:]+')? "
    r"(?:does not name|is not a (?:member|namespace)|(?:was not|has not been) declared)"
    r"|^(?:use of undeclared identifier|unknown type name|no \w+ named) '(\w+)'(?! in ')"
)
_PLAIN = {
    r"AscendC::|vt::|, (const )?(vt::)?Here&?|\{aka '[^']*'\} ?|\(aka '[^']*'\) ?": "",
    r"Float16<5>": "half",
    r"Float16<8>": "bfloat16_t",
    r" \[with .*\]| \[-f\w+\]| (?=[,;])": "",
}


def explain(output: str, units: Sequence[Sources]) -> str:
    errors: dict[tuple[str, int], list[str]] = {}  # by line: the error, and the reasons for it
    latest: list[str] = []
    called_from: tuple[str, int] | None = None
    pending = ""  # an error in a header of ours. clang names the learner's line after it, and g++ before
    for it in _LINE.finditer(output):
        file = units[0].file_of(it["file"]) if units else None
        place = (file, int(it["line"])) if file else None
        if it["kind"] == "error: ":
            place, called_from, pending = place or called_from, None, it["text"]
        elif place and _CALLED_FROM.search(it["text"]):
            called_from = called_from if it["kind"] else called_from or place
        elif reason := _REASONS.search(it["text"]):
            latest.append(reason[0])
        if pending and place and (it["kind"] == "error: " or _CALLED_FROM.search(it["text"])):
            latest, pending = [pending], ""
            first = errors.setdefault(place, latest)
            if _is_lacking(latest[0]) and not _is_lacking(first[0]):
                errors[place] = latest  # g++ may give the cause after its effect
    if not errors:
        return _explain_link(output)
    shown = [_at(place, texts) for place, texts in list(errors.items())[:_SHOWN]]
    if _is_lacking(next(iter(errors.values()))[0]):  # the rest follow from it
        return shown[0]
    if len(errors) > _SHOWN:
        shown.append(str(Building.MORE_ERRORS(count=len(errors) - _SHOWN)))
    return "\n".join(shown)


def _at(place: tuple[str, int], texts: list[str]) -> str:
    code = linecache.getline(*place).strip()
    reasons = sorted(texts[1:], key=lambda it: "conflicting" not in it)[:1]
    text = _refusal(texts[0]) or "; ".join([texts[0], *reasons])
    for pattern, plain in _PLAIN.items() if text.startswith(texts[0]) else ():
        text = re.sub(pattern, plain, text)
    return f"{Path(place[0]).name}:{place[1]}: {text.strip()}\n    {code}"


def _unknown_name(text: str) -> str:
    unknown = _UNKNOWN_NAME.search(text)
    return (unknown[1] or unknown[2]) if unknown else ""


def _is_lacking(text: str) -> bool:
    """Only a name that the compiler does not know: a learner may have a `Matmul` of their own."""
    name = _unknown_name(text)
    return name in LACKING_NAMES or name.startswith(LACKING_FAMILIES)


def _refusal(text: str) -> str:
    if header := re.match(r"(.+): No such file|'(.+)' file not found", text):
        name = header[1] or header[2]
        words = Building.LACKS if name.startswith((*FRAMEWORKS, "acl/")) else Building.NO_HEADER
        return str(words(name=name))
    name = _unknown_name(text)
    if _is_lacking(text):
        return str(Building.LACKS(name=name))
    qualified = name and re.search(r"(member of|in namespace) 'AscendC'|'AscendC::\w+' has not been", text)
    bare = re.match(r"[A-Z][a-z]\w", name) and re.search(r"was not declared|undeclared identifier", text)
    if qualified or bare:
        headers = [
            *written_headers().values(),
            *(it.read_text(encoding="utf-8") for it in INCLUDE.glob("vt/*.h")),
        ]
        known = set(re.findall(r"\b(?!V[Tt])[A-Z]\w+", re.sub(r"//.*", "", "".join(headers))))
        close = difflib.get_close_matches(name, known - {name} if qualified else known, 1, 0.8)
        guess = [Building.GUESS(name=f"AscendC::{it}" if it == name else it) for it in close]
        words = Building.LACKS_OR_MISSPELLED if qualified else Building.UNDECLARED
        return str(words(name=name, guess=guess)).replace("  ", " ")
    return ""


def _explain_link(output: str) -> str:
    if missing := re.search(
        r"undefined (?:reference to `(.+)'|symbol: (.+))|\"_?(.+)\", referenced from", output
    ):
        name = missing[1] or missing[2] or missing[3]
        return str(Building.NO_MAIN() if name == "main" else Building.UNDEFINED(name=name))
    return str(Building.COMPILER_FAILED(output="\n".join(output.splitlines()[:20])))
