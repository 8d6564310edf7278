"""Makes programs of preprocessed texts, and keeps them. The texts alone say whether one was made before."""

import hashlib
import shutil
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from . import compiler
from .headers import INCLUDE, write_headers
from .lines import split_off_headers

_KEPT_BYTES = 1 << 29
_MOST_PRECOMPILED_BYTES = 1 << 19  # a kernel's headers; a host's would fill the cache
# include/vt/hooks.h stands in for the sanitizers, so the link is a step of its own, without them.
_OPTIONS = ("-O0", "-pipe", "-fPIC", "-fvisibility=hidden", "-fsanitize=thread,integer-divide-by-zero,bounds")
_UNSET_IS_GARBAGE = "-ftrivial-auto-var-init=pattern"  # and not a lucky 0. g++ has it from version 12


class RejectedError(Exception):
    """It holds what the compiler said."""


def binary(texts: Sequence[bytes], is_library: bool, may_repeat: bool) -> Path:
    """A library leans on the runtime of the program that loads it. With `may_repeat`, texts may share a definition."""
    is_gcc = "clang" not in compiler.version(*compiler.compiler())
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
    options = (
        [*_OPTIONS, _UNSET_IS_GARBAGE]
        if compiler.takes(_UNSET_IS_GARBAGE, *compiler.compiler())
        else _OPTIONS
    )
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
    command = compiler.compiler()
    recipe = repr((command, compiler.version(*command), arguments)).encode()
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
        result = compiler.run([*arguments, "-o", "product"], folder)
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
