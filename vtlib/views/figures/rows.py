"""A row plan: the tensor dealt to cores and tiles, beside one tile as it lies in UB."""

import numpy as np

from vtlib.messages import N_, tr, trn
from vtlib.tiling.rows import RowPlan
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.panel import Axis, Panel
from vtlib.views.picture import draw

_TOP, _BOTTOM = 36, 300
_MOST_CORES = 64  # with more, the cores are not told apart


@draw.register
def draw_row_plan(plan: RowPlan, canvas: Canvas) -> str:
    canvas.start(372)
    _draw_tensor(canvas, plan)
    _draw_tile(canvas, plan)
    keys = {tr("main tile"): style.MAIN_TILE, tr("tail tile"): style.TAIL_TILE}
    keys |= {tr("padding"): style.GREY, tr("unused"): style.FAINT, tr("between cores"): f"{style.INK} line"}
    canvas.legend(356, keys, left=72)
    return describe(plan)


def describe(plan: RowPlan) -> str:
    most, idle = plan.span(0).rows, max(0, plan.cores - plan.rows)
    if plan.former_num and plan.tail_rows:
        words = N_("Rows for each core: {most} for the first {former}, and {fewer} for the rest.")
    else:
        words = N_("Rows for each core: {most}. Idle cores: {idle}.")
    dealt = tr(words, most=most, former=plan.former_num, fewer=plan.tail_rows, idle=idle)
    if plan.pieces > 1:
        last = plan.width - (plan.pieces - 1) * plan.pitch
        held = tr("A row does not fit: it takes {n} pieces, the last of {last}.", n=plan.pieces, last=last)
    else:
        held = trn(
            "A tile holds {n} row, padded from {it.width} to {it.pitch}, and {share:.0%} of it is data.",
            "A tile holds {n} rows, padded from {it.width} to {it.pitch}, and {share:.0%} of it is data.",
            plan.tile_rows,
            it=plan,
            share=plan.tile_rows * plan.width / plan.tile,
        )
    return f"{dealt} {held}"


def _draw_tensor(canvas: Canvas, plan: RowPlan) -> None:
    x, y = Axis(0, plan.width, tr("column")), Axis(plan.rows, 0, tr("row"), _whole_ticks(plan.rows))
    panel = canvas.panel(_TOP, _BOTTOM, x, y, right=420, title=tr("The tensor in GM"))
    panel.bars(0, 0, plan.width, plan.rows, style.MAIN_TILE)
    if plan.pieces > 1:
        whole = plan.width // plan.pitch * plan.pitch
        panel.bars(whole, 0, plan.width - whole, plan.rows, style.TAIL_TILE)
        if panel.x_px(plan.pitch) - panel.left >= 4:
            cuts = np.arange(plan.pitch, plan.width, plan.pitch)
            panel.line(cuts.repeat(3), np.tile([0, plan.rows, np.nan], len(cuts)), style.PAPER, width_px=1)
    if min(plan.cores, plan.rows) > _MOST_CORES:
        return
    spans = [plan.span(core) for core in range(min(plan.cores, plan.rows))]
    firsts, tails = np.array([(it.first_row, it.last_tile_rows) for it in spans]).T
    ends = np.append(firsts[1:], plan.rows)
    panel.bars(0, ends - tails, plan.width, tails, style.TAIL_TILE)
    if _height_px(panel, plan.tile_rows) >= 4:
        _rule(
            panel, np.concatenate([*map(np.arange, firsts, ends, [plan.tile_rows] * len(spans))]), style.PAPER
        )
    _rule(panel, firsts[1:], style.INK)
    for core, span in enumerate(spans):
        if _height_px(panel, span.rows) >= 13:
            middle = span.first_row + span.rows / 2
            panel.text(plan.width, middle, tr("core {n}", n=core), dx=6, align="left", size=11)


def _draw_tile(canvas: Canvas, plan: RowPlan) -> None:
    """The buffer is folded at the pitch, so that what no row uses is at its foot."""
    lines, columns = plan.tile / plan.pitch, min(plan.width, plan.pitch)
    x = Axis(0, plan.pitch, tr("elements into the row"), sorted({0, plan.pitch}))
    y = Axis(lines, 0, ticks=_whole_ticks(int(lines)))
    panel = canvas.panel(_TOP, _BOTTOM, x, y, left=540, title=tr("A tile of {n:,} in UB", n=plan.tile))
    panel.bars(0, 0, plan.pitch, lines, style.FAINT)
    panel.bars(0, 0, columns, plan.tile_rows, style.MAIN_TILE)
    if padding := plan.pitch - columns:
        width = max(padding, plan.pitch / 100)  # so that it can be seen
        panel.bars(plan.pitch - width, 0, width, plan.tile_rows, style.GREY)
    if _height_px(panel, 1) >= 4:
        _rule(panel, np.arange(1, plan.tile_rows + 1), style.PAPER)


def _whole_ticks(rows: int) -> range | None:
    return range(rows + 1) if rows <= 8 else None


def _height_px(panel: Panel, rows: int) -> float:
    return panel.y_px(rows) - panel.y_px(0)


def _rule(panel: Panel, rows: np.ndarray, colour: str) -> None:
    panel.line(np.tile([0, panel.x.end, np.nan], len(rows)), rows.repeat(3), colour, width_px=1.2)
