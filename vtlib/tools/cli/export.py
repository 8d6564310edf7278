"""`vtlib export`: a kernel as a pyasc module and as Ascend C source."""

import sys
import zlib
from argparse import Namespace
from pathlib import Path

from vtcourse.folder import set_aside
from vtlib.tools.cli.arguments import Commands, command
from vtlib.tools.export import NOT_RUN, find_kernel, pyasc, pyasc_module, specialise, unportable
from vtlib.tools.export.parameters import Parameter

# Those that someone might well name a kernel.
_CPP_KEYWORDS = {
    "auto",
    "default",
    "delete",
    "double",
    "float",
    "half",
    "long",
    "main",
    "new",
    "operator",
    "short",
    "switch",
    "template",
    "union",
    "xor",
}


def add_commands(commands: Commands) -> None:
    parser = command(commands, export)
    parser.add_argument("file", nargs="?", metavar="FILE", help="a .py file or a notebook")
    parser.add_argument("kernel", nargs="?", metavar="KERNEL", help="its name, if the file has several")
    parser.add_argument("--kernel", dest="named", metavar="KERNEL", help="the same")
    parser.add_argument("--dtype", default="float16", help="of each GlobalAddress (default: float16)")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a ConstExpr's value (tile=3200), or one address's dtype (z=float32); may be repeated",
    )
    parser.add_argument("--out", default=".", metavar="DIR", help="where the files go (default: here)")
    parser.add_argument(
        "--setup", action="store_true", help=f"install {pyasc.PIN} in an environment of its own"
    )
    parser.add_argument(
        "--python", help="with --setup: the Python, 3.9 to 3.12, to make that environment from"
    )


def export(options: Namespace) -> int:
    """Write a kernel as a pyasc module, and translate it to Ascend C if pyasc is set up."""
    if options.setup:
        try:
            print(f"{pyasc.PIN} is ready in {pyasc.set_up(options.python)}")
        except pyasc.UnavailableError as error:
            print(f"{error}\n`vtlib export` still writes the pyasc module.", file=sys.stderr)
            if options.file is None:
                return 1
    if options.file is None:
        if options.setup:
            return 0
        raise ValueError("name the .py file or the notebook that holds the kernel (see vtlib export --help)")

    kernel = find_kernel(Path(options.file).expanduser(), options.kernel or options.named)
    if kernel.__name__ in _CPP_KEYWORDS:
        raise ValueError(f"a C++ function cannot be named {kernel.__name__}; rename the kernel")
    module = pyasc_module(kernel)
    parameters = specialise(kernel, options.dtype, dict(map(_setting, options.set)))
    out = Path(options.out).expanduser()
    path = _write(out / f"{kernel.__name__}_pyasc.py", module, "#")
    cpp = out / f"{kernel.__name__}.cpp"
    if _is_unedited_export(cpp, "//"):
        cpp.unlink()  # if this translation fails, the old one would pass for it
    try:
        source = _translate(path, kernel.__name__, parameters)
    except pyasc.UnavailableError as error:
        print(f"No Ascend C was written: {error}", *unportable(module), NOT_RUN, sep="\n")
        return 0
    except pyasc.RefusedError as error:
        print(f"No Ascend C was written: {error}", *unportable(module), sep="\n", file=sys.stderr)
        return 1
    _write(cpp, source, "//")
    print(NOT_RUN)
    return 0


def _translate(module: Path, kernel: str, parameters: list[Parameter]) -> str:
    try:
        return pyasc.translate(module, kernel, parameters)
    except pyasc.CrashedError:
        source = pyasc.translate(module, kernel, parameters, work_around=True)
        print(
            f"This was translated with one pass left out, which pyasc's own launch would run.\n{pyasc.KNOWN_CRASH}"
        )
        return source


def _setting(text: str) -> tuple[str, object]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ValueError(f"--set takes NAME=VALUE, such as tile=3200, not {text!r}")
    return name.strip(), value.strip()


def _write(path: Path, text: str, comment: str) -> Path:
    """An earlier export is replaced. A file that someone has written or edited is kept beside the new one."""
    if path.exists() and not _is_unedited_export(path, comment):
        print(f"kept the {path.name} that was there as {set_aside(path, 'mine').name}")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{_stamp(text, comment)}\n{text}", encoding="utf-8")
    print(f"wrote {path}")
    return path


def _is_unedited_export(path: Path, comment: str) -> bool:
    text = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
    head, _, body = text.partition("\n")
    return head == _stamp(body, comment)


def _stamp(text: str, comment: str) -> str:
    return f"{comment} Written by vtlib export (checksum {zlib.crc32(text.encode()):08x})."
