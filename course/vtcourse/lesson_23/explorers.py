"""The explorer of an examination: where a tiling changes, and which lengths are tried."""

from functools import cache

import numpy as np

from vtcourse.explorer import CannotDraw, Explorer, Presets, choice, slider, steps
from vtcourse.grading.cpp import loaded
from vtcourse.lesson_23.projects import SINH_HOST, SINH_KERNEL, quick_sinh
from vtlib.cpp import NoCompilerError, Operator, Tiling
from vtlib.examination.cases import Case
from vtlib.examination.planning import MOST_ELEMENTS, planned
from vtlib.messages import tr
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.panel import Axis

_MOST_CASES = 32
_BLANK = Case({"n": 1}, {"": "float16"}, {}, None)
_LENGTHS = (1, 16, 17, 100, 768, 769, 3071, 3072, 3073, 6993, 65_536, 10**6, MOST_ELEMENTS)


class _Survey:
    """Plans an examination, and keeps every tiling that was asked for on the way."""

    def __init__(self, operator: Operator) -> None:
        self._operator = operator
        self._known: dict[int, Tiling] = {}
        plan = planned(lambda case: self.at(case.elements), [_BLANK], {}, _MOST_CASES)
        self.lengths = [case.elements for case in plan]
        self.curve = {length: self.at(length) for length in sorted({*self._known, *self.lengths})}

    def at(self, length: int) -> Tiling:
        if length not in self._known:
            self._known[length] = self._operator.tiling(length)
        return self._known[length]


@cache
def _survey(is_quick: bool) -> _Survey:
    try:
        return _Survey(quick_sinh() if is_quick else loaded(SINH_KERNEL + SINH_HOST))
    except NoCompilerError as error:
        raise CannotDraw(str(error)) from None


def tiling_edges() -> Explorer:
    """A tiling function's cores and share as the length grows, and the lengths that `examine` plans for it."""

    def view(canvas: Canvas, is_quick: bool, length: int, cases: int) -> str:
        survey = _survey(is_quick)
        here = survey.at(length)
        canvas.start(420)
        _draw(canvas, dict(sorted((survey.curve | {length: here}).items())), survey.lengths[:cases], length)
        return tr(
            "Length {length}: cores {blocks}, with a share of {share}. Elements that no core takes: {lost}.",
            length=length,
            blocks=here.blocks,
            share=here.fields["share"],
            lost=max(0, length - here.blocks * here.fields["share"]),
        )

    controls = {
        "is_quick": choice(tr("tiling function"), True, {"TileQuickly": True, "TileSinh": False}),
        "length": steps(tr("length"), 3071, _LENGTHS),
        "cases": slider("cases", 16, 1, _MOST_CASES),
    }
    presets: Presets = {
        "3071": {},
        "3072": {"length": 3072},
        "3073": {"length": 3073},
        tr("Lesson 19's tiling"): {"is_quick": False},
    }
    return Explorer(view, controls, presets)


def _draw(canvas: Canvas, tilings: dict[int, Tiling], tried: list[int], length: int) -> None:
    ends = (0.7, 1.5 * MOST_ELEMENTS)
    unnamed = Axis(*ends, ticks=(), log=True)
    cores = canvas.panel(
        36, 146, unnamed, Axis(0, 52, ticks=(1, 24, 48), grid=True), title=tr("Cores launched")
    )
    up = Axis(0.7, 2e5, ticks=(1, 100, 10_000), log=True, grid=True)
    shares = canvas.panel(180, 290, unnamed, up, title=tr("Each core's share"))
    across = Axis(*ends, tr("length"), log=True)
    cases = canvas.panel(324, 368, across, Axis.bare(0, 1), title=tr("The lengths that are tried"))
    for panel in (cores, shares, cases):
        panel.verticals([length], style.ORANGE, width_px=2)
    canvas.legend(20, {tr("the chosen length"): f"{style.ORANGE} line"})
    cores.line([*tilings], [tiling.blocks for tiling in tilings.values()], style.BLUE)
    shares.line([*tilings], [tiling.fields["share"] for tiling in tilings.values()], style.GREEN)
    # In a cycle of heights, since the two sides of an edge would hide each other.
    cases.dots(sorted(tried), np.resize([0.25, 0.5, 0.75], len(tried)), style.INK)
