"""z = x + bias, with one row of bias for all the rows of x."""

from typing import Any

import numpy as np

from vtlib import asc, emulate, hardware
from vtlib.hardware import DEFAULT_CHIP, ChipLike
from vtlib.kernels.helpers import in_gm, load_rows, smaller, store_rows
from vtlib.kernels.host import Array, Result, require_dtype, require_like
from vtlib.kernels.rows import RowTiling, as_tiling, first_row, plan_for


@asc.jit
def add_to_each_row(
    z: asc.LocalTensor, x: asc.LocalTensor, bias: asc.LocalTensor, rows: int, columns: int, pitch: int
) -> None:
    """Short rows take a repeat each, and a repeat stride of 0 holds the bias still. Long ones take a call."""
    lanes = 256 // x.dtype.sizeof()
    stride = pitch * x.dtype.sizeof() // 32
    if rows * lanes <= columns or stride > 255:
        for row in range(rows):
            asc.add(z[row * pitch :], x[row * pitch :], bias, columns)
    else:
        by_row = asc.BinaryRepeatParams(1, 1, 1, stride, stride, 0)
        for start in range(0, columns, lanes):
            asc.add(z[start:], x[start:], bias[start:], smaller(lanes, columns - start), rows, by_row)


@asc.jit
def bias_add(x: asc.GlobalAddress, bias: asc.GlobalAddress, z: asc.GlobalAddress, tiling: RowTiling) -> None:
    x_gm = in_gm(x)
    bias_gm = in_gm(bias)
    z_gm = in_gm(z)
    width = tiling.width
    pitch = tiling.pitch
    row_bytes = pitch * x.dtype.sizeof()

    pipe = asc.TPipe()
    x_queue = asc.TQue(asc.TPosition.VECIN, 1)
    bias_queue = asc.TQue(asc.TPosition.VECIN, 1)
    z_queue = asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(x_queue, 2, tiling.tile_rows * row_bytes)
    pipe.init_buffer(z_queue, 2, tiling.tile_rows * row_bytes)
    pipe.init_buffer(bias_queue, 1, row_bytes)

    first = first_row(asc.get_block_idx(), tiling)
    stop = first_row(asc.get_block_idx() + 1, tiling)
    busy_width = width if first < stop else 0  # an idle core needs no bias
    for left in range(0, busy_width, pitch):  # outermost, so that each piece of the bias is loaded once
        columns = smaller(pitch, width - left)
        bias_local = load_rows(bias_queue, bias_gm[left:], 1, columns, width, pitch, 0.0)
        for top in range(first, stop, tiling.tile_rows):
            rows = smaller(tiling.tile_rows, stop - top)
            x_local = load_rows(x_queue, x_gm[top * width + left :], rows, columns, width, pitch, 0.0)
            z_local = z_queue.alloc_tensor(z.dtype)
            add_to_each_row(z_local, x_local, bias_local, rows, columns, pitch)
            x_queue.free_tensor(x_local)
            z_queue.enque(z_local)
            store_rows(z_gm[top * width + left :], z_queue, rows, columns, width, pitch)
        bias_queue.free_tensor(bias_local)


def run_bias_add(
    x: Array,
    bias: Array,
    cores: int | None = None,
    tile: int | None = None,
    chip: ChipLike = DEFAULT_CHIP,
    **options: Any,
) -> Result:
    """By default the tile is the largest that UB holds, on all the cores. `options` go to `emulate`."""
    dtype = require_dtype("x", x, asc.half, asc.float32)
    largest = hardware.chip(chip).ub_usable_bytes // (5 * dtype.size_bytes)
    plan = plan_for(x, cores, tile, largest, dtype.block_length, chip)
    require_like("bias", bias, (plan.width,), dtype)
    z = np.empty(x.shape, x.dtype)
    return z, emulate(
        bias_add, x.ravel(), bias.ravel(), z, as_tiling(plan), cores=plan.cores, chip=chip, **options
    )
