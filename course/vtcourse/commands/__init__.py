"""The `vtlib` commands that exist for the lessons."""

from vtcourse.commands import doctor, lessons, progress
from vtlib.tools.cli.arguments import Commands


def add_commands(commands: Commands) -> None:
    lessons.add_commands(commands)
    progress.add_commands(commands)
    doctor.add_commands(commands)
