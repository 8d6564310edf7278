"""What every call in a kernel starts with: its core, and plain errors for wrong arguments."""

import operator
from typing import Any, TypeVar

from vtlib.emulator.core import Core
from vtlib.emulator.launch import running_core
from vtlib.messages import Message
from vtlib.messages.findings import Unsupported
from vtlib.messages.message import FieldName, Name
from vtlib.messages.refusals import Calling, Launching

T = TypeVar("T")


def enter(call: str) -> Core:
    """The running core, pointed at the learner's line. Call it directly from the function that they call."""
    core = running_core.get()
    if core is None:
        raise RuntimeError(Launching.OUTSIDE_KERNEL(call=call))
    core.source = core.front.here()
    return core


def state(core: Core, kind: type[T]) -> T:
    """The core's own instance of a class that holds some of its modes or registers."""
    if kind not in core.state:
        core.state[kind] = kind()
    return core.state[kind]  # type: ignore[no-any-return]


def integer(name: str, value: Any, owner: str = "") -> int:
    try:
        return operator.index(value)
    except TypeError:
        words = Calling.NOT_WHOLE if isinstance(value, float) else Calling.NOT_AN_INT
        raise TypeError(words(name=part(owner, name), given=describe(value))) from None


def in_range(core: Core, owner: str, name: str, value: Any, limits: int | tuple[int, int]) -> int:
    """A field of an instruction, which has only so many bits. One limit is the most, from 0."""
    number, (least, most) = integer(name, value, owner), limits if isinstance(limits, tuple) else (0, limits)
    if not least <= number <= most:
        core.fault(
            Unsupported.RANGE(owner=Name(owner), name=FieldName(name), value=number, least=least, most=most)
        )
    return number


def expect(name: str, value: object, kind: type[T], signature: str = "", owner: str = "") -> T:
    if not isinstance(value, kind):
        words = Calling.NOT_A_KIND_IN if signature else Calling.NOT_A_KIND
        raise TypeError(
            words(name=part(owner, name), kind=kind.__name__, given=describe(value), signature=signature)
        )
    return value


def part(owner: str, name: str) -> Message | str:
    return Calling.PART(owner=Name(owner), name=name) if owner else name


def describe(value: object) -> Message:
    kind = next((it for it in (bool, int, float, str) if isinstance(value, it)), None)
    return (
        Calling.VALUE(kind=kind.__name__, value=value) if kind else Calling.THING(kind=type(value).__name__)
    )
