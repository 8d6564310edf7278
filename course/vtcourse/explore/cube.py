"""Explorers of the Cube: its memories, its fractals, the searches for a tile, and the matmul."""

from itertools import accumulate
from operator import or_
from typing import Any

import numpy as np

from vtcourse.explorer import Explorer, chip_choice, choice, dtype_choice, slider, steps
from vtcourse.figures.fractals import LAYOUTS, draw_fractals
from vtlib import hardware
from vtlib.hardware import as_dtype, ceil_div
from vtlib.kernels.matmul import run_matmul
from vtlib.tiling.cube import CubeTiling, greedy_cube, published_tilings, repaired_cube
from vtlib.views.canvas import Canvas
from vtlib.views.figures.cube import draw_busy, draw_roofline, draw_tiling, use_text, verdict
from vtlib.views.figures.cube_search import draw_search
from vtlib.views.figures.run import draw_run

_SIDES = (1, 8, 16, 32, 64, 100, 128, 256, 512, 999, 1024, 2048, 4096, 8192, 11008, 16384, 32768, 65536)
_STEPS = (1, 2, 4, 8, 16)

Presets = dict[str, dict[str, object]]


def _bases(base_m: int, base_n: int, base_k: int) -> dict[str, Any]:
    return {
        "base_m": slider("base_m", base_m, 16, 512, 16),
        "base_n": slider("base_n", base_n, 16, 512, 16),
        "base_k": slider("base_k", base_k, 16, 256, 16),
    }


def cube_memories() -> Explorer:
    """How full L1, L0A, L0B and L0C are, by tile, buffers, dtype and chip."""

    def view(canvas: Canvas, side: int, step: int, buffers: int, **choices: Any) -> str:
        choices |= {"step_ka": step, "step_kb": step, "l1_buffers": buffers, "l0_buffers": buffers}
        return draw_tiling(CubeTiling(side, side, side, **choices), canvas)

    controls = _bases(64, 64, 64) | {
        "step": steps("step_ka, step_kb", 1, _STEPS),
        "buffers": slider("L1, L0A/B buffers", 1, 1, 2),
        "side": steps("M = N = K", 1024, _SIDES),
        "dtype": dtype_choice(),
        "chip": chip_choice(),
    }
    vendor: dict[str, object] = {"base_m": 128, "base_n": 256, "buffers": 2, "step": 4}
    presets: Presets = {
        "A small tile": {},
        "The vendor's tile": vendor,
        "The same in float": vendor | {"dtype": "float32"},
        "256 x 256": vendor | {"base_m": 256},
        "256 x 256 on a 950PR": vendor | {"base_m": 256, "chip": "950PR"},
        "100 in tiles of 32": {"side": 100, "base_m": 32, "base_n": 32, "base_k": 32},
    }
    return Explorer(view, controls, presets)


def fractals() -> Explorer:
    """Where one element of a matrix goes in NZ, ZZ and ZN."""

    def view(canvas: Canvas, dtype: str, **settings: Any) -> str:
        return draw_fractals(canvas, dtype=as_dtype(dtype), **settings)

    controls = {
        "rows": slider("rows", 48, 1, 64),
        "columns": slider("columns", 64, 1, 96),
        "row": slider("element's row", 19, 0, 63),
        "column": slider("element's column", 21, 0, 95),
        "layout": choice("layout", "NZ", LAYOUTS),
        "dtype": dtype_choice(),
    }
    presets: Presets = {
        "NZ": {},
        "ZZ": {"layout": "ZZ"},
        "ZN": {"layout": "ZN"},
        "int8": {"dtype": "int8"},
        "16 x 40": {"rows": 16, "columns": 40, "row": 3},
    }
    return Explorer(view, controls, presets)


def cube_search(search: str = "greedy") -> Explorer:
    """The greedy search or its repair, round by round, against the best tiling."""

    def view(canvas: Canvas, m: int, n: int, k: int, step_k: int, search: str, chip: str, rounds: int) -> str:
        if search == "greedy":
            return draw_search(greedy_cube(m, n, k, step_k, chip=chip), canvas, rounds)
        return draw_search(repaired_cube(m, n, k, step_k=step_k, chip=chip), canvas, rounds)

    last = 10**6
    controls = {
        "rounds": steps("up to round", last, {str(number): number for number in range(12)} | {"last": last}),
        "m": steps("M", 8192, _SIDES),
        "n": steps("N", 8192, _SIDES),
        "k": steps("K", 8192, _SIDES),
        "step_k": slider("step_k", 32, 16, 512, 16),
        "search": choice("search", search, ("greedy", "repaired")),
        "chip": chip_choice(),
    }
    presets: Presets = {
        "Square": {},
        "Skinny": {"m": 16, "n": 4096, "k": 4096},
        "Ragged": {"m": 100, "n": 100, "k": 100},
        "Shallow": {"m": 256, "n": 256, "k": 8},
        "Deep steps": {"step_k": 128},
        "Deeper, on a 950PR": {"step_k": 256, "chip": "950PR"},
    }
    return Explorer(view, controls, presets)


def matmul_pipes() -> Explorer:
    """The reference kernel's four pipes, on a matmul that is small enough to run at each move."""
    m, n, k = 128, 384, 512
    a, b = np.empty((m, k), np.float16), np.empty((n, k), np.float16)

    def view(canvas: Canvas, cores: int, step: int, **choices: Any) -> str:
        choices |= {"cores": cores, "single_core_n": 128, "step_ka": step, "step_kb": step}
        tiling = CubeTiling(m, n, k, 128, 128, b_transposed=True, **choices)
        _, run = run_matmul(a, b, tiling, values=False)
        # The axis stays put unless it must grow, so that a faster kernel looks shorter.
        window_us = (tiling.chip.rates.launch_us.value, max(run.duration_us, 18))
        title = f"Core 0 of {cores}. In use: {use_text(tiling)}"
        timeline = draw_run(run, canvas, 0, window_us, advice=False, title=title)
        times = f"The kernel takes {run.duration_us:.1f} µs; the formula says {tiling.duration_us:.1f}."
        return f"C is three tiles of 128 x 128, and K is {k}. {times} {timeline}"

    controls = {
        "l1_buffers": slider("L1 buffers", 1, 1, 2),
        "l0_buffers": slider("L0A/B buffers", 1, 1, 2),
        "l0c_buffers": slider("L0C buffers", 1, 1, 2),
        "step": steps("step_ka, step_kb", 1, (1, 2, 4, 8)),
        "base_k": steps("base_k", 64, (32, 64, 128, 256)),
        "cores": slider("cores", 1, 1, 3),
    }
    changes = {
        "One of everything": {},
        "+ two in L1": {"l1_buffers": 2},
        "+ longer copies": {"step": 2},
        "+ two in L0A/B": {"l0_buffers": 2},
        "+ two in L0C": {"l0c_buffers": 2},
        "+ three cores": {"cores": 3},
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
        draw_busy(tiling, canvas, 40, 250, measured)
        if not measured:
            return f"{verdict(tiling)}\nThis tiling has no published measurement."
        error = tiling.duration_us / measured - 1
        return (
            f"{verdict(tiling)}\nMeasured on the chip: {measured:,.1f} µs. The model is off by {error:+.1%}."
        )

    grids = [(8192, 8192), (4096, 4096), (2048, 2048), (4096, 683), (2048, 1536), (4096, 512), (2048, 1024)]
    controls = _bases(64, 64, 64) | {
        "grid": steps("a core's share", grids[0], {f"{m} x {n}": (m, n) for m, n in [*grids, (256, 256)]}),
        "step_ka": steps("step_ka", 1, _STEPS),
        "step_kb": steps("step_kb", 1, _STEPS),
        "l1_buffers": slider("L1 buffers", 1, 1, 2),
        "chip": chip_choice(),
    }
    presets: Presets = {}
    for name, (tiling, _) in published.items():
        settings = {field: getattr(tiling, field) for field in controls if field not in ("grid", "chip")}
        presets[f"{tiling.chip.name}, case {name[-1]}"] = settings | {
            "grid": (tiling.single_core_m, tiling.single_core_n),
            "chip": tiling.chip.name,
        }
    return Explorer(view, controls, presets)
