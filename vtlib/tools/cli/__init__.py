"""The `vtlib` command. It exits with 0 for success, 1 for a check that fails, and 2 for bad input."""

import io
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack

from vtcourse import commands as course
from vtlib import __version__
from vtlib.messages import tr

from . import clangd, export, plan, run, sample, test, verify
from .arguments import Parser, path


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a console that is not UTF-8 cannot print every path
            stream.reconfigure(errors="backslashreplace")
    with ExitStack() as scope:  # an error is worded in the command's language too
        try:
            options = _parse(list(sys.argv[1:] if arguments is None else arguments))
            scope.enter_context(course.language_for(options))
            status: int = options.run(options) or 0
            sys.stdout.flush()
            return status
        except BrokenPipeError:  # as with `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        except (ValueError, OSError) as error:
            cause = (
                f"{error.filename}: {error.strerror}"
                if isinstance(error, OSError) and error.filename
                else str(error)
            )
            print("vtlib:", *cause.splitlines(), file=sys.stderr)
            return 2
        except KeyboardInterrupt:
            return 130


def _parse(words: list[str]) -> Namespace:
    """`run` is the command's function, and `extra` what goes on to JupyterLab or to a program."""
    parser = Parser(prog="vtlib", description=tr("Learn Ascend C tiling on any laptop, with no NPU."))
    parser.add_argument("--version", action="version", version=f"vtlib {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    parser.set_defaults(run=lambda _: parser.print_help())
    for module in (course, sample, plan, run, test, clangd, verify, export):
        module.add_commands(commands)
    end = words.index("--") if words[:1] == ["run"] and "--" in words else len(words)
    options, extra = parser.parse_known_args(words[:end])
    if options.command == "run" and not any(word.startswith("-") for word in extra):
        options.files += map(path, extra)  # as with a compiler, files may follow flags
        extra = words[end + 1 :]
    elif extra and options.command != "lab":
        parser.error(tr("unrecognized arguments: {words}", words=" ".join(extra)))
    options.extra = extra
    return options
