"""A scene's window, painted on a canvas."""

import numpy as np
from matplotlib.transforms import Bbox

from vtlib.hardware import Pipe
from vtlib.messages import tr
from vtlib.views.figures import MARGIN_PX, WIDTH_PX, Axis, Canvas, Panel, style, text_width_px
from vtlib.views.timeline.frame import MOST_ARROWS, Box, arrows_between, boxes_between, is_summary
from vtlib.views.timeline.scene import TIME_LABEL, Mark, Row, Scene

LEFT_PX, RIGHT_PX = 104, WIDTH_PX - 60
_BAR = 0.56  # of a row's height; arrows cross the rest
_ROOMY_PX = 15  # a row this high has room for words


def tile_keys() -> dict[str, str]:
    return {tr("even tile"): style.MUTED, tr("odd tile"): style.tint(style.MUTED, 0.5)}


def badge(panel: Panel, x: float, y: float, number: int, colour: str) -> None:
    """A finding's number. It steps aside from any text that is already there."""
    stamps = panel.surface.stamps
    for step in (0, 1, -1, 2, -2, 3, -3, 4):
        panel.label(x, y, f" {number} ", colour, dx=16 * step, size=10, bold=True, background=colour)
        room = Bbox.from_extents(*stamps[-1].box).padded(0, -3)
        if not room.count_overlaps([Bbox.from_extents(*stamp.box) for stamp in stamps[:-1]]):
            return
        stamps.pop()


def draw_timeline(canvas: Canvas, scene: Scene, top: float, bottom: float) -> dict[str, str]:
    """Returns the keys for a legend."""
    rows = scene.rows
    row_px = (bottom - top) / scene.height
    roomy = row_px >= _ROOMY_PX
    names = {row.y: row.name for row in rows}
    keys = tile_keys()
    if not roomy:
        labels = list({row.core: (row.y - 1, row.core.trace.label) for row in rows}.values())
        names = dict(labels[:: int(16 * len(labels) / (row_px * len(rows))) + 1])
        keys = {row.of.name: style.PIPES[row.of] for row in rows if isinstance(row.of, Pipe)}
    left = min(200, max(LEFT_PX, *(text_width_px(name, 11) + 12 for name in names.values())))
    time = Axis(*scene.window_us, tr(TIME_LABEL), grid=True)
    panel = canvas.panel(top, bottom, time, Axis(scene.height - 0.5, -0.5, ticks=names), left, RIGHT_PX)

    boxes = list(boxes_between(scene, *scene.window_us))
    if boxes:
        x, y, widths, heights = np.transpose([_placed(panel, box, rows[box.row], roomy) for box in boxes])
        panel.bars(x, y, widths, heights, [box.colour for box in boxes], least_px=1)
    if roomy and is_summary(boxes):
        keys[tr("crowded: the taller, the busier")] = f"{style.MUTED} line"
    if any(not box.work for box in boxes):
        keys[tr("holding a tile")] = style.HOLDING
    arrows = list(arrows_between(scene, boxes))
    if row_px >= 22 and len(arrows) <= MOST_ARROWS:
        for from_us, from_row, to_us, to_row in arrows:
            edge = np.sign(to_row - from_row) * _BAR / 2
            panel.arrows([from_us, rows[from_row].y + edge, to_us, rows[to_row].y - edge], width_px=1)
            keys[tr("a flag or barrier: its tip waits for its tail")] = f"{style.INK} line"
    if roomy:
        panel.label(time.end, -0.5, tr("busy"), dx=44, dy=-8, align="right", colour=style.MUTED)
        for row in rows:
            panel.label(time.end, row.y, row.busy, dx=44, align="right")
            canvas.text(MARGIN_PX, panel.y_px(row.y - 0.5) - 4, row.heading[:60], size=11, bold=True)
    for mark in scene.marks:
        _draw_mark(panel, mark, rows, roomy)
    return keys


def _placed(panel: Panel, box: Box, row: Row, roomy: bool) -> tuple[float, ...]:
    """Label a box with the longest of its names that fits, and return its corner and size."""
    start = max(box.start_ns / 1000, panel.x.start)
    width = min(box.end_ns / 1000, panel.x.end) - start
    height = row.height * (_BAR if roomy and row.height == 1 else 0.9)
    if box.busy_share is not None:
        return start, row.y + height / 2, width, -height * box.busy_share
    width_px = panel.width_px(width)
    height_px = panel.height_px(height)
    flat = [name for name in box.names if text_width_px(name, 11) <= width_px - 2]
    upright = [name for name in box.names if text_width_px(name, 11) <= height_px and not name.isdigit()]
    if height_px >= 12 and width_px >= 11 and flat + upright:
        panel.label(start + width / 2, row.y, (flat + upright)[0], box.colour, upright=not flat)
    if width_px > 5:  # a sliver of white parts neighbours, where they can spare it
        width -= width / width_px
    return start, row.y - height / 2, width, height * (width >= 0)


def _draw_mark(panel: Panel, mark: Mark, rows: list[Row], roomy: bool) -> None:
    row = rows[mark.row]
    start = max(mark.start_us, panel.x.start)
    end = panel.x.end if mark.shape == "stall" else mark.end_us
    if start > panel.x.end or end < panel.x.start:
        return
    top = row.y - _BAR / 2
    if mark.shape == "box":
        panel.outline(start, top, end - start, _BAR, mark.colour)
    elif mark.shape == "stall":
        panel.bars(start, top, end - start, _BAR, mark.colour, hatch=True)
        if roomy:
            panel.label(
                (start + end) / 2, row.y, f" {mark.words} ", within=end - start, background=style.PAPER
            )
    elif mark.shape == "stop":
        last = max(other.y for other in rows if other.core is row.core)
        panel.verticals(start, style.RED, (row.y - 0.5, last + 0.5), 2, dashed=True)
        if roomy:
            panel.text(start, last, mark.words, dx=8, align="left", colour=style.RED)
    if roomy and mark.number:
        badge(panel, start, top - 4 / panel.height_px(1), mark.number, mark.colour)
