"""Copies that wait for everything, before and after, so that a lesson can be about the arithmetic between."""

from vtlib import asc


@asc.jit
def load(dst: asc.LocalTensor, src: asc.GlobalAddress, rows: int, width: int) -> None:
    """Rows that follow one another in GM. In UB each starts on a block, and ends in filler."""
    src_gm = asc.GlobalTensor()
    src_gm.set_global_buffer(src)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    window = asc.DataCopyExtParams(rows, width * dst.dtype.sizeof(), 0, 0, 0)
    asc.data_copy_pad(dst, src_gm, window, asc.DataCopyPadExtParams(dst.dtype, False, 0, 0, 0))
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


@asc.jit
def store(dst: asc.GlobalAddress, src: asc.LocalTensor, rows: int, width: int) -> None:
    """The reverse of `load`: the filler stays behind."""
    dst_gm = asc.GlobalTensor()
    dst_gm.set_global_buffer(dst)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy_pad(dst_gm, src, asc.DataCopyExtParams(rows, width * src.dtype.sizeof(), 0, 0, 0))
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def floats(ub: asc.LocalMemAllocator, count: int) -> asc.LocalTensor:
    """The next free part of UB. It is plain Python, since pyasc cannot pass an allocator to a jit helper."""
    return ub.alloc(asc.TPosition.VECCALC, asc.float32, count)
