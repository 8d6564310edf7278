"""Makes each call that a core's process sends on `vtlib.asc`. It knows no call by name but its own few."""

import dataclasses
import operator
import socket
import struct
import sys
from collections import Counter
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import cache
from typing import Any, NoReturn

from vtlib import asc
from vtlib.asc.calls import enter
from vtlib.asc.kernel import MOST_BLOCKS
from vtlib.asc.lacking import NotEmulatedError
from vtlib.asc.scalars import Scalar
from vtlib.cpp import process
from vtlib.cpp.errors import CrashError
from vtlib.cpp.names import Written, calls_at, variable_in
from vtlib.cpp.process import Channel
from vtlib.emulator.arrays import GlobalMemory
from vtlib.emulator.launch import InstructionLimitError, Launch, Settings
from vtlib.emulator.memory import Declaration
from vtlib.emulator.run import Run
from vtlib.emulator.source import Source
from vtlib.messages import Message
from vtlib.messages.cpp import Building, Running
from vtlib.messages.spelling import in_cpp, in_python

FileOf = Callable[[str], str | None]  # the learner's file, for the compiler's label of it

_ASKS = -1  # in place of a handle for the result
_REACH_BYTES = 1 << 36  # half the distance between two arrays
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
# A core runs until it waits for a flag. So one that only cleans a cached line and reads it would never end.
_MOST_POLLS, _POLLING_CALLS = 5000, {".get_value", "!wait", "pipe_barrier", "data_sync_barrier"}
_serving: ContextVar["_CoreRelay"] = ContextVar("serving")


class Site:
    """One call in the learner's code."""

    __slots__ = ("cpp", "python", "source", "visits")

    def __init__(self, spelled: list[Any], file_of: FileOf, kernel: str = "") -> None:
        self.python, cpp, label, line, function = spelled
        self.cpp, helper = cpp.partition("<")[0], function.partition("<")[0]
        self.source = Source(file_of(label) or label, line, "" if helper == kernel else helper)
        self.visits = 0

    def written(self, visit: int) -> Written:
        """Calls of one name on one line share a site, and take turns."""
        calls = calls_at(self.source, self.cpp)
        return calls[(visit - 1) % len(calls)] if calls else Written("", "", [])


def site_of(message: list[Any], sites: list[Site], file_of: FileOf, kernel: str = "") -> Site:
    if type(message[0]) is int:
        return sites[message[0]]
    sites.append(Site(message[0], file_of, kernel))
    return sites[-1]


def crash(
    who: object, site: Site, why: str, detail: str = "", latest: Source | None = None, **more: int
) -> CrashError:
    if site.source.line:
        where = Running.AT(here=site.source.worded(cpp=True))
    else:
        where = Running.AFTER(here=latest.worded(cpp=True)) if latest else Running.AT_START()
    return CrashError(Running[why](who=who, where=where, detail=detail, seconds=process.IDLE_SECONDS, **more))


class Relay:
    """One launch. It is also the engine's front end."""

    cpp = True

    def __init__(
        self, name: str, host: Channel, file_of: FileOf, addresses: Mapping[str, int], gm: GlobalMemory
    ) -> None:
        self.name, self.host, self.file_of, self._gm = name, host, file_of, gm
        self._arrays = [(addresses[name], array) for name, array in gm.declarations.items()]
        self.calls_left = self.most_calls = 0

    def run(self, settings: Settings) -> Run:
        if not 1 <= settings.cores <= MOST_BLOCKS:
            raise CrashError(Running.NO_BLOCKS(name=self.name, blocks=settings.cores, most=MOST_BLOCKS))
        self.calls_left = self.most_calls = 4 * settings.instruction_limit + 1000  # some calls issue nothing
        return Launch(self.name, self, self._gm, settings).run(lambda: _CoreRelay(self).run())

    def dismiss_host(self) -> None:
        """Let the host go on from the launch: no socket comes with this, so there are no more cores."""
        self.host.send(bytes(48))

    def here(self) -> Source:
        return _serving.get().site.source

    def variable(self, holds: Callable[[object], bool], in_parameters: bool = True) -> str:
        return _serving.get().variable(holds, in_parameters)

    def locate(self, pointer: int) -> tuple[Declaration, int] | None:
        """The array that a pointer is in or is nearest to, and the byte of its memory."""
        found = min(
            self._arrays, key=lambda it: abs(pointer - it[0] - (it[1].stop - it[1].start) // 2), default=None
        )
        if found is None or abs(pointer - found[0]) > _REACH_BYTES:
            return None
        return found[1], found[1].start + pointer - found[0]


class _CoreRelay:
    def __init__(self, relay: Relay) -> None:
        self._relay = relay
        self.site = Site(["", "", "", 0, ""], relay.file_of)
        self._objects: list[Any] = [None]  # by handle
        self._made: list[tuple[Site, int]] = [(self.site, 0)]
        self._sent: list[Any] = []
        self._arguments: list[Any] = []
        self._unwritten: Any = None  # the latest number that was read from unwritten bytes

    def run(self) -> None:
        _serving.set(self)
        core = enter("")
        facts = [asc.get_block_idx(), asc.get_block_num(), asc.get_sub_block_idx(), asc.get_sub_block_num()]
        facts += [asc.get_task_ratio(), bool(core.trace.is_cube)]
        self._who = Running.CORE(index=core.trace.index, name=self._relay.name)
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                self._relay.host.send(struct.pack("6q", *facts), theirs.fileno())
            self._serve(Channel(ours))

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
        texts = [call.owner, *call.arguments] if self.site.python[0] == "." else call.arguments
        return variable_in("".join(texts[position : position + 1]))

    def _serve(self, channel: Channel) -> None:
        relay, sites, cleaned = self._relay, list[Site](), Counter[str]()
        for message in channel:
            site = (
                sites[message[0]]
                if type(message[0]) is int
                else site_of(message, sites, relay.file_of, relay.name)
            )
            relay.calls_left -= 1
            if relay.calls_left < 0:
                raise InstructionLimitError(*self._crash(site, "CHATTER", limit=relay.most_calls).args)
            if site.python == "data_cache_clean_and_invalid":
                cleaned[line := repr(message[2:])] += 1
                if cleaned[line] > _MOST_POLLS:
                    raise NotEmulatedError(Running.POLLING(here=site.source.worded(cpp=True)))
            elif cleaned and site.python not in _POLLING_CALLS:
                cleaned.clear()
            if site.python == "!end":
                return
            result = (self._own_call if site.python[0] == "!" else self._call)(site, message[2:])
            if message[1] == _ASKS:
                channel.send(self._answer(result))
            elif message[1]:
                self._objects.append(result)
                self._made.append((site, site.visits))
        raise self._crash(Site(["", "", "", 0, ""], relay.file_of), "EXITED")

    def _call(self, site: Site, sent: list[Any]) -> Any:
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
                elif place := self._relay.locate(it["pointer"]):
                    arguments.append(_address(*place, _named(it["dtype"])))
                else:  # harmless until it is used, as with an optional input
                    self._objects[sent[0][0]] = None
                    return None
            if site.python[0] == ".":
                return getattr(arguments[0], site.python[1:])(*arguments[1:], **keywords)
            return _named(site.python)(*arguments, **keywords)
        except (AttributeError, TypeError, ValueError) as error:
            self._refuse(site, error)

    def _own_call(self, site: Site, sent: list[Any]) -> None:
        if site.python == "!print":
            sys.stdout.write(sent[0]["value"])
        elif site.python == "!fail":
            raise self._crash(site, sent[0]["value"], sent[1]["value"].strip())
        elif site.python == "!lacks":
            raise NotEmulatedError(_located(site, Building.LACKS(name=site.cpp)))
        elif site.python == "!tiling":
            here, place = site.source.worded(cpp=True), self._relay.locate(sent[0]["pointer"])
            if place is None:
                raise CrashError(Running.NOT_IN_GM(here=here, name="tiling"))
            if (room := place[0].stop - place[1]) < sent[1]:
                raise ValueError(
                    Running.SHORT_TILING(here=here, wanted=sent[1], name=place[0].name, given=room)
                )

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

    def _answer(self, result: Any) -> bytes:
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

    def _crash(self, site: Site, why: str, detail: str = "", **more: int) -> CrashError:
        return crash(
            self._who, site, why, detail, self.site.source if self.site.source.line else None, **more
        )

    def _refuse(self, site: Site, error: Exception) -> NoReturn:
        if isinstance(error, NotEmulatedError | ValueError):
            why = error.args[0].worded(cpp=True) if isinstance(error.args[0], Message) else str(error)
            why = in_cpp(why).replace("language.md", "cpp.md")  # its arguments are names of Python's too
            raise type(error)(_located(site, why)) from None
        raise NotEmulatedError(Running.FORM(here=site.source.worded(cpp=True), name=site.cpp)) from error


def _located(site: Site, why: object) -> Message:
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
