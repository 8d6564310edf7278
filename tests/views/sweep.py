"""Finds the explorers, the positions of their controls, and text that cannot be read."""

import re
from functools import cache
from itertools import combinations
from xml.etree import ElementTree

from PIL import ImageFont

from vtcourse.explore import EXPLORERS
from vtlib.views.lettering import FONT_FILES

__all__ = ["EXPLORERS", "misplaced_text", "positions"]


def positions(control):
    """Every value of a short range; of a long one, both ends, their neighbours and a spread between."""
    return [control.positions[index] for index in _spread(len(control.positions) - 1)]


def _spread(last):
    return (
        range(last + 1) if last < 8 else sorted({0, 1, last // 4, last // 2, last * 3 // 4, last - 1, last})
    )


def misplaced_text(canvas):
    """Texts whose ink leaves the canvas, or meets another's."""
    inks = [(stamp.text, *ink) for stamp in canvas.finished().stamps for ink in _inks(stamp.markup)]
    outside = [
        text
        for text, left, top, right, bottom in inks
        if min(left, top) < 0 or right > canvas.width_px or bottom > canvas.height_px
    ]
    return outside + [
        (a[0], b[0])
        for a, b in combinations(inks, 2)
        if a[1] < b[3] and b[1] < a[3] and a[2] < b[4] and b[2] < a[4]
    ]


def _inks(markup):
    """The left, top, right and bottom of each line, from the SVG itself and the font's outlines."""
    group = ElementTree.fromstring(markup)
    x, y, turn = map(float, re.findall(r"-?\d[\d.e-]*", group.get("transform")))
    scale = float(group.get("font-size")) / 100
    for line in group.iter("text"):
        if (line.text or "").strip():
            ink = _ink(line.text, group.get("font-weight") == "bold", group.get("text-anchor"))
            left, top, right, bottom = (
                edge * scale + float(line.get(axis)) for edge, axis in zip(ink, "xyxy", strict=True)
            )
            if turn:
                left, top, right, bottom = top, -right, bottom, -left
            yield x + left, y + top, x + right, y + bottom


@cache
def _ink(text, bold, anchor):
    font = ImageFont.truetype(FONT_FILES[bold], 100)
    text = re.sub("[\u2e80-\uffef]", "@", text)  # as wide and as tall as a Chinese character
    start = -font.getlength(text) * ["start", "middle", "end"].index(anchor) / 2
    start += font.getlength(text.removesuffix(text.lstrip()))
    left, top, right, bottom = font.getbbox(text.strip(), anchor="ls")
    return start + left, top, start + right, bottom
