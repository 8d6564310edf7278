"""A row plan: the tensor dealt to cores and tiles, beside one tile as it lies in UB."""

from vtlib.messages import N_, sentences, tr, trn
from vtlib.tiling.rows import RowPlan

from . import Axis, Canvas, draw, style
from .plan import rule_off

_TOP = 36
_BOTTOM = 300
_MOST_CORES = 64  # with more, the cores are not told apart


@draw.register
def draw_row_plan(plan: RowPlan, canvas: Canvas) -> str:
    canvas.start(372)
    _draw_tensor(canvas, plan)
    _draw_tile(canvas, plan)
    keys = {
        tr("main tile"): style.MAIN_TILE,
        tr("tail tile"): style.TAIL_TILE,
        tr("padding"): style.GREY,
        tr("unused"): style.FAINT,
        tr("between cores"): f"{style.INK} line",
    }
    canvas.legend(356, keys, 72)
    return describe(plan)


def describe(plan: RowPlan) -> str:
    if plan.former_num and plan.tail_rows:
        words = N_(
            "Rows for each core: {most} before core {plan.former_num}, and {plan.tail_rows} from there on."
        )
    else:
        words = N_("Rows for each core: {most}. Idle cores: {idle}.")
    dealt = tr(words, most=plan.span(0).rows, plan=plan, idle=max(0, plan.cores - plan.rows))
    if plan.pieces > 1:
        last = plan.width - (plan.pieces - 1) * plan.pitch
        held = tr("A row does not fit: it takes {n} pieces, the last of {last}.", n=plan.pieces, last=last)
    else:
        held = trn(
            "A tile holds {n} row, padded from {plan.width} to {plan.pitch}, and {share:.0%} of it is data.",
            "A tile holds {n} rows, padded from {plan.width} to {plan.pitch}, and {share:.0%} of it is data.",
            plan.tile_rows,
            plan=plan,
            share=plan.tile_rows * plan.width / plan.tile,
        )
    return sentences([dealt, held])


def _draw_tensor(canvas: Canvas, plan: RowPlan) -> None:
    columns = Axis(0, plan.width, tr("column"))
    panel = canvas.panel(
        _TOP, _BOTTOM, columns, _rows(plan.rows, tr("row")), right=420, title=tr("The tensor in GM")
    )
    panel.bars(0, 0, plan.width, plan.rows, style.MAIN_TILE)
    if plan.pieces > 1:
        last = plan.width % plan.pitch
        panel.bars(plan.width - last, 0, last, plan.rows, style.TAIL_TILE)
        rule_off(panel, plan.pitch, plan.width - 1)
    cores = min(plan.cores, plan.rows)
    if cores > _MOST_CORES:
        return
    spans = [plan.span(core) for core in range(cores)]
    tails = [span.last_tile_rows for span in spans]
    tail_tops = [span.first_row + span.rows - span.last_tile_rows for span in spans]
    panel.bars(0, tail_tops, plan.width, tails, style.TAIL_TILE)
    if panel.height_px(plan.tile_rows) >= 4:
        panel.horizontals(
            [span.first_row + row for span in spans for row in range(0, span.rows, plan.tile_rows)],
            style.PAPER,
        )
    panel.horizontals([span.first_row for span in spans[1:]], style.INK)
    for core, span in enumerate(spans):
        if panel.height_px(span.rows) >= 13:
            canvas.text(
                panel.right + 6, panel.y_px(span.first_row + span.rows / 2), tr("core {n}", n=core), size=11
            )


def _draw_tile(canvas: Canvas, plan: RowPlan) -> None:
    """The buffer is folded at the pitch, so that what no row uses is at its foot."""
    lines = plan.tile / plan.pitch
    columns = Axis(0, plan.pitch, tr("elements into the row"), (0, plan.pitch))
    panel = canvas.panel(
        _TOP, _BOTTOM, columns, _rows(lines), 540, title=tr("A tile of {n:,} in UB", n=plan.tile)
    )
    panel.bars(0, 0, plan.pitch, lines, style.FAINT)
    panel.bars(0, 0, plan.pitch, plan.tile_rows, style.MAIN_TILE)
    if plan.width < plan.pitch:
        padding_start = min(plan.width, 0.99 * plan.pitch)  # so that it can be seen
        panel.bars(padding_start, 0, plan.pitch, plan.tile_rows, style.GREY)
    if panel.height_px(1) >= 4:
        panel.horizontals(range(1, plan.tile_rows + 1), style.PAPER)


def _rows(count: float, label: str = "") -> Axis:
    return Axis(count, 0, label, range(9) if count < 9 else None)
