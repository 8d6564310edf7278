"""Explorers of row operators: how rows are dealt, and how a number gets back to its row."""

import numpy as np

from vtcourse.explorer import Explorer, Presets, dtype_choice, slider, steps
from vtcourse.lesson_16.kernels import below_peak
from vtlib.asc.kernel import emulate
from vtlib.hardware import DEFAULT_CHIP, Pipe, chip
from vtlib.messages import tr
from vtlib.tiling.rows import tile_rows
from vtlib.views.canvas import Canvas
from vtlib.views.figures.rows import draw_row_plan
from vtlib.views.figures.run import draw_runs


def row_plan() -> Explorer:
    """Rows dealt to cores and tiles, and one tile as it lies in UB."""

    def view(canvas: Canvas, rows: int, width: int, cores: int, tile: int, dtype: str) -> str:
        plan = tile_rows(rows, width, cores, tile, dtype)
        tile_bytes, ub_bytes = tile * plan.dtype.size_bytes, chip(DEFAULT_CHIP).ub_bytes
        if tile_bytes > ub_bytes:
            raise ValueError(tr("the tile takes {n:,} B, and UB has {ub:,}", n=tile_bytes, ub=ub_bytes))
        return draw_row_plan(plan, canvas)

    widths = (1, 3, 7, 16, 20, 64, 100, 256, 1001, 2048, 4096, 8192, 12_288, 50_257)
    controls = {
        "rows": slider(tr("rows"), 37, 1, 128, up_to=10**7),
        "width": steps(tr("width"), 1001, widths, limits=(1, 10**7)),
        "cores": slider(tr("cores"), 4, 1, 48),
        "tile": steps(tr("tile"), 4096, range(512, 16_385, 512), limits=(8, 98_304)),
        "dtype": dtype_choice(),
    }
    presets: Presets = {
        "37 × 1001": {},
        tr("Short rows"): {"rows": 128, "width": 7, "tile": 512},
        tr("Just over half a tile"): {"width": 2049},
        tr("Fewer rows than cores"): {"rows": 3, "cores": 8},
        tr("A row that does not fit"): {"rows": 4, "width": 50_257, "tile": 8192},
    }
    return Explorer(view, controls, presets)


def row_numbers() -> Explorer:
    """Each row's peak, taken from the row through the scalar unit and through `brcb`."""

    def view(canvas: Canvas, rows: int, width: int) -> str:
        x, z = np.empty((2, rows, width), np.float32)
        runs = {
            name: emulate(below_peak, x, z, rows, width, by_scalar, cores=1, values=False)
            for name, by_scalar in (("get_value", 1), ("brcb", 0))
        }
        slow, quick = runs.values()
        window_us = (slow.traces[0].start_ns / 1000, max(slow.duration_us, quick.duration_us))
        draw_runs(runs, canvas, 0, window_us, memory=False, advice=False)
        slow_us, quick_us = (
            (work[-1].end_ns - work[0].start_ns) / 1000
            for work in (it.traces[0].by_pipe[Pipe.V] for it in runs.values())
        )
        return tr(
            "From the first vector call to the last: {slow:.2f} µs through get_value, and {quick:.2f} µs through "
            "brcb (modelled).",
            slow=slow_us,
            quick=quick_us,
        )

    controls = {"rows": slider(tr("rows"), 8, 1, 64, up_to=255), "width": slider(tr("width"), 40, 1, 64)}
    presets: Presets = {tr("8 rows"): {}, tr("One row"): {"rows": 1}, tr("A full tile"): {"rows": 255}}
    return Explorer(view, controls, presets)
