"""A tile there and back, and the activations as a textbook writes them."""

from vtlib import asc
from vtlib.hardware import align_up


@asc.jit
def round_trip(x: asc.GlobalAddress, z: asc.GlobalAddress, start: int, count: int, pad: bool) -> None:
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x + start)
    z_gm.set_global_buffer(z + start)
    local = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 0, align_up(count, x.dtype.block_length))
    exactly = asc.DataCopyExtParams(1, count * x.dtype.sizeof())
    if pad:
        asc.data_copy_pad(local, x_gm, exactly, asc.DataCopyPadExtParams(x.dtype))
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy_pad(z_gm, local, exactly)
    else:
        asc.data_copy(local, x_gm, count)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(z_gm, local, count)


@asc.jit
def textbook(x: asc.GlobalAddress, z: asc.GlobalAddress, count: int, function: str) -> None:
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    a = asc.LocalTensor(x.dtype, asc.TPosition.VECCALC, 0, count)
    b = asc.LocalTensor(x.dtype, asc.TPosition.VECCALC, count * 4, count)
    asc.data_copy(a, x_gm, count)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.muls(b, a, -1, count)
    asc.exp(b, b, count)
    if function == "Sinh":
        asc.exp(a, a, count)
        asc.sub(a, a, b, count)
        asc.muls(a, a, 0.5, count)
    elif function == "Sigmoid":
        asc.adds(b, b, 1, count)
        asc.duplicate(a, 1, count)
        asc.div(a, a, b, count)
    else:
        asc.adds(b, b, 1, count)
        asc.ln(b, b, count)
        asc.muls(a, b, -1, count)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(z_gm, a, count)
