"""Explorers of a whole operator: its ragged end and its precision."""

from vtcourse.explorer import Explorer, Presets, choice, dtype_choice, steps
from vtcourse.lesson_08.figures import COPIES, FORMULAS, draw_precision, draw_ragged
from vtlib.hardware import as_dtype
from vtlib.messages import tr
from vtlib.views.canvas import Canvas

_FLOATS = ("float16", "bfloat16", "float32")


def ragged_tile() -> Explorer:
    """The last tile of an array of any length, by each kind of copy."""

    def view(canvas: Canvas, length: int, copy: str, dtype: str) -> str:
        return draw_ragged(canvas, length, 128, as_dtype(dtype), copy)

    controls = {
        "length": steps(tr("length"), 7 * 83, range(513, 641), limits=(1, 10**6)),
        "copy": choice(tr("copy with"), COPIES[0], {tr(it): it for it in COPIES}),
        "dtype": dtype_choice(),
    }
    presets: Presets = {
        tr("Exact count"): {},
        tr("Rounded up"): {"copy": COPIES[1]},
        "data_copy_pad": {"copy": COPIES[2]},
        tr("A lucky length"): {"length": 576},
    }
    return Explorer(view, controls, presets)


def precision() -> Explorer:
    """The error of an activation by its textbook formula, in half and in float, and rewritten."""

    def view(canvas: Canvas, function: str, x: float, dtype: str) -> str:
        return draw_precision(canvas, function, as_dtype(dtype), x)

    sizes = (0.0002, 0.001, 0.01, 0.1, 1, 4, 8, 11, 11.5, 12, 20, 80, 89, 100)
    controls = {
        "function": choice(tr("function"), "Sigmoid", list(FORMULAS)),
        "x": steps(
            tr("look at x ="), 1, sorted([*sizes, *(-size for size in sizes)]), limits=(-200.0, 200.0)
        ),
        "dtype": choice(tr("x and z are"), "float16", _FLOATS),
    }
    presets: Presets = {
        "Sigmoid": {},
        tr("Sinh near 0"): {"function": "Sinh", "x": 0.0002},
        tr("Sinh at 11.5"): {"function": "Sinh", "x": 11.5},
        tr("LogSigmoid at -12"): {"function": "LogSigmoid", "x": -12},
        tr("LogSigmoid at -100"): {"function": "LogSigmoid", "x": -100},
    }
    return Explorer(view, controls, presets)
