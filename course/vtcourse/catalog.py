"""Finds the lessons and their exercises, in a checkout or in an installed wheel."""

import difflib
import importlib
from pathlib import Path

from vtcourse.grading import Exercise
from vtcourse.grading.starters import Starter, find_starter
from vtlib.messages import tr

_PACKAGE = Path(__file__).resolve().parent
ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parents[1]
NOTEBOOKS = ROOT / "notebooks"
COURSE = ROOT / "course"


def lessons() -> dict[int, Path]:
    """The notebooks as they ship, by lesson number."""
    return {int(path.name[:2]): path for path in sorted(NOTEBOOKS.glob("[0-9][0-9]-*.ipynb"))}


def exercises() -> list[tuple[int, Exercise]]:
    """Every exercise with its lesson's number, in the order of the course."""
    return [entry for path in _files() for entry in _load(path)]


def find(name: str) -> tuple[int, Exercise]:
    """One exercise and its lesson's number. Only the files that mention it are loaded."""
    if not isinstance(name, str):
        raise ValueError(
            tr('the name of the exercise comes first, as text such as "align-up", not {name!r}', name=name)
        )
    for path in _files():
        if f'"{name}"' in path.read_text(encoding="utf-8"):
            for lesson, exercise in _load(path):
                if exercise.name == name:
                    return lesson, exercise
    known = {exercise.name: (lesson, exercise) for lesson, exercise in exercises()}
    if name in known:
        return known[name]
    (nearest,) = difflib.get_close_matches(name.lower().replace("_", "-"), known, n=1, cutoff=0)
    raise ValueError(
        tr("there is no exercise named {name!r}; did you mean {nearest!r}?", name=name, nearest=nearest)
    )


def starter(lesson: int, name: str) -> Starter | None:
    notebook = lessons().get(lesson)
    return find_starter(notebook, name) if notebook else None


def _files() -> list[Path]:
    return sorted(_PACKAGE.glob("lesson_[0-9][0-9]/exercises.py"))


def _load(path: Path) -> list[tuple[int, Exercise]]:
    module = importlib.import_module(f"vtcourse.{path.parent.name}.exercises")
    return [(int(path.parent.name[-2:]), exercise) for exercise in module.EXERCISES]
