"""Text for figures. Laying out text is most of what matplotlib spends on a frame, so Pillow stamps it."""

from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, TypeAlias

import matplotlib
from PIL import Image, ImageDraw, ImageFont

SCALE = 1.5  # image pixels to a screen pixel, so that figures stay sharp on a dense display

Align: TypeAlias = Literal["left", "center", "right"]
VAlign: TypeAlias = Literal["top", "center", "bottom"]
SHARE = {"left": 0.0, "top": 0.0, "center": 0.5, "right": 1.0, "bottom": 1.0}


@dataclass(frozen=True)
class Stamp:
    """One text, placed: `box` is its left, top, right and bottom in image pixels."""

    text: str
    mask: Image.Image
    box: tuple[int, int, int, int]
    colour: str
    background: str | None


def text_width_px(text: str, size: int = 12, bold: bool = False) -> float:
    return text_mask(text, size, bold, "left", False).width / SCALE


@lru_cache(maxsize=2048)
def text_mask(text: str, size: int, bold: bool, align: Align, upright: bool) -> Image.Image:
    """The ink of `text`, as tall as its lines whatever letters they hold, so that baselines agree."""
    font = _font(size, bold)
    lines = text.split("\n")
    widths = [font.getlength(line) for line in lines]
    line_height = sum(font.getmetrics())
    mask = Image.new("L", (int(max(widths)) + 1, line_height * len(lines)))
    for row, (line, width) in enumerate(zip(lines, widths, strict=True)):
        corner = (round((max(widths) - width) * SHARE[align]), row * line_height)
        ImageDraw.Draw(mask).text(corner, line, fill=255, font=font)
    return mask.transpose(Image.Transpose.ROTATE_90) if upright else mask


@cache
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    path = Path(matplotlib.get_data_path(), "fonts", "ttf", f"DejaVuSans{'-Bold' if bold else ''}.ttf")
    return ImageFont.truetype(path, size * SCALE, layout_engine=ImageFont.Layout.BASIC)
