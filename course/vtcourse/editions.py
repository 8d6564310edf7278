"""The files of a learner's folder, in each language: where each goes, and what is in it."""

import hashlib
import json
import posixpath
import re
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from vtcourse import catalog
from vtlib.messages.catalogues import LANGUAGES

_LINK = re.compile(
    r"(?P<bang>!?)\[(?P<label>[^\]\n]*)\]\((?P<path>\.{0,2}[\w/][\w./-]*)(?P<anchor>#[^)\s]*)?\)"
)
_CODE = re.compile(r"(```.*?```)", re.DOTALL)


def edition(language: str) -> dict[str, bytes]:
    """Each file, by its place in the folder. A translation takes the place of its original."""
    shipped = _shipped()
    origins = {_place(it): it for wanted in ("en", language) for it in shipped if _language(it) == wanted}
    places = {*origins, *(posixpath.dirname(place) or "." for place in origins)}
    return {place: _content(origin, places) for place, origin in origins.items()}


def fingerprint(place: str, content: bytes) -> str:
    """It changes when someone edits a file, and not when they run it, or save it on another system."""
    if place.endswith(".ipynb"):
        with suppress(ValueError, KeyError, TypeError, AttributeError):  # a damaged one is told by its bytes
            cells = [
                (cell["cell_type"], source, *_marks(cell))
                for cell in json.loads(content)["cells"]
                if (source := "".join(cell["source"]).rstrip())  # running the last cell adds an empty one
            ]
            content = json.dumps(cells).encode()
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def _marks(cell: dict[str, Any]) -> list[str]:
    """Its tags and its place in a slide show. JupyterLab adds empty ones by itself."""
    metadata = cell.get("metadata", {})
    return [
        mark for mark in (*metadata.get("tags", []), metadata.get("slideshow", {}).get("slide_type")) if mark
    ]


def _shipped() -> list[str]:
    """The course's code stays behind: it holds the solutions."""
    files = (it for home in (catalog.NOTEBOOKS, catalog.COURSE) for it in home.rglob("*") if it.is_file())
    return [
        path.as_posix()
        for path in sorted(it.relative_to(catalog.ROOT) for it in files)
        if not any(part.startswith((".", "__")) or part == "vtcourse" for part in path.parts)
    ]


def _language(shipped: str) -> str:
    return next((it for it in PurePosixPath(shipped).parts[1:2] if it in LANGUAGES), "en")


def _place(shipped: str) -> str:
    parts = [it for it in PurePosixPath(shipped).parts if it not in LANGUAGES]
    return "/".join(parts[1:] if parts[:1] == ["notebooks"] else parts) or "."


def _content(shipped: str, places: set[str]) -> bytes:
    content = (catalog.ROOT / shipped).read_bytes()
    if shipped.endswith(".md"):
        return _relinked(content.decode(), shipped, places).encode()
    if shipped.endswith(".ipynb"):
        notebook = json.loads(content)
        for cell in notebook["cells"]:
            if cell["cell_type"] == "markdown":
                cell["source"] = _relinked("".join(cell["source"]), shipped, places).splitlines(keepends=True)
        return f"{json.dumps(notebook, indent=1, ensure_ascii=False)}\n".encode()
    return content


def _relinked(markdown: str, shipped: str, places: set[str]) -> str:
    """Links follow their targets to the new layout. One whose target stays behind becomes plain text."""

    def relink(link: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(shipped), link["path"]))
        if _place(target) not in places:
            return link["label"] if "/" in link["path"] else link[0]
        path = posixpath.relpath(f"/{_place(target)}", f"/{posixpath.dirname(_place(shipped))}")
        return f"{link['bang']}[{link['label']}]({path}{link['anchor'] or ''})"

    parts = _CODE.split(markdown)
    return "".join(part if part.startswith("```") else _LINK.sub(relink, part) for part in parts)
