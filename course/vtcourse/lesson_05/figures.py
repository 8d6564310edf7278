"""A one-core Add's timeline, above a replay of it."""

import random
from itertools import product

import numpy as np

from vtcourse.figures.contents import contents_after
from vtlib.emulator.replay import shuffled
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
