"""Finds the machine's compiler, and runs it."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tqdm import tqdm

from vtlib.emulator.progress import on_progress
from vtlib.messages import tr

from .errors import NoCompilerError

INSTALL = f'"{sys.executable}" -m pip install ziglang'
DIALECT = ("-std=gnu++17", "-w", "-fpermissive")


def compiler() -> list[str]:
    """The command: `CXX`, g++, clang++ or ziglang's, whichever comes first."""
    if os.name != "posix":
        raise NoCompilerError(
            tr(
                "C++ runs on Linux and macOS. On Windows, install vtlib inside WSL. To get WSL, run: wsl --install"
            )
        )
    if chosen := os.environ.get("CXX", "").strip():
        command = [chosen] if shutil.which(chosen) else shlex.split(chosen)
        if not (program := shutil.which(command[0])):
            raise NoCompilerError(
                tr(
                    "CXX is {value!r}, which is not a program on this machine. Correct it, or unset it.",
                    value=chosen,
                )
            )
        return [os.path.abspath(program), *command[1:]]
    if program := shutil.which("g++") or shutil.which("clang++"):
        return [program]
    if (zig := find_spec("ziglang")) and zig.origin:
        return [str(Path(zig.origin).with_name("zig")), "c++"]
    raise NoCompilerError(
        tr("C++ needs a compiler, and this machine has none. To get one, run: {command}", command=INSTALL)
    )


@cache
def version(*command: str) -> str:
    return subprocess.run([*command, "--version"], capture_output=True, text=True).stdout


@cache
def takes(option: str, *command: str) -> bool:
    return not subprocess.run([*command, option, "-E", "-xc++", os.devnull], capture_output=True).returncode


@contextmanager
def started(
    command: Sequence[str], variables: Mapping[str, str], **options: Any
) -> Iterator[subprocess.Popen[bytes]]:
    """On the way out, nothing that the command started is left."""
    with subprocess.Popen(
        command, env={**os.environ, **variables}, start_new_session=True, **options
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


def run(arguments: Sequence[str], folder: Path) -> subprocess.CompletedProcess[bytes]:
    command = compiler()
    waiting = tr("Compiling C++")
    if Path(command[0]).stem == "zig":
        waiting = tr("Compiling C++ (zig's first build also makes its C++ library, which takes some minutes)")
    command += [*DIALECT, "-Wno-narrowing", "-fno-sanitize=undefined", "-g0", *arguments]
    variables = {"LC_ALL": "C", "TMPDIR": str(folder)}
    with (
        started(command, variables, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process,
        tqdm(desc=waiting, bar_format="{desc} {elapsed}", delay=5, leave=False, miniters=0) as bar,
    ):
        while True:
            bar.update(0)
            on_progress.get()()
            with suppress(subprocess.TimeoutExpired):
                output, errors = process.communicate(timeout=1)
                return subprocess.CompletedProcess(command, process.returncode, output, errors)
