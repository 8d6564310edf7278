"""Puts the trace on a time axis: in-order pipes that obey their clocks, and share HBM and L2 between cores."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import groupby
from typing import NamedTuple

from vtlib.hardware import FIX, MTE2, MTE3, Pipe, S, V

from ..progress import on_progress
from ..trace import Clock, CoreTrace, Instruction
from .bandwidth import Bandwidth
from .chains import Chains, held_by_reductions
from .costs import cost_ns
from .totals import Timing

_TICK_COPIES = 4096


class _Lane(NamedTuple):
    """One pipe of one core."""

    pipe: Pipe
    ends: list[float]  # when its first 0, 1, 2, ... instructions have ended
    waiting: defaultdict[int, list[int]]  # the tasks that wait for each of those ends


class Scheduler:
    """Each lane has a task: a generator, which pauses while it waits for another pipe or for its turn at GM.

    Only copies to and from GM meet those of other cores, so only they pass through the queue of events.
    """

    def __init__(self, timing: Timing) -> None:
        self._timing = timing
        self._blocks = [list(cores) for _, cores in groupby(timing.traces, lambda trace: trace.block)]
        self._bandwidth = Bandwidth(timing)
        self._chains = Chains(timing.chip)
        self._result_ns = timing.chip.rates.result_cycles.value * timing.chip.cycle_ns
        self._lanes: dict[int, list[_Lane]] = {}  # by core
        self._lanes_left: Counter[int] = Counter()  # by block
        self._tasks: list[Iterator[None]] = []
        self._runnable: list[int] = []  # places among the tasks
        self._events: list[tuple[float, int]] = []  # when a copy is ready, and its task

    def run(self) -> Timing:
        timing = self._timing
        timing.launch_ns = timing.chip.launch_ns(
            timing.physical_cores, timing.on_cube, self._bandwidth.starts_cold
        )
        for block in range(timing.physical_cores):
            self._start(block, timing.launch_ns)
        while self._runnable or self._events:
            if self._runnable:
                next(self._tasks[self._runnable.pop()], None)
            else:
                next(self._tasks[heappop(self._events)[1]], None)
                if not timing.copies % _TICK_COPIES:
                    on_progress.get()()
        timing.last = max(timing.traces, key=lambda trace: trace.end_ns)
        timing.duration_ns = timing.last.end_ns
        return timing

    def _start(self, first: int, start_ns: float) -> None:
        """Start a block; if it has no work, the one that follows it on the same physical core."""
        timing = self._timing
        for block in range(first, timing.blocks, timing.physical_cores):
            if block >= timing.physical_cores:
                start_ns += timing.chip.rates.wave_us.value * 1000
            for trace in self._blocks[block]:
                trace.start_ns = trace.end_ns = start_ns
                timing.held.update(held_by_reductions(trace, timing.chip))
                self._lanes[trace.index] = [
                    _Lane(pipe, [start_ns], defaultdict(list)) for pipe in Pipe if trace.by_pipe[pipe]
                ]
                for lane in self._lanes[trace.index]:
                    self._lanes_left[block] += 1
                    self._runnable.append(len(self._tasks))
                    self._tasks.append(self._task(len(self._tasks), trace, lane))
            if self._lanes_left[block]:
                return

    def _reached(self, task: int, core: int, clock: Clock) -> float | None:
        """When a core has ended all that a clock counts. If it has not yet, the task is woken later."""
        reached_ns = self._timing.traces[core].start_ns
        for pipe, ends, waiting in self._lanes[core]:
            count = clock[pipe]
            if count >= len(ends):
                waiting[count].append(task)
                return None
            if ends[count] > reached_ns:
                reached_ns = ends[count]
        return reached_ns

    def _awaited(self, task: int, work: Instruction, before: Instruction | None) -> float | None:
        """The same for all that an instruction waits for on its own core."""
        is_met = before and work.clock is before.clock  # one clock need be met only once
        reached_ns = 0.0 if is_met else self._reached(task, work.core, work.clock)
        routine = self._timing.held.get(work)
        if reached_ns is None or not routine:
            return reached_ns
        fetched_ns = self._reached(task, work.core, [routine.number if pipe is V else 0 for pipe in Pipe])
        return None if fetched_ns is None else max(reached_ns, fetched_ns + self._result_ns)

    def _task(self, task: int, trace: CoreTrace, lane: _Lane) -> Iterator[None]:
        timing = self._timing
        pipe, ends, waiting = lane
        book = {MTE2: self._bandwidth.load, MTE3: self._bandwidth.store, FIX: self._bandwidth.store}.get(pipe)
        free_ns = -1.0  # when the pipe can take the next
        began_ns = 0.0
        before: Instruction | None = None
        for work in trace.by_pipe[pipe]:
            while (awaited_ns := self._awaited(task, work, before)) is None:
                yield
            ready_ns = max(free_ns, awaited_ns)
            was_idle = ready_ns > free_ns

            if pipe == V and not work.after:
                began_ns, free_ns = self._chains.span(work, ready_ns, before, began_ns)
                latency_ns = 0.0
            else:
                if pipe == S and was_idle and work.clock[V] > (before.clock[V] if before else 0):
                    ready_ns += self._result_ns
                busy_ns, latency_ns = cost_ns(work, timing.chip, timing.physical_cores)
                free_ns = ready_ns + busy_ns
            for signal in work.after:
                while (reached_ns := self._reached(task, signal.core, signal.clock)) is None:
                    yield
                signal.start_ns = signal.end_ns = reached_ns
                free_ns = max(free_ns, reached_ns)
            if book and work.reads:
                heappush(self._events, (ready_ns, task))
                yield
                through_ns, late_ns = book(work, trace, was_idle and not trace.is_cube, ready_ns)
                free_ns = max(free_ns, through_ns)
                latency_ns += late_ns

            # Latencies overlap. An instruction is drawn, and counted as busy, from the end of the one before.
            work.start_ns = max(ready_ns, ends[-1])
            work.end_ns = max(work.start_ns, free_ns + latency_ns)
            if work.after:  # waiting is no work, but nothing is issued meanwhile
                free_ns = work.end_ns
            else:
                timing.busy_ns[work.core][pipe] += work.end_ns - work.start_ns
            ends.append(work.end_ns)
            self._runnable += waiting.pop(work.number, ())
            before = work

        self._end_lane(trace, ends[-1])

    def _end_lane(self, trace: CoreTrace, end_ns: float) -> None:
        """The last of a block makes way for the next block on its physical core."""
        trace.end_ns = max(trace.end_ns, end_ns)
        self._lanes_left[trace.block] -= 1
        if not self._lanes_left[trace.block]:
            ended_ns = max(core.end_ns for core in self._blocks[trace.block])
            self._start(trace.block + self._timing.physical_cores, ended_ns)
