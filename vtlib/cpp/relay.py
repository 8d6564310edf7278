"""One launch of a C++ kernel: each core is a process, whose calls are made on the engine."""

import socket
import struct
from collections import Counter
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from vtlib import asc
from vtlib.asc.lacking import NotEmulatedError
from vtlib.cpp.addresses import Addresses
from vtlib.cpp.calls import Calls
from vtlib.cpp.diagnostics import lacks, quoted
from vtlib.cpp.errors import CompileError, CrashError
from vtlib.cpp.pointers import Pointers
from vtlib.cpp.process import Channel
from vtlib.cpp.server import ASKS, Server
from vtlib.cpp.sites import Site
from vtlib.emulator import COMPUTE, MOST_BLOCKS, GlobalMemory, Run, Settings, Source, this_core
from vtlib.emulator.launch import launch
from vtlib.hardware import Pipe
from vtlib.messages import tr

# A core runs until it waits for a flag. So one that only cleans a cached line and reads it would never end.
_MOST_POLLS = 5000
_POLLING_CALLS = {".get_value", "pipe_barrier", "data_sync_barrier"}

_serving: ContextVar["_Core"] = ContextVar("serving")


class Relay:
    """It is also the engine's front end."""

    def __init__(self, name: str, host: Server, addresses: Addresses) -> None:
        self.name = name
        self.host = host
        self.addresses = addresses

    def run(self, gm: GlobalMemory, settings: Settings) -> Run:
        if refusals := self.host.build.chip_refusals:
            raise CompileError(quoted(refusals))
        if not 1 <= settings.cores <= MOST_BLOCKS:
            raise CrashError(
                tr(
                    "{name} is launched with {blocks} blocks, and the chip takes 1 to {most}. "
                    "Write {name}<<<blocks, nullptr, stream>>>(...).",
                    name=self.name,
                    blocks=settings.cores,
                    most=MOST_BLOCKS,
                )
            )
        return launch(self.name, self, gm, settings, lambda: _Core(self).fork())

    def dismiss_host(self) -> None:
        """Let the host go on from the launch: no socket comes with this, so there are no more cores."""
        self.host.channel.send(struct.pack("7q", *[0] * 7))

    def here(self) -> Source:
        return _serving.get().site.source

    def variable(self, holds: Callable[[object], bool], in_parameters: bool = True) -> str:
        return _serving.get().calls.variable(holds, in_parameters)


class _Core(Server):
    def __init__(self, relay: Relay) -> None:
        _serving.set(self)
        self.site = Site()
        self._trace = this_core().trace
        super().__init__(
            relay.host.build, tr("core {index} of {name}", index=self._trace.index, name=relay.name)
        )
        self._relay = relay
        self.calls = Calls(relay.addresses.locate)
        self._pointers = Pointers(self.calls, relay.addresses)
        self._polls = Counter[str]()
        self._issued = 0
        limit = this_core().context.settings.instruction_limit
        self.most_idle_calls = min(4 * limit + 1000, self.most_idle_calls)

    def fork(self) -> None:
        facts = [asc.get_block_idx(), self._trace.block, asc.get_block_num(), asc.get_sub_block_idx()]
        facts += [asc.get_sub_block_num(), asc.get_task_ratio(), bool(self._trace.is_cube)]
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                self._relay.host.channel.send(struct.pack("7q", *facts), theirs.fileno())
            self.serve(Channel(ours))
        if not self.is_done:
            raise CrashError(
                tr(
                    "{who} ended its process {where}. A kernel ends with return.",
                    who=self.who,
                    where=self.where,
                )
            )

    def count(self) -> None:
        if len(self._trace.program) > self._issued:
            self._issued = len(self._trace.program)
            self.idle_calls = 0
        super().count()

    def call(self, sent: list[Any], result: int) -> None:
        if self.site.python == "data_cache_clean_and_invalid":
            self._count_poll(repr(sent))
        elif self._polls and self.site.python not in _POLLING_CALLS:
            self._polls.clear()
        made = self.calls.make(self.site, sent)
        if result == ASKS:
            self.channel.send(self.calls.answer(made))
        elif result:
            self.calls.keep(made)

    def _count_poll(self, line: str) -> None:
        self._polls[line] += 1
        if self._polls[line] > _MOST_POLLS:
            raise NotEmulatedError(
                tr(
                    "{here}: this core polls GM until another writes there, which is not emulated. "
                    "Use SyncAll, or CrossCoreSetFlag and CrossCoreWaitFlag.",
                    here=self.site.source,
                )
            )

    def end(self) -> None:
        self.is_done = True

    def compute(self, statements: int) -> None:
        core = this_core()
        core.source = self.site.source
        last = next(reversed(self._trace.program), None)
        if last and last.op is COMPUTE and last.source == core.source:  # a long loop is one instruction
            last.params += statements
        else:
            core.issue(COMPUTE, Pipe.S, statements)

    def print(self, text: str) -> None:
        this_core().context.meter.print(text)

    def lacks(self, name: str) -> None:
        raise NotEmulatedError(f"{self.site.source}: {lacks(name)}")

    def tiling(self, pointer: int, size_bytes: int) -> bytes:
        if data := self._relay.addresses.peek(pointer, size_bytes):
            return data
        array, start = self._relay.addresses.locate(pointer) or (None, 0)
        raise ValueError(
            tr(
                "{here}: the tiling struct has {wanted} B, and {name} holds {given} B",
                here=self.site.source,
                wanted=size_bytes,
                name=array.name if array else "tiling",
                given=array.stop - start if array else 0,
            )
        )

    def element(self, *sent: Any) -> int:
        return self._pointers.element(self.site, *sent)

    def address(self, tensor: list[Any]) -> int:
        return self._pointers.address(self.site, tensor)

    def tensor_at(self, pointer: int) -> bytes:
        return self._pointers.tensor_at(self.site, pointer)

    def load(self, pointer: int, size_bytes: int) -> bytes:
        addresses = self._relay.addresses
        if addresses.is_known(pointer) and (data := addresses.peek(pointer, size_bytes)):
            return data
        return self._pointers.load(self.site, pointer, size_bytes)

    def bypass(self, pointer: int, size_bytes: int, data: list[int] | None = None) -> bytes:
        """Past the scalar unit's cache, as cores hand over with no barrier. So only its bounds are checked."""
        self._count_poll(str(pointer))
        view = self._relay.addresses.view(pointer, size_bytes)
        if view is None:
            return self._pointers.load(self.site, pointer, size_bytes)  # which says what is wrong
        if data:
            self._polls.clear()
            if this_core().context.settings.values:
                view[:] = data
        return view.tobytes()

    def store(self, pointer: int, data: list[int]) -> None:
        self._pointers.store(self.site, pointer, bytes(data))
