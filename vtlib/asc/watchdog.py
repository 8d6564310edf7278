"""Stops a Python kernel that spins. It issues nothing, so the limit on instructions never would."""

import ctypes
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from vtlib.emulator import InstructionLimitError, Meter, this_core
from vtlib.messages import tr

IDLE_SECONDS = 5  # of processor time, so that a breakpoint may wait


class _Spins(BaseException):
    """Raised in the kernel's thread from outside, where only a class can be."""


@contextmanager
def watched(name: str, body: Callable[[], None]) -> Iterator[Callable[[], None]]:
    """Gives the body, to be run on each core."""
    running: list[Meter] = []  # an entry for each core that is in the body
    ended = threading.Event()

    def watched_body() -> None:
        running.append(this_core().context.meter)
        try:
            body()
        finally:
            running.pop()

    def watch(thread: int) -> None:
        seen = None
        since = time.process_time()
        while not ended.wait(0.5):
            issued = next((meter.issued for meter in running[:1]), None)
            if issued is None or issued != seen:
                seen = issued
                since = time.process_time()
            elif time.process_time() - since > IDLE_SECONDS:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(_Spins))

    threading.Thread(target=watch, args=[threading.get_ident()], daemon=True).start()
    try:
        yield watched_body
    except _Spins as spin:
        words = tr(
            "{name} was stopped: it ran for {seconds} s without one instruction. Does a loop never end?",
            name=name,
            seconds=IDLE_SECONDS,
        )
        raise InstructionLimitError(words).with_traceback(spin.__traceback__) from None
    finally:
        ended.set()
