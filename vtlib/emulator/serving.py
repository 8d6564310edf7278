"""The call that a kernel is making now: its core, and how to say what is wrong with it."""

from collections.abc import Callable, Hashable
from contextvars import ContextVar
from typing import Any, NoReturn, TypeVar

from vtlib.hardware import PerChip
from vtlib.messages import Message, Name

from .core import Core, Halt
from .findings import Evidence, is_waived

T = TypeVar("T")

running_core: ContextVar[Any] = ContextVar("running_core", default=None)
this_core: Callable[[], Core] = running_core.get


def on_this_chip(fact: PerChip[T]) -> T:
    return fact.on(this_core().chip)


def complain(kind: str, code: str, /, cause: Hashable = None, **arguments: Any) -> None:
    """Report a mistake, naming `{call}`, its line `{here}` and the `{chip}`.

    It may have a `region` and a `severity`. Mistakes with one `cause` are said once.
    Without it, so are those of one line and one operand.
    """
    core = this_core()
    said = Message(
        code, **{"here": core.source, "call": Name(core.call), "chip": core.chip.name, **arguments}
    )
    key = (
        (cause, is_waived(kind, [core.source])) if cause else (core.source.place, code, arguments.get("name"))
    )
    evidence = Evidence(
        said,
        region=arguments.get("region"),
        severity=arguments.get("severity"),
        upcoming=len(core.trace.program),
    )
    core.report.add(kind, key, core.trace, evidence)


def fault(kind: str, code: str, /, **arguments: Any) -> NoReturn:
    """Report a mistake after which the chip would not go on."""
    complain(kind, code, **arguments)
    raise Halt
