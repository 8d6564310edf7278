"""`vtlib lab`, `vtlib init`, `vtlib upgrade` and `vtlib reset`."""

import importlib
import os
import shlex
from argparse import Namespace
from pathlib import Path

from vtcourse import folder
from vtcourse.commands.speaking import speaking
from vtlib.hardware import whole_number
from vtlib.messages import language, tr, trn
from vtlib.messages.catalogues import language_code
from vtlib.tools.cli.arguments import Commands, command, size


def add_commands(commands: Commands) -> None:
    parsers = {run: command(commands, run) for run in (lab, init, upgrade, reset)}
    parsers[reset].add_argument(
        "lesson", metavar="LESSON", help=tr("its number or its name; or a page's path")
    )
    where = tr(
        "your folder of lessons (default: the one you are in, or else ./{name})", name=folder.DEFAULT_NAME
    )
    for parser in parsers.values():
        parser.add_argument("dir", nargs="?", metavar="DIR", help=where)
    for run in (lab, init):
        parsers[run].add_argument("--lang", help=tr("en, or zh for Chinese; the folder remembers it"))
    parsers[lab].add_argument("--port", help=tr("the port for JupyterLab"))
    parsers[lab].epilog = tr("Other options, such as --no-browser or --browser=firefox, go to JupyterLab.")


def lab(options: Namespace) -> int:
    """Copy the lessons to your own folder if they are not there, and open the first in JupyterLab."""
    from vtcourse import jupyter  # the other commands need not wait for Jupyter's server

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
    os.chdir(_folder(options))
    with speaking(Path.cwd(), _asked(options)):
        start = importlib.import_module("jupyterlab.labapp").main
        start([*jupyter.prepare(), f"--ServerApp.root_dir={Path.cwd()}", *arguments])
    return 0


def init(options: Namespace) -> int:
    """Copy the lessons and the course pages to a folder. No file of yours is overwritten."""
    place, asked = _folder(options), _asked(options)
    with speaking(place, asked):
        had = folder.Notes.read(place).language if folder.holds_lessons(place) else None
        written, kept = folder.populate(place, asked or had or language())
        copied = trn(
            "Copied {n} file to {folder}.",
            "Copied {n} files to {folder}.",
            len(written),
            folder=place.resolve(),
        )
        if kept:
            copied = trn(
                "Copied {n} file to {folder}; kept the {kept} that were there.",
                "Copied {n} files to {folder}; kept the {kept} that were there.",
                len(written),
                folder=place.resolve(),
                kept=len(kept),
            )
        print(copied, flush=True)
        if had and ((asked and asked != had) or folder.in_another_language(place)):
            _renew(place)
        elif kept and (stale := folder.outdated(place)[0]):
            news = trn(
                "{n} file has a newer version. To renew it: vtlib upgrade {folder}",
                "{n} files have newer versions. To renew them, keeping your edits: vtlib upgrade {folder}",
                len(stale),
                folder=_quoted(place),
            )
            print(news, flush=True)
        if options.command == "init":
            print(tr("Open them with: vtlib lab {folder}", folder=_quoted(place)))
    return 0


def upgrade(options: Namespace) -> int:
    """Renew the lessons and pages that you have not edited, add the new ones, and list the rest."""
    place = _folder(options)
    with speaking(place):
        folder.require_lessons(place)
        if added := folder.populate(place)[0]:
            print(trn("Added {n} new file:", "Added {n} new files:", len(added)))
            print(*(f"  {path.relative_to(place).as_posix()}" for path in added), sep="\n")
        if not _renew(place) and not added:
            print(tr("Everything in {folder} is up to date.", folder=place.resolve()))
    return 0


def reset(options: Namespace) -> int:
    """Restore a lesson, and keep your copy of it beside it."""
    place, lesson = _folder(options), options.lesson
    if options.dir is None and (named := Path(lesson).expanduser()).is_file():
        home = folder.enclosing(named.absolute().parent)
        is_page = home and named.suffix != ".ipynb"
        place, lesson = (
            (home, str(named.absolute().relative_to(home))) if home and is_page else (named.parent, lesson)
        )
    with speaking(place):
        path, kept = folder.reset(place, lesson)
        if kept:
            print(tr("Restored {path}. Your copy is kept as {name}.", path=path, name=kept.name))
        else:
            print(tr("Restored {path}.", path=path))
        print(tr("If it is open in JupyterLab, choose File > Reload Notebook from Disk."))
    return 0


def _renew(place: Path) -> bool:
    """Returns whether there was anything to say."""
    renewed, edited = folder.renew(place)
    if renewed:
        print(trn("Renewed {n} file.", "Renewed {n} files.", len(renewed)))
        print(tr("If one is open in JupyterLab, choose File > Reload Notebook from Disk."))
    if edited:
        print(
            tr(
                "You have edited these, so they stay as they are. Each command renews one, and keeps your copy:"
            )
        )
        print(*(f"  vtlib reset {name} {_quoted(place)}" for name in edited), sep="\n", flush=True)
    return bool(renewed or edited)


def _asked(options: Namespace) -> str | None:
    return None if options.lang is None else language_code(options.lang)


def _folder(options: Namespace) -> Path:
    if options.dir is not None and options.dir[:1] in ("", "-"):
        raise ValueError(tr("DIR must name a folder, not {given!r}", given=options.dir))
    return folder.default() if options.dir is None else Path(options.dir).expanduser()


def _quoted(place: Path) -> str:
    """As it can be pasted into a shell."""
    return shlex.quote(str(place)) if os.name == "posix" and set('"$`\\!') & set(str(place)) else f'"{place}"'
