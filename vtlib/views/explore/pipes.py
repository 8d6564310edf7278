"""Explorers of pipes, flags, double buffering and queues."""

from vtlib.tiling.pipeline import ideal_pipeline
from vtlib.views.canvas import Canvas
from vtlib.views.explorer import Explorer, slider
from vtlib.views.figures.pipeline import draw_pipeline

__all__ = ["pipeline"]


def pipeline() -> Explorer:
    """The pipeline on paper, by stage costs, tiles and buffers."""

    def view(canvas: Canvas, tiles: int, buffers: int, load: int, compute: int, store: int) -> str:
        return draw_pipeline(ideal_pipeline(tiles, load, compute, store, buffers), canvas)

    controls = {
        "load": slider("cost of a load", 1, 1, 12),
        "tiles": slider("tiles", 4, 1, 64),
        "compute": slider("cost of a compute", 1, 1, 12),
        "buffers": slider("buffers each", 2, 1, 4),
        "store": slider("cost of a store", 1, 1, 12),
    }
    presets = {
        "Equal stages": {},
        "One buffer": {"buffers": 1},
        "Many tiles": {"tiles": 32},
        "One tile": {"tiles": 1},
        "A slow load": {"tiles": 8, "load": 10},
    }
    return Explorer(view, controls, presets)
