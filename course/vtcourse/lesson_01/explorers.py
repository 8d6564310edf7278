"""The explorer of DataBlocks."""

from vtcourse.explorer import Explorer, dtype_choice, slider
from vtcourse.lesson_01.figures import draw_blocks
from vtlib.hardware import as_dtype
from vtlib.views.canvas import Canvas


def datablocks() -> Explorer:
    """Length and dtype against 32-byte blocks."""

    def view(canvas: Canvas, length: int, dtype: str) -> str:
        return draw_blocks(canvas, length, as_dtype(dtype))

    controls = {"length": slider("length", 20, 1, 96), "dtype": dtype_choice()}
    presets: dict[str, dict[str, object]] = {
        "20 halves": {},
        "15 halves": {"length": 15},
        "48 halves": {"length": 48},
        "48 int8": {"length": 48, "dtype": "int8"},
        "12 floats": {"length": 12, "dtype": "float32"},
    }
    return Explorer(view, controls, presets)
