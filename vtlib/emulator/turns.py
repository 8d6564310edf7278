"""Cores take turns. Each runs on a greenlet, to its end or until it has to wait for others."""

from collections.abc import Callable, Sequence
from contextvars import copy_context

from greenlet import getcurrent, greenlet

from vtlib.hardware import Chip

from .checks.signals import explain_hang
from .findings import Report
from .signals import Signals
from .trace import CoreTrace, Instruction


class Turns:
    def __init__(self, signals: Signals, chip: Chip, report: Report) -> None:
        self._signals = signals
        self._report = report
        self._most_blocks = chip.cube_cores if signals.traces[0].is_cube else chip.vector_cores
        self._waiting: dict[greenlet, Sequence[Instruction]] = {}
        self._spare: list[greenlet] = []  # their cores have ended, and new ones are slow to make
        self._scheduler = getcurrent()
        self.executed: list[Instruction] = []  # of all cores, in an order that their signals allow

    def run(self, body: Callable[[CoreTrace], None]) -> None:
        traces = self._signals.traces
        try:
            for trace in traces:
                held = {traces[waits[0].core].block for waits in self._waiting.values()} - {trace.block}
                if len(held) >= self._most_blocks:
                    self._hang(held_cores=len(held))
                    for unstarted in traces[trace.index :]:
                        unstarted.halted = True
                    return
                self._switch(self._spare.pop() if self._spare else self._new_task(body), trace, trace)
                is_last_of_block = trace is traces[-1] or traces[trace.index + 1].block != trace.block
                while is_last_of_block and self._resume_one():  # so that a Cube core serves its two in turn
                    pass
            self._hang()
        finally:
            for task in [*self._waiting, *self._spare]:  # an exception on one core ends them all
                task.throw()

    def wait(self, waits: Sequence[Instruction]) -> bool:
        """Hold the running core until one of its waits can end. False if none ever will."""
        self._waiting[getcurrent()] = waits
        return bool(self._scheduler.switch())

    def _new_task(self, body: Callable[[CoreTrace], None]) -> greenlet:
        def run_cores(trace: CoreTrace) -> None:
            while True:
                body(trace)
                self._spare.append(getcurrent())
                trace = self._scheduler.switch()

        task = greenlet(run_cores)
        task.gr_context = copy_context()
        return task

    def _switch(self, task: greenlet, trace: CoreTrace, given: object) -> None:
        before = len(trace.executed)
        task.switch(given)
        self.executed += trace.executed[before:]

    def _resume_one(self) -> bool:
        for task, waits in self._waiting.items():
            if any(map(self._signals.raised, waits)):
                del self._waiting[task]
                self._switch(task, self._signals.traces[waits[0].core], True)
                return True
        return False

    def _hang(self, held_cores: int = 0) -> None:
        """Stop the cores that still wait: nothing is left to wake them."""
        explain_hang(self._signals, [waits[0] for waits in self._waiting.values()], held_cores, self._report)
        while self._waiting:
            self._waiting.popitem()[0].switch(False)
