"""A one-core Add's timeline, above a replay of it or above its buffers; and one buffer against two."""

import random
from collections.abc import Mapping
from itertools import product

import numpy as np

from vtcourse.figures.machine import contents_after
from vtcourse.kernels.estimate import Estimate
from vtlib.emulator.replay import shuffled
from vtlib.emulator.run import Run
from vtlib.emulator.trace import CoreTrace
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


def draw_replay(canvas: Canvas, run: Run, seed: int, span_us: float) -> int:
    """The timeline with its races, one order that the flags allow, and the z that it leaves.

    Returns how many elements of z are wrong.
    """
    trace, start_us = run.traces[0], run.traces[0].start_ns / 1000
    canvas.start(366)
    time = Axis(start_us, start_us + span_us, TIME_LABEL, grid=True)
    _timeline(canvas, run, 166, time, "The timeline")
    keys = {"a flag: its tip waits for its tail": f"{style.INK} line", "in a race": f"{style.RED} box"}
    canvas.legend(16, keys)

    order, numbers = list(shuffled(trace, random.Random(seed))), trace.tiles()
    x, y, z = (it.reshape(len(trace.by_pipe[V]), -1) for it in run.gm.arrays_in(contents_after(run, order)))
    rows = Axis(1.5, -0.5, ticks={0: "order", 1: "z in GM"})
    title = f"Replay {seed}: another order that these flags allow, and its result"
    panel = canvas.panel(242, 354, Axis(0, 1, ticks=()), rows, left=LEFT_PX, right=RIGHT_PX, title=title)
    fills = [tile_colour(it.pipe, numbers[it]) for it in order]
    panel.bars(np.arange(len(order)) / len(order), -0.4, 1 / len(order), 0.75, fills, edge=style.PAPER)
    for place, (it, fill) in enumerate(zip(order, fills, strict=True)):
        name = it.gm_access.buffer.declaration.name if it.gm_access else it.op.name
        panel.text(
            (place + 0.5) / len(order), -0.02, f"{name} {numbers[it]}", size=11, colour=style.ink_on(fill)
        )

    wrong = z != x + y
    lefts, spoilt = np.arange(len(z)) / len(z), wrong.any(axis=1)
    panel.bars(lefts, 0.6, 1 / len(z), 0.85, style.tint(style.FAINT, 0.7), edge=style.PAPER, edge_px=3)
    panel.bars(lefts[spoilt] + 0.003, 0.62, 1 / len(z) - 0.006, 0.81, style.RED, hatch=True)
    for tile, left in enumerate(lefts):
        sums = (
            f"x {i} + y {j}" for i, j in product(range(len(z)), repeat=2) if (z[tile] == x[i] + y[j]).all()
        )
        words = f" tile {tile}: {'wrong' if spoilt[tile] else 'right'} \n{next(sums, 'garbage')}"
        panel.text(
            left + 0.5 / len(z), 1.02, words, size=11, background=style.PAPER if spoilt[tile] else None
        )
    return int(wrong.sum())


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


def draw_gain(canvas: Canvas, versions: Mapping[str, Estimate], measured_us: Mapping[str, float]) -> None:
    """One core of each version over the same stretch of time, and their durations against HBM's."""
    canvas.start(408)
    traces = {name: it.sample.traces[0] for name, it in versions.items()}
    span_ns = min(_first_tiles_ns(trace) for trace in traces.values())
    for index, (name, trace) in enumerate(traces.items()):
        start_us, top = trace.start_ns / 1000, 30 + 102 * index
        time = Axis(start_us, start_us + span_ns / 1000, *((TIME_LABEL, None) if index else ("", ())))
        Timeline(canvas, [trace], _PIPES, top, top + 70, time, f"{name}: one core's first tiles")

    longest_us = max(*(it.duration_us for it in versions.values()), *measured_us.values())
    time = Axis(0, longest_us * 1.03, "duration of the whole Add (µs)", grid=True)
    rows = Axis(len(versions) - 0.5, -0.5, ticks=dict(enumerate(versions)))
    panel = canvas.panel(284, 360, time, rows, left=LEFT_PX, right=RIGHT_PX, title="The whole chip")
    places = np.arange(len(versions))
    panel.bars(
        0, places - 0.36, [it.duration_us for it in versions.values()], 0.72, style.tint(style.INDIGO, 0.25)
    )
    panel.bars(0, places - 0.16, [it.hbm_us for it in versions.values()], 0.32, style.INDIGO)
    for row, it in enumerate(versions.values()):
        panel.text(time.end, row, f"{it.duration_us:,.0f} µs", dx=2, align="left", size=11)
    keys = {"modelled": style.tint(style.INDIGO, 0.25), "of which HBM is busy": style.INDIGO}
    if measured_us:
        panel.dots([measured_us[name] for name in versions], places, style.ORANGE, size_px=12)
        keys["measured by the vendor"] = f"{style.ORANGE} dot"
    canvas.legend(267, keys)


def _first_tiles_ns(trace: CoreTrace) -> float:
    return trace.by_pipe[MTE3][:7][-1].end_ns - trace.start_ns
