"""Finds the explorers, the positions of their controls, and text that cannot be read."""

from itertools import combinations

from vtcourse.explore import EXPLORERS
from vtlib.views.lettering import SCALE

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
    inks = []
    for stamp in canvas.finished().stamps:
        if ink := stamp.mask.getbbox():
            inks.append((stamp.text, *(edge + stamp.box[index % 2] for index, edge in enumerate(ink))))
    width, height = canvas.surface.figure.bbox.width, canvas.height_px * SCALE
    outside = [text for text, _, top, right, bottom in inks if top < 0 or right > width or bottom > height]
    return outside + [
        (a[0], b[0])
        for a, b in combinations(inks, 2)
        if a[1] < b[3] and b[1] < a[3] and a[2] < b[4] and b[2] < a[4]
    ]
