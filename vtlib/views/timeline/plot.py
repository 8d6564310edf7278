"""A scene's window, drawn on a canvas. The classes and the data that it gives to marks are for `timeline.js`."""

from collections.abc import Iterable
from math import copysign

from vtlib.emulator import Source
from vtlib.hardware import Pipe
from vtlib.messages import tr

from .. import style
from ..canvas import WIDTH_PX, Canvas
from ..lettering import text_width_px
from ..panel import Axis, Panel
from .frame import Box, arrows_between, boxes_in
from .scene import TIME_LABEL, Mark, Scene

LEFT_PX = 104
RIGHT_PX = WIDTH_PX - 60
_BAR = 0.6  # of a row's height; arrows cross the rest
_ROOMY_PX = 12  # a row this high has room for words
_ARROWS_PX = 15  # and one this high, for arrows


def line_ids(sources: Iterable[Source]) -> str:
    """How the page knows these lines, and those that called them."""
    return " ".join(dict.fromkeys(str(hash(link.place)) for source in sources for link in source.chain()))


def tile_keys() -> dict[str, str]:
    return {tr("even tile"): style.MUTED, tr("odd tile"): style.tint(style.MUTED, 0.5)}


def badge(canvas: Canvas, panel: Panel, x: float, y: float, number: int, colour: str) -> None:
    """A finding's number. It steps aside from any text that is already there."""
    taken = [stamp.box for stamp in canvas.stamps]
    for step in (0, 1, -1, 2, -2, 3, -3, 4):
        panel.label(
            x,
            y,
            f" {number} ",
            colour,
            dx=16 * step,
            size=10,
            bold=True,
            background=colour,
            data_finding=number,
        )
        if not panel.stamps[-1].box.padded(0, -2).count_overlaps(taken):
            return
        panel.stamps.pop()


def draw_timeline(
    canvas: Canvas, scene: Scene, top: float, bottom: float, left: float = LEFT_PX, right: float = RIGHT_PX
) -> dict[str, str]:
    """Returns the keys for a legend."""
    rows = scene.rows.values()
    row_px = (bottom - top) / scene.height
    roomy = row_px >= _ROOMY_PX
    names = {row.y: row.name for row in rows}
    keys = tile_keys()
    if not roomy:
        labels = list({row.core: (row.y - 1, row.core.trace.label) for row in rows}.values())
        names = dict(labels[:: int(16 * len(labels) / (row_px * len(rows))) + 1])
        keys = {row.of.name: style.PIPES[row.of] for row in rows if isinstance(row.of, Pipe)}
    time = Axis(*scene.window_us, tr(TIME_LABEL), grid=True)
    panel = canvas.panel(top, bottom, time, Axis(scene.height - 0.5, -0.5, ticks=names), left, right)

    boxes = list(boxes_in(scene, right - panel.left))
    for box in boxes:
        _draw_box(panel, box, scene.cores.index(box.row.core))
        if not box.work:
            keys[tr("holding a tile")] = style.HOLDING
        elif roomy and not box.names:
            keys[tr("crowded: the taller, the busier")] = f"{style.MUTED} line"
    for from_us, from_y, to_us, to_y in arrows_between(scene, boxes) if row_px >= _ARROWS_PX else ():
        edge = copysign(_BAR / 2, to_y - from_y)
        panel.arrows([from_us, from_y + edge, to_us, to_y - edge], width_px=1)
        keys[tr("an arrow points to what must wait")] = f"{style.INK} line"
    if roomy:
        canvas.sheet.label(right + 36, top - 8, tr("busy"), align="right", colour=style.MUTED)
        for row in rows:
            canvas.sheet.label(right + 36, panel.y_px(row.y), row.busy, align="right")
            canvas.text(
                left - 88, panel.y_px(row.y - 0.5) - 4, row.heading[:60], size=11, bold=True, class_="vt-run"
            )
    for mark in scene.marks:
        _draw_mark(canvas, panel, mark, max(row.y for row in rows if row.core is mark.row.core), roomy)
    return keys


def _draw_box(panel: Panel, box: Box, core: int) -> None:
    """With the longest of its names that fits."""
    row = box.row
    start = max(box.start_ns / 1000, panel.x.start)
    width = min(box.end_ns / 1000, panel.x.end) - start
    if width < 0:
        return
    height = row.height * (_BAR if row.height == 1 and panel.height_px(1) >= 20 else 0.86)
    width_px = panel.width_px(width)
    height_px = panel.height_px(height)
    lines = line_ids(call.source for call in box.work)
    flat = [name for name in box.names if text_width_px(name, 11) <= width_px - 2]
    upright = [name for name in box.names if text_width_px(name, 11) <= height_px and not name.isdigit()]
    if height_px >= 10 and width_px >= 9 and flat + upright:
        name = (flat + upright)[0]
        panel.label(
            start + width / 2, row.y, name, box.colour, upright=not flat, class_="vt-name", data_lines=lines
        )
    if box.names and width_px > 5:  # a sliver of white parts neighbours, where they can spare it
        width -= width / width_px
    panel.bars(
        start,
        row.y + height / 2,
        width,
        -height * box.busy_share,
        box.colour,
        least_px=1,
        class_="vt-bar" if box.names else "vt-slice" if box.work else None,
        data_name=next(iter(box.names), ""),
        data_core=core,
        data_row=row.y,
        data_us=(box.start_ns + box.end_ns) / 2000,
        data_call=f"{box.work[0].pipe:d} {box.work[0].number}" if box.names else "",
        data_lines=lines,
    )


def _draw_mark(canvas: Canvas, panel: Panel, mark: Mark, last_y: float, roomy: bool) -> None:
    """`last_y` is that of its core's last row."""
    start = max(mark.start_us, panel.x.start)
    end = panel.x.end if mark.shape == "stall" else min(mark.end_us, panel.x.end)
    if start > end:
        return
    y = mark.row.y
    top = y - _BAR / 2
    words = f" {mark.words} " if roomy and mark.words else ""
    if mark.shape == "stop":
        panel.verticals(start, style.RED, (y - 0.5, last_y + 0.5), width_px=2, dashed=True)
        panel.label(
            start,
            last_y,
            words,
            dx=4,
            align="left",
            colour=style.RED,
            background=style.PAPER,
            class_="vt-remark",
        )
    elif mark.shape == "stall":
        panel.bars(start, top, end - start, _BAR, mark.colour, hatch=True, class_="vt-stall")
        panel.label((start + end) / 2, y, words, background=style.PAPER, class_="vt-remark")
    else:
        edge = mark.colour if mark.shape == "box" else None
        panel.outline(start, top, end - start, _BAR, edge=edge, class_="vt-mark", data_finding=mark.number)
    if roomy and mark.number:
        badge(canvas, panel, start, top - 4 / panel.height_px(1), mark.number, mark.colour)
