"""The explorer of a plan, which lesson 03 uses too."""

from vtcourse.explorer import Explorer, dtype_choice, slider
from vtlib.messages import tr
from vtlib.tiling.vector import SAMPLE_LENGTHS, tile_vector
from vtlib.views.canvas import Canvas
from vtlib.views.figures.plan import STAGES, draw_plan


def scenarios(length: int = SAMPLE_LENGTHS[3]) -> Explorer:
    """The stages of a plan, each core's tiles and the struct."""

    def view(canvas: Canvas, length: int, cores: int, tile: int, dtype: str, stage: int) -> str:
        plan = tile_vector(length, cores, tile, dtype)
        words = draw_plan(plan, canvas, stage)
        if stage < len(plan.steps):
            return words
        fields = ", ".join(f"{name} = {value}" for name, value in plan.fields.items())
        return f"{words}\n{plan.struct}: {fields}"

    controls = {
        "length": slider(tr("length"), length, 16, 320_000, 16, up_to=2**32 - 1),
        "cores": slider(tr("cores"), 8, 1, 48, up_to=65_535),
        "tile": slider(tr("main tile"), 3200, 16, 16_384, 16, up_to=2**20),
        "dtype": dtype_choice(),
        "stage": slider(tr("up to stage"), len(STAGES), 1, len(STAGES)),
    }
    lengths = {tr("Scenario {number}", number=number): length for number, length in enumerate(SAMPLE_LENGTHS)}
    lengths |= {tr("No main tile"): 128, tr("One block"): 16, tr("Promoted tail"): 25_488}
    return Explorer(view, controls, {name: {"length": length} for name, length in lengths.items()})
