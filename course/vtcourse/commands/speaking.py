"""A command speaks the language of the folder that it works on."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vtcourse.folder import Notes


@contextmanager
def speaking(folder: Path, asked: str | None = None) -> Iterator[None]:
    """By way of the environment, so that JupyterLab's kernels and terminals speak it too."""
    before = os.environ.get("VTLIB_LANG")
    os.environ["VTLIB_LANG"] = asked or before or Notes.read(folder).language
    try:
        yield
    finally:
        del os.environ["VTLIB_LANG"]
        if before is not None:
            os.environ["VTLIB_LANG"] = before
