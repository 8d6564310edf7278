"""The explorer of all four scenarios."""

from vtcourse.explorer import Explorer, slider
from vtcourse.lesson_03.figures import draw_scenario_map
from vtlib.messages import tr
from vtlib.tiling.vector import SAMPLE_LENGTHS, tile_vector
from vtlib.views.canvas import Canvas
from vtlib.views.figures.plan import describe


def scenario_map() -> Explorer:
    """Scenario against length."""

    def view(canvas: Canvas, length: int, cores: int, tile: int) -> str:
        plan = tile_vector(length, cores, tile)
        return f"{describe(plan)}\n{draw_scenario_map(canvas, plan)}"

    controls = {
        "length": slider(tr("length"), 768, 16, 262_144, 16, up_to=2**31),
        "cores": slider(tr("cores"), 4, 1, 48, up_to=65_535),
        "tile": slider(tr("main tile"), 128, 16, 4096, 16, up_to=2**20),
    }
    presets = {
        tr("A small map"): {},
        tr("Promoted tail"): {"length": 976},
        tr("One core"): {"cores": 1},
        tr("The sample"): {"length": SAMPLE_LENGTHS[3], "cores": 8, "tile": 3200},
    }
    return Explorer(view, controls, presets)
