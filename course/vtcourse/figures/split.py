"""A learner's split of a length, right or wrong."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from vtlib.messages import N_, tr
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.panel import Axis
from vtlib.views.picture import draw


@dataclass(frozen=True)
class Split:
    """Anybody's `(offset, length)` for each core or tile of `length` elements, and perhaps the right ones."""

    spans: Sequence[Sequence[int]]
    length: int
    expected: Sequence[Sequence[int]] | None = None
    unit: str = N_("core")
    offset: int = 0  # where the data starts


@draw.register
def draw_split(split: Split, canvas: Canvas) -> str:
    spans = np.array(split.spans, dtype=float).reshape(len(split.spans), 2)
    expected = np.array(split.expected or [], dtype=float).reshape(-1, 2)
    starts, ends = spans[:, 0], spans.sum(axis=1)
    stop = split.offset + split.length
    edges = sorted({split.offset, stop, *starts, *ends})
    stretches = [(a, b, int(((starts <= a) & (b <= ends)).sum())) for a, b in pairwise(edges)]
    missed = [(a, b) for a, b, owners in stretches if not owners and split.offset <= a < stop]
    shared = [(a, b) for a, b, owners in stretches if owners > 1]

    rows = max(len(spans), len(expected), 1)
    bottom = 40 + min(30 * rows + 10, 260)
    canvas.start(bottom + 52)
    high = max(edges[-1], *expected.sum(axis=1), edges[0] + 1)
    x = Axis(edges[0], high + (high - edges[0]) * 0.03, tr("elements"), grid=True)
    y = Axis(rows - 0.4, -0.6, tr(split.unit), range(rows) if rows <= 12 else None)
    panel = canvas.panel(40, bottom, x, y, title=tr("Your split"))
    panel.bars(starts, np.arange(len(spans)) - 0.36, spans[:, 1], 0.46, style.BLUE, least_px=2)
    panel.bars(expected[:, 0], np.arange(len(expected)) + 0.16, expected[:, 1], 0.2, style.GREY, least_px=2)
    keys = {tr("yours"): style.BLUE} | ({tr("expected"): style.GREY} if len(expected) else {})
    for name, faults, colour in ((tr("missed"), missed, style.RED), (tr("taken twice"), shared, style.WINE)):
        if faults:
            lefts, rights = np.array(faults).T
            panel.bars(lefts, y.end, rights - lefts, rows + 0.2, colour, hatch=True, least_px=4)
            keys[name] = f"{colour} hatch"
    panel.verticals(stop, dashed=True)
    canvas.legend(22, keys | {tr("end of the data"): f"{style.INK} dash"})
    missing, twice = (sum(b - a for a, b in faults) for faults in (missed, shared))
    words = N_("Of {n} elements, {missing:.0f} are missed and {twice:.0f} are taken more than once.")
    return tr(words, n=split.length, missing=missing, twice=twice)
