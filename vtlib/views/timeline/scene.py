"""The rows of one run or several, the stretch of time that they open at, and where their findings are."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import NamedTuple

from vtlib.emulator import SET_FLAG, WAIT_FLAG, CoreTrace, Finding, Instruction, Run
from vtlib.emulator.bars import Bars
from vtlib.hardware import FIX, MTE1, MTE2, MTE3, M, Pipe, S, V, whole_number
from vtlib.messages import N_, tr

from .. import style
from .buffers import Slot, slots_of

Cores = int | Iterable[int] | None

# In the order in which data flows through them.
ROLES = {
    S: N_("scalar"),
    MTE2: N_("load"),
    MTE1: N_("to L0"),
    M: N_("Cube"),
    V: N_("vector"),
    FIX: N_("store"),
    MTE3: N_("store"),
}
TIME_LABEL = N_("modelled time since the launch (µs)")
MOST_CORES = 64
_MOST_BARS = 120  # in a row of the window that a run opens with
_WINDOW_INSTRUCTIONS = 24  # of the fullest pipe, in the window that a long run shows by default
_SLOT_HEIGHT = 0.6


@dataclass(eq=False)
class Core:
    run_name: str
    run: Run
    trace: CoreTrace
    findings: dict[int, Finding]  # of its run, by their numbers

    @cached_property
    def bars(self) -> Bars:
        return Bars(self.trace)

    @cached_property
    def slots(self) -> list[Slot]:
        return slots_of(self.trace)

    def blamed(self, finding: Finding) -> list[Instruction]:
        """The instructions of a finding that ran on this kind of core."""
        return [
            call for call in finding.instructions if self.run.traces[call.core].is_cube == self.trace.is_cube
        ]

    def awaited(self, call: Instruction) -> list[Instruction]:
        """On its own core; and of the other cores' signals, the last to come."""
        signals = [signal for signal in call.after if signal.core != call.core]
        return self.bars.awaited(call) + sorted(signals, key=lambda signal: signal.end_ns)[-1:]


class Row(NamedTuple):
    """A pipe, or a buffer. `y` is its middle, and a pipe's row is 1 high."""

    core: Core
    of: Pipe | Slot
    name: str
    y: float
    height: float
    busy: str = ""  # a pipe's share of its core's whole time
    heading: str = ""  # of the first row of each run, where there are several


class Mark(NamedTuple):
    """Where a finding is."""

    row: Row
    start_us: float
    end_us: float
    shape: str  # a "box" or only a "badge" on an instruction, a "stall" that never ends, or a core's "stop"
    number: int  # the finding's, from 1
    colour: str = style.RED
    words: str = ""


class Scene:
    """Of each run, by default, the core of the first finding, or else the last to end."""

    def __init__(
        self,
        runs: Mapping[str, Run],
        core: Cores = None,
        window_us: tuple[float, float] | None = None,
        advice: bool = True,
        buffers: bool = False,
    ) -> None:
        self.runs = runs
        self._with_buffers = buffers
        self.findings: dict[int, Finding] = {}  # by number
        self.launched = {}  # all the cores of each run
        for name, run in runs.items():
            kept = (finding for finding in run.findings if advice or finding.severity != "advice")
            own = dict(enumerate(kept, len(self.findings) + 1))
            self.findings |= own
            self.launched[name] = [Core(name, run, trace, own) for trace in run.traces]
        self.most_launched = max(len(run.traces) for run in runs.values())
        self.choose(core)
        self.window_us = self._default_window() if window_us is None else _checked_window(window_us)

    def choose(self, cores: Cores) -> None:
        """Lay out the rows of these cores, and mark them."""
        wanted = _checked_cores(cores, self.most_launched)
        self.cores = [
            core
            for launched in self.launched.values()
            for core in [launched[index] for index in wanted if index < len(launched)] or _likeliest(launched)
        ]
        self.rows = {(row.core, row.of): row for row in self._rows()}
        self.height = max(row.y + row.height / 2 for row in self.rows.values()) + 0.5  # in pipes' rows
        self.marks = [mark for core in self.cores for mark in self._marks(core)]
        traces = [core.trace for core in self.cores]
        self.halted = any(trace.halted for trace in traces)
        self.extent_us = (
            min(trace.start_ns for trace in traces) / 1000,
            max(trace.end_ns for trace in traces) / 1000,
        )

    def _rows(self) -> Iterator[Row]:
        y = 0.0
        unheaded = {name: name for name in self.runs if len(self.runs) > 1}
        for core in self.cores:
            trace = core.trace
            for pipe in _pipes(core):
                name = trace.label if len(self.cores) > len(self.runs) else tr(ROLES[pipe])
                busy = core.run.timing.busy_ns[trace.index][pipe] / (trace.working_ns or 1)
                yield Row(core, pipe, f"{name}  {pipe}", y, 1, f"{busy:.0%}", unheaded.pop(core.run_name, ""))
                y += 1
            for slot in core.slots if self._with_buffers else ():
                name = tr("{name} at {address}", name=slot.name.removesuffix("_local"), address=slot.start)
                yield Row(core, slot, name, y + 0.1, _SLOT_HEIGHT)
                y += _SLOT_HEIGHT
            y += 0.5

    def _marks(self, core: Core) -> Iterator[Mark]:
        """Of each finding's first occurrence; but a wait that never ends is marked on every core that has it."""
        trace = core.trace
        stalled = False
        for number, finding in core.findings.items():
            for call in core.blamed(finding):
                row = self.rows[core, call.pipe]
                start_us, end_us = (ns / 1000 for ns in core.bars.span_ns(call))
                if finding.kind != "deadlock":
                    if call.core == trace.index:
                        shape = "badge" if finding.severity == "advice" else "box"
                        yield Mark(row, start_us, end_us, shape, number, style.FINDINGS[finding.severity])
                elif trace.index in finding.cores and not hasattr(call, "end_ns") and call.op is not SET_FLAG:
                    words = tr("waits at {call} (line {line})", call=call.label, line=call.line)
                    if call.op is WAIT_FLAG:
                        words = tr("waits for {flag} (line {line})", flag=call.params, line=call.line)
                    stalled = True
                    yield Mark(row, start_us, start_us, "stall", number, words=words)
        if trace.halted and not stalled:
            number, words = _reason_to_stop(core)
            end_us = trace.end_ns / 1000
            yield Mark(self.rows[core, _pipes(core)[0]], end_us, end_us, "stop", number, words=words)

    def _default_window(self) -> tuple[float, float]:
        start, end = self.extent_us
        by_pipe = self.cores[0].trace.by_pipe
        # S and MTE1 take many small steps for each tile, so they do not set the scale.
        fullest = max(len(by_pipe[pipe]) for pipe in Pipe if pipe not in (S, MTE1))
        if len(self.cores) == 1 and fullest > _MOST_BARS:
            # Wide enough for a few instructions of each pipe, where one pipe has far more than the others.
            rarest = min(len(work) for work in by_pipe if len(work) > 3)
            width = (end - start) * max(_WINDOW_INSTRUCTIONS / fullest, min(3 / rarest, _MOST_BARS / fullest))
            marked = (mark.start_us for mark in self.marks if mark.number == 1 and mark.shape == "box")
            focus = end if self.halted else min(marked, default=start)
            start = max(start, min(focus - width / 4, end - width))
            end = start + width
        return start, start + (end - start or 1) * (1.5 if self.halted else 1.01)


def _likeliest(launched: list[Core]) -> list[Core]:
    """One core; or in a mixed launch, a Cube core with its vector cores."""
    last = max(launched, key=lambda core: core.trace.end_ns)
    suspects = (cores for finding in last.findings.values() if (cores := concerned(finding, len(launched))))
    blocks = {launched[index].trace.block for index in next(suspects, [last.trace.index])}
    return [core for core in launched if core.trace.block in blocks]


def concerned(finding: Finding, launched: int) -> list[int]:
    """The cores on which to see a finding. Of cores that wait for another: the first, and one that never came."""
    if finding.instructions:
        return [finding.instructions[-1].core]
    absent = [index for index in range(launched) if finding.kind == "deadlock" and index not in finding.cores]
    return [*finding.cores[:1], *absent[:1]]


def _pipes(core: Core) -> list[Pipe]:
    shown = {MTE2, MTE1, M, FIX} if core.trace.is_cube else {MTE2, V, MTE3}
    shown |= {call.pipe for finding in core.findings.values() for call in core.blamed(finding)}
    return [pipe for pipe in ROLES if pipe in shown or core.trace.by_pipe[pipe]]


def _reason_to_stop(core: Core) -> tuple[int, str]:
    """The finding's number, or 0; and words for the place."""
    for number, finding in core.findings.items():
        if not finding.instructions and core.trace.index in finding.cores:
            if finding.kind == "deadlock" and finding.sources:
                return number, tr("hangs at line {line}", line=finding.lines[0])
            return number, tr("the core stops here")
    return 0, tr("the core stops here" if core.trace.program else "it never starts")


def _checked_cores(cores: Cores, launched: int) -> list[int]:
    if cores is None:
        return []
    wanted = cores if isinstance(cores, Iterable) and not isinstance(cores, str) else [cores]
    indices = [whole_number("core", core, least=0, most=launched - 1) for core in dict.fromkeys(wanted)]
    if not 1 <= len(indices) <= MOST_CORES:
        raise ValueError(
            tr("core must name from 1 to {most} cores, not {n}", most=MOST_CORES, n=len(indices))
        )
    return indices


def _checked_window(window_us: object) -> tuple[float, float]:
    match list(window_us) if isinstance(window_us, Iterable) else None:
        case [Real() as start, Real() as end] if 0 <= float(start) < float(end) < math.inf:
            return float(start), float(end)
    raise ValueError(
        tr("window_us must be (start, end) with 0 <= start < end, not {given!r}", given=window_us)
    )
