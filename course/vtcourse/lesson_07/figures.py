"""The buffers of queues."""

import numpy as np

from vtlib.emulator.run import Run
from vtlib.hardware.pipes import MTE2, MTE3, V
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.figures.run import mark_findings
from vtlib.views.figures.timeline import LEFT_PX, RIGHT_PX, TIME_LABEL, Timeline, tile_colour
from vtlib.views.panel import Axis

_PIPES = (MTE2, V, MTE3)


def _timeline(canvas: Canvas, run: Run, bottom: int, time: Axis, title: str) -> None:
    timeline = Timeline(canvas, run.traces, _PIPES, 34, bottom, time, title)
    timeline.draw_flags()
    mark_findings(timeline, dict(enumerate((it for it in run.findings if it.severity == "error"), 1)))


def draw_buffers(canvas: Canvas, run: Run, span_us: float) -> None:
    """The timeline, and on the same axis which tile each queue's buffer holds."""
    trace, start_us = run.traces[0], run.traces[0].start_ns / 1000
    homes = trace.declarations
    canvas.start(424)
    _timeline(canvas, run, 144, Axis(start_us, start_us + span_us, grid=True), "The pipes")
    names = {row: f"{it.owner[0]} at {it.start}" for row, it in enumerate(homes)}
    time = Axis(start_us, start_us + span_us, TIME_LABEL, grid=True)
    rows = Axis(len(homes) - 0.5, -0.5, ticks=names)
    panel = canvas.panel(200, 376, time, rows, left=LEFT_PX, right=RIGHT_PX, title="The buffers, by UB byte")
    uses = [
        (homes.index(access.buffer.declaration), tile, it)
        for it, tile in trace.tiles().items()
        for access in it.reads + it.writes
        if access.memory.on_chip
    ]
    stays: dict[tuple[int, int], tuple[float, float]] = {}
    for row, tile, it in uses:
        stays[row, tile] = (stays.get((row, tile), (it.start_ns / 1000,))[0], it.end_ns / 1000)
    half = min(0.42, len(homes) / 14)
    bars = [
        (start, row, end - start, style.tint(style.GREY, 0.3)) for (row, _), (start, end) in stays.items()
    ]
    for row, tile, it in uses:
        fill = tile_colour(it.pipe, tile)
        bars.append((it.start_ns / 1000, row, (it.end_ns - it.start_ns) / 1000, fill))
        if it.pipe is not V:
            middle = (it.start_ns + it.end_ns) / 2000
            panel.text(middle, row, str(tile), within=bars[-1][2], size=11, colour=style.ink_on(fill))
    lefts, places, widths, fills = zip(*bars, strict=True)
    panel.bars(lefts, np.subtract(places, half), widths, 2 * half, fills, edge=style.PAPER)
    keys = {"loading": style.PIPES[MTE2], "adding": style.PIPES[V], "storing": style.PIPES[MTE3]}
    canvas.legend(182, keys | {"holding a tile": style.tint(style.GREY, 0.3)})
    canvas.legend(16, {"a flag that a queue sets": f"{style.INK} line"})
