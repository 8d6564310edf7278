"""`vtlib export`: a kernel as a pyasc module and as Ascend C source."""

import sys
import tempfile
import zlib
from argparse import Namespace
from pathlib import Path

from vtlib.messages import tr
from vtlib.messages.tools import Exports
from vtlib.tools.cli.arguments import Commands, command
from vtlib.tools.export import NOT_RUN, find_kernel, pyasc, pyasc_module, specialise, unportable
from vtlib.tools.export.parameters import Parameter
from vtlib.tools.files import set_aside


def add_commands(commands: Commands) -> None:
    parser = command(commands, export)
    parser.add_argument("file", nargs="?", metavar="FILE", help=tr("a .py file or a notebook"))
    parser.add_argument("kernel", nargs="?", metavar="KERNEL", help=tr("its name, if the file has several"))
    parser.add_argument("--kernel", dest="named", metavar="KERNEL", help=tr("the same"))
    parser.add_argument("--dtype", default="float16", help=tr("of each GlobalAddress (default: float16)"))
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help=tr("a ConstExpr's value (tile=3200), or one address's dtype (z=float32); may be repeated"),
    )
    parser.add_argument("--out", default=".", metavar="DIR", help=tr("where the files go (default: here)"))
    parser.add_argument(
        "--setup", action="store_true", help=tr("install {pin} in an environment of its own", pin=pyasc.PIN)
    )
    parser.add_argument(
        "--python", help=tr("with --setup: the Python, 3.9 to 3.12, to make that environment from")
    )


def export(options: Namespace) -> int:
    """Write a kernel as a pyasc module, and translate it to Ascend C if pyasc is set up."""
    if options.setup:
        try:
            print(tr("{pin} is ready in {folder}", pin=pyasc.PIN, folder=pyasc.set_up(options.python)))
        except pyasc.UnavailableError as error:
            print(error, tr("`vtlib export` still writes the pyasc module."), sep="\n", file=sys.stderr)
            if options.file is None:
                return 1
    if options.file is None:
        if options.setup:
            return 0
        raise ValueError(Exports.NO_FILE())

    kernel = find_kernel(Path(options.file).expanduser(), options.kernel or options.named)
    module = pyasc_module(kernel)
    parameters = specialise(kernel, options.dtype, dict(map(_setting, options.set)))
    out = Path(options.out).expanduser()
    path, cpp = out / f"{kernel.__name__}_pyasc.py", out / f"{kernel.__name__}.cpp"
    try:
        source = _translate(module, path.name, kernel.__name__, parameters)
    except pyasc.UnavailableError as error:
        _write(path, module, "#")
        if _is_unedited_export(cpp, "//"):  # it would pass for this module's
            _keep(cpp, "earlier")
        print(tr("No Ascend C was written: {why}", why=error), *unportable(module), tr(NOT_RUN), sep="\n")
        return 0
    except pyasc.RefusedError as error:
        print(tr("No Ascend C was written: {why}", why=error), *unportable(module), sep="\n", file=sys.stderr)
        if cpp.exists():
            print(tr("{path} is from an earlier export, which is left as it was.", path=cpp), file=sys.stderr)
        else:
            _write(path, module, "#")
        return 1
    _write(path, module, "#")
    _write(cpp, source, "//")
    print(tr(NOT_RUN))
    return 0


def _translate(module: str, name: str, kernel: str, parameters: list[Parameter]) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, name)
        path.write_text(module, encoding="utf-8")
        try:
            return pyasc.translate(path, kernel, parameters)
        except pyasc.CrashedError:
            source = pyasc.translate(path, kernel, parameters, work_around=True)
    print(tr("This was translated with one pass left out, which pyasc's own launch would run."))
    print(pyasc.KNOWN_CRASH)
    return source


def _keep(path: Path, label: str) -> None:
    print(tr("kept the {name} that was there as {kept}", name=path.name, kept=set_aside(path, label).name))


def _setting(text: str) -> tuple[str, object]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ValueError(Exports.BAD_SETTING(text=text))
    return name.strip(), value.strip()


def _write(path: Path, text: str, comment: str) -> None:
    """An earlier export is replaced. A file that someone has written or edited is kept beside the new one."""
    if path.exists() and not _is_unedited_export(path, comment):
        _keep(path, "mine")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{_stamp(text, comment)}\n{text}", encoding="utf-8")
    print(tr("wrote {path}", path=path))


def _is_unedited_export(path: Path, comment: str) -> bool:
    text = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
    head, _, body = text.partition("\n")
    return head == _stamp(body, comment)


def _stamp(text: str, comment: str) -> str:
    return f"{comment} Written by vtlib export (checksum {zlib.crc32(text.encode()):08x})."
