"""Writing in a learner's folder, so that no file is ever lost or left half written."""

import os
from pathlib import Path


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
