"""The workbook's one look. The hues are Okabe and Ito's and Paul Tol's, chosen for colour-blind readers."""

from collections.abc import Iterable
from functools import cache
from itertools import cycle

from matplotlib.colors import to_hex, to_rgb

from vtlib.hardware import Pipe

# A figure is an opaque card, so it reads the same in a light theme and in a dark one.
PAPER = "#ffffff"
INK = "#1f2933"
MUTED = "#5b6673"  # quiet text
RULE = "#aab2bc"  # axes and outlines
FAINT = "#e9ecf0"  # grid lines, and space that nothing uses

BLUE = "#0072b2"
SKY = "#56b4e9"
GREEN = "#009e73"
ORANGE = "#e69f00"
PINK = "#cc79a7"
INDIGO = "#332288"
WINE = "#882255"
GREY = "#8a929c"
RED = "#d1261b"  # only for what is wrong, which is hatched too, so that colour never says it alone

SERIES = (BLUE, ORANGE, GREEN, PINK, INDIGO, SKY, WINE, GREY)  # for tensors, curves and the like
PIPES = {
    Pipe.S: "#c3c9d1",  # paler than GREY, which some readers could not tell from PINK
    Pipe.MTE2: BLUE,
    Pipe.V: GREEN,
    Pipe.MTE3: ORANGE,
    Pipe.MTE1: SKY,
    Pipe.M: INDIGO,
    Pipe.FIX: PINK,
}
MAIN_TILE = BLUE
TAIL_TILE = ORANGE
EXTRA_BLOCK = WINE
FINDINGS = {"error": RED, "warning": WINE, "advice": MUTED}  # by severity


def tint(colour: str, strength: float = 0.35) -> str:
    """`colour` thinned with white: a second buffer, or a region behind other marks."""
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(colour))
    return to_hex((red, green, blue))


@cache
def alternate(colour: str, number: int) -> str:
    """Every second tile or buffer is paler."""
    return tint(colour, 0.5) if number % 2 else colour


def tile_colour(pipe: Pipe, tile: int) -> str:
    return alternate(PIPES[pipe], tile % 2)


def series(names: Iterable[str]) -> dict[str, str]:
    return dict(zip(dict.fromkeys(names), cycle(SERIES)))


@cache
def ink_on(colour: str) -> str:
    """The text colour that can be read on `colour`."""
    red, green, blue = to_rgb(colour)
    return INK if 0.3 * red + 0.59 * green + 0.11 * blue > 0.5 else PAPER


HOLDING = tint(GREY, 0.3)  # a buffer whose tile is yet to be read
