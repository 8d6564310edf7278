"""Explorers of the matmul's pipes and its tuning."""

from itertools import accumulate
from operator import or_
from typing import Any

import numpy as np

from vtcourse.cube_tables import published_tilings
from vtcourse.explorer import Explorer, Presets, chip_choice, slider, steps
from vtcourse.figures.cube import STEPS, base_sliders
from vtcourse.lesson_12.figures import draw_roofline, draw_times
from vtlib import hardware
from vtlib.hardware import ceil_div
from vtlib.kernels.matmul import run_matmul
from vtlib.messages import N_, tr
from vtlib.tiling.cube import CubeTiling
from vtlib.views.canvas import Canvas
from vtlib.views.figures.cube import verdict
from vtlib.views.figures.run import draw_run


def matmul_pipes() -> Explorer:
    """The reference kernel's four pipes, on a matmul that is small enough to run at each move."""
    m, n, k = 128, 384, 512
    a, b = np.empty((m, k), np.float16), np.empty((n, k), np.float16)

    def view(canvas: Canvas, cores: int, step: int, **choices: Any) -> str:
        choices |= {"cores": cores, "single_core_n": 128, "step_ka": step, "step_kb": step}
        tiling = CubeTiling(m, n, k, 128, 128, b_transposed=True, **choices)
        _, run = run_matmul(a, b, tiling, values=False)
        # The axis stays put unless it must grow, so that a faster kernel looks shorter.
        window_us = (tiling.chip.launch_ns(1) / 1000, max(run.duration_us, 18))
        title = tr("Core 0 of {cores}. In use: {use}", cores=cores, use=tiling.use)
        return tr(
            "C is three tiles of 128 x 128, and K is {k}. The kernel takes {us:.1f} µs; the formula says "
            "{formula_us:.1f}. In use: {use}. {timeline}",
            k=k,
            us=run.duration_us,
            formula_us=tiling.duration_us,
            use=tiling.use,
            timeline=draw_run(run, canvas, 0, window_us, advice=False, title=title),
        )

    controls = {
        "l1_buffers": slider(tr("L1 buffers"), 1, 1, 2),
        "l0_buffers": slider(tr("L0A/B buffers"), 1, 1, 2),
        "l0c_buffers": slider(tr("L0C buffers"), 1, 1, 2),
        "step": steps("step_ka, step_kb", 1, (1, 2, 4, 8)),
        "base_k": steps("base_k", 64, (32, 64, 128, 256), limits=(16, 512)),
        "cores": slider(tr("cores"), 1, 1, 3),
    }
    changes = {
        tr("One of everything"): {},
        tr("+ two in L1"): {"l1_buffers": 2},
        tr("+ longer copies"): {"step": 2},
        tr("+ two in L0A/B"): {"l0_buffers": 2},
        tr("+ two in L0C"): {"l0c_buffers": 2},
        tr("+ three cores"): {"cores": 3},
    }
    return Explorer(view, controls, dict(zip(changes, accumulate(changes.values(), or_), strict=True)))


def matmul_tuning() -> Explorer:
    """The vendor's 8192-cubed matmul: the roofline, the pipes, and the model beside what was measured."""
    side, published = 8192, published_tilings()
    measured_us = dict(published.values())

    def view(canvas: Canvas, chip: str, grid: tuple[int, int], **choices: Any) -> str:
        share_m, share_n = grid
        shares = ceil_div(side, share_m) * ceil_div(side, share_n)
        choices |= {"cores": min(shares, hardware.chip(chip).cube_cores), "single_core_m": share_m}
        tiling = CubeTiling(
            side,
            side,
            side,
            chip=chip,
            b_transposed=True,
            single_core_n=share_n,
            l0_buffers=2,
            **choices,
        )
        if tiling.violations:
            raise ValueError("; ".join(map(repr, tiling.violations)))
        measured = measured_us.get(tiling, 0)
        canvas.start(300)
        draw_roofline(tiling, canvas, 40, 250)
        draw_times(tiling, canvas, 40, 250, measured)
        if not measured:
            return "\n".join([verdict(tiling), tr("This tiling has no published measurement.")])
        words = N_("Measured on the chip: {us:,.1f} µs. The model is off by {error:+.1%}.")
        return "\n".join([verdict(tiling), tr(words, us=measured, error=tiling.duration_us / measured - 1)])

    grids = [(8192, 8192), (4096, 4096), (2048, 2048), (4096, 683), (2048, 1536), (4096, 512), (2048, 1024)]
    controls = base_sliders(64, 64, 64) | {
        "grid": steps(
            tr("a core's share"), grids[0], {f"{m} x {n}": (m, n) for m, n in [*grids, (256, 256)]}
        ),
        "step_ka": steps("step_ka", 1, STEPS),
        "step_kb": steps("step_kb", 1, STEPS),
        "l1_buffers": slider(tr("L1 buffers"), 1, 1, 2),
        "chip": chip_choice(),
    }
    presets: Presets = {}
    for name, (tiling, _) in published.items():
        settings = {field: getattr(tiling, field) for field in controls if field not in ("grid", "chip")}
        presets[tr("{chip}, case {case}", chip=tiling.chip.name, case=name[-1])] = settings | {
            "grid": (tiling.single_core_m, tiling.single_core_n),
            "chip": tiling.chip.name,
        }
    return Explorer(view, controls, presets)
