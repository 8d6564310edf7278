"""The explorer of a faulty kernel."""

from dataclasses import replace

import numpy as np

from vtcourse.explorer import CannotDraw, Explorer, Presets, choice, slider, steps
from vtcourse.lesson_13.figures import draw_copies, draw_output, outcome
from vtcourse.lesson_13.kernels import practice
from vtlib.asc.kernel import Kernel, emulate
from vtlib.emulator.meter import InstructionLimitError
from vtlib.emulator.run import Run
from vtlib.messages import N_, sentences, tr
from vtlib.tracebacks import learners_frames
from vtlib.views.canvas import Canvas
from vtlib.views.figures.run import draw_run

_CLUES = {
    N_("the output"): N_("The output"),
    N_("the copies"): N_("The copies"),
    N_("the timeline"): N_("The timeline"),
    N_("the findings"): N_("The findings"),
}
_DATA = (N_("random"), N_("all ones"))
_MOST_INSTRUCTIONS = 200_000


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

    def view(canvas: Canvas, clue: str, length: int, data: str, order: int, cores: int = 1) -> str:
        x, y = np.random.default_rng(0).uniform(-8, 8, (2, length)).astype(np.float32)
        if data == "all ones":
            x[:] = y[:] = 1
        z = np.full_like(x, np.nan)
        run = _run(kernel, (x, y, z, length, tile), cores)
        if clue == "the output":
            title = tr("z, for {data} data; pipes in the order written", data=tr(data))
            if order:
                title = tr("z, for {data} data; pipes in shuffle {order}", data=tr(data), order=order)
            return draw_output(canvas, run, run.replay(order)[2] if order else z, x + y, title)
        notes = []
        if order or data != "random":
            notes.append(tr("The data and the order of pipes show only in the output."))
        if clue == "the findings":
            draw_run(run, canvas, advice=False, memory=True)
            mistakes = [f"{it.kind}: {it.message}" for it in run.findings if it.severity != "advice"]
            return "\n".join(
                [*(mistakes[:3] or [tr("The emulator finds no error, and has no warning.")]), *notes]
            )
        if outcome(run) and not run.halted:
            notes.insert(0, tr("The emulator carries on where a chip would abort."))
        if clue == "the copies":
            return sentences([draw_copies(canvas, run, length, z.itemsize), *notes])
        return sentences(
            [draw_run(replace(run, checked=()), canvas, core=range(cores), advice=False), *notes]
        )

    shuffles = {tr("as written"): 0} | {tr("shuffle {n}", n=n): n for n in range(1, 6)}
    controls = {
        "clue": steps(tr("look at"), "the output", {tr(it): it for it in _CLUES}),
        "length": slider(
            tr("length"), length, min(step, length), 2 * length, step, up_to=max(10**7, 2 * length)
        ),
        "data": choice(tr("data"), data, {tr(it): it for it in _DATA}),
        "order": steps(tr("order of pipes"), 0, shuffles, limits=(0, 10**9)),
    }
    if cores > 1:
        controls["cores"] = slider(tr("cores"), cores, 1, max(cores, 4), up_to=max(cores, 48))
    presets: Presets = {tr(button): {"clue": clue} for clue, button in _CLUES.items()}
    return Explorer(view, controls, presets)


def _run(kernel: Kernel, arguments: tuple[object, ...], cores: int) -> Run:
    """Whatever goes wrong here is the kernel's doing, and not a slider's."""
    try:
        return emulate(kernel, *arguments, cores=cores, instruction_limit=_MOST_INSTRUCTIONS)
    except InstructionLimitError:
        raise CannotDraw(
            tr(
                "The kernel was stopped after {n:,} instructions, which is as many as this explorer runs. "
                "Try a shorter length. If that is stopped too, look for a loop that never ends.",
                n=_MOST_INSTRUCTIONS,
            )
        ) from None
    except Exception as error:
        fault = f"{type(error).__name__}: {error}"
        for it in learners_frames(error)[-1:]:
            words = tr(
                "The kernel fails at line {line}, {code}\n{fault}", line=it.lineno, code=it.line, fault=fault
            )
            raise CannotDraw(words) from error
        raise CannotDraw(tr("The kernel cannot be run. {fault}", fault=fault)) from error
