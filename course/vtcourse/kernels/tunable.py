"""z = x + y with every choice of the vendor's Add benchmark left open, from one scalar loop to all cores."""

from vtlib import asc


@asc.jit
def add_tile(
    x_gm: asc.GlobalTensor,
    y_gm: asc.GlobalTensor,
    z_gm: asc.GlobalTensor,
    x_local: asc.LocalTensor,
    y_local: asc.LocalTensor,
    z_local: asc.LocalTensor,
    count: int,
    slot: int,
    uses_so_far: int,
    uses_to_come: int,
    chained: asc.ConstExpr[int],
    scalar: asc.ConstExpr[int],
) -> None:
    """One tile, through one set of buffers. `slot` is the id of their flags."""
    if uses_so_far > 0:
        if chained:
            asc.wait_flag(asc.HardEvent.MTE3_MTE2, slot)
        else:
            asc.wait_flag(asc.HardEvent.V_MTE2, slot)
            asc.wait_flag(asc.HardEvent.MTE3_V, slot)
    asc.data_copy(x_local, x_gm, count)
    asc.data_copy(y_local, y_gm, count)
    asc.set_flag(asc.HardEvent.MTE2_V, slot)

    asc.wait_flag(asc.HardEvent.MTE2_V, slot)
    if scalar:  # the compiler adds the scalar unit's flags
        for j in range(count):
            total = x_local.get_value(j).cast(asc.float32) + y_local.get_value(j).cast(asc.float32)
            z_local.set_value(j, total.cast(z_local.dtype))
    else:
        asc.add(z_local, x_local, y_local, count)
    asc.set_flag(asc.HardEvent.V_MTE3, slot)

    asc.wait_flag(asc.HardEvent.V_MTE3, slot)
    asc.data_copy(z_gm, z_local, count)
    if uses_to_come > 0:
        if chained:
            asc.set_flag(asc.HardEvent.MTE3_MTE2, slot)
        else:
            asc.set_flag(asc.HardEvent.V_MTE2, slot)  # it is set on V, so it does not wait for the store
            asc.set_flag(asc.HardEvent.MTE3_V, slot)


@asc.jit
def tuned_add(
    x: asc.GlobalAddress,
    y: asc.GlobalAddress,
    z: asc.GlobalAddress,
    length: int,
    tile: asc.ConstExpr[int],
    buffers: asc.ConstExpr[int],
    chained: asc.ConstExpr[int],
    bypass_l2: asc.ConstExpr[int],
    scalar: asc.ConstExpr[int],
    x_ping_at: int,
    y_ping_at: int,
    z_ping_at: int,
    x_pong_at: int,
    y_pong_at: int,
    z_pong_at: int,
) -> None:
    """The cores share whole blocks as evenly as they can. The last six arguments are UB addresses."""
    core, cores = asc.get_block_idx(), asc.get_block_num()
    block = 32 // x.dtype.sizeof()
    each, extra = length // block // cores, length // block % cores
    offset = (core * each + (core if core < extra else extra)) * block
    share = (each + 1 if core < extra else each) * block

    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x + offset, share)
    y_gm.set_global_buffer(y + offset, share)
    z_gm.set_global_buffer(z + offset, share)
    if bypass_l2:
        x_gm.set_l2_cache_hint(asc.CacheMode.CACHE_MODE_DISABLE)
        y_gm.set_l2_cache_hint(asc.CacheMode.CACHE_MODE_DISABLE)

    x_ping = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, x_ping_at, tile)
    y_ping = asc.LocalTensor(y.dtype, asc.TPosition.VECIN, y_ping_at, tile)
    z_ping = asc.LocalTensor(z.dtype, asc.TPosition.VECOUT, z_ping_at, tile)
    x_pong, y_pong, z_pong = x_ping, y_ping, z_ping
    if buffers == 2:
        x_pong = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, x_pong_at, tile)
        y_pong = asc.LocalTensor(y.dtype, asc.TPosition.VECIN, y_pong_at, tile)
        z_pong = asc.LocalTensor(z.dtype, asc.TPosition.VECOUT, z_pong_at, tile)

    tiles = asc.ceildiv(share, tile)
    for i in range(tiles):
        slot, start = i % buffers, i * tile
        left = share - start
        count = tile if tile < left else left
        x_i, y_i, z_i = x_gm[start:], y_gm[start:], z_gm[start:]
        so_far, to_come = i // buffers, (tiles - 1 - i) // buffers
        if slot == 0:
            add_tile(x_i, y_i, z_i, x_ping, y_ping, z_ping, count, 0, so_far, to_come, chained, scalar)
        else:
            add_tile(x_i, y_i, z_i, x_pong, y_pong, z_pong, count, 1, so_far, to_come, chained, scalar)
