"""What kernels of every kind call: a tensor in GM, rows on their way into UB and out of it, and casts."""

from vtlib import asc


def in_gm(address: asc.GlobalAddress) -> asc.GlobalTensor:
    """It is plain Python, since pyasc would translate a jit helper for only one dtype."""
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address)
    return tensor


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


@asc.jit
def widen(floats: asc.LocalTensor, src: asc.LocalTensor, count: int) -> None:
    if src.dtype.sizeof() == 4:
        asc.muls(floats, src, 1.0, count)  # a cast from float to float would round to whole numbers
    else:
        asc.cast(floats, src, asc.RoundMode.CAST_NONE, count)


@asc.jit
def narrow(dst: asc.LocalTensor, floats: asc.LocalTensor, count: int) -> None:
    if dst.dtype.sizeof() == 4:
        asc.muls(dst, floats, 1.0, count)
    else:
        asc.cast(dst, floats, asc.RoundMode.CAST_RINT, count)
