"""Elements against DataBlocks."""

import numpy as np

from vtlib.hardware import BLOCK_BYTES, DType, align_up
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.panel import Axis


def draw_blocks(canvas: Canvas, length: int, dtype: DType) -> str:
    """The data, what a copy of exactly that count moves, and what a copy of the rounded-up count moves."""
    block, size = dtype.block_length, dtype.size_bytes
    copied, aligned = length // block * block, align_up(length, block)
    edges = np.arange(0, max(aligned * size, 4 * BLOCK_BYTES) + 1, BLOCK_BYTES)
    rows = {0: f"{length} {dtype}", 1: f"copy {length}", 2: f"copy {aligned}"}
    canvas.start(250)
    x, y = Axis(0, edges[-1], "bytes", edges.tolist()), Axis(2.6, -0.6, ticks=rows)
    panel = canvas.panel(40, 198, x, y, left=100, title=f"One block holds {block} {dtype}")

    def elements(row: int, first: int, stop: int, colour: str) -> None:
        panel.bars(np.arange(first, stop) * size, row - 0.3, size, 0.6, colour, edge=style.PAPER)

    panel.bars(0, np.arange(3) - 0.3, edges[-1], 0.6, style.tint(style.FAINT, 0.6))
    elements(0, 0, length, style.GREY)
    elements(1, 0, copied, style.BLUE)
    elements(2, 0, length, style.BLUE)
    elements(2, length, aligned, style.ORANGE)
    if copied < length:
        panel.bars(copied * size, 0.7, (length - copied) * size, 0.6, style.RED, hatch=True)
    panel.line(edges.repeat(3), np.tile([y.start, y.end, np.nan], len(edges)), width_px=1.5)
    keys = {"data": style.GREY, "copied": style.BLUE, "lost": f"{style.RED} hatch", "padding": style.ORANGE}
    canvas.legend(22, keys | {"block edge": f"{style.INK} line"})
    words = f"{length} {dtype}: {length * size} bytes."
    if copied == length:
        return f"{words} That is whole blocks, so a copy loses nothing and needs no padding."
    return (
        f"{words} A copy of {length} moves {copied} and loses {length - copied}. "
        f"A copy of {aligned} moves them all, and {aligned - length} more."
    )
