"""Someone's own files: finding one, and keeping one that is in the way."""

from contextlib import suppress
from itertools import count
from pathlib import Path

from vtlib.messages import tr


def require_file(path: Path) -> None:
    if not path.is_file():
        raise ValueError(tr("{path} is not a file" if path.exists() else "{path} does not exist", path=path))


def set_aside(path: Path, label: str) -> Path:
    """Rename `path` to a free name beside it."""
    for number in count(1):
        free = path.with_name(f"{path.stem}.{label}-{number}{path.suffix}")
        with suppress(FileExistsError):
            free.touch(exist_ok=False)  # claimed first, so that nobody else takes it
            break
    return path.replace(free)
