"""The `vtlib` commands that exist for the lessons."""

from argparse import Namespace
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from vtcourse import folder
from vtcourse.commands import doctor, lessons, progress
from vtcourse.commands.speaking import speaking
from vtlib.tools.cli.arguments import Commands


def add_commands(commands: Commands) -> None:
    lessons.add_commands(commands)
    progress.add_commands(commands)
    doctor.add_commands(commands)


def language_for(options: Namespace) -> AbstractContextManager[None]:
    # A command that takes no DIR speaks as the folder of lessons that holds its FILE, or else that we are in.
    file = getattr(options, "file", None) or Path()
    home = folder.enclosing(file.absolute()) or folder.enclosing(Path.cwd())
    names_its_folder = "dir" in options or "dirs" in options
    return speaking(home) if home and not names_its_folder else nullcontext()
