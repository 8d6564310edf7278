"""Makes programs of preprocessed texts, and keeps them. The texts alone say whether one was made before."""

import hashlib
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from vtlib.cpp import compiler
from vtlib.cpp.headers import INCLUDE, write_headers

_KEPT_FILES = 800


class RejectedError(Exception):
    """It holds what the compiler said."""


def binary(texts: Sequence[bytes], is_library: bool = False) -> Path:
    """A library leans on the runtime of the program that loads it."""
    # include/vt/hooks.h stands in for the sanitizers, so the link is a step of its own, without them.
    checks = ["-O0", "-fPIC", "-fvisibility=hidden", "-fsanitize=thread,integer-divide-by-zero,bounds"]
    if "clang" in compiler.version(*compiler.compiler()):
        checks += ["-mllvm", "-tsan-instrument-read-before-write"]
    objects = [str(_made([*checks, "-c", "unit.ii"], {"unit.ii": text}, ".o")) for text in texts]
    if is_library:
        return _made(
            [*objects, "-shared", *["-undefined", "dynamic_lookup"] * (sys.platform == "darwin")], {}, ".so"
        )
    names = ("runtime.cpp", "hooks.h", "relay.h", "launch.h")
    sources = {name: (INCLUDE / "vt" / name).read_bytes() for name in names}
    runtime = _made(["-O1", "-I.", "-c", "runtime.cpp"], sources, ".o")
    # The vendor links a host's files into several libraries, so two of them may define one thing.
    if len(objects) > 1 and sys.platform == "linux" and b"vt::call_tiling(" in texts[0]:
        objects.append("-Wl,-z,muldefs")
    return _made([*objects, str(runtime), "-rdynamic", "-pthread", "-ldl"], {}, "")


def _made(arguments: list[str], inputs: Mapping[str, bytes], suffix: str) -> Path:
    command = compiler.compiler()
    recipe = repr((command, compiler.version(*command), arguments)).encode()
    cache = user_cache_path("vtlib", ensure_exists=True) / "cpp"
    cache.mkdir(exist_ok=True)
    product = cache / (_digest(b"".join([recipe, *inputs.values()])) + suffix)
    seal = product.with_suffix(".sha256")
    with suppress(FileNotFoundError):
        if seal.read_bytes() == _digest(product.read_bytes()).encode():
            product.touch()
            seal.touch()
            return product
    with tempfile.TemporaryDirectory(dir=cache) as name:
        folder = Path(name)
        for file, data in inputs.items():
            (folder / file).write_bytes(data)
        if "runtime.cpp" in inputs:
            write_headers(folder, {})
        result = compiler.run([*arguments, "-o", "product"], folder)
        if result.returncode:
            raise RejectedError(result.stderr.decode(errors="replace"))
        seal.write_text(_digest((folder / "product").read_bytes()))
        (folder / "product").replace(product)
    _forget_old_files(cache)
    return product


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _forget_old_files(cache: Path) -> None:
    with suppress(FileNotFoundError):  # another process is at it too
        files = sorted(filter(Path.is_file, cache.iterdir()), key=lambda file: file.stat().st_mtime)
        for old in files[:-_KEPT_FILES]:
            old.unlink()
