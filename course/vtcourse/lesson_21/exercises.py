"""Library calls."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from vtcourse.grading import Edit, KernelExercise, Launch, Output, Wrong, random_array
from vtcourse.kernels.plain import floats, load, store
from vtcourse.lesson_16.exercises import launch_softmax
from vtlib import asc
from vtlib.asc.kernel import emulate
from vtlib.hardware import DEFAULT_CHIP, chip
from vtlib.messages import tr

_TIMED_LENGTH = 200_000
_SLACK = 1.5


@asc.jit
def gelu(x: asc.GlobalAddress, z: asc.GlobalAddress, length: int, tile: int, scratch_bytes: int) -> None:
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x, length)
    z_gm.set_global_buffer(z, length)
    pipe = asc.TPipe()
    x_queue, z_queue = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    scratch_buf = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(x_queue, 2, tile * 2)
    pipe.init_buffer(z_queue, 2, tile * 2)
    pipe.init_buffer(scratch_buf, scratch_bytes)
    scratch = scratch_buf.get(asc.uint8)

    for start in range(0, length, tile):
        left = length - start
        count = tile if tile < left else left
        x_local = x_queue.alloc_tensor(asc.half)
        asc.data_copy(x_local, x_gm[start:], count)
        x_queue.enque(x_local)

        x_local, z_local = x_queue.deque(asc.half), z_queue.alloc_tensor(asc.half)
        asc.muls(x_local, x_local, 0.70711, count)  # u = x / sqrt(2)
        asc.adv.erf(z_local, x_local, count, temp_buffer=scratch)
        asc.adds(z_local, z_local, 1.0, count)
        asc.mul(z_local, z_local, x_local, count)
        asc.muls(z_local, z_local, 0.70711, count)  # u / sqrt(2) is x / 2
        z_queue.enque(z_local)
        x_queue.free_tensor(x_local)

        z_local = z_queue.deque(asc.half)
        asc.data_copy(z_gm[start:], z_local, count)
        z_queue.free_tensor(z_local)


def gelu_tiling(ub_bytes: int) -> tuple[int, int]:
    scratch_each = asc.adv.scratch_bytes(asc.adv.erf, 1024, "float16").most // 1024
    tile = ub_bytes // (8 + scratch_each) // 16 * 16  # the queues take 8 B for each element
    return tile, tile * scratch_each


@cache
def _budget_us() -> float:
    x, z = np.empty((2, _TIMED_LENGTH), np.float16)
    plan = gelu_tiling(chip(DEFAULT_CHIP).ub_usable_bytes)
    return math.ceil(_SLACK * emulate(gelu, x, z, x.size, *plan, cores=1, values=False).duration_us)


def launch_gelu(
    rng: np.random.Generator, tiling: Callable[..., Any], length: int, ub_bytes: int = 0
) -> Launch:
    usual = chip(DEFAULT_CHIP)
    target = replace(usual, name=tr("smaller chip"), ub_bytes=ub_bytes) if ub_bytes else usual
    plan = tiling(ub_bytes or usual.ub_usable_bytes)
    if not isinstance(plan, tuple | list) or len(plan) != 2:
        raise TypeError(tr("the tiling must return (tile, scratch_bytes)"))
    x = random_array(rng, length, "float16", -4, 4)
    exact = x / 2 * (1 + np.vectorize(math.erf)(x.astype(float) / math.sqrt(2)))
    z = Output(exact.astype(x.dtype), rtol=4e-3, atol=2e-3)
    return Launch(
        x, z, length, *plan, chip=target, budget_us=_budget_us() if length == _TIMED_LENGTH else None
    )


@asc.jit
def scaled_tanh(
    x: asc.GlobalAddress, gamma: asc.GlobalAddress, z: asc.GlobalAddress, rows: int, width: int
) -> None:
    ub = asc.LocalMemAllocator()
    row, result, spare = floats(ub, 1024), floats(ub, 1024), floats(ub, 1024)
    scratch = floats(ub, 1024).reinterpret_cast(asc.uint8)
    load(spare, gamma, 1, width)

    for start in range(0, rows * width, width):
        load(row, x + start, 1, width)
        asc.adv.tanh(result, row, width, temp_buffer=scratch)
        asc.mul(result, result, spare, width)
        store(z + start, result, 1, width)


def launch_scaled_tanh(rng: np.random.Generator, rows: int, width: int) -> Launch:
    x = random_array(rng, (rows, width), "float32", -2, 2)
    gamma = random_array(rng, width, "float32")
    return Launch(x, gamma, Output(np.tanh(x) * gamma, rtol=1e-4, atol=1e-6), rows, width)


@asc.jit
def softmax(x: asc.GlobalAddress, z: asc.GlobalAddress, rows: int, width: int) -> None:
    pitch = asc.ceildiv(width, 8) * 8
    ub = asc.LocalMemAllocator()
    x_local, sums, peaks = floats(ub, rows * pitch), floats(ub, rows * 8), floats(ub, rows * 8)
    scratch = ub.alloc(asc.TPosition.VECCALC, asc.uint8, 32768)
    load(x_local, x, rows, width)
    shape = asc.adv.SoftMaxShapeInfo(rows, pitch, rows, width)
    asc.adv.softmax(x_local, sums, peaks, x_local, asc.adv.SoftmaxTiling(), scratch, shape_info=shape)
    store(z, x_local, rows, width)


def launch_one_call(rng: np.random.Generator, rows: int, width: int) -> Launch:
    return Launch(*launch_softmax(rng, rows, width, around=0).arguments, most_vector_calls=3)


_SCRATCH = "floats(ub, 1024).reinterpret_cast(asc.uint8)"

EXERCISES = [
    KernelExercise(
        name="gelu",
        solution=(gelu, gelu_tiling),
        launch=launch_gelu,
        cases=[
            {"length": 16},
            {"length": 5008},
            {"length": 9008, "ub_bytes": 32_768},
            {"length": _TIMED_LENGTH},
        ],
        wrong=[
            Wrong(
                Edit("(8 + scratch_each)", "8"),
                says="capacity",
                misconception="The queues fill UB by themselves. Count the scratch in when you choose the tile.",
            ),
            Wrong(
                Edit(
                    "ub_bytes // (8 + scratch_each)",
                    "(ub_bytes - 2048) // 8",
                    Edit("tile * scratch_each", "2048"),
                ),
                says="Over the time budget",
                misconception="With the least scratch, erf takes a tile in many small passes. Give it more.",
            ),
            Wrong(
                Edit("asc.adv.erf(z_local,", "asc.adv.erf(x_local,", Edit("z_local, 1.0", "x_local, 1.0")),
                says="in place",
                misconception="Unlike a basic call, erf may not write over its own source.",
            ),
        ],
        hints=[
            "Scale `x_local` in place to u = x / sqrt(2), and put its erf in `z_local`. "
            "GELU is (1 + erf(u)) * u / sqrt(2).",
            "Each element of a tile takes 8 B in the queues, and 16 B of scratch for one pass.",
            "Divide `ub_bytes` by their sum, and round down to a multiple of 16.",
        ],
        explanation="""
            Scratch is one more buffer that grows with the tile, so it goes into the same division. Here it takes two
            thirds of UB. A larger tile with a few passes is about as good, and is accepted too.
        """,
    ),
    KernelExercise(
        name="lost-in-scratch",
        solution=scaled_tanh,
        launch=launch_scaled_tanh,
        cases=[{"rows": rows, "width": width} for rows, width in ((1, 8), (2, 100), (3, 1024))],
        wrong=[
            Wrong(
                Edit(_SCRATCH, "spare.reinterpret_cast(asc.uint8)"),
                says="Wrong values",
                misconception="`scratch` and `spare` are the same bytes, so tanh writes over gamma.",
            ),
            Wrong(
                Edit(_SCRATCH, "row.reinterpret_cast(asc.uint8)"),
                says="as its scratch",
                misconception="A call is still reading its source while it writes its scratch. They must lie apart.",
            ),
            Wrong(
                Edit(_SCRATCH, "floats(ub, 8).reinterpret_cast(asc.uint8)"),
                says="capacity",
                misconception="Even for a short row, a call needs some scratch. `asc.adv.scratch_bytes` gives it.",
            ),
        ],
        hints=[
            "Which bytes does `scratch` name? What else is kept there?",
            "Give the scratch a tensor of its own from `ub`.",
        ],
        explanation="""
            Gamma must outlive every call of tanh, so it cannot share bytes with their scratch. A value that is made
            after one call and used before the next could.
        """,
    ),
    KernelExercise(
        name="library-softmax",
        solution=softmax,
        launch=launch_one_call,
        pyasc_lacks="SoftMaxShapeInfo",
        cases=[
            {"rows": rows, "width": width}
            for rows, width in ((1, 8), (1, 1), (3, 7), (9, 20), (300, 50), (16, 1001))
        ],
        wrong=[
            Wrong(
                Edit("pitch, rows, width)", "pitch, rows, pitch)"),
                says="Wrong values",
                misconception="The last number is the real width. "
                "With the pitch there, the filler joins each row's sum.",
            ),
            Wrong(
                Edit("(rows, pitch, rows, width)", "(1, rows * pitch, 1, rows * pitch - pitch + width)"),
                says="rows=3",
                misconception="That is one softmax over the whole tile. Each row needs its own.",
            ),
        ],
        hints=[
            "The shape has the rows and the pitch, and then the rows and the width.",
            "A softmax may write over its source, so `x_local` can be both `dst` and `src`.",
        ],
        explanation="""
            The call does the arithmetic, and the layout is still yours: it must be told both the pitch and the width.
            It has no limit of 64 floats or 255 rows, since it loops inside.
        """,
    ),
]
