"""GM, one core and its pipes, with the numbers that they hold part of the way through an Add."""

import numpy as np

from vtcourse.figures.contents import contents_after
from vtlib.emulator.run import Run
from vtlib.emulator.trace import Array
from vtlib.hardware import Pipe
from vtlib.hardware.pipes import MTE2, MTE3, V
from vtlib.messages import N_, tr
from vtlib.views import style
from vtlib.views.canvas import Canvas

_CELL_PX, _ROW_PX = 23, 24
_CORNERS = {  # of each tensor's first cell
    "x": (62, 44),
    "y": (62, 72),
    "z": (62, 100),
    "x_local": (122, 258),
    "y_local": (122, 290),
    "z_local": (550, 274),
}
_COLOURS = {"x": MTE2, "y": MTE2, "z": MTE3, "x_local": MTE2, "y_local": MTE2, "z_local": V}


def draw_machine(canvas: Canvas, run: Run, steps: int) -> str:
    """After `steps` working instructions of `add_with_flags`, on 32 elements in tiles of 8."""
    trace = run.traces[0]
    work = [it for it in trace.program if it.op.apply]
    contents, last = contents_after(run, work[:steps]), work[steps - 1] if steps else None
    canvas.start(348)
    sheet = canvas.sheet
    sheet.bars(16, [12, 204], 808, [124, 132], style.tint(style.FAINT, 0.5), edge=style.RULE)
    sheet.bars([56, 484], 234, 262, 90, style.PAPER, edge=style.RULE)
    canvas.text(28, 27, tr("Global memory (GM): large, and shared by all cores"), bold=True)
    canvas.text(406, 219, tr("One core"), bold=True, align="center")
    for x, words in ((62, tr("in its Unified Buffer (UB)")), (490, tr("also in UB"))):
        canvas.text(x, 246, words, size=11, colour=style.MUTED)

    for home in (*run.gm.declarations.values(), *trace.declarations):
        assert home.dtype
        _draw_cells(canvas, home.name, contents[home.memory][home.start : home.stop].view(home.dtype.numpy))
    _draw_pipes(canvas, last.pipe if last else None)
    if last is None:
        return tr("Before the kernel starts, x and y lie in GM, and the core's UB holds nothing of use.")
    for access in last.reads + last.writes:
        home, size = access.buffer.declaration, access.dtype.size_bytes
        left, top = _CORNERS[home.name]
        box = (
            left + (access.start - home.start) // size * _CELL_PX,
            top,
            access.shape[0] * _CELL_PX,
            _ROW_PX,
        )
        sheet.bars(*box, "none", edge=style.PIPES[last.pipe], edge_px=3)
    tile, name = dict(trace.numbered())[last], last.reads[0].buffer.name.removesuffix("_gm")
    if last.pipe is V:
        words = N_("The vector unit adds the whole of tile {tile} with one instruction.")
    elif last.pipe is MTE2 and tile:
        words = N_("MTE2 loads tile {tile} of {name} from GM into UB, on top of the tile before.")
    elif last.pipe is MTE2:
        words = N_("MTE2 loads tile {tile} of {name} from GM into UB.")
    elif last is work[-1]:
        words = N_("MTE3 stores tile {tile} of z from UB into GM. Done: z = x + y.")
    else:
        words = N_("MTE3 stores tile {tile} of z from UB into GM.")
    return tr(
        "Step {step} of {steps}. {what}", step=steps, steps=len(work), what=tr(words, tile=tile, name=name)
    )


def _draw_cells(canvas: Canvas, name: str, values: Array) -> None:
    """NaN is what nothing has written yet."""
    (left, top), colour = _CORNERS[name], style.PIPES[_COLOURS[name]]
    canvas.text(left - 8, top + _ROW_PX / 2, name, align="right", bold=len(name) == 1)
    lefts = left + _CELL_PX * np.arange(len(values))
    shades = [style.tint(colour, 0.3), style.tint(colour, 0.14)]
    fills = [style.FAINT if np.isnan(it) else shades[index // 8 % 2] for index, it in enumerate(values)]
    canvas.sheet.bars(lefts, top, _CELL_PX, _ROW_PX, fills, edge=style.PAPER)
    for x, value in zip(lefts, values, strict=True):
        if not np.isnan(value):
            canvas.text(x + _CELL_PX / 2, top + _ROW_PX / 2, f"{value:.0f}", align="center", size=11)


def _draw_pipes(canvas: Canvas, active: Pipe | None) -> None:
    sheet = canvas.sheet
    for pipe, words, (x, y), strokes in (
        (MTE2, tr("load"), (246, 170), [((246, 136), (246, 234))]),
        (V, tr("add"), (401, 286), [((318, 286), (367, 286)), ((435, 286), (484, 286))]),
        (MTE3, tr("store"), (674, 170), [((674, 234), (674, 136))]),
    ):
        colour = style.PIPES[pipe] if pipe is active else style.RULE
        fill = colour if pipe is active else style.PAPER
        sheet.arrows(strokes, colour)
        x += 0 if pipe is V else 46
        sheet.bars(x - 34, y - 20, 68, 40, fill, edge=style.PIPES[pipe], edge_px=1.5)
        canvas.text(x, y, f"{pipe}\n{words}", align="center", bold=pipe is active, colour=style.ink_on(fill))
