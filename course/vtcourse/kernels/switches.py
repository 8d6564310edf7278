"""A one-core Add of whole tiles, with flags that an explorer switches off."""

from vtlib import asc


@asc.jit
def add_with_flags(
    x: asc.GlobalAddress,
    y: asc.GlobalAddress,
    z: asc.GlobalAddress,
    tiles: int,
    tile: asc.ConstExpr[int],
    mte2_v: asc.ConstExpr[int],
    v_mte3: asc.ConstExpr[int],
    v_mte2: asc.ConstExpr[int],
    mte3_v: asc.ConstExpr[int],
) -> None:
    """The sample's kernel. A flag that is off loses both its set and its wait."""
    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    y_gm.set_global_buffer(y)
    z_gm.set_global_buffer(z)
    tile_bytes = tile * x.dtype.sizeof()
    x_local = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 0, tile)
    y_local = asc.LocalTensor(y.dtype, asc.TPosition.VECIN, tile_bytes, tile)
    z_local = asc.LocalTensor(z.dtype, asc.TPosition.VECOUT, 2 * tile_bytes, tile)

    for i in range(tiles):
        asc.data_copy(x_local, x_gm[i * tile :], tile)
        asc.data_copy(y_local, y_gm[i * tile :], tile)
        if mte2_v:
            asc.set_flag(asc.HardEvent.MTE2_V)
            asc.wait_flag(asc.HardEvent.MTE2_V)
        asc.add(z_local, x_local, y_local, tile)
        if v_mte2:
            asc.set_flag(asc.HardEvent.V_MTE2)
            asc.wait_flag(asc.HardEvent.V_MTE2)
        if v_mte3:
            asc.set_flag(asc.HardEvent.V_MTE3)
            asc.wait_flag(asc.HardEvent.V_MTE3)
        asc.data_copy(z_gm[i * tile :], z_local, tile)
        if mte3_v:
            asc.set_flag(asc.HardEvent.MTE3_V)
            asc.wait_flag(asc.HardEvent.MTE3_V)
