"""Lesson 09: performance."""

import numpy as np

from vtcourse.grading import Edit, KernelExercise, Launch, Output, Predict, Wrong, random_array
from vtlib import asc


@asc.jit
def fast_add(x: asc.GlobalAddress, y: asc.GlobalAddress, z: asc.GlobalAddress, length: int) -> None:
    cores, tile, buffers = asc.get_block_num(), 8192, 2
    share = asc.ceildiv(length, cores * 16) * 16
    first = asc.get_block_idx() * share
    stop = first + share
    if stop > length:
        stop = length

    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x, length)
    y_gm.set_global_buffer(y, length)
    z_gm.set_global_buffer(z, length)
    pipe = asc.TPipe()
    x_queue, y_queue = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECIN, 1)
    z_queue = asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(x_queue, buffers, tile * 2)
    pipe.init_buffer(y_queue, buffers, tile * 2)
    pipe.init_buffer(z_queue, buffers, tile * 2)

    for start in range(first, stop, tile):
        left = stop - start
        count = tile if tile < left else left
        x_local, y_local = x_queue.alloc_tensor(asc.half), y_queue.alloc_tensor(asc.half)
        asc.data_copy(x_local, x_gm[start:], count)
        asc.data_copy(y_local, y_gm[start:], count)
        x_queue.enque(x_local)
        y_queue.enque(y_local)

        x_local, y_local = x_queue.deque(asc.half), y_queue.deque(asc.half)
        z_local = z_queue.alloc_tensor(asc.half)
        asc.add(z_local, x_local, y_local, count)
        z_queue.enque(z_local)
        x_queue.free_tensor(x_local)
        y_queue.free_tensor(y_local)

        z_local = z_queue.deque(asc.half)
        asc.data_copy(z_gm[start:], z_local, count)
        z_queue.free_tensor(z_local)


TIMED_LENGTH = 2048 * 4096


def launch_add(rng: np.random.Generator, length: int) -> Launch:
    # Drawing this many halves is slow, so a prime number of them is repeated: no offset is a multiple of it.
    x, y = (np.resize(random_array(rng, min(length, n), "float16"), length) for n in (65_521, 65_537))
    budget_us = 27.5 if length == TIMED_LENGTH else None
    return Launch(x, y, Output(x + y), length, cores=48, budget_us=budget_us)


EXERCISES = [
    Predict(
        name="hbm-floor",
        solution=167.8,
        rtol=0.03,
        wrong=[
            Wrong(125.8, misconception="The store of z crosses HBM too: four arrays, not three."),
            Wrong(83.9, misconception="A float takes 4 bytes, and there are four arrays."),
            Wrong(41.9, misconception="Count bytes, not elements, and count all four arrays."),
            Wrong(3.5, misconception="HBM's rate is for the whole chip. More cores do not multiply it."),
        ],
        hints=[
            "Count every byte that is loaded or stored. The arithmetic and the number of cores do not "
            "come into it.",
            "Four arrays of 4096 * 4096 floats, at 4 bytes each. 1600 GB/s is 1,600,000 bytes a microsecond.",
        ],
        explanation="""
            4 arrays x 16,777,216 elements x 4 B = 268,435,456 B, and at 1,600,000 B a microsecond that takes
            167.8 us. As two kernels, a multiply and then an add, it would move six arrays: fusing saves a third.
        """,
    ),
    Predict(
        name="bottleneck",
        solution=("V", "HBM", "MTE2"),
        wrong=[
            Wrong(
                ("V", "MTE2", "MTE2"),
                misconception="A load counts as busy while it queues for HBM. Compare each run's GB/s with the cap.",
            ),
            Wrong(
                ("V", "HBM", "HBM"),
                misconception="A run far below the cap is not held up by HBM, however busy its loads are.",
            ),
            Wrong(
                ("HBM", "HBM", "MTE2"),
                misconception="Using every core does not make HBM the limit. Look at the GB/s, then at the pipes.",
            ),
        ],
        hints=[
            "Begin with the last column. Which run is close to HBM's 1500 GB/s?",
            "In the other two, the limit is the pipe whose busy time is nearest to the duration.",
        ],
        explanation="""
            A keeps V busy nearly all the time: only less arithmetic would help. B and C both have a busy MTE2,
            but B moves bytes about as fast as HBM can, so its loads are queueing. C is far below the cap: its
            few load pipes are at full stretch, and more cores would help.
        """,
    ),
    KernelExercise(
        name="time-budget",
        solution=fast_add,
        launch=launch_add,
        cases=[{"length": n} for n in (16, 16 * 47, 100_016, TIMED_LENGTH)],
        instruction_limit=400_000,
        seconds=15,
        wrong=[
            Wrong(
                Edit("8192, 2", "4096, 1"),
                says="Over the time budget",
                misconception="All the cores work now, but HBM still waits between their copies.",
            ),
            Wrong(Edit("asc.get_block_num(), 8192", "4, 8192"), says="The bottleneck: MTE2"),
            Wrong(
                Edit("8192, 2", "32768, 2"),
                says="capacity",
                misconception="The tile is limited by UB: three tensors, times their buffers, times 2 bytes.",
            ),
        ],
        hints=[
            "Change one thing at a time, and read the verdict: it gives the time and the bottleneck. How many "
            "of the 48 cores have any work?",
            "Each copy that starts on an idle pipe wastes some of HBM's time. Have fewer such starts.",
            "Take the cores from asc.get_block_num(), and use two buffers or a larger tile.",
        ],
        explanation="""
            All the cores bring the kernel near HBM's cap, and longer copies or a second buffer keep it there. What
            is left is the launch, and the floor for x and y. Bypassing L2 helps only when the arrays do not all fit.
        """,
    ),
]
