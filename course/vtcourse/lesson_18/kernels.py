"""The Python twin of `twice` in twins.cpp, line for line."""

from vtlib import asc


@asc.jit
def twice(x: asc.GlobalAddress, z: asc.GlobalAddress, tiles: int, tile: int, careful: int) -> None:
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    x_local = asc.LocalTensor(asc.half, asc.TPosition.VECIN, 0, tile)
    z_local = asc.LocalTensor(asc.half, asc.TPosition.VECOUT, tile * asc.half.sizeof(), tile)
    for i in range(tiles):
        if i > 0:
            asc.wait_flag(asc.HardEvent.V_MTE2)
        asc.data_copy(x_local, x_gm[i * tile :], tile)
        asc.set_flag(asc.HardEvent.MTE2_V)
        asc.wait_flag(asc.HardEvent.MTE2_V)
        if careful and i > 0:
            asc.wait_flag(asc.HardEvent.MTE3_V)
        asc.muls(z_local, x_local, 2, tile)
        if i + 1 < tiles:
            asc.set_flag(asc.HardEvent.V_MTE2)
        asc.set_flag(asc.HardEvent.V_MTE3)
        asc.wait_flag(asc.HardEvent.V_MTE3)
        asc.data_copy(z_gm[i * tile :], z_local, tile)
        if careful and i + 1 < tiles:
            asc.set_flag(asc.HardEvent.MTE3_V)
