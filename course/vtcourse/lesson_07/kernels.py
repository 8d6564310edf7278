"""A one-core Add whose queues an explorer sets up. Many settings are wrong on purpose."""

from vtlib import asc


@asc.jit
def add_with_queues(
    x: asc.GlobalAddress,
    y: asc.GlobalAddress,
    z: asc.GlobalAddress,
    tiles: int,
    tile: asc.ConstExpr[int],
    buffers: asc.ConstExpr[int],
    depth: asc.ConstExpr[int],
    ahead: asc.ConstExpr[int],
    free: asc.ConstExpr[int],
) -> None:
    """Each round enqueues one tile of x and y, and dequeues the one from `ahead` rounds before."""
    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    y_gm.set_global_buffer(y)
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    x_queue, y_queue = asc.TQue(asc.TPosition.VECIN, depth), asc.TQue(asc.TPosition.VECIN, depth)
    z_queue = asc.TQue(asc.TPosition.VECOUT, depth)
    pipe.init_buffer(x_queue, buffers, tile * x.dtype.sizeof())
    pipe.init_buffer(y_queue, buffers, tile * y.dtype.sizeof())
    pipe.init_buffer(z_queue, buffers, tile * z.dtype.sizeof())

    for i in range(tiles + ahead):
        if i < tiles:
            x_local, y_local = x_queue.alloc_tensor(x.dtype), y_queue.alloc_tensor(y.dtype)
            asc.data_copy(x_local, x_gm[i * tile :], tile)
            asc.data_copy(y_local, y_gm[i * tile :], tile)
            x_queue.enque(x_local)
            y_queue.enque(y_local)
        if i >= ahead:
            x_local, y_local = x_queue.deque(x.dtype), y_queue.deque(y.dtype)
            z_local = z_queue.alloc_tensor(z.dtype)
            asc.add(z_local, x_local, y_local, tile)
            z_queue.enque(z_local)
            if free:
                x_queue.free_tensor(x_local)
            y_queue.free_tensor(y_local)
            z_local = z_queue.deque(z.dtype)
            asc.data_copy(z_gm[(i - ahead) * tile :], z_local, tile)
            z_queue.free_tensor(z_local)
