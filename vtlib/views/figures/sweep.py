"""A sweep: a column for each value of its longest setting, and a row for each combination of the others."""

import numpy as np

from vtlib.emulator.sweep import Sweep, Trial, label, spelled
from vtlib.messages import tr
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.lettering import text_width_px
from vtlib.views.panel import Axis, Panel
from vtlib.views.picture import draw

_TOP, _MOST_PX = 36, 300


@draw.register
def draw_sweep(tried: Sweep, canvas: Canvas) -> str:
    across = max(tried.grid, key=lambda name: len(tried.grid[name]))
    order = np.arange(len(tried)).reshape([len(values) for values in tried.grid.values()])
    places = np.moveaxis(order, list(tried.grid).index(across), -1).reshape(-1, len(tried.grid[across]))
    rows, columns = places.shape
    row_px = min(40, _MOST_PX / rows)
    names = [
        spelled({name: it for name, it in tried.trials[first].setting.items() if name != across})
        for first in places[:, 0]
    ]
    y = Axis(rows - 0.5, -0.5, ticks=_thinned(names, int(rows * row_px / 13)))
    x = Axis(-0.5, columns - 0.5, across, _thinned([label(it) for it in tried.grid[across]], 12))
    bottom, left = _TOP + rows * row_px, min(320, 24 + max(text_width_px(name, 11) for name in names))
    canvas.start(round(bottom) + 76)
    panel = canvas.panel(_TOP, bottom, x, y, left=left, title=tr("Modelled time in µs, and the bottleneck"))
    _draw_cells(panel, [tried.trials[it] for it in places.flat], columns, tried.fastest, row_px)
    keys = {tr("best"): f"{style.ORANGE} box", tr("faster"): style.BLUE, tr("slower"): _shade(0.4)}
    canvas.legend(canvas.height_px - 16, keys | {tr("error"): style.tint(style.RED)})
    return tried.summary


def _draw_cells(panel: Panel, trials: list[Trial], columns: int, best: Trial | None, row_px: float) -> None:
    ys, xs = np.divmod(np.arange(len(trials)), columns)
    fills = [
        _shade(best.duration_us / it.duration_us) if best and it.ok else style.tint(style.RED)
        for it in trials
    ]
    panel.bars(xs - 0.5, ys - 0.5, 1, 1, fills, edge=style.PAPER)
    for it, x, y, fill in zip(trials, xs, ys, fills, strict=True):
        lines = (f"{it.duration_us:.1f}", tr(it.bottleneck)) if it.ok else ("×", it.fault)
        placed = zip(lines, (-7, 8), strict=True) if row_px >= 32 else [(" ".join(lines), 0)] * (row_px >= 13)
        for text, dy in placed:
            panel.text(x, y, text, dy=dy, within=1, size=11, bold=it is best, colour=style.ink_on(fill))
        if it is best:
            panel.bars(x - 0.5, y - 0.5, 1, 1, "none", edge=style.ORANGE, edge_px=4)


def _shade(speed: float) -> str:
    """By its share of the best speed. The cube spreads out the settings that come close."""
    return style.tint(style.BLUE, round(0.06 + 0.94 * speed**3, 2))


def _thinned(names: list[str], most: int) -> dict[int, str]:
    return dict(list(enumerate(names))[:: -(-len(names) // most)])
