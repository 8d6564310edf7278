"""Serves each core's process during a launch: its calls go to `calls.py`, and the rest are handled here."""

import socket
import struct
import sys
from collections import Counter
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any

from vtlib import asc
from vtlib.asc.calls import enter
from vtlib.asc.kernel import MOST_BLOCKS
from vtlib.asc.lacking import NotEmulatedError
from vtlib.cpp import process
from vtlib.cpp.calls import Calls, located
from vtlib.cpp.errors import CrashError
from vtlib.cpp.process import Channel
from vtlib.cpp.sites import FileOf, Site, site_of
from vtlib.emulator.arrays import GlobalMemory
from vtlib.emulator.launch import InstructionLimitError, Launch, Settings
from vtlib.emulator.memory import Declaration
from vtlib.emulator.run import Run
from vtlib.emulator.source import Source
from vtlib.messages.cpp import Building, Running

_ASKS = -1  # in place of a handle for the result
_REACH_BYTES = 1 << 36  # half the distance between two arrays
# A core runs until it waits for a flag. So one that only cleans a cached line and reads it would never end.
_MOST_POLLS, _POLLING_CALLS = 5000, {".get_value", "!wait", "pipe_barrier", "data_sync_barrier"}
_serving: ContextVar["_CoreRelay"] = ContextVar("serving")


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
        return _serving.get().calls.site.source

    def variable(self, holds: Callable[[object], bool], in_parameters: bool = True) -> str:
        return _serving.get().calls.variable(holds, in_parameters)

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
        self.calls = Calls(relay.locate)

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
            result = (self._own_call if site.python[0] == "!" else self.calls.make)(site, message[2:])
            if message[1] == _ASKS:
                channel.send(self.calls.answer(result))
            elif message[1]:
                self.calls.keep(result)
        raise self._crash(Site(["", "", "", 0, ""], relay.file_of), "EXITED")

    def _own_call(self, site: Site, sent: list[Any]) -> None:
        if site.python == "!print":
            sys.stdout.write(sent[0]["value"])
        elif site.python == "!fail":
            raise self._crash(site, sent[0]["value"], sent[1]["value"].strip())
        elif site.python == "!lacks":
            raise NotEmulatedError(located(site, Building.LACKS(name=site.cpp)))
        elif site.python == "!tiling":
            here, place = site.source.worded(cpp=True), self._relay.locate(sent[0]["pointer"])
            if place is None:
                raise CrashError(Running.NOT_IN_GM(here=here, name="tiling"))
            if (room := place[0].stop - place[1]) < sent[1]:
                raise ValueError(
                    Running.SHORT_TILING(here=here, wanted=sent[1], name=place[0].name, given=room)
                )

    def _crash(self, site: Site, why: str, detail: str = "", **more: int) -> CrashError:
        return crash(
            self._who,
            site,
            why,
            detail,
            self.calls.site.source if self.calls.site.source.line else None,
            **more,
        )
