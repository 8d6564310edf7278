"""Keeps a learner's verdicts in one small JSON file in their folder."""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from vtcourse.folder import enclosing, set_aside

FILE_NAME = "vtlib-progress.json"
VERSION = 1
_PATIENCE_SECONDS = 10


@dataclass(frozen=True)
class Record:
    """An exercise stays passed: trying a wrong answer afterwards is a good way to learn."""

    passed: bool = False
    failures: int = 0


class UnreadableError(ValueError):
    def __init__(self, path: Path, label: str) -> None:
        self.label = label
        super().__init__(f"{path} {'was written by a newer vtlib' if label == 'newer' else 'is damaged'}")


def read(folder: Path) -> dict[str, Record]:
    path = folder / FILE_NAME
    try:
        content = json.loads(path.read_bytes())
        version = content["version"]
        if version > VERSION:
            raise UnreadableError(path, "newer")
        records = {name: Record(**fields) for name, fields in content["exercises"].items()}
    except FileNotFoundError:
        return {}
    except UnreadableError:
        raise
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise UnreadableError(path, "damaged") from error
    if version != VERSION or any((type(r.passed), type(r.failures)) != (bool, int) for r in records.values()):
        raise UnreadableError(path, "damaged")
    return records


def record(name: str, passed: bool) -> None:
    """Note a verdict. Whatever goes wrong with the file is said, and never stops a check."""
    try:
        if (folder := _folder()) is not None:
            with _locked(folder / ".vtlib-progress.lock"):
                _update(folder, name, passed)
    except OSError as error:
        print(f"This verdict could not be saved: {error}", file=sys.stderr)


def _folder() -> Path | None:
    """The learner's folder, or else the working one; but vtlib's own source tree keeps no progress."""
    here = Path.cwd()
    learners = enclosing(here)
    for folder in (here, *here.parents):
        if folder == learners:
            return folder
        if (folder / "vtlib" / "workbook").is_dir() and (folder / "notebooks").is_dir():
            return None
    return here


def _update(folder: Path, name: str, passed: bool) -> None:
    path = folder / FILE_NAME
    try:
        records = read(folder)
    except UnreadableError as error:
        kept = set_aside(path, error.label)
        print(f"{error}. It is set aside as {kept.name}, and progress starts afresh.", file=sys.stderr)
        records = {}
    old = records.get(name, Record())
    records[name] = Record(old.passed or passed, old.failures + (not passed))
    content = {"version": VERSION, "exercises": {name: asdict(each) for name, each in records.items()}}
    draft = folder / f".vtlib-progress.{os.getpid()}.tmp"
    try:
        with draft.open("w", encoding="utf-8") as file:
            json.dump(content, file, indent=1)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """A lock of the operating system's, so that a notebook that dies holding it blocks nobody."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with path.open("ab") as file:
        while not _try_lock(file.fileno()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"another notebook holds {path}")
            time.sleep(0.005)
        yield


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    except OSError:
        pass  # some network drives have no locks; the write is atomic all the same
    return True
