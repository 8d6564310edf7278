"""UB shared between the queues and a call's scratch, and the time that each tile gives."""

from collections.abc import Mapping

import numpy as np

from vtlib.hardware import DEFAULT_CHIP, chip
from vtlib.messages import tr
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.panel import Axis

QUEUE_BYTES = 8  # for each element of a tile: two queues, of two buffers of halves


def draw_ub(canvas: Canvas, tile: int, scratch_bytes: int) -> None:
    ub_bytes = chip(DEFAULT_CHIP).ub_bytes
    queues_bytes = QUEUE_BYTES * tile
    ticks = {place: f"{place // 1024} KiB" for place in range(0, ub_bytes + 1, 32 * 1024)}
    panel = canvas.panel(36, 76, Axis(0, ub_bytes, ticks=ticks), Axis.bare(0, 1), title="UB")
    panel.bars(0, 0, ub_bytes, 1, style.FAINT)
    colours = [style.BLUE, style.BLUE, style.GREEN, style.GREEN]
    panel.bars(np.arange(4) * tile * 2, 0, tile * 2, 1, colours, edge=style.PAPER)
    panel.bars(queues_bytes, 0, scratch_bytes, 1, style.ORANGE, edge=style.PAPER)
    keys = {
        "x_queue": style.BLUE,
        "z_queue": style.GREEN,
        tr("scratch"): style.ORANGE,
        tr("free"): style.FAINT,
    }
    canvas.legend(20, keys)


def draw_times(canvas: Canvas, times_us: Mapping[int, float], tile: int) -> None:
    """A time is NaN where the call cannot run."""
    ratios = np.array([*times_us.values()]) / np.nanmin([*times_us.values()])
    across = Axis(0, 25_000, tr("tile, in halves"))
    up = Axis(0, max(2, 1.1 * np.nanmax(ratios)), tr("× the best"), grid=True)
    panel = canvas.panel(140, 352, across, up, title=tr("The time of one core's work, at each tile"))
    panel.line([*times_us], ratios, style.BLUE)
    if np.isnan(times_us[tile]):
        panel.verticals([tile], style.RED, width_px=2, dashed=True)
        canvas.legend(124, {tr("the call cannot run"): f"{style.RED} dash"})
    else:
        panel.dots(tile, ratios[[*times_us].index(tile)], style.ORANGE, size_px=13)
