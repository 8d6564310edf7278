"""Two ways to take each row's largest element from the whole row."""

from vtcourse.kernels.plain import floats, load, store
from vtlib import asc


@asc.jit
def below_peak(
    x: asc.GlobalAddress, z: asc.GlobalAddress, rows: int, width: int, by_scalar: asc.ConstExpr[int]
) -> None:
    blocks = asc.ceildiv(width, 8)
    ub = asc.LocalMemAllocator()
    x_local, peaks, spread = floats(ub, rows * blocks * 8), floats(ub, 256), floats(ub, 256 * 8)
    load(x_local, x, rows, width)
    if by_scalar:
        for at in range(0, rows * blocks * 8, blocks * 8):
            asc.reduce_max(peaks, x_local[at:], spread, width)
            asc.adds(x_local[at:], x_local[at:], -peaks.get_value(0), width)
    else:
        asc.whole_reduce_max(peaks, x_local, width, rows, 1, 1, blocks, asc.ReduceOrder.ORDER_ONLY_VALUE)
        asc.brcb(spread, peaks, asc.ceildiv(rows, 8), asc.BrcbRepeatParams(1, 8))
        asc.sub(x_local, x_local, spread, width, rows, asc.BinaryRepeatParams(1, 1, 0, blocks, blocks, 1))
    store(z, x_local, rows, width)
