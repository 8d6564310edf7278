"""The Cube's memories."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vtcourse.grading import Edit, Function, Predict, Wrong

KIB = 1024


def over_full(base_m: int, base_n: int, base_k: int, element_bytes: int, buffers: int) -> set[str]:
    a_bytes, b_bytes = base_m * base_k * element_bytes, base_n * base_k * element_bytes
    used = {
        "L1": (a_bytes + b_bytes) * 4 * buffers,
        "L0A": a_bytes * buffers,
        "L0B": b_bytes * buffers,
        "L0C": base_m * base_n * 4,
    }
    capacity = {"L1": 512 * KIB, "L0A": 64 * KIB, "L0B": 64 * KIB, "L0C": 128 * KIB}
    return {memory for memory in used if used[memory] > capacity[memory]}


def to_nz(matrix: NDArray[Any]) -> NDArray[Any]:
    c0 = 32 // matrix.itemsize
    rows, columns = matrix.shape
    padded = np.pad(matrix, ((0, -rows % 16), (0, -columns % c0)))
    strips = padded.reshape(len(padded), -1, c0).transpose(1, 0, 2)
    return strips.ravel()


def matrix_of(rows: int, columns: int, dtype: str) -> NDArray[Any]:
    return np.random.default_rng(rows + columns).integers(1, 100, (rows, columns)).astype(dtype)


SIDES = (16, 64, 128, 144, 256, 272, 512)

EXERCISES = [
    Function(
        name="cube-limits",
        solution=over_full,
        cases=list(product(SIDES, SIDES, (32, 64, 128, 256), (1, 2, 4), (1, 2))),
        wrong=[
            Wrong(
                Edit("base_n * 4,", "base_n * element_bytes,"),
                says="L0C",
                misconception="L0C keeps its sums in 32 bits, whatever the inputs are.",
            ),
            Wrong(
                Edit("] > capacity", "] >= capacity"),
                says="expected",
                misconception="A memory may be full to its last byte: the vendor's own tiling is.",
            ),
            Wrong(
                Edit("base_n * 4,", "base_n * 4 * buffers,"),
                says="buffers=2",
                misconception="L0C has one buffer here, however many the others have.",
            ),
            Wrong(
                Edit(" * 4 * buffers", " * buffers"),
                says="L1",
                misconception="Each L1 buffer holds four base blocks of A and four of B.",
            ),
        ],
        hints=[
            "The table gives the bytes of one buffer, and the lesson's first cell the size of each memory.",
            "Multiply L1, L0A and L0B by `buffers`, but not L0C. Then keep the names whose use is above the size.",
        ],
        explanation="""
            The four limits are separate: room to spare in one memory is no help to another. L0A and L0B grow
            with base_k and with the element size. L0C grows with neither, and is the only limit on area.
        """,
    ),
    Predict(
        name="cube-traffic",
        solution=(4 * 300 * 1024 + 3 * 1024 * 1024) * 2,
        wrong=[
            Wrong(4 * 300 * 1024 + 3 * 1024 * 1024, misconception="Those are elements. A half is two bytes."),
            Wrong(
                (4 * 300 * 1024 + 2 * 1024 * 1024) * 2,
                misconception="The last 44 rows are a row of tiles too, and read all of B again. Round up.",
            ),
            Wrong(
                (3 * 300 * 1024 + 4 * 1024 * 1024) * 2,
                misconception="The counts are swapped: A is read once for each column of tiles.",
            ),
            Wrong(
                (4 * 384 * 1024 + 3 * 1024 * 1024) * 2,
                misconception="A short tile reads only the rows of A that exist: 300 in all, not 384.",
            ),
        ],
        hints=[
            "How many rows of tiles has C, and how many columns? A short tile counts.",
            "A is 300 x 1024 and is read once for each column of tiles. B is 1024 x 1024.",
        ],
        explanation="""
            C has 3 rows and 4 columns of tiles, so A is read 4 times and B 3 times:
            (4 x 300 x 1024 + 3 x 1024 x 1024) x 2 bytes. The last 44 rows of C cost a whole pass over B.
        """,
    ),
    Function(
        name="nd-to-nz",
        solution=to_nz,
        cases=[
            (matrix_of(rows, columns, dtype),)
            for rows, columns in ((16, 16), (16, 32), (32, 64), (1, 1), (5, 40), (20, 33), (48, 70))
            for dtype in ("float16", "int8", "float32")
        ],
        wrong=[
            Wrong(
                Edit("32 // matrix.itemsize", "16"),
                says="int8",
                misconception="A block is 32 bytes, which is 16 elements only in half.",
            ),
            Wrong(Edit("strips.ravel()", "strips.ravel().astype(float)"), says="dtype"),
            Wrong(
                Edit("(0, -rows % 16)", "(0, 0)"),
                says="expected",
                misconception="The rows need padding too: a fractal always has 16.",
            ),
            Wrong(
                Edit(
                    "(len(padded), -1, c0).transpose(1, 0, 2)",
                    "(len(padded) // 16, 16, -1, c0).swapaxes(1, 2)",
                ),
                says="expected",
                misconception="That is ZZ. In NZ the fractals go down the columns first.",
            ),
        ],
        hints=[
            "Pad first: `np.pad(matrix, ((0, more_rows), (0, more_columns)))`. c0 is 32 // matrix.itemsize.",
            "NZ is the strips one after the other, where a strip is c0 columns wide and row-major inside.",
            "Reshape to (rows, strips, c0), and bring the strips to the front.",
        ],
        explanation="""
            Going down a column of fractals is just going down the rows of one strip, so NZ needs only one
            transpose: (row, strip, lane) becomes (strip, row, lane). The emulator does it the same way.
        """,
    ),
]
