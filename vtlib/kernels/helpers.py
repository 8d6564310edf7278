"""What kernels of every kind call: the smaller of two numbers, and rows on their way into UB and out of it."""

from vtlib import asc


@asc.jit
def smaller(x: int, y: int) -> int:
    """pyasc has no `min`."""
    return x if x < y else y


@asc.jit
def load_rows(
    queue: asc.TQue, src: asc.GlobalTensor, rows: int, columns: int, width: int, pitch: int, filler: float
) -> asc.LocalTensor:
    """Rows that are `width` apart in GM and `pitch` apart in UB, each filled out to a whole block."""
    size = src.dtype.sizeof()
    filled = asc.ceildiv(columns * size, 32) * 32 // size
    tile = queue.alloc_tensor(src.dtype)
    window = asc.DataCopyExtParams(
        rows, columns * size, (width - columns) * size, (pitch - filled) * size // 32, 0
    )
    asc.data_copy_pad(
        tile, src, window, asc.DataCopyPadExtParams(src.dtype, True, 0, filled - columns, filler)
    )
    queue.enque(tile)
    return queue.deque(src.dtype)


@asc.jit
def store_rows(
    dst: asc.GlobalTensor, queue: asc.TQue, rows: int, columns: int, width: int, pitch: int
) -> None:
    """The tile that waits in the queue, without its padding."""
    size = dst.dtype.sizeof()
    tile = queue.deque(dst.dtype)
    window = asc.DataCopyExtParams(
        rows, columns * size, (pitch - columns) * size // 32, (width - columns) * size, 0
    )
    asc.data_copy_pad(dst, tile, window)
    queue.free_tensor(tile)
