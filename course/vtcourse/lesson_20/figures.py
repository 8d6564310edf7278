"""Rows of a matrix, each above the 512 B lines of GM that it touches."""

import numpy as np

from vtlib.hardware import ceil_div
from vtlib.hardware.sizes import GM_LINE_BYTES as LINE
from vtlib.messages import tr
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.panel import Axis

_DRAWN = np.array([0, 1, 2, 3, 32, 64, 96, 127])


def draw_rows_on_lines(canvas: Canvas, row_bytes: int, pitch_bytes: int) -> float:
    """Returns the lines that a row touches, on average."""
    offsets = np.arange(LINE) * pitch_bytes % LINE  # after so many rows, they repeat
    lines, needed = ceil_div(offsets + row_bytes, LINE), ceil_div(row_bytes, LINE)
    canvas.start(330)
    x = Axis(
        0,
        (needed + 1) * LINE,
        tr("bytes from the start of the row's first line"),
        range(0, row_bytes + 2 * LINE, LINE),
    )
    y = Axis(len(_DRAWN) - 0.5, -0.5, tr("row"), dict(enumerate(map(str, _DRAWN))))
    panel = canvas.panel(36, 256, x, y, title=tr("Some of the rows, and the lines that each one fetches"))
    for place, row in enumerate(_DRAWN):
        fills = [style.FAINT] * needed + [style.ORANGE] * (lines[row] - needed)
        panel.bars(np.arange(lines[row]) * LINE, place - 0.44, LINE, 0.88, fills, edge=style.RULE)
        panel.bars(offsets[row], place - 0.2, row_bytes, 0.4, style.BLUE)
    canvas.legend(
        314, {tr("the row"): style.BLUE, tr("a line"): style.FAINT, tr("one line more"): style.ORANGE}
    )
    return float(lines.mean())
