"""The Python front end: lines and variables, read from the interpreter's frames."""

import dis
import sys
from collections.abc import Callable, Hashable, Iterator
from types import CodeType, FrameType

from vtlib.emulator import Source, this_core
from vtlib.messages import tr

from .calls import CALLS

_OURS = ("vtlib.", "vtcourse.")


class PythonFrames:
    def __init__(self, kernel: Callable[..., object]) -> None:
        self._kernel = kernel.__code__
        self._is_ours = str(kernel.__module__).startswith(_OURS)
        self._sources: dict[Hashable, Source] = {}
        self._codes: list[CodeType] = []  # hashing code is slow, so a key has its id, and this keeps it alive

    def here(self) -> Source:
        called_from = frame = sys._getframe(2)  # past the function that the learner called
        stack: Hashable = frame.f_lasti
        while frame.f_code is not self._kernel and (caller := frame.f_back):
            stack = (stack, id(frame.f_code), caller.f_lasti)
            frame = caller
        source = self._sources.get(stack)
        if source is None:
            _refuse_assignment(called_from)
            source = self._sources[stack] = self._source(called_from)
        return source

    def variable(self, holds: Callable[[object], bool], in_parameters: bool = True) -> str:
        """Looked for from the kernel's frame down to the running helper's."""
        frames = [sys._getframe(1)]
        while frames[-1].f_code is not self._kernel and frames[-1].f_back:
            frames.append(frames[-1].f_back)
        for frame in reversed(frames):
            if not _module(frame).startswith(("vtlib.asc", "vtlib.emulator")):
                for name, value in _variables(frame, in_parameters):
                    if holds(value):
                        return name
        return ""

    def _source(self, frame: FrameType) -> Source:
        code = frame.f_code
        self._codes.append(code)
        if code is self._kernel or not frame.f_back:
            return Source(code.co_filename, frame.f_lineno)
        caller = self._source(frame.f_back)
        module = _module(frame)
        if module.startswith("vtlib.asc") or (module.startswith(_OURS) and not self._is_ours):
            return caller  # a helper of ours is no place for the learner to look
        if code.co_name.startswith("<"):  # a comprehension or a lambda
            return caller._replace(file=code.co_filename, line=frame.f_lineno)
        return Source(code.co_filename, frame.f_lineno, code.co_name, None if _is_wrapped(frame) else caller)


def _refuse_assignment(frame: FrameType) -> None:
    """`x = asc.exp(x, x, n)` would lose the tensor, and fail at some later line."""
    following = next(filter(None, frame.f_code.co_code[frame.f_lasti + 2 :: 2]))  # past the inline caches
    call = CALLS.get(this_core().call)
    if dis.opname[following].startswith("STORE") and call and call.dtypes and call.forms[0].returns is None:
        raise TypeError(
            tr(
                "asc.{call} returns nothing: it writes into the tensor that it is given first. Take the "
                "assignment away",
                call=call.name,
            )
        )


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", ""))


def _is_wrapped(frame: FrameType) -> bool:
    """Whether a wrapper from another module calls this function. Such a call is not the learner's."""
    back = frame.f_back
    assert back
    wrapped = (getattr(back.f_locals.get(name), "__code__", None) for name in back.f_code.co_freevars)
    return _module(back) != _module(frame) and any(code is frame.f_code for code in wrapped)


def _variables(frame: FrameType, in_parameters: bool) -> Iterator[tuple[str, object]]:
    skipped = () if in_parameters else frame.f_code.co_varnames[: frame.f_code.co_argcount]
    for name, value in frame.f_locals.items():
        if name == "self":
            yield from ((f"self.{key}", member) for key, member in getattr(value, "__dict__", {}).items())
        elif name not in skipped:
            yield name, value
            if type(value) in (list, tuple, dict) and len(value) <= 64:
                members = value.items() if isinstance(value, dict) else enumerate(value)
                yield from ((f"{name}[{key!r}]", member) for key, member in members)
