"""Puts the trace on a time axis: in-order pipes that obey their clocks, and share HBM and L2 between cores."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import groupby
from typing import TypeAlias

from vtlib.emulator.bandwidth import Bandwidth
from vtlib.emulator.instruction import Clock, Instruction
from vtlib.emulator.trace import CoreTrace
from vtlib.emulator.vector.chains import Chains
from vtlib.hardware import Chip
from vtlib.hardware.pipes import FIX, MTE2, MTE3, PIPE_COUNT, S, V

_GM_PIPES = (MTE2, MTE3, FIX)
_TICK_COPIES = 4096
# A pipe; when its first 0, 1, 2, ... instructions have ended; and the lanes that wait for each of those ends.
_PipeState: TypeAlias = tuple[int, list[float], defaultdict[int, list[int]]]


@dataclass(frozen=True)
class Timing:
    """The totals of a timed run. Each instruction has its own `start_ns` and `end_ns`."""

    last: int  # the core that ends last
    duration_ns: float  # launch included
    launch_ns: float
    physical_cores: int  # those in use: with more launched than the chip has, they go in waves
    chip_cores: int
    busy_ns: tuple[tuple[float, ...], ...]  # by launched core, then by pipe
    hbm_ns: float  # the time for which HBM is busy
    l2_ns: float
    footprint_bytes: int  # stored, or loaded from HBM
    copies: int
    copied_bytes: int
    split_bytes: float = 0.0  # lost by rows that touch more 512 B lines than they need
    warm: bool = False  # L2 held the data at the launch, as far as it fits

    @property
    def working_ns(self) -> float:
        return self.duration_ns - self.launch_ns

    @property
    def slack_ns(self) -> float:
        """The most that a tiling could win: none gets the same bytes through faster than HBM and L2 take them."""
        return self.working_ns - max(self.hbm_ns, self.l2_ns)


class _Scheduler:
    """Each pipe of each core is a generator, which pauses while it waits for another pipe or for its turn at GM.

    Only copies to and from GM meet those of other cores, so only they pass through the queue of events.
    """

    def __init__(self, traces: Sequence[CoreTrace], chip: Chip, warm: bool) -> None:
        self.traces = traces
        self.chip = chip
        self.warm = warm
        self.on_cube = any(trace.is_cube for trace in traces)
        self.chip_cores = chip.cube_cores if self.on_cube else chip.vector_cores
        self.blocks = [list(cores) for _, cores in groupby(traces, lambda trace: trace.block)]
        self.cores = min(len(self.blocks), self.chip_cores)
        self.pipes: dict[int, list[_PipeState]] = {}  # by core
        self.lanes_left = [0] * len(self.blocks)
        self.bandwidth = Bandwidth(traces, chip, self.cores, warm)
        self.busy_ns = [[0.0] * PIPE_COUNT for _ in traces]
        self.chains = Chains(chip)
        self.lanes: list[Iterator[None]] = []
        self.runnable: list[int] = []  # places in `lanes`
        self.events: list[tuple[float, int]] = []  # when a copy is ready, and its lane

    def run(self, progress: Callable[[], object]) -> Timing:
        lanes, runnable, events, bandwidth = self.lanes, self.runnable, self.events, self.bandwidth
        launch_ns = self.chip.launch_ns(self.cores, self.on_cube, bandwidth.inputs)
        for index in range(self.cores):
            self._start(index, launch_ns)
        while runnable or events:
            if runnable:
                next(lanes[runnable.pop()], None)
            else:
                next(lanes[heappop(events)[1]], None)
                if not bandwidth.copies % _TICK_COPIES:
                    progress()
        last = max(self.traces, key=lambda trace: trace.end_ns)
        return Timing(
            last.index,
            last.end_ns,
            launch_ns,
            self.cores,
            self.chip_cores,
            tuple(map(tuple, self.busy_ns)),
            bandwidth.hbm.busy_ns,
            bandwidth.l2.busy_ns,
            bandwidth.cache.footprint_bytes + bandwidth.bypassed_bytes,
            bandwidth.copies,
            bandwidth.copied_bytes,
            bandwidth.split_bytes,
            self.warm,
        )

    def _start(self, first: int, start_ns: float) -> None:
        """Start a block; if it has no work, the one that follows it on the same physical core."""
        for block in range(first, len(self.blocks), self.cores):
            start_ns += self.chip.rates.wave_us.value * 1000 * (block >= self.cores)
            for trace in self.blocks[block]:
                trace.start_ns = trace.end_ns = start_ns
                self.pipes[trace.index] = [
                    (pipe, [start_ns], defaultdict(list)) for pipe, work in enumerate(trace.by_pipe) if work
                ]
                for state in self.pipes[trace.index]:
                    self.lanes_left[block] += 1
                    self.runnable.append(len(self.lanes))
                    self.lanes.append(self._lane(len(self.lanes), trace, state))
            if self.lanes_left[block]:
                return

    def _reached(self, lane: int, core: int, clock: Clock) -> float | None:
        """When a core has ended all that a clock counts. If it has not yet, the lane is woken later."""
        reached_ns = self.traces[core].start_ns
        for pipe, ends, waiting in self.pipes[core]:
            if (count := clock[pipe]) >= len(ends):
                waiting[count].append(lane)
                return None
            if ends[count] > reached_ns:
                reached_ns = ends[count]
        return reached_ns

    def _lane(self, lane: int, trace: CoreTrace, own: _PipeState) -> Iterator[None]:
        pipe, ends, waiting = own
        chip, cores, events, chains = self.chip, self.cores, self.events, self.chains
        book = self.bandwidth.load if pipe == MTE2 else self.bandwidth.store
        reaches_gm, is_vector = pipe in _GM_PIPES, pipe == V
        free_ns, end_ns, busy_ns, op, latency_ns = -1.0, trace.start_ns, 0.0, None, 0.0
        clock: Clock = []
        before: Instruction | None = None
        began_ns = 0.0
        for work in trace.by_pipe[pipe]:
            ready_ns = free_ns
            if work.clock is not clock:  # one clock need be met only once
                clock = work.clock
                while (reached_ns := self._reached(lane, work.core, clock)) is None:
                    yield
                if reached_ns > ready_ns:
                    ready_ns = reached_ns
            if work.op is not op:
                op, latency_ns = work.op, work.op.latency_ns(chip)
            was_idle = ready_ns > free_ns
            if is_vector and not work.after:
                began_ns, free_ns = chains.span(work, ready_ns, before, began_ns)
            else:
                if pipe == S and was_idle and clock[V] > (before.clock[V] if before else 0):
                    ready_ns += chains.wait_ns  # a result's way to the scalar unit
                free_ns = ready_ns + op.busy_ns(work, chip, cores)
            before = None if is_vector and work.after else work
            for signal in work.after:
                while (reached_ns := self._reached(lane, signal.core, signal.clock)) is None:
                    yield
                signal.start_ns = signal.end_ns = reached_ns
                free_ns = max(free_ns, reached_ns)
            if reaches_gm and work.reads:
                heappush(events, (ready_ns, lane))
                yield
                through_ns = book(work, trace, was_idle and not trace.is_cube, ready_ns)
                if through_ns > free_ns:
                    free_ns = through_ns
            # Latencies overlap. An instruction is drawn, and counted as busy, from the end of the one before.
            work.start_ns = start_ns = ready_ns if ready_ns > end_ns else end_ns
            work.end_ns = end_ns = free_ns + latency_ns if free_ns + latency_ns > start_ns else start_ns
            if work.after:  # waiting is no work, but nothing is issued meanwhile
                free_ns = end_ns
            else:
                busy_ns += end_ns - start_ns
            ends.append(end_ns)
            if work.number in waiting:
                self.runnable += waiting.pop(work.number)
        self.busy_ns[trace.index][pipe] = busy_ns
        trace.end_ns = max(trace.end_ns, end_ns)
        self.lanes_left[trace.block] -= 1
        if not self.lanes_left[trace.block]:
            self._start(trace.block + cores, max(core.end_ns for core in self.blocks[trace.block]))


def time_traces(
    traces: Sequence[CoreTrace], chip: Chip, progress: Callable[[], object], warm: bool = False
) -> Timing:
    return _Scheduler(traces, chip, warm).run(progress)
