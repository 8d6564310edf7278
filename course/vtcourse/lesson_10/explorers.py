"""Explorers of the Cube's memories and its fractals."""

from typing import Any

from vtcourse.explorer import Explorer, Presets, chip_choice, choice, dtype_choice, slider, steps
from vtcourse.figures.cube import STEPS, base_sliders, side_slider
from vtcourse.lesson_10.figures import LAYOUTS, draw_fractals
from vtlib.hardware import as_dtype
from vtlib.messages import tr
from vtlib.tiling.cube import CubeTiling
from vtlib.views.canvas import Canvas
from vtlib.views.figures.cube import draw_tiling


def cube_memories() -> Explorer:
    """How full L1, L0A, L0B and L0C are, by tile, buffers, dtype and chip."""

    def view(canvas: Canvas, side: int, step: int, buffers: int, **choices: Any) -> str:
        choices |= {"step_ka": step, "step_kb": step, "l1_buffers": buffers, "l0_buffers": buffers}
        return draw_tiling(CubeTiling(side, side, side, **choices), canvas)

    controls = base_sliders(64, 64, 64) | {
        "step": steps("step_ka, step_kb", 1, STEPS),
        "buffers": slider(tr("L1, L0A/B buffers"), 1, 1, 2),
        "side": side_slider("M = N = K", 1024),
        "dtype": dtype_choice(),
        "chip": chip_choice(),
    }
    vendor: dict[str, object] = {"base_m": 128, "base_n": 256, "buffers": 2, "step": 4}
    presets: Presets = {
        tr("A small tile"): {},
        tr("The vendor's tile"): vendor,
        tr("The same in float"): vendor | {"dtype": "float32"},
        "256 x 256": vendor | {"base_m": 256},
        tr("256 x 256 on a 950PR"): vendor | {"base_m": 256, "chip": "950PR"},
        tr("100 in tiles of 32"): {"side": 100, "base_m": 32, "base_n": 32, "base_k": 32},
    }
    return Explorer(view, controls, presets)


def fractals() -> Explorer:
    """Where one element of a matrix goes in NZ, ZZ and ZN."""

    def view(canvas: Canvas, dtype: str, **settings: Any) -> str:
        return draw_fractals(canvas, dtype=as_dtype(dtype), **settings)

    controls = {
        "rows": slider(tr("rows"), 48, 1, 64),
        "columns": slider(tr("columns"), 64, 1, 96),
        "row": slider(tr("element's row"), 19, 0, 63),
        "column": slider(tr("element's column"), 21, 0, 95),
        "layout": choice(tr("layout"), "NZ", LAYOUTS),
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
