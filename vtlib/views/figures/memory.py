"""A strip for each memory of a run: the kernel's own tensors, and the bytes that findings name."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from vtlib.emulator.findings import Finding
from vtlib.emulator.run import Run
from vtlib.emulator.trace import CoreTrace
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.figures.timeline import LEFT_PX, RIGHT_PX
from vtlib.views.lettering import text_width_px
from vtlib.views.panel import Axis, Panel

STRIP_PX = 68
_MOST_DECLARATIONS = 256  # a kernel may declare its tensors again in each round of its loop


def badge(panel: Panel, x: float, y: float, number: int, colour: str) -> None:
    """A finding's number. It steps aside from any text that is already there."""
    canvas, x_px, y_px = panel.canvas, panel.x_px(x), panel.y_px(y)
    for step in (0, 1, -1, 2, -2, 3, -3, 4):
        canvas.text(
            x_px + 16 * step,
            y_px,
            f" {number} ",
            align="center",
            size=10,
            bold=True,
            colour=style.PAPER,
            background=colour,
        )
        left, top, right, bottom = canvas.stamps[-1].box
        boxes = (stamp.box for stamp in canvas.stamps[:-1])
        if not any(
            left < box[2] and box[0] < right and top < box[3] - 3 and box[1] + 3 < bottom for box in boxes
        ):
            return
        canvas.stamps.pop()


def memories_of(trace: CoreTrace) -> list[str]:
    return list(dict.fromkeys(it.memory.name for it in trace.declarations[:_MOST_DECLARATIONS]))


def draw_memory(
    canvas: Canvas, top: float, run: Run, trace: CoreTrace, name: str, findings: Mapping[int, Finding]
) -> None:
    """`name` is an on-chip memory, or an array in GM. `findings` are by their numbers."""
    marks = {number: it.region for number, it in findings.items() if it.region and it.region.memory == name}
    placed = [it for it in trace.declarations[:_MOST_DECLARATIONS] if it.memory.name == name]
    if placed:
        size = placed[0].memory.size_bytes
        tensors = sorted(
            {(it.start, it.stop, " in ".join(filter(None, (it.name, it.owner))) or "unused") for it in placed}
        )
    else:
        size = next((it.stop - it.start for it in run.gm.declarations.values() if it.name == name), 0)
        tensors = [(0, size, name)]
    low = min([0, *(region.start for region in marks.values())])
    high = max([1, *(stop for _, stop, _ in tensors), *(region.stop for region in marks.values())])
    levels = _levels(tensors)
    depth = max(levels) + 1
    y = Axis(depth, -0.45 * depth, ticks={depth / 2: f"{name if placed else 'GM'} bytes"})
    edges = sorted({0, *(edge for start, stop, _ in tensors for edge in (start, stop))})
    apart = all(b - a > (high - low) / 12 for a, b in pairwise(edges))
    x = Axis(low, high, ticks=edges if apart and len(edges) > 2 else None)
    panel = canvas.panel(top, top + STRIP_PX - 26, x, y, left=LEFT_PX, right=RIGHT_PX)
    panel.bars(0, 0, size, depth, style.FAINT)
    starts, stops, names = zip(*tensors, strict=True)
    widths = [stop - start for start, stop in zip(starts, stops, strict=True)]
    order = list(dict.fromkeys(names))
    fills = [style.tint(style.SERIES[order.index(it) % len(style.SERIES)], 0.3) for it in names]
    panel.bars(starts, levels, widths, 1, fills, edge=style.PAPER, least_px=3)
    if depth <= 2:
        for start, width, level, label in zip(starts, widths, levels, names, strict=True):
            fits = text_width_px(label, 11) < panel.x_px(start + width) - panel.x_px(start) - 4
            words = label if fits else label.partition(" ")[0]
            panel.text(start + width / 2, level + 0.5, words, within=width, size=11)
    if high > size:
        panel.line([size, size], [y.start, y.end], dashed=True, width_px=1.5)
    for number, region in marks.items():
        colour, width = style.FINDINGS[findings[number].severity], region.stop - region.start
        panel.bars(region.start, y.end, width, -y.end, colour, hatch=True, least_px=4)
        panel.bars(region.start, 0, width, depth, "none", edge=colour, edge_px=2, least_px=4)
        badge(panel, region.start + width / 2, y.end / 2, number, colour)


def _levels(tensors: Sequence[tuple[int, int, str]]) -> list[int]:
    """Tensors that share bytes are drawn one above the other."""
    ends: list[int] = []
    levels = []
    for start, stop, _ in tensors:
        level = next((level for level, end in enumerate(ends) if end <= start), len(ends))
        ends[level : level + 1] = [stop]
        levels.append(level)
    return levels
