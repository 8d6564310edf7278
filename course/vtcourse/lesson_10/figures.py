"""A matrix cut into fractals, and the order in which they lie in memory."""

import numpy as np

from vtlib.hardware import FRACTAL_BYTES, DType, align_up
from vtlib.hardware.cube import FRACTAL_ROWS
from vtlib.messages import tr, trn
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.panel import Axis

LAYOUTS = ("NZ", "ZZ", "ZN")


def draw_fractals(
    canvas: Canvas, rows: int, columns: int, dtype: DType, layout: str, row: int, column: int
) -> str:
    """The fractals numbered in memory order, and where the element at `row`, `column` goes."""
    if row >= rows or column >= columns:
        raise ValueError(
            tr(
                "a matrix of {rows} x {columns} has no element ({row}, {column})",
                rows=rows,
                columns=columns,
                row=row,
                column=column,
            )
        )
    tall, wide = (dtype.block_length, FRACTAL_ROWS) if layout == "ZN" else (FRACTAL_ROWS, dtype.block_length)
    height, width = align_up(rows, tall), align_up(columns, wide)
    down, across = height // tall, width // wide
    count = down * across
    i, j = np.divmod(np.arange(count), down)[::-1] if layout == "NZ" else np.divmod(np.arange(count), across)
    mine = int(np.flatnonzero((i == row // tall) & (j == column // wide))[0])
    inner = column % wide * tall + row % tall if layout == "ZN" else row % tall * wide + column % wide
    place = mine * tall * wide + inner
    colours = [style.tint(style.SERIES[line % 4], 0.45) for line in (j if layout == "NZ" else i)]

    canvas.start(420)
    x, y = Axis(0, 96, tr("column"), range(0, 97, 16)), Axis(64, 0, tr("row"), range(0, 65, 16))
    panel = canvas.panel(40, 260, x, y, right=72 + 330, title=tr("The matrix, in fractals"))
    panel.bars(j * wide, i * tall, wide, tall, colours, edge=style.PAPER)
    padding = ([columns, 0], [0, rows], [width - columns, columns], [height, height - rows])
    for box in zip(*padding, strict=True):
        if box[2] and box[3]:
            panel.bars(*box, style.MUTED, hatch=True)
    for number in range(count):
        panel.text((j[number] + 0.5) * wide, (i[number] + 0.5) * tall, str(number), size=11)
    panel.dots(column + 0.5, row + 0.5, style.INK)

    x = Axis(-0.5, wide - 0.5, tr("column in the fractal"), (0, wide - 1))
    y = Axis(tall - 0.5, -0.5, tr("row in the fractal"), (0, tall - 1))
    inside = canvas.panel(40, 260, x, y, left=540, right=800, title=tr("Inside fractal {n}", n=mine))
    inside.bars(-0.5, -0.5, wide, tall, colours[mine])
    major, minor = np.divmod(np.arange(inner + 1), dtype.block_length)
    inside.line(*((major, minor) if layout == "ZN" else (minor, major)), style.MUTED, width_px=1)
    inside.dots(column % wide, row % tall, style.INK)

    x, y = Axis(0, count * tall * wide, tr("place in memory (elements)")), Axis(0, 1, ticks=())
    memory = canvas.panel(336, 370, x, y, right=800, title=tr("In memory, as {layout}", layout=layout))
    memory.bars(np.arange(count) * tall * wide, 0, tall * wide, 1, colours, edge=style.PAPER)
    for number in range(count):
        memory.text((number + 0.5) * tall * wide, 0.68, str(number), within=tall * wide, size=11)
    memory.dots(place + 0.5, 0.22, style.INK)
    keys = {tr("your element"): f"{style.INK} dot", tr("the way to it"): f"{style.MUTED} line"}
    canvas.legend(318, keys | {tr("padding"): f"{style.MUTED} hatch"})
    return tr(
        "{shape} {dtype} is padded to {padded}: {fractals} and {size} B, of which {waste:.0%} is padding. "
        "Element {element} is number {inner} of fractal {fractal}, so its place is {place}.",
        shape=f"{rows} x {columns}",
        dtype=dtype,
        padded=f"{height} x {width}",
        fractals=trn("{n} fractal", "{n} fractals", count),
        size=count * FRACTAL_BYTES,
        waste=1 - rows * columns / (height * width),
        element=(row, column),
        inner=inner,
        fractal=mine,
        place=place,
    )
