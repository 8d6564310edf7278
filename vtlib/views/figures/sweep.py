"""A sweep: a column for each value of its longest setting, and a row for each combination of the others."""

import numpy as np

from vtlib.emulator.sweep import Sweep, label, spelled
from vtlib.messages import tr

from . import Axis, Canvas, draw, style

_TOP = 36
_MOST_PX = 300
_FAILED = style.tint(style.RED)


@draw.register
def draw_sweep(tried: Sweep, canvas: Canvas) -> str:
    across = max(tried.grid, key=lambda name: len(tried.grid[name]))
    order = np.arange(len(tried)).reshape([len(values) for values in tried.grid.values()])
    places = np.moveaxis(order, list(tried.grid).index(across), -1).reshape(-1, len(tried.grid[across]))
    names = [
        spelled({name: value for name, value in tried.trials[first].setting.items() if name != across})
        for first in places[:, 0]
    ]
    height_px = min(40 * len(names), _MOST_PX)
    canvas.start(_TOP + height_px + 76)
    values = Axis.rows(map(label, tried.grid[across]), 12)
    columns = Axis(values.end, values.start, across, values.ticks)
    title = tr("Modelled time in µs, and the bottleneck")
    panel = canvas.panel(_TOP, _TOP + height_px, columns, Axis.rows(names, height_px // 13), title=title)
    row_px = panel.height_px(1)
    best = tried.fastest
    for (y, x), place in np.ndenumerate(places):
        trial = tried.trials[place]
        fill, time, reason = _FAILED, "×", trial.fault
        if best and trial.ok:
            fill = _shade(best.duration_us / trial.duration_us)
            time = f"{trial.duration_us:.1f}"
            reason = tr(trial.bottleneck)
        panel.bars(x - 0.5, y - 0.5, 1, 1, fill, edge=style.PAPER)
        lines_by_dy = {-7: time, 8: reason} if row_px >= 32 else {0: f"{time} {reason}"}
        for dy, line in lines_by_dy.items() if row_px >= 13 else ():
            panel.label(x, y, line, fill, dy=dy, within=1, bold=trial is best)
    if best:
        ((y, x),) = np.argwhere(places == [trial is best for trial in tried].index(True))
        panel.outline(x - 0.5, y - 0.5, 1, 1, edge=style.ORANGE, edge_px=4)
    keys = {
        tr("best"): f"{style.ORANGE} box",
        tr("faster"): style.BLUE,
        tr("slower"): _shade(0.4),
        tr("error"): _FAILED,
    }
    canvas.legend(canvas.height_px - 16, keys)
    return tried.summary


def _shade(speed: float) -> str:
    """By its share of the best speed. The cube spreads out the settings that come close."""
    return style.tint(style.BLUE, 0.06 + 0.94 * speed**3)
