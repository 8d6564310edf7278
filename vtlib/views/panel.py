"""One plot on a canvas: its two axes, and the few marks that the workbook's figures are made of."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator
from numpy.typing import ArrayLike

from vtlib.views import style
from vtlib.views.lettering import text_width_px

if TYPE_CHECKING:
    from vtlib.views.canvas import Canvas

_rgba = cache(to_rgba)


@dataclass(frozen=True)
class Axis:
    """From `start` (left, or bottom) to `end`. `ticks` is places, or names by place; `()` hides the axis."""

    start: float
    end: float
    label: str = ""
    ticks: Sequence[float] | Mapping[Any, str] | None = None  # None: round numbers
    log: bool = False
    grid: bool = False

    def share(self, value: float) -> float:
        """How far along the axis `value` lies, from 0 to 1."""
        if self.log:
            return math.log(value / self.start) / math.log(self.end / self.start)
        return (value - self.start) / (self.end - self.start)

    def named_ticks(self, most: int) -> dict[float, str]:
        low, high = sorted((self.start, self.end))
        ticks = self.ticks
        if ticks is None:
            locator = LogLocator(numticks=99) if self.log else MaxNLocator(most, steps=[1, 2, 5, 10])
            ticks = [float(tick) + 0.0 for tick in locator.tick_values(low, high)]  # with no -0
        names = ticks if isinstance(ticks, Mapping) else {tick: f"{tick:,.12g}" for tick in ticks}
        slack = (high - low) * 1e-12
        return {place: name for place, name in names.items() if low - slack <= place <= high + slack}


class Panel:
    """Marks take data coordinates, and sizes in screen pixels. `axes` is there for any other mark."""

    def __init__(
        self, canvas: "Canvas", axes: Axes, edges_px: tuple[float, float, float, float], x: Axis, y: Axis
    ) -> None:
        self.canvas, self.axes, self.x, self.y = canvas, axes, x, y
        self.left, self.top, self.right, self.bottom = edges_px
        if (axes.get_xscale() == "log", axes.get_yscale() == "log") != (x.log, y.log):
            axes.set(xscale="log" if x.log else "linear", yscale="log" if y.log else "linear")
        axes.set_xlim(x.start, x.end)
        axes.set_ylim(y.start, y.end)
        self._draw_axes()

    def x_px(self, x: float) -> float:
        return self.left + self.x.share(x) * (self.right - self.left)

    def y_px(self, y: float) -> float:
        return self.bottom - self.y.share(y) * (self.bottom - self.top)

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
        x, y, width, height = np.broadcast_arrays(*map(np.atleast_1d, (x, y, width, height)))
        if not x.size:
            return
        if least_px:
            width = np.maximum(width, least_px * abs(self.x.end - self.x.start) / (self.right - self.left))
        corners = np.stack([x, y, x + width, y, x + width, y + height, x, y + height], axis=-1)
        fills = np.array([_rgba(name) for name in ([colour] if isinstance(colour, str) else colour)])
        boxes = PolyCollection(
            corners.reshape(-1, 4, 2),  # type: ignore[arg-type]
            facecolors="none" if hatch else fills,
            edgecolors=fills if hatch else edge or "none",
            linewidths=edge_px if hatch or edge else 0,
            hatch=style.HATCH if hatch else None,
        )
        self.axes.add_collection(boxes, autolim=False)

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: str = style.INK,
        *,
        width_px: float = 2,
        dashed: bool = False,
    ) -> None:
        """A line through the points. A NaN lifts the pen, so one call can draw many strokes."""
        self.axes.add_artist(Line2D(x, y, color=colour, lw=width_px, ls="--" if dashed else "-"))

    def dots(
        self, x: ArrayLike, y: ArrayLike, colour: str = style.INK, *, size_px: float = 9, marker: str = "o"
    ) -> None:
        x, y = np.broadcast_arrays(np.atleast_1d(x), np.atleast_1d(y))
        edge = colour if marker in "x+|_" else style.PAPER
        self.axes.add_artist(Line2D(x, y, ls="", marker=marker, ms=size_px, mfc=colour, mec=edge, zorder=3))

    def arrows(self, ends: ArrayLike, colour: str = style.INK, *, width_px: float = 1.5) -> None:
        """Rows of `(x, y)` from and to, as one line with the pen lifted between them."""
        tails, tips = np.array(ends, float).reshape(-1, 2, 2).swapaxes(0, 1)
        per_px = np.divide(
            (self.x.end - self.x.start, self.y.start - self.y.end),
            (self.right - self.left, self.bottom - self.top),
        )
        back = (tails - tips) / per_px
        back *= (4 + 2 * width_px) / np.hypot(*back.T)[:, None]
        side = back[:, ::-1] * (0.45, -0.45)
        lift = np.full_like(tips, np.nan)
        head = (tips + (back + side) * per_px, tips, tips + (back - side) * per_px)
        x, y = np.stack((tails, tips, lift, *head, lift), axis=1).reshape(-1, 2).T
        self.line(x, y, colour, width_px=width_px)

    def text(
        self, x: float, y: float, text: str, *, dx: float = 0, dy: float = 0, within: float = 0, **look: Any
    ) -> None:
        """`Canvas.text`, centred unless told otherwise, and moved `dx` px right and `dy` px down.

        With `within`, a width in x units, it is left out if it does not fit.
        """
        if within:
            room_px = abs(self.x_px(x + within) - self.x_px(x)) - 4
            if text_width_px(text, look.get("size", 12), look.get("bold", False)) > room_px:
                return
        self.canvas.text(self.x_px(x) + dx, self.y_px(y) + dy, text, **{"align": "center", **look})

    def _draw_axes(self) -> None:
        text, quiet = self.canvas.text, style.MUTED
        pitch_px = max(72, text_width_px(f"{max(abs(self.x.start), abs(self.x.end)):,.0f}", 11) + 16)
        across = self.x.named_ticks(max(2, int((self.right - self.left) / pitch_px)))
        down = self.y.named_ticks(max(2, int(self.bottom - self.top) // 32))
        rules = [(self.left, self.bottom, self.right, self.bottom)] if across else []
        grid = []
        for place, name in across.items():
            x = self.x_px(place)
            text(x, self.bottom + 6, name, align="center", valign="top", colour=quiet, size=11)
            rules.append((x, self.bottom, x, self.bottom + 4))
            grid += [(x, self.top, x, self.bottom)] * self.x.grid
        for place, name in down.items():
            y = self.y_px(place)
            text(self.left - 8, y, name, align="right", colour=quiet, size=11)
            grid += [(self.left, y, self.right, y)] * self.y.grid
        if self.x.label:
            text((self.left + self.right) / 2, self.bottom + 31, self.x.label, align="center", colour=quiet)
        names_px = max((text_width_px(name, 11) for name in down.values()), default=0)
        if self.y.label and self.left - names_px >= 22:
            x = self.left - 14 - names_px
            text(x, (self.top + self.bottom) / 2, self.y.label, align="right", colour=quiet, upright=True)
        for strokes, colour in ((grid, style.FAINT), (rules, style.RULE)):
            if strokes:
                points = np.array([(*stroke, np.nan, np.nan) for stroke in strokes]).reshape(-1, 2)
                self.canvas.sheet.line(points[:, 0], points[:, 1], colour, width_px=1)
