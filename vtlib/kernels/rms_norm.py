"""RMSNorm along the last axis: x / sqrt(mean(x ** 2) + epsilon) * gamma. The arithmetic is in float."""

from typing import Any

import numpy as np

from vtlib import asc, emulate
from vtlib.hardware import DEFAULT_CHIP, ChipLike
from vtlib.kernels.float_rows import (
    FLOATS,
    LANES,
    NUMBERS,
    SCRATCH,
    divide_rows,
    fold_sum,
    largest_tile,
    load_floats,
    pitch_of,
    store_floats,
)
from vtlib.kernels.helpers import in_gm, smaller
from vtlib.kernels.host import Array, Result, require_dtype, require_like
from vtlib.kernels.rows import RowTiling, as_tiling, first_row, plan_for


@asc.jit
def scale_columns(tile: asc.LocalTensor, weights: asc.LocalTensor, rows: int, pitch: int) -> None:
    """A call for each row, or one for each 64 columns: whichever are fewer."""
    if rows * LANES <= pitch:
        for row in range(rows):
            asc.mul(tile[row * pitch :], tile[row * pitch :], weights, pitch)
    else:
        by_row = asc.BinaryRepeatParams(1, 1, 1, pitch // 8, pitch // 8, 0)
        for start in range(0, pitch, LANES):
            asc.mul(tile[start:], tile[start:], weights[start:], LANES, rows, by_row)


@asc.jit
def rms_norm(
    x: asc.GlobalAddress, gamma: asc.GlobalAddress, z: asc.GlobalAddress, tiling: RowTiling, epsilon: float
) -> None:
    """Two passes over each tile of rows: sum the squares, then divide. A row in pieces is loaded for each."""
    x_gm = in_gm(x)
    gamma_gm = in_gm(gamma)
    z_gm = in_gm(z)
    width = tiling.width
    piece = tiling.pitch
    length = tiling.tile_rows * piece

    pipe = asc.TPipe()
    x_queue = asc.TQue(asc.TPosition.VECIN, 1)
    z_queue = asc.TQue(asc.TPosition.VECOUT, 1)
    work = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(x_queue, 2, length * x.dtype.sizeof())
    pipe.init_buffer(z_queue, 2, length * z.dtype.sizeof())
    pipe.init_buffer(buf=work, num=(NUMBERS + SCRATCH + 2 * length + piece) * 4)
    sums = work.get(asc.float32)
    scratch = sums[NUMBERS:]
    tile = scratch[SCRATCH:]
    squares = tile[length:]
    weights = squares[length:]
    if width <= piece:
        load_floats(weights, x_queue, gamma_gm, 1, width, width, 0.0)

    stop = first_row(asc.get_block_idx() + 1, tiling)
    for top in range(first_row(asc.get_block_idx(), tiling), stop, tiling.tile_rows):
        rows = smaller(tiling.tile_rows, stop - top)
        asc.duplicate(sums, 0.0, NUMBERS)
        for left in range(0, width, piece):
            columns = smaller(piece, width - left)
            load_floats(tile, x_queue, x_gm[top * width + left :], rows, columns, width, 0.0)
            asc.mul(squares, tile, tile, rows * pitch_of(columns))
            fold_sum(sums, squares, scratch, rows, pitch_of(columns))

        asc.muls(sums, sums, 1.0 / width, rows)
        asc.adds(sums, sums, epsilon, rows)
        asc.sqrt(sums, sums, rows)  # and then div, since rsqrt is only approximate

        for left in range(0, width, piece):
            columns = smaller(piece, width - left)
            pitch = pitch_of(columns)
            if width > piece:
                load_floats(tile, x_queue, x_gm[top * width + left :], rows, columns, width, 0.0)
                load_floats(weights, x_queue, gamma_gm[left:], 1, columns, width, 0.0)
            divide_rows(tile, sums, scratch, rows, pitch)
            scale_columns(tile, weights, rows, pitch)
            store_floats(z_gm[top * width + left :], z_queue, tile, rows, columns, width)


def run_rms_norm(
    x: Array,
    gamma: Array,
    epsilon: float = 1e-6,
    cores: int | None = None,
    tile: int | None = None,
    chip: ChipLike = DEFAULT_CHIP,
    **options: Any,
) -> Result:
    """By default the tile is the largest that UB holds, on all the cores. `options` go to `emulate`."""
    dtype = require_dtype("x", x, *FLOATS)
    plan = plan_for(x, cores, tile, largest_tile(4 * dtype.size_bytes + 3 * 4, chip), LANES, chip)
    require_like("gamma", gamma, (plan.width,), dtype)
    z = np.empty(x.shape, x.dtype)
    return z, emulate(
        rms_norm,
        x.ravel(),
        gamma.ravel(),
        z,
        as_tiling(plan),
        epsilon,
        cores=plan.cores,
        chip=chip,
        **options,
    )
