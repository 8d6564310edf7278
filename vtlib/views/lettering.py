"""Text for figures, and the room that it takes."""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from matplotlib import get_data_path
from matplotlib.transforms import Bbox
from PIL import ImageFont

from . import style
from .markup import tag

FONT_FILES = [str(Path(get_data_path(), f"fonts/ttf/DejaVuSans{weight}.ttf")) for weight in ("", "-Bold")]
FAMILIES = "DejaVu Sans, Verdana, sans-serif"  # a browser may lack the first, and the second is as wide
CHINESE_FAMILIES = "Noto Sans CJK SC, Source Han Sans SC, PingFang SC, Microsoft YaHei, sans-serif"

_FONTS = [ImageFont.truetype(file, 100) for file in FONT_FILES]
_CHINESE = re.compile("[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef]")
_ANCHORS = {
    "left": ("start", -0.5),
    "center": ("middle", 0),
    "right": ("end", 0.5),
}  # in widths from the centre


class Stamp(NamedTuple):
    """One text, placed."""

    text: str
    box: Bbox
    markup: str


@lru_cache(maxsize=2048)
def text_width_px(text: str, size: int = 12, bold: bool = False) -> float:
    lines = _CHINESE.sub("\N{EM DASH}", text).split("\n")  # which is as wide, and is in the font
    return max(map(_FONTS[bold].getlength, lines)) * size / 100


def stamp(
    text: str,
    x: float,
    y: float,
    left: float,
    right: float,
    *,
    align: str = "center",
    colour: str = style.INK,
    size: int = 12,
    bold: bool = False,
    upright: bool = False,
    background: str | None = None,
    **attributes: object,
) -> Stamp:
    """`text` with its middle at `y`. It is moved inward if it would cross `left` or `right`."""
    # SVG would make one space of several, and may hold no control character, nor half of a surrogate pair.
    lines = re.sub(r"[\0-\t\v- \ud800-\udfff]", "\N{NO-BREAK SPACE}", text).split("\n")
    length = text_width_px(text, size, bold)
    line_px = 1.17 * size
    depth = line_px * len(lines)
    width, height = (depth, length) if upright else (length, depth)
    anchor, offset = _ANCHORS[align]
    centre = max(left + width / 2, min(x - offset * width, right - width / 2))
    parts = [
        tag("text", line, x=offset * length, y=(row + 0.8) * line_px - depth / 2)
        for row, line in enumerate(lines)
    ]
    if background:
        parts.insert(0, tag("rect", x=-length / 2, y=-depth / 2, width=length, height=depth, fill=background))
    markup = tag(
        "g",
        *parts,
        transform=f"translate({centre} {y}) rotate({-90 * upright})",
        fill=colour,
        text_anchor=anchor,
        font_size=size,
        font_weight="bold" if bold else None,
        font_family=CHINESE_FAMILIES if _CHINESE.search(text) else None,
        **attributes,
    )
    return Stamp(text, Bbox.from_bounds(centre - width / 2, y - height / 2, width, height), markup)
