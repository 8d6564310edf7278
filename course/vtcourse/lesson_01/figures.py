"""Elements against DataBlocks."""

import numpy as np

from vtlib.hardware import BLOCK_BYTES, DType, align_up
from vtlib.messages import N_, tr
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.panel import Axis


def draw_blocks(canvas: Canvas, length: int, dtype: DType) -> str:
    """The data, what a copy of exactly that count moves, and what a copy of the rounded-up count moves."""
    block, size = dtype.block_length, dtype.size_bytes
    copied, aligned = length // block * block, align_up(length, block)
    edges = np.arange(0, max(aligned * size, 4 * BLOCK_BYTES) + 1, BLOCK_BYTES)
    rows = {0: f"{length} {dtype}", 1: tr("copy {n}", n=length), 2: tr("copy {n}", n=aligned)}
    canvas.start(250)
    x, y = (
        Axis(0, edges[-1], tr("bytes"), edges.tolist()[:: 1 + len(edges) // 14]),
        Axis(2.6, -0.6, ticks=rows),
    )
    panel = canvas.panel(
        40, 198, x, y, left=100, title=tr("One block holds {n} {dtype}", n=block, dtype=dtype)
    )

    def elements(row: int, first: int, stop: int, colour: str) -> None:
        edge = style.PAPER if aligned <= 256 else None
        panel.bars(np.arange(first, stop) * size, row - 0.3, size, 0.6, colour, edge=edge)

    panel.bars(0, np.arange(3) - 0.3, edges[-1], 0.6, style.tint(style.FAINT, 0.6))
    elements(0, 0, length, style.GREY)
    elements(1, 0, copied, style.BLUE)
    elements(2, 0, length, style.BLUE)
    elements(2, length, aligned, style.ORANGE)
    if copied < length:
        panel.bars(copied * size, 0.7, (length - copied) * size, 0.6, style.RED, hatch=True, least_px=3)
    if len(edges) <= 128:
        panel.verticals(edges, width_px=1.5)
    keys = {tr("data"): style.GREY, tr("copied"): style.BLUE, tr("lost"): f"{style.RED} hatch"}
    canvas.legend(22, keys | {tr("padding"): style.ORANGE, tr("block edge"): f"{style.INK} line"})
    if copied == length:
        words = N_(
            "{length} {dtype}: {size} B. That is whole blocks, so a copy loses nothing and needs no padding."
        )
    else:
        words = N_(
            "{length} {dtype}: {size} B. A copy of {length} moves {copied} and loses {lost}. "
            "A copy of {aligned} moves them all, and {more} more."
        )
    counts = {"copied": copied, "lost": length - copied, "aligned": aligned, "more": aligned - length}
    return tr(words, length=length, dtype=dtype, size=length * size, **counts)
