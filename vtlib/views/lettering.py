"""Text for figures. Laying out text is most of what matplotlib spends on a frame, so Pillow stamps it."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

import matplotlib
from matplotlib.font_manager import findSystemFonts
from PIL import Image, ImageDraw, ImageFont

SCALE = 1.5  # image pixels to a screen pixel, so that figures stay sharp on a dense display

Align = Literal["left", "center", "right"]
VAlign = Literal["top", "center", "bottom"]
_CJK = re.compile("([\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef]+)")
# How the files of such fonts are named on Linux, macOS and Windows, the likeliest to look well first.
_CJK_FILES = (
    "notosanscjk-regular|notosanscjksc-regular|notosanssc|sourcehansans",
    "pingfang|hiragino sans gb|msyh\\.|wqy",
    "cjk|heiti|simhei|simsun|songti|droidsansfallback|arial unicode|uming",
)
SHARE = {"left": 0.0, "top": 0.0, "center": 0.5, "right": 1.0, "bottom": 1.0}


def text_width_px(text: str, size: int = 12, bold: bool = False) -> float:
    return text_mask(text, size, bold, "left", False).width / SCALE


@lru_cache(maxsize=2048)
def text_mask(text: str, size: int, bold: bool, align: Align, upright: bool) -> Image.Image:
    """The ink of `text`, as tall as its lines whatever letters they hold, so that baselines agree."""
    lines = [_line_mask(line, size, bold) for line in text.split("\n")]
    mask = Image.new("L", (max(line.width for line in lines), sum(line.height for line in lines)))
    for row, line in enumerate(lines):
        mask.paste(line, (round((mask.width - line.width) * SHARE[align]), row * line.height))
    return mask.rotate(90 * upright, expand=True)


@cache
def cjk_font() -> str | None:
    """The file of a font on this machine that has Chinese, or None."""
    files = sorted(findSystemFonts())
    return next(
        (file for names in _CJK_FILES for file in files if re.search(names, Path(file).name.lower())), None
    )


def _line_mask(line: str, size: int, bold: bool) -> Image.Image:
    ascent, descent = _font(size, bold, False).getmetrics()
    parts = [(part, _font(size, bold, index % 2 == 1)) for index, part in enumerate(_CJK.split(line))]
    mask = Image.new("L", (int(sum(font.getlength(part) for part, font in parts)) + 1, ascent + descent))
    x = 0.0
    for part, font in parts:
        ImageDraw.Draw(mask).text((x, ascent), part, 255, font, "ls")
        x += font.getlength(part)
    return mask


@cache
def _font(size: int, bold: bool, chinese: bool) -> ImageFont.FreeTypeFont:
    file = Path(matplotlib.get_data_path(), f"fonts/ttf/DejaVuSans{'-Bold' * bold}.ttf")
    if chinese and (regular := cjk_font()):
        heavier = Path(regular.replace("-Regular", "-Bold"))
        file = heavier if bold and heavier.exists() else Path(regular)
    face = 2 if file.match("Noto*CJK-*.ttc") else 0  # its first two are Japanese and Korean
    return ImageFont.truetype(file, size * SCALE, face, layout_engine=ImageFont.Layout.BASIC)
