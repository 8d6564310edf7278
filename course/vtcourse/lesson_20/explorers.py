"""Explorers of tuning: an Add at one setting or at all, and rows that straddle GM's lines."""

from functools import cache

import numpy as np

from vtcourse.explorer import Explorer, Presets, chip_choice, choice, slider, steps
from vtcourse.kernels.tuned import AddSettings, time_add
from vtcourse.lesson_20.figures import draw_rows_on_lines
from vtcourse.lesson_20.kernels import ROWS, load_window
from vtlib import hardware
from vtlib.asc.kernel import emulate
from vtlib.emulator.run import Run
from vtlib.emulator.sweep import sweep
from vtlib.messages import tr
from vtlib.views.canvas import Canvas
from vtlib.views.figures.run import draw_run
from vtlib.views.figures.sweep import draw_sweep

_LENGTH = 48 * 32_768
_TILES = (4096, 8192, 12_288, 16_384)
_WIDTH, _COPIES = 1024, 4


def warm_and_cold() -> Explorer:
    """A small Add, with its data in HBM or already in L2."""

    @cache
    def add(l2: str, cores: int, tile: int, buffers: int) -> Run:
        return time_add(AddSettings(length=_LENGTH, cores=cores, tile=tile, buffers=buffers), l2=l2)

    def view(canvas: Canvas, l2: str, cores: int, tile: int, buffers: int) -> str:
        run = add(l2, cores, tile, buffers)
        draw_run(run, canvas, [0], (0, run.timing.duration_ns / 1000), memory=False, advice=False)
        if not run.ok:
            return f"{run.findings[0].kind}: {run.findings[0].message}"
        return tr(
            "The model gives {run.duration_us:.2f} µs, of which the launch is {launch:.2f}. "
            "The bottleneck: {bottleneck}.",
            run=run,
            bottleneck=tr(run.bottleneck),
            launch=run.traces[0].start_ns / 1000,
        )

    def everything(canvas: Canvas, l2: str, **_: int) -> str:
        tried = sweep(lambda **it: add(l2, **it), cores=(8, 24, 48), tile=_TILES, buffers=(1, 2))
        return draw_sweep(tried, canvas)

    controls = {
        "l2": choice("L2", "cold", {tr("cold"): "cold", tr("warm"): "warm"}),
        "cores": slider(tr("cores"), 48, 1, 48, up_to=96),
        "tile": steps(tr("tile"), 8192, _TILES, limits=(256, 32_768)),
        "buffers": slider(tr("buffers"), 2, 1, 2),
    }
    presets: Presets = {tr("Cold"): {}, tr("Warm"): {"l2": "warm"}, tr("8 cores"): {"cores": 8}}
    return Explorer(view, controls, presets, {tr("Sweep them all"): everything})


def pitch() -> Explorer:
    """Rows of 2 KiB, loaded from a wider matrix by every core."""

    @cache
    def loading_us(pitch: int, chip: str) -> float:
        cores = hardware.chip(chip).vector_cores
        x = np.empty(cores * _COPIES * ROWS * pitch, np.float16)
        run = emulate(load_window, x, _WIDTH, pitch, _COPIES, cores=cores, chip=chip, values=False)
        return run.duration_us - run.traces[0].start_ns / 1000

    def view(canvas: Canvas, pitch: int, chip: str) -> str:
        lines = draw_rows_on_lines(canvas, _WIDTH * 2, pitch * 2)
        return tr(
            "A row touches {lines:.2f} lines on average. "
            "By the model, the loads take {ratio:.2f}× the time of aligned ones.",
            lines=lines,
            ratio=loading_us(pitch, chip) / loading_us(_WIDTH, chip),
        )

    controls = {
        "pitch": slider(tr("pitch, in halves"), 1279, _WIDTH, 1536, up_to=16_384),
        "chip": chip_choice(),
    }
    presets: Presets = {
        tr("An odd pitch"): {},
        tr("Whole blocks"): {"pitch": 1264},
        tr("Whole lines"): {"pitch": 1280},
        tr("On a 950PR"): {"chip": "950PR"},
    }
    return Explorer(view, controls, presets)
