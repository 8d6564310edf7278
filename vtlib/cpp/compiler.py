"""Finds the machine's compiler, runs it, and keeps what it builds."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path
from tqdm import tqdm

from vtlib.cpp.diagnostics import explain
from vtlib.cpp.errors import CompileError, NoCompilerError
from vtlib.cpp.headers import INCLUDE, written_headers
from vtlib.cpp.process import started
from vtlib.cpp.sources import Sources
from vtlib.emulator.progress import on_progress
from vtlib.messages.cpp import Building

INSTALL = f'"{sys.executable}" -m pip install ziglang'
_FLAGS = ("-std=gnu++17", "-w", "-fpermissive", "-Wno-narrowing", "-fno-sanitize=undefined", "-g0")
_CHECKS = "-fsanitize=integer-divide-by-zero,bounds"  # runtime.cpp reports them, with their lines
_KEPT_BUILDS = 400


def compiler() -> list[str]:
    """The command: `CXX`, g++, clang++ or ziglang's, whichever comes first."""
    if os.name != "posix":
        raise NoCompilerError(Building.NEEDS_POSIX())
    if chosen := os.environ.get("CXX", "").strip():
        command = [chosen] if shutil.which(chosen) else shlex.split(chosen)
        if not (program := shutil.which(command[0])):
            raise NoCompilerError(Building.BAD_CXX(value=chosen))
        return [os.path.abspath(program), *command[1:]]
    if program := shutil.which("g++") or shutil.which("clang++"):
        return [program]
    if (zig := find_spec("ziglang")) and zig.origin:
        return [str(Path(zig.origin).with_name("zig")), "c++"]
    raise NoCompilerError(Building.NO_COMPILER(command=INSTALL))


def preprocess(sources: Sources, macros: Mapping[str, object]) -> str:
    is_device_code = re.search(r"__global__|__aicore__", sources.text) or sources.name.endswith(".asc")
    first = ["vt/relay.h", *(["kernel_operator.h"] if is_device_code else [])]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for path, text in (written_headers() | sources.copies).items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, encoding="utf-8")
        arguments = [f"-I{it}" for it in (INCLUDE, ".", *sources.includes)]
        arguments += [f"-D{name}={value}" for name, value in macros.items()]
        arguments += [word for header in first for word in ("-include", header)]
        _run([*arguments, "-E", "-x", "c++", "vt_0.h", "-o", "unit.ii"], folder, [sources])
        return (folder / "unit.ii").read_text(encoding="utf-8", errors="replace")


def build(units: Sequence[tuple[Sources, str]]) -> Path:
    """A program, from texts that are preprocessed already. So the texts alone say whether it was built before."""
    runtime = _runtime()
    program = _cached(runtime.name, *(text for _, text in units))
    if not program.exists():
        with tempfile.TemporaryDirectory(dir=program.parent) as name:
            folder = Path(name)
            for index, (sources, text) in enumerate(units):
                (folder / f"{index}.ii").write_text(text, encoding="utf-8")
                _run(["-O0", _CHECKS, "-c", f"{index}.ii", "-o", f"{index}.o"], folder, [sources])
            objects = [f"{index}.o" for index in range(len(units))]
            _run([*objects, str(runtime), "-pthread", "-o", "program"], folder, [it for it, _ in units])
            (folder / "program").replace(program)
        _forget_old_builds(program.parent)
    program.touch()
    return program


def _runtime() -> Path:
    texts = [(INCLUDE / "vt" / it).read_text(encoding="utf-8") for it in ("relay.h", "runtime.cpp")]
    runtime = _cached(*texts).with_suffix(".o")
    if not runtime.exists():
        with tempfile.TemporaryDirectory(dir=runtime.parent) as name:
            _run(["-O1", "-c", str(INCLUDE / "vt" / "runtime.cpp"), "-o", "runtime.o"], Path(name), [])
            Path(name, "runtime.o").replace(runtime)
    runtime.touch()
    return runtime


def _cached(*texts: str) -> Path:
    command = compiler()
    identity = repr((command, os.stat(command[0]).st_mtime, _FLAGS, _CHECKS))
    folder = user_cache_path("vtlib") / "cpp"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / hashlib.sha256("\0".join((identity, *texts)).encode()).hexdigest()[:32]


def _forget_old_builds(folder: Path) -> None:
    builds = sorted((it for it in os.scandir(folder) if it.is_file()), key=lambda it: it.stat().st_mtime)
    for old in builds[:-_KEPT_BUILDS]:
        Path(old).unlink(missing_ok=True)


def _run(arguments: list[str], folder: Path, units: Sequence[Sources]) -> None:
    command = compiler()
    waiting = Building.FIRST_BUILD if Path(command[0]).stem == "zig" else Building.COMPILING
    variables = {"LC_ALL": "C", "TMPDIR": str(folder)}
    options = {"cwd": folder, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with (
        started([*command, *_FLAGS, *arguments], variables, **options) as process,
        tqdm(desc=str(waiting()), bar_format="{desc} {elapsed}", delay=5, leave=False, miniters=0) as bar,
    ):
        output = None
        while output is None:
            bar.update(0)
            on_progress.get()()
            with suppress(subprocess.TimeoutExpired):
                output = process.communicate(timeout=1)[0]
    if process.returncode:
        raise CompileError(explain(output.decode(errors="replace"), units))
