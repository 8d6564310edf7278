"""Scenario against length."""

from itertools import product

import numpy as np

from vtlib.messages import tr
from vtlib.tiling.vector import VectorPlan, tile_vector
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.panel import Axis

SCENARIO_COLOURS = (style.MAIN_TILE, style.TAIL_TILE, style.EXTRA_BLOCK, style.tint(style.GREEN, 0.3))
_PROMOTED = style.tint(style.GREEN, 0.7)
_REACH_BLOCKS = 12  # of the strip, on each side of the chosen length


def draw_scenario_map(canvas: Canvas, plan: VectorPlan) -> str:
    """The scenarios of the lengths near the plan's, and of all lengths with as many rounds of main tiles."""
    block, cores = plan.dtype.block_length, plan.cores
    canvas.start(420)
    first = max(block, plan.aligned_length - _REACH_BLOCKS * block)
    lengths = range(first, first + 2 * _REACH_BLOCKS * block + 1, block)
    scenarios = [tile_vector(length, cores, plan.tile, plan.dtype).scenario for length in lengths]
    colours = [SCENARIO_COLOURS[scenario] for scenario in scenarios]
    x = Axis(first - block / 2, lengths[-1] + block / 2, tr("length (elements)"), lengths[::4])
    strip = canvas.panel(40, 72, x, Axis(0, 1, ticks=()), title=tr("Lengths a block apart"))
    strip.bars(np.subtract(lengths, block / 2), 0, block, 1, colours, edge=style.PAPER)
    strip.bars(plan.aligned_length - block / 2, 0.03, block, 0.94, "none", edge=style.INK, edge_px=3)
    for length, scenario, colour in zip(lengths, scenarios, colours, strict=True):
        strip.text(length, 0.5, str(scenario), colour=style.ink_on(colour), bold=True)
    canvas.legend(
        22, {tr("scenario {number}", number=number): colour for number, colour in enumerate(SCENARIO_COLOURS)}
    )

    columns, period = plan.tile // block, cores * plan.tile
    base = plan.aligned_length // period * period
    x = Axis(
        -0.5, columns - 0.5, tr("blocks in every core's tail tile"), range(columns) if columns <= 16 else None
    )
    y = Axis(-0.5, cores - 0.5, tr("former cores"), range(cores) if cores <= 10 else None)
    grid = canvas.panel(
        156,
        368,
        x,
        y,
        title=tr("Every length from {first:,} to {last:,}", first=base, last=base + period - block),
    )
    # The first column and the first row last, so that they show however thin they are.
    grid.bars(0.5, 0.5, columns - 1, cores - 1, SCENARIO_COLOURS[3])
    grid.bars(0.5, -0.5, columns - 1, 1, SCENARIO_COLOURS[1])
    grid.bars(-0.5, [0.5, -0.5], 1, [cores - 1, 1], [SCENARIO_COLOURS[2], SCENARIO_COLOURS[0]], least_px=4)
    if cores > 1:
        promoted = max(1, columns / 100)
        grid.bars(columns - 0.5 - promoted, 0.5, promoted, cores - 1, _PROMOTED)
    column, row = plan.tail_length % plan.tile // block, plan.former_num
    if columns <= 16 and cores <= 10:
        cells = list(product(range(columns), range(cores)))
        lefts, bottoms = np.transpose(cells) - 0.5
        grid.bars(lefts, bottoms, 1, 1, "none", edge=style.PAPER)
        for across, up in cells:
            ink = style.ink_on(SCENARIO_COLOURS[(across > 0) + 2 * (up > 0)])
            length = base + (across * cores + up) * block
            grid.text(across, up, str(length), within=1, size=11, colour=ink)
    wide = max(1, columns / 80)
    grid.bars(column - wide / 2, row - 0.5, wide, 1, "none", edge=style.INK, edge_px=3)
    canvas.legend(138, {tr("this length"): f"{style.INK} box", tr("promoted tail"): _PROMOTED})
    counts = (1, columns - 1, cores - 1, (columns - 1) * (cores - 1))
    listed = ", ".join(map(str, counts))
    return tr(
        "Of every {n} aligned lengths, scenarios 0 to 3 take {counts}.", n=columns * cores, counts=listed
    )
