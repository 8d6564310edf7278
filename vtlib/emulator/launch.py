"""Runs a kernel's body once for each core, then checks and times the traces."""

import gc
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from functools import partial

import numpy as np
from greenlet import getcurrent, greenlet

from vtlib.emulator.arrays import GlobalMemory
from vtlib.emulator.checks.passes import check_core, check_gm
from vtlib.emulator.checks.races import Mends
from vtlib.emulator.checks.signals import check_signals, explain_hang
from vtlib.emulator.checks.speed import Adviser
from vtlib.emulator.core import Core, Halt
from vtlib.emulator.findings import Report
from vtlib.emulator.instruction import Instruction, Operation
from vtlib.emulator.memory import on_chip_memories
from vtlib.emulator.progress import on_progress, progress_bar
from vtlib.emulator.run import Run
from vtlib.emulator.signals import Channel, Signals
from vtlib.emulator.source import FrontEnd
from vtlib.emulator.timing import time_traces
from vtlib.emulator.trace import CoreTrace
from vtlib.hardware import Chip
from vtlib.hardware.pipes import S
from vtlib.messages.refusals import Launching

INSTRUCTION_LIMIT = 2_000_000
_TICK_INSTRUCTIONS = 512
_CUBE, _VECTOR = True, False
BLOCKS = {  # the cores of one block, by kernel type
    "": (None,),
    **dict.fromkeys(["AIV_ONLY", "MIX_AIV_1_0", "MIX_AIV_HARD_SYNC"], (_VECTOR,)),
    **dict.fromkeys(["AIC_ONLY", "MIX_AIC_1_0", "MIX_AIC_HARD_SYNC"], (_CUBE,)),
    "MIX_AIC_1_1": (_CUBE, _VECTOR),
    "MIX_AIC_1_2": (_CUBE, _VECTOR, _VECTOR),
}

running_core: ContextVar[Core | None] = ContextVar("running_core", default=None)


class InstructionLimitError(RuntimeError):
    """A launch issued more instructions than its limit."""


@dataclass(frozen=True)
class Settings:
    """What `emulate` is told, beside the kernel's own arguments."""

    cores: int
    chip: Chip
    values: bool = True
    instruction_limit: int = INSTRUCTION_LIMIT
    l2: str = "cold"
    auto_sync: bool = True
    kernel_type: str = ""  # a name of `asc.KernelType`; without one, what the kernel uses decides


class Launch:
    """Each core is a greenlet. It runs to its end, or until it has to wait for others."""

    def __init__(self, name: str, front: FrontEnd, gm: GlobalMemory, settings: Settings) -> None:
        self.name, self.front, self.gm, self.settings = name, front, gm, settings
        self.memories = on_chip_memories(settings.chip)
        self.names: dict[Hashable, str] = {}  # finding a tensor's name is slow, so the cores share them
        self.traces = list(_new_traces(settings, front.cpp))
        self.report, self.signals = Report(self.traces, front.cpp), Signals(self.traces)
        self._mends = Mends()
        self._executed: list[Instruction] = []  # of all cores, in an order that their signals allow
        self._waiting: dict[greenlet, tuple[Core, Operation, Sequence[Channel]]] = {}
        self._has_hung = False
        self.has_guessed = False  # it needed a value, in a run without values
        self.issued = self.next_tick = 0

    def run(self, body: Callable[[], object]) -> Run:
        if running_core.get():
            raise RuntimeError(Launching.INSIDE_KERNEL(name=self.name))
        settings, traces, report = self.settings, self.traces, self.report
        try:
            with np.errstate(all="ignore"), collector_paused(), progress_bar(self.name) as self._progress:
                self._run_cores(body)
                check_signals(self.signals, report)
                check_gm(traces, self._executed, self._mends, report)
                timing = time_traces(traces, settings.chip, self._show_progress, warm=settings.l2 == "warm")
                if not report.has_error:
                    Adviser(traces, settings.chip, timing, report).advise()
        finally:
            self.gm.release()
        findings = report.findings(scalars_were_guessed=self.has_guessed)
        return Run(self.name, settings.chip, settings.values, tuple(traces), findings, timing, self.gm)

    def tick(self, trace: CoreTrace) -> None:
        """Enforce the limit, and show progress. A core calls it when `issued` reaches `next_tick`."""
        limit = self.settings.instruction_limit
        if self.issued > limit:
            raise InstructionLimitError(Launching.TOO_LONG(name=self.name, limit=limit, core=trace.label))
        self.next_tick = min(self.issued + _TICK_INSTRUCTIONS, limit + 1)
        if trace.index and (first := len(self.traces[0].program)):
            self._progress.total = max(first * len(self.traces), self.issued)  # judged by the first core
        self._show_progress()

    def _show_progress(self) -> None:
        self._progress.update(self.issued - self._progress.n)
        on_progress.get()()

    def wait(self, core: Core, op: Operation, channels: Sequence[Channel]) -> None:
        """Hold a core until one of the channels is up."""
        trace, signals = core.trace, self.signals
        while not (channel := next((it for it in channels if signals.is_up(trace, it)), None)):
            if self._has_hung:
                raise Halt
            self._waiting[getcurrent()] = core, op, channels
            self._scheduler.switch()
        if self._has_hung:  # the cores that it waited for would never have started
            raise Halt
        signals.learn(trace, core.issue(op, S, channel, after=signals.take(trace, channel)))

    def _run_cores(self, body: Callable[[], object]) -> None:
        self._scheduler, chip = getcurrent(), self.settings.chip
        try:
            for trace in self.traces:
                blocks = {core.trace.block for core, _, _ in self._waiting.values()} - {trace.block}
                if len(blocks) >= (chip.cube_cores if self.traces[0].is_cube else chip.vector_cores):
                    self._hang(physical_cores=len(blocks))
                task = greenlet(partial(self._run_core, trace, body))
                task.gr_context = copy_context()
                self._step(trace, task.switch)
                while self._resume_one():
                    pass
            self._hang()
        finally:
            while self._waiting:  # an exception on one core ends them all
                self._waiting.popitem()[0].throw()

    def _step(self, trace: CoreTrace, go_on: Callable[[], object]) -> None:
        before = len(trace.executed)
        go_on()
        self._executed += trace.executed[before:]

    def _resume_one(self) -> bool:
        for task, (core, _, channels) in self._waiting.items():
            if any(self.signals.is_up(core.trace, it) for it in channels):
                del self._waiting[task]
                self._step(core.trace, task.switch)
                return True
        return False

    def _hang(self, physical_cores: int = 0) -> None:
        """Stop the cores that still wait: nothing is left to wake them."""
        waiters = [(core.trace, op, core.source, channels) for core, op, channels in self._waiting.values()]
        explain_hang(self.signals, waiters, physical_cores, self.report)
        while self._waiting:
            self._has_hung = True
            self._waiting.popitem()[0].switch()

    def _run_core(self, trace: CoreTrace, body: Callable[[], object]) -> None:
        core = Core(trace, self)
        token = running_core.set(core)
        try:
            body()
            core.finish()
        except Halt:
            trace.halted = True
        finally:
            running_core.reset(token)
        core.unwritten.follow()
        check_core(self.traces, trace, self.settings.chip, self._mends, self.report)


def _new_traces(settings: Settings, cpp: bool) -> Iterator[CoreTrace]:
    kinds = BLOCKS[settings.kernel_type]
    orders_v = settings.auto_sync or settings.chip.arch == 3510
    for block in range(settings.cores):
        for place, is_cube in enumerate(kinds):
            block_idx = block * (len(kinds) - 1) + place - 1 if place else block
            index = block * len(kinds) + place
            yield CoreTrace(
                index, block, block_idx, is_cube, len(kinds) > 1, settings.auto_sync, orders_v, cpp
            )


@contextmanager
def collector_paused() -> Iterator[None]:
    """A trace only grows, and Python's cycle collector would scan it again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
