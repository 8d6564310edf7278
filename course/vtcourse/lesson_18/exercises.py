"""Ascend C."""

import struct

import numpy as np

from vtcourse.grading import Edit, Launch, Output, Predict, Wrong, random_array
from vtcourse.grading.cpp import CppExercise, cell
from vtlib.hardware import align_up, ceil_div
from vtlib.tiling.vector import tile_vector


def launch_add(rng: np.random.Generator, length: int, cores: int) -> Launch:
    x, y = (random_array(rng, length, "float16") for _ in range(2))
    plan = tile_vector(length, cores)
    former, tail = ((it, *divmod(it, plan.tile)) for it in (plan.former_length, plan.tail_length))
    tiling = struct.pack("<7I", plan.former_num, *former, *tail)
    return Launch(x, y, Output(x + y), tiling, cores=cores, flags_only=True)


def launch_halve(rng: np.random.Generator, tiles: int, cores: int) -> Launch:
    x = random_array(rng, cores * tiles * 4096, "float16")
    return Launch(x, Output(x / 2), tiles, cores=cores)


def launch_negate(rng: np.random.Generator, length: int, cores: int) -> Launch:
    x = random_array(rng, length, "float16")
    return Launch(x, Output(-x), length, align_up(ceil_div(length, cores), 16), cores=cores)


_GUARD = "if (start >= length) return;  // compare first, and only then subtract"

EXERCISES = [
    CppExercise(
        name="cpp-sample",
        solution=cell(__file__, "add_custom.cpp"),
        launch=launch_add,
        cases=[
            {"length": length, "cores": cores}
            for length, cores in (
                (16, 1),
                (48, 4),
                (3200, 1),
                (3216, 1),
                (6384, 2),
                (9600, 1),
                (256_000, 8),
                (256_064, 8),
                (258_112, 8),
                (260_096, 8),
            )
        ],
        wrong=[
            Wrong(
                Edit("tileNum + (lastLength > 0)", "tileNum"),
                says="Wrong values",
                misconception="tileNum counts whole tiles only. A tail tile is one more round.",
            ),
            Wrong(
                Edit("t.formerNum * t.formerLength + (core - t.formerNum) * length", "core * length"),
                says="core-overlap",
                misconception="A tail core starts after all the former cores, and those are longer than it is.",
            ),
            Wrong(
                Edit(
                    "if (i > 0) WaitFlag<HardEvent::MTE3_V>(EVENT_ID0);",
                    "",
                    also=Edit("if (i + 1 < rounds) SetFlag<HardEvent::MTE3_V>(EVENT_ID0);", ""),
                ),
                says="SetFlag<HardEvent::MTE3_V>",
            ),
        ],
        hints=[
            "A former core starts at core * formerLength. A tail core starts where the former cores end, "
            "plus the tail cores before it.",
            "There are tileNum rounds of TILE elements, and one more of lastLength unless that is 0.",
            "The four flags are those of lesson 05. Wait for V_MTE2 and MTE3_V in every round but the first, "
            "and set them in every round but the last.",
        ],
        explanation="""
            This is lesson 05's kernel, call for call. The last round is tested as i + 1 < rounds, and not as
            i < rounds - 1: the habit of adding on the other side keeps an unsigned number from going below zero.
        """,
    ),
    Predict(
        name="cpp-arithmetic",
        solution=(11_264, 128),
        wrong=[
            Wrong(
                (76_800, 128), misconception="A uint16_t keeps only the remainder after dividing by 65536."
            ),
            Wrong(
                (65_535, 128),
                misconception="A C++ integer does not stop at its largest value. It wraps round.",
            ),
            Wrong((11_264, -28), misconception="left is unsigned, so it cannot be negative. It wraps round."),
            Wrong((11_264, 0), misconception="An unsigned number does not stop at zero. It wraps round."),
        ],
        hints=[
            "A uint16_t holds 0 to 65535. What is left of 76800 after taking 65536 away?",
            "100 - 128 as a uint32_t is 2**32 - 28. Is that less than 128?",
        ],
        explanation="""
            3 * 25600 is 76800, of which 16 bits keep 11264: that is inside core 0's share. 100 - 128 wraps to
            4294967268, so the core takes a whole tile, and all of it lies past the end of the data.
        """,
    ),
    CppExercise(
        name="cpp-narrowed",
        solution=cell(__file__, "halve.cpp"),
        launch=launch_halve,
        cases=[
            {"tiles": tiles, "cores": cores} for tiles, cores in ((1, 1), (2, 8), (3, 8), (17, 1), (9, 4))
        ],
        wrong=[
            Wrong(
                Edit(
                    "inline uint64_t TileStart",
                    "inline uint16_t TileStart",
                    also=Edit("uint64_t core", "int core"),
                ),
                says="Wrong values",
                misconception="The number is cut down as TileStart returns it. A wider variable cannot bring it back.",
            ),
            Wrong(Edit("uint64_t start", "int16_t start"), says="out-of-bounds"),
        ],
        hints=[
            "The first wrong element is 65536, which is 2**16. Which number has only 16 bits?",
            "Follow start backwards, through every type that it passes.",
        ],
        explanation="""
            TileStart computed in 32 bits, and returned 16 of them. Every start from 65536 on wrapped round to the front
            of the array. Give offsets into GM 64 bits all the way: a tensor can have more than 2**32 elements, too.
        """,
    ),
    CppExercise(
        name="cpp-underflow",
        solution=cell(__file__, "negate.cpp"),
        launch=launch_negate,
        cases=[
            {"length": length, "cores": cores}
            for length, cores in (
                (16, 1),
                (16, 2),
                (32, 4),
                (112, 4),
                (144, 8),
                (4096, 8),
                (4112, 8),
                (16_016, 48),
            )
        ],
        wrong=[
            Wrong(
                Edit(_GUARD, "if (length - start < 0) return;"),
                says="out-of-bounds",
                misconception="length - start is unsigned, so it is never below 0. Compare start with length.",
            ),
            Wrong(
                Edit(_GUARD, "if (start + share > length) return;"),
                says="Wrong values",
                misconception="That also sends home the core that has the last, short piece.",
            ),
        ],
        hints=[
            "Work out start and left for the last core of the failing case.",
            "The author did think of idle cores. Can `left <= 0` be true for any left but 0?",
        ],
        explanation="""
            A core that starts past the end got a left of about four thousand million, so the guard let it through with
            a full share. Compare before you subtract. In Python, left would have been negative, and the guard right.
        """,
    ),
]
