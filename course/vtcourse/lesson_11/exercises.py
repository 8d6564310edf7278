"""The greedy search."""

from itertools import product
from numbers import Integral

import vtlib
from vtcourse.grading import Design, Edit, Function, Wrong
from vtlib.messages import Message

KIB = 1024


def greedy(m: int, n: int, step_k: int) -> tuple[int, int]:
    def fits(step_m: int, step_n: int) -> bool:
        return (step_m + step_n) * step_k * 2 <= 256 * KIB and step_m * step_n * 4 <= 64 * KIB

    step_m = step_n = 16
    while True:
        before = step_m, step_n
        if fits(step_m + 16, step_n):
            step_m += 16
        if fits(step_m, step_n + 16):
            step_n += 16
        if (step_m, step_n) == before or step_m >= m or step_n >= n:
            return min(step_m, m), min(step_n, n)


def hard_shape() -> tuple[int, int, int]:
    return 32, 4096, 4096


def judge_shape(shape: tuple[int, int, int]) -> Message | None:
    if len(shape) != 3 or not all(isinstance(side, Integral) and side > 0 for side in shape):
        return Message("The shape must be three positive whole numbers: (m, n, k).")
    m, n, k = shape
    popular, mended = vtlib.greedy_cube(m, n, k).tiling, vtlib.repaired_cube(m, n, k, cores=1).tiling
    if popular.violations:
        return Message(
            "The greedy tile must be legal, and this one is not. {violation}.",
            violation=popular.violations[0],
        )
    ratio = popular.gm_read_bytes / mended.gm_read_bytes
    if ratio < 1.8:
        return Message(
            "Greedy's {greedy.base_m} x {greedy.base_n} reads {ratio:.2f} times as much as the repaired "
            "{repaired.base_m} x {repaired.base_n}, and 1.8 is wanted.",
            greedy=popular,
            repaired=mended,
            ratio=ratio,
        )
    return None


def repaired(m: int, n: int, step_k: int) -> tuple[int, int]:
    def fits(step_m: int, step_n: int) -> bool:
        l1 = (step_m + step_n) * step_k * 2 * 2 <= 512 * KIB
        l0 = max(step_m, step_n) * step_k * 2 * 2 <= 64 * KIB
        return l1 and l0 and step_m * step_n * 4 <= 128 * KIB

    step_m = step_n = 16
    while True:
        before = step_m, step_n
        if step_m < m and fits(step_m + 16, step_n):
            step_m += 16
        if step_n < n and fits(step_m, step_n + 16):
            step_n += 16
        if (step_m, step_n) == before:
            return step_m, step_n


def tiling_of(tile: tuple[int, int], m: int, n: int, step_k: int) -> vtlib.CubeTiling:
    step_m, step_n = tile
    return vtlib.CubeTiling(m, n, 4096, step_m, step_n, step_k, l1_buffers=2, l0_buffers=2)


def judge_repair(tile: tuple[int, int], m: int, n: int, step_k: int) -> Message | None:
    if len(tile) != 2 or not all(isinstance(side, Integral) and side > 0 for side in tile):
        return Message("The result must be two positive whole numbers: (step_m, step_n).")
    tiling, ours = tiling_of(tile, m, n, step_k), tiling_of(repaired(m, n, step_k), m, n, step_k)
    if tiling.violations:
        return Message("That tile is illegal. {violation}.", violation=tiling.violations[0])
    if (ratio := tiling.gm_read_bytes / ours.gm_read_bytes) > 1.15:
        return Message(
            "That tile is legal, but reads {ratio:.2f} times as much as ours: 1.15 is the most.", ratio=ratio
        )
    return None


SHAPES = [
    (1, 1),
    (16, 16),
    (100, 100),
    (40, 4096),
    (16, 4096),
    (32, 4096),
    (4096, 32),
    (4096, 17),
    (8192, 8192),
]

EXERCISES = [
    Function(
        name="greedy-search",
        solution=greedy,
        cases=[
            (*shape, step_k) for shape, step_k in product([*SHAPES, (64, 80), (80, 64)], (32, 256, 896, 1024))
        ],
        wrong=[
            Wrong(
                Edit("or step_m >= m or step_n >= n", "or (step_m >= m and step_n >= n)"),
                says="expected",
                misconception="That is better, but not faithful: it stops once either side is covered.",
            ),
            Wrong(
                Edit("min(step_m, m), min(step_n, n)", "step_m, step_n"),
                says="m=1,",
                misconception="Rule 4 is missing: the sides are cut down to M and N at the end.",
            ),
            Wrong(
                Edit(
                    "    step_m = step_n = 16\n",
                    "    step_m = step_n = 16\n    if min(m, n) <= 16:\n        return min(16, m), min(16, n)\n",
                ),
                says="m=16, n=4096",
                misconception="It plays a round first and looks afterwards, so one round is always played.",
            ),
            Wrong(
                Edit("* step_k * 2", "* 32 * 2"),
                says="step_k=",
                misconception="A deep step_k fills L1 first. Pass it on to one_round.",
            ),
        ],
        hints=[
            "Use `while True:`. Remember the tile, play a round with step_k, and then decide whether to stop.",
            "There are three reasons to stop, joined by `or`. Return min(step_m, m), min(step_n, n).",
        ],
        explanation="""
            The test comes after the round, so even M = 16 gets one round: the tile grows to 32 x 32, and is
            cut back to 16 x 32. At the usual step_k only L0C ever binds; L1 does from about 512 on.
        """,
    ),
    Design(
        name="defeat-greedy",
        solution=hard_shape,
        judge=judge_shape,
        picture=lambda shape: vtlib.greedy_cube(*shape),
        wrong=[
            Wrong(
                lambda: (16, 4096, 4096),
                says="1.45 times",
                misconception="At M = 16 greedy is lucky: its one round makes the tile twice as wide as it is tall.",
            ),
            Wrong(lambda: (32, 4096), says="three positive whole numbers"),
            Wrong(lambda: (8192, 8192, 8192), says="128 x 128"),
            Wrong(lambda: (24, 4096, 4096), says="must be legal"),
        ],
        hints=[
            "Stay skinny. With one row of tiles B is read once, whatever you do, so the waste is in re-reading A.",
            "A is read N / step_n times. You want a tile that stops as a small square, with M a multiple of 16.",
        ],
        explanation="""
            With M = 32 the search stops at 32 x 32. A is then read 128 times, which costs as much as all of
            B. The repair goes on to 32 x 512, and reads A 8 times. Greedy can be nearly twice as wasteful.
        """,
    ),
    Function(
        name="repair-greedy",
        solution=repaired,
        cases=[(*shape, step_k) for shape, step_k in product(SHAPES, (32, 64, 128, 256))],
        judge=judge_repair,
        picture=tiling_of,
        wrong=[
            Wrong(
                Edit("return step_m, step_n", "return min(step_m, m), min(step_n, n)"),
                says="alignment",
                misconception="Do not cut the tile to the matrix: keep the base aligned, and the tile is short.",
            ),
            Wrong(
                Edit("== before:", "== before or step_m >= m or step_n >= n:"),
                says="times as much",
                misconception="When one side is covered, the other must go on growing.",
            ),
            Wrong(
                Edit("l1 and l0 and", "l1 and"),
                says="L0",
                misconception="L0A and L0B are limits too, with two buffers each.",
            ),
            Wrong(
                Edit("<= 128 * KIB", "<= 64 * KIB"),
                says="times as much",
                misconception="With one buffer, the tile may have all of L0C.",
            ),
        ],
        hints=[
            "Write a new `fits` with four conditions. Only L0C is not doubled.",
            "Grow a side only while it is shorter than the matrix, and stop only when neither side grew.",
            "Leave out the last cut.",
        ],
        explanation="""
            Three changes do it. All four limits are checked. A side that is covered stops by itself, which
            leaves its room to the other. And nothing is cut, so both sides stay multiples of 16.
        """,
    ),
]
