"""Masks and repeats."""

import numpy as np

from vtcourse.grading import Edit, KernelExercise, Launch, Output, Predict, Wrong, random_array
from vtcourse.kernels.plain import floats, load, store
from vtlib import asc
from vtlib.hardware import ceil_div


@asc.jit
def add_bias(
    x: asc.GlobalAddress, bias: asc.GlobalAddress, z: asc.GlobalAddress, rows: int, width: int
) -> None:
    blocks = asc.ceildiv(width, 8)  # in a padded row
    ub = asc.LocalMemAllocator()
    x_local, bias_local = floats(ub, rows * blocks * 8), floats(ub, blocks * 8)
    load(x_local, x, rows, width)
    load(bias_local, bias, 1, width)
    asc.add(x_local, x_local, bias_local, width, rows, asc.BinaryRepeatParams(1, 1, 1, blocks, blocks, 0))
    store(z, x_local, rows, width)


@asc.jit
def add_bias_to_many(
    x: asc.GlobalAddress, bias: asc.GlobalAddress, z: asc.GlobalAddress, rows: int, width: int
) -> None:
    blocks = asc.ceildiv(width, 8)
    ub = asc.LocalMemAllocator()
    x_local, bias_local = floats(ub, rows * blocks * 8), floats(ub, blocks * 8)
    load(x_local, x, rows, width)
    load(bias_local, bias, 1, width)
    by_row = asc.BinaryRepeatParams(1, 1, 1, blocks, blocks, 0)
    for top in range(0, rows, 255):
        left = rows - top
        some = x_local[top * blocks * 8 :]
        asc.add(some, some, bias_local, width, left if left < 255 else 255, by_row)
    store(z, x_local, rows, width)


def launch_bias(rng: np.random.Generator, rows: int, width: int) -> Launch:
    x, bias = random_array(rng, (rows, width), "float32"), random_array(rng, width, "float32")
    return Launch(x, bias, Output(x + bias), rows, width, most_vector_calls=ceil_div(rows, 255))


@asc.jit
def gate(x: asc.GlobalAddress, z: asc.GlobalAddress, rows: int, width: int) -> None:
    blocks = width // 8
    ub = asc.LocalMemAllocator()
    x_local, z_local = floats(ub, rows * 2 * width), floats(ub, rows * width)
    load(x_local, x, rows, 2 * width)
    by_row = asc.BinaryRepeatParams(1, 1, 1, blocks, 2 * blocks, 2 * blocks)
    asc.mul(z_local, x_local, x_local[width:], width, rows, by_row)
    store(z, z_local, rows, width)


def launch_gate(rng: np.random.Generator, rows: int, width: int) -> Launch:
    x = random_array(rng, (rows, 2 * width), "float32")
    return Launch(x, Output(x[:, :width] * x[:, width:]), rows, width, most_vector_calls=1)


@asc.jit
def masked_fill(
    x: asc.GlobalAddress, keep: asc.GlobalAddress, z: asc.GlobalAddress, length: int, filler: float
) -> None:
    whole = asc.ceildiv(length, 64) * 64
    ub = asc.LocalMemAllocator()
    x_local, keep_local = floats(ub, whole), floats(ub, whole)
    bits = ub.alloc(asc.TPosition.VECCALC, asc.uint8, whole // 8)
    load(x_local, x, 1, length)
    load(keep_local, keep, 1, length)
    asc.compare_scalar(bits, keep_local, 0.0, asc.CMPMODE.NE, whole)
    asc.select(x_local, bits, x_local, filler, asc.SelMode.VSEL_TENSOR_SCALAR_MODE, length)
    store(z, x_local, 1, length)


def launch_masked_fill(rng: np.random.Generator, length: int, filler: float) -> Launch:
    x = random_array(rng, length, "float32")
    keep = np.resize(np.array([0, 1, -1, 0, 0.25, 3], np.float32), length)  # only "not 0" tells these apart
    rng.shuffle(keep)
    x[np.flatnonzero(keep == 0)[::2]] = np.nan
    return Launch(x, keep, Output(np.where(keep, x, np.float32(filler))), length, filler, vectors_only=True)


_ONE_CALL = (
    "asc.add(x_local, x_local, bias_local, width, rows, asc.BinaryRepeatParams(1, 1, 1, blocks, blocks, 0))"
)
_SELECT = "asc.select(x_local, bits, x_local, filler, asc.SelMode.VSEL_TENSOR_SCALAR_MODE, length)"

EXERCISES = [
    Predict(
        name="touched-lanes",
        solution=(60, 163),
        wrong=[
            Wrong((60, 147), misconception="Lanes 16 to 19 are in the second block, which is 2 blocks on."),
            Wrong((60, 99), misconception="A block holds 16 halves. It is floats that have 8."),
            Wrong((60, 164), misconception="The last lane is 19, which is element 3 of its block."),
            Wrong((20, 163), misconception="The mask is for each repeat, and there are 3."),
        ],
        hints=[
            "A block holds 16 halves, so a mask of 20 is one whole block and 4 lanes of the next.",
            "At which block does repeat 2 start? Its second block is a block stride further on.",
        ],
        explanation="""
            Each of 3 repeats has 20 lanes. The last repeat starts at block 8, and its second block is block 10, which
            starts at element 160. Lanes 16 to 19 lie there.
        """,
    ),
    KernelExercise(
        name="short-rows-bias",
        solution=add_bias,
        launch=launch_bias,
        cases=[
            {"rows": rows, "width": width}
            for rows, width in ((1, 3), (2, 3), (5, 8), (4, 9), (7, 20), (3, 64), (200, 3), (255, 63))
        ],
        wrong=[
            Wrong(
                Edit("blocks, blocks, 0)", "blocks, blocks, blocks)"),
                says="out-of-bounds",
                misconception="There is only one row of bias. A repeat stride of 0 makes every repeat read it.",
            ),
            Wrong(
                Edit("blocks, blocks, 0)", "1, 1, 0)"),
                says="width=9",
                misconception="A row of more than 8 floats takes more than one block.",
            ),
            Wrong(
                Edit(
                    _ONE_CALL,
                    "for at in range(0, rows * blocks * 8, blocks * 8):\n"
                    "        asc.add(x_local[at:], x_local[at:], bias_local, width)",
                ),
                says="2 vector calls",
            ),
        ],
        hints=[
            "One repeat for each row: the mask is `width`, and the repeats are `rows`.",
            "The three block strides stay 1. How many blocks is it from one row of x to the next? And for the bias?",
        ],
        explanation="""
            Each repeat takes one row. The result and x move on by a padded row each time, and the bias stays where it
            is. The mask keeps the call off the filler, and off the next row.
        """,
    ),
    KernelExercise(
        name="wrong-stride",
        solution=gate,
        launch=launch_gate,
        cases=[
            {"rows": rows, "width": width} for rows, width in ((1, 8), (2, 8), (3, 24), (4, 64), (100, 40))
        ],
        wrong=[
            Wrong(
                Edit("blocks, 2 * blocks, 2 * blocks", "2 * blocks, 2 * blocks, 2 * blocks"),
                says="out-of-bounds",
                misconception="Each operand has its own stride, and the rows of z are only `width` long.",
            ),
            Wrong(
                Edit("2 * blocks, 2 * blocks", "2 * blocks, blocks"),
                says="Wrong values",
                misconception="Both halves lie in the rows of x, so both sources have its stride.",
            ),
        ],
        hints=[
            "Row 0 is right, so the mask and the starts are. Where does the second repeat read?",
            "A vector call's stride runs from start to start. How many blocks long is a row of x?",
        ],
        explanation="""
            The starter gave the gap between one half-row and the next, as a copy would. A vector call wants the
            distance from start to start, which for both sources is a whole row of x.
        """,
    ),
    KernelExercise(
        name="many-rows",
        solution=add_bias_to_many,
        launch=launch_bias,
        cases=[
            {"rows": rows, "width": width}
            for rows, width in ((1, 3), (255, 3), (256, 3), (300, 20), (510, 9), (511, 64), (4000, 3))
        ],
        wrong=[
            Wrong(
                Edit("left if left < 255 else 255", "255"),
                says="out-of-bounds",
                misconception="The last call has only the rows that are left.",
            ),
            Wrong(
                Edit("top * blocks * 8 :", "top * width :"),
                says="misaligned",
                misconception="In UB a row is padded to `blocks * 8` elements.",
            ),
            Wrong(Edit("255", "256"), says="256 repeats"),
        ],
        hints=[
            "Loop over the rows, 255 at a time. The last call takes what is left.",
            "`x_local[n:]` starts n elements on, and a padded row is `blocks * 8` elements.",
        ],
        explanation="""
            The strides stay as they are, and each call starts 255 padded rows after the one before. A kernel whose
            tiling never puts more than 255 rows in a tile needs no such loop, and the next lesson's does just that.
        """,
    ),
    KernelExercise(
        name="masked-fill",
        solution=masked_fill,
        launch=launch_masked_fill,
        cases=[
            {"length": length, "filler": filler}
            for length, filler in ((64, -1.0), (70, 0.5), (128, -1e9), (129, 0.0), (1000, -1e30), (8191, 2.0))
        ],
        wrong=[
            Wrong(
                Edit("CMPMODE.NE, whole", "CMPMODE.NE, length"),
                says="whole repeats",
                misconception="A comparison takes whole repeats: give it `whole`.",
            ),
            Wrong(
                Edit("CMPMODE.NE", "CMPMODE.EQ"),
                says="Wrong values",
                misconception="A 1 chooses the first source, so the bit must be 1 where x is kept.",
            ),
            Wrong(
                Edit("CMPMODE.NE", "CMPMODE.GT"),
                says="Wrong values",
                misconception="keep may be negative, and that is not 0 either.",
            ),
            Wrong(
                Edit(
                    _SELECT,
                    "asc.mul(x_local, x_local, keep_local, length)\n"
                    "    asc.adds(keep_local, keep_local, -1.0, length)\n"
                    "    asc.axpy(x_local, keep_local, -filler, length)",
                ),
                says="nan",
                misconception="NaN times 0 is NaN. Only select leaves a value out altogether.",
            ),
        ],
        hints=[
            "Two calls. The first makes a bit for each element of keep that is not 0: `asc.CMPMODE.NE`.",
            "Compare `whole` elements, and select `length`.",
        ],
        explanation="""
            The comparison runs over whole repeats, so its last bits come from bytes that nothing loaded. That does no
            harm, since select and the store stop at the true length.
        """,
    ),
]
