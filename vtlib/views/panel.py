"""One plot: its two axes, and the few marks that the workbook's figures are made of."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, Polygon
from matplotlib.ticker import LogLocator, MaxNLocator
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike

from vtlib.views import style
from vtlib.views.lettering import text_width_px
from vtlib.views.surface import Surface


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
    """Marks take the axes' coordinates. Its edges, and the sizes of marks, are in screen pixels."""

    surface: Surface
    left: float
    top: float
    right: float
    bottom: float
    x: Axis
    y: Axis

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
    ) -> None:
        """Any number of rectangles from their corners at `(x, y)`, at about the cost of one.

        `least_px` widens those too thin to see. `hatch` draws stripes in place of a fill.
        """
        left, near = self.x_px(x), self.y_px(y)
        right = np.maximum(self.x_px(np.add(x, width)), left + least_px)
        far = self.y_px(np.add(y, height))
        corners: Any = np.stack(np.broadcast_arrays(left, near, right, near, right, far, left, far), axis=-1)
        look: dict[str, Any] = {"facecolors": colour, "edgecolors": edge or "none"}
        if hatch:
            look = {"facecolors": "none", "edgecolors": colour, "hatch": style.HATCH}
        if corners.size:
            self._add(PolyCollection(corners.reshape(-1, 4, 2), linewidths=edge_px, **look))

    def outline(self, x: ArrayLike, y: ArrayLike, width: ArrayLike, height: ArrayLike, colour: str) -> None:
        self.bars(x, y, width, height, "none", edge=colour, edge_px=2, least_px=4)

    def area(self, x: ArrayLike, y: ArrayLike, colour: str) -> None:
        self._add(Polygon(np.transpose([self.x_px(x), self.y_px(y)]), color=colour))

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: str = style.INK,
        *,
        width_px: float = 2,
        dashed: bool = False,
        behind: bool = False,
    ) -> None:
        """A line through the points. A NaN lifts the pen, so one call can draw many strokes."""
        dashes = "--" if dashed else "-"
        self._add(
            Line2D(
                self.x_px(x), self.y_px(y), color=colour, lw=width_px, ls=dashes, zorder=0 if behind else 2
            )
        )

    def verticals(
        self,
        x: ArrayLike,
        colour: str = style.INK,
        ends: Sequence[float] = (),
        width_px: float = 1,
        **look: Any,
    ) -> None:
        """A line at each `x`, across the panel unless it has `ends`."""
        self.line(*_strokes(x, ends or (self.y.start, self.y.end)), colour, width_px=width_px, **look)

    def horizontals(
        self, y: ArrayLike, colour: str, ends: Sequence[float] = (), width_px: float = 1, **look: Any
    ) -> None:
        y, x = _strokes(y, ends or (self.x.start, self.x.end))
        self.line(x, y, colour, width_px=width_px, **look)

    def dots(
        self, x: ArrayLike, y: ArrayLike, colour: str = style.INK, *, size_px: float = 9, marker: str = "o"
    ) -> None:
        x_px, y_px = np.atleast_1d(self.x_px(x), self.y_px(y))
        edge = colour if marker in "x+|_" else style.PAPER
        self._add(Line2D(x_px, y_px, ls="", marker=marker, ms=size_px, mfc=colour, mec=edge, zorder=3))

    def arrows(self, ends: ArrayLike, colour: str = style.INK, *, width_px: float = 1.5) -> None:
        """Rows of `(x, y)` from and to."""
        head_px = 10 + 4 * width_px
        for arrow in np.reshape(ends, (-1, 2, 2)):
            tail, tip = ((self.x_px(x), self.y_px(y)) for x, y in arrow)
            self._add(
                FancyArrowPatch(
                    tail,
                    tip,
                    arrowstyle="->",
                    mutation_scale=head_px,
                    shrinkA=0,
                    shrinkB=0,
                    color=colour,
                    lw=width_px,
                    zorder=2,
                )
            )

    def text(
        self, x: float, y: float, text: str, *, dx: float = 0, dy: float = 0, within: float = 0, **look: Any
    ) -> None:
        """`Surface.text`, centred unless told otherwise, and moved `dx` px right and `dy` px down.

        With `within`, a width in x units, it is left out if it does not fit.
        """
        size = look.get("size", 12)
        if not within or text_width_px(text, size, look.get("bold", False)) <= self.width_px(within) - 4:
            self.surface.text(self.x_px(x) + dx, self.y_px(y) + dy, text, **{"align": "center", **look})

    def label(self, x: float, y: float, text: str, on: str = style.PAPER, **look: Any) -> None:
        """Small `text`, in an ink that can be read on a colour."""
        self.text(x, y, text, **{"size": 11, "colour": style.ink_on(on), **look})

    def _add(self, mark: Artist) -> None:
        self.surface.add(mark, Bbox([[self.left, self.bottom], [self.right, self.top]]))


def _strokes(places: ArrayLike, ends: Sequence[float]) -> tuple[ArrayLike, ArrayLike]:
    return np.repeat(places, 3), np.tile([*ends, np.nan], np.size(places))
