"""A Cube tiling: how full each memory is, how C is cut up, and which pipe is the busiest."""

import numpy as np

from vtlib.hardware import Pipe, cube
from vtlib.hardware.chips import KIB
from vtlib.messages import sentences, tr, trn
from vtlib.tiling.cube import CubeTiling
from vtlib.views import style
from vtlib.views.canvas import MARGIN_PX, Canvas
from vtlib.views.figures.cube_search import size_text
from vtlib.views.figures.ub import draw_overflow
from vtlib.views.panel import Axis, Panel
from vtlib.views.picture import draw

A, B, C = style.BLUE, style.ORANGE, style.GREEN
_MOST_LINES = 64  # along one side of C; more would be a solid block


@draw.register
def draw_tiling(tiling: CubeTiling, canvas: Canvas) -> str:
    canvas.start(440)
    _draw_memories(tiling, canvas)
    _draw_tiles(tiling, canvas, 226, 390)
    draw_busy(tiling, canvas, 226, 390)
    return tr(
        "Memory in use: {use}. It reads {size} from GM, and {waste:.0%} of the Cube's work is padding.\n{verdict}",
        use=use_text(tiling),
        size=size_text(tiling.gm_read_bytes),
        waste=tiling.padding_waste,
        verdict=verdict(tiling),
    )


def verdict(tiling: CubeTiling) -> str:
    if tiling.violations:
        return tr("Illegal. {violations}.", violations=". ".join(map(repr, tiling.violations)))
    time = tr(
        "Modelled: {us:,.1f} µs, and the bottleneck is {pipe}.", us=tiling.duration_us, pipe=tiling.bottleneck
    )
    if tiling.caveat:
        return sentences([time, tr("That ranks tilings, and no more: {caveat}.", caveat=tiling.caveat)])
    return time


def use_text(tiling: CubeTiling) -> str:
    return ", ".join(
        f"{name} {used / tiling.capacity_bytes[name]:.0%}" for name, used in tiling.used_bytes.items()
    )


def _draw_memories(tiling: CubeTiling, canvas: Canvas) -> None:
    sheet = canvas.sheet
    canvas.text(MARGIN_PX, 22, tr("One Cube core of a {chip}", chip=tiling.chip.name), size=13, bold=True)
    canvas.legend(
        22, {"A": A, "B": B, "C": C, tr("free"): style.FAINT, tr("does not fit"): f"{style.RED} hatch"}
    )
    one = tiling.buffer_bytes(tiling.base_m, tiling.base_n, tiling.base_k)
    slabs = [(one["L0A"] * tiling.step_ka, A), (one["L0B"] * tiling.step_kb, B)]
    _draw_gauge(tiling, canvas, "L1", slabs, 112, 98, 170)
    _draw_gauge(tiling, canvas, "L0A", [(one["L0A"], A)], 340, 66, 130)
    _draw_gauge(tiling, canvas, "L0B", [(one["L0B"], B)], 340, 130, 130)
    _draw_gauge(tiling, canvas, "L0C", [(one["L0C"], C)], 598, 98, 130)
    for left, name, colour in (
        (16, "GM", style.GREY),
        (512, "Cube", style.PIPES[Pipe.M]),
        (784, "GM", style.GREY),
    ):
        width = 52 if name == "Cube" else 40
        sheet.bars(left, 88, width, 48, colour)
        sheet.text(left + width / 2, 112, name, colour=style.ink_on(colour), bold=True)
    strokes = [(58, 112, 108, 112), (284, 106, 336, 82), (284, 118, 336, 142), (472, 82, 508, 104)]
    strokes += [(472, 142, 508, 120), (566, 112, 594, 112), (730, 112, 780, 112)]
    sheet.arrows(strokes, style.MUTED)
    for x, y, name in (83, 99, "MTE2"), (318, 112, "MTE1"), (755, 99, "FIX"):
        sheet.text(x, y, name, size=11, colour=style.MUTED)


def _draw_gauge(
    tiling: CubeTiling,
    canvas: Canvas,
    memory: str,
    parts: list[tuple[int, str]],
    left: int,
    top: int,
    width: int,
) -> None:
    """Each buffer to scale. Every second one is paler."""
    used, capacity = tiling.used_bytes[memory], tiling.capacity_bytes[memory]
    px_per_byte = width / max(used, capacity, 1)
    count = tiling.buffers[memory]
    shown = min(count, 8)
    sizes = np.repeat([float(size) * count / shown * px_per_byte for size, _ in parts], shown)
    colours = [style.tint(colour, 0.5 if slot % 2 else 1) for _, colour in parts for slot in range(shown)]
    sheet, room = canvas.sheet, capacity * px_per_byte
    sheet.bars([left, *(left + sizes.cumsum() - sizes)], top, [room, *sizes], 28, [style.FAINT, *colours])
    if used > capacity:
        draw_overflow(sheet, left + min(room, width - 10), top, width - room, 28)
    ink = style.RED if used > capacity else style.INK
    canvas.text(left, top - 10, memory, bold=True, colour=ink)
    words = tr("{used:g} of {capacity:g} KiB", used=used / KIB, capacity=capacity / KIB)
    canvas.text(left + width, top - 10, words, align="right", size=11, colour=ink)


def _draw_tiles(tiling: CubeTiling, canvas: Canvas, top: int, bottom: int) -> None:
    m, n, (down, across, _) = tiling.m, tiling.n, tiling.tiles
    x, y = Axis(0, n, tr("N (columns)"), (0, n)), Axis(m, 0, tr("M (rows)"), (0, m))
    panel = canvas.panel(
        top,
        bottom,
        x,
        y,
        left=84,
        right=384,
        title=tr("C: {down} tiles down, {across} across", down=down, across=across),
    )
    panel.bars(0, 0, n, m, style.tint(C))
    sides = ((m, tiling.single_core_m, tiling.base_m), (n, tiling.single_core_n, tiling.base_n))
    keys = {}
    if max(down, across) <= 16 * _MOST_LINES:
        (tops, heights), (lefts, widths) = (_cuts(*side) for side in sides)
        low, narrow = heights < tiling.base_m, widths < tiling.base_n
        panel.bars(0, tops[low], n, np.maximum(heights[low], m / 80), style.TAIL_TILE)
        panel.bars(lefts[narrow], 0, widths[narrow], m, style.TAIL_TILE, least_px=2)
        _draw_grid(panel, tops, lefts, style.PAPER, 1)
        keys = {tr("short tile"): style.TAIL_TILE} if low.any() or narrow.any() else {}
    if tiling.shares > 1:
        tops, lefts = (
            np.arange(0, min(length, share * (_MOST_LINES + 1)), share) for length, share, _ in sides
        )
        _draw_grid(panel, tops, lefts, style.INK, 1.6)
        keys[tr("share")] = f"{style.INK} line"
    if keys:
        canvas.legend(top - 18, keys, left=384 - 78 * len(keys))


def _cuts(length: int, share: int, base: int) -> tuple[np.ndarray, np.ndarray]:
    """Where each tile along one side starts, and how long it is."""
    starts = [np.arange(first, min(first + share, length), base) for first in range(0, length, share)]
    return np.concatenate(starts), np.diff(np.concatenate(starts), append=length)


def _draw_grid(panel: Panel, tops: np.ndarray, lefts: np.ndarray, colour: str, width_px: float) -> None:
    m, n, nan = panel.y.start, panel.x.end, np.nan
    strokes = [(0, top, n, top, nan, nan) for top in tops[1:] if len(tops) <= _MOST_LINES]
    strokes += [(left, 0, left, m, nan, nan) for left in lefts[1:] if len(lefts) <= _MOST_LINES]
    if strokes:
        x, y = np.reshape(strokes, (-1, 2)).T
        panel.line(x, y, colour, width_px=width_px)


def draw_busy(tiling: CubeTiling, canvas: Canvas, top: int, bottom: int, measured_us: float = 0) -> None:
    """On the right half: how long each pipe of the busiest core works, against the whole duration."""
    busy, whole = tiling.busy_us, tiling.duration_us
    unit, scale = ("ms", 1000) if whole > 20_000 else ("µs", 1)
    end = 1.08 * max(whole, measured_us, *busy.values()) / scale
    x = Axis(0, end, tr("modelled time ({unit})", unit=unit), grid=True)
    y = Axis(len(busy) - 0.5, -0.5, ticks=dict(enumerate(busy)))
    panel = canvas.panel(top, bottom, x, y, left=480, right=800, title=tr("Busy time"))
    colours = [style.PIPES[Pipe[name]] if name in Pipe.__members__ else style.GREY for name in busy]
    panel.bars(
        0, np.arange(len(busy)) - 0.35, np.divide(list(busy.values()), scale), 0.7, colours, least_px=1
    )
    keys = {tr("whole kernel"): f"{style.INK} dash"}
    if measured_us:
        panel.line([measured_us / scale] * 2, [y.start, y.end], style.tint(style.GREEN, 0.6), width_px=6)
        keys[tr("measured")] = style.tint(style.GREEN, 0.6)
    panel.line([whole / scale] * 2, [y.start, y.end], style.INK, dashed=True)
    canvas.legend(top - 18, keys)


def draw_roofline(tiling: CubeTiling, canvas: Canvas, top: int, bottom: int) -> None:
    """On the left half: the speed reached, under what the loads and the Cube of these cores allow."""
    chip, cores = tiling.chip, min(tiling.used_cores, tiling.chip.cube_cores)
    peak = cores * 2 * 4096**3 / cube.mmad_ns(chip, 4096, 4096, 4096, tiling.dtype) / 1000
    load_tb_s = cores * 4096 / cube.l1_load_ns(chip, 1, 4096, cores) / 1000  # in long rows
    intensity, speed = tiling.arithmetic_intensity, tiling.flops / tiling.duration_us / 1e6
    x = Axis(
        min(8, intensity / 2), 512, tr("operations for each byte of GM traffic"), (8, 32, 128, 512), log=True
    )
    y = Axis(min(1, speed / 2), 2000, "TFLOP/s", log=True, grid=True)
    title = trn("Roofline of {n} core", "Roofline of {n} cores", cores)
    panel = canvas.panel(top, bottom, x, y, right=384, title=title)
    ridge = peak / load_tb_s
    panel.line([x.start, ridge], [x.start * load_tb_s, peak], style.PIPES[Pipe.MTE2])
    panel.line([ridge, x.end], [peak, peak], style.PIPES[Pipe.M])
    panel.dots(intensity, speed, style.ORANGE, size_px=12)
    keys = {tr("loads"): f"{style.PIPES[Pipe.MTE2]} line", "Cube": f"{style.PIPES[Pipe.M]} line"}
    canvas.legend(top + 10, keys | {tr("this tiling"): f"{style.ORANGE} dot"}, left=84)
