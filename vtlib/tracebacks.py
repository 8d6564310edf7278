"""In a notebook, a message of ours comes under the learner's own lines, not under the library's frames."""

import dis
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
        ipython.set_custom_exc((Exception,), _show)


def is_deliberate(error: BaseException) -> bool:
    """Whether a `raise` made it, and not an accident."""
    last = _last(error)
    return last.tb_frame.f_code.co_code[last.tb_lasti] == dis.opmap["RAISE_VARARGS"]


def learners_frames(error: BaseException) -> list[traceback.FrameSummary]:
    frames = (it for it in traceback.walk_tb(error.__traceback__) if _is_learners(it[0]))
    return list(traceback.StackSummary.extract(frames))


def file_name(file: str) -> str:
    """A cell's number, as `In[3]`, or a file's name without its folder."""
    cell = (ipython := shell()) and ipython.compile.format_code_name(file)
    return str(cell[1]) if cell else Path(file).name


def _last(error: BaseException) -> TracebackType:
    step = error.__traceback__
    assert step
    while step.tb_next:
        step = step.tb_next
    return step


def _is_ours(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).partition(".")[0] in _PACKAGES


def _is_learners(frame: FrameType) -> bool:
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    return package not in (*_PACKAGES, "IPython", "numpy", *sys.stdlib_module_names)


def _show(ipython: Any, kind: type, error: Exception, steps: TracebackType, tb_offset: object = None) -> None:
    last = _last(error).tb_frame
    through_ours = any(_is_ours(frame) for frame, _ in traceback.walk_tb(steps))
    explains_itself = _is_learners(last) or (_is_ours(last) and is_deliberate(error))
    if through_ours and explains_itself and not hasattr(error, "_render_traceback_"):
        vars(error)["_render_traceback_"] = lambda: _brief(vars(error).pop("_render_traceback_") and error)
    ipython.showtraceback(running_compiled_code=True)


def _brief(error: BaseException) -> list[str]:
    places = [
        tr("{file}, line {line}:", file=file_name(it.filename), line=it.lineno) + f"  {it.line}"
        for it in learners_frames(error)[-_MOST_FRAMES:]
    ]
    notes = getattr(error, "__notes__", [])
    return [*places, f"\x1b[31m{type(error).__name__}\x1b[0m: {error}", *notes]
