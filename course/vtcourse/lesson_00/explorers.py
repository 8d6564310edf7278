"""The machine, an instruction at a time."""

import numpy as np

from vtcourse.explorer import Explorer, slider
from vtcourse.kernels.switches import add_with_flags
from vtcourse.lesson_00.figures import draw_machine
from vtlib.asc.kernel import emulate
from vtlib.messages import tr
from vtlib.views.canvas import Canvas


def machine() -> Explorer:
    """One Add, an instruction at a time, with the numbers in GM and UB."""
    x, y = np.random.default_rng(1).integers(1, 10, (2, 32)).astype(np.float32)
    run = emulate(add_with_flags, 10 * x, y, np.full_like(x, np.nan), 4, 8, 1, 1, 1, 1, cores=1)

    def view(canvas: Canvas, step: int) -> str:
        return draw_machine(canvas, run, step)

    moments = {tr("Start"): 0, tr("Load x"): 1, tr("Load y"): 2, tr("Add"): 3, tr("Store"): 4}
    moments |= {tr("Next tile"): 5, tr("End"): 16}
    return Explorer(
        view, {"step": slider(tr("step"), 1, 0, 16)}, {name: {"step": n} for name, n in moments.items()}
    )
