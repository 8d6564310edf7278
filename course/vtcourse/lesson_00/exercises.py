"""Start here."""

import numpy as np

from vtcourse.grading import Edit, KernelExercise, Launch, Output, Predict, Wrong, random_array
from vtlib import asc


@asc.jit
def square(x: asc.GlobalAddress, z: asc.GlobalAddress, tile: asc.ConstExpr[int]) -> None:
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    x_local = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 0, tile)
    z_local = asc.LocalTensor(z.dtype, asc.TPosition.VECOUT, tile * x.dtype.sizeof(), tile)

    asc.data_copy(x_local, x_gm, tile)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.mul(z_local, x_local, x_local, tile)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)  # the store must wait for the mul
    asc.data_copy(z_gm, z_local, tile)


def launch_square(rng: np.random.Generator, tile: int, dtype: str) -> Launch:
    x = random_array(rng, tile, dtype)
    return Launch(x, Output(x * x), tile)


EXERCISES = [
    Predict(
        name="first-check",
        solution=10,
        wrong=[
            Wrong(80, misconception="That is all the tiles. The 8 cores share them."),
            Wrong(
                32_000, misconception="That is each core's share in elements. How many tiles does it make?"
            ),
        ],
        hints=["How many elements does one core get?", "Divide that share by the 3200 elements of a tile."],
        explanation="""
            Tiling is two divisions. First among the cores: 256,000 / 8 is a share of 32,000. Then into tiles:
            32,000 / 3200 is 10. Lessons 02 and 03 are about what to do when they leave a remainder.
        """,
    ),
    KernelExercise(
        name="first-kernel",
        solution=square,
        launch=launch_square,
        cases=[{"tile": 3200, "dtype": "float16"}, {"tile": 4096, "dtype": "float32"}],
        wrong=[
            Wrong(
                Edit("asc.pipe_barrier(asc.PipeID.PIPE_ALL)  # the store must wait for the mul", ""),
                says="race",
                misconception="""
                    Your multiplication is right. But nothing makes the store wait for it. Flags come in lesson 05:
                    for now, put a barrier between the two, like the one after the load.
                """,
            ),
            Wrong(
                Edit("asc.mul(", "asc.add("), says="Wrong values", misconception="That is x + x. Use asc.mul."
            ),
            Wrong(
                Edit("asc.mul(z_local, x_local, x_local, tile)", "z_local = x_local * x_local"),
                says="a tensor has no *",
            ),
        ],
        hints=[
            "The destination comes first, then the two sources, then the count: asc.mul(z_local, ..., ..., tile).",
            "In the Add above, what stands between the add and the store?",
        ],
        explanation="""
            V does the multiplication and MTE3 does the store, and two pipes do not wait for each other. Without the
            second barrier, the store may send z_local to GM before anything has been written into it.
        """,
    ),
]
