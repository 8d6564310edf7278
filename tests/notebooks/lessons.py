"""Where the lessons are, and a copy of them to run."""

import shutil
from pathlib import Path

ROOT = Path(__file__).parents[2]
LESSONS = sorted((ROOT / "notebooks").glob("*.ipynb"))
CHINESE_LESSONS = sorted((ROOT / "notebooks" / "zh").glob("*.ipynb"))


def lesson(number: str) -> Path:
    found = [path for path in LESSONS if path.name.startswith(f"{number:0>2}")]
    if len(found) != 1:
        raise SystemExit(f"no lesson {number}: choose from {', '.join(path.name[:2] for path in LESSONS)}")
    return found[0]


def in_chinese(original: Path) -> Path:
    return original.parent / "zh" / original.name


def copy_lessons(folder: str | Path, like: Path = LESSONS[0]) -> None:
    """Lessons write beside themselves (progress, traces), so they are never run inside the repository."""
    for path in (*LESSONS, *like.parent.glob("*.ipynb")):  # in the language of `like`
        shutil.copy(path, folder)
