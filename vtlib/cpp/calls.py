"""Makes a call that C++ has sent on `vtlib.asc`, with its arguments decoded."""

import struct
from collections.abc import Callable
from enum import Enum
from functools import cache, reduce
from typing import Any, NamedTuple

from vtlib import asc
from vtlib.asc.enums import Enumeration
from vtlib.asc.lacking import NotEmulatedError
from vtlib.asc.scalars import Scalar
from vtlib.cpp.errors import CrashError
from vtlib.cpp.sites import Site
from vtlib.cpp.spelling import CPP, structs
from vtlib.emulator import Declaration
from vtlib.messages import Message, tr

Locate = Callable[[int], tuple[Declaration, int] | None]


class _Made(NamedTuple):
    """What a handle stands for. A tensor whose address is in no array is None."""

    value: Any
    site: Site
    visit: int


class Calls:
    """One core's calls, and the objects that they have made."""

    def __init__(self, locate: Locate) -> None:
        self._locate = locate
        self.site = Site()
        self._made = [_Made(None, self.site, 0)]  # by handle
        self._sent: list[Any] = []
        self._arguments: list[Any] = []
        self._unwritten: Any = None  # the latest number that was read from unwritten bytes

    def keep(self, result: Any) -> None:
        """Give the latest call's result the next handle."""
        self._made.append(_Made(result, self.site, self.site.visits))

    def make(self, site: Site, sent: list[Any]) -> Any:
        self.site = site
        site.visits += 1
        self._sent = sent
        self._arguments = arguments = []
        keywords: dict[str, Any] = {}
        try:
            for value in sent:
                if type(value) is list:
                    arguments.append(self._object(*value))
                elif type(value) is str:
                    arguments.append(named(value))
                elif type(value) is not dict:
                    arguments.append(value if self._unwritten is None else self._traced(value))
                elif value[""] == "keyword":
                    keywords |= self._fields(value)
                elif value[""] != "address":
                    arguments.append(self._value(value))
                elif place := self._locate(value["pointer"]):
                    arguments.append(asc.GlobalAddress(*place, named(value["dtype"])))
                else:  # harmless until it is used, as with an optional input
                    (handle,) = sent[0]
                    self._made[handle] = self._made[handle]._replace(value=None)
                    return None
            if site.python[0] == ".":
                return getattr(arguments[0], site.python[1:])(*arguments[1:], **keywords)
            return named(site.python)(*arguments, **keywords)
        except (AttributeError, TypeError, ValueError) as error:
            raise self._at_its_line(error) from None

    def answer(self, result: Any) -> bytes:
        if isinstance(result, Scalar) and result.origin:
            self._unwritten = result
        number = result.value if isinstance(result, Enum) else 0 if result is None else result
        return struct.pack("Qd", int(number) % 2**64 if isinstance(number, int) else 0, number)

    def variable(self, holds: Callable[[object], bool], in_parameters: bool) -> str:
        for position, (sent, argument) in enumerate(zip(self._sent, self._arguments, strict=False)):
            if type(sent) is list and holds(argument):
                made = self._made[sent[0]]
                written = made.site.written(made.visit)
                is_whole = in_parameters or not any(sent[1:2])
                return (is_whole and (written.result or written.owner)) or self._name_at(position)
        return ""

    def _value(self, sent: Any) -> Any:
        if type(sent) is str:
            return named(sent)
        if type(sent) is list:
            return self._object(*sent)
        if type(sent) is not dict:
            return sent
        fields = self._fields(sent)
        return list(fields.values()) if sent[""] == "list" else named(sent[""])(**fields)

    def _fields(self, sent: dict[str, Any]) -> dict[str, Any]:
        return {name: self._value(value) for name, value in sent.items() if name}

    def _name_at(self, position: int) -> str:
        call = self.site.written(self.site.visits)
        texts = (call.owner, *call.arguments) if self.site.python[0] == "." else call.arguments
        return "".join(texts[position : position + 1])

    def _object(self, handle: int, offset_bytes: int = 0, dtype: str = "") -> Any:
        whole = self._made[handle].value
        if whole is None:
            raise CrashError(
                tr(
                    "{here}: {name} points to no array in GM. Its address is null, or the host's and not from aclrtMalloc, or its offset is wild."  # noqa: E501
                    if handle
                    else "{here}: {name} is used before it has a buffer. Call SetGlobalBuffer, AllocTensor or "
                    "Get first.",
                    here=self.site.source,
                    name=self._name_at(len(self._arguments)) or tr("a tensor"),
                )
            )
        if dtype and (offset_bytes or dtype != whole.dtype):
            return whole.of(whole.buffer, named(dtype), whole.start + offset_bytes)
        return whole

    def _traced(self, number: Any) -> Any:
        """C++ cannot say where a number came from. Unwritten floats are NaN, though, and arithmetic keeps them so."""
        last = float(self._unwritten)
        are_nan = number != number and last != last
        is_same = type(number) is not bool and number and number == last
        return self._unwritten if are_nan or is_same else number

    def _at_its_line(self, error: Exception) -> Exception:
        said = error.args[0]
        if isinstance(said, Message) or isinstance(error, ValueError):
            why = said.worded(CPP) if isinstance(said, Message) else said
            return type(error)(tr("{here}: {why}", here=self.site.source, why=why))
        words = tr(
            "{here}: {name} is not emulated in this form. course/reference/cpp.md lists what is.",
            here=self.site.source,
            name=self.site.cpp,
        )
        return NotEmulatedError(words)


@cache
def named(path: str) -> Any:
    first, *others = path.split(".")
    kinds = {kind.__name__: kind for kind in (*structs(), *Enumeration.__subclasses__())}
    return reduce(getattr, others, kinds.get(first) or getattr(asc, first))
