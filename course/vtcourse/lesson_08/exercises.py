"""Lesson 08: a real operator."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vtcourse.grading import Edit, KernelExercise, Launch, Output, Wrong, random_array
from vtcourse.grading.signs import takes_exp_in_half
from vtlib import asc
from vtlib.hardware import DEFAULT_CHIP, chip, whole_number
from vtlib.messages import tr


@asc.jit
def sigmoid(x: asc.GlobalAddress, z: asc.GlobalAddress, length: int, share: int, tile: int) -> None:
    first = asc.get_block_idx() * share
    stop = first + share
    if stop > length:
        stop = length

    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x, length)
    z_gm.set_global_buffer(z, length)
    pipe = asc.TPipe()
    x_queue, z_queue = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(x_queue, 2, tile * 2)
    pipe.init_buffer(z_queue, 2, tile * 2)

    for start in range(first, stop, tile):
        left = stop - start
        count = tile if tile < left else left
        exactly = asc.DataCopyExtParams(1, count * 2, 0, 0, 0)

        x_local = x_queue.alloc_tensor(asc.half)
        asc.data_copy_pad(x_local, x_gm[start:], exactly, asc.DataCopyPadExtParams(asc.half, False, 0, 0, 0))
        x_queue.enque(x_local)

        x_local, z_local = x_queue.deque(asc.half), z_queue.alloc_tensor(asc.half)
        asc.muls(x_local, x_local, -1.0, count)
        asc.exp(x_local, x_local, count)
        asc.adds(x_local, x_local, 1.0, count)
        asc.duplicate(z_local, 1.0, count)
        asc.div(z_local, z_local, x_local, count)
        z_queue.enque(z_local)
        x_queue.free_tensor(x_local)

        z_local = z_queue.deque(asc.half)
        asc.data_copy_pad(z_gm[start:], z_local, exactly)
        z_queue.free_tensor(z_local)


def sigmoid_tiling(length: int, most_cores: int, ub_bytes: int) -> tuple[int, int, int]:
    blocks = -(-length // 16)
    share = -(-blocks // most_cores) * 16
    cores = -(-length // share)
    largest_tile = ub_bytes // 4 // 32 * 16  # two queues of two buffers each
    return cores, share, min(share, largest_tile)


def launch_sigmoid(
    rng: np.random.Generator,
    tiling: Callable[..., Any],
    shape: tuple[int, ...],
    most_cores: int,
    ub_bytes: int = 0,
) -> Launch:
    x = random_array(rng, shape, "float16", -16, 16)
    usual = chip(DEFAULT_CHIP)
    target = replace(usual, name=tr("smaller chip"), ub_bytes=ub_bytes) if ub_bytes else usual
    plan = tiling(x.size, most_cores, ub_bytes or usual.ub_usable_bytes)
    if not isinstance(plan, tuple | list) or not plan:
        raise TypeError(tr("the tiling must return (cores, share, tile)"))
    cores = whole_number("cores", plan[0], most=most_cores)
    z = Output((1 / (1 + np.exp(-x.astype(float)))).astype(x.dtype), rtol=3e-3, atol=1e-4)
    return Launch(
        x, z, x.size, *plan[1:], cores=cores, chip=target, budget_us=10 if most_cores == 48 else None
    )


@asc.jit
def sinh(x: asc.GlobalAddress, z: asc.GlobalAddress, length: int, share: int, tile: int) -> None:
    first = asc.get_block_idx() * share
    stop = first + share
    if stop > length:
        stop = length

    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x, length)
    z_gm.set_global_buffer(z, length)
    pipe = asc.TPipe()
    x_queue, z_queue = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(x_queue, 2, tile * 2)
    pipe.init_buffer(z_queue, 2, tile * 2)
    a_buf, b_buf = asc.TBuf(asc.TPosition.VECCALC), asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(a_buf, tile * 4)
    pipe.init_buffer(b_buf, tile * 4)
    a, b = a_buf.get(asc.float32), b_buf.get(asc.float32)

    for start in range(first, stop, tile):
        left = stop - start
        count = tile if tile < left else left
        exactly = asc.DataCopyExtParams(1, count * 2, 0, 0, 0)

        x_local = x_queue.alloc_tensor(asc.half)
        asc.data_copy_pad(x_local, x_gm[start:], exactly, asc.DataCopyPadExtParams(asc.half, False, 0, 0, 0))
        x_queue.enque(x_local)

        x_local, z_local = x_queue.deque(asc.half), z_queue.alloc_tensor(asc.half)
        asc.cast(a, x_local, asc.RoundMode.CAST_NONE, count)
        asc.muls(b, a, -1.0, count)
        asc.exp(a, a, count)
        asc.exp(b, b, count)
        asc.sub(a, a, b, count)
        asc.muls(a, a, 0.5, count)
        asc.cast(z_local, a, asc.RoundMode.CAST_RINT, count)
        z_queue.enque(z_local)
        x_queue.free_tensor(x_local)

        z_local = z_queue.deque(asc.half)
        asc.data_copy_pad(z_gm[start:], z_local, exactly)
        z_queue.free_tensor(z_local)


@asc.jit
def log_sigmoid(x: asc.GlobalAddress, z: asc.GlobalAddress, length: int, share: int, tile: int) -> None:
    first = asc.get_block_idx() * share
    stop = first + share
    if stop > length:
        stop = length

    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x, length)
    z_gm.set_global_buffer(z, length)
    pipe = asc.TPipe()
    x_queue, z_queue = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(x_queue, 2, tile * 2)
    pipe.init_buffer(z_queue, 2, tile * 2)

    for start in range(first, stop, tile):
        left = stop - start
        count = tile if tile < left else left
        exactly = asc.DataCopyExtParams(1, count * 2, 0, 0, 0)

        x_local = x_queue.alloc_tensor(asc.half)
        asc.data_copy_pad(x_local, x_gm[start:], exactly, asc.DataCopyPadExtParams(asc.half, False, 0, 0, 0))
        x_queue.enque(x_local)

        x_local, z_local = x_queue.deque(asc.half), z_queue.alloc_tensor(asc.half)
        asc.abs(z_local, x_local, count)
        asc.muls(z_local, z_local, -1.0, count)
        asc.exp(z_local, z_local, count)
        asc.adds(z_local, z_local, 1.0, count)
        asc.ln(z_local, z_local, count)
        asc.mins(x_local, x_local, 0.0, count)
        asc.sub(z_local, x_local, z_local, count)
        z_queue.enque(z_local)
        x_queue.free_tensor(x_local)

        z_local = z_queue.deque(asc.half)
        asc.data_copy_pad(z_gm[start:], z_local, exactly)
        z_queue.free_tensor(z_local)


def launch_over_range(
    exact: Callable[[NDArray[Any]], NDArray[Any]],
    atol: float,
    rng: np.random.Generator,
    length: int,
    up_to: float,
) -> Launch:
    """Half of the data is spread evenly, and half over every size from 0.001 up."""
    sizes = np.where(rng.random(length) < 0.5, rng.random(length), (0.001 / up_to) ** rng.random(length))
    x = (up_to * sizes * rng.choice([-1, 1], length)).astype(np.float16)
    z = Output(exact(x.astype(float)).astype(x.dtype), rtol=2e-3, atol=atol)
    return Launch(x, z, length, -(-length // 64) * 16, 64, cores=4)


# (499, 499) is large enough for tiny tiles to miss the budget, and small enough for them to finish.
SHAPES = [(1, 1), (3, 5), (7, 83), (1, 769), (499, 499), (999, 999), (1024, 1024)]

EXERCISES = [
    KernelExercise(
        name="sigmoid",
        solution=(sigmoid, sigmoid_tiling),
        launch=launch_sigmoid,
        cases=[
            *({"shape": shape, "most_cores": 48} for shape in SHAPES),
            {"shape": (7, 83), "most_cores": 5},
            {"shape": (499, 499), "most_cores": 2},  # a share that UB cannot hold
            {"shape": (99, 99), "most_cores": 2, "ub_bytes": 12_288},
        ],
        wrong=[
            Wrong(
                Edit(
                    "-(-length // 16)",
                    "length // 16 or 1",
                    Edit("-(-length // share)", "min(blocks, most_cores)"),
                ),
                says="never to have been written",
                misconception="Some division rounds down, so the shares stop short of the length.",
            ),
            Wrong(
                Edit("min(share, largest_tile)", "share"),
                says="capacity",
                misconception="A share can be larger than UB. Cap the tile at what all the buffers leave room for.",
            ),
            Wrong(
                Edit("    if stop > length:\n        stop = length\n", ""),
                says="out-of-bounds",
                misconception="The last core must stop where the data does, short of a whole share.",
            ),
            Wrong(
                Edit(
                    "asc.muls(x_local, x_local, -1.0, count)\n        asc.exp(x_local, x_local, count)",
                    "asc.exp(z_local, x_local, count)",
                    Edit(
                        "x_local, 1.0, count)\n        asc.duplicate(z_local, 1.0, count)",
                        "z_local, 1.0, count)",
                    ),
                ),
                says="Wrong values",
                misconception="exp(x) / (1 + exp(x)) is inf / inf once exp overflows. 1 / inf is a harmless 0.",
            ),
            Wrong(Edit("blocks // most_cores", "blocks // min(most_cores, 5)"), says="Over the time budget"),
            Wrong(Edit("min(share, largest_tile)", "64"), says="Over the time budget"),
            Wrong(
                Edit("ub_bytes // 4 // 32 * 16", "8192"),
                says="ub_bytes=12288",
                misconception="Work the tile out from ub_bytes: a fixed one fits only some chips.",
            ),
        ],
        hints=[
            "Copy softsign, and change only the arithmetic: muls by -1, exp, adds 1. For the 1 on top, fill "
            "z_local with asc.duplicate, then divide.",
            "Count the blocks, rounding up. Divide them among most_cores, rounding up again: that is a share. "
            "Then launch only as many cores as there are shares.",
            "Four buffers of halves must fit: 4 * tile * 2 <= ub_bytes, with tile a multiple of 16. A tile "
            "need not be longer than a share.",
        ],
        explanation="""
            Every division on the host rounds up, so the shares cover the length; the kernel then cuts the last
            one short, and data_copy_pad moves exactly what is left. The tile is rounded down, since it must fit.
            Half is enough here: where exp(-x) overflows, 1 / inf gives 0, and the truth is under 0.00002.
        """,
    ),
    KernelExercise(
        name="sinh",
        solution=sinh,
        launch=partial(launch_over_range, np.sinh, 2e-7),
        cases=[{"length": n, "up_to": top} for n, top in [(1, 1), (15, 1), (581, 8), (1999, 11.7)]],
        wrong=[
            Wrong(
                Edit(
                    "get(asc.float32)",
                    "get(asc.half)",
                    Edit(
                        "asc.cast(a, x_local, asc.RoundMode.CAST_NONE,",
                        "asc.adds(a, x_local, 0.0,",
                        Edit("asc.cast(z_local, a, asc.RoundMode.CAST_RINT,", "asc.adds(z_local, a, 0.0,"),
                    ),
                ),
                says="Wrong values",
                misconception="In half, both exponentials are rounded before they cancel. Cast to float first.",
                sign=takes_exp_in_half,
            ),
            Wrong(
                Edit(
                    "asc.muls(b, a, -1.0, count)\n        asc.exp(a, a, count)",
                    "asc.exp(a, a, count)\n        asc.muls(b, a, -1.0, count)",
                ),
                says="Wrong values",
                misconception="Working in place has replaced x by exp(x) before -x was taken from it.",
            ),
            Wrong(
                Edit(
                    "asc.muls(a, a, 0.5, count)\n        asc.cast(z_local, a, asc.RoundMode.CAST_RINT, count)",
                    "asc.cast(z_local, a, asc.RoundMode.CAST_RINT, count)\n"
                    "        asc.muls(z_local, z_local, 0.5, count)",
                ),
                says="up_to=11.7",
                misconception="It is cast to half while it is still twice the answer. Cast last of all.",
            ),
        ],
        hints=[
            "Begin with asc.cast(a, x_local, asc.RoundMode.CAST_NONE, count), and end with a cast into z_local "
            "that uses CAST_RINT.",
            "Put -x into b before exp overwrites a. Then exp both, subtract, and multiply by 0.5.",
        ],
        explanation="""
            Float has 13 more bits than half, so enough of them survive the subtraction, and exp(11.7) is nowhere
            near its limit. The one rounding to half comes last. For a float result this would not do: there is
            nothing wider, and vtlib.kernels.activations uses a series near 0.
        """,
    ),
    KernelExercise(
        name="log-sigmoid",
        solution=log_sigmoid,
        launch=partial(launch_over_range, lambda x: -np.logaddexp(0, -x), 2e-3),
        cases=[{"length": n, "up_to": top} for n, top in [(15, 4), (257, 20), (581, 1000), (583, 60_000)]],
        wrong=[
            Wrong(
                Edit(
                    "asc.abs(z_local, x_local,",
                    "asc.adds(z_local, x_local, 0.0,",
                    Edit("mins(x_local, x_local, 0.0", "muls(x_local, x_local, 0.0"),
                ),
                says="up_to=20",
                misconception="exp still meets a large positive number, and overflows.",
            ),
            Wrong(
                Edit(
                    "asc.abs(z_local, x_local,",
                    "asc.maxs(z_local, x_local, -11.0,",
                    Edit("mins(x_local, x_local, 0.0", "muls(x_local, x_local, 0.0"),
                ),
                says="up_to=20",
                misconception="Clamping x hides the overflow and changes the answer: far to the left it is x itself.",
            ),
            Wrong(
                Edit("asc.mins(", "asc.maxs("),
                says="up_to=4",
                misconception="Mind the signs: -max(-x, 0) is min(x, 0).",
            ),
        ],
        hints=[
            "LogSigmoid is -ln(exp(0) + exp(-x)). Use the identity above it with a = 0 and b = -x.",
            "That gives min(x, 0) - ln(1 + exp(-|x|)). You have asc.abs and asc.mins.",
            "Build the logarithm in z_local, then min(x, 0) in x_local, and subtract.",
        ],
        explanation="""
            In min(x, 0) - ln(1 + exp(-|x|)), exp only sees numbers at or below 0, so it cannot overflow in any
            dtype. A cast to float alone would only move the overflow from about -11 to about -89.
        """,
    ),
]
