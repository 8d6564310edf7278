"""`vtlib export`: a kernel as a pyasc module and as Ascend C source."""

import sys
import tempfile
import zlib
from argparse import Namespace
from pathlib import Path

from vtlib.messages import N_, tr

from ..export import find_kernel, pyasc, pyasc_module, specialise, unportable
from ..export.parameters import Parameter
from ..files import set_aside
from .arguments import Commands, command, path

_NOT_RUN = N_("Translated is not the same as compiled or run: no compiler and no NPU has seen this code.")
# This pass serves tensors that pyasc places by itself. The workbook has none, so it changes nothing for us.
_CRASHING_PASS = "add_input_output_tensor"


def add_commands(commands: Commands) -> None:
    add = command(commands, export).add_argument
    add("file", type=path, nargs="?", metavar="FILE", help=tr("a .py file or a notebook"))
    add("kernel", nargs="?", metavar="KERNEL", help=tr("its name, if the file has several"))
    add("--dtype", default="float16", help=tr("of each GlobalAddress (default: float16)"))
    add(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help=tr("a ConstExpr's value (tile=3200), or one address's dtype (z=float32); may be repeated"),
    )
    add("--out", type=path, default=".", metavar="DIR", help=tr("where the files go (default: here)"))
    add("--setup", action="store_true", help=tr("install {pin} in an environment of its own", pin=pyasc.PIN))
    add("--python", help=tr("with --setup: the Python, 3.9 to 3.12, to make that environment from"))


def export(options: Namespace) -> int:
    """Write a kernel as a pyasc module, and translate it to Ascend C if pyasc is set up."""
    if options.setup:
        status = _set_up(options.python)
        if not options.file:
            return status
    if not options.file:
        raise ValueError(
            tr("name the .py file or the notebook that holds the kernel (see vtlib export --help)")
        )

    kernel = find_kernel(options.file, options.kernel)
    module = pyasc_module(kernel)
    parameters = specialise(kernel, options.dtype, dict(map(_setting, options.set)))
    if options.file.suffix == ".ipynb":
        print(tr("Reading the notebook as it was last saved."))
    python_file = options.out / f"{kernel.__name__}_pyasc.py"
    cpp_file = options.out / f"{kernel.__name__}.cpp"
    try:
        source = _translate(module, kernel.__name__, parameters)
    except pyasc.UnavailableError as error:
        _write(python_file, module)
        if _is_unedited_export(cpp_file):  # it would pass for this module's
            _keep(cpp_file, "earlier")
        print(tr("No Ascend C was written: {why}", why=error), *unportable(module), sep="\n")
    except pyasc.RefusedError as error:
        print(tr("No Ascend C was written: {why}", why=error), *unportable(module), sep="\n", file=sys.stderr)
        if cpp_file.exists():
            print(
                tr("{path} is from an earlier export, which is left as it was.", path=cpp_file),
                file=sys.stderr,
            )
        else:
            _write(python_file, module)
        return 1
    else:
        _write(python_file, module)
        _write(cpp_file, source)
    print(tr(_NOT_RUN))
    return 0


def _set_up(python: str | None) -> int:
    try:
        pyasc.set_up(python)
    except pyasc.UnavailableError as error:
        print(error, tr("`vtlib export` still writes the pyasc module."), sep="\n", file=sys.stderr)
        return 1
    print(tr("{pin} is ready in {folder}", pin=pyasc.PIN, folder=pyasc.environment()))
    return 0


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ValueError(tr("--set takes NAME=VALUE, such as tile=3200, not {text!r}", text=text))
    return name.strip(), value.strip()


def _translate(module: str, kernel: str, parameters: list[Parameter]) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, f"{kernel}_pyasc.py")
        file.write_text(module, "utf-8")
        try:
            return pyasc.translate(file, kernel, parameters)
        except pyasc.CrashedError:
            source = pyasc.translate(file, kernel, parameters, _CRASHING_PASS)
    print(tr("This was translated with one pass left out, which pyasc's own launch would run."))
    print(
        tr(
            "pyasc {version} crashes on a store whose count comes straight from an `if` with arithmetic in a branch.\n"
            "Do the arithmetic first, and then only choose: "
            "`left = end - start`, `count = left if left < tile else tile`.",
            version=pyasc.VERSION,
        )
    )
    return source


def _write(file: Path, text: str) -> None:
    """An earlier export is replaced. A file that someone has written or edited is kept beside the new one."""
    if file.exists() and not _is_unedited_export(file):
        _keep(file, "mine")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"{_stamp(file, text)}\n{text}", "utf-8")
    print(tr("wrote {path}", path=file))


def _keep(file: Path, label: str) -> None:
    print(tr("kept the {name} that was there as {kept}", name=file.name, kept=set_aside(file, label).name))


def _is_unedited_export(file: Path) -> bool:
    text = file.read_text("utf-8", "replace") if file.is_file() else ""
    first_line, _, body = text.partition("\n")
    return first_line == _stamp(file, body)


def _stamp(file: Path, text: str) -> str:
    comment = "#" if file.suffix == ".py" else "//"
    return f"{comment} Written by vtlib export (checksum {zlib.crc32(text.encode()):08x})."
