"""Pipes and flags."""

import numpy as np

from vtcourse.grading import Edit, KernelExercise, Launch, Output, Predict, Wrong, random_array
from vtlib import asc

CASES = [
    {"tiles": tiles, "tile": tile, "dtype": dtype}
    for tiles in (1, 2, 3, 4, 9)
    for tile, dtype in ((3200, "float16"), (4000, "float32"))
]


@asc.jit
def triple(x: asc.GlobalAddress, z: asc.GlobalAddress, tiles: int, tile: asc.ConstExpr[int]) -> None:
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    local = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 0, tile)

    for i in range(tiles):
        if i > 0:
            asc.wait_flag(asc.HardEvent.MTE3_MTE2)
        asc.data_copy(local, x_gm[i * tile :], tile)
        asc.set_flag(asc.HardEvent.MTE2_V)

        asc.wait_flag(asc.HardEvent.MTE2_V)
        asc.muls(local, local, 3, tile)
        asc.set_flag(asc.HardEvent.V_MTE3)

        asc.wait_flag(asc.HardEvent.V_MTE3)
        asc.data_copy(z_gm[i * tile :], local, tile)
        if i < tiles - 1:
            asc.set_flag(asc.HardEvent.MTE3_MTE2)


def launch_triple(rng: np.random.Generator, tiles: int, tile: int, dtype: str) -> Launch:
    x = random_array(rng, tiles * tile, dtype)
    return Launch(x, Output(x * 3), tiles, tile, flags_only=True)


@asc.jit
def negate(x: asc.GlobalAddress, z: asc.GlobalAddress, tiles: int, tile: asc.ConstExpr[int]) -> None:
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    x_local = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 0, tile)
    z_local = asc.LocalTensor(z.dtype, asc.TPosition.VECOUT, tile * x.dtype.sizeof(), tile)
    asc.set_flag(asc.HardEvent.V_MTE2)  # both buffers start out free
    asc.set_flag(asc.HardEvent.MTE3_V)

    for i in range(tiles):
        asc.wait_flag(asc.HardEvent.V_MTE2)
        asc.data_copy(x_local, x_gm[i * tile :], tile)
        asc.set_flag(asc.HardEvent.MTE2_V)

        asc.wait_flag(asc.HardEvent.MTE2_V)
        asc.wait_flag(asc.HardEvent.MTE3_V)
        asc.muls(z_local, x_local, -1, tile)
        asc.set_flag(asc.HardEvent.V_MTE2)
        asc.set_flag(asc.HardEvent.V_MTE3)

        asc.wait_flag(asc.HardEvent.V_MTE3)
        asc.data_copy(z_gm[i * tile :], z_local, tile)
        asc.set_flag(asc.HardEvent.MTE3_V)

    asc.wait_flag(asc.HardEvent.V_MTE2)  # the last tile's sets
    asc.wait_flag(asc.HardEvent.MTE3_V)


def launch_negate(rng: np.random.Generator, tiles: int, tile: int, dtype: str) -> Launch:
    x = random_array(rng, tiles * tile, dtype)
    return Launch(x, Output(-x), tiles, tile, min_overlap=0.3 if tiles > 4 else 0)


EXERCISES = [
    Predict(
        name="name-the-flags",
        solution=("MTE2_MTE3", "MTE3_MTE2"),
        wrong=[
            Wrong(
                ("V_MTE3", "V_MTE2"), misconception="V has no work in this kernel, so it has nothing to tell."
            ),
            Wrong(
                ("MTE3_MTE2", "MTE2_MTE3"), misconception="The pipe that waits comes second in a flag's name."
            ),
        ],
        hints=[
            "Which pipe writes the buffer, and which reads it?",
            'A_B means "A tells B", so B is the one that waits.',
        ],
        explanation="""
            MTE2 writes the buffer and MTE3 reads it. So "it is full" is MTE2_MTE3, and "it is free again" is
            MTE3_MTE2. Flags follow from who touches the bytes: there is no fixed list of four.
        """,
    ),
    KernelExercise(
        name="missing-flag",
        solution=triple,
        launch=launch_triple,
        cases=CASES,
        wrong=[
            Wrong(
                Edit("MTE3_MTE2", "MTE3_V"),
                says="race",
                misconception="The buffer's last reader is the store, and its next writer is the load. Join those two.",
            ),
            Wrong(
                Edit("if i < tiles - 1:", "if i < tiles:"),
                says="flag-misuse",
                misconception="The last tile's set has no wait to match it.",
            ),
            Wrong(
                Edit("if i > 0:", "if i >= 0:"),
                says="deadlock",
                misconception="The first load has no store to wait for.",
            ),
            Wrong(
                Edit(
                    "asc.wait_flag(asc.HardEvent.MTE3_MTE2)",
                    "asc.pipe_barrier(asc.PipeID.PIPE_ALL)",
                    also=Edit("asc.set_flag(asc.HardEvent.MTE3_MTE2)", "pass"),
                ),
                says="Use flags alone",
            ),
        ],
        hints=[
            "Who is the last to read `local` before the next load overwrites it?",
            "V_MTE2 is set when V's work has ended, wherever its line stands. It knows nothing of the store.",
            "The load must wait for MTE3.",
        ],
        explanation="""
            In the sample, V is the last reader of x_local, so V frees it. In place, the last reader is the store,
            so the flag is MTE3_MTE2. Writing set_flag(V_MTE2) below the store does not help: that set goes into
            V's queue. The price of one buffer is that nothing can overlap.
        """,
    ),
    KernelExercise(
        name="mend-deadlock",
        solution=negate,
        launch=launch_negate,
        cases=CASES,
        wrong=[
            Wrong(
                Edit(
                    "    asc.wait_flag(asc.HardEvent.V_MTE2)  # the last tile's sets\n"
                    "    asc.wait_flag(asc.HardEvent.MTE3_V)",
                    "",
                ),
                says="flag-misuse",
                misconception="It no longer hangs, but each backward flag now has one more set than it has waits.",
            ),
            Wrong(
                Edit("free\n    asc.set_flag(asc.HardEvent.MTE3_V)", "free"),
                says="deadlock",
                misconception="Each backward flag has a first wait that nothing sets.",
            ),
            Wrong(
                Edit("z_local, tile)\n", "z_local, tile)\n        asc.pipe_barrier(asc.PipeID.PIPE_ALL)\n"),
                says="overlap too little",
                misconception="That is safe, but the next load now waits for the store, whose buffer it never touches.",
            ),
        ],
        hints=[
            "On the first tile, who has set V_MTE2? And MTE3_V?",
            "Either skip those waits on the first tile, or set both flags once before the loop.",
            "Then count again: the last tile's sets need waits too, or must be skipped.",
        ],
        explanation="""
            A buffer is free before its first use, but nobody has said so. Here both "free" flags are set once before
            the loop, and waited for once after it, so that sets and waits come out even. Skipping the first wait
            and the last set, as the sample does, is just as good.
        """,
    ),
]
