"""A kernel that only loads, so that its time is that of its rows."""

from vtlib import asc

ROWS = 64  # in one copy


@asc.jit
def load_window(x: asc.GlobalAddress, width: int, pitch: int, copies: int) -> None:
    """Each core loads its own rows of `width` elements, which lie `pitch` apart."""
    x_gm, size = asc.GlobalTensor(), x.dtype.sizeof()
    x_gm.set_global_buffer(x + asc.get_block_idx() * copies * ROWS * pitch)
    local = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 0, ROWS * asc.ceildiv(width, 32) * 32)
    window = asc.DataCopyExtParams(ROWS, width * size, (pitch - width) * size, 0, 0)
    for turn in range(copies):
        asc.data_copy_pad(
            local, x_gm[turn * ROWS * pitch :], window, asc.DataCopyPadExtParams(x.dtype, False, 0, 0, 0)
        )
        asc.pipe_barrier(asc.PipeID.PIPE_MTE2)
