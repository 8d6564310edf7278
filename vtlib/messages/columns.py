"""Wrapping and aligning text by its width on a screen, where a Chinese character takes two columns."""

import re
from collections.abc import Sequence

from wcwidth import ljust, rjust, width

__all__ = ["fill", "ljust", "rjust", "table", "width"]

_WIDE, _CLOSING = "\u4e00-\u9fff（", "，。；：、！？）”"
# A line may break before each piece. Chinese breaks anywhere but before a closing mark.
_PIECE = re.compile(rf" *(?:（?[{_WIDE}]|[^ {_WIDE}{_CLOSING}]+|[{_CLOSING}])[{_CLOSING}]*")


def fill(text: str, columns: int = 100) -> str:
    """Each line of `text`, wrapped. A line number stays with its word."""
    lines = []
    for paragraph in text.split("\n"):
        lines.append("")
        for piece in _PIECE.findall(re.sub(r"(line|第) (\d)", "\\1\0\\2", paragraph)):
            piece = piece.replace("\0", " ")
            if lines[-1] and width(lines[-1] + piece) > columns:
                lines.append(piece.lstrip())
            else:
                lines[-1] += piece
    return "\n".join(lines)


def table(rows: Sequence[Sequence[str]], sides: str) -> str:
    """`sides` has a `<` for each column that keeps to the left, and a `>` for each other."""
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    pads = [ljust if side == "<" else rjust for side in sides]
    padded = ("  ".join(pad(it, n) for pad, it, n in zip(pads, row, widths, strict=True)) for row in rows)
    return "\n".join(line.rstrip() for line in padded)
