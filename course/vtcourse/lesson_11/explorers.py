"""The explorer of the searches for a tile."""

from vtcourse.explorer import Explorer, Presets, chip_choice, choice, slider, steps
from vtcourse.figures.cube import side_slider
from vtlib.messages import N_, tr
from vtlib.tiling.cube import greedy_cube, repaired_cube
from vtlib.views.canvas import Canvas
from vtlib.views.figures.cube_search import draw_search

_LAST = 10**6


def cube_search(m: int | str = 8192, n: int = 8192, k: int = 8192, search: str = "greedy") -> Explorer:
    """The greedy search or its repair, round by round, against the best tiling."""
    if m in ("greedy", "repaired"):  # the search may come first, with no shape
        m, search = 8192, str(m)

    def view(canvas: Canvas, m: int, n: int, k: int, step_k: int, search: str, chip: str, rounds: int) -> str:
        if search == "greedy":
            found = greedy_cube(m, n, k, step_k, chip=chip)
        else:
            found = repaired_cube(m, n, k, step_k=step_k, chip=chip)
        words = draw_search(found, canvas, rounds)
        if found.growing and found.growing.base_k != step_k:
            note = N_(
                "It took {taken} for a step_k of {step_k}: whole fractals, and no more than K and L0 have."
            )
            return "\n".join([words, tr(note, taken=found.growing.base_k, step_k=step_k)])
        return words

    rounds = {str(number): number for number in range(20)} | {tr("last"): _LAST}
    controls = {
        "rounds": steps(tr("up to round"), _LAST, rounds, limits=(0, _LAST)),
        "m": side_slider("M", m),
        "n": side_slider("N", n),
        "k": side_slider("K", k),
        "step_k": slider("step_k", 32, 16, 512, 16, up_to=8192),
        "search": choice(tr("search"), search, {tr("greedy"): "greedy", tr("repaired"): "repaired"}),
        "chip": chip_choice(),
    }
    square = {"m": 8192, "n": 8192, "k": 8192}
    presets: Presets = {
        tr("Square"): {**square},
        tr("Skinny"): {"m": 16, "n": 4096, "k": 4096},
        tr("Ragged"): {"m": 100, "n": 100, "k": 100},
        tr("Shallow"): {"m": 256, "n": 256, "k": 8},
        tr("Deep steps"): {**square, "step_k": 128},
        tr("Deeper, on a 950PR"): {**square, "step_k": 256, "chip": "950PR"},
    }
    return Explorer(view, controls, presets)
