"""Stops a Python kernel that spins. It issues nothing, so the limit on instructions never would."""

import ctypes
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from vtlib.emulator import InstructionLimitError, Meter, this_core
from vtlib.messages import tr

IDLE_SECONDS = 5  # of processor time, so that a breakpoint may wait

_launches: dict[object, tuple[int, list[Meter]]] = {}  # by body: its thread, and its cores that are running


class _Spins(BaseException):
    """Raised in the kernel's thread from outside, where only a class can be."""


@contextmanager
def watched(name: str, body: Callable[[], None]) -> Iterator[Callable[[], None]]:
    """Gives the body, to be run on each core."""
    running: list[Meter] = []  # an entry for each core that is in the body

    def watched_body() -> None:
        running.append(this_core().context.meter)
        try:
            body()
        finally:
            running.pop()

    _start_watching(os.getpid())
    try:
        _launches[body] = threading.get_ident(), running
        yield watched_body
    except _Spins as spin:
        words = tr(
            "{name} was stopped: it ran for {seconds} s without one instruction. Does a loop never end?",
            name=name,
            seconds=IDLE_SECONDS,
        )
        raise InstructionLimitError(words).with_traceback(spin.__traceback__) from None
    finally:
        del _launches[body]


@cache
def _start_watching(process: int) -> None:
    """Once in each process: a fork has none of its parent's threads."""
    threading.Thread(target=_watch, daemon=True).start()


def _watch() -> None:
    seen_since: dict[tuple[int, Meter, int], float] = {}
    while True:
        time.sleep(0.5)
        now = time.process_time()
        states = [
            (thread, meter, meter.issued)
            for thread, running in [*_launches.values()]
            for meter in running[:1]
        ]
        seen_since = {state: seen_since.get(state, now) for state in states}
        for (thread, _, _), since in seen_since.items():
            if now - since > IDLE_SECONDS:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(_Spins))
