"""z = x + y as the vendor's tiling sample does it: one buffer for each tensor, and four flags."""

from typing import Any

import numpy as np

from vtlib import VectorPlan, asc
from vtlib.hardware import whole_number
from vtlib.kernels.host import Array, Result, launch_by_plan
from vtlib.tiling.vector import SAMPLE_LENGTHS


@asc.jit
def sample_add(
    x: asc.GlobalAddress,
    y: asc.GlobalAddress,
    z: asc.GlobalAddress,
    former_num: int,
    former_length: int,
    tail_length: int,
    tile: int,
) -> None:
    """All four scenarios: with no former core, every core is a tail core."""
    asc.init_soc_state()
    core = asc.get_block_idx()
    length = former_length
    offset = core * former_length
    if core >= former_num:
        length = tail_length
        offset = former_num * former_length + (core - former_num) * tail_length

    x_gm = asc.GlobalTensor()
    y_gm = asc.GlobalTensor()
    z_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x + offset, length)
    y_gm.set_global_buffer(y + offset, length)
    z_gm.set_global_buffer(z + offset, length)

    tile_bytes = tile * x.dtype.sizeof()
    x_local = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 0, tile)
    y_local = asc.LocalTensor(y.dtype, asc.TPosition.VECIN, tile_bytes, tile)
    z_local = asc.LocalTensor(z.dtype, asc.TPosition.VECOUT, 2 * tile_bytes, tile)

    tiles = asc.ceildiv(length, tile)
    for i in range(tiles):
        start = i * tile
        count = length - start  # what is left; at the end, that is the tail tile
        if count > tile:
            count = tile

        if i > 0:
            asc.wait_flag(asc.HardEvent.V_MTE2)  # the last add has read x_local and y_local
        asc.data_copy(x_local, x_gm[start:], count)
        asc.data_copy(y_local, y_gm[start:], count)
        asc.set_flag(asc.HardEvent.MTE2_V)

        asc.wait_flag(asc.HardEvent.MTE2_V)
        if i > 0:
            asc.wait_flag(asc.HardEvent.MTE3_V)  # the last store has read z_local
        asc.add(z_local, x_local, y_local, count)
        if i < tiles - 1:
            asc.set_flag(asc.HardEvent.V_MTE2)
        asc.set_flag(asc.HardEvent.V_MTE3)

        asc.wait_flag(asc.HardEvent.V_MTE3)
        asc.data_copy(z_gm[start:], z_local, count)
        if i < tiles - 1:
            asc.set_flag(asc.HardEvent.MTE3_V)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def run_sample(x: Array, y: Array, plan: VectorPlan, **options: Any) -> Result:
    """x + y by a plan. `options` go to `emulate`."""
    return launch_by_plan(sample_add, x, y, plan, **options)


def sample_data(scenario: int) -> tuple[Array, Array, Array]:
    """The sample's x, y and golden result, bit for bit."""
    scenario = whole_number("scenario", scenario, least=0, most=len(SAMPLE_LENGTHS) - 1)
    rng = np.random.default_rng(2026 + scenario)
    x, y = (rng.uniform(-8, 8, SAMPLE_LENGTHS[scenario]).astype(np.float16) for _ in range(2))
    return x, y, x + y
