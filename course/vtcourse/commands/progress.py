"""`vtlib progress`: one learner's state, or where a class is stuck."""

import glob
import os
from argparse import Namespace
from pathlib import Path

from vtcourse import folder
from vtcourse.commands.speaking import speaking
from vtcourse.progress import FILE_NAME, UnreadableError, read
from vtcourse.reports import class_report, learner_report
from vtlib.messages import tr
from vtlib.tools.cli.arguments import Commands, command


def add_commands(commands: Commands) -> None:
    command(commands, progress).add_argument(
        "dirs",
        nargs="*",
        metavar="DIR",
        help=tr("a learner's folder; several, or one that holds them, for a class"),
    )


def progress(options: Namespace) -> int:
    """Show what you have passed and what to do next; for many folders, where the class is stuck."""
    here = Path.cwd()
    default = here if (here / FILE_NAME).exists() or not folder.default().is_dir() else folder.default()
    folders = [each for text in options.dirs for each in _learners(text, len(options.dirs) == 1)] or [default]
    folders = list({path.resolve(): path for path in folders}.values())
    learners = {}
    with speaking(folders[0] if len(folders) == 1 else default):
        for path in folders:
            try:
                learners[path] = read(path)
            except UnreadableError as error:
                print(tr("{error}, and is not counted. The next check there will set it aside.", error=error))
            except OSError as error:
                print(
                    tr(
                        "{path} cannot be read ({why}), and is not counted.",
                        path=path / FILE_NAME,
                        why=error.strerror,
                    )
                )
        print(class_report(learners) if len(folders) > 1 else learner_report(learners.get(folders[0], {})))
    return 0


def _learners(text: str, is_alone: bool = False) -> list[Path]:
    path = Path(text).expanduser()
    if not path.exists():
        # A Windows shell leaves `class/*` to the program.
        if matches := [Path(match) for match in sorted(glob.glob(str(path))) if Path(match).is_dir()]:
            return [each for match in matches for each in _learners(str(match))]
        raise ValueError(tr("{path} does not exist", path=text))
    if not path.is_dir():
        if path.name != FILE_NAME:
            raise ValueError(tr("{path} is not a folder", path=text))
        return [path.parent]
    found = _within(path)
    if not is_alone or found in ([path], [path / folder.DEFAULT_NAME]):
        return found or [path]
    # In a class's folder, one with nothing of ours in it is a learner who has not started.
    seats = (it for it in sorted(path.iterdir()) if it.is_dir() and not it.name.startswith((".", "__")))
    return found + [it for it in seats if not any(each.is_relative_to(it) for each in found)] or [path]


def _within(path: Path) -> list[Path]:
    found = []
    for parent, folders, files in os.walk(path):
        folders[:] = sorted(it for it in folders if not it.startswith("."))
        if FILE_NAME in files or ("course" in folders and folder.is_learners(Path(parent))):
            found.append(Path(parent))
        found += [
            it for name in folders if (it := Path(parent, name)).is_symlink() and folder.is_learners(it)
        ]
    return found
