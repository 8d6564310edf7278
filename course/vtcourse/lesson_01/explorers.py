"""The explorer of DataBlocks."""

from vtcourse.explorer import Explorer, Presets, dtype_choice, slider
from vtcourse.lesson_01.figures import draw_blocks
from vtlib.hardware import as_dtype
from vtlib.messages import tr
from vtlib.views.canvas import Canvas


def datablocks() -> Explorer:
    """Length and dtype against 32-byte blocks."""

    def view(canvas: Canvas, length: int, dtype: str) -> str:
        return draw_blocks(canvas, length, as_dtype(dtype))

    controls = {"length": slider(tr("length"), 20, 1, 96, up_to=10_000), "dtype": dtype_choice()}
    presets: Presets = {
        tr("20 halves"): {},
        tr("15 halves"): {"length": 15},
        tr("48 halves"): {"length": 48},
        tr("48 int8"): {"length": 48, "dtype": "int8"},
        tr("12 floats"): {"length": 12, "dtype": "float32"},
    }
    return Explorer(view, controls, presets)
