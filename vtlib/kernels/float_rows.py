"""A tile of rows in float, each padded to whole repeats of 64, so that one call can take the whole tile.

A number for each row comes out of the tile by folding, and goes back by spreading. It never leaves UB.
"""

from vtlib import asc, hardware
from vtlib.hardware import MOST_REPEATS, ChipLike
from vtlib.kernels.helpers import load_rows, narrow, smaller, store_rows, widen

LANES = 64  # floats in a repeat
NUMBERS = 256  # floats that hold a number for each row of any tile
SCRATCH = 2 * 8 * NUMBERS  # floats: a block for each repeat of a tile, and one for each row
FLOATS = (asc.half, asc.float32, asc.bfloat16)


@asc.jit
def pitch_of(columns: int) -> int:
    return asc.ceildiv(columns, LANES) * LANES


@asc.jit
def load_floats(
    tile: asc.LocalTensor,
    queue: asc.TQue,
    src: asc.GlobalTensor,
    rows: int,
    columns: int,
    width: int,
    filler: float,
) -> None:
    """The padding is `filler`, which should change no row's result."""
    pitch = pitch_of(columns)
    block = 32 // src.dtype.sizeof()
    loaded = load_rows(queue, src, rows, columns, width, pitch, filler)
    widen(tile, loaded, rows * pitch)
    queue.free_tensor(loaded)

    filled = asc.ceildiv(columns, block) * block
    if filled < pitch:  # the load pads no further than a block's end
        if pitch // 8 > 255:  # too far for a repeat stride
            for row in range(rows):
                asc.duplicate(tile[row * pitch + filled :], filler, pitch - filled)
        else:
            asc.duplicate(tile[filled:], filler, pitch - filled, rows, 1, pitch // 8)


@asc.jit
def store_floats(
    dst: asc.GlobalTensor, queue: asc.TQue, tile: asc.LocalTensor, rows: int, columns: int, width: int
) -> None:
    pitch = pitch_of(columns)
    result = queue.alloc_tensor(dst.dtype)
    narrow(result, tile, rows * pitch)
    queue.enque(result)
    store_rows(dst, queue, rows, columns, width, pitch)


@asc.jit
def fold_max(
    peaks: asc.LocalTensor, tile: asc.LocalTensor, scratch: asc.LocalTensor, rows: int, pitch: int
) -> None:
    """peaks = max(peaks, the max of each row): of each block first, then of 64 at a time, then of those."""
    left = pitch // 8
    stride = pitch // LANES
    by_row = asc.BinaryRepeatParams(1, 1, 1, stride, stride, stride)
    asc.block_reduce_max(scratch, tile, rows * stride, LANES, 1, 1, 8)
    for start in range(LANES, left, LANES):
        asc.max(scratch, scratch, scratch[start:], smaller(LANES, left - start), rows, by_row)
    folded = scratch[SCRATCH // 2 :]
    asc.whole_reduce_max(
        folded, scratch, smaller(LANES, left), rows, 1, 1, stride, asc.ReduceOrder.ORDER_ONLY_VALUE
    )
    asc.max(peaks, peaks, folded, rows)


@asc.jit
def fold_sum(
    sums: asc.LocalTensor, tile: asc.LocalTensor, scratch: asc.LocalTensor, rows: int, pitch: int
) -> None:
    """sums += the sum of each row, in the same three steps."""
    left = pitch // 8
    stride = pitch // LANES
    by_row = asc.BinaryRepeatParams(1, 1, 1, stride, stride, stride)
    asc.block_reduce_sum(scratch, tile, rows * stride, LANES, 1, 1, 8)
    for start in range(LANES, left, LANES):
        asc.add(scratch, scratch, scratch[start:], smaller(LANES, left - start), rows, by_row)
    folded = scratch[SCRATCH // 2 :]
    asc.whole_reduce_sum(folded, scratch, smaller(LANES, left), rows, 1, 1, stride)
    asc.add(sums, sums, folded, rows)


@asc.jit
def spread(scratch: asc.LocalTensor, numbers: asc.LocalTensor, rows: int, pitch: int) -> None:
    """Fill a block of `scratch` for each repeat of the tile with its row's number.

    A call then takes it as src1, with a block stride of 0 and a repeat stride of 1.
    """
    left = pitch // 8
    blocks = scratch[SCRATCH // 2 :]
    asc.brcb(blocks, numbers, asc.ceildiv(rows, 8), asc.BrcbRepeatParams(1, 8))
    for start in range(0, left, LANES):
        along = asc.UnaryRepeatParams(1, 0, pitch // LANES, 1)
        asc.muls(scratch[start:], blocks, 1.0, smaller(LANES, left - start), rows, along)


@asc.jit
def divide_rows(
    tile: asc.LocalTensor, numbers: asc.LocalTensor, scratch: asc.LocalTensor, rows: int, pitch: int
) -> None:
    """Each row by its own number."""
    spread(scratch, numbers, rows, pitch)
    asc.div(tile, tile, scratch, LANES, rows * pitch // LANES, asc.BinaryRepeatParams(1, 1, 0, 8, 8, 1))


def largest_tile(element_bytes: int, chip: ChipLike) -> int:
    """For a kernel that keeps so many bytes for each element, the scratch, and two numbers for each row."""
    room_bytes = hardware.chip(chip).ub_usable_bytes - (SCRATCH + 2 * NUMBERS) * 4
    return min(room_bytes // element_bytes, MOST_REPEATS * LANES)
