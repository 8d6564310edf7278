"""The end of an array that is not whole blocks, on its way through UB by each kind of copy."""

import numpy as np

from vtlib import asc
from vtlib.asc.kernel import emulate
from vtlib.hardware import DType, align_up
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.panel import Axis

COPIES = ("data_copy, exact count", "data_copy, rounded up", "data_copy_pad")


@asc.jit
def _round_trip(x: asc.GlobalAddress, z: asc.GlobalAddress, start: int, count: int, pad: bool) -> None:
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x + start)
    z_gm.set_global_buffer(z + start)
    local = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 0, align_up(count, x.dtype.block_length))
    exactly = asc.DataCopyExtParams(1, count * x.dtype.sizeof())
    if pad:
        asc.data_copy_pad(local, x_gm, exactly, asc.DataCopyPadExtParams(x.dtype))
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy_pad(z_gm, local, exactly)
    else:
        asc.data_copy(local, x_gm, count)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(z_gm, local, count)


def draw_ragged(canvas: Canvas, length: int, tile: int, dtype: DType, copy: str) -> str:
    """Emulates a load and a store of the last tile, and draws the elements that each really touches."""
    block, start = dtype.block_length, (length - 1) // tile * tile
    count = length - start
    asked = align_up(count, block) if copy == COPIES[1] else count
    x, z = np.zeros((2, length), dtype.numpy)
    run = emulate(_round_trip, x, z, start, asked, copy == COPIES[2], cores=1)
    moved = in_ub = 0
    for load in run.traces[0].executed[:1]:
        moved, in_ub = (it[0].size_bytes // dtype.size_bytes for it in (load.reads, load.writes))

    canvas.start(280)
    edges = np.arange(start, start + tile + block + 1, block)
    rows = {0: "x in GM", 1: "the tile in UB", 2: "z in GM"}
    axis = Axis(start, edges[-1], "element", edges.tolist()[:: 1 + len(edges) // 14])
    title = f"The last tile: {count} {dtype}"
    panel = canvas.panel(62, 228, axis, Axis(2.5, -0.5, ticks=rows), left=110)
    canvas.text(16, 22, title, size=13, bold=True)

    def cells(row: int, first: int, stop: int, colour: str) -> None:
        panel.bars(start + np.arange(first, stop), row - 0.27, 1, 0.54, colour, edge=style.PAPER)

    panel.bars(start, np.arange(3) - 0.27, tile + block, 0.54, style.FAINT)
    cells(0, 0, count, style.GREY)
    for row in rows:
        cells(row, 0, min(moved, count), style.BLUE)
    cells(1, count, in_ub, style.ORANGE)
    if moved != count:
        wrong_rows = [0, 2] if moved > count else [2]
        panel.bars(length, np.subtract(wrong_rows, 0.27), moved - count, 0.54, style.RED, hatch=True)
    panel.line(edges.repeat(3), np.tile([2.4, -0.4, np.nan], len(edges)), style.MUTED, width_px=1)
    panel.line([length, length], [2.5, -0.5], dashed=True)
    panel.text(length, -0.5, f"the arrays end at {length}", dy=-10)
    fault = "past the end" if moved > count else "never written"
    keys = {"copied": style.BLUE, "not copied": style.GREY, "filler": style.ORANGE}
    canvas.legend(22, keys | {fault: f"{style.RED} hatch", "block edge": f"{style.MUTED} line"})

    if moved < count:
        outcome = f"The copies move {moved}, so the last {count - moved} of z are never written."
    elif moved > count:
        outcome = f"The copies move {moved}, so the store overwrites {moved - count} that are not z's."
    else:
        outcome = f"The copies move exactly {count}." + f" UB also gets {in_ub - count} of filler." * (
            in_ub > count
        )
    errors = ", ".join(dict.fromkeys(it.kind for it in run.findings if it.severity == "error"))
    return f"The last tile has {count} elements. {outcome} The emulator finds: {errors or 'no error'}."
