"""The vendor's Add, step by step, with the model beside the measurement; and blocks that run in waves."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from vtlib.emulator.run import Run
from vtlib.hardware import Pipe
from vtlib.messages import N_, tr, trn
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.panel import Axis
from vtlib.views.timeline.scene import ROLES, TIME_LABEL

_LONGEST_US = 400  # a longer bar runs off the axis


class Rung(NamedTuple):
    name: str
    model_us: float
    measured_us: float | None


def draw_ladder(canvas: Canvas, title: str, rungs: Sequence[Rung], shares: Mapping[str, float]) -> None:
    """Durations, the reader's own last; and beside them, how busy each pipe and HBM are in that one."""
    canvas.start(340)
    rows = Axis(len(rungs) - 0.5, -0.5, ticks=dict(enumerate(rung.name for rung in rungs)))
    time = Axis(0, _LONGEST_US, tr("duration (µs)"), grid=True)
    panel = canvas.panel(58, 290, time, rows, left=130, right=450)
    canvas.text(16, 20, title, size=13, bold=True)
    canvas.legend(44, {tr("measured"): style.INK, tr("model"): style.SKY}, left=130)
    canvas.sheet.bars(
        16, panel.y_px(len(rungs) - 1.5), 604, 290 - panel.y_px(len(rungs) - 1.5), "none", edge=style.RULE
    )
    columns = ((N_("measured"), -0.34, style.INK, 536), (N_("model"), 0, style.SKY, 612))
    for name, rise, colour, x_px in columns:
        times = [rung.model_us if name == "model" else rung.measured_us for rung in rungs]
        known = {row: us for row, us in enumerate(times) if us is not None}
        panel.bars(0, np.add(list(known), rise), np.minimum(list(known.values()), _LONGEST_US), 0.34, colour)
        canvas.text(x_px, 44, tr(name), align="right", colour=style.MUTED)
        for row, us in enumerate(times):
            canvas.text(x_px, panel.y_px(row), tr("none") if us is None else f"{us:,.0f}", align="right")
    for row, rung in enumerate(rungs):
        if rung.model_us > _LONGEST_US:
            canvas.text(panel.right + 4, panel.y_px(row), "»", size=14, colour=style.MUTED)

    names = {row: f"{tr(ROLES[Pipe[it]])} {it}" if it != "HBM" else it for row, it in enumerate(shares)}
    busy = Axis(0, 1, tr("share of the time"), {0: "0", 0.5: "50%", 1: "100%"}, grid=True)
    gauges = canvas.panel(58, 290, busy, Axis(len(shares) - 0.5, -0.5, ticks=names), left=716, right=816)
    canvas.text(646, 44, tr("Busy, in your setting"), bold=True)
    colours = [style.INDIGO if it == "HBM" else style.PIPES[Pipe[it]] for it in shares]
    gauges.bars(0, np.arange(len(shares)) - 0.25, list(shares.values()), 0.5, colours)


def draw_waves(canvas: Canvas, run: Run, even_us: float) -> str:
    """Each block as a bar on its core. `even_us` is the duration with one block for each core."""
    cores = run.chip.vector_cores
    waves, rows = np.divmod(np.arange(run.cores), cores)
    starts, ends = np.array([(trace.start_ns, trace.end_ns) for trace in run.traces]).T / 1000
    canvas.start(372)
    time = Axis(0, max(2 * even_us, 1.02 * run.duration_us), tr(TIME_LABEL), grid=True)
    title = tr(
        "A launch of {blocks} on the {cores} cores of a {chip}",
        blocks=run.cores,
        cores=cores,
        chip=run.chip.name,
    )
    panel = canvas.panel(44, 300, time, Axis(cores - 0.5, -0.5, tr("core")), title=title)
    panel.bars(starts, rows - 0.4, ends - starts, 0.8, [style.SERIES[wave] for wave in waves])
    panel.line([even_us] * 2, [-0.5, cores - 0.5], dashed=True, width_px=1.5)
    count = int(waves[-1]) + 1
    canvas.legend(26, {tr("with {n} blocks", n=cores): f"{style.INK} dash"})
    canvas.legend(356, {tr("wave {n}", n=wave + 1): style.SERIES[wave] for wave in range(count)}, 72)
    return tr(
        "A launch of {blocks} takes {waves}, and the last keeps {busy} of {cores} cores busy. "
        "The model gives {us:.1f} µs, against {even_us:.1f} µs with {cores} blocks.",
        blocks=run.cores,
        waves=trn("{n} wave", "{n} waves", count),
        busy=rows[-1] + 1,
        cores=cores,
        us=run.duration_us,
        even_us=even_us,
    )
