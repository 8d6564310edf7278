"""The rows of one run or several, and all that lies in any window of their time."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from numbers import Real
from typing import Literal, NamedTuple, TypeAlias

from vtlib.emulator.bars import Bar, Bars, slices
from vtlib.emulator.findings import Finding
from vtlib.emulator.run import Run
from vtlib.emulator.trace import SET_FLAG, WAIT_FLAG, CoreTrace, Instruction
from vtlib.hardware import Pipe, whole_number
from vtlib.hardware.pipes import FIX, MTE1, MTE2, MTE3, M, S, V
from vtlib.messages import N_, tr
from vtlib.views import style
from vtlib.views.timeline.buffers import Slot, slots_of

Cores: TypeAlias = int | Iterable[int] | None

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
HOLDING = style.tint(style.GREY, 0.3)
MOST_BARS = 240  # in a row; with more, the row shows how busy it is
MOST_ARROWS = 48
MOST_CORES = 64
_MOST_BARS_IN_ALL = 2400
_WINDOW_INSTRUCTIONS = 24  # of the fullest pipe, in the window that a long run shows by default
_SLOT_HEIGHT = 0.6
_SHADES = {pipe: (colour, style.tint(colour, 0.5)) for pipe, colour in style.PIPES.items()}


def tile_colour(pipe: Pipe, tile: int) -> str:
    return _SHADES[pipe][tile % 2]


@dataclass(eq=False)
class Core:
    """One core of one of the scene's runs."""

    run_name: str
    run: Run
    trace: CoreTrace

    @cached_property
    def bars(self) -> Bars:
        return Bars(self.trace)

    @cached_property
    def slots(self) -> list[Slot]:
        return slots_of(self.trace)

    @property
    def label(self) -> str:
        return self.trace.label

    def spelled(self, it: Instruction) -> str:
        return it.said.worded(self.trace.cpp)

    def like_its_own(self, finding: Finding) -> list[Instruction]:
        """The instructions of a finding that ran on this kind of core."""
        kinds = ((it, self.run.traces[it.core].is_cube) for it in finding.instructions)
        return [it for it, is_cube in kinds if is_cube == self.trace.is_cube]


class Row(NamedTuple):
    """A pipe, or a buffer. `y` is its middle, and a pipe's row is 1 high."""

    core: Core
    of: Pipe | Slot
    name: str
    y: float
    height: float = 1

    @property
    def busy_share(self) -> float | None:
        trace = self.core.trace
        if isinstance(self.of, Slot):
            return None
        return self.core.run.timing.busy_ns[trace.index][self.of] / (trace.end_ns - trace.start_ns or 1)


class Box(NamedTuple):
    """A bar; or, with `busy_share`, a slice of a crowded row. `names` are longest first."""

    row: int
    start_us: float
    end_us: float
    colour: str
    names: Sequence[str] = ()
    work: Sequence[Instruction] = ()
    busy_share: float | None = None


class Arrow(NamedTuple):
    from_us: float
    from_row: int
    to_us: float
    to_row: int


class Mark(NamedTuple):
    """Where a finding is: a box round an instruction, a wait that never ends, or the end of its core."""

    row: int
    start_us: float
    end_us: float
    shape: Literal["box", "badge", "stall", "stop"]
    number: int  # the finding's, from 1
    colour: str
    words: str = ""


@dataclass
class Frame:
    boxes: list[Box] = field(default_factory=list)
    arrows: list[Arrow] = field(default_factory=list)

    @property
    def summarised(self) -> bool:
        return any(box.busy_share is not None for box in self.boxes)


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
        self.runs, self._with_buffers = dict(runs), buffers
        self.findings = [
            (name, it)
            for name, run in runs.items()
            for it in run.findings
            if advice or it.severity != "advice"
        ]
        self._known: dict[tuple[str, int], Core] = {}
        self.choose(core)
        self.window_us = self._default_window() if window_us is None else _checked(window_us)

    def core(self, run_name: str, index: int) -> Core:
        run = self.runs[run_name]
        return self._known.setdefault((run_name, index), Core(run_name, run, run.traces[index]))

    def choose(self, core: Cores) -> None:
        """Lay out the rows of these cores."""
        launched = max(len(run.traces) for run in self.runs.values())  # a mixed launch has several a block
        wanted = [] if core is None else _checked_cores(core, launched)
        self.cores = [
            self.core(name, index)
            for name, run in self.runs.items()
            for index in [it for it in wanted if it < len(run.traces)] or self._likeliest_block(name)
        ]
        self.rows: list[Row] = []
        top = -0.5
        for each in self.cores:
            for pipe in self._pipes(each):
                self.rows.append(Row(each, pipe, self._row_name(each, pipe), top + 0.5))
                top += 1
            for slot in each.slots if self._with_buffers else ():
                name = tr("{name} at {address}", name=slot.name.removesuffix("_local"), address=slot.start)
                self.rows.append(Row(each, slot, name, top + 0.3 + _SLOT_HEIGHT / 2, _SLOT_HEIGHT))
                top += _SLOT_HEIGHT
            top += 0.5
        self._places = {(row.core, row.of): index for index, row in enumerate(self.rows)}

    @property
    def height(self) -> float:
        """In pipes' rows."""
        return self.rows[-1].y + self.rows[-1].height / 2 + 0.5

    @property
    def extent_us(self) -> tuple[float, float]:
        traces = [it.trace for it in self.cores]
        return min(it.start_ns for it in traces) / 1000, max(it.end_ns for it in traces) / 1000

    def row_of(self, core: Core, it: Instruction) -> int | None:
        return self._places.get((self.core(core.run_name, it.core), it.pipe))

    def awaited(self, core: Core, it: Instruction) -> list[Instruction]:
        """On its own core; and of the other cores' signals, the last to come."""
        signals = sorted((each for each in it.after if each.core != it.core), key=lambda each: each.end_ns)
        return core.bars.awaited(it) + signals[-1:]

    def frame(self, from_us: float, to_us: float, screens: int = 1) -> Frame:
        """All from one time to another, which is `screens` wide."""
        frame, window_ns = Frame(), (from_us * 1000, to_us * 1000)
        most = screens * max(8, min(MOST_BARS, _MOST_BARS_IN_ALL // len(self.rows)))
        for index, (core, of, *_) in enumerate(self.rows):
            if isinstance(of, Slot):
                frame.boxes += _slot_boxes(index, core, of, *window_ns, most)
            elif core.bars.count(of, *window_ns) <= most:
                frame.boxes += _boxes(index, core.bars.between(of, *window_ns))
            else:
                frame.boxes += [
                    Box(index, start / 1000, end / 1000, style.PIPES[of], (), sample, share)
                    for start, end, share, sample in slices(core.trace.by_pipe[of], *window_ns, most // 2)
                ]
        bars = [box for box in frame.boxes if isinstance(self.rows[box.row].of, Pipe)]
        if not frame.summarised and len(bars) <= 2 * MOST_ARROWS * screens:
            for box in bars:
                core = self.rows[box.row].core
                for cause in self.awaited(core, box.work[0]):
                    if (row := self.row_of(core, cause)) is not None and row != box.row:
                        until_us = box.start_us if cause.core == core.trace.index else box.end_us
                        frame.arrows.append(Arrow(cause.end_ns / 1000, row, until_us, box.row))
        return frame

    def marks(self) -> Iterator[Mark]:
        """Of each finding's first occurrence; but a wait that never ends is marked on every core that has it."""
        for core in self.cores:
            trace, first_row = core.trace, self._places[core, self._pipes(core)[0]]
            own = {n: it for n, (name, it) in enumerate(self.findings, 1) if name == core.run_name}
            marks = [mark for number, it in own.items() for mark in self._marks_of(core, number, it)]
            yield from marks
            if trace.halted and not any(mark.shape == "stall" for mark in marks):
                causes = (n for n, it in own.items() if not it.instructions and trace.index in it.cores)
                number, end_us, words = next(causes, 0), trace.end_ns / 1000, tr("the core stops here")
                if number and own[number].kind == "deadlock" and own[number].sources:
                    words = tr("waits for other cores (line {line})", line=own[number].sources[0].line)
                yield Mark(first_row, end_us, end_us, "stop", number, style.RED, words)

    def _marks_of(self, core: Core, number: int, finding: Finding) -> Iterator[Mark]:
        colour = style.FINDINGS[finding.severity]
        for it in core.like_its_own(finding):
            start_us, end_us = (ns / 1000 for ns in core.bars.span_ns(it))
            row = self._places[core, it.pipe]
            if finding.kind != "deadlock":
                if it.core == core.trace.index:
                    shape: Literal["box", "badge"] = "badge" if finding.severity == "advice" else "box"
                    yield Mark(row, start_us, end_us, shape, number, colour)
            elif core.trace.index in finding.cores and it.op is WAIT_FLAG:
                words = tr("waits for {flag} (line {line})", flag=it.params, line=it.source.line)
                yield Mark(row, start_us, start_us, "stall", number, colour, words)
            elif core.trace.index in finding.cores and not hasattr(it, "end_ns") and it.op is not SET_FLAG:
                words = tr("waits at {call} (line {line})", call=core.spelled(it), line=it.source.line)
                yield Mark(row, start_us, start_us, "stall", number, colour, words)

    def _likeliest_block(self, run_name: str) -> list[int]:
        """One core; or in a mixed launch, a Cube core with its vector cores."""
        traces = self.runs[run_name].traces
        block = traces[self._likeliest_core(run_name)].block
        return [it.index for it in traces if it.block == block]

    def _likeliest_core(self, run_name: str) -> int:
        for name, finding in self.findings:
            if name == run_name and (finding.instructions or finding.cores):
                return finding.instructions[-1].core if finding.instructions else finding.cores[0]
        return max(self.runs[run_name].traces, key=lambda trace: trace.end_ns).index

    def _pipes(self, core: Core) -> list[Pipe]:
        used = {pipe for pipe in Pipe if core.trace.by_pipe[pipe]}
        usual = {MTE2, MTE1, M, FIX} if core.trace.is_cube else {MTE2, V, MTE3}
        blamed = {
            it.pipe for name, each in self.findings if name == core.run_name for it in core.like_its_own(each)
        }
        return [pipe for pipe in ROLES if pipe in used | usual | blamed]

    def _row_name(self, core: Core, pipe: Pipe) -> str:
        return f"{core.label if len(self.cores) > len(self.runs) else tr(ROLES[pipe])}  {pipe}"

    def _default_window(self) -> tuple[float, float]:
        start, end = self.extent_us
        traces = [it.trace for it in self.cores]
        halted = any(trace.halted for trace in traces)
        # S and MTE1 take many small steps for each tile, so they do not set the scale.
        fullest = max(len(trace.by_pipe[pipe]) for trace in traces for pipe in Pipe if pipe not in (S, MTE1))
        if len(traces) == 1 and fullest > MOST_BARS // 2:
            # Wide enough for a few instructions of each pipe, where one pipe has far more than the others.
            rarest = min(len(work) for work in traces[0].by_pipe if len(work) > 3)
            width = (end - start) * max(
                _WINDOW_INSTRUCTIONS / fullest, min(3 / rarest, MOST_BARS / 2 / fullest)
            )
            marked = (it.start_us for it in self.marks() if it.number == 1 and it.shape == "box")
            start = max(start, min((end if halted else min(marked, default=start)) - width / 4, end - width))
            end = start + width
        return start, start + ((end - start) or 1) * (1.5 if halted else 1.01)


def _boxes(row: int, bars: Sequence[Bar]) -> Iterator[Box]:
    """A bar with little room is called by what tells it from its neighbours: its tile, or its operation."""
    alike = len({bar.name for bar in bars}) == 1
    for it in bars:
        name, tile = it.name, it.tile
        short = (
            [f"{name[:3]}{tile}", str(tile)] if alike or it.first.gm_access else [name, name[:4], name[:3]]
        )
        colour = tile_colour(it.first.pipe, tile)
        yield Box(row, it.start_ns / 1000, it.end_ns / 1000, colour, [f"{name} {tile}", *short], [it.first])


def _slot_boxes(row: int, core: Core, slot: Slot, from_ns: float, to_ns: float, most: int) -> Iterator[Box]:
    """Each use, and a pale box for as long as the buffer holds something that is yet to be read."""
    first, stop = (bisect_left(slot.uses, ns, key=lambda use: use.by.start_ns) for ns in (from_ns, to_ns))
    uses = slot.uses[max(0, first - 1) : stop + 1] if stop - first <= most else []
    for (before, _), (it, writes) in pairwise(uses):
        if not writes and before.end_ns < it.start_ns:
            yield Box(row, before.end_ns / 1000, it.start_ns / 1000, HOLDING)
    for it, _ in uses:
        tile = core.bars.tile(it)
        yield Box(row, it.start_ns / 1000, it.end_ns / 1000, tile_colour(it.pipe, tile), [str(tile)], [it])


def _checked_cores(core: int | Iterable[int], launched: int) -> list[int]:
    wanted = core if isinstance(core, Iterable) and not isinstance(core, str) else [core]
    cores = list(dict.fromkeys(whole_number("core", it, least=0, most=launched - 1) for it in wanted))
    if not 1 <= len(cores) <= MOST_CORES:
        raise ValueError(tr("core must name from 1 to {most} cores, not {n}", most=MOST_CORES, n=len(cores)))
    return cores


def _checked(window_us: tuple[float, float]) -> tuple[float, float]:
    ends = tuple(window_us) if isinstance(window_us, Iterable) else ()
    if (
        len(ends) != 2
        or not all(isinstance(it, Real) for it in ends)
        or not 0 <= ends[0] < ends[1] < math.inf
    ):
        raise ValueError(tr("window_us must be (start, end) with 0 <= start < end, not {it!r}", it=window_us))
    return float(ends[0]), float(ends[1])
