"""One buffer against two."""

from collections.abc import Mapping

import numpy as np

from vtcourse.kernels.estimate import Estimate
from vtlib.hardware.pipes import MTE3
from vtlib.messages import tr
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.figures.run import draw_runs
from vtlib.views.panel import Axis
from vtlib.views.timeline.plot import LEFT_PX, RIGHT_PX


def draw_gain(canvas: Canvas, versions: Mapping[str, Estimate], measured_us: Mapping[str, float]) -> None:
    """One core of each version on one axis, and their durations against HBM's."""
    runs = {name: it.sample for name, it in versions.items()}
    traces = [run.traces[0] for run in runs.values()]
    window_us = traces[0].start_ns / 1000, min(it.by_pipe[MTE3][:7][-1].end_ns for it in traces) / 1000
    title = tr("One core's first tiles")
    draw_runs(runs, canvas, 0, window_us, memory=False, advice=False, title=title, below_px=100)

    longest_us = max(*(it.duration_us for it in versions.values()), *measured_us.values())
    rows = Axis(len(versions) - 0.5, -0.5, ticks=dict(enumerate(versions)))
    top, time = canvas.height_px - 68, Axis(0, longest_us * 1.03, grid=True)
    title = tr("The whole Add, on the whole chip (µs)")
    panel = canvas.panel(top, top + 44, time, rows, left=LEFT_PX, right=RIGHT_PX - 8, title=title)
    places, pale = np.arange(len(versions)), style.tint(style.INDIGO, 0.25)
    panel.bars(0, places - 0.42, [it.duration_us for it in versions.values()], 0.84, pale)
    panel.bars(0, places - 0.2, [it.hbm_us for it in versions.values()], 0.4, style.INDIGO)
    for row, it in enumerate(versions.values()):
        canvas.text(panel.right + 2, panel.y_px(row), f"{it.duration_us:,.0f} µs", size=11)
    keys = {tr("modelled"): pale, tr("of which HBM is busy"): style.INDIGO}
    if measured_us:
        panel.dots([measured_us[name] for name in versions], places, style.ORANGE, size_px=12)
        keys[tr("measured by the vendor")] = f"{style.ORANGE} dot"
    canvas.legend(top - 17, keys)
