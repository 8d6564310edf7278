"""A search's path across the tiles that fit, with each limit as a curve and the best tiling marked."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.patches import Polygon

from vtlib.hardware import align_up
from vtlib.hardware.cube import ACCUMULATOR_BYTES, FRACTAL_ROWS
from vtlib.messages import N_, tr, trn
from vtlib.tiling.cube import CubeSearch, CubeTiling, best_cube
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.panel import Axis, Panel
from vtlib.views.picture import draw

_LIMITS = {"L1": style.PINK, "L0A": style.BLUE, "L0B": style.SKY, "L0C": style.GREEN}
_PATH, _BEST = style.INK, style.ORANGE
_best = lru_cache(best_cube)  # a slider over the rounds asks for the same one each time


@draw.register
def draw_search(search: CubeSearch, canvas: Canvas, rounds: int | None = None) -> str:
    """The path up to the end of `rounds` rounds, or all of it."""
    tiling, steps = search.tiling, search.steps[:rounds]
    best = _best(tiling.m, tiling.n, tiling.k, tiling.dtype, tiling.chip, tiling.b_transposed, search.cores)
    found = tiling.on_all_cores() if search.name == "greedy" else tiling
    name = tr(search.name)
    finished = len(steps) == len(search.steps)
    canvas.start(440)
    last = search.steps[-1]
    x, y = (
        Axis(0, end, label, range(0, end, 64 * -(-end // 576)))
        for end, label in (
            (max(320, last.step_n + 48, best.base_n + 48), tr("step_n (columns of the tile)")),
            (max(320, last.step_m + 48, best.base_m + 48), tr("step_m (rows of the tile)")),
        )
    )
    panel = canvas.panel(60, 390, x, y, right=540)
    growing = search.growing or tiling
    canvas.text(16, 22, tr("Tiles that fit, at step_k = {step_k}", step_k=growing.base_k), size=13, bold=True)
    _draw_limits(panel, growing, FRACTAL_ROWS if search.growing else 1)

    corners = [(FRACTAL_ROWS, FRACTAL_ROWS)]
    for step in steps:
        corners += [(corners[-1][0], step.step_m), (step.step_n, step.step_m)]
    columns, rows = np.transpose(corners)
    panel.line(columns, rows, _PATH, width_px=1.5)
    panel.dots(columns[::2], rows[::2], _PATH, size_px=7)
    panel.dots(best.base_n, best.base_m, _BEST, size_px=26, marker="*")
    if finished:
        panel.dots(
            tiling.base_n, tiling.base_m, style.RED if tiling.violations else _PATH, size_px=11, marker="D"
        )
    canvas.legend(
        22, {tr("{search}, round by round", search=name): f"{_PATH} dot", tr("best"): f"{_BEST} dot"}
    )

    excuse = tr("not done") if not finished else tr("illegal") if found.violations else ""
    reads = {name: found.gm_read_bytes, tr("best"): best.gm_read_bytes}
    _draw_bars(canvas, 84, tr("Read from GM"), reads, size_text, excuse)
    unit, scale = ("ms", 1000) if best.duration_us >= 1000 else ("µs", 1)
    times = {name: found.duration_us, tr("best"): best.duration_us}
    _draw_bars(canvas, 262, tr("Modelled time"), times, lambda us: f"{us / scale:,.1f} {unit}", excuse)
    if not finished:
        return (
            tr("After round {n}: {tile!r}.", n=len(steps), tile=steps[-1])
            if steps
            else tr("The search starts at 16 x 16.")
        )
    lines = [tr("{search!r}.", search=search)]
    if search.growing:
        words = N_("It grew at step_k = {step_k}, to {tile!r}. Then it spent the room that was left on K.")
        lines.append(tr(words, step_k=growing.base_k, tile=last))
    base = f"{best.base_m} x {best.base_n} x {best.base_k}"
    if found.violations:
        return "\n".join([*lines, tr("The best base is {base}, by the model.", base=base)])
    gain = trn(
        "The best base is {base}, and on one core it is {gain:.2f}x as fast, by the model.",
        "The best base is {base}, and on {n} cores it is {gain:.2f}x as fast, by the model.",
        search.cores,
        base=base,
        gain=found.duration_us / best.duration_us,
    )
    return "\n".join([*lines, gain])


def _draw_limits(panel: Panel, tiling: CubeTiling, unit: int) -> None:
    """Each curve is the most rows that one memory allows, with the buffers that this tiling asks of it.

    The search rounds M and N up to `unit`.
    """
    width, height = panel.x.end, panel.y.end
    room = {memory: tiling.capacity_bytes[memory] / count for memory, count in tiling.buffers.items()}
    k_bytes = tiling.base_k * tiling.dtype.size_bytes
    columns = np.linspace(1, width, 160)
    curves = {
        "L1": (room["L1"] / k_bytes - columns * tiling.step_kb) / tiling.step_ka,
        "L0A": np.full_like(columns, room["L0A"] / k_bytes),
        "L0C": room["L0C"] / ACCUMULATOR_BYTES / columns,
    }
    widest = room["L0B"] / k_bytes
    inside = np.clip(np.minimum.reduce(list(curves.values())), 0, height)
    edge = np.minimum(columns, widest)
    outline = np.transpose([[0, 0, *edge, edge[-1]], [0, inside[0], *inside, 0]])
    panel.axes.add_artist(Polygon(outline, color=style.tint(style.GREEN, 0.14), lw=0))

    keys = {tr("fits"): style.tint(style.GREEN, 0.14)}
    far = []
    for memory, colour in _LIMITS.items():
        if memory == "L0B":
            points, seen = ([widest, widest], [0, height]), widest < width
        else:
            points, seen = (list(columns), list(curves[memory])), curves[memory].min() < height
        if seen:
            panel.line(*points, colour)
            count = tiling.buffers[memory]
            keys[memory + (f" / {count}" if count > 1 else "")] = f"{colour} line"
        else:
            far.append(memory)
    if far:
        words = tr("beyond the chart: {limits}", limits=", ".join(far))
        panel.text(width, height, words, align="right", dy=12, size=11, colour=style.MUTED)
    if tiling.l0c_buffers > 1:
        panel.line(columns, curves["L0C"] * tiling.l0c_buffers, _LIMITS["L0C"], dashed=True, width_px=1.5)
        keys[tr("all of L0C")] = f"{_LIMITS['L0C']} dash"
    m = align_up(min(tiling.m, tiling.single_core_m), unit)
    n = align_up(min(tiling.n, tiling.single_core_n), unit)
    if m < height or n < width:
        panel.line([0, n, n], [m, m, 0], style.GREY, dashed=True, width_px=1.5)
        keys[tr("a core's share") if tiling.shares > 1 else tr("M and N")] = f"{style.GREY} dash"
    panel.canvas.legend(46, keys, left=panel.left)


def _draw_bars(
    canvas: Canvas,
    top: int,
    title: str,
    amounts: Mapping[str, float],
    words: Callable[[Any], str],
    excuse: str,
) -> None:
    """The search's answer above the best. With an `excuse`, that stands in place of the first bar."""
    mine, best = amounts.values()
    x, y = Axis(0, 1.9 * max(mine, best), ticks=()), Axis(1.5, -0.5, ticks=dict(enumerate(amounts)))
    canvas.text(580, top + 8, title, size=13, bold=True)
    panel = canvas.panel(top + 24, top + 104, x, y, left=640)
    panel.bars(0, [-0.35, 0.65], [0 if excuse else mine, best], 0.7, [style.MUTED, _BEST])
    panel.text(0 if excuse else mine, 0, excuse or words(mine), align="left", dx=6, size=11)
    panel.text(best, 1, words(best), align="left", dx=6, size=11)


def size_text(size_bytes: int) -> str:
    power = min((size_bytes.bit_length() - 1) // 10, 4)
    return f"{size_bytes / 1024**power:.4g} {('B', 'KiB', 'MiB', 'GiB', 'TiB')[power]}"
