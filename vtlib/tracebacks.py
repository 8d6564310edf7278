"""In a notebook, a message of ours comes under the learner's own lines, not under the library's frames."""

import dis
import re
import sys
import traceback
from pathlib import Path
from types import FrameType, TracebackType
from typing import Any

from vtlib.messages import tr

_PACKAGES = ("vtlib", "vtcourse")
_MOST_FRAMES = 4


def shell() -> Any:
    """The IPython that is running, or None. A script need not wait for IPython to load."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def shorten_tracebacks() -> None:
    """`%tb` still shows the whole. Anyone else's handler is left in place."""
    if (ipython := shell()) and not ipython.custom_exceptions:
        ipython.set_custom_exc((Exception, KeyboardInterrupt), _show)


def is_deliberate(error: BaseException) -> bool:
    """Whether a `raise` made it, and not an accident."""
    last = _last(error)
    return last.tb_frame.f_code.co_code[last.tb_lasti] == dis.opmap["RAISE_VARARGS"]


def learners_frames(error: BaseException) -> list[traceback.FrameSummary]:
    frames = ((frame, line) for frame, line in traceback.walk_tb(error.__traceback__) if is_learners(frame))
    return list(traceback.StackSummary.extract(frames))


def file_name(file: str) -> str:
    """A cell's number, as `In[3]`, or a file's name without its folder."""
    cell = (ipython := shell()) and ipython.compile.format_code_name(file)
    return str(cell[1]) if cell else Path(file).name


def is_learners(frame: FrameType) -> bool:
    """Neither ours, nor Python's own, nor an installed package's."""
    is_installed = "-packages" in frame.f_code.co_filename
    return not is_installed and _package(frame) not in (*_PACKAGES, *sys.stdlib_module_names)


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _last(error: BaseException) -> TracebackType:
    step = error.__traceback__
    assert step
    while step.tb_next:
        step = step.tb_next
    return step


def _show(ipython: Any, kind: type, error: BaseException, steps: TracebackType, **_: object) -> None:
    packages = [_package(frame) for frame, _ in traceback.walk_tb(steps)]
    explains_itself = (
        kind is KeyboardInterrupt
        or is_learners(_last(error).tb_frame)
        or (packages[-1] in _PACKAGES and is_deliberate(error))
    )
    if explains_itself and {*packages} & {*_PACKAGES} and not hasattr(error, "_render_traceback_"):
        vars(error)["_render_traceback_"] = lambda: _brief(error)
    if isinstance(error, SyntaxError) and re.search("[，。；：（）【】“”‘’]", error.msg):
        error.add_note(
            tr("That is a full-width mark. Switch your input method to English, and type it again.")
        )
    ipython.showtraceback(running_compiled_code=bool(learners_frames(error)))


def _brief(error: BaseException) -> list[str]:
    del vars(error)["_render_traceback_"]  # only once, so that `%tb` shows the whole
    places = [
        tr("{file}, line {line}:", file=file_name(frame.filename), line=frame.lineno) + f"  {frame.line}"
        for frame in learners_frames(error)[-_MOST_FRAMES:]
    ]
    said = str(error)
    if isinstance(error, KeyboardInterrupt):
        said = tr("you stopped it at this line.")
        places = places[-1:]
    return [*places, f"\x1b[31m{type(error).__name__}\x1b[0m: {said}", *getattr(error, "__notes__", [])]
