"""A learner's own copy of the lessons. Nothing here ever overwrites a file."""

import json
import posixpath
import re
from itertools import count
from pathlib import Path

from vtcourse import catalog

DEFAULT_NAME = "vtlib-lessons"
_LINK = re.compile(
    r"(?P<bang>!?)\[(?P<label>[^\]\n]*)\]\((?P<path>\.{0,2}[\w/][\w./-]*)(?P<anchor>#[^)\s]*)?\)"
)
_CODE = re.compile(r"(```.*?```)", re.DOTALL)


def enclosing(start: Path) -> Path | None:
    """The learner's folder that `start` is, or lies in."""
    for folder in (start, *start.parents):
        if (folder / "course").is_dir() and _holds_lessons(folder):
            return folder
    return None


def default() -> Path:
    """The folder that a command means when it is given none."""
    return enclosing(Path.cwd()) or Path(DEFAULT_NAME)


def populate(folder: Path) -> tuple[list[Path], list[Path]]:
    """Copy whatever `folder` lacks. Returns the files written, and those that were there and are kept."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file; name a folder for the lessons")
    if folder.resolve() == catalog.NOTEBOOKS:
        raise ValueError(f"{folder} holds the originals of the lessons; name another folder for your copy")
    written: list[Path] = []
    kept: list[Path] = []
    places = _places()
    for shipped, place in places.items():
        is_new = _create(folder / place, _content(shipped, places))
        (written if is_new else kept).append(folder / place)
    return written, kept


def reset(folder: Path, lesson: str) -> tuple[Path, Path | None]:
    """Restore one lesson. Returns its path, and that of the learner's copy if there was one to keep."""
    name = find_lesson(lesson).name
    if not _holds_lessons(folder):
        raise ValueError(
            f"{folder} is not a folder of lessons; name yours, or make one with `vtlib init DIR`"
        )
    path, fresh = folder / name, _content(f"notebooks/{name}", _places())
    kept = None
    if path.exists() and path.read_bytes() != fresh:
        kept = set_aside(path, "mine")
    _create(path, fresh)
    return path, kept


def find_lesson(spelling: str) -> Path:
    """The shipped notebook for `3`, `03`, its file name, or a part of that name which fits no other."""
    lessons, text = catalog.lessons(), Path(spelling).name.lower()
    if text.isdecimal():
        matches = [path for number, path in lessons.items() if number == int(text)]
    else:
        matches = [path for path in lessons.values() if text and text in path.name]
    if len(matches) != 1:
        choices = ", ".join(path.stem for path in matches or lessons.values())
        raise ValueError(f"lesson must be the number or the name of one of {choices}, not {spelling!r}")
    return matches[0]


def set_aside(path: Path, label: str) -> Path:
    """Rename `path` to a free name beside it."""
    names = (path.with_name(f"{path.stem}.{label}-{number}{path.suffix}") for number in count(1))
    free = next(name for name in names if _create(name, b""))  # claimed first, so that nobody else takes it
    return path.replace(free)


def _holds_lessons(folder: Path) -> bool:
    found = any((folder / path.name).exists() for path in catalog.lessons().values())
    return found and folder.resolve() != catalog.NOTEBOOKS


def _create(path: Path, content: bytes) -> bool:
    if path.exists() or path.is_symlink():
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    except BaseException:
        path.unlink(missing_ok=True)  # half a file would be kept for ever as the learner's
        raise
    return True


def _places() -> dict[str, str]:
    """Where each shipped file goes. The exercise files stay behind: they hold the solutions."""
    places = {}
    for path in sorted([*catalog.NOTEBOOKS.rglob("*"), *catalog.COURSE.rglob("*")]):
        shipped = path.relative_to(catalog.ROOT)
        hidden = any(part.startswith((".", "__")) or part == "vtcourse" for part in shipped.parts)
        if path.is_file() and not hidden:
            places[shipped.as_posix()] = shipped.as_posix().removeprefix("notebooks/")
    return places


def _content(shipped: str, places: dict[str, str]) -> bytes:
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


def _relinked(markdown: str, shipped: str, places: dict[str, str]) -> str:
    """Links follow their targets to the new layout. One whose target stays behind becomes plain text."""
    folders = {"notebooks": ".", "course": "course", "course/reference": "course/reference"}

    def relink(link: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(shipped), link["path"]))
        place = places.get(target) or folders.get(target)
        if place is None:
            outside = target.startswith("course/vtcourse") or "/" in link["path"]
            return link["label"] if outside else link[0]
        path = posixpath.relpath(f"/{place}", f"/{posixpath.dirname(places[shipped])}")
        return f"{link['bang']}[{link['label']}]({path}{link['anchor'] or ''})"

    parts = _CODE.split(markdown)
    return "".join(part if part.startswith("```") else _LINK.sub(relink, part) for part in parts)
