"""The explorer of all four scenarios."""

from vtcourse.explorer import Explorer, slider
from vtcourse.lesson_03.figures import draw_scenario_map
from vtlib.tiling.vector import SAMPLE_LENGTHS, tile_vector
from vtlib.views.canvas import Canvas
from vtlib.views.figures.plan import describe


def scenario_map() -> Explorer:
    """Scenario against length."""

    def view(canvas: Canvas, length: int, cores: int, tile: int) -> str:
        plan = tile_vector(length, cores, tile)
        return f"{describe(plan)}\n{draw_scenario_map(canvas, plan)}"

    controls = {
        "length": slider("length", 768, 16, 262_144, 16),
        "cores": slider("cores", 4, 1, 48),
        "tile": slider("main tile", 128, 16, 4096, 16),
    }
    presets = {
        "A small map": {},
        "Promoted tail": {"length": 976},
        "One core": {"cores": 1},
        "The sample": {"length": SAMPLE_LENGTHS[3], "cores": 8, "tile": 3200},
    }
    return Explorer(view, controls, presets)
