"""One matplotlib Figure that is drawn on again and again, laid out in screen pixels from its top left."""

import io
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from vtlib.views import style
from vtlib.views.lettering import SCALE, SHARE, Align, Stamp, VAlign, text_mask, text_width_px
from vtlib.views.panel import Axis, Panel
from vtlib.views.timeline.scene import Scene

WIDTH_PX = 840  # fits JupyterLab on a laptop, with the file browser open
MARGIN_PX = 16
_DPI = 72 * SCALE  # so that matplotlib's points are screen pixels too


class Canvas:
    """A frame is `start`, then panels, texts and legends, then `png`. The Figure and its Axes are kept."""

    def __init__(self) -> None:
        self._figure = Figure(dpi=_DPI, facecolor=style.PAPER)
        self._agg = FigureCanvasAgg(self._figure)
        self._spare: list[Axes] = []
        self._used: list[Axes] = []
        self._stamps: list[Stamp] = []
        self.start(120)

    @property
    def figure(self) -> Figure:
        self._finish()
        return self._figure

    @property
    def stamps(self) -> list[Stamp]:
        self._finish()
        return self._stamps

    def start(self, height_px: int) -> None:
        """Wipe the canvas, and give it this height."""
        self.height_px = height_px
        self.live: tuple[Scene, int] | None = None  # a timeline, and how much of the top it can stand in for
        self.put_off: list[Callable[[], None]] = []  # the drawing of that top, which a slider never shows
        self._figure.set_size_inches(WIDTH_PX / 72, height_px / 72)
        for axes in self._used:
            for artist in (*axes.collections, *axes.lines, *axes.patches, *axes.images, *axes.texts):
                artist.remove()
        self._spare, self._used = self._used + self._spare, []
        self._stamps = []
        whole = Axis(0, WIDTH_PX, ticks=()), Axis(height_px, 0, ticks=())
        self.sheet = self.panel(0, height_px, *whole, left=0, right=WIDTH_PX)  # for diagrams, in pixels

    def panel(
        self,
        top: float,
        bottom: float,
        x: Axis,
        y: Axis,
        *,
        left: float = 72,
        right: float = WIDTH_PX - 24,
        title: str = "",
    ) -> Panel:
        """A plot within these edges. Leave 28 px above it for a title, and 44 below for a labelled x axis."""
        axes = self._spare.pop(0) if self._spare else self._figure.add_axes((0, 0, 1, 1), frameon=False)
        self._used.append(axes)
        axes.set_position(
            (
                left / WIDTH_PX,
                1 - bottom / self.height_px,
                (right - left) / WIDTH_PX,
                (bottom - top) / self.height_px,
            )
        )
        if title:
            self.text(MARGIN_PX if left < 160 else left, top - 9, title, valign="bottom", size=13, bold=True)
        return Panel(self, axes, (left, top, right, bottom), x, y)

    def text(
        self,
        x_px: float,
        y_px: float,
        text: str,
        *,
        align: Align = "left",
        valign: VAlign = "center",
        colour: str = style.INK,
        size: int = 12,
        bold: bool = False,
        upright: bool = False,
        background: str | None = None,
    ) -> None:
        """Text above everything else. It is moved inward if it would cross the canvas's side."""
        mask = text_mask(text, size, bold, align, upright)
        left = round(max(2, min(x_px * SCALE - mask.width * SHARE[align], WIDTH_PX * SCALE - mask.width - 2)))
        top = round(y_px * SCALE - mask.height * SHARE[valign])
        box = (left, top, left + mask.width, top + mask.height)
        self._stamps.append(Stamp(text, mask, box, colour, background))

    def legend(self, y_px: float, entries: Mapping[str, str], *, left: float | None = None) -> None:
        """One row of names and their colours, against the right margin unless `left` is given.

        A colour may end in " hatch", " box", " line", " dash" or " dot", for a key of that shape.
        """
        widths = [22 + text_width_px(name) + 14 for name in entries]
        x = WIDTH_PX - 10 - sum(widths) if left is None else left
        boxes: dict[float, str] = {}
        for (name, key), width in zip(entries.items(), widths, strict=True):
            colour, _, shape = key.partition(" ")
            if shape == "hatch":
                self.sheet.bars(x, y_px - 6, 16, 12, colour, hatch=True)
            elif shape == "box":
                self.sheet.bars(x, y_px - 6, 16, 12, "none", edge=colour, edge_px=2)
            elif shape == "dot":
                self.sheet.dots(x + 8, y_px, colour)
            elif shape:
                self.sheet.line([x, x + 16], [y_px, y_px], colour, dashed=shape == "dash")
            else:
                boxes[x] = colour
            self.text(x + 22, y_px, name)
            x += width
        self.sheet.bars(list(boxes), y_px - 6, 16, 12, list(boxes.values()))

    def png(self, *, small: bool = False) -> bytes:
        """The frame. `small` spends time to save bytes, for a picture that a notebook will store."""
        self._finish()
        return _encoded(self._painted().convert("RGB"), 9 if small else 1)

    def live_png(self) -> bytes:
        """For a slider: what a live timeline leaves of the frame, with a palette, which halves the time."""
        image = self._painted()
        if self.live:
            image = image.crop((0, int(self.live[1] * SCALE), *image.size))
        return _encoded(_in_commonest_colours(image.convert("RGB")), 1)

    def _finish(self) -> None:
        while self.put_off:
            self.put_off.pop()()

    def _painted(self) -> Image.Image:
        renderer = self._agg.get_renderer()  # type: ignore[no-untyped-call]
        renderer.clear()
        self._figure.patch.draw(renderer)
        # Figure.draw would also lay out the ticks, spines and titles that panels draw for themselves.
        for axes in self._used:
            marks = (*axes.images, *axes.collections, *axes.patches, *axes.lines, *axes.texts)
            for artist in sorted(marks, key=lambda mark: mark.get_zorder()):
                artist.draw(renderer)
        image = Image.fromarray(np.asarray(renderer.buffer_rgba()))
        image.readonly = False  # stamp straight onto the renderer's pixels, with no copy
        for stamp in self._stamps:
            if stamp.background:
                image.paste(stamp.background, stamp.box)
            image.paste(stamp.colour, stamp.box, stamp.mask)
        return image


def _encoded(image: Image.Image, level: int) -> bytes:
    file = io.BytesIO()
    image.save(file, "png", compress_level=level)
    return file.getvalue()


def _in_commonest_colours(image: Image.Image) -> Image.Image:
    """Fills stay within three levels. Pillow's own quick palette would merge a pale fill with the paper."""
    counted: Any = image.getcolors(2**12)
    if not counted:  # too many for a palette to do
        return image
    colours: dict[bytes, bytes] = {}  # by their top six bits, which is all that Pillow compares
    for _, colour in sorted(counted, reverse=True)[:256]:
        colours.setdefault(bytes(level & ~3 for level in colour), bytes(colour))
    palette = Image.new("P", (1, 1))
    palette.putpalette(b"".join(colours))
    indexed = image.quantize(palette=palette, dither=Image.Dither.NONE)
    indexed.putpalette(b"".join(colours.values()))
    return indexed
