"""`vtlib run`: a whole Ascend C program, with its launches on the emulator."""

import sys
from argparse import Namespace

from vtlib import hardware
from vtlib.asc import NotEmulatedError
from vtlib.cpp import CompileError, CrashError
from vtlib.cpp.program import Program
from vtlib.emulator.meter import InstructionLimitError
from vtlib.emulator.run import Run
from vtlib.emulator.settings import INSTRUCTION_LIMIT, Settings
from vtlib.messages import tr
from vtlib.tools.cli.arguments import Commands, command, path, size


def add_commands(commands: Commands) -> None:
    parser = command(commands, run)
    parser.epilog = tr("The program gets whatever follows --. It is native code, and runs with your rights.")
    add = parser.add_argument
    add("files", type=path, nargs="+", metavar="FILE", help=tr("an .asc or .cpp file; one of them has main"))
    add("-D", dest="defines", action="append", default=[], metavar="NAME=VALUE", help=tr("define a macro"))
    add(
        "-I",
        dest="includes",
        type=path,
        action="append",
        default=[],
        metavar="DIR",
        help=tr("a folder of headers"),
    )
    add("--chip", default=hardware.DEFAULT_CHIP, metavar="NAME", help=tr("default: %(default)s"))
    add(
        "--trace",
        type=path,
        metavar="FILE",
        help=tr("save a timeline for Perfetto; later launches get FILE-2 and so on"),
    )
    add("--no-auto-sync", action="store_true", help=tr("as if compiled with the automatic sync off"))
    add("--instruction-limit", default=str(INSTRUCTION_LIMIT), metavar="N", help=tr("default: %(default)s"))


def run(options: Namespace) -> int:
    """Compile an Ascend C program, and run it here. Exits with 1 for an error finding or a program that fails."""
    limit = size("--instruction-limit", options.instruction_limit)
    settings = Settings(
        1, hardware.chip(options.chip), instruction_limit=limit, auto_sync=not options.no_auto_sync
    )
    defines = {
        name: value if equals else None
        for name, equals, value in (text.partition("=") for text in options.defines)
    }
    verdicts: list[bool] = []

    def report(launch: Run) -> None:
        verdicts.append(launch.ok)
        print(launch)
        if file := options.trace:
            launch.save_trace(file.with_stem(f"{file.stem}-{len(verdicts)}") if len(verdicts) > 1 else file)

    try:
        Program(options.files, defines, options.includes, settings).execute(options.extra, report)
    except (CompileError, NotEmulatedError) as error:
        print(error, file=sys.stderr)
        return 2
    except (CrashError, InstructionLimitError) as error:
        sys.stdout.flush()
        print(f"vtlib: {error}", file=sys.stderr)
        return 1
    return 0 if all(verdicts) else 1
