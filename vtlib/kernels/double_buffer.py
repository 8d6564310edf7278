"""z = x + y in three stages: prefetch one tile, compute another and write back a third, all at once."""

from typing import Any

from vtlib import VectorPlan, asc
from vtlib.kernels.helpers import smaller
from vtlib.kernels.host import Array, Result, launch_by_plan


@asc.jit
def double_buffered_add(
    x: asc.GlobalAddress,
    y: asc.GlobalAddress,
    z: asc.GlobalAddress,
    former_num: int,
    former_length: int,
    tail_length: int,
    tile: asc.ConstExpr[int],
) -> None:
    """Each tensor has two slots. Tile i uses slot i % 2, and that is the id of its flags too."""
    asc.init_soc_state()
    core = asc.get_block_idx()
    length = former_length
    offset = core * former_length
    if core >= former_num:
        length = tail_length
        offset = former_num * former_length + (core - former_num) * tail_length

    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x + offset, length)
    y_gm.set_global_buffer(y + offset, length)
    z_gm.set_global_buffer(z + offset, length)

    pair_bytes = 2 * tile * x.dtype.sizeof()
    x_local = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 0, 2 * tile)
    y_local = asc.LocalTensor(y.dtype, asc.TPosition.VECIN, pair_bytes, 2 * tile)
    z_local = asc.LocalTensor(z.dtype, asc.TPosition.VECOUT, 2 * pair_bytes, 2 * tile)

    # The first step only prefetches, and the last only writes back.
    tiles = asc.ceildiv(length, tile)
    for step in range(tiles + 2):
        if step < tiles:  # prefetch
            i = step
            slot = i % 2
            count = smaller(tile, length - i * tile)
            if i >= 2:
                asc.wait_flag(asc.HardEvent.V_MTE2, slot)  # the add of tile i - 2 has read this slot
            asc.data_copy(x_local[slot * tile :], x_gm[i * tile :], count)
            asc.data_copy(y_local[slot * tile :], y_gm[i * tile :], count)
            asc.set_flag(asc.HardEvent.MTE2_V, slot)

        if step >= 1 and step <= tiles:  # compute
            i = step - 1
            slot = i % 2
            count = smaller(tile, length - i * tile)
            asc.wait_flag(asc.HardEvent.MTE2_V, slot)
            if i >= 2:
                asc.wait_flag(asc.HardEvent.MTE3_V, slot)  # the store of tile i - 2 has read this slot
            asc.add(z_local[slot * tile :], x_local[slot * tile :], y_local[slot * tile :], count)
            if i + 2 < tiles:
                asc.set_flag(asc.HardEvent.V_MTE2, slot)
            asc.set_flag(asc.HardEvent.V_MTE3, slot)

        if step >= 2:  # write back
            i = step - 2
            slot = i % 2
            count = smaller(tile, length - i * tile)
            asc.wait_flag(asc.HardEvent.V_MTE3, slot)
            asc.data_copy(z_gm[i * tile :], z_local[slot * tile :], count)
            if i + 2 < tiles:
                asc.set_flag(asc.HardEvent.MTE3_V, slot)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def run_double_buffered(x: Array, y: Array, plan: VectorPlan, **options: Any) -> Result:
    """x + y by a plan. `options` go to `emulate`."""
    return launch_by_plan(double_buffered_add, x, y, plan, **options)
