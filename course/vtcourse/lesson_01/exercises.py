"""DataBlocks."""

import math

import numpy as np

from vtcourse.grading import (
    Edit,
    Function,
    KernelExercise,
    Launch,
    Output,
    Predict,
    Wrong,
    random_array,
)
from vtlib import asc
from vtlib.hardware import as_dtype


def align_up(value: int, multiple: int) -> int:
    return (value + multiple - 1) // multiple * multiple


@asc.jit
def copy_all(x: asc.GlobalAddress, z: asc.GlobalAddress, length: int) -> None:
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    local = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 0, 256)

    block = 32 // x.dtype.sizeof()
    count = asc.ceildiv(length, block) * block
    asc.data_copy(local, x_gm, count)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(z_gm, local, count)


def launch_copy(rng: np.random.Generator, length: int, dtype: str) -> Launch:
    aligned = align_up(length, as_dtype(dtype).block_length)
    x = random_array(rng, aligned, dtype, -100, 100)
    return Launch(x, Output(x[:length], padding=aligned - length), length)


EXERCISES = [
    Predict(
        name="lost-elements",
        solution=(27, 11, 3),
        hints=[
            "A block is 32 bytes whatever it holds. How many elements is that, for each dtype?",
            "The copy moves as many whole blocks as fit in 123 elements. The remainder is lost.",
        ],
        explanation="""
            A block holds 32 int8, 16 halves or 8 floats, and the copy drops what is left after the last whole
            block: 123 % 32, 123 % 16 and 123 % 8. The narrower the type, the more elements can go missing.
        """,
        wrong=[
            Wrong((96, 112, 120), misconception="Those are the elements that arrive. The rest are lost."),
            Wrong((5, 5, 5), misconception="That is the padding up to the next block. A copy rounds down."),
            Wrong((11, 11, 11), misconception="A block is 32 bytes. It is 16 elements only in half."),
            Wrong((27, 22, 12), misconception="Those are bytes. The question asks for elements."),
        ],
    ),
    Function(
        name="align-up",
        solution=align_up,
        cases=[
            *((value, multiple) for value in range(70) for multiple in (1, 2, 3, 7, 8, 16, 24, 32, 100)),
            *((base + step, 3200) for base in (3200, 256_000) for step in (-1, 0, 1)),
            *((value, 512) for value in (511, 512, 513, 258_113)),
            (2**24 + 1, 4096),
            (2**32 + 1, 2**17),
            (5_000_000_001, 100_003),
        ],
        huge_cases=[(2**53 + 1, 2), (10**18 + 1, 32)],
        hints=[
            "`value // multiple * multiple` rounds down. What could you add to `value` first?",
            "Add just enough to carry every value over the next multiple, except one that is on a multiple.",
            "Adding `multiple` is one too many: it would move 16 up to 32.",
        ],
        explanation="""
            Adding multiple - 1 carries every value past the next multiple, unless it is on one already. Then
            rounding down finishes the job. It uses whole numbers only, so the same line works in C++.

            The bit trick (value + multiple - 1) & ~(multiple - 1) is right only for powers of two, and a tile
            of 3200 is not one.
        """,
        wrong=[
            Wrong(Edit("(value + multiple - 1)", "value"), "value=1,", "That rounds down, as the chip does."),
            Wrong(Edit(" - 1", ""), "value=0,", "A value that is already a multiple must stay as it is."),
            Wrong(
                lambda value, multiple: (value + multiple - 1) & ~(multiple - 1),
                "multiple=3",
                "Masking off the low bits works only when the multiple is a power of two.",
            ),
            Wrong(
                Edit(" * multiple", ""),
                "value=1, multiple=2",
                "That is the number of blocks. Multiply it back to get elements.",
            ),
            Wrong(
                lambda value, multiple: max(multiple, align_up(value, multiple)),
                "value=0,",
                "0 is a multiple of everything, so it stays 0.",
            ),
            Wrong(
                lambda value, multiple: math.ceil(value / multiple) * multiple,
                f"value={2**53 + 1},",
                "The idea is right, but `/` goes through a float, which drops digits. Keep to `//` and `%`.",
            ),
        ],
    ),
    KernelExercise(
        name="any-dtype-copy",
        solution=copy_all,
        launch=launch_copy,
        cases=[
            {"length": length, "dtype": dtype}
            for length in (1, 7, 8, 9, 16, 17, 32, 33, 48, 123, 200, 256)
            for dtype in ("int8", "float16", "float32")
        ],
        hints=[
            "Where does the 16 come from? Is it the same for every dtype?",
            "A block holds `32 // x.dtype.sizeof()` elements. Round `length` up to a multiple of that.",
        ],
        explanation="""
            16 elements are one block only in half. In int8 they are half a block, so the copy is cut short.
            In float32 they are two, so it can run a block past the padded array. Work the block out from the
            dtype, and one kernel serves all three.
        """,
        wrong=[
            Wrong(
                Edit("32 // x.dtype.sizeof()", "32"),
                "out-of-bounds",
                "32 elements are whole blocks in every dtype, but more than the host has padded to.",
            ),
            Wrong(
                Edit("asc.ceildiv(length, block) * block", "length"),
                "truncated-copy",
                "A count that is not whole blocks is rounded down. Round it up first.",
            ),
            Wrong(
                Edit("asc.ceildiv(length, block)", "(length // block + 1)"),
                "out-of-bounds",
                "A length that is already whole blocks needs no extra block.",
            ),
            Wrong(
                Edit(
                    "asc.data_copy(z_gm, local, count)",
                    "for i in range(length): z_gm.set_value(i, local.get_value(i))",
                ),
                "one element at a time",
            ),
        ],
    ),
]
