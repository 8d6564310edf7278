"""z = x + y with queues, which choose the addresses and set the flags."""

from typing import Any

from vtlib import VectorPlan, asc
from vtlib.hardware import whole_number
from vtlib.kernels.helpers import smaller
from vtlib.kernels.host import Array, Result, launch_by_plan


@asc.jit
def queued_add(
    x: asc.GlobalAddress,
    y: asc.GlobalAddress,
    z: asc.GlobalAddress,
    former_num: int,
    former_length: int,
    tail_length: int,
    tile: asc.ConstExpr[int],
    buffers: asc.ConstExpr[int],
) -> None:
    """With `buffers` = 2 it is double-buffered, and nothing else changes."""
    core = asc.get_block_idx()
    length = former_length
    offset = core * former_length
    if core >= former_num:
        length = tail_length
        offset = former_num * former_length + (core - former_num) * tail_length

    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x + offset, length)
    y_gm.set_global_buffer(y + offset, length)
    z_gm.set_global_buffer(z + offset, length)

    pipe = asc.TPipe()
    x_queue = asc.TQue(asc.TPosition.VECIN, 1)
    y_queue = asc.TQue(asc.TPosition.VECIN, 1)
    z_queue = asc.TQue(asc.TPosition.VECOUT, 1)
    tile_bytes = tile * x.dtype.sizeof()
    pipe.init_buffer(x_queue, buffers, tile_bytes)
    pipe.init_buffer(y_queue, buffers, tile_bytes)
    pipe.init_buffer(z_queue, buffers, tile_bytes)

    for i in range(asc.ceildiv(length, tile)):
        start = i * tile
        count = smaller(tile, length - start)

        x_local = x_queue.alloc_tensor(x.dtype)  # waits for V_MTE2
        y_local = y_queue.alloc_tensor(y.dtype)
        asc.data_copy(x_local, x_gm[start:], count)
        asc.data_copy(y_local, y_gm[start:], count)
        x_queue.enque(x_local)  # sets MTE2_V
        y_queue.enque(y_local)

        x_local = x_queue.deque(x.dtype)  # waits for MTE2_V
        y_local = y_queue.deque(y.dtype)
        z_local = z_queue.alloc_tensor(z.dtype)  # waits for MTE3_V
        asc.add(z_local, x_local, y_local, count)
        z_queue.enque(z_local)  # sets V_MTE3
        x_queue.free_tensor(x_local)  # sets V_MTE2
        y_queue.free_tensor(y_local)

        z_local = z_queue.deque(z.dtype)  # waits for V_MTE3
        asc.data_copy(z_gm[start:], z_local, count)
        z_queue.free_tensor(z_local)  # sets MTE3_V


def run_queued(x: Array, y: Array, plan: VectorPlan, buffers: int = 2, **options: Any) -> Result:
    """x + y by a plan. `options` go to `emulate`."""
    return launch_by_plan(queued_add, x, y, plan, whole_number("buffers", buffers), **options)
