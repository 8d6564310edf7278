"""Two operators in Python, each with a fault for the learner to find."""

from typing import Any

from numpy.typing import NDArray

from vtcourse.kernels.plain import floats, load, store
from vtlib import asc
from vtlib.asc.kernel import emulate
from vtlib.emulator.run import Run
from vtlib.hardware import align_up, ceil_div

Array = NDArray[Any]
WIDEST = 64  # floats in a row: one repeat
_TILE = 4096
_CORES = 4


@asc.jit
def row_sums_kernel(x: asc.GlobalAddress, z: asc.GlobalAddress, rows: int, width: int, share: int) -> None:
    pitch = align_up(width, 8)
    tile_rows = _TILE // pitch
    ub = asc.LocalMemAllocator()
    x_local, sums = floats(ub, _TILE), floats(ub, 512)
    first = asc.get_block_idx() * share
    stop = min(first + share, rows)
    for top in range(first, stop, tile_rows):
        count = min(tile_rows, stop - top)
        load(x_local, x + top * width, count, width)
        asc.whole_reduce_sum(sums, x_local, width, count, 1, 1, pitch // 8)
        store(z + top, sums, 1, count)


def row_sums(x: Array, z: Array) -> Run | None:
    """The sum of each row of floats. It declines rows that are wider than one repeat."""
    rows, width = x.shape
    if width > WIDEST:
        return None
    share = ceil_div(rows, _CORES)
    return emulate(row_sums_kernel, x, z, rows, width, share, cores=ceil_div(rows, share))


@asc.jit
def sinh_in_half_kernel(x: asc.GlobalAddress, z: asc.GlobalAddress, length: int) -> None:
    ub = asc.LocalMemAllocator()
    up, down = (ub.alloc(asc.TPosition.VECCALC, asc.half, _TILE) for _ in range(2))
    for start in range(0, length, _TILE):
        count = min(_TILE, length - start)
        load(up, x + start, 1, count)
        asc.muls(down, up, -1.0, count)
        asc.exp(down, down, count)
        asc.exp(up, up, count)
        asc.sub(up, up, down, count)
        asc.muls(up, up, 0.5, count)
        store(z + start, up, 1, count)


def sinh_in_half(x: Array, z: Array) -> Run:
    """Sinh by its formula, with no cast to float."""
    return emulate(sinh_in_half_kernel, x, z, x.size, cores=1)
