"""Writing beside someone's work without losing any of it."""

import os
from itertools import count
from pathlib import Path

from vtlib.messages import tr


def require_file(path: Path) -> None:
    if not path.is_file():
        raise ValueError(tr("{path} is not a file" if path.exists() else "{path} does not exist", path=path))


def create(path: Path, content: bytes) -> bool:
    """Write a file unless one is there. Returns whether it did."""
    if path.exists() or path.is_symlink():
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    except BaseException:
        path.unlink(missing_ok=True)  # half a file would be kept for ever as the learner's
        raise
    return True


def replace(path: Path, content: bytes) -> None:
    """Whatever happens, the file is either the old one or the new."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def set_aside(path: Path, label: str) -> Path:
    """Rename `path` to a free name beside it."""
    names = (path.with_name(f"{path.stem}.{label}-{number}{path.suffix}") for number in count(1))
    free = next(name for name in names if create(name, b""))  # claimed first, so that nobody else takes it
    return path.replace(free)
