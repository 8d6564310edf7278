"""The picture that an explorer sends at each move of a slider."""

import io
from typing import Any

from PIL import Image

from vtlib.views.canvas import Canvas
from vtlib.views.lettering import SCALE


def live_png(canvas: Canvas) -> bytes:
    """What a live timeline leaves of the frame, with a palette, which halves the time."""
    image = canvas.surface.image()
    below = image.crop((0, int(canvas.scene_px * SCALE), *image.size))
    file = io.BytesIO()
    _in_commonest_colours(below).save(file, "png", compress_level=1)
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
