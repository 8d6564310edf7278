"""The explorer of an operator: from a shape, through the tiling function, to the kernel."""

import numpy as np

from vtcourse.explorer import CannotDraw, Explorer, Presets, chip_choice, choice, steps
from vtcourse.grading.cpp import loaded
from vtcourse.lesson_19.projects import SQUARE_HOST, SQUARE_KERNEL
from vtlib import hardware
from vtlib.cpp import NoCompilerError, Tiling
from vtlib.hardware import BLOCK_BYTES
from vtlib.messages import tr
from vtlib.views import style
from vtlib.views.canvas import MARGIN_PX, Canvas
from vtlib.views.panel import Axis

_BOX_PX, _GAP_PX, _TOP_PX, _HEIGHT_PX = 178, 32, 12, 100


def operator_project() -> Explorer:
    """What Square's tiling function makes of a shape, and what its kernel then stores."""

    def view(canvas: Canvas, rows: int, columns: int, dtype: str, chip: str) -> str:
        try:
            operator = loaded(SQUARE_KERNEL + SQUARE_HOST)
        except NoCompilerError as error:
            raise CannotDraw(str(error)) from None
        x, y = np.empty((2, rows, columns), dtype)
        tiling = operator.tiling(x, y, chip=chip)
        canvas.start(400)
        _draw_way(canvas, x, tiling)
        last = _draw_stores(canvas, hardware.chip(chip).vector_cores, x.itemsize, tiling)
        return tr(
            "Length {length}: cores {blocks}, key {key}. A share is {share}, and the last core takes {last}.",
            length=x.size,
            blocks=tiling.blocks,
            key=tiling.key,
            share=tiling.fields["share"],
            last=last,
        )

    controls = {
        "rows": steps(tr("rows"), 8, [1, 3, 8, 37, 100, 512, 999], limits=(1, 2048)),
        "columns": steps(tr("columns"), 2048, [1, 7, 16, 100, 1001, 2048], limits=(1, 4096)),
        "dtype": choice(tr("dtype"), "float16", ("float16", "float32")),
        "chip": chip_choice(),
    }
    presets: Presets = {
        tr("Whole DataBlocks"): {},
        tr("Ragged"): {"rows": 37, "columns": 100},
        tr("Tiny"): {"rows": 3, "columns": 7},
        tr("Many tiles"): {"rows": 999, "columns": 1001, "dtype": "float32"},
    }
    return Explorer(view, controls, presets)


def _draw_way(canvas: Canvas, x: np.ndarray, tiling: Tiling) -> None:
    kind, is_ragged = "half" if x.itemsize == 2 else "float", tiling.key == 2
    boxes = {
        tr("The shape"): [" × ".join(map(str, x.shape)), f"DTYPE_X = {kind}"],
        tr("The struct"): [f"{name} = {value}" for name, value in tiling.fields.items()],
        tr("The launch"): [f"SetBlockDim({tiling.blocks})", f"SetTilingKey({tiling.key})"],
        tr("The kernel"): [
            f"TILING_KEY_IS({tiling.key})",
            f"KernelSquare<{kind}, {str(is_ragged).lower()}>",
            "DataCopyPad" if is_ragged else "DataCopy",
        ],
    }
    for index, (title, lines) in enumerate(boxes.items()):
        left = MARGIN_PX + index * (_BOX_PX + _GAP_PX)
        canvas.sheet.bars(left, _TOP_PX, _BOX_PX, _HEIGHT_PX, style.FAINT)
        canvas.text(left + 8, _TOP_PX + 16, title, bold=True)
        for row, line in enumerate(lines):
            canvas.text(left + 8, _TOP_PX + 42 + 19 * row, line)
        if index:
            middle = _TOP_PX + _HEIGHT_PX / 2
            canvas.sheet.arrows([[(left - _GAP_PX + 5, middle), (left - 5, middle)]])


def stores(tiling: Tiling) -> list[list[int]]:
    """The elements of each store, core by core. Launching every core would be too slow for a slider."""
    length, share, tile = (tiling.fields[name] for name in ("length", "share", "tile"))
    shares = [min(share, length - core * share) for core in range(tiling.blocks)]
    return [[min(tile, own - start) for start in range(0, own, tile)] for own in shares]


def _draw_stores(canvas: Canvas, cores: int, size_bytes: int, tiling: Tiling) -> int:
    """A column for each core, of the tiles that it stores. Returns the last core's elements."""
    across = Axis(-0.6, cores - 0.4, tr("core"))
    panel = canvas.panel(
        160, 352, across, Axis(0, tiling.fields["share"] * 1.05), title=tr("Elements stored")
    )
    bars = []
    for core, counts in enumerate(stores(tiling)):
        done = 0
        for count in counts:
            whole = style.MAIN_TILE if count == tiling.fields["tile"] else style.TAIL_TILE
            bars.append(
                (core - 0.4, done, count, style.EXTRA_BLOCK if count * size_bytes % BLOCK_BYTES else whole)
            )
            done += count
    lefts, bottoms, heights, colours = zip(*bars, strict=True)
    panel.bars(lefts, bottoms, 0.8, heights, list(colours), edge=style.PAPER)
    keys = {
        tr("whole tile"): style.MAIN_TILE,
        tr("short tile"): style.TAIL_TILE,
        tr("ragged tile"): style.EXTRA_BLOCK,
    }
    canvas.legend(143, keys)
    return done
