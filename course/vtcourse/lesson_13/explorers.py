"""The explorer of a faulty kernel."""

from dataclasses import replace

import numpy as np

from vtcourse.explorer import Explorer, choice, slider, steps
from vtcourse.lesson_13.figures import draw_copies, draw_output, outcome
from vtcourse.lesson_13.kernels import practice
from vtlib.asc.kernel import Kernel, emulate
from vtlib.emulator.launch import InstructionLimitError
from vtlib.views.canvas import Canvas
from vtlib.views.figures.run import draw_run

_CLUES = ("the output", "the copies", "the timeline", "the findings")


def evidence(
    kernel: Kernel = practice,
    length: int = 896,
    tile: int = 256,
    cores: int = 1,
    data: str = "random",
    step: int = 8,
) -> Explorer:
    """Clues, from the faintest to the plainest, about a `kernel(x, y, z, length, tile)` that adds floats.

    `data` is `"random"` or `"all ones"`. The length moves by `step`. With several `cores`, their number gets
    a slider too.
    """
    kinds = ("random", "all ones")
    if data not in kinds:
        raise ValueError(f"data must be 'random' or 'all ones', not {data!r}")

    def view(canvas: Canvas, clue: str, length: int, data: str, order: int, cores: int = 1) -> str:
        x, y = np.random.default_rng(0).uniform(-8, 8, (2, length)).astype(np.float32)
        if data == "all ones":
            x[:] = y[:] = 1
        z = np.full_like(x, np.nan)
        try:
            run = emulate(kernel, x, y, z, length, tile, cores=cores, instruction_limit=200_000)
        except InstructionLimitError:
            raise ValueError("the kernel does not finish: look for a loop that never ends") from None
        if clue == "the output":
            how = f"pipes in shuffle {order}" if order else "pipes in the order written"
            return draw_output(
                canvas, run, run.replay(order)[2] if order else z, x + y, f"z, for {data} data; {how}"
            )
        note = " The emulator carries on where a chip would abort." * bool(outcome(run) and not run.halted)
        if clue == "the copies":
            return draw_copies(canvas, run, length, z.itemsize) + note
        if clue == "the timeline":
            return draw_run(replace(run, findings=()), canvas, core=range(cores)) + note
        mistakes = [repr(it) for it in run.findings if it.severity != "advice"]
        draw_run(run, canvas, advice=False)
        return "\n\n".join(mistakes[:3]) or "The emulator finds no error, and has no warning."

    controls = {
        "clue": steps("look at", _CLUES[0], _CLUES),
        "length": slider("length", length, step, 2 * length, step),
        "data": choice("data", data, kinds),
        "order": steps("order of pipes", 0, {"as written": 0} | {f"shuffle {n}": n for n in range(1, 6)}),
    }
    if cores > 1:
        controls["cores"] = slider("cores", cores, 1, max(cores, 4))
    return Explorer(view, controls, {clue.capitalize(): {"clue": clue} for clue in _CLUES})
