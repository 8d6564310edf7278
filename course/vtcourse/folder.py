"""A learner's own copy of the lessons. Nothing here ever overwrites a file that they have edited."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from vtcourse import catalog
from vtcourse.editions import edition, fingerprint
from vtcourse.files import create, replace
from vtlib.messages import tr
from vtlib.messages.catalogues import LANGUAGES, language_code
from vtlib.tools.files import set_aside

DEFAULT_NAME = "vtlib-lessons"
NOTES_NAME = ".vtlib-folder.json"
_FIRST_RELEASE = Path(__file__).with_name("first_release.json")  # its folders have no notes of their own


@dataclass
class Notes:
    """What a folder remembers: its language, and the fingerprint of each file as we wrote it."""

    language: str = "en"
    files: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> "Notes":
        """Without them, a file that we do not recognise counts as edited, so nothing is lost."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            notes = json.loads((folder / NOTES_NAME).read_bytes())
            return cls(language_code(notes["language"]), dict(notes["files"]))
        return cls()

    def save(self, folder: Path) -> None:
        if self != Notes.read(folder):
            replace(folder / NOTES_NAME, json.dumps(asdict(self), indent=1).encode())


def enclosing(start: Path) -> Path | None:
    """The learner's folder that `start` is, or lies in."""
    return next(filter(is_learners, (start, *start.parents)), None)


def is_learners(folder: Path) -> bool:
    return (folder / "course").is_dir() and holds_lessons(folder)


def holds_lessons(folder: Path) -> bool:
    found = any((folder / path.name).exists() for path in catalog.lessons().values())
    return found and not folder.resolve().is_relative_to(catalog.NOTEBOOKS)


def default() -> Path:
    """The folder that a command means when it is given none."""
    return enclosing(Path.cwd()) or Path(DEFAULT_NAME)


def populate(folder: Path, language: str | None = None) -> tuple[list[Path], list[Path]]:
    """Copy whatever `folder` lacks. Returns the files written, and those that were there and are kept."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(tr("{folder} is a file; name a folder for the lessons", folder=folder))
    if folder.resolve() in (catalog.NOTEBOOKS, *(catalog.NOTEBOOKS / it for it in LANGUAGES)):
        raise ValueError(
            tr(
                "{folder} holds the originals of the lessons; name another folder for your copy",
                folder=folder,
            )
        )
    notes = Notes.read(folder)
    notes.language = language or notes.language
    written: list[Path] = []
    kept: list[Path] = []
    for place, content in edition(notes.language).items():
        if is_new := create(folder / place, content):
            notes.files[place] = fingerprint(place, content)
        (written if is_new else kept).append(folder / place)
    notes.save(folder)
    return written, kept


def outdated(folder: Path) -> tuple[list[str], list[str]]:
    """The places of the files that have a newer version: those that are not edited, and those that are."""
    notes = Notes.read(folder)
    first_release = json.loads(_FIRST_RELEASE.read_bytes())
    unedited, edited = in_another_language(folder), []
    for place, content in edition(notes.language).items():
        if (path := folder / place).is_file() and place not in unedited:
            theirs, ours = fingerprint(place, path.read_bytes()), fingerprint(place, content)
            given = notes.files.get(place, first_release.get(place))
            if theirs != ours and theirs in (given, first_release.get(place)) and not path.is_symlink():
                unedited.append(place)
            elif ours not in (theirs, given):
                edited.append(place)
    return unedited, edited


def in_another_language(folder: Path) -> list[str]:
    """The places of unedited files of an edition that is not the folder's, as a switch that is cut short leaves."""
    notes = Notes.read(folder)
    own = edition(notes.language)
    places = []
    for language in set(LANGUAGES) - {notes.language}:
        for place, content in edition(language).items():
            if (path := folder / place).is_file() and not path.is_symlink() and content != own.get(place):
                theirs = fingerprint(place, path.read_bytes())
                is_left_over = place not in own and theirs == notes.files.get(place)
                if is_left_over or theirs == fingerprint(place, content):
                    places.append(place)
    return places


def renew(folder: Path) -> tuple[list[str], list[str]]:
    """Replace the outdated files that are not edited. Returns what `outdated` found."""
    notes = Notes.read(folder)
    unedited, edited = outdated(folder)
    files = edition(notes.language)
    try:
        for place in unedited:
            if place in files:
                replace(folder / place, files[place])
                notes.files[place] = fingerprint(place, files[place])
            else:  # only another edition has such a page
                (folder / place).unlink()
                notes.files.pop(place, None)
    finally:
        notes.save(folder)
    return unedited, edited


def reset(folder: Path, lesson: str) -> tuple[Path, Path | None]:
    """Restore a lesson or a page. Returns its path, and that of the learner's copy if there was one to keep."""
    notes = Notes.read(folder)
    files = edition(notes.language)
    place = page if (page := Path(lesson).as_posix()) in files else find_lesson(lesson).name
    require_lessons(folder)
    path = folder / place
    kept = set_aside(path, "mine") if path.exists() and path.read_bytes() != files[place] else None
    create(path, files[place])
    notes.files[place] = fingerprint(place, files[place])
    notes.save(folder)
    return path, kept


def require_lessons(folder: Path) -> None:
    if not holds_lessons(folder):
        raise ValueError(
            tr(
                "{folder} is not a folder of lessons; name yours, or make one with `vtlib init DIR`",
                folder=folder,
            )
        )


def find_lesson(spelling: str) -> Path:
    """The shipped notebook for `3`, `03`, its file name, or a part of that name which fits no other."""
    lessons, text = catalog.lessons(), Path(spelling).name.lower()
    if text.isdecimal():
        matches = [path for number, path in lessons.items() if number == int(text)]
    else:
        matches = [path for path in lessons.values() if text and text in path.name]
    if len(matches) != 1:
        choices = ", ".join(path.stem for path in matches or lessons.values())
        raise ValueError(
            tr(
                "lesson must be the number or the name of one of {choices}, not {given!r}",
                choices=choices,
                given=spelling,
            )
        )
    return matches[0]
