"""One launch of a C++ kernel: each core is a process, whose calls are made on the engine."""

import socket
import struct
from collections import Counter
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from vtlib.asc.lacking import NotEmulatedError
from vtlib.emulator import COMPUTE, Run, Settings, Source, this_core
from vtlib.emulator.launch import launch
from vtlib.hardware import Pipe
from vtlib.messages import tr

from .addresses import Addresses
from .diagnostics import lacks, quoted
from .errors import CompileError
from .pointers import Pointers
from .process import Channel
from .server import Server

# A core runs until it waits for a flag. So one that only cleans a cached line and reads it would never end.
_MOST_POLLS = 5000
_POLLING_CALLS = {".get_value", "pipe_barrier", "data_sync_barrier"}

_FACTS = struct.Struct("5q")  # as vt::Core
_serving: ContextVar["_Core"] = ContextVar("serving")


def run_cores(name: str, host: Server, addresses: Addresses, settings: Settings) -> Run:
    """The host waits in its launch, and forks once for each socket that it is sent."""
    if refusals := host.build.chip_refusals:
        raise CompileError(quoted(refusals))

    ends: list[socket.socket] = []  # of each core that has been started

    def run_core() -> None:
        """The next core is started too, so that its process is ready when its turn comes."""
        index = this_core().trace.index
        for trace in this_core().context.traces[len(ends) : index + 2]:
            ours, theirs = socket.socketpair()
            ends.append(ours)
            facts = _FACTS.pack(
                trace.block_idx, trace.block, settings.cores, trace.alike_in_block, bool(trace.is_cube)
            )
            with theirs:
                host.channel.send(facts, theirs.fileno())
        core = _Core(host.build, tr("core {index} of {name}", index=index, name=name), addresses)
        _serving.set(core)
        with ends[index]:
            core.serve(Channel(ends[index]))
        if not core.is_done:
            core.fail("exit")

    try:
        return launch(name, _FrontEnd(), addresses.gm, settings, run_core)
    finally:
        for end in ends:
            end.close()


def dismiss(host: Server) -> None:
    """Let it go on from the launch: no socket comes with this, so there are no more cores."""
    host.channel.send(bytes(_FACTS.size))


def written_arrays(run: Run) -> set[str]:
    writes = (
        access for trace in run.untimed for instruction in trace.program for access in instruction.writes
    )
    return {access.buffer.declaration.name for access in writes if not access.memory.on_chip}


class _FrontEnd:
    def here(self) -> Source:
        return _serving.get().site.source

    def variable(self, holds: Callable[[object], bool], in_parameters: bool = True) -> str:
        return _serving.get().variable(holds, in_parameters)


class _Core(Pointers):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._core = this_core()
        self._polls = Counter[object]()
        self._issued = 0
        limit = self._core.context.settings.instruction_limit
        self.most_idle_calls = min(4 * limit + 1000, self.most_idle_calls)

    def count(self) -> None:
        if (issued := len(self._core.trace.program)) > self._issued:
            self._issued = issued
            self.idle_calls = 0
        super().count()

    def call(self, sent: list[Any], has_handle: bool) -> Any:
        if self.site.python == "data_cache_clean_and_invalid":
            self._count_poll(repr(sent))
        elif self._polls and self.site.python not in _POLLING_CALLS:
            self._polls.clear()
        return super().call(sent, has_handle)

    def _count_poll(self, place: object) -> None:
        self._polls[place] += 1
        if self._polls[place] > _MOST_POLLS:
            raise NotEmulatedError(
                self.said(
                    "{here}: this core polls GM until another writes there, which is not emulated. "
                    "Use SyncAll, or CrossCoreSetFlag and CrossCoreWaitFlag."
                )
            )

    def end(self) -> None:
        self.is_done = True

    def compute(self, statements: int) -> None:
        core = self._core
        core.source = self.site.source
        last = next(reversed(core.trace.program), None)
        if last and last.op is COMPUTE and last.source == core.source:  # a long loop is one instruction
            last.params += statements
        else:
            core.issue(COMPUTE, Pipe.S, statements)

    def print(self, text: str) -> None:
        self._core.context.meter.print(text)

    def lacks(self, name: str) -> None:
        raise NotEmulatedError(f"{self.site.source}: {lacks(name)}")

    def tiling(self, pointer: int, size_bytes: int) -> bytes:
        if (view := self.addresses.view(pointer, size_bytes)) is not None:
            return view.tobytes()
        array, start = self.addresses.locate(pointer) or (None, 0)
        raise ValueError(
            self.said(
                "{here}: the tiling struct has {wanted} B, and {name} holds {given} B. A tiling function "
                "must call SetDataSize, and a kernel takes its tiling last.",
                wanted=size_bytes,
                name=array.name if array else "tiling",
                given=array.stop - start if array else 0,
            )
        )

    def bypass(self, pointer: int, size_bytes: int, data: list[int] | None = None) -> bytes:
        """Past the scalar unit's cache, as cores hand over with no barrier. So only its bounds are checked."""
        self._count_poll(pointer)
        view = self.addresses.view(pointer, size_bytes)
        if view is None:
            return self.load(pointer, size_bytes)  # which says what is wrong
        if data:
            self._polls.clear()
            if self._core.context.settings.values:
                view[:] = data
        return view.tobytes()
