"""The pipeline on paper, below the same tiles done one after another."""

import numpy as np

from vtlib.hardware.pipes import MTE2, MTE3, V
from vtlib.tiling.pipeline import STAGES, Pipeline, ideal_pipeline
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.figures.timeline import LEFT_PX, TILE_KEYS, tile_colour
from vtlib.views.panel import Axis, Panel
from vtlib.views.picture import draw

_MOST_TILES = 64


@draw.register
def draw_pipeline(pipeline: Pipeline, canvas: Canvas) -> str:
    """Both on one time axis. Of a long pipeline, the first tiles."""
    tiles, (load, compute, store) = min(pipeline.tiles, _MOST_TILES), pipeline.costs
    serial = ideal_pipeline(tiles, load, compute, store, serial=True)
    end, label = serial.duration * 1.01 or 1, "time (in the unit of the costs)"
    stages = Axis(2.5, -0.5, ticks=dict(enumerate(STAGES)))
    cut = f" (the first {tiles} tiles are drawn)" * (tiles < pipeline.tiles)
    buffers = f"{pipeline.buffers} buffer{'s' * (pipeline.buffers > 1)}"
    shown = {f"One after another: {pipeline.serial_duration:g}{cut}": serial}
    if not pipeline.serial:
        shown[f"Pipelined, with {buffers}: {pipeline.duration:g}, a speed-up of {pipeline.speedup:.2f}×"] = (
            pipeline
        )
    canvas.start(146 * len(shown) + 52)
    for index, (title, it) in enumerate(shown.items()):
        time = Axis(0, end, label if index == len(shown) - 1 else "", grid=True)
        top = 36 + 146 * index
        _draw_stages(canvas.panel(top, top + 90, time, stages, left=LEFT_PX, title=title), it, tiles)
    canvas.legend(canvas.height_px - 16, TILE_KEYS, left=LEFT_PX)
    if pipeline.serial:
        return f"One after another, the tiles take {pipeline.duration:g}."
    return (
        f"One after another, the tiles take {pipeline.serial_duration:g}. With {buffers} they take "
        f"{pipeline.duration:g}: {pipeline.speedup:.2f}× as fast."
    )


def _draw_stages(panel: Panel, pipeline: Pipeline, tiles: int) -> None:
    starts = np.array(pipeline.starts[:tiles])
    for row, (pipe, cost) in enumerate(zip((MTE2, V, MTE3), pipeline.costs, strict=True)):
        fills = [tile_colour(pipe, tile) for tile in range(tiles)]
        if cost:
            panel.bars(starts[:, row], row - 0.38, cost, 0.76, fills, least_px=1)
            for tile, start in enumerate(starts[:, row]):
                ink = style.ink_on(fills[tile])
                panel.text(start + cost / 2, row, str(tile), within=cost, size=11, colour=ink)
