"""pyasc, in an environment of its own: it needs NumPy 1, and vtlib NumPy 2."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path

from vtlib.messages import tr

from .parameters import Parameter

VERSION = "1.1.1"  # `translator.py` reaches into its internals, so no other will do
PIN = f"pyasc=={VERSION}"
_PYTHONS = ["python3.12", "python3.11", "python3.10", "python3.9"]  # those that it has wheels for
_SECONDS = 300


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


def set_up(python: str | None = None) -> None:
    if is_ready():
        return
    if sys.platform != "linux":
        raise UnavailableError(
            tr("pyasc cannot be installed here: it is built for Linux only. On Windows, use WSL.")
        )
    ours = sys.executable if f"python3.{sys.version_info.minor}" in _PYTHONS else None
    python = python or ours or next(filter(None, map(shutil.which, _PYTHONS)), None)
    if not python:
        raise UnavailableError(
            tr("pyasc cannot be installed here: it needs Python 3.9 to 3.12. Name one with --python.")
        )
    done = _run(python, "-m", "venv", environment())
    if not done.returncode:
        done = _run(
            _python(), "-Im", "pip", "install", "--disable-pip-version-check", "--only-binary=pyasc", PIN
        )
    if done.returncode:
        raise UnavailableError(
            tr("pyasc cannot be installed here: {cause}", cause=_last_line(done.stderr or done.stdout))
        )


def translate(module: Path, kernel: str, parameters: list[Parameter], *passes_to_skip: str) -> str:
    """The Ascend C source of one kernel of a pyasc module."""
    if not is_ready():
        raise UnavailableError(tr("pyasc is not set up. On Linux, `vtlib export --setup` installs it."))
    if any(parameter.value.endswith("bfloat16") for parameter in parameters):
        raise RefusedError(
            tr("pyasc {version} has no bfloat16; export the kernel for float16 or float32.", version=VERSION)
        )
    script = Path(__file__).with_name("translator.py")
    try:
        done = _run(
            _python(),
            "-IBXutf8",
            script,
            module,
            kernel,
            json.dumps(parameters),
            *passes_to_skip,
            seconds=_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise RefusedError(
            tr("pyasc did not finish with {kernel} in {seconds} s.", kernel=kernel, seconds=_SECONDS)
        ) from error
    match done.returncode:
        case 0:
            return done.stdout
        case 1:
            raise UnavailableError(
                tr(
                    "pyasc does not start ({cause}). Delete {folder} and set it up again.",
                    cause=_last_line(done.stderr),
                    folder=environment(),
                )
            )
        case 4:
            english, arguments = json.loads(done.stdout)
            raise RefusedError(tr(english, **arguments))
        case status if status < 0:
            raise CrashedError(
                tr("pyasc crashed on {kernel}, with signal {signal}.", kernel=kernel, signal=-status)
            )
    raise RefusedError(
        tr(
            "pyasc cannot translate {kernel}; it takes only a subset of Python.\n{cause}",
            kernel=kernel,
            cause=done.stderr.strip(),
        )
    )


def _python() -> Path:
    return environment() / "bin/python"


def _run(*command: str | Path, seconds: int | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", timeout=seconds)


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]
