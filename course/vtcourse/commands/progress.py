"""`vtlib progress`: one learner's state, or where a class is stuck."""

import glob
from argparse import Namespace
from pathlib import Path

from vtcourse import catalog, folder
from vtcourse.progress import FILE_NAME, Record, UnreadableError, read
from vtlib.tools.cli.arguments import Commands, command

_NAMES_SHOWN = 6


def add_commands(commands: Commands) -> None:
    command(commands, progress).add_argument(
        "dirs",
        nargs="*",
        metavar="DIR",
        help="a learner's folder; several, or one that holds them, for a class",
    )


def progress(options: Namespace) -> int:
    """Show what you have passed and what to do next; for many folders, where the class is stuck."""
    here = Path.cwd()
    default = here if (here / FILE_NAME).exists() or not folder.default().is_dir() else folder.default()
    folders = [each for text in options.dirs for each in _learners(text)] or [default]
    folders = list({path.resolve(): path for path in folders}.values())
    learners = {}
    for path in folders:
        try:
            learners[path] = read(path)
        except UnreadableError as error:
            print(f"{error}, and is not counted. The next check there will set it aside.")
        except OSError as error:
            print(f"{path / FILE_NAME} cannot be read ({error.strerror}), and is not counted.")
    print(_class_report(learners) if len(folders) > 1 else _learner_report(learners.get(folders[0], {})))
    return 0


def _learners(text: str) -> list[Path]:
    path = Path(text).expanduser()
    if not path.exists():
        # A Windows shell leaves `class/*` to the program.
        if matches := [Path(match) for match in sorted(glob.glob(str(path))) if Path(match).is_dir()]:
            return matches
        raise ValueError(f"{text} does not exist")
    if not path.is_dir():
        if path.name != FILE_NAME:
            raise ValueError(f"{text} is not a folder")
        return [path.parent]
    if (path / FILE_NAME).exists():
        return [path]
    files = sorted([*path.glob(f"*/{FILE_NAME}"), *path.glob(f"*/{folder.DEFAULT_NAME}/{FILE_NAME}")])
    return [file.parent for file in files] or [path]


def _learner_report(records: dict[str, Record]) -> str:
    exercises = [(lesson, exercise.name) for lesson, exercise in catalog.exercises()]
    passed = {name for name, record in records.items() if record.passed}
    lessons, lines = catalog.lessons(), []
    for number, path in lessons.items():
        names = [name for lesson, name in exercises if lesson == number]
        done = [name for name in names if name in passed]
        failed = [f"{name} ({records[name].failures}x)" for name in names if name in records.keys() - passed]
        notes = [
            f"{word}: {', '.join(each)}" for word, each in (("passed", done), ("failed", failed)) if each
        ]
        lines.append(f"{path.stem:<24}{len(done)}/{len(names)}  {'; '.join(notes)}".rstrip())
    left = [(lesson, name) for lesson, name in exercises if name not in passed]
    lines.append(f"\n{len(exercises) - len(left)} of {len(exercises)} exercises passed.")
    if not left:
        return "\n".join([*lines, "That is the whole course. Well done."])
    lesson, name = next((entry for entry in left if entry[1] in records), left[0])
    where = lessons[lesson].name if lesson in lessons else f"lesson {lesson}"
    help_text = f' For a hint, run vtlib.hint("{name}") there.' if name in records else ""
    return "\n".join([*lines, f"Next: {name}, in {where}.{help_text}"])


def _class_report(learners: dict[Path, dict[str, Record]]) -> str:
    rows = []
    for lesson, exercise in catalog.exercises():
        tried = {
            path: records[exercise.name] for path, records in learners.items() if exercise.name in records
        }
        stuck = [str(path) for path, record in tried.items() if not record.passed]
        if tried:
            who = ", ".join(stuck[:_NAMES_SHOWN]) + (", ..." if len(stuck) > _NAMES_SHOWN else "")
            counts = f"{len(stuck):>6}{len(tried) - len(stuck):>8}{len(learners) - len(tried):>11}"
            rows.append((len(stuck), f"{exercise.name:<28}{lesson:>6}{counts}  {who}".rstrip()))
    rows.sort(key=lambda row: -row[0])
    if not rows:
        return f"{len(learners)} learners, and nobody has tried an exercise yet."
    head = f"{len(learners)} learners. Stuck means tried and not yet passed; the worst come first.\n"
    columns = f"{'exercise':<28}{'lesson':>6}{'stuck':>6}{'passed':>8}{'not tried':>11}  who is stuck"
    return "\n".join([head, columns, *(line for _, line in rows)])
