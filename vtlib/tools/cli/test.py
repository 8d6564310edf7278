"""`vtlib test`: an operator's folder against a reference in NumPy."""

import inspect
import runpy
import shlex
import sys
import traceback
from argparse import Namespace
from dataclasses import replace

import vtlib
from vtlib.messages import tr

from .arguments import Commands, add_build_options, command, defines_of, path, shape


def add_commands(commands: Commands) -> None:
    parser = command(commands, test)
    parser.epilog = tr("The reference's file may also set any option of vtlib.examine, such as signature.")
    add = parser.add_argument
    add("folder", type=path, metavar="FOLDER", help=tr("an operator's folder, with op_host and op_kernel"))
    add("reference", type=path, metavar="REFERENCE.py", help=tr("a file with a function called reference"))
    add("--shape", dest="shapes", action="append", metavar="49x16", help=tr("try only this shape"))
    add("--dtype", dest="dtypes", action="append", metavar="NAME", help=tr("try only this dtype"))
    add_build_options(parser)


def test(options: Namespace) -> int:
    """Find the shape that breaks an operator. Exits with 1 if a case fails, or if none ran."""
    operator = vtlib.ascendc(options.folder, defines=defines_of(options), includes=options.includes)
    options.reference.stat()
    sys.path.insert(0, str(options.reference.parent))  # as when Python runs the file
    try:
        names = runpy.run_path(str(options.reference))
        if not callable(names.get("reference")):
            raise ValueError(tr("{file} has no function called reference", file=options.reference))
        known = [*inspect.signature(vtlib.examine).parameters][1:]
        given = {"chip": options.chip} | {name: names[name] for name in known if name in names}
        given["shapes"] = [shape("--shape", text) for text in options.shapes or ()] or given.get("shapes")
        given["dtypes"] = options.dtypes or given.get("dtypes")
        report = vtlib.examine(operator, **given)
    except Exception as error:  # a fault in the reference is bad input, and no verdict on the operator
        frames = traceback.extract_tb(error.__traceback__)
        places = [
            f"{frame.filename}:{frame.lineno}: "
            for frame in frames
            if frame.filename == str(options.reference)
        ]
        raise ValueError(f"{''.join(places[-1:])}{error}") from error
    if case := report.to_run:
        words = ["vtlib", "test", options.folder, options.reference, "--chip", options.chip]
        words += ["--dtype", case.dtype, "--shape", "x".join(map(str, case.sizes.values()))]
        words += [*(f"-D{text}" for text in options.defines), *(f"-I{folder}" for folder in options.includes)]
        report = replace(report, again=shlex.join(map(str, words)))
    print(report)
    return 0 if report.ok else 1
