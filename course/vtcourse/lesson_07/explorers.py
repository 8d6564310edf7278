"""The explorer of queues."""

import re

import numpy as np

from vtcourse.explorer import Explorer, slider, switch
from vtcourse.lesson_07.figures import draw_buffers
from vtcourse.lesson_07.kernels import add_with_queues
from vtlib.asc.kernel import emulate
from vtlib.emulator.trace import SET_FLAG
from vtlib.views.canvas import Canvas

_TILE = 3200


def queues() -> Explorer:
    """What queues make of their buffers and depth: addresses, flags, and the ways to go wrong."""
    tiles = 6
    x, y, z = np.empty((3, tiles * _TILE), np.float16)
    slowest = emulate(add_with_queues, x, y, z, tiles, _TILE, 1, 1, 0, 1, cores=1, values=False).traces[0]

    def view(canvas: Canvas, buffers: int, depth: int, ahead: int, free: bool) -> str:
        run = emulate(
            add_with_queues, x, y, z, tiles, _TILE, buffers, depth, ahead, free, cores=1, values=False
        )
        draw_buffers(canvas, run, 1.02 * (slowest.end_ns - slowest.start_ns) / 1000)
        setting = f"{buffers} buffer{'s' * (buffers > 1)}, depth {depth}"
        if not run.ok:
            return f"{setting}. {run.findings[0].kind}: {_without_lines(run.findings[0].message)}"
        trace = run.traces[0]
        used = len({it.params for it in trace.program if it.op is SET_FLAG})
        return (
            f"{setting}: the queues take {trace.declarations[-1].stop} B of UB and use {used} flags. "
            f"The pipes work for {(trace.end_ns - trace.start_ns) / 1000:.2f} µs (modelled; ranks designs only)."
        )

    controls = {
        "buffers": slider("buffers each", 1, 1, 3),
        "ahead": slider("tiles ahead", 0, 0, 2),
        "depth": slider("depth", 1, 1, 3),
        "free": switch("free x_local", True),
    }
    presets: dict[str, dict[str, object]] = {
        "One buffer": {},
        "Depth 2": {"depth": 2},
        "Two buffers": {"buffers": 2},
        "Ahead, depth 1": {"buffers": 2, "ahead": 1},
        "Ahead, depth 2": {"buffers": 2, "ahead": 1, "depth": 2},
        "A forgotten free": {"buffers": 2, "free": False},
    }
    return Explorer(view, controls, presets)


def _without_lines(message: str) -> str:
    """An explorer's kernel is not on the page, so its line numbers would mean nothing."""
    return re.sub(r" \(allocated at line \d+\)| at line \d+|line \d+, ", "", message)
