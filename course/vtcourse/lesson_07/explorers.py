"""The explorer of queues."""

import numpy as np

from vtcourse.explorer import Explorer, Presets, slider, switch
from vtcourse.lesson_07.kernels import add_with_queues
from vtlib.asc.kernel import emulate
from vtlib.emulator.run import Run
from vtlib.emulator.trace import SET_FLAG
from vtlib.messages import tr, trn
from vtlib.views.canvas import Canvas
from vtlib.views.figures.run import draw_run

_TILES, _TILE = 6, 3200


def queues() -> Explorer:
    """What queues make of their buffers and depth: addresses, flags, and the ways to go wrong."""
    x, y, z = np.empty((3, _TILES * _TILE), np.float16)

    def launch(*settings: int) -> Run:
        return emulate(add_with_queues, x, y, z, _TILES, _TILE, *settings, cores=1, values=False)

    slowest = launch(1, 1, 0, 1).traces[0]
    window_us = slowest.start_ns / 1000, (slowest.start_ns + 1.02 * slowest.working_ns) / 1000

    def view(canvas: Canvas, buffers: int, depth: int, ahead: int, free: bool) -> str:
        run = launch(buffers, depth, ahead, free)
        draw_run(run, canvas, 0, window_us, memory=False, advice=False, buffers=True)
        setting = trn("{n} buffer, depth {depth}", "{n} buffers, depth {depth}", buffers, depth=depth)
        if not run.ok:
            return f"{setting}. {run.findings[0].kind}: {run.findings[0].message}"
        trace = run.traces[0]
        return tr(
            "{setting}: the queues take {size} B of UB and use {flags} flags. "
            "The pipes work for {us:.2f} µs (modelled; ranks designs only).",
            setting=setting,
            size=trace.declarations[-1].stop,
            flags=len({it.params for it in trace.program if it.op is SET_FLAG}),
            us=trace.working_ns / 1000,
        )

    controls = {
        "buffers": slider(tr("buffers each"), 1, 1, 3),
        "ahead": slider(tr("tiles ahead"), 0, 0, 2, up_to=_TILES),
        "depth": slider(tr("depth"), 1, 1, 3, up_to=8),
        "free": switch(tr("free x_local"), True),
    }
    presets: Presets = {
        tr("One buffer"): {},
        tr("Depth 2"): {"depth": 2},
        tr("Two buffers"): {"buffers": 2},
        tr("Ahead, depth 1"): {"buffers": 2, "ahead": 1},
        tr("Ahead, depth 2"): {"buffers": 2, "ahead": 1, "depth": 2},
        tr("A forgotten free"): {"buffers": 2, "free": False},
    }
    return Explorer(view, controls, presets)
