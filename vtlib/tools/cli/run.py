"""`vtlib run`: a whole Ascend C program, with its launches on the emulator."""

import sys
from argparse import Namespace

from vtlib import hardware
from vtlib.asc import NotEmulatedError
from vtlib.cpp import CompileError, CrashError
from vtlib.cpp.program import Program
from vtlib.emulator import INSTRUCTION_LIMIT, InstructionLimitError, Run, Settings
from vtlib.messages import tr

from .arguments import Commands, add_build_options, command, defines_of, path, size


def add_commands(commands: Commands) -> None:
    parser = command(commands, run)
    parser.epilog = tr("The program gets whatever follows --. It is native code, and runs with your rights.")
    add = parser.add_argument
    add("files", type=path, nargs="+", metavar="FILE", help=tr("an .asc or .cpp file; one of them has main"))
    add_build_options(parser)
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
    verdicts: list[bool] = []

    def report(launch: Run) -> None:
        verdicts.append(launch.ok)
        print(launch)
        if file := options.trace:
            launch.save_trace(file.with_stem(f"{file.stem}-{len(verdicts)}") if len(verdicts) > 1 else file)

    try:
        Program(options.files, defines_of(options), options.includes, settings).execute(options.extra, report)
    except (CompileError, NotEmulatedError) as error:
        print(error, file=sys.stderr)
        return 2
    except (CrashError, InstructionLimitError) as error:
        sys.stdout.flush()
        print(f"vtlib: {error}", file=sys.stderr)
        return 1
    return 0 if all(verdicts) else 1
