"""Puts the trace on a time axis: in-order pipes that obey their clocks, and share HBM and L2 between cores."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from vtlib.emulator.memory import Access, Memory
from vtlib.emulator.moves import traffic_bytes
from vtlib.emulator.trace import CoreTrace, Instruction, Operation
from vtlib.hardware import Chip
from vtlib.hardware.pipes import FIX, MTE2, MTE3, PIPE_COUNT, V

_TICK_COPIES = 4096


@dataclass(frozen=True)
class Timing:
    """The totals of a timed run. Each instruction has its own `start_ns` and `end_ns`."""

    duration_ns: float  # launch included
    physical_cores: int  # those in use: with more launched than the chip has, they go in waves
    chip_cores: int
    busy_ns: tuple[tuple[float, ...], ...]  # by launched core, then by pipe
    hbm_ns: float  # the time for which HBM is busy
    l2_ns: float
    footprint_bytes: int  # stored, or loaded from HBM
    copies: int
    copied_bytes: int


class _Lane:
    """One pipe of one launched core, on its way through its instructions."""

    __slots__ = ("busy_ns", "ends", "free_ns", "others", "pipe", "trace", "waiting", "work")

    def __init__(self, trace: CoreTrace, pipe: int, start_ns: float) -> None:
        self.trace, self.pipe, self.work = trace, pipe, trace.by_pipe[pipe]
        self.ends = [start_ns]  # ends[n] is when the first n instructions have ended
        self.free_ns = start_ns
        self.busy_ns = 0.0
        self.others: list[_Lane] = []  # the lanes of its core, itself included
        self.waiting: list[_Lane] = []  # for this lane's next end


class Scheduler:
    """Only copies to and from GM meet those of other cores, so only they pass through the event queue."""

    def __init__(self, traces: Sequence[CoreTrace], chip: Chip, chip_cores: int, bypass_share: float) -> None:
        self.traces, self.chip, self.chip_cores = traces, chip, chip_cores
        self.cores = min(len(traces), chip_cores)
        rates = chip.rates
        self.hbm_rate, self.l2_rate = rates.hbm_gb_s.value, rates.l2_gb_s.value
        self.burst_bytes = rates.burst_bytes.value
        # Stores mostly stay in L2 when loads do not crowd them out.
        self.store_share = 1 - bypass_share * (1 - rates.bypass_store_share.value)
        self.hbm_free_ns = self.l2_free_ns = self.hbm_ns = self.l2_ns = 0.0
        self.footprint_bytes = self.copies = self.copied_bytes = 0
        self.touched: dict[tuple[Memory, int, int], int] = {}  # the footprint when each was last touched
        self.events: list[tuple[float, int, int, _Lane]] = []
        self.busy_ns = [(0.0,) * PIPE_COUNT] * len(traces)
        self.latencies: dict[Operation, float] = {}
        self.vector_costs: dict[tuple[object, ...], float] = {}
        self.runnable: list[_Lane] = []

    def run(self, progress: Callable[[float], None]) -> Timing:
        launch_ns = self.chip.rates.launch_us.value * 1000
        total = sum(len(trace.by_pipe[pipe]) for trace in self.traces for pipe in (MTE2, MTE3, FIX))
        for index in range(self.cores):
            self._start(index, launch_ns)
        runnable, events, advance = self.runnable, self.events, self._advance
        while True:
            while runnable:
                advance(runnable.pop(), None)
            if not events:
                break
            ready_ns, _, _, lane = heapq.heappop(events)
            advance(lane, ready_ns)
            if not self.copies % _TICK_COPIES:
                progress(self.copies / total)
        return Timing(
            max(trace.end_ns for trace in self.traces),
            self.cores,
            self.chip_cores,
            tuple(self.busy_ns),
            self.hbm_ns,
            self.l2_ns,
            self.footprint_bytes,
            self.copies,
            self.copied_bytes,
        )

    def _start(self, first: int, start_ns: float) -> None:
        """Start a launched core; if it has no work, those that follow it on the same physical core too."""
        for index in range(first, len(self.traces), self.cores):
            trace = self.traces[index]
            trace.start_ns = trace.end_ns = start_ns
            if lanes := [_Lane(trace, pipe, start_ns) for pipe, work in enumerate(trace.by_pipe) if work]:
                for lane in lanes:
                    lane.others = lanes
                self.runnable += lanes
                return

    def _advance(self, lane: _Lane, booked_ns: float | None) -> None:
        """Time the lane's instructions until one must wait. `booked_ns` is the ready time of a queued copy."""
        ends, work, pipe = lane.ends, lane.work, lane.pipe
        while len(ends) <= len(work):
            it = work[len(ends) - 1]
            op = it.op
            if booked_ns is not None:
                ready_ns, booked_ns = booked_ns, None
                free_ns = max(
                    ready_ns + op.busy_ns(it, self.chip, self.cores), self._book(lane, it, ready_ns)
                )
            else:
                ready_ns, clock = lane.free_ns, it.clock
                for other in lane.others:
                    count = clock[other.pipe]
                    if count >= len(other.ends):
                        other.waiting.append(lane)
                        return
                    if other.ends[count] > ready_ns:
                        ready_ns = other.ends[count]
                if pipe in _GM_PIPES:
                    heapq.heappush(self.events, (ready_ns, it.core, pipe, lane))
                    return
                free_ns = ready_ns + (
                    self._vector_ns(it) if pipe == V else op.busy_ns(it, self.chip, self.cores)
                )
            latency_ns = self.latencies.get(op)
            if latency_ns is None:
                latency_ns = self.latencies[op] = op.latency_ns(self.chip)
            # Latencies overlap. An instruction is drawn, and counted as busy, from the end of the one before.
            last_ns = ends[-1]
            it.start_ns = start_ns = ready_ns if ready_ns > last_ns else last_ns
            it.end_ns = end_ns = free_ns + latency_ns if free_ns + latency_ns > start_ns else start_ns
            ends.append(end_ns)
            lane.free_ns = free_ns
            lane.busy_ns += end_ns - start_ns
            if lane.waiting:
                self.runnable += lane.waiting
                lane.waiting.clear()
        if all(len(other.ends) > len(other.work) for other in lane.others):
            self._finish(lane.trace, lane.others)

    def _book(self, lane: _Lane, it: Instruction, ready_ns: float) -> float:
        """Queue a copy's bytes at HBM or L2, first come first served, and return when they are through."""
        is_load = lane.pipe == MTE2
        gm, local = (it.reads[0], it.writes[0]) if is_load else (it.writes[0], it.reads[0])
        size = traffic_bytes(gm)
        self.copies += 1
        self.copied_bytes += size
        if self._touch(gm) and is_load:
            self.l2_ns += size / self.l2_rate
            self.l2_free_ns = max(self.l2_free_ns, ready_ns) + size / self.l2_rate
            return self.l2_free_ns
        self.footprint_bytes += size
        load_bytes: float = size
        if local.memory.name == "UB" and (ready_ns > lane.free_ns or len(lane.ends) == 1):
            load_bytes += self.burst_bytes
        if not is_load and not gm.buffer.bypass_l2:
            load_bytes *= self.store_share
        self.hbm_ns += load_bytes / self.hbm_rate
        self.hbm_free_ns = max(self.hbm_free_ns, ready_ns) + load_bytes / self.hbm_rate
        return self.hbm_free_ns

    def _touch(self, gm: Access) -> bool:
        """Whether L2 holds these bytes: they were copied before, and less than an L2-full has come since."""
        if gm.buffer.bypass_l2:
            return False
        key = (gm.memory, gm.start, gm.stop)
        then = self.touched.get(key)
        self.touched[key] = self.footprint_bytes
        return then is not None and self.footprint_bytes - then < self.chip.l2_bytes

    def _vector_ns(self, it: Instruction) -> float:
        key = vector_key(it)
        cost = self.vector_costs.get(key)
        if cost is None:
            cost = self.vector_costs[key] = it.op.busy_ns(it, self.chip, self.cores)
        return cost

    def _finish(self, trace: CoreTrace, lanes: list[_Lane]) -> None:
        busy = {lane.pipe: lane.busy_ns for lane in lanes}
        self.busy_ns[trace.index] = tuple(busy.get(pipe, 0.0) for pipe in range(PIPE_COUNT))
        trace.end_ns = max(lane.ends[-1] for lane in lanes)
        lanes.clear()
        self._start(trace.index + self.cores, trace.end_ns)


_GM_PIPES = frozenset((MTE2, MTE3, FIX))


def vector_key(it: Instruction) -> tuple[object, ...]:
    """All that the cost of a vector instruction depends on."""
    dst, reads = it.writes[-1], it.reads
    if not reads:
        return (it.op, dst.dtype, dst.start, dst.stop)
    return (it.op, dst.dtype, dst.start, dst.size_bytes, reads[0].start, reads[0].stop, reads[-1].start)


def time_traces(traces: Sequence[CoreTrace], chip: Chip, progress: Callable[[float], None]) -> Timing:
    is_cube = any(it.memory.name != "UB" for trace in traces for it in trace.declarations)
    loads = [it.reads[0] for trace in traces for it in trace.by_pipe[MTE2]]
    bypassing_bytes = sum(access.size_bytes for access in loads if access.buffer.bypass_l2)
    share = bypassing_bytes / sum(access.size_bytes for access in loads) if bypassing_bytes else 0.0
    return Scheduler(traces, chip, chip.cube_cores if is_cube else chip.vector_cores, share).run(progress)
