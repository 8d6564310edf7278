"""Queues."""

import numpy as np

from vtcourse.grading import Edit, KernelExercise, Launch, Output, Predict, Wrong, random_array
from vtlib import asc

TIMED_TILE, TIMED_TILES, BUDGET_US = 4096, 16, 7.2


@asc.jit
def add(
    x: asc.GlobalAddress, y: asc.GlobalAddress, z: asc.GlobalAddress, share: int, tile: asc.ConstExpr[int]
) -> None:
    offset = asc.get_block_idx() * share
    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x + offset, share)
    y_gm.set_global_buffer(y + offset, share)
    z_gm.set_global_buffer(z + offset, share)

    pipe = asc.TPipe()
    x_queue = asc.TQue(asc.TPosition.VECIN, 1)
    y_queue = asc.TQue(asc.TPosition.VECIN, 1)
    z_queue = asc.TQue(asc.TPosition.VECOUT, 1)
    tile_bytes = tile * x.dtype.sizeof()
    pipe.init_buffer(x_queue, 2, tile_bytes)
    pipe.init_buffer(y_queue, 2, tile_bytes)
    pipe.init_buffer(z_queue, 2, tile_bytes)

    for i in range(asc.ceildiv(share, tile)):
        start = i * tile
        left = share - start
        count = left if left < tile else tile
        x_local = x_queue.alloc_tensor(x.dtype)
        y_local = y_queue.alloc_tensor(y.dtype)
        asc.data_copy(x_local, x_gm[start:], count)
        asc.data_copy(y_local, y_gm[start:], count)
        x_queue.enque(x_local)
        y_queue.enque(y_local)

        x_local = x_queue.deque(x.dtype)
        y_local = y_queue.deque(y.dtype)
        z_local = z_queue.alloc_tensor(z.dtype)
        asc.add(z_local, x_local, y_local, count)
        z_queue.enque(z_local)
        x_queue.free_tensor(x_local)
        y_queue.free_tensor(y_local)

        z_local = z_queue.deque(z.dtype)
        asc.data_copy(z_gm[start:], z_local, count)
        z_queue.free_tensor(z_local)


def launch_add(rng: np.random.Generator, share: int, cores: int, tile: int, dtype: str) -> Launch:
    x, y = (random_array(rng, cores * share, dtype) for _ in range(2))
    if tile == TIMED_TILE:
        return Launch(x, y, Output(x + y), share, tile, cores=cores, budget_us=BUDGET_US, min_buffers=2)
    return Launch(x, y, Output(x + y), share, tile, cores=cores)


@asc.jit
def square_plus(x: asc.GlobalAddress, z: asc.GlobalAddress, tiles: int, tile: asc.ConstExpr[int]) -> None:
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    x_queue = asc.TQue(asc.TPosition.VECIN, 1)
    z_queue = asc.TQue(asc.TPosition.VECOUT, 1)
    scratch = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(x_queue, 2, tile * x.dtype.sizeof())
    pipe.init_buffer(z_queue, 2, tile * z.dtype.sizeof())
    pipe.init_buffer(scratch, tile * x.dtype.sizeof())
    square = scratch.get(x.dtype)

    for i in range(tiles):
        x_local = x_queue.alloc_tensor(x.dtype)
        asc.data_copy(x_local, x_gm[i * tile :], tile)
        x_queue.enque(x_local)

        x_local = x_queue.deque(x.dtype)
        asc.mul(square, x_local, x_local, tile)
        z_local = z_queue.alloc_tensor(z.dtype)
        asc.add(z_local, square, x_local, tile)
        z_queue.enque(z_local)
        x_queue.free_tensor(x_local)  # after its last reader, the add

        z_local = z_queue.deque(z.dtype)
        asc.data_copy(z_gm[i * tile :], z_local, tile)
        z_queue.free_tensor(z_local)


def launch_square_plus(rng: np.random.Generator, tiles: int, tile: int, dtype: str) -> Launch:
    x = random_array(rng, tiles * tile, dtype)
    return Launch(x, Output(x * x + x, rtol=2e-3, atol=2e-3), tiles, tile)


_NO_FREE = Edit("x_queue.free_tensor(x_local)  # after its last reader, the add", "")

EXERCISES = [
    Predict(
        name="queue-addresses",
        solution=(2048, 6144),
        wrong=[
            Wrong((2000, 6096), misconception="Each buffer is rounded up to whole blocks of 32 bytes."),
            Wrong((2016, 6112), misconception="Each buffer is rounded up by itself, not the two together."),
            Wrong((2048, 2048), misconception="A queue takes its buffers in turn, whatever its depth."),
            Wrong((1024, 5120), misconception="a_queue has two buffers, and both come first."),
            Wrong((2048, 18432), misconception="b_queue has only three buffers. Then it starts again."),
        ],
        hints=[
            "How many bytes does each of a_queue's buffers really take?",
            "b_queue has three buffers. Which one does tile 3 get, and so which does tile 4?",
        ],
        explanation="""
            1000 bytes round up to 1024, so a_queue's two buffers end at 2048. b_queue's lie at 2048, 6144 and 10240.
            Tile 4 gets buffer 4 % 3 = 1. Depth has no say in any of it.
        """,
    ),
    KernelExercise(
        name="queued-add",
        solution=add,
        launch=launch_add,
        cases=[
            *(
                {"share": share, "cores": cores, "tile": 128, "dtype": dtype}
                for share, cores in ((16, 1), (128, 1), (144, 1), (272, 1), (112, 4), (512, 4), (1264, 3))
                for dtype in ("float16", "float32")
            ),
            {"share": TIMED_TILES * TIMED_TILE, "cores": 1, "tile": TIMED_TILE, "dtype": "float16"},
        ],
        wrong=[
            Wrong(
                Edit("tile * x.dtype.sizeof()", "tile"),
                says="out-of-bounds",
                misconception="init_buffer takes a size in bytes.",
            ),
            Wrong(
                Edit(", 2, tile_bytes", ", 1, tile_bytes", also=Edit("VECIN, 1", "VECIN, 2")),
                says="Over the time budget",
                misconception="Double buffering is the 2 in init_buffer. A queue's depth adds no buffer.",
            ),
            Wrong(
                Edit("VECOUT", "VECIN"),
                says="race",
                misconception="z goes from V to MTE3, so its queue belongs at VECOUT.",
            ),
            Wrong(Edit("y_queue.free_tensor(y_local)", ""), says="queue-misuse"),
            Wrong(Edit("z_queue, 2,", "z_queue, 1,"), says="Too few buffers"),
        ],
        hints=[
            "Start from `twice`. y needs all that x has: a VECIN queue, its buffers, and the four calls.",
            "Copy and add `count` elements, not `tile`, from x_gm[start:].",
            "Each tensor: alloc_tensor, fill, enque; deque, use, free_tensor.",
        ],
        explanation="""
            Each tensor has a queue, at the position that names its writer and its reader, with two buffers of a tile's
            bytes. The inputs are freed after the add and the output after the store. This is the shape of nearly every
            vector operator: only the compute step changes.
        """,
    ),
    KernelExercise(
        name="forgotten-free",
        solution=square_plus,
        launch=launch_square_plus,
        cases=[
            {"tiles": tiles, "tile": tile, "dtype": dtype}
            for tiles in (1, 2, 3, 4, 11)
            for tile, dtype in ((1024, "float16"), (1600, "float32"))
        ],
        wrong=[
            Wrong(
                Edit("x_queue, 2,", "x_queue, 8,", also=_NO_FREE),
                says="no free buffer",
                misconception="More buffers only put the hang off. Each must be given back.",
            ),
            Wrong(
                Edit(
                    "x_local, x_local, tile)\n",
                    "x_local, x_local, tile)\n        x_queue.free_tensor(x_local)\n",
                    also=_NO_FREE,
                ),
                says="queue-misuse",
                misconception="That frees x_local too soon: the add still reads it.",
            ),
        ],
        hints=[
            "Follow x_local round its circle. Which of the four calls is missing?",
            "Two operations read x_local. Free it after the second.",
        ],
        explanation="""
            x_local was never freed, so the third alloc_tensor found both buffers taken. free_tensor sets the flag that
            lets the next load overwrite the buffer, so it belongs after the tensor's last reader.
        """,
    ),
]
