"""A vector plan, stage by stage and core by core."""

import numpy as np

from vtlib.hardware import whole_number
from vtlib.messages import N_, sentences, tr, trn
from vtlib.tiling.vector import VectorPlan

from . import MARGIN_PX, Axis, Canvas, Panel, draw, style

STAGES = {
    N_("align"): style.GREY,
    N_("main tiles"): style.MAIN_TILE,
    N_("tail tile"): style.TAIL_TILE,
    N_("former cores"): style.EXTRA_BLOCK,
    N_("promote"): style.MAIN_TILE,
}
_EMPTY = style.tint(style.FAINT, 0.6)
_MOST_ROWS = 64  # with more cores, the former cores are one band and the tail cores another
_LEAST_PX = 4  # a tail of one block must be seen beside a tile of two hundred


@draw.register
def draw_plan(plan: VectorPlan, canvas: Canvas, stage: int = len(STAGES)) -> str:
    """What each core holds after `stage` stages: to scale, and with the end of its share magnified."""
    stage = whole_number("stage", stage, most=len(STAGES))
    done = {step.name for step in plan.steps[:stage]}
    tail = plan.tail_length % plan.tile if "tail tile" in done else 0
    canvas.start(404)
    _draw_stages(canvas, plan, stage)
    _draw_shares(canvas, plan, done, tail)
    keys = {
        tr("main tile ({n:,})", n=plan.tile): style.MAIN_TILE,
        tr("tail tile"): style.TAIL_TILE,
        tr("a former core's extra block ({n})", n=plan.dtype.block_length): style.EXTRA_BLOCK,
    }
    canvas.legend(386, keys, 72)
    return describe(plan) if stage >= len(plan.steps) else _describe_so_far(plan, stage, tail)


def _panels(canvas: Canvas, plan: VectorPlan, main: int) -> tuple[Panel, Panel]:
    """Of the whole shares, and of what follows their `main` elements."""
    longest = plan.span(0).length
    cores = Axis(plan.cores - 0.5, -0.5, tr("core"), range(plan.cores) if plan.cores <= 12 else None)
    share = Axis(0, longest * 1.035, tr("elements into the core's share"))
    whole = canvas.panel(106, 322, share, cores, right=470, title=tr("Each core's share"))
    past = tr("elements after the first {n:,}", n=main) if main else tr("elements after the share's start")
    end = Axis(0, max(longest - main, 4 * plan.dtype.block_length) * 1.45, past)
    zoom = canvas.panel(106, 322, end, Axis.bare(cores.start, cores.end), 510, title=tr("Its end, magnified"))
    return whole, zoom


def _draw_shares(canvas: Canvas, plan: VectorPlan, done: set[str], tail: int) -> None:
    """`done` names the stages that have been taken."""
    block = plan.dtype.block_length
    main = plan.tail_length // plan.tile * plan.tile
    whole, zoom = _panels(canvas, plan, main)
    cuts = np.unique(range(plan.cores + 1) if plan.cores <= _MOST_ROWS else [0, plan.former_num, plan.cores])
    gap = 0.12 if plan.cores <= 24 else 0
    rows = cuts[:-1] - 0.5 + gap
    heights = np.diff(cuts) - 2 * gap
    extra = (cuts[:-1] < plan.former_num) & ("former cores" in done)
    colours = [style.MAIN_TILE if is_former and "promote" in done else style.TAIL_TILE for is_former in extra]
    for panel, start in (whole, main), (zoom, 0):
        panel.bars(0, rows, panel.x.end, heights, _EMPTY)
        width = tail and max(tail, _LEAST_PX / panel.width_px(1))
        panel.bars(start, rows, width, heights, colours)
        panel.bars(start + width, rows[extra], block, heights[extra], style.EXTRA_BLOCK, least_px=_LEAST_PX)
    if "main tiles" in done:
        whole.bars(0, rows, main, heights, style.MAIN_TILE)
        rule_off(whole, plan.tile, main)
    rule_off(zoom, block, plan.span(0).length - main)
    if plan.cores <= 16:
        nothing = tr("none") if main or "former cores" not in done else tr("idle")
        for core, is_former in enumerate(extra):
            words = " + ".join(f"{part:,}" for part in (tail, block * is_former) if part)
            zoom.label(zoom.x.end, core, words or nothing, dx=-4, align="right")


def describe(plan: VectorPlan) -> str:
    said = [tr("Scenario {number}.", number=plan.scenario)]
    for cores in filter(None, (range(plan.former_num), range(plan.former_num, plan.cores))):
        span = plan.span(cores[0])
        who = tr(
            "Core {first}" if len(cores) == 1 else "Cores {first} to {last}", first=cores[0], last=cores[-1]
        )
        share = _holding(span.tile_num, plan.tile, span.last_tile_length) or tr("idle")
        said.append(tr("{cores}: {share}.", cores=who, share=share))
    return sentences(said)


def _holding(tiles: int, tile: int, tail: int) -> str:
    main = f"{tiles} × {tile}" if tiles else ""
    if not tail:
        return main
    return tr("{main} and a tail of {tail}" if main else "a tail of {tail}", main=main, tail=tail)


def _describe_so_far(plan: VectorPlan, stage: int, tail: int) -> str:
    step = plan.steps[stage - 1]
    if step.name == "former cores":
        words = N_("After stage {stage}: every core has {held}, and one block more goes to {former}.")
    elif step.name != "align":
        words = N_("After stage {stage}: every core has {held}, and {left} elements are left.")
    elif plan.length == plan.aligned_length:
        words = N_("After stage 1: {plan.length} elements are whole blocks already. No core has any yet.")
    else:
        words = N_(
            "After stage 1: a length of {plan.length} is rounded up to {left}, in whole blocks. No core has any yet."
        )
    held = _holding(plan.tail_length // plan.tile, plan.tile, tail) or tr("nothing yet")
    former = trn("{n} core", "{n} cores", plan.former_num)
    return tr(words, former=former, stage=stage, plan=plan, left=step.remaining_length, held=held)


def _draw_stages(canvas: Canvas, plan: VectorPlan, stage: int) -> None:
    notes = {step.name: tr("{n:,} left", n=step.remaining_length) for step in plan.steps[:stage]}
    if padding := plan.aligned_length - plan.length:
        notes["align"] = tr("{n} more: {left:,} left", n=padding, left=plan.aligned_length)
    if "promote" in notes:
        notes["promote"] = tr("a tail is a full tile")
    for index, (name, colour) in enumerate(STAGES.items()):
        taken = name in notes
        left = MARGIN_PX + index * 161.6
        ink = style.INK if taken else style.MUTED
        canvas.sheet.bars(left, 14, 154, 48, style.tint(colour, 0.22) if taken else _EMPTY)
        canvas.text(left + 10, 29, f"{index + 1}  {tr(name)}", bold=taken, colour=ink)
        canvas.text(
            left + 10, 47, notes.get(name, tr("not needed") if index < stage else "…"), size=11, colour=ink
        )


def rule_off(panel: Panel, pitch: int, end: int) -> None:
    """A white line every `pitch` elements, unless they would crowd."""
    if panel.width_px(pitch) >= 5:
        panel.verticals(range(pitch, end + 1, pitch), style.PAPER)
