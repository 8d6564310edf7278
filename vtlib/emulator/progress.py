"""A progress bar that appears only once a run has taken a second, and leaves nothing behind."""

import sys
import time
from typing import Any

_DELAY_S = 1.0
_REDRAW_S = 0.1
_WIDTH = 30


class Progress:
    def __init__(self, name: str) -> None:
        self._name = name
        self._due = time.monotonic() + _DELAY_S
        self._shown = False
        self._handle: Any = None  # a notebook's updatable output

    def update(self, stage: str, share: float) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _REDRAW_S
            share = min(share, 1.0)
            self._draw(f"{self._name}: {stage:8} [{'#' * round(share * _WIDTH):{_WIDTH}}] {share:4.0%}")

    def close(self) -> None:
        if self._shown:
            self._draw("")

    def _draw(self, text: str) -> None:
        ipython = sys.modules.get("IPython")
        if not self._shown and ipython and hasattr(ipython.get_ipython(), "kernel"):
            # It opens empty and is only updated, so that stored outputs do not depend on the machine's speed.
            self._handle = ipython.display.display({}, raw=True, display_id=True)
        self._shown = True
        if self._handle:
            self._handle.update({"text/plain": text} if text else {}, raw=True)
        else:
            print(f"\r{text:{len(self._name) + _WIDTH + 18}}\r", end="", file=sys.stderr, flush=True)
