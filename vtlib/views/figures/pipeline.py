"""The pipeline on paper, below the same tiles done one after another."""

import numpy as np

from vtlib.hardware.pipes import MTE2, MTE3, V
from vtlib.messages import N_, tr, trn
from vtlib.tiling.pipeline import Pipeline, ideal_pipeline
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.figures.timeline import LEFT_PX, tile_colour, tile_keys
from vtlib.views.panel import Axis, Panel
from vtlib.views.picture import draw

_MOST_TILES = 64


@draw.register
def draw_pipeline(pipeline: Pipeline, canvas: Canvas) -> str:
    """Both on one time axis. Of a long pipeline, the first tiles."""
    tiles, (load, compute, store) = min(pipeline.tiles, _MOST_TILES), pipeline.costs
    serial = ideal_pipeline(tiles, load, compute, store, serial=True)
    end, label = serial.duration * 1.01 or 1, tr("time (in the unit of the costs)")
    stages = Axis(2.5, -0.5, ticks=dict(enumerate([tr("load"), tr("compute"), tr("store")])))
    buffers = trn("{n} buffer", "{n} buffers", pipeline.buffers)
    times = {"serial": pipeline.serial_duration, "time": pipeline.duration, "gain": pipeline.speedup}
    first = N_("One after another: {serial:.12g}")
    if tiles < pipeline.tiles:
        first = N_("One after another: {serial:.12g} (the first {tiles} tiles are drawn)")
    shown = {tr(first, tiles=tiles, **times): serial}
    if not pipeline.serial:
        second = N_("Pipelined, with {buffers}: {time:.12g}, a speed-up of {gain:.2f}×")
        shown[tr(second, buffers=buffers, **times)] = pipeline
    canvas.start(146 * len(shown) + 52)
    for index, (title, it) in enumerate(shown.items()):
        time = Axis(0, end, label if index == len(shown) - 1 else "", grid=True)
        top = 36 + 146 * index
        _draw_stages(canvas.panel(top, top + 90, time, stages, left=LEFT_PX, title=title), it, tiles)
    canvas.legend(canvas.height_px - 16, tile_keys(), left=LEFT_PX)
    if pipeline.serial:
        return tr("One after another, the tiles take {time:.12g}.", **times)
    words = N_(
        "One after another, the tiles take {serial:.12g}. With {buffers} they take {time:.12g}: {gain:.2f}× as fast."
    )
    return tr(words, buffers=buffers, **times)


def _draw_stages(panel: Panel, pipeline: Pipeline, tiles: int) -> None:
    starts = np.array(pipeline.starts[:tiles])
    for row, (pipe, cost) in enumerate(zip((MTE2, V, MTE3), pipeline.costs, strict=True)):
        fills = [tile_colour(pipe, tile) for tile in range(tiles)]
        if cost:
            panel.bars(starts[:, row], row - 0.38, cost, 0.76, fills, least_px=1)
            for tile, start in enumerate(starts[:, row]):
                ink = style.ink_on(fills[tile])
                panel.text(start + cost / 2, row, str(tile), within=cost, size=11, colour=ink)
