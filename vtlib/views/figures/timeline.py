"""A scene's window, painted on a canvas."""

import numpy as np

from vtlib.hardware import Pipe
from vtlib.messages import tr
from vtlib.views import style
from vtlib.views.canvas import MARGIN_PX, WIDTH_PX, Canvas
from vtlib.views.lettering import text_width_px
from vtlib.views.panel import Axis, Panel
from vtlib.views.timeline.scene import (
    HOLDING,
    MOST_ARROWS,
    MOST_BARS,
    ROLES,
    TIME_LABEL,
    Box,
    Mark,
    Scene,
    tile_colour,
)

__all__ = ["LEFT_PX", "MOST_BARS", "RIGHT_PX", "ROLES", "TIME_LABEL", "Timeline", "tile_colour"]

LEFT_PX, RIGHT_PX = 104, WIDTH_PX - 60
BAR = 0.56  # of a row's height; arrows cross the rest


def tile_keys() -> dict[str, str]:
    return {tr("even tile"): style.MUTED, tr("odd tile"): style.tint(style.MUTED, 0.5)}


def badge(panel: Panel, x: float, y: float, number: int, colour: str) -> None:
    """A finding's number. It steps aside from any text that is already there."""
    canvas, x_px, y_px = panel.canvas, panel.x_px(x), panel.y_px(y)
    look = {"align": "center", "size": 10, "bold": True, "colour": style.PAPER, "background": colour}
    for step in (0, 1, -1, 2, -2, 3, -3, 4):
        canvas.text(x_px + 16 * step, y_px, f" {number} ", **look)  # type: ignore[arg-type]
        left, top, right, bottom = canvas.stamps[-1].box
        boxes = (stamp.box for stamp in canvas.stamps[:-1])
        if not any(left < it[2] and it[0] < right and top < it[3] - 3 and it[1] + 3 < bottom for it in boxes):
            return
        canvas.stamps.pop()


class Timeline:
    """Draws itself. The x of `panel` is in microseconds, and `keys` is for a legend."""

    def __init__(self, canvas: Canvas, scene: Scene, top: float, bottom: float, title: str = "") -> None:
        self.scene, self.frame = scene, scene.frame(*scene.window_us)
        self.row_px = (bottom - top) / scene.height
        self.roomy = self.row_px >= 15
        time = Axis(*scene.window_us, tr(TIME_LABEL), grid=True)
        y = Axis(scene.height - 0.5, -0.5, ticks=self._row_names())
        left = max(LEFT_PX, *(text_width_px(name, 11) + 12 for name in self._row_names().values()))
        self.panel = canvas.panel(top, bottom, time, y, left=min(left, 200), right=RIGHT_PX, title=title)
        pipes = {it.of.name: style.PIPES[it.of] for it in scene.rows if isinstance(it.of, Pipe)}
        self.keys = tile_keys() if self.roomy else pipes
        if self.frame.summarised and self.roomy:
            self.keys[tr("crowded: the taller, the busier")] = f"{style.MUTED} line"
        if any(box.colour == HOLDING for box in self.frame.boxes):
            self.keys[tr("holding a tile")] = HOLDING
        self._draw_boxes()
        self._draw_arrows()
        if self.roomy:
            self._draw_margins()
        for mark in scene.marks():
            self._draw_mark(mark)

    def _row_names(self) -> dict[float, str]:
        rows = self.scene.rows
        if self.roomy:
            return {it.y: it.name for it in rows}
        middles = {it.core: it.y - 1 for it in rows}
        every = int(16 * len(middles) / (self.row_px * len(rows))) + 1
        return {y: core.label for core, y in list(middles.items())[::every]}

    def _place(self, row: int) -> tuple[float, float]:
        """The top and the height of a row's bars."""
        it = self.scene.rows[row]
        height = it.height * (BAR if self.roomy and it.height == 1 else 0.9)
        return it.y - height / 2, height

    def _draw_boxes(self) -> None:
        time, bars = self.panel.x, []
        pixel = (time.end - time.start) / (RIGHT_PX - self.panel.left)
        for box in self.frame.boxes:
            start, end = max(box.start_us, time.start), min(box.end_us, time.end)
            top, height = self._place(box.row)
            if box.busy_share is not None:
                bars.append((start, top + height, end - start, -height * box.busy_share, box.colour))
            elif start <= end:
                # A sliver of white parts neighbours, where they are wide enough to spare it.
                bars.append((start, top, end - start - pixel * (end - start > 5 * pixel), height, box.colour))
                if height * self.row_px >= 12 and end - start >= 11 * pixel:
                    self._label(box, (start + end) / 2, (end - start) / pixel, height * self.row_px)
        if bars:
            x, y, widths, heights, colours = zip(*bars, strict=True)
            self.panel.bars(x, y, widths, heights, colours, least_px=1)

    def _label(self, box: Box, x: float, width_px: float, height_px: float) -> None:
        for upright, room_px in ((False, width_px - 2), (True, height_px)):
            for name in box.names:
                if text_width_px(name, 11) <= room_px and not (upright and name.isdigit()):
                    y, ink = self.scene.rows[box.row].y, style.ink_on(box.colour)
                    self.panel.text(x, y, name, size=11, colour=ink, upright=upright)
                    return

    def _draw_arrows(self) -> None:
        if self.row_px < 22 or not 0 < len(self.frame.arrows) <= MOST_ARROWS:
            return
        rows, ends = self.scene.rows, []
        for from_us, from_row, to_us, to_row in self.frame.arrows:
            edge = np.sign(to_row - from_row) * BAR / 2
            ends.append((from_us, rows[from_row].y + edge, to_us, rows[to_row].y - edge))
        self.panel.arrows(ends, width_px=1)
        self.keys[tr("a flag or barrier: its tip waits for its tail")] = f"{style.INK} line"

    def _draw_margins(self) -> None:
        """Beside each pipe, its share of its core's whole time; and above each run of several, its name."""
        panel, x, named = self.panel, WIDTH_PX - MARGIN_PX, set()
        text = panel.canvas.text
        text(x, panel.top - 1, tr("busy"), align="right", valign="bottom", colour=style.MUTED, size=11)
        for row in self.scene.rows:
            if row.busy_share is not None:
                text(x, panel.y_px(row.y), f"{row.busy_share:.0%}", align="right", size=11)
            if len(self.scene.runs) > 1 and row.core.run_name not in named:
                named.add(row.core.run_name)
                text(MARGIN_PX, panel.y_px(row.y - 0.5) - 4, row.core.run_name[:60], size=11, bold=True)

    def _draw_mark(self, mark: Mark) -> None:
        panel, time, row = self.panel, self.panel.x, self.scene.rows[mark.row]
        start, end = max(mark.start_us, time.start), time.end if mark.shape == "stall" else mark.end_us
        if start > time.end or end < time.start:
            return
        box = (start, row.y - BAR / 2, end - start, BAR)
        if mark.shape == "box":
            panel.bars(*box, "none", edge=mark.colour, edge_px=2.5, least_px=3)
        elif mark.shape == "stall":
            panel.bars(*box, mark.colour, hatch=True)
            if self.roomy:
                words, middle = f" {mark.words} ", (start + end) / 2
                panel.text(middle, row.y, words, within=end - start, size=11, background=style.PAPER)
        elif mark.shape == "stop":
            last = max(it.y for it in self.scene.rows if it.core is row.core)
            panel.line([start, start], [row.y - 0.5, last + 0.5], style.RED, dashed=True)
            if self.roomy:
                panel.text(start, last, mark.words, dx=8, align="left", colour=style.RED)
        if self.roomy and mark.number:
            badge(panel, start, row.y - BAR / 2 - 4 / self.row_px, mark.number, mark.colour)
