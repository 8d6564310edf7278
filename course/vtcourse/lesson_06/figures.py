"""One buffer against two."""

from collections.abc import Mapping

import numpy as np

from vtcourse.kernels.estimate import Estimate
from vtlib.emulator.trace import CoreTrace
from vtlib.hardware.pipes import MTE2, MTE3, V
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.figures.timeline import LEFT_PX, RIGHT_PX, TIME_LABEL, Timeline
from vtlib.views.panel import Axis

_PIPES = (MTE2, V, MTE3)


def draw_gain(canvas: Canvas, versions: Mapping[str, Estimate], measured_us: Mapping[str, float]) -> None:
    """One core of each version over the same stretch of time, and their durations against HBM's."""
    canvas.start(408)
    traces = {name: it.sample.traces[0] for name, it in versions.items()}
    span_ns = min(_first_tiles_ns(trace) for trace in traces.values())
    for index, (name, trace) in enumerate(traces.items()):
        start_us, top = trace.start_ns / 1000, 30 + 102 * index
        time = Axis(start_us, start_us + span_ns / 1000, *((TIME_LABEL, None) if index else ("", ())))
        Timeline(canvas, [trace], _PIPES, top, top + 70, time, f"{name}: one core's first tiles")

    longest_us = max(*(it.duration_us for it in versions.values()), *measured_us.values())
    time = Axis(0, longest_us * 1.03, "duration of the whole Add (µs)", grid=True)
    rows = Axis(len(versions) - 0.5, -0.5, ticks=dict(enumerate(versions)))
    panel = canvas.panel(284, 360, time, rows, left=LEFT_PX, right=RIGHT_PX, title="The whole chip")
    places = np.arange(len(versions))
    panel.bars(
        0, places - 0.36, [it.duration_us for it in versions.values()], 0.72, style.tint(style.INDIGO, 0.25)
    )
    panel.bars(0, places - 0.16, [it.hbm_us for it in versions.values()], 0.32, style.INDIGO)
    for row, it in enumerate(versions.values()):
        panel.text(time.end, row, f"{it.duration_us:,.0f} µs", dx=2, align="left", size=11)
    keys = {"modelled": style.tint(style.INDIGO, 0.25), "of which HBM is busy": style.INDIGO}
    if measured_us:
        panel.dots([measured_us[name] for name in versions], places, style.ORANGE, size_px=12)
        keys["measured by the vendor"] = f"{style.ORANGE} dot"
    canvas.legend(267, keys)


def _first_tiles_ns(trace: CoreTrace) -> float:
    return trace.by_pipe[MTE3][:7][-1].end_ns - trace.start_ns
