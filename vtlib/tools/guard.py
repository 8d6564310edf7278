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
from pathlib import Path
from typing import Any, NoReturn, TypeVar

T = TypeVar("T")
_LIBRARY = Path(__file__).resolve().parents[1]
_CALLS_IN_A_CHECK = 5  # a whole check may take as long as this many slow calls
_WAITING_FACTOR = 4  # time by the clock counts for less than CPU time, so a busy laptop fails nobody
_PRINTED_CHARACTERS, _PRINTED_LINES = 600, 10


class MisbehavedError(Exception):
    """The learner's code raised, exited or did not end. The text goes on from "Your answer"."""


class TooSlowError(MisbehavedError):
    pass


class _Stop(BaseException):
    """Thrown into a call that has run out of time. `except Exception` does not catch it."""


class _StopAgain(_Stop):
    """For code that has swallowed a `_Stop` with a bare `except:`. The handler's first line raises anew."""

    def __init__(self) -> None:  # Python calls this on the worker's thread, as the exception is caught
        def refuse(frame: object, event: str, argument: object) -> None:
            if event == "line":
                raise _Stop

        sys.settrace(lambda *_: None)
        for frame, _ in traceback.walk_stack(sys._getframe()):
            if _is_learners(frame.f_code.co_filename):
                frame.f_trace = refuse


class _Printed(io.StringIO):
    """Keeps the start of what is printed, so that an endless loop cannot flood the notebook."""

    def write(self, text: str) -> int:
        super().write(text[: _PRINTED_CHARACTERS - self.tell()])
        return len(text)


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

        def work() -> None:
            try:
                results.append(function())
            except BaseException as error:
                errors.append(error)

        worker = threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True)
        with self._shelter():
            try:
                worker.start()
                in_time = self._wait(worker)
            finally:
                _stop(worker)
        if not in_time:
            where = _place(errors[0]) if errors else ""
            raise TooSlowError(f"did not finish in time, and was stopped. Does a loop never end?{where}")
        if results:
            return results[0]
        if isinstance(errors[0], SystemExit):
            raise MisbehavedError(f"tried to exit Python. Use `return` instead.{_place(errors[0])}")
        what = traceback.format_exception_only(errors[0])[-1].strip()
        raise MisbehavedError(f"raised {what}{_place(errors[0])}") from errors[0]

    def _wait(self, worker: threading.Thread) -> bool:
        limit = min(self._seconds, self._seconds_left)
        cpu_start, clock_start = time.process_time(), time.monotonic()
        while True:
            worker.join(0.05)
            spent = max(time.process_time() - cpu_start, (time.monotonic() - clock_start) / _WAITING_FACTOR)
            if not worker.is_alive() or spent > limit:
                self._seconds_left -= spent
                return not worker.is_alive() and self._seconds_left > 0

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
    raise EOFError("an answer takes its input from its arguments, not from input()")


def _stop(worker: threading.Thread) -> None:
    for kind in [_Stop] * 3 + [_StopAgain] * 12:
        if worker.ident is None or not worker.is_alive():
            return
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(worker.ident), ctypes.py_object(kind))
        worker.join(0.02)


def _is_learners(filename: str) -> bool:
    path = Path(filename)
    in_python = path.is_relative_to(Path(os.__file__).parent) or "site-packages" in path.parts
    return not in_python and not path.is_relative_to(_LIBRARY)


def _place(error: BaseException) -> str:
    """The innermost line of the learner's own code."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if _is_learners(frame.filename):
            return f"\nat line {frame.lineno}, in {frame.name}" + (f": {frame.line}" if frame.line else "")
    return ""
