"""pyasc, in an environment of its own: it needs NumPy 1, and vtlib NumPy 2."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path

from vtlib.messages.tools import Pyasc
from vtlib.tools.export.parameters import Parameter

VERSION = "1.1.1"  # `translator.py` reaches into its internals, so no other will do
PIN = f"pyasc=={VERSION}"
_PYTHONS = ["3.12", "3.11", "3.10", "3.9"]  # those that it has wheels for
_SECONDS = 300
# This pass serves tensors that pyasc places by itself. The workbook has none, so it changes nothing for us.
_CRASHING_PASS = "add_input_output_tensor"
KNOWN_CRASH = Pyasc.KNOWN_CRASH(version=VERSION)


class UnavailableError(Exception):
    """pyasc is not set up, or cannot be."""


class RefusedError(Exception):
    """pyasc does not accept this kernel."""


class CrashedError(RefusedError):
    """pyasc died on this kernel."""


def environment() -> Path:
    return Path(os.environ.get("VTLIB_PYASC") or user_cache_path("vtlib") / f"pyasc-{VERSION}").absolute()


def is_ready() -> bool:
    return _python().exists() and any(environment().glob(f"lib/*/site-packages/pyasc-{VERSION}.dist-info"))


def set_up(python: str | None = None) -> Path:
    if is_ready():
        return environment()
    if sys.platform != "linux":
        raise UnavailableError(Pyasc.LINUX_ONLY())
    if python is None and "{}.{}".format(*sys.version_info) in _PYTHONS:
        python = sys.executable
    python = python or next(filter(None, (shutil.which(f"python{version}") for version in _PYTHONS)), None)
    if python is None:
        raise UnavailableError(Pyasc.NO_PYTHON())
    install = [
        _python(),
        "-I",
        "-m",
        "pip",
        "install",
        "--disable-pip-version-check",
        "--only-binary=pyasc",
        PIN,
    ]
    for step in ([python, "-m", "venv", environment()], install):
        done = subprocess.run(list(map(str, step)), capture_output=True, text=True, errors="replace")
        if done.returncode:
            cause = (done.stderr or done.stdout).strip().rpartition("\n")[2]
            raise UnavailableError(Pyasc.NOT_INSTALLED(cause=cause))
    return environment()


def translate(module: Path, kernel: str, parameters: list[Parameter], work_around: bool = False) -> str:
    """The Ascend C source of one kernel of a pyasc module."""
    if not is_ready():
        raise UnavailableError(Pyasc.NOT_SET_UP())
    if any(detail in ("bfloat16", "asc.bfloat16") for _, _, detail in parameters):
        raise RefusedError(Pyasc.NO_BFLOAT16(version=VERSION))
    script = Path(__file__).with_name("translator.py")
    command = [_python(), "-I", "-B", "-X", "utf8", script, module, kernel, json.dumps(parameters)]
    command += [_CRASHING_PASS] * work_around
    try:
        done = subprocess.run(
            list(map(str, command)), capture_output=True, encoding="utf-8", errors="replace", timeout=_SECONDS
        )
    except subprocess.TimeoutExpired as error:
        raise RefusedError(Pyasc.TOO_SLOW(kernel=kernel, seconds=_SECONDS)) from error
    if done.returncode == 1:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise UnavailableError(Pyasc.BROKEN(cause=cause, folder=environment()))
    if done.returncode < 0:
        raise CrashedError(Pyasc.CRASHED(kernel=kernel, signal=-done.returncode))
    if done.returncode == 4:
        code, arguments = json.loads(done.stdout)
        raise RefusedError(Pyasc[code](**arguments))
    if done.returncode:
        raise RefusedError(Pyasc.REFUSED(kernel=kernel, cause=done.stderr.strip()))
    return done.stdout


def _python() -> Path:
    return environment() / "bin" / "python"
