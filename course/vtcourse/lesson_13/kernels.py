"""The patient that the clinic opens with."""

from vtlib import asc


@asc.jit
def practice(
    x: asc.GlobalAddress, y: asc.GlobalAddress, z: asc.GlobalAddress, length: int, tile: int
) -> None:
    """A patient to practise on. Diagnose it before you read on."""
    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x, length)
    y_gm.set_global_buffer(y, length)
    z_gm.set_global_buffer(z, length)
    x_local = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 0, tile)
    y_local = asc.LocalTensor(y.dtype, asc.TPosition.VECIN, tile * 4, tile)
    for i in range(length // tile):
        asc.data_copy(x_local, x_gm[i * tile :], tile)
        asc.data_copy(y_local, y_gm[i * tile :], tile)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.add(x_local, x_local, y_local, tile)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(z_gm[i * tile :], x_local, tile)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
