"""The emulator's time for the reference softmax, against one that goes row by row through the scalar unit.

`python -m tests.benchmarks.softmax`
"""

import numpy as np

import vtlib
from tests.benchmarks.speed import seconds
from vtlib import asc
from vtlib.kernels.softmax import run_softmax

ROWS, WIDTH, CORES = 65536, 1024, 48


@asc.jit
def row_by_row(x: asc.GlobalAddress, z: asc.GlobalAddress, rows: int, width: int):
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    pipe, work = asc.TPipe(), asc.TBuf(asc.TPosition.VECCALC)
    x_queue, z_queue = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(x_queue, 2, width * 4)
    pipe.init_buffer(z_queue, 2, width * 4)
    pipe.init_buffer(work, width * 4)
    number = work.get(asc.float32)
    scratch = number[8:]
    for row in range(asc.get_block_idx(), rows, asc.get_block_num()):
        x_local = x_queue.alloc_tensor(x.dtype)
        asc.data_copy(x_local, x_gm[row * width :], width)
        x_queue.enque(x_local)
        x_local, z_local = x_queue.deque(x.dtype), z_queue.alloc_tensor(z.dtype)
        asc.reduce_max(number, x_local, scratch, width)
        asc.adds(z_local, x_local, -number.get_value(0), width)
        x_queue.free_tensor(x_local)
        asc.exp(z_local, z_local, width)
        asc.reduce_sum(number, z_local, scratch, width)
        asc.muls(z_local, z_local, 1 / number.get_value(0), width)
        z_queue.enque(z_local)
        z_local = z_queue.deque(z.dtype)
        asc.data_copy(z_gm[row * width :], z_local, width)
        z_queue.free_tensor(z_local)


def main():
    x = np.random.default_rng(0).standard_normal((CORES, WIDTH), np.float32)
    z = np.empty_like(x)
    assert vtlib.emulate(row_by_row, x, z, *x.shape).ok
    np.testing.assert_allclose(z, run_softmax(x)[0], rtol=1e-5)

    x, z = np.empty((2, ROWS, WIDTH), np.float32)
    ours = seconds(lambda: run_softmax(x, CORES, values=False))
    theirs = seconds(lambda: vtlib.emulate(row_by_row, x, z, ROWS, WIDTH, cores=CORES, values=False))
    print(
        f"{ROWS} x {WIDTH} floats, values=False: {ours / theirs:.2f}x the time of going row by row ({theirs:.0f} s)"
    )


if __name__ == "__main__":
    main()
