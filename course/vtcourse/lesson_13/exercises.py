"""Lesson 13: the bug clinic. Each solution is its case, mended; the lesson credits the reports behind them."""

import numpy as np

from vtcourse.grading import Edit, KernelExercise, Launch, Output, Wrong, random_array
from vtlib import asc


@asc.jit
def case_1(x: asc.GlobalAddress, y: asc.GlobalAddress, z: asc.GlobalAddress, length: int, tile: int) -> None:
    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    y_gm.set_global_buffer(y)
    z_gm.set_global_buffer(z)
    x_local = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 0, tile)
    y_local = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 4096, tile)
    z_local = asc.LocalTensor(asc.float32, asc.TPosition.VECOUT, 8192, tile)
    row = asc.DataCopyExtParams(1, tile * 4, 0, 0, 0)
    filler = asc.DataCopyPadExtParams(asc.float32, False, 0, 0, 0)

    for start in range(0, length, tile):
        asc.data_copy_pad(x_local, x_gm[start:], row, filler)
        asc.data_copy_pad(y_local, y_gm[start:], row, filler)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.add(z_local, x_local, y_local, tile)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy_pad(z_gm[start:], z_local, row)


@asc.jit
def case_2(x: asc.GlobalAddress, y: asc.GlobalAddress, z: asc.GlobalAddress, length: int, tile: int) -> None:
    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    y_gm.set_global_buffer(y)
    z_gm.set_global_buffer(z)
    x_local = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 0, tile)
    y_local = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 4096, tile)
    z_local = asc.LocalTensor(asc.float32, asc.TPosition.VECOUT, 8192, tile)

    for start in range(0, length, tile):
        left = length - start
        count = tile if tile < left else left
        asc.data_copy(x_local, x_gm[start:], count)
        asc.data_copy(y_local, y_gm[start:], count)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.add(z_local, x_local, y_local, count)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(z_gm[start:], z_local, count)


@asc.jit
def case_3(x: asc.GlobalAddress, y: asc.GlobalAddress, z: asc.GlobalAddress, length: int, tile: int) -> None:
    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    y_gm.set_global_buffer(y)
    z_gm.set_global_buffer(z)
    row_bytes = asc.ceildiv(tile * 4, 32) * 32
    x_local = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 0, tile)
    y_local = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, row_bytes, tile)
    z_local = asc.LocalTensor(asc.float32, asc.TPosition.VECOUT, 2 * row_bytes, tile)
    row = asc.DataCopyExtParams(1, tile * 4, 0, 0, 0)
    filler = asc.DataCopyPadExtParams(asc.float32, False, 0, 0, 0)

    for start in range(0, length, tile):
        asc.data_copy_pad(x_local, x_gm[start:], row, filler)
        asc.data_copy_pad(y_local, y_gm[start:], row, filler)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.add(z_local, x_local, y_local, tile)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy_pad(z_gm[start:], z_local, row)


@asc.jit
def case_4(x: asc.GlobalAddress, y: asc.GlobalAddress, z: asc.GlobalAddress, length: int, tile: int) -> None:
    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    y_gm.set_global_buffer(y)
    z_gm.set_global_buffer(z)
    x_local = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 0, tile)
    y_local = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 4096, tile)
    z_local = asc.LocalTensor(asc.float32, asc.TPosition.VECOUT, 8192, tile)

    tiles = length // tile
    first = asc.get_block_idx() * tiles // asc.get_block_num()
    stop = (asc.get_block_idx() + 1) * tiles // asc.get_block_num()
    for i in range(first, stop):
        asc.data_copy(x_local, x_gm[i * tile :], tile)
        asc.data_copy(y_local, y_gm[i * tile :], tile)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.add(z_local, x_local, y_local, tile)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(z_gm[i * tile :], z_local, tile)


@asc.jit
def case_5(x: asc.GlobalAddress, y: asc.GlobalAddress, z: asc.GlobalAddress, length: int, tile: int) -> None:
    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    y_gm.set_global_buffer(y)
    z_gm.set_global_buffer(z)
    x_local = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 0, tile)
    y_local = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 4096, tile)
    z_local = asc.LocalTensor(asc.float32, asc.TPosition.VECOUT, 8192, tile)

    for start in range(0, length, tile):
        if start > 0:
            asc.wait_flag(asc.HardEvent.V_MTE2)
        asc.data_copy(x_local, x_gm[start:], tile)
        asc.data_copy(y_local, y_gm[start:], tile)
        asc.set_flag(asc.HardEvent.MTE2_V)
        asc.wait_flag(asc.HardEvent.MTE2_V)
        if start > 0:
            asc.wait_flag(asc.HardEvent.MTE3_V)
        asc.add(z_local, x_local, y_local, tile)
        if start + tile < length:
            asc.set_flag(asc.HardEvent.V_MTE2)
        asc.set_flag(asc.HardEvent.V_MTE3)
        asc.wait_flag(asc.HardEvent.V_MTE3)
        asc.data_copy(z_gm[start:], z_local, tile)
        if start + tile < length:
            asc.set_flag(asc.HardEvent.MTE3_V)


@asc.jit
def case_6(x: asc.GlobalAddress, y: asc.GlobalAddress, z: asc.GlobalAddress, length: int, tile: int) -> None:
    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    y_gm.set_global_buffer(y)
    z_gm.set_global_buffer(z)

    asc.set_flag(asc.HardEvent.MTE3_MTE2, 0)
    asc.set_flag(asc.HardEvent.MTE3_MTE2, 1)
    for i in range(length // tile):
        slot = i % 2
        x_local = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, slot * 4096, tile)
        y_local = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 8192 + slot * 4096, tile)
        z_local = asc.LocalTensor(asc.float32, asc.TPosition.VECOUT, 16384 + slot * 4096, tile)
        asc.wait_flag(asc.HardEvent.MTE3_MTE2, slot)
        asc.data_copy(x_local, x_gm[i * tile :], tile)
        asc.data_copy(y_local, y_gm[i * tile :], tile)
        asc.set_flag(asc.HardEvent.MTE2_V, slot)
        asc.wait_flag(asc.HardEvent.MTE2_V, slot)
        asc.add(z_local, x_local, y_local, tile)
        asc.set_flag(asc.HardEvent.V_MTE3, slot)
        asc.wait_flag(asc.HardEvent.V_MTE3, slot)
        asc.data_copy(z_gm[i * tile :], z_local, tile)
        asc.set_flag(asc.HardEvent.MTE3_MTE2, slot)
    asc.wait_flag(asc.HardEvent.MTE3_MTE2, 0)
    asc.wait_flag(asc.HardEvent.MTE3_MTE2, 1)


@asc.jit
def case_7(x: asc.GlobalAddress, y: asc.GlobalAddress, z: asc.GlobalAddress, length: int, tile: int) -> None:
    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    y_gm.set_global_buffer(y)
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    x_queue, y_queue = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECIN, 1)
    z_queue = asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(x_queue, 2, tile * 4)
    pipe.init_buffer(y_queue, 2, tile * 4)
    pipe.init_buffer(z_queue, 2, tile * 4)

    for start in range(0, length, tile):
        left = length - start
        count = tile if tile < left else left
        x_local, y_local = x_queue.alloc_tensor(asc.float32), y_queue.alloc_tensor(asc.float32)
        asc.data_copy(x_local, x_gm[start:], count)
        asc.data_copy(y_local, y_gm[start:], count)
        x_queue.enque(x_local)
        y_queue.enque(y_local)

        x_local, y_local = x_queue.deque(asc.float32), y_queue.deque(asc.float32)
        z_local = z_queue.alloc_tensor(asc.float32)
        asc.add(z_local, x_local, y_local, count)
        z_queue.enque(z_local)
        x_queue.free_tensor(x_local)
        y_queue.free_tensor(y_local)

        z_local = z_queue.deque(asc.float32)
        asc.data_copy(z_gm[start:], z_local, count)
        z_queue.free_tensor(z_local)


@asc.jit
def case_8(x: asc.GlobalAddress, y: asc.GlobalAddress, z: asc.GlobalAddress, length: int, tile: int) -> None:
    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    y_gm.set_global_buffer(y)
    z_gm.set_global_buffer(z)
    x_local = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 0, tile)
    y_local = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 4096, tile)
    z_local = asc.LocalTensor(asc.float32, asc.TPosition.VECOUT, 8192, tile)

    for i in range(asc.ceildiv(length, tile)):
        left = length - i * tile
        count = tile if tile < left else left
        asc.data_copy(x_local, x_gm[i * tile :], count)
        asc.data_copy(y_local, y_gm[i * tile :], count)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.add(z_local, x_local, y_local, count)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(z_gm[i * tile :], z_local, count)


def launch(
    rng: np.random.Generator, length: int, tile: int, cores: int = 1, budget_us: float | None = None
) -> Launch:
    x, y = (random_array(rng, length, "float32") for _ in range(2))
    return Launch(x, y, Output(x + y), length, tile, cores=cores, budget_us=budget_us)


# Each first wrong answer is the case's own bug, with a change that makes it an attempt and mends nothing.
NO_CURE = Edit("set_global_buffer(z)", "set_global_buffer(z, length)")

ROWS = [{"length": rows * tile, "tile": tile} for tile in (1, 4, 8, 12, 21, 255) for rows in (1, 2, 5)]
WHOLE_TILES = [{"length": tiles * tile, "tile": tile} for tile in (64, 256) for tiles in (1, 2, 3, 4, 7)]
WITH_TAILS = [{"length": n, "tile": tile} for tile in (64, 256) for n in (8, 56, 64, 72, 160, 256, 504, 1096)]
SHARED = [
    {"length": tiles * 64, "tile": 64, "cores": cores}
    for cores in (1, 3, 4)
    for tiles in (1, 2, 4, 7, 12, 33)
]

EXERCISES = [
    KernelExercise(
        name="holes-in-rows",
        solution=case_1,
        launch=launch,
        cases=ROWS,
        wrong=[
            Wrong(
                Edit(
                    "asc.data_copy_pad(z_gm[start:], z_local, row)",
                    "asc.data_copy(z_gm[start:], z_local, tile)",
                    NO_CURE,
                ),
                says="truncated-copy",
            ),
            Wrong(
                Edit(
                    "asc.data_copy_pad(z_gm[start:], z_local, row)",
                    "asc.data_copy(z_gm[start:], z_local, asc.ceildiv(tile, 8) * 8)",
                ),
                says="out-of-bounds",
                misconception="Rounding the count up trades the hole for a store past the end of the row.",
            ),
            Wrong(
                Edit(
                    "asc.data_copy_pad(z_gm[start:], z_local, row)",
                    "asc.data_copy_pad(z_gm[start:], z_local, asc.DataCopyExtParams(1, tile, 0, 0, 0))",
                ),
                says="block_len",
                misconception="DataCopyExtParams counts bytes, not elements.",
            ),
        ],
        hints=[
            "Look at the copies. How long is each store, beside each load?",
            "12 floats are 48 bytes. What does data_copy do with a count that is not whole 32-byte blocks?",
        ],
        explanation="""
            data_copy rounds its count down to whole blocks, in silence: 8 floats of 12. Rows of 8 or 16
            hide that. The loads already use data_copy_pad, and the store must too.
        """,
    ),
    KernelExercise(
        name="rare-crash",
        solution=case_2,
        launch=launch,
        cases=WITH_TAILS,
        wrong=[
            Wrong(
                Edit(
                    "x_gm[start:], count",
                    "x_gm[start:], tile",
                    Edit("y_gm[start:], count", "y_gm[start:], tile", NO_CURE),
                ),
                says="out-of-bounds",
            ),
            Wrong(
                Edit("range(0, length, tile)", "range(0, length - tile + 1, tile)"),
                says="never to have been written",
                misconception="Skipping the tail tile ends the crash and loses its results.",
            ),
            Wrong(
                Edit(
                    "x_gm[start:], count",
                    "x_gm[start:], tile",
                    Edit("x_gm.set_global_buffer(x)", "x_gm.set_global_buffer(x, length + tile)"),
                ),
                says="out-of-bounds",
            ),
        ],
        hints=[
            "The output is right, so look at the copies, near the dashed line.",
            "The last store is short. Are the last loads?",
        ],
        explanation="""
            The last loads took a whole tile, and so read past the end of x and y. The extra values were
            never stored, so every test passed; the chip objects only when nothing is mapped at those
            addresses. Load count elements, as the store does.
        """,
    ),
    KernelExercise(
        name="aborts-on-narrow-rows",
        solution=case_3,
        launch=launch,
        cases=[*ROWS, {"length": 2 * 16_381, "tile": 16_381}],
        wrong=[
            Wrong(
                Edit("row_bytes = asc.ceildiv(tile * 4, 32) * 32", "row_bytes = tile * 4", NO_CURE),
                says="misaligned",
            ),
            Wrong(
                Edit("row_bytes = asc.ceildiv(tile * 4, 32) * 32", "row_bytes = tile * 4 // 32 * 32"),
                says="Smallest failing case: length=1, tile=1",
                misconception="Rounded down, the addresses are aligned and the tensors overlap. Round up.",
            ),
            Wrong(
                Edit("row_bytes = asc.ceildiv(tile * 4, 32) * 32", "row_bytes = 32"),
                says="tile=12",
                misconception="One block is enough only for rows of up to 8 floats.",
            ),
            Wrong(Edit("row_bytes = asc.ceildiv(tile * 4, 32) * 32", "row_bytes = 512"), says="tile=255"),
        ],
        hints=[
            "Write down the three UB addresses for a row of 4 floats.",
            "Every tensor in UB must start on a multiple of 32 bytes. asc.ceildiv(a, b) divides, rounding up.",
        ],
        explanation="""
            Packed tightly, rows of 4 floats put the tensors at UB bytes 0, 16 and 32, and 16 is not on a
            block's edge. Round the size up to whole blocks before you use it as a step between addresses.
        """,
    ),
    KernelExercise(
        name="no-speed-up",
        solution=case_4,
        launch=launch,
        cases=[*SHARED, {"length": 96 * 64, "tile": 64, "cores": 4, "budget_us": 10}],
        wrong=[
            Wrong(
                Edit(
                    "    stop = (asc.get_block_idx() + 1) * tiles // asc.get_block_num()\n",
                    "",
                    Edit("range(first, stop)", "range(first, tiles)", NO_CURE),
                ),
                says="core-overlap",
            ),
            Wrong(
                Edit(
                    "(asc.get_block_idx() + 1) * tiles // asc.get_block_num()",
                    "first + tiles // asc.get_block_num()",
                ),
                says="never to have been written",
                misconception="Equal shares, rounded down, leave the remainder to nobody.",
            ),
            Wrong(
                Edit(
                    "(asc.get_block_idx() + 1) * tiles // asc.get_block_num()",
                    "first + asc.ceildiv(tiles, asc.get_block_num())",
                ),
                says="core-overlap",
                misconception="A share that is rounded up runs into the next core's.",
            ),
            Wrong(
                Edit(
                    "tiles // asc.get_block_num()",
                    "tiles // min(2, asc.get_block_num())",
                    Edit("range(first, stop)", "range(first, min(stop, tiles))"),
                ),
                says="Over the time budget",
            ),
        ],
        hints=[
            "Look at the copies, core by core. Where does each core stop?",
            "A core should stop where the next one starts: the formula for `first`, with the next core's number.",
        ],
        explanation="""
            Each core began at its own share and ran to the end, so core 0 did all the work and the others
            repeated parts of it. They stored the same values, which is why z was right. Stopping where the
            next core starts covers every tile once, for any remainder.
        """,
    ),
    KernelExercise(
        name="wrong-under-load",
        solution=case_5,
        launch=launch,
        cases=WHOLE_TILES,
        wrong=[
            Wrong(
                Edit(
                    "        if start > 0:\n            asc.wait_flag(asc.HardEvent.V_MTE2)\n",
                    "",
                    Edit(
                        "        if start + tile < length:\n            asc.set_flag(asc.HardEvent.V_MTE2)\n",
                        "",
                        Edit(
                            "        if start > 0:\n            asc.wait_flag(asc.HardEvent.MTE3_V)\n",
                            "",
                            Edit(
                                "        if start + tile < length:\n            asc.set_flag(asc.HardEvent.MTE3_V)\n",
                                "",
                                NO_CURE,
                            ),
                        ),
                    ),
                ),
                says="race",
            ),
            Wrong(
                Edit(
                    "        if start > 0:\n            asc.wait_flag(asc.HardEvent.MTE3_V)\n",
                    "",
                    Edit(
                        "        if start + tile < length:\n            asc.set_flag(asc.HardEvent.MTE3_V)\n",
                        "",
                    ),
                ),
                says="MTE3_V",
            ),
            Wrong(
                Edit("start + tile < length", "start < length"),
                says="flag-misuse",
                misconception="The last tile must not set a flag that nothing will wait for.",
            ),
        ],
        hints=[
            "Shuffle the order of the pipes, then look at the timeline. What stops the second load "
            "from starting early?",
            "The two flags say that a buffer is full. Nothing says that it is free again, for the "
            "inputs or for the output.",
            "Add V_MTE2 from the add to the next loads, and MTE3_V from the store to the next add. "
            "The first tile does not wait, and the last does not set.",
        ],
        explanation="""
            A buffer that is used again needs a flag in each direction. Without V_MTE2 the next load can
            overwrite what the add is reading; without MTE3_V the next add can overwrite what the store is
            reading. On a quiet chip the timing happens to be kind.
        """,
    ),
    KernelExercise(
        name="hangs-on-two-tiles",
        solution=case_6,
        launch=launch,
        cases=[*WHOLE_TILES, {"length": 32 * 256, "tile": 256, "budget_us": 9.5}],
        wrong=[
            Wrong(
                Edit(
                    "    asc.set_flag(asc.HardEvent.MTE3_MTE2, 1)\n",
                    "",
                    Edit("    asc.wait_flag(asc.HardEvent.MTE3_MTE2, 1)\n", "", NO_CURE),
                ),
                says="deadlock",
            ),
            Wrong(
                Edit("    asc.wait_flag(asc.HardEvent.MTE3_MTE2, 1)\n", ""),
                says="flag-misuse",
                misconception="A flag that is set before the loop must be waited for after it, or it stays up for the "
                "next kernel.",
            ),
            Wrong(
                Edit("set_flag(asc.HardEvent.MTE3_MTE2, 1)", "set_flag(asc.HardEvent.MTE3_MTE2, 0)"),
                says="flag-misuse",
                misconception="A flag is one bit, not a counter: each buffer needs its own id.",
            ),
            Wrong(
                Edit("slot = i % 2", "slot = 0"),
                says="Over the time budget",
                misconception="That ends the hang by making each load wait for the last store. "
                "Keep both slots, each with its own flag.",
            ),
        ],
        hints=[
            "Shorten the length to one tile, then make it two. What is the first thing that tile 1 waits for?",
            "Who sets MTE3_MTE2 id 1 before its first wait? And what is still set when the loop ends?",
        ],
        explanation="""
            Both buffers start out free, so both of their flags must be set before the loop. Only id 0 was,
            and tile 1 waited for a store that could only come after it. Each flag that is primed is also
            waited for at the end.
        """,
    ),
    KernelExercise(
        name="wrong-when-long",
        solution=case_7,
        launch=launch,
        cases=[*WITH_TAILS, {"length": 2 * 7680 + 8, "tile": 7680}],
        wrong=[
            Wrong(Edit("2, tile * 4)", "2, tile)", NO_CURE), says="takes bytes"),
            Wrong(Edit("2, tile * 4)", "2, 1024)"), says="tile=7680"),
            Wrong(
                Edit("2, tile * 4)", "2, tile * 2)"),
                says="out-of-bounds",
                misconception="A float takes 4 bytes.",
            ),
            Wrong(Edit("z_queue, 2, tile * 4)", "z_queue, 2, tile)"), says="z_local"),
        ],
        hints=[
            "The copies are all in the right places in GM, so the trouble is in UB. At what length does it begin?",
            "What is the unit of init_buffer's last argument?",
        ],
        explanation="""
            init_buffer takes bytes, so each buffer held a quarter of a tile and ran on into its neighbours:
            loading y overwrote part of x. A short input fits, and passes. Multiply by the size of an
            element.
        """,
    ),
    KernelExercise(
        name="passes-every-check",
        solution=case_8,
        launch=launch,
        cases=WITH_TAILS,
        wrong=[
            Wrong(
                Edit(
                    "x_gm[i * tile :]",
                    "x_gm[i * count :]",
                    Edit("y_gm[i * tile :]", "y_gm[i * count :]", NO_CURE),
                ),
                says="Wrong values",
            ),
            Wrong(Edit("y_gm[i * tile :]", "y_gm[i * count :]"), says="Wrong values"),
            Wrong(
                Edit("_gm[i * tile :]", "_gm[i * count :]"),
                says="never to have been written",
                misconception="The loads and the store now agree, and both are in the wrong place. Every earlier tile "
                "was full.",
            ),
        ],
        hints=[
            "What could be wrong with a kernel, and leave 1 + 1 = 2 everywhere? Change the data.",
            "Compare the last loads with the last store. A tile's length and its start are different things.",
        ],
        explanation="""
            The tail's length was also used as the stride, so the last tile was loaded from the wrong place.
            That place was inside the arrays, and so no rule was broken: the emulator cannot know what you
            meant. Only data that differs from element to element, against a reference, shows it.
        """,
    ),
]
