"""`vtlib clangd`: lets an editor find the headers."""

from argparse import Namespace
from pathlib import Path

from vtlib import hardware
from vtlib.messages import tr
from vtlib.tools.cli.arguments import Commands, command, path


def add_commands(commands: Commands) -> None:
    parser = command(commands, clangd)
    parser.add_argument("folder", type=path, nargs="?", default=Path(), metavar="FOLDER")
    parser.add_argument(
        "--chip", default=hardware.DEFAULT_CHIP, metavar="NAME", help=tr("default: %(default)s")
    )


def clangd(options: Namespace) -> int:
    """Write the compile_flags.txt with which clangd reads a folder of Ascend C."""
    from vtlib.cpp.editor import write_flags

    print(*write_flags(options.folder, hardware.chip(options.chip)), sep="\n")
    return 0
