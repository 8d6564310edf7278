"""Rows."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vtcourse.grading import Edit, Function, KernelExercise, Launch, Output, Wrong, random_array
from vtcourse.kernels.plain import floats, load, store
from vtlib import asc


def row_tiles(rows: int, width: int, cores: int, tile: int, core: int) -> list[tuple[int, int]]:
    pitch = (width + 7) // 8 * 8
    tile_rows = min(tile // pitch, 255)
    share, former = divmod(rows, cores)
    first = core * share + min(core, former)
    stop = first + share + (core < former)
    return [(top, min(tile_rows, stop - top)) for top in range(first, stop, tile_rows)]


@asc.jit
def softmax(x: asc.GlobalAddress, z: asc.GlobalAddress, rows: int, width: int) -> None:
    blocks = asc.ceildiv(width, 8)
    ub = asc.LocalMemAllocator()
    x_local, numbers, spread = floats(ub, rows * blocks * 8), floats(ub, 256), floats(ub, 256 * 8)
    by_row = asc.BinaryRepeatParams(1, 1, 0, blocks, blocks, 1)
    load(x_local, x, rows, width)

    asc.whole_reduce_max(numbers, x_local, width, rows, 1, 1, blocks, asc.ReduceOrder.ORDER_ONLY_VALUE)
    asc.brcb(spread, numbers, asc.ceildiv(rows, 8), asc.BrcbRepeatParams(1, 8))
    asc.sub(x_local, x_local, spread, width, rows, by_row)
    asc.exp(x_local, x_local, width, rows, asc.UnaryRepeatParams(1, 1, blocks, blocks))

    asc.whole_reduce_sum(numbers, x_local, width, rows, 1, 1, blocks)
    asc.brcb(spread, numbers, asc.ceildiv(rows, 8), asc.BrcbRepeatParams(1, 8))
    asc.div(x_local, x_local, spread, width, rows, by_row)
    store(z, x_local, rows, width)


def _softmax_of(x: NDArray[Any]) -> Output:
    powers = np.exp(x.astype(float) - x.max(axis=1, keepdims=True))
    return Output((powers / powers.sum(axis=1, keepdims=True)).astype(x.dtype), rtol=1e-4, atol=1e-30)


def launch_softmax(rng: np.random.Generator, rows: int, width: int, around: int) -> Launch:
    x = around + random_array(rng, (rows, width), "float32")
    x[1:, 1::3] = -math.inf
    return Launch(x, _softmax_of(x), rows, width, vectors_only=True, most_vector_calls=12)


@asc.jit
def rms_norm(
    x: asc.GlobalAddress, gamma: asc.GlobalAddress, z: asc.GlobalAddress, rows: int, width: int
) -> None:
    ub = asc.LocalMemAllocator()
    halves = ub.alloc(asc.TPosition.VECCALC, asc.half, 8192)
    weights, row, squares = floats(ub, 8192), floats(ub, 8192), floats(ub, 8192)
    total, scratch = floats(ub, 8), floats(ub, 256)
    load(halves, gamma, 1, width)
    asc.cast(weights, halves, asc.RoundMode.CAST_NONE, width)

    for start in range(0, rows * width, width):
        load(halves, x + start, 1, width)
        asc.cast(row, halves, asc.RoundMode.CAST_NONE, width)
        asc.mul(squares, row, row, width)
        asc.reduce_sum(total, squares, scratch, width)
        asc.muls(total, total, 1.0 / width, 1)
        asc.adds(total, total, 1e-6, 1)
        asc.sqrt(total, total, 1)
        asc.muls(row, row, 1.0 / total.get_value(0), width)
        asc.mul(row, row, weights, width)
        asc.cast(halves, row, asc.RoundMode.CAST_RINT, width)
        store(z + start, halves, 1, width)


def launch_rms_norm(rng: np.random.Generator, rows: int, width: int, up_to: float) -> Launch:
    x, gamma = random_array(rng, (rows, width), "float16", -up_to, up_to), random_array(rng, width, "float16")
    exact = x / np.sqrt(np.square(x, dtype=float).mean(axis=1, keepdims=True) + 1e-6) * gamma
    return Launch(x, gamma, Output(exact.astype(x.dtype), rtol=2e-3, atol=1e-6), rows, width)


@asc.jit
def long_softmax(x: asc.GlobalAddress, z: asc.GlobalAddress, width: int, tile: int) -> None:
    first = asc.get_block_idx() * width
    ub = asc.LocalMemAllocator()
    piece, scratch = floats(ub, tile), floats(ub, 256)
    part, peak, total = floats(ub, 8), floats(ub, 8), floats(ub, 8)
    asc.duplicate(peak, -math.inf, 1)
    asc.duplicate(total, 0.0, 1)

    for start in range(0, width, tile):
        count = tile if tile < width - start else width - start
        load(piece, x + first + start, 1, count)
        asc.reduce_max(part, piece, scratch, count)
        asc.max(peak, peak, part, 1)
    shift = peak.get_value(0) * -1.0

    for start in range(0, width, tile):
        count = tile if tile < width - start else width - start
        load(piece, x + first + start, 1, count)
        asc.adds(piece, piece, shift, count)
        asc.exp(piece, piece, count)
        asc.reduce_sum(part, piece, scratch, count)
        asc.add(total, total, part, 1)
    scale = 1.0 / total.get_value(0)

    for start in range(0, width, tile):
        count = tile if tile < width - start else width - start
        load(piece, x + first + start, 1, count)
        asc.adds(piece, piece, shift, count)
        asc.exp(piece, piece, count)
        asc.muls(piece, piece, scale, count)
        store(z + first + start, piece, 1, count)


def launch_long_softmax(rng: np.random.Generator, width: int, tile: int, around: int, masked: int) -> Launch:
    """The first `masked` elements of each row are -inf."""
    x = around + random_array(rng, (2, width), "float32")
    x[:, :masked] = -math.inf
    x[0, masked] += 100 * bool(around)  # a peak that only its own piece sees
    return Launch(x, _softmax_of(x), width, tile, cores=2)


_ROW_BY_ROW = """
    for at in range(0, rows * blocks * 8, blocks * 8):
        asc.muls(x_local[at:], x_local[at:], 1.0 / numbers.get_value(at // blocks // 8), width)"""

EXERCISES = [
    Function(
        name="row-tiles",
        solution=row_tiles,
        cases=[
            (rows, width, cores, tile, core)
            for rows, cores in ((1, 1), (3, 4), (8, 4), (37, 4), (999, 2), (100_000, 48))
            for width, tile in (
                (8, 32),
                (7, 32),
                (9, 32),
                (3, 8192),
                (1001, 4096),
                (1025, 4100),
                (4096, 4096),
            )
            for core in sorted({0, 1 % cores, cores - 1})
        ],
        wrong=[
            Wrong(
                Edit("tile // pitch", "tile // width"),
                says="width=9",
                misconception="In UB a row takes its pitch, which is its width rounded up to 8 floats.",
            ),
            Wrong(
                Edit("min(tile // pitch, 255)", "tile // pitch"),
                says="rows=999",
                misconception="A tile may have 255 rows at most, however short they are.",
            ),
            Wrong(
                Edit(" + min(core, former)", ""),
                says="core=1",
                misconception="Each former core before this one has taken one row more.",
            ),
        ],
        hints=[
            "Find three numbers first: how many rows a tile holds, this core's first row, and its last.",
            "`divmod(rows, cores)` gives a tail core's share, and the number of former cores, as in lesson 03.",
        ],
        explanation="""
            It is the split of lesson 03 with rows in place of blocks. The width matters only to how many rows a tile
            holds. A core with no rows has an empty range, so it needs no case of its own.
        """,
    ),
    KernelExercise(
        name="softmax",
        solution=softmax,
        launch=launch_softmax,
        cases=[
            {"rows": rows, "width": width, "around": around}
            for rows, width, around in (
                (1, 1, 0),
                (2, 8, 0),
                (3, 7, 0),
                (9, 20, 0),
                (4, 64, 0),
                (5, 33, 200),
                (5, 33, -200),
                (255, 50, 0),
            )
        ],
        wrong=[
            Wrong(
                Edit(
                    "    asc.sub(x_local, x_local, spread, width, rows, by_row)\n",
                    "    asc.adds(spread, spread, 0.0, 2048)\n",
                ),
                says="around=",
                misconception="Far from 0, exp overflows or gives 0. First subtract each row's largest element.",
            ),
            Wrong(
                Edit(", asc.ReduceOrder.ORDER_ONLY_VALUE", ""),
                says="Wrong values",
                misconception="Without ORDER_ONLY_VALUE, whole_reduce_max writes an index after each value.",
            ),
            Wrong(
                Edit("(1, 1, 0, blocks", "(1, 1, 1, blocks"),
                says="width=20",
                misconception="A row has one block of `spread`. A block stride of 0 makes all its lanes read that one.",
            ),
            Wrong(
                Edit(
                    "asc.brcb(spread, numbers, asc.ceildiv(rows, 8), asc.BrcbRepeatParams(1, 8))\n"
                    "    asc.div(x_local, x_local, spread, width, rows, by_row)",
                    _ROW_BY_ROW.strip(),
                ),
                says="get_value",
            ),
        ],
        hints=[
            "The three calls of `centre` come twice: with max and sub, then with sum and div. An exp goes between.",
            "For exp, a plain count of `rows * blocks * 8` will do: the filler's results are never read.",
        ],
        explanation="""
            Seven calls serve up to 255 rows, and the scalar unit never waits. The masks keep the filler out of both
            reductions, and an input of -inf needs no care: its exp is 0.
        """,
    ),
    KernelExercise(
        name="rms-norm",
        solution=rms_norm,
        launch=launch_rms_norm,
        cases=[
            {"rows": rows, "width": width, "up_to": up_to}
            for rows, width, up_to in (
                (1, 1, 2),
                (2, 7, 2),
                (2, 64, 0.001),
                (3, 100, 1000),
                (3, 1001, 2),
                (2, 4096, 8),
                (2, 8192, 60_000),
            )
        ],
        wrong=[
            Wrong(
                Edit(
                    "asc.mul(squares, row, row, width)",
                    "asc.mul(halves, halves, halves, width)\n"
                    "        asc.cast(squares, halves, asc.RoundMode.CAST_NONE, width)",
                ),
                says="Wrong values",
                misconception="The squares are too small or too large for half. Cast first, then multiply.",
            ),
            Wrong(
                Edit("        asc.adds(total, total, 1e-6, 1)\n", ""),
                says="up_to=0.001",
                misconception="Where a row is tiny, the 1e-6 under the root matters.",
            ),
            Wrong(
                Edit("        asc.muls(total, total, 1.0 / width, 1)\n", ""),
                says="Wrong values",
                misconception="The root is of the squares' mean, not of their sum.",
            ),
        ],
        hints=[
            "Cast to `row`, square into `squares`, and reduce those into `total`.",
            "Vector calls with a count of 1 turn the sum into the root. Then read it with `total.get_value(0)`.",
        ],
        explanation="""
            Everything between the two casts is in float, so neither a square nor the sum can overflow. One scalar read
            for a long row costs little. `vtlib.kernels.rms_norm` has none, and takes many rows at a time.
        """,
    ),
    KernelExercise(
        name="long-softmax",
        solution=long_softmax,
        launch=launch_long_softmax,
        cases=[
            {"width": width, "tile": tile, "around": around, "masked": masked}
            for width, tile, around, masked in (
                (5, 64, 0, 0),
                (64, 64, 0, 0),
                (65, 64, 0, 0),
                (200, 64, 0, 70),
                (200, 64, 300, 0),
                (200, 64, -400, 0),
                (50_257, 8192, 0, 9000),
            )
        ],
        wrong=[
            Wrong(
                Edit("peak, -math.inf", "peak, 0.0"),
                says="around=-400",
                misconception="A row may lie wholly below 0. Start the peak at -inf.",
            ),
            Wrong(
                Edit("asc.max(peak, peak, part, 1)", "asc.max(peak, part, part, 1)"),
                says="lost-write",
                misconception="That keeps only the last piece's peak.",
            ),
            Wrong(
                Edit("asc.add(total, total, part, 1)", "asc.adds(total, part, 0.0, 1)"),
                says="lost-write",
                misconception="That keeps only the last piece's sum.",
            ),
        ],
        hints=[
            "Two loops like the last one. Each reduces a piece into `part`, and folds that into `peak` or `total`.",
            "The second is of `exp(x + shift)`. A vector call with a count of 1 does the folding.",
        ],
        explanation="""
            Only two numbers outlive a piece, so the row can have any length. The price is that it is loaded three
            times. A piece that is all -inf does no harm, since what is subtracted is the whole row's peak.
        """,
    ),
]
