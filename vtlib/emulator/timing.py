"""Puts the trace on a time axis: in-order pipes that obey their clocks, and share HBM and L2 between cores."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from typing import TypeAlias

from vtlib.emulator.bandwidth import Bandwidth
from vtlib.emulator.trace import Clock, CoreTrace, Instruction
from vtlib.hardware import Chip
from vtlib.hardware.pipes import FIX, MTE2, MTE3, PIPE_COUNT, V

_GM_PIPES = (MTE2, MTE3, FIX)
_TICK_COPIES = 4096
# A pipe; when its first 0, 1, 2, ... instructions have ended; and the lanes that wait for its next end.
_PipeState: TypeAlias = tuple[int, list[float], list[int]]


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


class _Scheduler:
    """Each pipe of each core is a generator, which pauses while it waits for another pipe or for its turn at GM.

    Only copies to and from GM meet those of other cores, so only they pass through the queue of events.
    """

    def __init__(self, traces: Sequence[CoreTrace], chip: Chip) -> None:
        self.traces, self.chip = traces, chip
        self.is_cube = any(it.memory.name != "UB" for trace in traces for it in trace.declarations[:1])
        self.chip_cores = chip.cube_cores if self.is_cube else chip.vector_cores
        self.cores = min(len(traces), self.chip_cores)
        self.bandwidth = Bandwidth(traces, chip)
        self.busy_ns = [[0.0] * PIPE_COUNT for _ in traces]
        self.vector_costs: dict[tuple[object, ...], float] = {}
        self.lanes: list[Iterator[None]] = []
        self.runnable: list[int] = []  # places in `lanes`
        self.events: list[tuple[float, int]] = []  # when a copy is ready, and its lane

    def run(self, progress: Callable[[float], None]) -> Timing:
        lanes, runnable, events, bandwidth = self.lanes, self.runnable, self.events, self.bandwidth
        copies = sum(len(trace.by_pipe[pipe]) for trace in self.traces for pipe in _GM_PIPES)
        for index in range(self.cores):
            self._start(index, self.chip.rates.launch_us.value * 1000)
        while runnable or events:
            if runnable:
                next(lanes[runnable.pop()], None)
            else:
                next(lanes[heappop(events)[1]], None)
                if not bandwidth.copies % _TICK_COPIES:
                    progress(bandwidth.copies / copies)
        return Timing(
            max(trace.end_ns for trace in self.traces),
            self.cores,
            self.chip_cores,
            tuple(map(tuple, self.busy_ns)),
            bandwidth.hbm_ns,
            bandwidth.l2_ns,
            bandwidth.footprint_bytes,
            bandwidth.copies,
            bandwidth.copied_bytes,
        )

    def _start(self, first: int, start_ns: float) -> None:
        """Start a launched core; if it has no work, the one that follows it on the same physical core."""
        for index in range(first, len(self.traces), self.cores):
            trace = self.traces[index]
            trace.start_ns = trace.end_ns = start_ns
            pipes: list[_PipeState] = [
                (pipe, [start_ns], []) for pipe, work in enumerate(trace.by_pipe) if work
            ]
            for state in pipes:
                self.runnable.append(len(self.lanes))
                self.lanes.append(self._lane(len(self.lanes), trace, state, pipes))
            if pipes:
                return

    def _lane(self, lane: int, trace: CoreTrace, own: _PipeState, pipes: list[_PipeState]) -> Iterator[None]:
        pipe, ends, waiting = own
        chip, cores, book, events = self.chip, self.cores, self.bandwidth.book, self.events
        reaches_gm, is_load, is_vector = pipe in _GM_PIPES, pipe == MTE2, pipe == V
        free_ns, end_ns, busy_ns, op, latency_ns = -1.0, trace.start_ns, 0.0, None, 0.0
        clock: Clock = []
        for it in trace.by_pipe[pipe]:
            news, clock = pipes if it.clock is not clock else (), it.clock  # one clock need be met only once
            ready_ns = free_ns
            for other, other_ends, other_waiting in news:
                count = clock[other]
                while count >= len(other_ends):
                    other_waiting.append(lane)
                    yield
                if other_ends[count] > ready_ns:
                    ready_ns = other_ends[count]
            if it.op is not op:
                op, latency_ns = it.op, it.op.latency_ns(chip)
            was_idle = ready_ns > free_ns
            free_ns = ready_ns + (self._vector_ns(it) if is_vector else op.busy_ns(it, chip, cores))
            if reaches_gm:
                heappush(events, (ready_ns, lane))
                yield
                gm = it.reads[0] if is_load else it.writes[0]
                through_ns = book(gm, is_load, was_idle and not self.is_cube, ready_ns)
                if through_ns > free_ns:
                    free_ns = through_ns
            # Latencies overlap. An instruction is drawn, and counted as busy, from the end of the one before.
            it.start_ns = start_ns = ready_ns if ready_ns > end_ns else end_ns
            it.end_ns = end_ns = free_ns + latency_ns if free_ns + latency_ns > start_ns else start_ns
            busy_ns += end_ns - start_ns
            ends.append(end_ns)
            if waiting:
                self.runnable += waiting
                waiting.clear()
        self.busy_ns[trace.index][pipe] = busy_ns
        trace.end_ns = max(trace.end_ns, end_ns)
        if all(len(other_ends) > len(trace.by_pipe[other]) for other, other_ends, _ in pipes):
            self._start(trace.index + cores, trace.end_ns)

    def _vector_ns(self, it: Instruction) -> float:
        key = vector_key(it)
        cost = self.vector_costs.get(key)
        if cost is None:
            cost = self.vector_costs[key] = it.op.busy_ns(it, self.chip, self.cores)
        return cost


def vector_key(it: Instruction) -> tuple[object, ...]:
    """All that the cost of a vector instruction depends on."""
    dst, reads = it.writes[-1], it.reads
    if not reads:
        return (it.op, dst.dtype, dst.start, dst.stop)
    return (it.op, dst.dtype, dst.start, dst.size_bytes, reads[0].start, reads[0].stop, reads[-1].start)


def time_traces(traces: Sequence[CoreTrace], chip: Chip, progress: Callable[[float], None]) -> Timing:
    return _Scheduler(traces, chip).run(progress)
