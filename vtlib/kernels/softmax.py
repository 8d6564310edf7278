"""Softmax along the last axis, for any shape, in half, float and bfloat16. The arithmetic is in float."""

import math
from typing import Any

import numpy as np

from vtlib import asc, emulate
from vtlib.hardware import DEFAULT_CHIP, ChipLike, whole_number
from vtlib.kernels.float_rows import (
    FLOATS,
    LANES,
    NUMBERS,
    SCRATCH,
    divide_rows,
    fold_max,
    fold_sum,
    largest_tile,
    load_floats,
    pitch_of,
    spread,
    store_floats,
)
from vtlib.kernels.helpers import in_gm, smaller
from vtlib.kernels.host import Array, Result, require_dtype
from vtlib.kernels.rows import RowTiling, as_tiling, first_row, plan_for

NOTHING = -math.inf  # no row's max, and its exp adds nothing to a sum


@asc.jit
def exp_below_peak(
    tile: asc.LocalTensor, peaks: asc.LocalTensor, scratch: asc.LocalTensor, rows: int, pitch: int
) -> None:
    """exp(x - the row's max) is at most 1, so it cannot overflow."""
    spread(scratch, peaks, rows, pitch)
    asc.sub(tile, tile, scratch, LANES, rows * pitch // LANES, asc.BinaryRepeatParams(1, 1, 0, 8, 8, 1))
    asc.exp(tile, tile, rows * pitch)


@asc.jit
def softmax(x: asc.GlobalAddress, z: asc.GlobalAddress, tiling: RowTiling, buffers: int) -> None:
    """Three passes over each tile of rows: max, sum, divide. A row that is in pieces is loaded for each."""
    x_gm = in_gm(x)
    z_gm = in_gm(z)
    width = tiling.width
    piece = tiling.pitch
    length = tiling.tile_rows * piece

    pipe = asc.TPipe()
    x_queue = asc.TQue(asc.TPosition.VECIN, 1)
    z_queue = asc.TQue(asc.TPosition.VECOUT, 1)
    work = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(x_queue, buffers, length * x.dtype.sizeof())
    pipe.init_buffer(z_queue, buffers, length * z.dtype.sizeof())
    pipe.init_buffer(buf=work, num=(2 * NUMBERS + SCRATCH + length) * 4)
    peaks = work.get(asc.float32)
    sums = peaks[NUMBERS:]
    scratch = sums[NUMBERS:]
    tile = scratch[SCRATCH:]

    stop = first_row(asc.get_block_idx() + 1, tiling)
    for top in range(first_row(asc.get_block_idx(), tiling), stop, tiling.tile_rows):
        rows = smaller(tiling.tile_rows, stop - top)
        asc.duplicate(peaks, NOTHING, NUMBERS)
        asc.duplicate(sums, 0.0, NUMBERS)

        for left in range(0, width, piece):
            columns = smaller(piece, width - left)
            load_floats(tile, x_queue, x_gm[top * width + left :], rows, columns, width, NOTHING)
            fold_max(peaks, tile, scratch, rows, pitch_of(columns))

        for left in range(0, width, piece):
            columns = smaller(piece, width - left)
            if width > piece:
                load_floats(tile, x_queue, x_gm[top * width + left :], rows, columns, width, NOTHING)
            exp_below_peak(tile, peaks, scratch, rows, pitch_of(columns))
            fold_sum(sums, tile, scratch, rows, pitch_of(columns))

        for left in range(0, width, piece):
            columns = smaller(piece, width - left)
            pitch = pitch_of(columns)
            if width > piece:
                load_floats(tile, x_queue, x_gm[top * width + left :], rows, columns, width, NOTHING)
                exp_below_peak(tile, peaks, scratch, rows, pitch)
            divide_rows(tile, sums, scratch, rows, pitch)
            store_floats(z_gm[top * width + left :], z_queue, tile, rows, columns, width)


def run_softmax(
    x: Array,
    cores: int | None = None,
    tile: int | None = None,
    buffers: int = 1,
    chip: ChipLike = DEFAULT_CHIP,
    **options: Any,
) -> Result:
    """By default the tile is the largest that UB holds, on all the cores. `options` go to `emulate`.

    One buffer is enough for overlap: the work is in a tensor of its own, so each queue's is soon free again.
    """
    size = require_dtype("x", x, *FLOATS).size_bytes
    buffers = whole_number("buffers", buffers, most=8)
    plan = plan_for(x, cores, tile, largest_tile(2 * buffers * size + 4, chip), LANES, chip)
    z = np.empty(x.shape, x.dtype)
    return z, emulate(softmax, x.ravel(), z, as_tiling(plan), buffers, cores=plan.cores, chip=chip, **options)
