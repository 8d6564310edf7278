"""Runs a kernel's body once for each core, then checks and times the traces."""

import gc
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace

import numpy as np

from vtlib.emulator.arrays import GlobalMemory
from vtlib.emulator.checks.passes import check_core, check_gm
from vtlib.emulator.checks.races import Mends
from vtlib.emulator.checks.speed import Adviser
from vtlib.emulator.core import Core, Halt
from vtlib.emulator.findings import Report
from vtlib.emulator.memory import Contents, Memory, on_chip_memories
from vtlib.emulator.progress import Progress
from vtlib.emulator.run import Run
from vtlib.emulator.source import FrontEnd
from vtlib.emulator.timing import time_traces
from vtlib.emulator.trace import CoreTrace
from vtlib.hardware import Chip
from vtlib.hardware.pipes import FIX, MTE3, S

INSTRUCTION_LIMIT = 2_000_000
_TICK_INSTRUCTIONS = 4096
_BY_ADDRESS = ("race", "core-overlap", "out-of-bounds", "output-gap")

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
    def __init__(self, name: str, front: FrontEnd, gm: GlobalMemory, settings: Settings) -> None:
        self.name, self.front, self.gm, self.cores, self.chip = name, front, gm, settings.cores, settings.chip
        self.values, self.limit = settings.values, settings.instruction_limit
        self.report, self.mends, self.progress = Report(), Mends(), Progress(name)
        self.traces: list[CoreTrace] = []
        self.issued = 0  # by the cores that have finished

    def run(self, body: Callable[[], object]) -> Run:
        if running_core.get():
            raise RuntimeError(f"{self.name} was launched inside a kernel: call a helper as {self.name}(...)")
        try:
            with np.errstate(all="ignore"), _collector_paused():
                memories, names = on_chip_memories(self.chip), dict[Hashable, str]()
                for index in range(self.cores):
                    self._run_core(index, body, memories, names)
                check_gm(self.traces, self.mends, self.report)
                timing = time_traces(
                    self.traces, self.chip, lambda share: self.progress.update("timing", share)
                )
                if not self.report.has_error:
                    Adviser(self.traces, self.chip, timing, self.report).advise()
        finally:
            self.progress.close()
            self.gm.release()
        findings = self.report.findings(self.cores)
        if not self.values and any(it.reads for trace in self.traces for it in trace.by_pipe[S]):
            doubt = (
                " With values=False, get_value gives 0: if addresses come from the data, run it with values."
            )
            findings = tuple(
                replace(it, message=it.message + doubt) if it.kind in _BY_ADDRESS else it for it in findings
            )
        return Run(self.name, self.chip, self.values, tuple(self.traces), findings, timing, self.gm)

    def _run_core(
        self, index: int, body: Callable[[], object], memories: dict[str, Memory], names: dict[Hashable, str]
    ) -> None:
        trace = CoreTrace(index)
        self.traces.append(trace)
        contents = Contents(self.gm.live) if self.values else None
        core = Core(
            trace, self.chip, self.cores, memories, contents, self.report, self._tick, names, self.front
        )
        token = running_core.set(core)
        try:
            body()
            core.finish()
        except Halt:
            trace.halted = True
        finally:
            running_core.reset(token)
        self.issued += len(trace.program)
        core.unwritten.follow()
        check_core(self.traces, self.chip, self.mends, self.report)

    def _tick(self, trace: CoreTrace) -> int:
        """Enforce the limit and show progress. Returns the length of the program at which to call again."""
        room = self.limit - self.issued - len(trace.declarations) // 1024 * 4096  # each weighs four
        if len(trace.program) > room:
            raise InstructionLimitError(
                f"{self.name} passed {self.limit:,} instructions, on core {trace.index}. Look for a loop that "
                "never ends or a tiny tile; if the run is really that long, pass a larger instruction_limit= to "
                "vtlib.emulate."
            )
        self.progress.update("running", self._share_done(trace))
        return min(len(trace.program) + _TICK_INSTRUCTIONS, room + 1)

    def _share_done(self, trace: CoreTrace) -> float:
        if trace.index:
            return (trace.index + min(1.0, len(trace.program) * trace.index / (self.issued + 1))) / self.cores
        # The first core has no other to go by, so see how far into its array it has stored.
        for store in trace.by_pipe[MTE3][-1:] + trace.by_pipe[FIX][-1:]:
            return min(store.writes[0].stop / (store.writes[0].memory.size_bytes + 1), 1 / self.cores)
        return 0.0


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A trace only grows, and Python's cycle collector would scan it again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
