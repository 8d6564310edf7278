"""An examination: each case at its size, in a row for its dtype and its tiling key."""

from vtlib.examination.report import DECLINED, FAILED, PASSED, TOO_LONG, Outcome, Report
from vtlib.messages import tr

from . import Axis, Canvas, draw, style

_TOP = 36
_MARKS = {
    PASSED: (style.BLUE, "dot"),
    FAILED: (style.RED, "cross"),
    DECLINED: (style.GREY, "square"),
    TOO_LONG: (style.ORANGE, "triangle"),
}


@draw.register
def draw_report(report: Report, canvas: Canvas) -> str:
    rows = sorted(set(map(_row, report.outcomes))) or [""]
    height_px = min(32 * len(rows), 320)
    canvas.start(_TOP + height_px + 76)
    largest = max((outcome.case.elements for outcome in report.outcomes), default=1)
    sizes = Axis(0.7, max(10, 1.5 * largest), tr("elements in the largest tensor"), log=True, grid=True)
    panel = canvas.panel(
        _TOP, _TOP + height_px, sizes, Axis.rows(rows), title=tr("The cases that were tried")
    )
    keys = {}
    for status, (colour, marker) in _MARKS.items():
        if outcomes := [outcome for outcome in report.outcomes if outcome.status == status]:
            places = [max(outcome.case.elements, 1) for outcome in outcomes]
            panel.dots(
                places, [rows.index(_row(outcome)) for outcome in outcomes], colour, marker=marker, size_px=11
            )
            keys[tr(status)] = f"{colour} {marker}"
    canvas.legend(canvas.height_px - 16, keys)
    return report.summary


def _row(outcome: Outcome) -> str:
    dtype = outcome.case.dtype
    return tr("{dtype}, key {key}", dtype=dtype, key=outcome.tiling.key) if outcome.tiling else dtype
