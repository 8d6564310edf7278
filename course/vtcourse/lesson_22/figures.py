"""C, as each of several tilings cuts it."""

from collections.abc import Mapping

import numpy as np

from vtlib.messages import fill, tr
from vtlib.tiling.cube import CubeTiling
from vtlib.views import style
from vtlib.views.canvas import MARGIN_PX, Canvas
from vtlib.views.panel import Axis, Panel

_SIDE_PX = 236
_PITCH_PX = 276
_TOP_PX = 40
_MOST_LINES = 64


def draw_cuts(canvas: Canvas, tilings: Mapping[str, CubeTiling], best_us: float) -> None:
    bottom = _TOP_PX + _SIDE_PX
    canvas.start(bottom + 100)
    for place, (name, tiling) in enumerate(tilings.items()):
        left = MARGIN_PX + place * _PITCH_PX
        across, down = Axis.bare(0, tiling.n), Axis.bare(tiling.m, 0)
        _draw_shares(canvas.panel(_TOP_PX, bottom, across, down, left, left + _SIDE_PX, name), tiling)
        canvas.text(left, bottom + 18, tr("base {t.base_m} x {t.base_n} x {t.base_k}", t=tiling))
        if tiling.violations:
            why = fill(tiling.violation_lines[0], 40)
            canvas.text(left, bottom + 44, why, size=11, colour=style.RED)
        else:
            canvas.text(
                left, bottom + 38, tr("{ratio:.1f}× the best time", ratio=tiling.duration_us / best_us)
            )
    keys = {tr("a share of C"): f"{style.INK} box", tr("the first base block"): style.ORANGE}
    canvas.legend(bottom + 76, keys, MARGIN_PX)


def _draw_shares(panel: Panel, tiling: CubeTiling) -> None:
    panel.bars(0, 0, tiling.n, tiling.m, style.tint(style.SKY, 0.3), edge=style.INK)
    panel.bars(0, 0, min(tiling.base_n, tiling.n), min(tiling.base_m, tiling.m), style.ORANGE, least_px=2)
    for draw, side, share in (
        (panel.verticals, tiling.n, tiling.single_core_n),
        (panel.horizontals, tiling.m, tiling.single_core_m),
    ):
        # Where there are too many to see, it is enough that they look crowded.
        draw(np.arange(0, side, max(share, side / _MOST_LINES)), style.INK)
