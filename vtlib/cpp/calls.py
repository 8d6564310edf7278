"""Makes a call that C++ has sent on `vtlib.asc`, with its arguments decoded."""

import dataclasses
import operator
import struct
from collections.abc import Callable
from functools import cache
from typing import Any, NoReturn

from vtlib import asc
from vtlib.asc.lacking import NotEmulatedError
from vtlib.asc.scalars import Scalar
from vtlib.cpp.errors import CrashError
from vtlib.cpp.sites import Site
from vtlib.emulator.memory import Declaration
from vtlib.messages import Message
from vtlib.messages.cpp import Building, Running
from vtlib.messages.spelling import in_cpp, in_python

Locate = Callable[[int], tuple[Declaration, int] | None]

_POSITIONS = (
    "GM",
    "A1",
    "A2",
    "B1",
    "B2",
    "C1",
    "C2",
    "CO1",
    "CO2",
    "VECIN",
    "VECOUT",
    "VECCALC",
)  # as in C++


class Calls:
    """One core's calls, and the objects that they have made."""

    def __init__(self, locate: Locate) -> None:
        self._locate = locate
        self.site = Site()
        self._objects: list[Any] = [None]  # by handle
        self._made: list[tuple[Site, int]] = [(self.site, 0)]
        self._sent: list[Any] = []
        self._arguments: list[Any] = []
        self._unwritten: Any = None  # the latest number that was read from unwritten bytes

    def keep(self, result: Any) -> None:
        """Give the latest call's result the next handle."""
        self._objects.append(result)
        self._made.append((self.site, self.site.visits))

    def make(self, site: Site, sent: list[Any]) -> Any:
        self.site, self._sent = site, sent
        site.visits += 1
        self._arguments = arguments = []
        keywords: dict[str, Any] = {}
        try:
            for it in sent:
                kind = type(it)
                if kind is list:
                    arguments.append(self._object(it))
                elif kind is str:
                    arguments.append(_named(it))
                elif kind is not dict:
                    arguments.append(it if self._unwritten is None else self._traced(it))
                elif it[""] == "keyword":
                    keywords |= self._fields(it)
                elif it[""] != "address":
                    arguments.append(_struct(it[""], self._fields(it)))
                elif place := self._locate(it["pointer"]):
                    arguments.append(_address(*place, _named(it["dtype"])))
                else:  # harmless until it is used, as with an optional input
                    self._objects[sent[0][0]] = None
                    return None
            if site.python[0] == ".":
                return getattr(arguments[0], site.python[1:])(*arguments[1:], **keywords)
            return _named(site.python)(*arguments, **keywords)
        except (AttributeError, TypeError, ValueError) as error:
            self._refuse(site, error)

    def variable(self, holds: Callable[[object], bool], in_parameters: bool) -> str:
        for position, (sent, argument) in enumerate(zip(self._sent, self._arguments, strict=False)):
            if type(sent) is list and holds(argument):
                site, visit = self._made[sent[0]]
                made = site.written(visit)
                is_whole = in_parameters or not any(sent[1:2])
                return (is_whole and (made.result or made.owner)) or self._name_at(position)
        return ""

    def _name_at(self, position: int) -> str:
        call = self.site.written(self.site.visits)
        texts = (call.owner, *call.arguments) if self.site.python[0] == "." else call.arguments
        return "".join(texts[position : position + 1])

    def _object(self, sent: list[Any]) -> Any:
        whole = self._objects[sent[0]]
        if whole is None:
            name = self._name_at(len(self._arguments)) or "a tensor"
            why = Running.NOT_IN_GM if sent[0] else Running.NO_BUFFER
            raise CrashError(why(here=self.site.source.worded(cpp=True), name=name))
        if len(sent) == 1:
            return whole
        dtype = _named(sent[2])
        if not sent[1] and dtype is whole.dtype:
            return whole
        return whole._view(whole._buffer, dtype, whole._start + sent[1])

    def _fields(self, sent: dict[str, Any]) -> dict[str, Any]:
        return {name: _named(it) if type(it) is str else it for name, it in sent.items() if name}

    def answer(self, result: Any) -> bytes:
        if isinstance(result, Scalar) and result.origin:
            self._unwritten = result
        if isinstance(result, asc.TPosition):
            result = _POSITIONS.index(result.name)
        whole = int(result) if isinstance(result, int) else 0
        return struct.pack("Qd", whole % 2**64, 0 if result is None else result)

    def _traced(self, number: Any) -> Any:
        """C++ cannot say where a number came from. Unwritten floats are NaN, though, and arithmetic keeps them so."""
        last = None if self._unwritten is None else float(self._unwritten)
        is_nan = number != number and last != last
        return self._unwritten if is_nan or (number and number == last) else number

    def _refuse(self, site: Site, error: Exception) -> NoReturn:
        if isinstance(error, NotEmulatedError | ValueError):
            why = error.args[0].worded(cpp=True) if isinstance(error.args[0], Message) else str(error)
            why = in_cpp(why).replace("language.md", "cpp.md")  # its arguments are names of Python's too
            raise type(error)(located(site, why)) from None
        raise NotEmulatedError(Running.FORM(here=site.source.worded(cpp=True), name=site.cpp)) from error


def located(site: Site, why: object) -> Message:
    return Running.REFUSED(here=site.source.worded(cpp=True), why=why)


@cache
def _named(path: str) -> Any:
    return operator.attrgetter(path)(asc)


def _address(array: Declaration, start: int, dtype: Any) -> asc.GlobalAddress:
    address = asc.GlobalAddress(array, start)
    address.dtype = dtype
    return address


def _struct(name: str, fields: dict[str, Any]) -> Any:
    """A field that Python's struct lacks is refused only if it is set."""
    if name == "list":
        return list(fields.values())
    kind, known = _named(name), _field_names(name)
    given = {in_python(key): it for key, it in fields.items()}
    if unknown := [key for key, it in fields.items() if it and in_python(key) not in known]:
        raise NotEmulatedError(Building.LACKS(name=f"{name}::{unknown[0]}"))
    return kind(**{key: it for key, it in given.items() if key in known})


@cache
def _field_names(name: str) -> frozenset[str]:
    return frozenset(it.name for it in dataclasses.fields(_named(name)))
