"""Text for figures. Laying out text is most of what matplotlib spends on a frame, so Pillow stamps it."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, TypeAlias

import matplotlib
from matplotlib.font_manager import findSystemFonts
from PIL import Image, ImageDraw, ImageFont

SCALE = 1.5  # image pixels to a screen pixel, so that figures stay sharp on a dense display

Align: TypeAlias = Literal["left", "center", "right"]
VAlign: TypeAlias = Literal["top", "center", "bottom"]
_CJK = re.compile("([\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef]+)")
# How the files of such fonts are named on Linux, macOS and Windows, the likeliest to look well first.
_CJK_FILES = (
    "notosanscjk-regular|notosanscjksc-regular|notosanssc|sourcehansans",
    "pingfang|hiragino sans gb|msyh\\.|wqy",
    "cjk|heiti|simhei|simsun|songti|droidsansfallback|arial unicode|uming",
)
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
    ascent, descent = _font(size, bold).getmetrics()
    lines = [_runs(line, size, bold) for line in text.split("\n")]
    widths = [sum(font.getlength(part) for part, font in line) for line in lines]
    mask = Image.new("L", (int(max(widths)) + 1, (ascent + descent) * len(lines)))
    for row, (line, width) in enumerate(zip(lines, widths, strict=True)):
        x: float = round((max(widths) - width) * SHARE[align])
        for part, font in line:
            ImageDraw.Draw(mask).text((x, row * (ascent + descent) + ascent), part, 255, font, anchor="ls")
            x += font.getlength(part)
    return mask.transpose(Image.Transpose.ROTATE_90) if upright else mask


@cache
def cjk_font() -> str | None:
    """The file of a font on this machine that has Chinese, or None."""
    files = sorted(findSystemFonts())
    found = (it for names in _CJK_FILES for it in files if re.search(names, Path(it).name.lower()))
    return next(found, None)


def _runs(line: str, size: int, bold: bool) -> list[tuple[str, ImageFont.FreeTypeFont]]:
    parts = enumerate(_CJK.split(line))
    return [(part, (_chinese_font if index % 2 else _font)(size, bold)) for index, part in parts if part]


@cache
def _chinese_font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    if (path := cjk_font()) is None:
        return _font(size, bold)
    heavier = Path(path.replace("-Regular", "-Bold"))
    file = heavier if bold and heavier.exists() else Path(path)
    face = (
        2 if re.fullmatch(r"Noto\w+CJK-\w+\.ttc", file.name) else 0
    )  # its first two are Japanese and Korean
    return ImageFont.truetype(file, size * SCALE, face, layout_engine=ImageFont.Layout.BASIC)


@cache
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    path = Path(matplotlib.get_data_path(), "fonts", "ttf", f"DejaVuSans{'-Bold' if bold else ''}.ttf")
    return ImageFont.truetype(path, size * SCALE, layout_engine=ImageFont.Layout.BASIC)
