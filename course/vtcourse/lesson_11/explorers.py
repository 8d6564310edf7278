"""The explorer of the searches for a tile."""

from vtcourse.explorer import Explorer, Presets, chip_choice, choice, slider, steps
from vtcourse.figures.cube import SIDES
from vtlib.tiling.cube import greedy_cube, repaired_cube
from vtlib.views.canvas import Canvas
from vtlib.views.figures.cube_search import draw_search


def cube_search(search: str = "greedy") -> Explorer:
    """The greedy search or its repair, round by round, against the best tiling."""

    def view(canvas: Canvas, m: int, n: int, k: int, step_k: int, search: str, chip: str, rounds: int) -> str:
        if search == "greedy":
            return draw_search(greedy_cube(m, n, k, step_k, chip=chip), canvas, rounds)
        return draw_search(repaired_cube(m, n, k, step_k=step_k, chip=chip), canvas, rounds)

    last = 10**6
    controls = {
        "rounds": steps("up to round", last, {str(number): number for number in range(12)} | {"last": last}),
        "m": steps("M", 8192, SIDES),
        "n": steps("N", 8192, SIDES),
        "k": steps("K", 8192, SIDES),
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
