"""Lesson 08's loop over tiles, around any arithmetic."""

from collections.abc import Callable

from vtlib import asc
from vtlib.asc.kernel import Kernel

Arithmetic = Callable[[asc.LocalTensor, asc.LocalTensor, int], None]  # (dst, src, count)


def sigmoid_by_hand(dst: asc.LocalTensor, src: asc.LocalTensor, count: int) -> None:
    asc.muls(src, src, -1.0, count)
    asc.exp(src, src, count)
    asc.adds(src, src, 1.0, count)
    asc.duplicate(dst, 1.0, count)
    asc.div(dst, dst, src, count)


def over_tiles(arithmetic: Arithmetic) -> Kernel:
    """A kernel for halves, in whole blocks. A library call in it has the UB that the queues leave."""

    @asc.jit
    def activation(x: asc.GlobalAddress, z: asc.GlobalAddress, length: int, tile: int) -> None:
        x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
        x_gm.set_global_buffer(x, length)
        z_gm.set_global_buffer(z, length)
        pipe = asc.TPipe()
        x_queue, z_queue = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
        pipe.init_buffer(x_queue, 2, tile * 2)
        pipe.init_buffer(z_queue, 2, tile * 2)

        for start in range(0, length, tile):
            count = min(tile, length - start)
            x_local = x_queue.alloc_tensor(asc.half)
            asc.data_copy(x_local, x_gm[start:], count)
            x_queue.enque(x_local)

            x_local, z_local = x_queue.deque(asc.half), z_queue.alloc_tensor(asc.half)
            arithmetic(z_local, x_local, count)
            z_queue.enque(z_local)
            x_queue.free_tensor(x_local)

            z_local = z_queue.deque(asc.half)
            asc.data_copy(z_gm[start:], z_local, count)
            z_queue.free_tensor(z_local)

    return activation
