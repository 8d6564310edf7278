"""What a picture is painted on: matplotlib's marks under stamped text, in screen pixels from the top left."""

from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D, Bbox
from PIL import Image

from vtlib.views import style
from vtlib.views.lettering import SCALE, SHARE, Align, VAlign, text_mask

WIDTH_PX = 840  # fits JupyterLab on a laptop, with the file browser open


class Stamp(NamedTuple):
    """One text, placed: `box` is its left, top, right and bottom in image pixels."""

    text: str
    mask: Image.Image
    box: tuple[int, int, int, int]
    colour: str
    background: str | None


class Surface:
    """It has no matplotlib Axes, whose ticks and titles would take most of a slider's time to lay out."""

    def __init__(self, height_px: int) -> None:
        # At this dpi, matplotlib's points are screen pixels too.
        self.figure = Figure((WIDTH_PX / 72, height_px / 72), 72 * SCALE, facecolor=style.PAPER)
        self.stamps: list[Stamp] = []
        self._from_screen = Affine2D().translate(0, -height_px).scale(SCALE, -SCALE)

    def add(self, mark: Artist, within: Bbox) -> None:
        mark.set_transform(self._from_screen)
        mark.set_clip_box(within.transformed(self._from_screen))
        self.figure.add_artist(mark)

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
        """Text above everything else. It is moved inward if it would cross a side."""
        mask = text_mask(text, size, bold, align, upright)
        left = round(max(2, min(x_px * SCALE - mask.width * SHARE[align], WIDTH_PX * SCALE - mask.width - 2)))
        top = round(y_px * SCALE - mask.height * SHARE[valign])
        box = (left, top, left + mask.width, top + mask.height)
        self.stamps.append(Stamp(text, mask, box, colour, background))

    def image(self) -> Image.Image:
        agg = FigureCanvasAgg(self.figure)
        agg.draw()  # type: ignore[no-untyped-call]
        image = Image.fromarray(np.asarray(agg.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]
        for stamp in self.stamps:
            if stamp.background:
                image.paste(stamp.background, stamp.box)
            image.paste(stamp.colour, stamp.box, stamp.mask)
        return image
