"""Flags between cores. They are counters, and a wait holds all that follows it on its pipe."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vtlib.hardware.pipes import CROSS_CORE_IDS

from .moves import idle
from .trace import FLAGGED, CoreTrace, Instruction, Learnt, Operation

# The vendor's modes 0, 1, 2 and 4. Between them stands the barrier of a whole mixed launch, and last the Matmul's.
SAME_KIND, VECTORS_OF_BLOCK, OTHER_KIND_OF_BLOCK, EVERY_CORE, ONE_VECTOR, MATMUL = range(6)

SYNC_ALL, AWAIT_SIGNAL, AWAIT_MATMUL = WAITS = [  # params: the Channels, any of which ends the wait
    Operation(name, idle, in_order=True) for name in ("sync_all", "cross_core_wait_flag", "matmul_wait")
]


class Channel(NamedTuple):
    mode: int
    id: int | None  # None for sync_all. With ONE_VECTOR it is the Cube core's, which tells the two apart
    first_cores: int = 0  # a barrier in software may leave the other cores out
    used_ids: Sequence[int] = ()  # by a barrier in hardware


class Signals:
    def __init__(self, traces: Sequence[CoreTrace]) -> None:
        self.traces = traces
        self.posted: defaultdict[tuple[Channel, int], list[Instruction]] = defaultdict(list)  # by sender
        self._taken: Counter[tuple[Channel, int]] = Counter()  # by receiver

    def post(self, signal: Instruction) -> None:
        self.posted[signal.params, signal.core].append(signal)

    def senders(self, receiver: CoreTrace, channel: Channel) -> list[CoreTrace]:
        if channel.mode == SAME_KIND:
            alike = [
                trace for trace in self.traces if not trace.is_mixed or trace.is_cube == receiver.is_cube
            ]
            return alike[: channel.first_cores or None]
        if not receiver.is_mixed:
            return []
        if channel.mode == EVERY_CORE:
            return list(self.traces)
        near = self.traces[max(receiver.index - 2, 0) : receiver.index + 3]
        cube, *vectors = (trace for trace in near if trace.block == receiver.block)
        if channel.mode >= ONE_VECTOR and receiver.is_cube:
            return vectors[(channel.id or 0) // CROSS_CORE_IDS :][:1]
        return vectors if receiver.is_cube or channel.mode == VECTORS_OF_BLOCK else [cube]

    def absent(self, receiver: CoreTrace, channel: Channel) -> list[CoreTrace]:
        """The senders whose next signal has yet to come."""
        taken = self._taken[channel, receiver.index]
        senders = self.senders(receiver, channel)
        return [sender for sender in senders if len(self.posted[channel, sender.index]) <= taken]

    def raised(self, wait: Instruction) -> Channel | None:
        """The channel that can end a wait now."""
        trace = self.traces[wait.core]
        up = (
            channel
            for channel in wait.params
            if self.senders(trace, channel) and not self.absent(trace, channel)
        )
        return next(up, None)

    def take(self, wait: Instruction) -> None:
        """From its wait on, a pipe knows what the senders had ended, and what they knew of others."""
        trace = self.traces[wait.core]
        channel = self.raised(wait)
        assert channel
        taken = self._taken[channel, trace.index]
        self._taken[channel, trace.index] += 1
        wait.after = tuple(
            self.posted[channel, sender.index][taken] for sender in self.senders(trace, channel)
        )
        learnt = trace.learnt.setdefault(wait.pipe, [])
        known = learnt[-1].ended.copy() if learnt else np.zeros((len(self.traces), FLAGGED + 1), int)
        for signal in wait.after:
            for theirs in self.traces[signal.core].known_of_others(signal.clock):
                np.maximum(known, theirs, out=known)
            np.maximum(known[signal.core], signal.clock, out=known[signal.core])
        learnt.append(Learnt(wait.number, known))
