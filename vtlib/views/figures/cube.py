"""A Cube tiling: how full each memory is, how C is cut up, and which pipe is the busiest."""

from collections.abc import Sequence

import numpy as np

from vtlib.hardware import Pipe
from vtlib.hardware.chips import KIB
from vtlib.messages import sentences, tr
from vtlib.tiling.cube import CubeTiling

from . import Axis, Canvas, Panel, draw, style
from .cube_search import size_text
from .ub import draw_overflow

A = style.BLUE
B = style.ORANGE
C = style.GREEN
_TOP = 226
_BOTTOM = 390
_MOST_LINES = 64  # along one side of C; more would be a solid block
# The diagram of a core, in pixels.
_GAUGES = {"L1": (112, 98, 170), "L0A": (340, 66, 130), "L0B": (340, 130, 130), "L0C": (598, 98, 130)}
_ARROWS = [
    (58, 112, 108, 112),
    (284, 106, 336, 82),
    (284, 118, 336, 142),
    (472, 82, 508, 104),
    (472, 142, 508, 120),
    (566, 112, 594, 112),
    (730, 112, 780, 112),
]


@draw.register
def draw_tiling(tiling: CubeTiling, canvas: Canvas) -> str:
    canvas.start(440)
    _draw_core(tiling, canvas)
    _draw_tiles(tiling, canvas)
    draw_busy(tiling, canvas, _TOP, _BOTTOM)
    canvas.legend(_TOP - 18, {tr("whole kernel"): f"{style.INK} dash"})
    return tr(
        "Memory in use: {use}. It reads {size} from GM, and {waste:.0%} of the Cube's work is padding.\n{verdict}",
        use=tiling.use,
        size=size_text(tiling.gm_read_bytes),
        waste=tiling.padding_waste,
        verdict=verdict(tiling),
    )


def verdict(tiling: CubeTiling) -> str:
    if tiling.violations:
        return tr("Illegal. {violations}.", violations=". ".join(map(repr, tiling.violations)))
    time = tr(
        "Modelled: {tiling.duration_us:,.1f} µs, and the bottleneck is {tiling.bottleneck}.", tiling=tiling
    )
    doubt = tr("Use this time only to compare tilings ({caveat}).", caveat=tiling.caveat)
    return sentences([time, tiling.caveat and doubt])


def _draw_core(tiling: CubeTiling, canvas: Canvas) -> None:
    sheet = canvas.sheet
    canvas.title(tr("One Cube core of a {chip}", chip=tiling.chip.name))
    canvas.legend(
        22, {"A": A, "B": B, "C": C, tr("free"): style.FAINT, tr("does not fit"): f"{style.RED} hatch"}
    )
    one = tiling.buffer_bytes(tiling.base_m, tiling.base_n, tiling.base_k)
    _draw_gauge(tiling, sheet, "L1", {A: one["L0A"] * tiling.step_ka, B: one["L0B"] * tiling.step_kb})
    for memory, colour in ("L0A", A), ("L0B", B), ("L0C", C):
        _draw_gauge(tiling, sheet, memory, {colour: one[memory]})
    sheet.bars([16, 512, 784], 88, [40, 52, 40], 48, [style.GREY, style.PIPES[Pipe.M], style.GREY])
    for x, name, ink in (36, "GM", style.INK), (538, "Cube", style.PAPER), (804, "GM", style.INK):
        sheet.text(x, 112, name, colour=ink, bold=True)
    sheet.arrows(_ARROWS, style.MUTED)
    for x, y, name in (83, 99, "MTE2"), (318, 112, "MTE1"), (755, 99, "FIX"):
        sheet.label(x, y, name, colour=style.MUTED)


def _draw_gauge(tiling: CubeTiling, sheet: Panel, memory: str, bytes_by_colour: dict[str, int]) -> None:
    """Each buffer to scale. Every second one is paler."""
    left, top, width = _GAUGES[memory]
    used = tiling.used_bytes[memory]
    capacity = tiling.capacity_bytes[memory]
    px_per_byte = width / max(used, capacity, 1)
    room = capacity * px_per_byte
    shown = min(tiling.buffers[memory], 8)
    sizes = np.repeat([*bytes_by_colour.values()], shown) * px_per_byte * tiling.buffers[memory] / shown
    colours = [style.alternate(colour, slot) for colour in bytes_by_colour for slot in range(shown)]
    sheet.bars(left, top, room, 28, style.FAINT)
    sheet.bars(left + sizes.cumsum() - sizes, top, sizes, 28, colours)
    ink = style.INK
    if used > capacity:
        draw_overflow(sheet, left + min(room, width - 10), top, width - room, 28)
        ink = style.RED
    sheet.text(left, top - 10, memory, align="left", bold=True, colour=ink)
    words = tr("{used:g} of {capacity:g} KiB", used=used / KIB, capacity=capacity / KIB)
    sheet.label(left + width, top - 10, words, align="right", colour=ink)


def _draw_tiles(tiling: CubeTiling, canvas: Canvas) -> None:
    m, n = tiling.m, tiling.n
    down, across, _ = tiling.tiles
    title = tr("Tiles of C: {down} down, {across} across", down=down, across=across)
    columns = Axis(0, n, tr("N (columns)"), (0, n))
    panel = canvas.panel(_TOP, _BOTTOM, columns, Axis(m, 0, tr("M (rows)"), (0, m)), 84, 384, title)
    panel.bars(0, 0, n, m, style.tint(C))
    keys = {}
    if max(down, across) <= 16 * _MOST_LINES:
        tops, heights = _cuts(m, tiling.single_core_m, tiling.base_m)
        lefts, widths = _cuts(n, tiling.single_core_n, tiling.base_n)
        low = heights < tiling.base_m
        narrow = widths < tiling.base_n
        panel.bars(0, tops[low], n, np.maximum(heights[low], m / 80), style.TAIL_TILE)
        panel.bars(lefts[narrow], 0, widths[narrow], m, style.TAIL_TILE, least_px=2)
        _draw_grid(panel, list(tops), list(lefts), style.PAPER, 1)
        if low.any() or narrow.any():
            keys[tr("short tile")] = style.TAIL_TILE
    if tiling.shares > 1:
        _draw_grid(
            panel, range(0, m, tiling.single_core_m), range(0, n, tiling.single_core_n), style.INK, 1.6
        )
        keys[tr("share")] = f"{style.INK} line"
    canvas.legend(_TOP - 18, keys, 384 - 78 * len(keys))


def _cuts(length: int, share: int, base: int) -> tuple[np.ndarray, np.ndarray]:
    """Where each tile along one side starts, and how long it is."""
    starts = np.hstack([range(first, min(first + share, length), base) for first in range(0, length, share)])
    return starts, np.diff(starts, append=length)


def _draw_grid(panel: Panel, tops: Sequence[int], lefts: Sequence[int], colour: str, width_px: float) -> None:
    for rule, places in (panel.horizontals, tops), (panel.verticals, lefts):
        if len(places) <= _MOST_LINES:
            rule(places[1:], colour, width_px=width_px)


def draw_busy(
    tiling: CubeTiling, canvas: Canvas, top: int, bottom: int, least_us: float = 0
) -> tuple[Panel, int]:
    """On the right half: how long each pipe of the busiest core works, and a dashed line at the whole duration.

    Returns the panel, which reaches to `least_us` at least, and the microseconds in a unit of its axis.
    """
    busy_us = tiling.busy_us
    unit, unit_us = ("ms", 1000) if tiling.duration_us > 20_000 else ("µs", 1)
    end = 1.08 * max(tiling.duration_us, least_us, *busy_us.values()) / unit_us
    time = Axis(0, end, tr("modelled time ({unit})", unit=unit), grid=True)
    panel = canvas.panel(top, bottom, time, Axis.rows(busy_us), 480, 800, tr("Busy time"))
    for row, (name, us) in enumerate(busy_us.items()):
        colour = style.PIPES[Pipe[name]] if name in Pipe.__members__ else style.GREY
        panel.bars(0, row - 0.35, us / unit_us, 0.7, colour, least_px=1)
    panel.verticals(tiling.duration_us / unit_us, width_px=2, dashed=True)
    return panel, unit_us
