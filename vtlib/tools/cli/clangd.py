"""`vtlib clangd`: lets an editor find the headers."""

from argparse import Namespace

from vtlib import hardware

from .arguments import Commands, add_chip, command, path


def add_commands(commands: Commands) -> None:
    parser = command(commands, clangd)
    parser.add_argument("folder", type=path, nargs="?", default=".", metavar="FOLDER")
    add_chip(parser)


def clangd(options: Namespace) -> int:
    """Write the compile_flags.txt with which clangd reads a folder of Ascend C."""
    from vtlib.cpp.editor import write_flags

    print(*write_flags(options.folder, hardware.chip(options.chip)), sep="\n")
    return 0
