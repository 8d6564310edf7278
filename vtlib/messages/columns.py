"""Wrapping and aligning text by its width on a screen, where a Chinese character takes two columns."""

import re
from collections.abc import Sequence
from typing import Literal

from wcwidth import ljust, rjust, width, wrap

from .catalogues import language


def fill(text: str, columns: int = 100) -> str:
    """Each line of `text`, wrapped. English breaks only at spaces. A line number stays with its word."""
    glued = re.sub(r"(line|第) (?=\d)", "\\1\N{NO-BREAK SPACE}", text)
    rule: Literal["ascii", "unicode"] = "ascii" if language() == "en" else "unicode"
    paragraphs = (
        wrap(line, columns, line_break=rule, break_long_words=False, break_on_hyphens=False)
        for line in glued.split("\n")
    )
    return "\n".join(map("\n".join, paragraphs)).replace("\N{NO-BREAK SPACE}", " ")


def table(rows: Sequence[Sequence[str]], sides: str) -> str:
    """`sides` has a `<` for each column that keeps to the left, and a `>` for each other."""
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    pads = [ljust if side == "<" else rjust for side in sides]
    padded = ("  ".join(pad(cell, n) for pad, cell, n in zip(pads, row, widths, strict=True)) for row in rows)
    return "\n".join(line.rstrip() for line in padded)
