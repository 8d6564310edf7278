"""One plot: its two axes, and the few marks that the workbook's figures are made of."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.ticker import LogLocator, MaxNLocator
from numpy.typing import ArrayLike

from . import style
from .lettering import Stamp, stamp
from .markup import tag, viewport

_FAR_PX = 1e5  # a curve may leave for infinity
_RULED: dict[str, Any] = {"width_px": 1, "shape_rendering": "crispEdges"}
_OUTLINED: dict[str, Any] = {"edge": style.RED, "edge_px": 2, "least_px": 4}
MARKERS = {  # as SVG paths, 2 wide
    "dot": "M-1 0A1 1 0 0 0 1 0A1 1 0 0 0-1 0",
    "square": "M-1-1H1V1H-1Z",
    "triangle": "M0-1 1 1H-1Z",
    "diamond": "M0-1.4 1.4 0 0 1.4-1.4 0Z",
    "cross": "M0-.5 .5-1 1-.5 .5 0 1 .5 .5 1 0 .5-.5 1-1 .5-.5 0-1-.5-.5-1Z",
    "star": "M0-1 .22-.31 .95-.31 .36 .12 .59 .81 0 .38-.59 .81-.36 .12-.95-.31-.22-.31Z",
    "plus": "M-1 0H1M0-1V1",
}


@dataclass(frozen=True)
class Axis:
    """From `start` (left, or bottom) to `end`. `ticks` is places, or names by place."""

    start: float
    end: float
    label: str = ""
    ticks: Sequence[float] | Mapping[Any, str] | None = None  # None: round numbers
    log: bool = False
    grid: bool = False

    @staticmethod
    def bare(start: float, end: float) -> "Axis":
        return Axis(start, end, ticks=())

    @staticmethod
    def rows(names: Iterable[str], most: int = 16) -> "Axis":
        """Row 0 is at the top. Of more than `most` rows, only some are named."""
        named = list(enumerate(names))
        return Axis(len(named) - 0.5, -0.5, ticks=dict(named[:: -(-len(named) // most)]))

    def share(self, value: ArrayLike) -> Any:
        """How far along the axis `value` lies, from 0 to 1."""
        scaled: Any = np.log if self.log else np.float64
        return (scaled(value) - scaled(self.start)) / (scaled(self.end) - scaled(self.start))

    def named_ticks(self, most: int) -> dict[float, str]:
        ticks = self.ticks
        if ticks is None:
            locator = LogLocator(numticks=99) if self.log else MaxNLocator(max(2, most), steps=[1, 2, 5, 10])
            ticks = [tick + 0.0 for tick in locator.tick_values(self.start, self.end)]  # with no -0
        names = ticks if isinstance(ticks, Mapping) else {tick: f"{tick:,.12g}" for tick in ticks}
        return {place: name for place, name in names.items() if -1e-12 <= self.share(place) <= 1 + 1e-12}


@dataclass
class Panel:
    """Marks take the axes' coordinates. Its edges, and the sizes of marks, are in pixels."""

    left: float
    top: float
    right: float
    bottom: float
    x: Axis
    y: Axis

    def __post_init__(self) -> None:
        self.marks: list[str] = []  # as SVG, the lowest first
        self.stamps: list[Stamp] = []

    def x_px(self, x: ArrayLike) -> Any:
        return self.left + self.x.share(x) * (self.right - self.left)

    def y_px(self, y: ArrayLike) -> Any:
        return self.bottom - self.y.share(y) * (self.bottom - self.top)

    def width_px(self, width: float) -> Any:
        return self.x_px(width) - self.x_px(0)

    def height_px(self, height: float) -> Any:
        return abs(self.y_px(height) - self.y_px(0))

    def bars(
        self,
        x: ArrayLike,
        y: ArrayLike,
        width: ArrayLike,
        height: ArrayLike,
        colour: str | Sequence[str],
        *,
        edge: str | None = None,
        edge_px: float = 1,
        hatch: bool = False,
        least_px: float = 0,
        **attributes: object,
    ) -> None:
        """Any number of rectangles, from their corners at `(x, y)`.

        `least_px` widens those too thin to see. `hatch` draws stripes in place of a fill.
        """
        sides = self.x_px(x), self.x_px(np.add(x, width)), self.y_px(y), self.y_px(np.add(y, height))
        for left, right, near, far, fill in np.broadcast(*sides, colour):
            if hatch:
                self.marks.append(_hatching(fill))
            rectangle = tag(
                "rect",
                x=min(left, right),
                y=min(near, far),
                width=max(abs(right - left), least_px),
                height=abs(far - near),
                fill=f"url({fill})" if hatch else fill,
                stroke=fill if hatch else edge,
                stroke_width=edge_px,
                shape_rendering=None if edge or hatch else "crispEdges",  # no seam between neighbours
                **attributes,
            )
            self.marks.append(rectangle)

    def outline(self, x: ArrayLike, y: ArrayLike, width: ArrayLike, height: ArrayLike, **look: Any) -> None:
        self.bars(x, y, width, height, "none", **_OUTLINED | look)

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: str = style.INK,
        *,
        width_px: float = 2,
        dashed: bool = False,
        fill: str = "none",
        **attributes: object,
    ) -> None:
        """A line through the points. A NaN lifts the pen, so one call can draw many strokes."""
        path = ""
        pen = "M"
        for x_px, y_px in np.transpose([self.x_px(x), self.y_px(y)]).clip(-_FAR_PX, _FAR_PX):
            if np.isnan(x_px + y_px):
                pen = "M"
            else:
                path += f"{pen}{x_px:.2f} {y_px:.2f}"
                pen = "L"
        dashes = f"{3.7 * width_px} {1.6 * width_px}" if dashed else None
        self._stroke(path, colour, width_px, fill, stroke_dasharray=dashes, **attributes)

    def verticals(
        self, x: ArrayLike, colour: str = style.INK, ends: Sequence[float] = (), **look: Any
    ) -> None:
        """A line at each `x`, across the panel unless it has `ends`."""
        self.line(*_strokes(x, ends or (self.y.start, self.y.end)), colour, **_RULED | look)

    def horizontals(self, y: ArrayLike, colour: str, ends: Sequence[float] = (), **look: Any) -> None:
        y, x = _strokes(y, ends or (self.x.start, self.x.end))
        self.line(x, y, colour, **_RULED | look)

    def dots(
        self, x: ArrayLike, y: ArrayLike, colour: str = style.INK, *, size_px: float = 9, marker: str = "dot"
    ) -> None:
        edge = colour if marker == "plus" else style.PAPER
        for x_px, y_px in np.broadcast(self.x_px(x), self.y_px(y)):
            if np.isfinite(x_px + y_px):
                # On whole pixels, dots look alike, and a stored picture of thousands is far smaller.
                place = f"translate({x_px:.0f} {y_px:.0f}) scale({size_px / 2})"
                self._stroke(MARKERS[marker], edge, 2 / size_px, colour, transform=place)

    def arrows(self, ends: ArrayLike, colour: str = style.INK, *, width_px: float = 1.5) -> None:
        """Rows of `(x, y)` from and to."""
        x, y = np.reshape(ends, (-1, 2)).T
        head = 2.5 + 2.5 * width_px
        for tail, tip in np.reshape(self.x_px(x) + 1j * self.y_px(y), (-1, 2)):
            path = f"M{-abs(tip - tail)} 0H0M{-head} {-head / 2}L0 0 {-head} {head / 2}"
            place = f"translate({tip.real} {tip.imag}) rotate({np.angle(tip - tail, deg=True)})"
            self._stroke(path, colour, width_px, transform=place)

    def _stroke(self, path: str, colour: str, width: float, fill: str = "none", **attributes: object) -> None:
        self.marks.append(tag("path", d=path, fill=fill, stroke=colour, stroke_width=width, **attributes))

    def text(
        self, x: float, y: float, text: str, *, dx: float = 0, dy: float = 0, within: float = 0, **look: Any
    ) -> None:
        """A `stamp`, above all marks, and moved `dx` px right and `dy` px down.

        It stays between the sides. With `within`, a width in x units, it is left out if it does not fit.
        """
        placed = stamp(text, self.x_px(x) + dx, self.y_px(y) + dy, self.left + 1, self.right - 1, **look)
        if text and (not within or placed.box.width <= self.width_px(within) - 4):
            self.stamps.append(placed)

    def label(
        self, x: float, y: float, text: str, on: str = style.PAPER, size: int = 11, **look: Any
    ) -> None:
        """Small `text`, in an ink that can be read on a colour."""
        look.setdefault("colour", style.ink_on(on))
        self.text(x, y, text, size=size, **look)

    def clipped(self) -> str:
        """Its marks, cut off at its edges."""
        return viewport(self.marks, self.left, self.top, self.right - self.left, self.bottom - self.top)

    def parts(self) -> list[str]:
        return self.marks + [stamp.markup for stamp in self.stamps]


def _strokes(places: ArrayLike, ends: Sequence[float]) -> tuple[ArrayLike, ArrayLike]:
    return np.repeat(places, 3), np.tile([*ends, np.nan], np.size(places))


def _hatching(colour: str) -> str:
    """Its id is the colour's hex digits, so that `url(#d1261b)` refers to it."""
    stripes = tag("path", d="M0 6 6 0M-1 1 1-1M5 7 7 5", stroke=colour)
    return tag("pattern", stripes, id=colour[1:], width=6, height=6, patternUnits="userSpaceOnUse")
