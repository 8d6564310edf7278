"""A row for each pipe of some cores, over a window of time. Its cost does not grow with the trace."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, pairwise
from operator import attrgetter

import numpy as np

from vtlib.emulator.trace import CoreTrace, Instruction
from vtlib.hardware import Pipe
from vtlib.hardware.pipes import FIX, MTE1, MTE2, MTE3, M, S, V
from vtlib.views import style
from vtlib.views.canvas import WIDTH_PX, Canvas
from vtlib.views.panel import Axis, Panel

ROLES = {S: "scalar", MTE2: "load", MTE1: "to L0", M: "Cube", V: "vector", FIX: "store", MTE3: "store"}
TIME_LABEL = "modelled time since the launch (µs)"
LEFT_PX, RIGHT_PX = 104, WIDTH_PX - 60
BAR = 0.56  # of a row's height; arrows cross the rest
MOST_BARS = 240  # in a row; with more, the row shows how busy it is
TILE_KEYS = {"even tile": style.MUTED, "odd tile": style.tint(style.MUTED, 0.5)}
_MOST_BARS_IN_ALL = 2400
_MOST_ARROWS = 48
_MOST_COUNTED = 2000  # a tile's number takes a count from the start, so later tiles go without
_SHADES = {pipe: (colour, style.tint(colour, 0.5)) for pipe, colour in style.PIPES.items()}
_START, _END = attrgetter("start_ns"), attrgetter("end_ns")


def tile_colour(pipe: Pipe, tile: int) -> str:
    return _SHADES[pipe][tile % 2]


def pipes_in_use(traces: Sequence[CoreTrace], also: Sequence[Pipe] = ()) -> list[Pipe]:
    """In the order in which data flows through them."""
    used = {pipe for pipe in Pipe if any(trace.by_pipe[pipe] for trace in traces)} | set(also)
    usual = {MTE2, MTE1, M, FIX} if used & {MTE1, M, FIX} else {MTE2, V, MTE3}
    return [pipe for pipe in ROLES if pipe in used | usual]


class Timeline:
    """Draws itself. `rows` maps a core and a pipe to its y in `panel`, whose x is in microseconds."""

    def __init__(
        self,
        canvas: Canvas,
        traces: Sequence[CoreTrace],
        pipes: Sequence[Pipe],
        top: float,
        bottom: float,
        time: Axis,
        title: str = "",
    ) -> None:
        self.traces = traces
        self.rows = {
            (trace.index, pipe): place * (len(pipes) + 0.5) + row
            for place, trace in enumerate(traces)
            for row, pipe in enumerate(pipes)
        }
        last = max(self.rows.values())
        self.row_px = (bottom - top) / (last + 1)
        self.roomy = self.row_px >= 15
        y = Axis(last + 0.5, -0.5, ticks=self._row_names(pipes))
        self.panel = canvas.panel(top, bottom, time, y, left=LEFT_PX, right=RIGHT_PX, title=title)
        self.summarised = False
        self._shown: list[tuple[CoreTrace, Instruction]] = []
        self._draw_work(pipes)

    def _row_names(self, pipes: Sequence[Pipe]) -> dict[float, str]:
        if len(self.traces) == 1:
            return {y: f"{ROLES[pipe]}  {pipe}" for (_, pipe), y in self.rows.items()}
        if self.roomy:
            return {y: f"core {core}  {pipe}" for (core, pipe), y in self.rows.items()}
        named = self.traces[:: int(16 / (self.row_px * len(pipes))) + 1]
        return {self.rows[trace.index, pipes[len(pipes) // 2]]: f"core {trace.index}" for trace in named}

    def _draw_work(self, pipes: Sequence[Pipe]) -> None:
        panel, most = self.panel, max(8, min(MOST_BARS, _MOST_BARS_IN_ALL // len(self.rows)))
        from_ns, to_ns = panel.x.start * 1000, panel.x.end * 1000
        height = BAR if self.roomy else 0.9
        bars: list[tuple[float, float, float, float, str]] = []
        for trace in self.traces:
            numbers = _TileNumbers(trace)
            for pipe in pipes:
                work, y, colour = trace.by_pipe[pipe], self.rows[trace.index, pipe], style.PIPES[pipe]
                shown = range(bisect_right(work, from_ns, key=_END), bisect_left(work, to_ns, key=_START))
                if len(shown) > most * (4 if pipe is MTE1 else 1):  # many of those make one bar
                    self.summarised = True
                    for start, width, share in _busy_shares(work, from_ns, to_ns, most // 2):
                        bars.append((start, y + height / 2, width, -height * share, colour))
                    continue
                numbered = self.roomy and shown.start < _MOST_COUNTED
                part = work[0 if numbered and pipe is MTE1 else shown.start : shown.stop]
                for index, (it, end_ns, count) in enumerate(_bars(part), shown.start):
                    number = (count if pipe is MTE1 else numbers[it]) if numbered else None
                    tile = index if number is None else number
                    if end_ns > from_ns:
                        self._shown.append((trace, it))
                        start, end = max(it.start_ns, from_ns) / 1000, min(end_ns, to_ns) / 1000
                        bars.append((start, y - height / 2, end - start, height, tile_colour(pipe, tile)))
                        if self.row_px >= 22:
                            _label(panel, start, end, y, _names(it, number), bars[-1][-1])
        if bars:
            x, y_, width_, height_, colours = zip(*bars, strict=True)
            # A sliver of white parts neighbours, where they are wide enough to spare it.
            pixel = (panel.x.end - panel.x.start) / (RIGHT_PX - LEFT_PX)
            widths = np.array(width_)
            widths = np.where((widths > 5 * pixel) & ~np.less(height_, 0), widths - pixel, widths)
            panel.bars(x, y_, widths, height_, colours, least_px=1)

    def draw_flags(self) -> bool:
        """An arrow from each instruction to one that a flag or a barrier holds back. False if there is no room."""
        if self.summarised or self.row_px < 22 or len(self._shown) > 2 * _MOST_ARROWS:
            return False
        arrows = []
        for trace, it in self._shown:
            for cause in _awaited(trace, it):
                y_from, y_to = self.rows[it.core, cause.pipe], self.rows[it.core, it.pipe]
                edge = BAR / 2 if y_to > y_from else -BAR / 2
                arrows.append((cause.end_ns / 1000, y_from + edge, it.start_ns / 1000, y_to - edge))
        if not 0 < len(arrows) <= _MOST_ARROWS:
            return False
        self.panel.arrows(arrows, width_px=1)
        return True

    def draw_busy(self, busy_ns: Sequence[Sequence[float]]) -> None:
        """Beside each row, the share of its core's whole time for which that pipe works."""
        if not self.roomy:
            return
        panel, spans = self.panel, {trace.index: trace.end_ns - trace.start_ns for trace in self.traces}
        text, x = panel.canvas.text, WIDTH_PX - 16
        text(x, panel.top - 1, "busy", align="right", valign="bottom", colour=style.MUTED, size=11)
        for (core, pipe), y in self.rows.items():
            text(x, panel.y_px(y), f"{busy_ns[core][pipe] / (spans[core] or 1):.0%}", align="right", size=11)


class _TileNumbers(dict[Instruction, int | None]):
    """Counts from the start of the trace, only as far as it is asked to, and gives up where that is far."""

    def __init__(self, trace: CoreTrace) -> None:
        self._rest = islice(trace.numbered(), 3 * _MOST_COUNTED)

    def __missing__(self, wanted: Instruction) -> int | None:
        for it, tile in self._rest:
            self[it] = tile
            if it is wanted:
                return tile
        return None


def _bars(work: list[Instruction]) -> Iterator[tuple[Instruction, float, int]]:
    """Each bar's first instruction, its end, and its place among its like. The pieces of an L0 tile make one bar."""
    counts: Counter[object] = Counter()
    for (memory, _), group in groupby(
        work, lambda it: (it.writes[0].memory, it.clock) if it.pipe is MTE1 else (None, it)
    ):
        pieces = list(group)
        yield pieces[0], pieces[-1].end_ns, counts[memory]
        counts[memory] += 1


def _names(it: Instruction, tile: int | None) -> list[str]:
    """What a bar may be called, longest first."""
    name = access.buffer.declaration.name if (access := it.gm_access) else it.op.name
    if it.pipe is MTE1:
        name = it.writes[0].memory.name.removeprefix("L0")
    return [name] if tile is None else [f"{name} {tile}", f"{name[:3]}{tile}", str(tile)]


def _label(panel: Panel, start: float, end: float, y: float, names: list[str], fill: str) -> None:
    if panel.x_px(end) - panel.x_px(start) < 12:
        return
    before = len(panel.canvas.stamps)
    for name in names:
        if len(panel.canvas.stamps) == before:
            panel.text((start + end) / 2, y, name, within=end - start, size=11, colour=style.ink_on(fill))


def _busy_shares(
    work: Sequence[Instruction], from_ns: float, to_ns: float, slices: int
) -> Iterator[tuple[float, float, float]]:
    """Each slice's start and width in microseconds, and its busy share, judged by a few of its instructions."""
    for start, end in pairwise(np.linspace(from_ns, to_ns, slices + 1).tolist()):
        first, stop = bisect_right(work, start, key=_END), bisect_left(work, end, key=_START)
        if sample := work[first : min(stop, first + 12)]:
            busy_ns = sum(min(it.end_ns, end) - max(it.start_ns, start) for it in sample)
            share = busy_ns / (end - start) * (stop - first) / len(sample)
            yield start / 1000, (end - start) / 1000, min(1.0, share)


def _awaited(trace: CoreTrace, it: Instruction) -> list[Instruction]:
    """The instructions on other pipes that `it` is the first of its pipe to wait for, but not through another."""
    known = trace.by_pipe[it.pipe][it.number - 2].clock if it.number > 1 else [0] * len(Pipe)
    news = [
        trace.by_pipe[pipe][count - 1]
        for pipe, count in enumerate(it.clock)
        if count > known[pipe] and pipe != it.pipe
    ]
    return [cause for cause in news if all(other.clock[cause.pipe] < cause.number for other in news)]
