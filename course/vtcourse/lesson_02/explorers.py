"""The explorer of a plan, which lesson 03 uses too."""

from vtcourse.explorer import Explorer, dtype_choice, slider
from vtlib.tiling.vector import SAMPLE_LENGTHS, tile_vector
from vtlib.views.canvas import Canvas
from vtlib.views.figures.plan import STAGES, draw_plan


def scenarios(length: int = SAMPLE_LENGTHS[3]) -> Explorer:
    """The stages of a plan, each core's tiles and the struct."""

    def view(canvas: Canvas, length: int, cores: int, tile: int, dtype: str, stage: int) -> str:
        plan = tile_vector(length, cores, tile, dtype)
        fields = ", ".join(f"{name} = {value}" for name, value in plan.fields.items())
        return f"{draw_plan(plan, canvas, stage)}\n{plan.struct}: {fields}"

    length = tile_vector(length).aligned_length  # a browser snaps a slider to its step
    controls = {
        "length": slider("length", length, 16, max(length, 320_000), 16),
        "cores": slider("cores", 8, 1, 48),
        "tile": slider("main tile", 3200, 16, 16_384, 16),
        "dtype": dtype_choice(),
        "stage": slider("up to stage", len(STAGES), 1, len(STAGES)),
    }
    lengths = {f"Scenario {number}": length for number, length in enumerate(SAMPLE_LENGTHS)}
    lengths |= {"No main tile": 128, "One block": 16, "Promoted tail": 25_488}
    return Explorer(view, controls, {name: {"length": length} for name, length in lengths.items()})
