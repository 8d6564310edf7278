"""A replay of a one-core Add: its order, and the z that it leaves."""

import random
from itertools import product

import numpy as np

from vtcourse.figures.contents import contents_after
from vtlib.emulator.bars import Bars
from vtlib.emulator.replay import shuffled
from vtlib.emulator.run import Run
from vtlib.hardware.pipes import V
from vtlib.messages import tr
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.panel import Axis
from vtlib.views.timeline.plot import LEFT_PX, RIGHT_PX

REPLAY_PX = 96


def draw_replay(canvas: Canvas, run: Run, seed: int) -> int:
    """At the bottom of the canvas. Returns how many elements of z are wrong."""
    trace, bottom = run.traces[0], canvas.height_px
    order = list(shuffled(trace, random.Random(seed)))
    x, y, z = (it.reshape(len(trace.by_pipe[V]), -1) for it in run.gm.arrays_in(contents_after(run, order)))
    rows = Axis(1.5, -0.5, ticks={0: tr("finishing order"), 1: tr("z in GM")})
    title = tr("Replay {seed}: another order that these flags allow, and its result", seed=seed)
    across = Axis(0, 1, ticks=())
    panel = canvas.panel(bottom - 64, bottom - 2, across, rows, left=LEFT_PX, right=RIGHT_PX, title=title)
    bars = list(map(Bars(trace).of, order))
    fills = [style.tile_colour(bar.first.pipe, bar.tile) for bar in bars]
    panel.bars(np.arange(len(bars)) / len(bars), -0.45, 1 / len(bars), 0.85, fills, edge=style.PAPER)
    for place, (bar, fill) in enumerate(zip(bars, fills, strict=True)):
        panel.text(
            (place + 0.5) / len(bars), -0.02, f"{bar.name} {bar.tile}", size=11, colour=style.ink_on(fill)
        )

    wrong = z != x + y
    lefts, spoilt = np.arange(len(z)) / len(z), wrong.any(axis=1)
    panel.bars(lefts, 0.55, 1 / len(z), 0.9, style.tint(style.FAINT, 0.7), edge=style.PAPER, edge_px=3)
    panel.bars(lefts[spoilt] + 0.003, 0.58, 1 / len(z) - 0.006, 0.84, style.RED, hatch=True)
    for tile, left in enumerate(lefts):
        pairs = product(range(len(z)), repeat=2)
        holds = next((f"x {i} + y {j}" for i, j in pairs if (z[tile] == x[i] + y[j]).all()), tr("garbage"))
        if spoilt[tile]:
            words, behind = tr("tile {tile} is wrong: {holds}", tile=tile, holds=holds), style.PAPER
        else:
            words, behind = tr("tile {tile} is right: {holds}", tile=tile, holds=holds), None
        panel.text(left + 0.5 / len(z), 1, f" {words} ", size=11, background=behind)
    return int(wrong.sum())
