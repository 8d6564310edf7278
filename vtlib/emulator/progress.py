"""A progress bar that appears only once the work has taken a second, and leaves nothing behind."""

import sys
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, NoReturn

from tqdm import tqdm

_DELAY_S = 1.0

# Called as a launch or a build gets on, for whoever must tell long work from an endless loop.
on_progress: ContextVar[Callable[[], None]] = ContextVar("on_progress", default=lambda: None)


def progress_bar(name: str, total: int | None = None) -> "tqdm[NoReturn]":
    """It is silent where the output is not a terminal or a notebook."""
    ipython = sys.modules.get("IPython")
    line: Any = _NotebookLine(ipython) if ipython and hasattr(ipython.get_ipython(), "kernel") else None
    return tqdm(  # in a notebook each bar has a line of its own, so none moves the cursor
        desc=name,
        total=total,
        delay=_DELAY_S,
        leave=False,
        miniters=0,
        unit="",
        file=line,
        disable=None,
        position=0 if line else None,
    )


class _NotebookLine:
    """An output that opens empty and is only updated, so that stored outputs do not depend on speed."""

    encoding = "utf-8"

    def __init__(self, ipython: Any) -> None:
        self._ipython = ipython
        self._handle: Any = None

    def write(self, text: str) -> None:
        self._handle = self._handle or self._ipython.display.display({}, raw=True, display_id=True)
        self._handle.update({"text/plain": text.strip()} if text.strip() else {}, raw=True)
