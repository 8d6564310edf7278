"""A vector plan, stage by stage and core by core; and any split of a length, right or wrong."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from vtlib.hardware import whole_number
from vtlib.messages import N_, sentences, tr
from vtlib.tiling.vector import VectorPlan
from vtlib.views import style
from vtlib.views.canvas import MARGIN_PX, WIDTH_PX, Canvas
from vtlib.views.panel import Axis, Panel
from vtlib.views.picture import draw

STAGES = (N_("align"), N_("main tiles"), N_("tail tile"), N_("former cores"), N_("promote"))
_STAGE_COLOURS = (style.GREY, style.MAIN_TILE, style.TAIL_TILE, style.EXTRA_BLOCK, style.MAIN_TILE)
_MOST_ROWS = 64  # with more cores, the former cores are one band and the tail cores another
_LEAST_PX = 4  # a tail of one block must be seen beside a tile of two hundred


@draw.register
def draw_plan(plan: VectorPlan, canvas: Canvas, stage: int = len(STAGES)) -> str:
    """What each core holds after `stage` stages: to scale, and with the end of its share magnified."""
    stage = whole_number("stage", stage, most=len(STAGES))
    block = plan.dtype.block_length
    tiles, tail = divmod(plan.tail_length, plan.tile)
    main = tiles * plan.tile
    done = {step.name for step in plan.steps[:stage]}
    canvas.start(404)
    _draw_stages(canvas, plan, stage)

    cuts = range(plan.cores + 1) if plan.cores <= _MOST_ROWS else sorted({0, plan.former_num, plan.cores})
    firsts, counts = np.array(cuts[:-1]), np.diff(cuts)
    gap = 0.12 if plan.cores <= 24 else 0
    rows, heights = firsts - 0.5 + gap, counts - 2 * gap
    former = firsts < plan.former_num
    cores = Axis(plan.cores - 0.5, -0.5, tr("core"), range(plan.cores) if plan.cores <= 12 else None)
    longest = plan.span(0).length
    whole = canvas.panel(
        106,
        322,
        Axis(0, longest * 1.035, tr("elements into the core's share")),
        cores,
        right=470,
        title=tr("Each core's share"),
    )
    past = tr("elements after the first {n:,}", n=main) if main else tr("elements after the share's start")
    end = Axis(0, max(longest - main, 4 * block) * 1.45, past)
    zoom = canvas.panel(
        106, 322, end, Axis(cores.start, cores.end, ticks=()), left=510, title=tr("Its end, magnified")
    )
    for panel in (whole, zoom):
        panel.bars(0, rows, panel.x.end, heights, style.tint(style.FAINT, 0.6))
    if "main tiles" in done and main:
        whole.bars(0, rows, main, heights, style.MAIN_TILE)
        _rule_off(whole, plan.tile, main)

    extra = former & ("former cores" in done)
    promoted = former & ("promote" in done)
    colours = [style.MAIN_TILE if it else style.TAIL_TILE for it in promoted]
    for panel, start in ((whole, main), (zoom, 0)):
        least = _LEAST_PX * panel.x.end / (panel.right - panel.left)
        width = max(tail, least) if "tail tile" in done and tail else 0
        panel.bars(start, rows, width, heights, colours)
        panel.bars(start + width, rows[extra], block, heights[extra], style.EXTRA_BLOCK, least_px=_LEAST_PX)
    _rule_off(zoom, block, longest - main)
    if plan.cores <= 16:
        for core in range(plan.cores):
            parts = [tail] * bool("tail tile" in done and tail) + [block] * bool(extra[core])
            words = " + ".join(f"{part:,}" for part in parts) or (
                tr("none") if main or stage < 4 else tr("idle")
            )
            zoom.text(zoom.x.end, core, words, dx=-4, align="right", size=11)
    keys = {tr("main tile ({n:,})", n=plan.tile): style.MAIN_TILE, tr("tail tile"): style.TAIL_TILE}
    keys[tr("a former core's extra block ({n})", n=block)] = style.EXTRA_BLOCK
    canvas.legend(386, keys, left=72)
    return describe(plan) if stage >= len(plan.steps) else _describe_so_far(plan, stage, main, tail)


def describe(plan: VectorPlan) -> str:
    def share(first: int, last: int) -> str:
        span = plan.span(first)
        who = (
            tr("Core {first}", first=first)
            if first == last
            else tr("Cores {first} to {last}", first=first, last=last)
        )
        share = _holding(span.tile_num, plan.tile, span.last_tile_length) or tr("idle")
        return tr("{cores}: {share}.", cores=who, share=share)

    groups = [share(0, plan.former_num - 1)] if plan.former_num else []
    scenario = tr("Scenario {number}.", number=plan.scenario)
    return sentences([scenario, *groups, share(plan.former_num, plan.cores - 1)])


def _holding(tiles: int, tile: int, tail: int) -> str:
    main = f"{tiles} × {tile}"
    if tiles and tail:
        return tr("{main} and a tail of {tail}", main=main, tail=tail)
    return main if tiles else tr("a tail of {tail}", tail=tail) if tail else ""


def _describe_so_far(plan: VectorPlan, stage: int, main: int, tail: int) -> str:
    step = plan.steps[stage - 1]
    if step.name == "align":
        words = N_(
            "After stage 1: {length} elements are rounded up to {left}, in whole blocks. No core has any yet."
        )
        if plan.length == plan.aligned_length:
            words = N_("After stage 1: {length} elements are whole blocks already. No core has any yet.")
    elif step.name == "former cores":
        words = N_("After stage {stage}: every core has {held}, and {former} of them have one block more.")
    else:
        words = N_("After stage {stage}: every core has {held}, and {left} elements are left.")
    held = _holding(main // plan.tile, plan.tile, tail * (step.name != "main tiles")) or tr("nothing yet")
    return tr(
        words, stage=stage, length=plan.length, left=step.remaining_length, held=held, former=plan.former_num
    )


def _draw_stages(canvas: Canvas, plan: VectorPlan, stage: int) -> None:
    left_after = {step.name: step.remaining_length for step in plan.steps}
    pitch = (WIDTH_PX - MARGIN_PX - 16) / len(STAGES)
    fills = []
    for index, (name, colour) in enumerate(zip(STAGES, _STAGE_COLOURS, strict=True)):
        taken = index < stage and name in left_after
        note = tr("{n:,} left", n=left_after[name]) if taken else tr("not needed") if index < stage else "…"
        if taken and name == "align" and plan.length < plan.aligned_length:
            note = tr(
                "{n} more: {left:,} left", n=plan.aligned_length - plan.length, left=plan.aligned_length
            )
        if taken and name == "promote":
            note = tr("a tail is a full tile")
        x, ink = MARGIN_PX + index * pitch + 10, style.INK if taken else style.MUTED
        canvas.text(x, 29, f"{index + 1}  {tr(name)}", bold=taken, colour=ink)
        canvas.text(x, 47, note, size=11, colour=ink)
        fills.append(style.tint(colour, 0.22) if taken else style.tint(style.FAINT, 0.6))
    canvas.sheet.bars(MARGIN_PX + pitch * np.arange(len(STAGES)), 14, pitch - 8, 48, fills)


def _rule_off(panel: Panel, pitch: int, end: int) -> None:
    """A white line every `pitch` elements, unless they would crowd."""
    if panel.x_px(pitch) - panel.x_px(0) >= 5:
        places = np.arange(pitch, end + 1, pitch, dtype=float)
        strokes = np.tile([panel.y.start, panel.y.end, np.nan], len(places))
        panel.line(places.repeat(3), strokes, style.PAPER, width_px=1)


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
            panel.bars(lefts, y.end, rights - lefts, rows + 0.2, colour, hatch=True, least_px=_LEAST_PX)
            keys[name] = f"{colour} hatch"
    panel.line([stop, stop], [y.start, y.end], dashed=True, width_px=1)
    canvas.legend(22, keys | {tr("end of the data"): f"{style.INK} dash"})
    missing, twice = (sum(b - a for a, b in faults) for faults in (missed, shared))
    words = N_("Of {n} elements, {missing:.0f} are missed and {twice:.0f} are taken more than once.")
    return tr(words, n=split.length, missing=missing, twice=twice)
