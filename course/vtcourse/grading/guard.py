"""Calls a learner's code so that the notebook lives on, whatever that code does."""

import builtins
import contextvars
import ctypes
import inspect
import io
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn, TypeVar

from vtcourse.slips import advice_for
from vtlib.emulator.progress import on_progress
from vtlib.emulator.trace import collector_paused
from vtlib.messages import N_, Message
from vtlib.tracebacks import is_learners, learners_frames

T = TypeVar("T")
_CALLS_IN_A_CHECK = 5  # a whole check may take as long as this many slow calls
_WAITING_FACTOR = 4  # time by the clock counts for less than CPU time, so a busy laptop fails nobody
_EMULATING_FACTOR = 20  # so does vtlib's own work for the call, so a slow laptop fails nobody
_PRINTED_CHARACTERS, _PRINTED_LINES = 600, 10


class MisbehavedError(Exception):
    """The learner's code raised, exited or did not end. `place` is its line, if one of its own is at fault."""

    def __init__(self, words: str, error: BaseException | None) -> None:
        what = traceback.format_exception_only(error)[-1].strip()
        what = what.removeprefix(f"{type(error).__module__}.")
        self.place = _place(error) if error else None
        self.said = Message(
            words,
            who=Message("Your answer"),
            what=what,
            place=self.place or "",
            advice=advice_for(error) or "",
        )
        super().__init__(self.said)

    def about(self, who: Message) -> Message:
        return Message(self.said.code, **{**self.said.arguments, "who": who})


class TooSlowError(MisbehavedError):
    pass


class _Stop(KeyboardInterrupt):
    """Thrown into a call that must end. `except Exception` does not catch it, and C++ notes its line on it."""


class _StopAgain(_Stop):
    """For code that has swallowed a `_Stop` with a bare `except:`. The handler's first line raises anew."""

    def __init__(self) -> None:  # Python calls this on the worker's thread, as the exception is caught
        def refuse(frame: object, event: str, argument: object) -> None:
            if event == "line":
                raise _Stop

        sys.settrace(lambda *_: None)
        for frame, _ in traceback.walk_stack(sys._getframe()):
            if is_learners(frame):
                frame.f_trace = refuse


class _Printed(io.StringIO):
    """Keeps the start of what is printed, so that an endless loop cannot flood the notebook."""

    def write(self, text: str) -> int:
        super().write(text[: _PRINTED_CHARACTERS - self.tell()])
        return len(text)


class _Stopwatch:
    """The time that one call is charged."""

    def __init__(self) -> None:
        self._lap = 0.0, time.process_time(), time.monotonic()  # one value, since two threads use it

    def read(self) -> float:
        charged, cpu, clock = self._lap
        return charged + max(time.process_time() - cpu, (time.monotonic() - clock) / _WAITING_FACTOR)

    def discount_lap(self) -> None:
        charged = self._lap[0]
        charged += (self.read() - charged) / _EMULATING_FACTOR
        self._lap = charged, time.process_time(), time.monotonic()


class Guard:
    """Runs each call on a thread of its own, which can be left behind; signals would not work on Windows."""

    def __init__(self, seconds: float, namespace: dict[str, Any] | None = None) -> None:
        self.printed = ""  # by the latest call
        self._seconds = seconds
        self._seconds_left = seconds * _CALLS_IN_A_CHECK
        self._namespace = {} if namespace is None else namespace

    def call(self, function: Callable[[], T]) -> T:
        results: list[T] = []
        errors: list[BaseException] = []
        done, stopwatch = threading.Event(), _Stopwatch()

        def work() -> None:
            try:
                on_progress.set(stopwatch.discount_lap)
                results.append(function())
            except BaseException as error:
                errors.append(error)
            done.set()

        worker = threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True)
        interrupted = False
        with self._shelter(), collector_paused():  # to scan a whole notebook's objects can take a second
            try:
                worker.start()
                in_time = self._wait(done, stopwatch)
            except KeyboardInterrupt:
                interrupted = True
            finally:
                interrupted |= _stop(worker, done)
        error = errors[0] if errors else None
        if interrupted:
            raise _interrupt_at(error)
        if not in_time:
            raise TooSlowError(
                N_("{who} did not finish in time, and was stopped. Does a loop never end?\n{place}"),
                error,
            )
        if results:
            return results[0]
        words = N_("{who} raised {what}\n{place}\n{advice}")
        if isinstance(error, SystemExit):
            words = N_("{who} tried to exit Python. Use `return` instead.\n{place}")
        raise MisbehavedError(words, error) from error

    def _wait(self, done: threading.Event, stopwatch: _Stopwatch) -> bool:
        """Not by `join`: before Python 3.13, an interrupt there marks a running thread as ended."""
        limit = min(self._seconds, self._seconds_left)
        while True:
            ended = done.wait(0.05)
            spent = stopwatch.read()
            if ended or spent > limit:
                self._seconds_left -= spent
                return ended and self._seconds_left > 0

    @contextmanager
    def _shelter(self) -> Iterator[None]:
        printed = _Printed()
        swaps: list[tuple[dict[str, Any], str, object]] = [
            (vars(sys), "stdout", printed),
            (vars(sys), "stderr", _Printed()),
            (vars(os), "_exit", _exit),
            (vars(builtins), "input", _input),
        ]
        for space in (vars(builtins), self._namespace):  # a notebook's own exit() shuts its kernel down
            swaps += [(space, name, _exit) for name in ("exit", "quit") if name in space]
        saved = [(space, name, space[name]) for space, name, _ in swaps]
        try:
            for space, name, value in swaps:
                space[name] = value
            yield
        finally:
            for space, name, value in saved:
                space[name] = value
            self.printed = "\n".join(printed.getvalue().splitlines()[:_PRINTED_LINES])


def namespace_of(answer: object) -> dict[str, Any]:
    """The globals of a function, of a kernel, or of the first of a tuple of them."""
    first = answer[0] if isinstance(answer, tuple | list) and answer else answer
    function = inspect.unwrap(first) if callable(first) else None
    return function.__globals__ if inspect.isfunction(function) else {}


def _exit(*_: object, **__: object) -> NoReturn:
    raise SystemExit


def _input(*_: object) -> NoReturn:
    raise EOFError(Message("an answer takes its input from its arguments, not from input()"))


def _stop(worker: threading.Thread, done: threading.Event) -> bool:
    """Returns whether the learner pressed Stop meanwhile. That must not leave the worker running."""
    interrupted = False
    for kind in [_Stop] * 3 + [_StopAgain] * 12:
        try:
            if done.is_set():
                worker.join()
                break
            if worker.ident is None or worker not in threading.enumerate():
                break
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(worker.ident), ctypes.py_object(kind))
            done.wait(0.02)
        except KeyboardInterrupt:
            interrupted = True
    return interrupted


def _interrupt_at(stopped: BaseException | None) -> KeyboardInterrupt:
    """An interrupt reaches only the thread that waits. This one tells where the worker was."""
    interrupt = KeyboardInterrupt()
    for note in getattr(stopped, "__notes__", []):
        interrupt.add_note(note)
    return interrupt.with_traceback(stopped.__traceback__ if stopped else None)


def _place(error: BaseException) -> Message | None:
    """The innermost line of the learner's own code."""
    if not (frames := learners_frames(error)):
        return None
    frame = frames[-1]
    words = N_("at line {line}, in {function}: {code}" if frame.line else "at line {line}, in {function}")
    return Message(words, line=frame.lineno, function=frame.name, code=frame.line)
