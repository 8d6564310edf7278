"""An operator project."""

import math
from functools import cache

import numpy as np

from vtcourse.grading import Edit, Launch, Output, Predict, Wrong, random_array
from vtcourse.grading.cpp import CppExercise, loaded
from vtcourse.grading.signs import takes_exp_in_half
from vtcourse.lesson_19.projects import SINH, SQUARE_HOST, SQUARE_KERNEL
from vtlib.asc.kernel import emulate

_TIMED_SHAPE, _SLACK = (1024, 2048), 1.5
_SHAPES = [(1,), (17,), (48, 16), (769,), (999, 7), (8, 2048), (3, 5, 30011)]
_CASES: list[dict[str, object]] = [
    {"shape": shape, "dtype": dtype} for shape in _SHAPES for dtype in ("float16", "float32")
]
_CASES.append({"shape": _TIMED_SHAPE, "dtype": "float16"})


@cache
def _budget_us(project: str, shape: tuple[int, ...]) -> float | None:
    if shape != _TIMED_SHAPE:
        return None
    x, y = np.empty((2, *shape), np.float16)
    return math.ceil(_SLACK * emulate(loaded(project), x, y, values=False).duration_us)


def launch_square(rng: np.random.Generator, shape: tuple[int, ...], dtype: str) -> Launch:
    x = random_array(rng, shape, dtype)
    return Launch(x, Output(x * x), budget_us=_budget_us(SQUARE_KERNEL + SQUARE_HOST, shape))


def launch_sinh(rng: np.random.Generator, shape: tuple[int, ...], dtype: str) -> Launch:
    x = random_array(rng, shape, dtype, -11.7, 11.7)  # sinh of half overflows just beyond
    x.reshape(-1)[1::3] /= 1000
    expected = np.sinh(x.astype(np.float64)).astype(dtype)
    rtol = 2e-3 if dtype == "float16" else 1e-4
    return Launch(x, Output(expected, rtol, atol=1e-6), budget_us=_budget_us(SINH, shape))


EXERCISES = [
    Predict(
        name="operator-launch",
        solution=(44, 113, 2),
        wrong=[
            Wrong(
                (48, 131, 2),
                misconception="A share is rounded up to whole DataBlocks, so fewer cores have work.",
            ),
            Wrong((48, 113, 2), misconception="Only the cores that have work are launched."),
            Wrong((44, 160, 2), misconception="The last core takes only what is left."),
            Wrong((44, 113, 1), misconception="Key 1 is for a length that is whole DataBlocks."),
        ],
        hints=[
            "999 x 7 is 6993 elements. Divide by 48 and round up, and then round up to a multiple of 16.",
            "Each core takes 160. How many cores does that need, and what have the others left for the last?",
        ],
        explanation="""
            6993 / 48 rounds up to 146, and that to a share of 160. 43 cores take 6880 elements, which leaves 113 for
            a 44th. 6993 is not a multiple of 16, so the key is 2.
        """,
    ),
    CppExercise(
        name="tiling-function",
        given=SQUARE_KERNEL,
        solution=SQUARE_HOST,
        launch=launch_square,
        cases=_CASES,
        wrong=[
            Wrong(
                Edit("length % block == 0 ? 1 : 2", "1"),
                says="truncated-copy",
                misconception="Key 1 copies whole DataBlocks only. A ragged length needs key 2.",
            ),
            Wrong(
                Edit("SetBlockDim((length + share - 1) / share)", "SetBlockDim(length / share)"),
                says="0 blocks",
                misconception="Round the number of cores up: the last one may have a short share.",
            ),
            Wrong(Edit("platform.GetCoreNumAiv()", "1"), says="Over the time budget"),
        ],
        hints=[
            "A DataBlock is 32 / size elements. In C++, a / b rounded up is (a + b - 1) / b.",
            "share is length / cores rounded up, and then rounded up to whole DataBlocks. "
            "The cores to launch are length / share, rounded up.",
            "The kernel has four buffers of a tile each. 16 KiB for each is plenty.",
        ],
        explanation="""
            Shares are whole DataBlocks, so only the last core can have a ragged tile, and it has one just when the
            length is ragged: that is the key. The tile is set in bytes, so it fits UB in any dtype.
        """,
    ),
    CppExercise(
        name="sinh-operator",
        solution=SINH,
        launch=launch_sinh,
        cases=_CASES,
        wrong=[
            Wrong(
                Edit(
                    "SinhOf(up, up, count);\n            Cast(yLocal, up, RoundMode::CAST_RINT, count);",
                    "Exp(yLocal, xLocal, count); Muls(xLocal, xLocal, T(-1), count); Exp(xLocal, xLocal, count);"
                    "Sub(yLocal, yLocal, xLocal, count); Muls(yLocal, yLocal, T(0.5), count);",
                ),
                says="Wrong values",
                misconception="Half is too coarse for this formula. Cast to float, compute there, and cast back.",
                sign=takes_exp_in_half,
            ),
            Wrong(
                Edit("downBuf, tiling.tile * sizeof(float)", "downBuf, tiling.tile * sizeof(T)"),
                says="out-of-bounds",
            ),
            Wrong(Edit("tile = 4096", "tile = 16384"), says="capacity"),
        ],
        hints=[
            "Start from copies of Square's three cells. With DataCopyPad for every shape, you need no key.",
            "Add two TBufs of a tile of float each, and count them in when you choose the tile.",
            "`if constexpr (sizeof(T) == 2)` compiles its branch for half alone. Cast up with CAST_NONE, "
            "and back with CAST_RINT.",
        ],
        explanation="""
            The tiling is Square's, with a tile that leaves room for the scratch. One float routine serves both dtypes,
            and half is cast on the way in and on the way out. DataCopyPad takes any length, so no key is needed.
        """,
    ),
]
