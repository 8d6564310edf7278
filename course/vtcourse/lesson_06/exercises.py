"""Double buffering."""

from itertools import product

import numpy as np

from vtcourse.grading import (
    Edit,
    Function,
    KernelExercise,
    Launch,
    Output,
    Predict,
    Wrong,
    edge_cases,
    random_array,
)
from vtlib import asc

TIMED_TILE, TIMED_TILES, BUDGET_US = 8192, 16, 7.2


def pipelined(tiles: int, load: int, compute: int, store: int) -> int:
    return load + compute + store + (tiles - 1) * max(load, compute, store)


@asc.jit
def square(x: asc.GlobalAddress, z: asc.GlobalAddress, length: int, tile: asc.ConstExpr[int]) -> None:
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    x_slots = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 0, 2 * tile)
    z_slots = asc.LocalTensor(z.dtype, asc.TPosition.VECOUT, 2 * tile * x.dtype.sizeof(), 2 * tile)
    for slot in range(2):
        asc.set_flag(asc.HardEvent.V_MTE2, slot)
        asc.set_flag(asc.HardEvent.MTE3_V, slot)

    for i in range(asc.ceildiv(length, tile)):
        left = length - i * tile
        count = left if left < tile else tile
        slot = i % 2
        x_local, z_local = x_slots[slot * tile :], z_slots[slot * tile :]
        asc.wait_flag(asc.HardEvent.V_MTE2, slot)
        asc.data_copy(x_local, x_gm[i * tile :], count)
        asc.set_flag(asc.HardEvent.MTE2_V, slot)

        asc.wait_flag(asc.HardEvent.MTE2_V, slot)
        asc.wait_flag(asc.HardEvent.MTE3_V, slot)
        asc.mul(z_local, x_local, x_local, count)
        asc.set_flag(asc.HardEvent.V_MTE2, slot)
        asc.set_flag(asc.HardEvent.V_MTE3, slot)

        asc.wait_flag(asc.HardEvent.V_MTE3, slot)
        asc.data_copy(z_gm[i * tile :], z_local, count)
        asc.set_flag(asc.HardEvent.MTE3_V, slot)

    for slot in range(2):
        asc.wait_flag(asc.HardEvent.V_MTE2, slot)
        asc.wait_flag(asc.HardEvent.MTE3_V, slot)


def launch_square(rng: np.random.Generator, length: int, cores: int, tile: int, dtype: str) -> Launch:
    x = random_array(rng, length, dtype)
    if tile == TIMED_TILE:
        return Launch(x, Output(x * x), length, tile, cores=cores, budget_us=BUDGET_US, min_buffers=2)
    return Launch(x, Output(x * x), length, tile, cores=cores)


@asc.jit
def halve(x: asc.GlobalAddress, z: asc.GlobalAddress, tiles: int, tile: asc.ConstExpr[int]) -> None:
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    slots = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 0, 2 * tile)
    asc.set_flag(asc.HardEvent.MTE3_MTE2, 0)
    asc.set_flag(asc.HardEvent.MTE3_MTE2, 1)

    for i in range(tiles):
        slot = i % 2
        local = slots[slot * tile :]
        asc.wait_flag(asc.HardEvent.MTE3_MTE2, slot)
        asc.data_copy(local, x_gm[i * tile :], tile)
        asc.set_flag(asc.HardEvent.MTE2_V, slot)
        asc.wait_flag(asc.HardEvent.MTE2_V, slot)
        asc.muls(local, local, 0.5, tile)
        asc.set_flag(asc.HardEvent.V_MTE3, slot)
        asc.wait_flag(asc.HardEvent.V_MTE3, slot)
        asc.data_copy(z_gm[i * tile :], local, tile)
        asc.set_flag(asc.HardEvent.MTE3_MTE2, slot)

    asc.wait_flag(asc.HardEvent.MTE3_MTE2, 0)
    asc.wait_flag(asc.HardEvent.MTE3_MTE2, 1)


def launch_halve(rng: np.random.Generator, tiles: int, tile: int, dtype: str) -> Launch:
    x = random_array(rng, tiles * tile, dtype)
    return Launch(x, Output(x * 0.5), tiles, tile, min_overlap=0.5 if tiles > 5 else 0)


EXERCISES = [
    Function(
        name="pipeline-bound",
        solution=pipelined,
        cases=list(product((1, 2, 3, 4, 5, 64, 1000), *[(1, 2, 3, 10)] * 3)),
        wrong=[
            Wrong(
                lambda tiles, *costs: tiles * max(costs),
                says="tiles=1,",
                misconception="That is the busiest pipe alone. The pipeline also has to fill and to drain.",
            ),
            Wrong(
                lambda tiles, *costs: (tiles + 2) * max(costs),
                says="tiles=1,",
                misconception="Filling and draining cost what the other two stages cost, which may be less.",
            ),
            Wrong(
                lambda tiles, load, compute, store: tiles * load + compute + store,
                says="tiles=2,",
                misconception="The slowest stage sets the pace, and it is not always the load.",
            ),
        ],
        hints=[
            "How long does one tile take?",
            "Make one stage slow, and add tiles one at a time. By how much does each lengthen the whole?",
        ],
        explanation="""
            The first tile goes through all three stages. After it, one tile comes out for each turn of the slowest
            stage. With n tiles and equal stages that is n + 2 against 3n: 15 / 7 = 2.14 for five, and never 3.
        """,
    ),
    KernelExercise(
        name="ping-pong",
        solution=square,
        launch=launch_square,
        cases=[
            *edge_cases(cores=1, tile=128),
            {"length": TIMED_TILES * TIMED_TILE, "cores": 1, "tile": TIMED_TILE, "dtype": "float16"},
        ],
        wrong=[
            Wrong(
                Edit("slot = i % 2", "slot = 0"),
                says="Over the time budget",
                misconception="Each load still waits for the last mul. Give it a slot and an id of its own.",
            ),
            Wrong(
                Edit("z_slots[slot * tile :]", "z_slots"),
                says="Give each slot its own offset",
            ),
            Wrong(
                Edit("VECOUT, 2 * tile *", "VECOUT, tile *"),
                says="Set MTE3_MTE2",
                misconception="No flag is missing: z lies on top of x's second slot. Move it along.",
            ),
            Wrong(
                Edit(
                    "z_slots[slot * tile :]",
                    "z_slots",
                    also=Edit(
                        "MTE3_V, slot)\n        asc.mul",
                        "MTE3_V, 0)\n        asc.mul",
                        also=Edit(
                            "count)\n        asc.set_flag(asc.HardEvent.MTE3_V, slot",
                            "count)\n        asc.set_flag(asc.HardEvent.MTE3_V, 0",
                        ),
                    ),
                ),
                says="Too few buffers",
            ),
            Wrong(
                Edit("range(2):\n        asc.set_flag", "range(1):\n        asc.set_flag"),
                says="deadlock",
                misconception="Both slots start out free, so both need priming.",
            ),
        ],
        hints=[
            "Make each tensor 2 * tile long. Where must z start now?",
            "In the loop, slot = i % 2. Use it twice: to pick the half of each tensor, and as every flag's id.",
            "Prime the two backward flags for both slots, and wait for all four after the loop.",
        ],
        explanation="""
            The loop keeps its shape. Tile i uses slot i % 2 and that slot's flags, so its load waits for the mul of
            tile i - 2, which ended long ago, and no longer for that of tile i - 1.
        """,
    ),
    KernelExercise(
        name="never-overlap",
        solution=halve,
        launch=launch_halve,
        cases=[
            {"tiles": tiles, "tile": tile, "dtype": dtype}
            for tiles in (1, 2, 3, 4, 5, 12)
            for tile, dtype in ((4096, "float16"), (4800, "float32"))
        ],
        wrong=[
            Wrong(
                Edit("MTE3_MTE2, slot", "MTE3_MTE2, 0", also=Edit("MTE3_MTE2, 1", "MTE3_MTE2, 0")),
                says="with no wait between",
                misconception="A flag is one bit: priming id 0 twice does not make it count to two.",
            ),
            Wrong(
                Edit("    asc.wait_flag(asc.HardEvent.MTE3_MTE2, 1)", ""),
                says="still up",
                misconception="Both slots are primed, so both need a wait after the loop.",
            ),
            Wrong(
                Edit("MTE3_MTE2, slot", "MTE3_MTE2, 0"),
                says="overlap too little",
                misconception="While both slots share one flag, each load waits for the store just before it.",
            ),
            Wrong(
                Edit("    asc.set_flag(asc.HardEvent.MTE3_MTE2, 1)\n", ""),
                says="deadlock",
                misconception="Slot 1 has its own flag now, and that needs priming too.",
            ),
        ],
        hints=[
            "Which store does the load of tile 1 wait for? Which does it need to wait for?",
            "Give each slot its own MTE3_MTE2. Remember the lines before and after the loop.",
        ],
        explanation="""
            With one id for both slots, "free" meant "the last store has ended", whichever slot that was, so the pipes
            took turns. With an id for each slot, a load waits only for the store that last read its own slot.
        """,
    ),
    Predict(
        name="circulating-faults",
        solution=("MTE2", "MTE3", "MTE2_V", 2560),
        wrong=[
            Wrong(
                ("MTE1", "MTE2", "MTE1_V", 2560),
                misconception="Those are the comments' names. MTE1 belongs to the Cube.",
            ),
            Wrong(
                ("MTE2", "MTE3", "MTE2_V", 1024),
                misconception="Each core starts at its own tile. Where does it stop?",
            ),
            Wrong(("MTE2", "MTE3", "MTE2_V", 4096), misconception="Only core 0 does all four tiles."),
            Wrong(
                ("MTE2", "MTE3", "V_MTE2", 2560),
                misconception="That one is missing too, but it holds back the load, not the add.",
            ),
        ],
        hints=[
            "The add reads what the prefetch wrote one round earlier. Which pipe must tell which?",
            "Write out range(first, 4) for each of the four cores.",
        ],
        explanation="""
            Loads are on MTE2 and stores on MTE3. A barrier on V does not wait for MTE2, so only a core's first tile is
            safe, and the other three, 768 elements, can be wrong: the add needs MTE2_V. (Both backward flags are
            missing too.) And every core runs to the end, so they store 4 + 3 + 2 + 1 tiles, or 2560 elements, for
            1024 outputs, and core 0 takes as long as if it were alone.
        """,
    ),
]
