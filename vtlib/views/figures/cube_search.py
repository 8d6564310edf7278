"""A search's path across the tiles that fit, with each limit as a curve and the best tiling marked."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from vtlib.hardware import ACCUMULATOR_BYTES, FRACTAL_ROWS, align_up, ceil_div
from vtlib.messages import tr, trn
from vtlib.tiling.cube import CubeSearch, CubeTiling, best_cube

from . import Axis, Canvas, Panel, draw, style

_LIMITS = {"L1": style.PINK, "L0A": style.BLUE, "L0B": style.SKY, "L0C": style.GREEN}
_BEST = style.ORANGE
_FITS = style.tint(style.GREEN, 0.14)
_best = lru_cache(best_cube)  # a slider over the rounds asks for the same one each time


@draw.register
def draw_search(search: CubeSearch, canvas: Canvas, rounds: int | None = None) -> str:
    """The path up to the end of `rounds` rounds, or all of it."""
    tiling = search.tiling
    growing = search.growing or tiling
    best = _best(tiling.m, tiling.n, tiling.k, tiling.dtype, tiling.chip, tiling.b_transposed, search.cores)
    found = tiling.on_all_cores() if search.name == "greedy" else tiling
    name = tr(search.name)
    steps = search.steps[:rounds]
    last = search.steps[-1]
    finished = steps == search.steps

    canvas.start(440)
    canvas.title(tr("Tiles that fit, at step_k = {step_k}", step_k=growing.base_k))
    columns = _side(max(last.step_n, best.base_n), tr("step_n (columns of the tile)"))
    rows = _side(max(last.step_m, best.base_m), tr("step_m (rows of the tile)"))
    panel = canvas.panel(60, 390, columns, rows, right=540)
    canvas.legend(46, _draw_limits(panel, growing, FRACTAL_ROWS if search.growing else 1), panel.left)

    ns, ms = np.transpose([(FRACTAL_ROWS, FRACTAL_ROWS), *((step.step_n, step.step_m) for step in steps)])
    panel.line(ns.repeat(2)[:-1], ms.repeat(2)[1:], width_px=1.5)  # each round goes up, and then across
    panel.dots(ns, ms, size_px=7)
    panel.dots(best.base_n, best.base_m, _BEST, size_px=26, marker="star")
    if finished:
        panel.dots(
            tiling.base_n,
            tiling.base_m,
            style.RED if tiling.violations else style.INK,
            size_px=11,
            marker="diamond",
        )
    canvas.legend(
        22, {tr("{search}, round by round", search=name): f"{style.INK} dot", tr("best"): f"{_BEST} star"}
    )

    excuse = tr("illegal") if found.violations else ""
    if not finished:
        excuse = tr("not done")
    reads = {name: found.gm_read_bytes, tr("best"): best.gm_read_bytes}
    _draw_bars(canvas, 84, tr("Read from GM"), reads, size_text, excuse)
    unit, unit_us = ("ms", 1000) if best.duration_us >= 1000 else ("µs", 1)
    times = {name: found.duration_us, tr("best"): best.duration_us}
    _draw_bars(canvas, 262, tr("Modelled time"), times, lambda us: f"{us / unit_us:,.1f} {unit}", excuse)

    if not steps:
        return tr("The search starts at 16 x 16.")
    if not finished:
        return tr("After round {n}: {tile!r}.", n=len(steps), tile=steps[-1])
    return "\n".join(_describe(search, found, best))


def _describe(search: CubeSearch, found: CubeTiling, best: CubeTiling) -> Iterator[str]:
    yield tr("{search!r}.", search=search)
    if search.growing:
        yield tr(
            "It grew at step_k = {step_k}, to {tile!r}. Then it spent the room that was left on K.",
            step_k=search.growing.base_k,
            tile=search.steps[-1],
        )
    base = f"{best.base_m} x {best.base_n} x {best.base_k}"
    if found.violations:
        yield tr("The best base is {base}, by the model.", base=base)
    else:
        yield trn(
            "The best base is {base}, and on one core it is {gain:.2f}x as fast, by the model.",
            "The best base is {base}, and on {n} cores it is {gain:.2f}x as fast, by the model.",
            search.cores,
            base=base,
            gain=found.duration_us / best.duration_us,
        )


def _side(longest: int, label: str) -> Axis:
    end = max(320, longest + 48)
    return Axis(0, end, label, range(0, end, 64 * ceil_div(end, 576)))


def _draw_limits(panel: Panel, tiling: CubeTiling, unit: int) -> dict[str, str]:
    """Each curve is the most rows that one memory allows, with the buffers that this tiling asks of it.

    The search rounds M and N up to `unit`. Returns the keys for a legend.
    """
    width, height = panel.x.end, panel.y.end
    room = {memory: tiling.capacity_bytes[memory] / count for memory, count in tiling.buffers.items()}
    k_bytes = tiling.base_k * tiling.dtype.size_bytes
    widest = room["L0B"] / k_bytes
    columns = np.sort([*np.linspace(1, width, 160), widest, widest + 0.01])  # L0B's curve is a cliff there
    curves = {
        "L1": (room["L1"] / k_bytes - columns * tiling.step_kb) / tiling.step_ka,
        "L0A": np.full_like(columns, room["L0A"] / k_bytes),
        "L0B": np.where(columns > widest, -height, 2 * height),
        "L0C": room["L0C"] / ACCUMULATOR_BYTES / columns,
    }
    panel.line(
        [1, *columns, width], [0, *np.min([*curves.values()], axis=0).clip(0, height), 0], _FITS, fill=_FITS
    )
    keys = {tr("fits"): _FITS}
    far = []
    for memory, colour in _LIMITS.items():
        if curves[memory][columns <= width].min() < height:
            panel.line(columns, curves[memory], colour)
            count = tiling.buffers[memory]
            keys[f"{memory} / {count}" if count > 1 else memory] = f"{colour} line"
        else:
            far.append(memory)
    if far:
        words = tr("beyond the chart: {limits}", limits=", ".join(far))
        panel.label(width, height, words, align="right", dy=12, colour=style.MUTED, background=style.PAPER)
    if tiling.l0c_buffers > 1:
        panel.line(columns, curves["L0C"] * tiling.l0c_buffers, _LIMITS["L0C"], dashed=True, width_px=1.5)
        keys[tr("all of L0C")] = f"{_LIMITS['L0C']} dash"
    m = align_up(min(tiling.m, tiling.single_core_m), unit)
    n = align_up(min(tiling.n, tiling.single_core_n), unit)
    if m < height or n < width:
        panel.line([0, n, n], [m, m, 0], style.GREY, dashed=True, width_px=1.5)
        keys[tr("a core's share") if tiling.shares > 1 else tr("M and N")] = f"{style.GREY} dash"
    return keys


def _draw_bars(
    canvas: Canvas,
    top: int,
    title: str,
    amounts: Mapping[str, float],
    words: Callable[[Any], str],
    excuse: str,
) -> None:
    """The search's answer above the best. With an `excuse`, that stands in place of the first bar."""
    found, best = amounts.values()
    canvas.title(title, 580, top + 8)
    panel = canvas.panel(top + 24, top + 104, Axis.bare(0, 1.9 * max(found, best)), Axis.rows(amounts), 640)
    length = 0 if excuse else found
    panel.bars(0, [-0.35, 0.65], [length, best], 0.7, [style.MUTED, _BEST])
    panel.label(length, 0, excuse or words(found), align="left", dx=6)
    panel.label(best, 1, words(best), align="left", dx=6)


def size_text(size_bytes: int) -> str:
    power = min((size_bytes.bit_length() - 1) // 10, 4)
    return f"{size_bytes / 1024**power:.4g} {('B', 'KiB', 'MiB', 'GiB', 'TiB')[power]}"
