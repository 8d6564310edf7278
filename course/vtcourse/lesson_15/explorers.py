"""The explorer of masks, repeats and strides."""

from vtcourse.explorer import Explorer, Presets, choice, slider
from vtcourse.lesson_15.figures import draw_lanes
from vtlib.emulator.vector.lanes import Steps
from vtlib.hardware import as_dtype
from vtlib.messages import tr
from vtlib.views.canvas import Canvas


def lanes() -> Explorer:
    """Which elements of one operand a vector call touches."""

    def view(
        canvas: Canvas, mask: int, repeats: int, block_stride: int, repeat_stride: int, dtype: str
    ) -> str:
        return draw_lanes(canvas, as_dtype(dtype), mask, repeats, Steps(block_stride, repeat_stride))

    controls = {
        "mask": slider(tr("mask"), 64, 1, 128),
        "repeats": slider(tr("repeats"), 3, 1, 8, up_to=255),
        "block_stride": slider(tr("block stride"), 1, 0, 8),
        "repeat_stride": slider(tr("repeat stride"), 8, 0, 32, up_to=255),
        "dtype": choice(tr("dtype"), "float32", ("float16", "float32")),
    }
    presets: Presets = {
        tr("A plain count"): {},
        tr("Rows of 20"): {"mask": 20, "repeats": 8, "repeat_stride": 3},
        tr("Every other block"): {"block_stride": 2, "repeat_stride": 16},
        tr("The same row again"): {"mask": 20, "repeat_stride": 0},
        tr("One block for each repeat"): {"repeats": 8, "block_stride": 0, "repeat_stride": 1},
    }
    return Explorer(view, controls, presets)
