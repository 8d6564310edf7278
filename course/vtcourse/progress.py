"""Keeps a learner's verdicts in one small JSON file in their folder."""

import json
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock

from vtcourse.files import replace
from vtcourse.folder import enclosing
from vtlib.messages import tr
from vtlib.tools.files import set_aside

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
        newer, damaged = (
            tr("{path} was written by a newer vtlib", path=path),
            tr("{path} is damaged", path=path),
        )
        super().__init__(newer if label == "newer" else damaged)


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
        if (folder := own_folder()) is not None:
            with FileLock(folder / ".vtlib-progress.lock", timeout=_PATIENCE_SECONDS):
                _update(folder, name, passed)
    except OSError as error:
        print(tr("This verdict could not be saved: {error}", error=error), file=sys.stderr)


def own_folder() -> Path | None:
    """The learner's folder, or else the working one; but vtlib's own source tree keeps no progress."""
    here = Path.cwd()
    learners = enclosing(here)
    for folder in (here, *here.parents):
        if folder == learners:
            return folder
        if all((folder / part).is_dir() for part in ("vtlib", "course", "notebooks")):
            return None
    return here


def _update(folder: Path, name: str, passed: bool) -> None:
    path = folder / FILE_NAME
    try:
        records = read(folder)
    except UnreadableError as error:
        kept = set_aside(path, error.label)
        print(
            tr(
                "{error}. It is set aside as {name}, and progress starts afresh.", error=error, name=kept.name
            ),
            file=sys.stderr,
        )
        records = {}
    old = records.get(name, Record())
    records[name] = Record(old.passed or passed, old.failures + (not passed))
    content = {"version": VERSION, "exercises": {name: asdict(each) for name, each in records.items()}}
    replace(path, json.dumps(content, indent=1).encode())
