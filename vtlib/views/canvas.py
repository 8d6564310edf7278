"""A picture's layout: panels, titles and legends, and the part that a live timeline can stand in for."""

import io
from collections.abc import Callable, Mapping
from typing import Any

from vtlib.views import style
from vtlib.views.lettering import text_width_px
from vtlib.views.panel import Axis, Panel
from vtlib.views.surface import WIDTH_PX, Surface
from vtlib.views.timeline.scene import Scene

MARGIN_PX = 16


class Canvas:
    """A frame is `start`, then panels, texts and legends, then `png`."""

    def __init__(self) -> None:
        self.start(120)

    def start(self, height_px: int) -> None:
        """Wipe the canvas, and give it this height."""
        self.height_px = height_px
        self.surface = Surface(height_px)
        self.text = self.surface.text
        self.sheet = self.panel(0, height_px, Axis.bare(0, WIDTH_PX), Axis.bare(height_px, 0), 0, WIDTH_PX)
        self.scene: Scene | None = None  # a live timeline of it can stand in for the top `scene_px`
        self.scene_px = 0
        self.put_off: list[Callable[[], None]] = []  # the drawing of that top, which a slider never shows

    def panel(
        self,
        top: float,
        bottom: float,
        x: Axis,
        y: Axis,
        left: float = 72,
        right: float = WIDTH_PX - 24,
        title: str = "",
    ) -> Panel:
        """A plot within these edges. Leave 28 px above it for a title, and 44 below for a labelled x axis."""
        if title:
            self.title(title, MARGIN_PX if left < 160 else left, top - 9, valign="bottom")
        panel = Panel(self.surface, left, top, right, bottom, x, y)
        self._draw_axes(panel)
        return panel

    def title(self, text: str, x_px: float = MARGIN_PX, y_px: float = 22, **look: Any) -> None:
        self.text(x_px, y_px, text, size=13, bold=True, **look)

    def legend(self, y_px: float, keys: Mapping[str, str], left: float | None = None) -> None:
        """One row of names and their colours, against the right margin unless `left` is given.

        A colour may end in " hatch", " box", " line", " dash" or " dot", for a key of that shape.
        """
        x = left or WIDTH_PX - 10 - sum(text_width_px(name) + 36 for name in keys)
        for name, key in keys.items():
            colour, _, shape = key.partition(" ")
            if shape == "dot":
                self.sheet.dots(x + 8, y_px, colour)
            elif shape in ("line", "dash"):
                self.sheet.line([x, x + 16], [y_px, y_px], colour, dashed=shape == "dash")
            elif shape == "box":
                self.sheet.outline(x, y_px - 6, 16, 12, colour)
            else:
                self.sheet.bars(x, y_px - 6, 16, 12, colour, hatch=shape == "hatch")
            self.text(x + 22, y_px, name)
            x += text_width_px(name) + 36

    def finished(self) -> Surface:
        while self.put_off:
            self.put_off.pop()()
        return self.surface

    def png(self) -> bytes:
        file = io.BytesIO()
        self.finished().image().save(file, "png")
        return file.getvalue()

    def _draw_axes(self, panel: Panel) -> None:
        x, y = panel.x, panel.y
        pitch_px = max(72, text_width_px(f"{max(abs(x.start), abs(x.end)):,.0f}", 11) + 16)
        across = x.named_ticks(int((panel.right - panel.left) / pitch_px))
        down = y.named_ticks(int(panel.bottom - panel.top) // 32)
        for place, name in across.items():
            panel.label(place, y.start, name, dy=6, valign="top", colour=style.MUTED)
        for place, name in down.items():
            panel.label(x.start, place, name, dx=-8, align="right", colour=style.MUTED)
        if across:
            places_px = panel.x_px(list(across))
            self.sheet.horizontals(panel.bottom, style.RULE, (panel.left, panel.right))
            self.sheet.verticals(places_px, style.RULE, (panel.bottom, panel.bottom + 4))
        if x.grid:
            panel.verticals(list(across), style.FAINT, behind=True)
        if y.grid:
            panel.horizontals(list(down), style.FAINT, behind=True)
        if x.label:
            self.sheet.text((panel.left + panel.right) / 2, panel.bottom + 31, x.label, colour=style.MUTED)
        room_px = panel.left - max((text_width_px(name, 11) for name in down.values()), default=0)
        if y.label and room_px >= 22:
            middle_px = (panel.top + panel.bottom) / 2
            self.text(room_px - 14, middle_px, y.label, align="right", colour=style.MUTED, upright=True)
