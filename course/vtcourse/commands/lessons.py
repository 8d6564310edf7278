"""`vtlib lab`, `vtlib init` and `vtlib reset`."""

import importlib
import os
import sysconfig
from argparse import Namespace
from pathlib import Path

from vtcourse import folder
from vtlib.hardware import whole_number
from vtlib.tools.cli.arguments import Commands, command, size

_FOLDER_HELP = f"your folder of lessons (default: the one you are in, or else ./{folder.DEFAULT_NAME})"


def add_commands(commands: Commands) -> None:
    parser = command(commands, lab)
    parser.epilog = "Other options, such as --no-browser or --browser=firefox, go to JupyterLab."
    parser.add_argument("dir", nargs="?", metavar="DIR", help=_FOLDER_HELP)
    parser.add_argument("--port", help="the port for JupyterLab")
    command(commands, init).add_argument("dir", nargs="?", metavar="DIR", help=_FOLDER_HELP)
    parser = command(commands, reset)
    parser.add_argument("lesson", metavar="LESSON", help="its number or its name")
    parser.add_argument("dir", nargs="?", metavar="DIR", help=_FOLDER_HELP)


def lab(options: Namespace) -> int:
    """Copy the lessons to your own folder if they are not there, and open the first in JupyterLab."""
    arguments = [
        f"--LabApp.default_url=/lab/tree/{folder.find_lesson('00').name}",
        *(word for word in options.extra if word != "--"),
    ]
    if options.port is not None:
        port = whole_number("port", size("port", options.port, least=0), least=0, most=65535)
        arguments.append(f"--port={port}")
    if hasattr(os, "geteuid") and os.geteuid() == 0 and "--allow-root" not in arguments:
        arguments.append("--allow-root")  # in a container there is often no other user
    init(options)
    # So that JupyterLab's terminals have `vtlib`, even if its environment was never activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])
    os.chdir(_folder(options))
    importlib.import_module("jupyterlab.labapp").main([f"--ServerApp.root_dir={Path.cwd()}", *arguments])
    return 0


def init(options: Namespace) -> int:
    """Copy the lessons and the course pages to a folder. No file of yours is overwritten."""
    place = _folder(options)
    written, kept = folder.populate(place)
    already = f"; kept the {len(kept)} that were there" if kept else ""
    print(f"Copied {len(written)} file{'s' * (len(written) != 1)} to {place.resolve()}{already}.", flush=True)
    if options.command == "init":
        print(f'Open them with: vtlib lab "{place}"')
    return 0


def reset(options: Namespace) -> int:
    """Restore a lesson, and keep your copy of it beside it."""
    named = Path(options.lesson).expanduser()
    place = named.parent if options.dir is None and named.is_file() else _folder(options)
    path, kept = folder.reset(place, options.lesson)
    print(f"Restored {path}." + (f" Your copy is kept as {kept.name}." if kept else ""))
    print("If it is open in JupyterLab, choose File > Reload Notebook from Disk.")
    return 0


def _folder(options: Namespace) -> Path:
    if options.dir is not None and options.dir[:1] in ("", "-"):
        raise ValueError(f"DIR must name a folder, not {options.dir!r}")
    return folder.default() if options.dir is None else Path(options.dir).expanduser()
