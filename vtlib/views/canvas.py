"""A picture's layout: panels, titles and legends, and the part that a live timeline can stand in for."""

from collections.abc import Callable, Mapping
from functools import partial

from resvg_py import svg_to_bytes

from . import style
from .lettering import FAMILIES, FONT_FILES, Stamp, text_width_px
from .markup import tag, viewport
from .panel import MARKERS, Axis, Panel
from .timeline.scene import Scene

WIDTH_PX = 840  # fits JupyterLab on a laptop, with the file browser open
MARGIN_PX = 16
_MOST_NAMES_PX = 320
SCALE = 1.5  # a PNG's pixels to one of the screen's, so that figures stay sharp on a dense display


class Canvas:
    """A frame is `start`, then panels, texts and legends, then `svg` or `png`."""

    def __init__(self, width_px: int = WIDTH_PX) -> None:
        self.width_px = width_px
        self.start(120)

    def start(self, height_px: int) -> None:
        """Wipe the canvas, and give it this height."""
        self.height_px = height_px
        # All of the canvas, in pixels from the top left. It lies over the other panels.
        self.sheet = Panel(0, 0, self.width_px, height_px, Axis(0, self.width_px), Axis(height_px, 0))
        self.panels: list[Panel] = []
        self.text = partial(self.sheet.text, align="left")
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
        """A plot within these edges. Leave 28 px above it for a title, and 44 below for a labelled x axis.

        `left` gives way to long names on the y axis.
        """
        quiet = partial(self.sheet.text, colour=style.MUTED)
        if title:
            self.title(title, MARGIN_PX if left < 160 else left, top - 16)
        down = y.named_ticks(int(bottom - top) // 32)
        names_px = max((text_width_px(name, 11) for name in down.values()), default=0)
        left = max(left, min(names_px + 12, _MOST_NAMES_PX))
        pitch_px = max(72, text_width_px(f"{max(abs(x.start), abs(x.end)):,.0f}", 11) + 16)
        across = x.named_ticks(int((right - left) / pitch_px))
        panel = Panel(left, top, right, bottom, x, y)
        self.panels.append(panel)

        for place, name in across.items():
            quiet(panel.x_px(place), bottom + 13, name, size=11)
        for place, name in down.items():
            quiet(left - 8, panel.y_px(place), name, size=11, align="right")
        if across:
            self.sheet.horizontals(bottom, style.RULE, (left, right))
            self.sheet.verticals(panel.x_px([*across]), style.RULE, (bottom, bottom + 4))
        if x.grid:
            panel.verticals([*across], style.FAINT)
        if y.grid:
            panel.horizontals([*down], style.FAINT)
        quiet((left + right) / 2, bottom + 31, x.label)
        if left - names_px >= 22:
            quiet(left - names_px - 21, (top + bottom) / 2, y.label, upright=True)
        return panel

    def title(self, text: str, x_px: float = MARGIN_PX, y_px: float = 22) -> None:
        self.text(x_px, y_px, text, size=13, bold=True)

    def legend(self, y_px: float, keys: Mapping[str, str], left: float | None = None) -> None:
        """One row of names and their colours, against the right margin unless `left` is given.

        A colour may end in " hatch", " box", " line", " dash" or a marker such as " dot", for a key of that shape.
        """
        x = left or WIDTH_PX - 10 - sum(text_width_px(name) + 36 for name in keys)
        for name, key in keys.items():
            colour, _, shape = key.partition(" ")
            if shape in MARKERS:
                self.sheet.dots(x + 8, y_px, colour, size_px=15 if shape == "star" else 9, marker=shape)
            elif shape in ("line", "dash"):
                self.sheet.line([x, x + 16], [y_px, y_px], colour, dashed=shape == "dash")
            elif shape == "box":
                self.sheet.outline(x, y_px - 6, 16, 12, edge=colour)
            else:
                self.sheet.bars(x, y_px - 6, 16, 12, colour, hatch=shape == "hatch")
            self.text(x + 22, y_px, name)
            x += text_width_px(name) + 36

    def finished(self) -> "Canvas":
        while self.put_off:
            self.put_off.pop()()
        return self

    @property
    def stamps(self) -> list[Stamp]:
        return [stamp for panel in (*self.panels, self.sheet) for stamp in panel.stamps]

    def svg(self, top_px: int = 0) -> str:
        """All that is below `top_px`."""
        paper = tag("rect", width=self.width_px, height=self.height_px, fill=style.PAPER)
        return viewport(
            [
                paper,
                *map(Panel.clipped, self.panels),
                *self.sheet.marks,
                *(stamp.markup for stamp in self.stamps),
            ],
            0,
            top_px,
            self.width_px,
            self.height_px - top_px,
            xmlns="http://www.w3.org/2000/svg",
            font_family=FAMILIES,
        )

    def png(self) -> bytes:
        return svg_to_bytes(
            self.finished().svg(),
            zoom=SCALE,
            background=style.PAPER,
            font_files=FONT_FILES,
            sans_serif_family="DejaVu Sans",
        )
