"""The pipeline on paper, below the same tiles done one after another."""

from vtlib.hardware import MTE2, MTE3, V
from vtlib.messages import N_, tr, trn
from vtlib.tiling.pipeline import Pipeline, ideal_pipeline

from ..timeline.plot import LEFT_PX, tile_keys
from . import Axis, Canvas, draw, style

_MOST_TILES = 64


@draw.register
def draw_pipeline(pipeline: Pipeline, canvas: Canvas) -> str:
    """Both on one time axis. Of a long pipeline, the first tiles."""
    tiles = min(pipeline.tiles, _MOST_TILES)
    load, compute, store = pipeline.costs
    serial = ideal_pipeline(tiles, load, compute, store, serial=True)
    facts = {
        "serial": pipeline.serial_duration,
        "time": pipeline.duration,
        "gain": pipeline.speedup,
        "tiles": tiles,
        "buffers": trn("{n} buffer", "{n} buffers", pipeline.buffers),
    }
    shown = {N_("One after another: {serial:.12g}"): serial}
    if tiles < pipeline.tiles:
        shown = {N_("One after another: {serial:.12g} (the first {tiles} tiles are drawn)"): serial}
    if not pipeline.serial:
        shown[N_("Pipelined, with {buffers}: {time:.12g}, a speed-up of {gain:.2f}×")] = pipeline
    canvas.start(146 * len(shown) + 52)
    stages = Axis.rows([tr("load"), tr("compute"), tr("store")])
    for index, (title, schedule) in enumerate(shown.items(), 1):
        label = tr("time (in the unit of the costs)") if index == len(shown) else ""
        time = Axis(0, serial.duration * 1.01 or 1, label, grid=True)
        panel = canvas.panel(
            146 * index - 110, 146 * index - 20, time, stages, LEFT_PX, title=tr(title, **facts)
        )
        for row, pipe in enumerate((MTE2, V, MTE3)):
            if cost := pipeline.costs[row]:
                starts = [of_tile[row] for of_tile in schedule.starts[:tiles]]
                fills = [style.tile_colour(pipe, tile) for tile in range(tiles)]
                panel.bars(starts, row - 0.38, cost, 0.76, fills, least_px=1)
                for tile, start in enumerate(starts):
                    panel.label(start + cost / 2, row, str(tile), fills[tile], within=cost)
    canvas.legend(canvas.height_px - 16, tile_keys(), LEFT_PX)
    if pipeline.serial:
        return tr("One after another, the tiles take {time:.12g}.", **facts)
    return tr(
        "One after another, the tiles take {serial:.12g}. With {buffers} they take {time:.12g}: {gain:.2f}× as fast.",
        **facts,
    )
