"""Runs the machine's compiler, and keeps what it makes. The texts alone say whether a program was made before."""

import hashlib
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path
from tqdm import tqdm

from vtlib.emulator.progress import on_progress
from vtlib.messages import tr

from .errors import NoCompilerError
from .headers import INCLUDE, write_headers
from .lines import split_off_headers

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
def _version(*command: str) -> str:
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


_KEPT_BYTES = 1 << 29
_MOST_PRECOMPILED_BYTES = 1 << 19  # a kernel's headers; a host's would fill the cache
# include/vt/hooks.h stands in for the sanitizers, so the link is a step of its own, without them.
_OPTIONS = ("-O0", "-pipe", "-fPIC", "-fvisibility=hidden", "-fsanitize=thread,integer-divide-by-zero,bounds")
_UNSET_IS_GARBAGE = "-ftrivial-auto-var-init=pattern"  # and not a lucky 0. g++ has it from version 12


class RejectedError(Exception):
    """It holds what the compiler said."""


def binary(texts: Sequence[bytes], is_library: bool, may_repeat: bool) -> Path:
    """A library leans on the runtime of the program that loads it. With `may_repeat`, texts may share a definition."""
    is_gcc = "clang" not in _version(*compiler())
    options = [str(_object(text, is_gcc)) for text in texts]
    if is_gcc and sys.platform == "linux":
        if may_repeat:
            options.append("-Wl,-z,muldefs")
        if shutil.which("ld.gold"):
            options.append("-fuse-ld=gold")
    if is_library:
        lookup = ["-undefined", "dynamic_lookup"] if sys.platform == "darwin" else []
        return _made([*options, "-shared", *lookup], {}, ".so")
    sources = {
        name: (INCLUDE / "vt" / name).read_bytes()
        for name in ("runtime.cpp", "hooks.h", "relay.h", "launch.h")
    }
    runtime = _made(
        ["-O1", "-I.", "-c", "runtime.cpp"], sources, ".o", lambda folder: write_headers(folder, {})
    )
    return _made([*options, str(runtime), "-rdynamic", "-pthread", "-ldl"], {}, "")


def _object(text: bytes, is_gcc: bool) -> Path:
    options = [*_OPTIONS, _UNSET_IS_GARBAGE] if takes(_UNSET_IS_GARBAGE, *compiler()) else _OPTIONS
    if not is_gcc:
        return _made(
            [*options, "-mllvm", "-tsan-instrument-read-before-write", "-c", "unit.ii"],
            {"unit.ii": text},
            ".o",
        )

    def precompile(folder: Path) -> None:
        headers, rest = split_off_headers(text)
        if len(headers) < _MOST_PRECOMPILED_BYTES:
            made = _made([*options, "-undef", "-xc++-header", "headers.h"], {"headers.h": headers}, ".gch")
            (folder / "unit.ii").write_bytes(f'#pragma GCC pch_preprocess "{made}"\n'.encode() + rest)

    return _made([*options, "-undef", "-c", "unit.ii"], {"unit.ii": text}, ".o", precompile)


def _made(
    arguments: list[str],
    inputs: Mapping[str, bytes],
    suffix: str,
    prepare: Callable[[Path], None] | None = None,
) -> Path:
    command = compiler()
    recipe = repr((command, _version(*command), arguments)).encode()
    store = user_cache_path("vtlib", ensure_exists=True) / "cpp"
    store.mkdir(exist_ok=True)
    product = store / (_digest(b"".join([recipe, *inputs.values()])) + suffix)
    seal = product.with_suffix(".sha256")
    with suppress(FileNotFoundError):
        if seal.read_bytes() == _digest(product.read_bytes()).encode():
            product.touch()
            seal.touch()
            return product
    _forget_old_files(store)
    with tempfile.TemporaryDirectory(dir=store) as name:
        folder = Path(name)
        for file, data in inputs.items():
            (folder / file).write_bytes(data)
        if prepare:
            prepare(folder)
        result = run([*arguments, "-o", "product"], folder)
        if result.returncode:
            raise RejectedError(result.stderr.decode(errors="replace"))
        seal.write_text(_digest((folder / "product").read_bytes()))
        return (folder / "product").replace(product)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


@cache  # once in a process
def _forget_old_files(store: Path) -> None:
    kept_bytes = 0
    with suppress(FileNotFoundError):  # another process is at it too
        for file in sorted(filter(Path.is_file, store.iterdir()), key=lambda file: -file.stat().st_mtime):
            kept_bytes += file.stat().st_size
            if kept_bytes > _KEPT_BYTES:
                file.unlink()
