"""What one vector call touches."""

import numpy as np

from vtlib.emulator.vector.lanes import Lanes, Steps, lay_out
from vtlib.hardware import DEFAULT_CHIP, REPEAT_BYTES, DType, ceil_div, chip
from vtlib.messages import tr
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.panel import Axis

_LEAST_LINES = 8


def draw_lanes(canvas: Canvas, dtype: DType, mask: int, repeats: int, steps: Steps) -> str:
    """UB from the tensor's start, folded at 256 B, with each repeat in a colour of its own."""
    size, block, width = dtype.size_bytes, dtype.block_length, REPEAT_BYTES // dtype.size_bytes
    if mask > width:
        raise ValueError(
            tr("a repeat has {n} lanes of {dtype}, so the mask cannot be more", n=width, dtype=dtype)
        )
    touched = lay_out(Lanes(width, repeats, (1 << mask) - 1), size, steps).offsets.ravel() // size
    places, times = np.unique(touched, return_counts=True)
    reach_bytes, ub_bytes = (int(places[-1]) + 1) * size, chip(DEFAULT_CHIP).ub_bytes
    if reach_bytes > ub_bytes:
        raise ValueError(
            tr(
                "the call would reach {n:,} B from the tensor's start, and UB has {ub:,}",
                n=reach_bytes,
                ub=ub_bytes,
            )
        )
    lines = max(_LEAST_LINES, ceil_div(int(places[-1]) + 1, width))

    canvas.start(352)
    starts = {line + 0.5: str(line * width) for line in range(0, lines, ceil_div(lines, 12))}
    x = Axis(0, width, tr("elements along a line of 256 B"), range(0, width + 1, block))
    panel = canvas.panel(
        40, 280, x, Axis(lines, 0, tr("first element"), starts), title=tr("The tensor in UB")
    )

    def cells(elements: np.ndarray, colour: str | list[str], hatch: bool = False) -> None:
        panel.bars(elements % width + 0.08, elements // width + 0.1, 0.84, 0.8, colour, hatch=hatch)

    colours = [style.SERIES[repeat % len(style.SERIES)] for repeat in range(repeats)]
    panel.bars(0, np.arange(lines) + 0.1, width, 0.8, style.FAINT)
    cells(touched, [colour for colour in colours for _ in range(mask)])
    cells(places[times > 1], style.INK, hatch=True)
    edges = np.arange(0, width + 1, block)
    panel.verticals(edges, style.MUTED, (0, lines))
    if times.max() > 1:
        canvas.legend(22, {tr("touched again"): f"{style.INK} hatch"})
    cycle = len(style.SERIES)  # then the colours come round again
    keys = {
        f"{n}, {n + cycle}…" if n + cycle < repeats else str(n): colours[n]
        for n in range(min(repeats, cycle))
    }
    canvas.text(16, 336, tr("repeat"), colour=style.MUTED)
    canvas.legend(336, keys, 72)
    return tr(
        "Lanes at work: {lanes}, of {offered} in these repeats. Elements touched: {n}, and the last is {last}.",
        lanes=touched.size,
        offered=repeats * width,
        n=places.size,
        last=places[-1],
    )
