"""A strip for each memory of a run: the kernel's own tensors, and the bytes that findings name."""

from collections.abc import Mapping
from itertools import pairwise

from vtlib.emulator.findings import Finding
from vtlib.emulator.run import Run
from vtlib.emulator.trace import CoreTrace
from vtlib.messages import tr
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.figures.timeline import LEFT_PX, RIGHT_PX, badge
from vtlib.views.lettering import text_width_px
from vtlib.views.panel import Axis
from vtlib.views.timeline import buffers
from vtlib.views.timeline.buffers import MOST_DECLARATIONS

STRIP_PX = 68


def memories_of(trace: CoreTrace) -> list[str]:
    return list(dict.fromkeys(it.memory.name for it in trace.declarations[:MOST_DECLARATIONS]))


def _name(tensor: str, owner: str) -> str:
    if tensor and owner:
        return tr("{tensor} in {queue}", tensor=tensor, queue=owner)
    return tensor or owner or tr("unused")


def draw_memory(
    canvas: Canvas, top: float, run: Run, trace: CoreTrace, name: str, findings: Mapping[int, Finding]
) -> None:
    """`name` is an on-chip memory, or an array in GM. `findings` are by their numbers."""
    marks = {number: it.region for number, it in findings.items() if it.region and it.region.memory == name}
    placed = [it for it in trace.declarations[:MOST_DECLARATIONS] if it.memory.name == name]
    if placed:
        size = placed[0].memory.size_bytes
        tensors = sorted({(it.start, it.stop, _name(it.name, it.owner)) for it in placed})
    else:
        size = next((it.stop - it.start for it in run.gm.declarations.values() if it.name == name), 0)
        tensors = [(0, size, name)]
    low = min([0, *(region.start for region in marks.values())])
    high = max([1, *(stop for _, stop, _ in tensors), *(region.stop for region in marks.values())])
    levels = buffers.levels([(start, stop) for start, stop, _ in tensors])
    depth = max(levels) + 1
    y = Axis(depth, -0.45 * depth, ticks={depth / 2: tr("{memory} bytes", memory=name if placed else "GM")})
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
