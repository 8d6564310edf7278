"""The `vtlib` command. It exits with 0 for success, 1 for a check that fails, and 2 for bad input."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import metadata

from vtcourse import commands as course
from vtlib.messages import tr
from vtlib.tools.cli import export, plan, run, sample, verify
from vtlib.tools.cli.arguments import Parser


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a console that is not UTF-8 cannot print every path
            stream.reconfigure(errors="backslashreplace")
    try:
        status = _run(arguments)
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, OSError) as error:
        named = isinstance(error, OSError) and error.filename
        cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and named else str(error)
        print(f"vtlib: {' '.join(cause.splitlines())}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _run(arguments: Sequence[str] | None) -> int:
    parser = Parser(prog="vtlib", description=tr("Learn Ascend C tiling on any laptop, with no NPU."))
    parser.add_argument("--version", action="version", version=f"vtlib {metadata.version('vtlib')}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for module in (course, sample, plan, run, verify, export):
        module.add_commands(commands)
    words, passed_on = list(sys.argv[1:] if arguments is None else arguments), []
    if words[:1] == ["run"] and "--" in words:
        words, passed_on = words[: words.index("--")], words[words.index("--") + 1 :]
    options, extra = parser.parse_known_args(words)
    if options.command == "run" and not any(it.startswith("-") for it in extra):
        options.files, extra = options.files + extra, []  # as with a compiler, files may follow flags
    if extra and options.command != "lab":
        parser.error(tr("unrecognized arguments: {words}", words=" ".join(extra)))
    if options.command is None:
        parser.print_help()
        return 0
    options.extra = extra + passed_on
    status: int = options.run(options)
    return status
