"""Flags between cores. They are counters, and a wait holds the scalar unit, so all that follows it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vtlib.emulator.instruction import FLAGGED, Instruction, Operation
from vtlib.emulator.memory import Array
from vtlib.emulator.trace import CoreTrace
from vtlib.hardware.pipes import S

# The vendor's modes 0, 1 and 2, then the barrier of a whole mixed launch.
SAME_KIND, VECTORS_OF_BLOCK, OTHER_KIND_OF_BLOCK, EVERY_CORE = range(4)

SYNC_ALL, AWAIT_SIGNAL = (
    Operation(
        name, lambda channel: None, latency_ns=lambda chip: chip.rates.cross_core_ns.value, in_order=True
    )
    for name in ("sync_all", "cross_core_wait_flag")
)


class Channel(NamedTuple):
    mode: int
    id: int | None  # None for sync_all
    first_cores: int = 0  # a barrier in software may leave the other cores out


class Signals:
    def __init__(self, traces: Sequence[CoreTrace]) -> None:
        self.traces = traces
        self.posted: defaultdict[tuple[Channel, int], list[Instruction]] = defaultdict(list)  # by sender
        self._taken: Counter[tuple[Channel, int]] = Counter()  # by receiver

    def post(self, signal: Instruction) -> None:
        self.posted[signal.params, signal.core].append(signal)

    def senders(self, trace: CoreTrace, channel: Channel) -> list[CoreTrace]:
        if channel.mode == EVERY_CORE:
            return list(self.traces) if trace.is_mixed else []
        if channel.mode == SAME_KIND:
            alike = [it for it in self.traces if not it.is_mixed or it.is_cube == trace.is_cube]
            return alike[: channel.first_cores or None]
        cube = channel.mode == OTHER_KIND_OF_BLOCK and not trace.is_cube
        block = (
            it for it in self.traces[max(trace.index - 2, 0) : trace.index + 3] if it.block == trace.block
        )
        return [it for it in block if it.is_mixed and it.is_cube == cube]

    def absent(self, trace: CoreTrace, channel: Channel) -> list[CoreTrace]:
        """The senders whose next signal has yet to come."""
        taken = self._taken[channel, trace.index]
        return [it for it in self.senders(trace, channel) if len(self.posted[channel, it.index]) <= taken]

    def is_up(self, trace: CoreTrace, channel: Channel) -> bool:
        return bool(self.senders(trace, channel)) and not self.absent(trace, channel)

    def take(self, trace: CoreTrace, channel: Channel) -> tuple[Instruction, ...]:
        taken = self._taken[channel, trace.index]
        self._taken[channel, trace.index] += 1
        return tuple(self.posted[channel, it.index][taken] for it in self.senders(trace, channel))

    def learn(self, trace: CoreTrace, wait: Instruction) -> None:
        """From its wait on, a core knows what the senders had ended, and what they knew of others."""
        known: Array = np.zeros((len(self.traces), FLAGGED + 1), int)
        if trace.learnt:
            known[...] = trace.learnt[-1][1]
        for signal in wait.after:
            if (theirs := self.traces[signal.core].known_of_others(signal.clock[S])) is not None:
                np.maximum(known, theirs, out=known)
            np.maximum(known[signal.core], signal.clock, out=known[signal.core])
        trace.learnt.append((wait.number, known))
