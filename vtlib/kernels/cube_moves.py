"""The four moves of a Cube kernel, which turn sizes in elements into the parameters of fractals."""

from vtlib import asc

# The architecture whose `load_data` takes a block of fractals, and not just a line of them.
LOADS_BLOCKS = 3510


@asc.jit
def to_l1(dst: asc.LocalTensor, src: asc.GlobalTensor, rows: int, columns: int, pitch: int) -> None:
    """A window of a row-major matrix whose rows are `pitch` apart, into NZ."""
    height = asc.ceildiv(rows, 16) * 16
    asc.data_copy(dst, src, asc.Nd2NzParams(1, rows, columns, 0, pitch, height, 1, 0))


@asc.jit
def to_l0a(
    dst: asc.LocalTensor, slab: asc.LocalTensor, rows: int, start: int, depth: int, arch: asc.ConstExpr[int]
) -> None:
    """The slab's `depth` columns from `start` on."""
    block = 32 // dst.dtype.sizeof()
    down = asc.ceildiv(rows, 16)  # in fractals
    across = asc.ceildiv(depth, block)
    if arch == LOADS_BLOCKS:  # its L0A is NZ, as L1 is
        asc.load_data(
            dst, slab, asc.LoadData2DParamsV2(0, start // block, down, across, down, down, False, 0)
        )
    else:  # L0A is ZZ: spread out one column of fractals at a time
        for i in range(across):
            params = asc.LoadData2DParams((start // block + i) * down, down, 1, 0, across - 1, False, 0)
            asc.load_data(dst[i * 16 * block :], slab, params)


@asc.jit
def to_l0b(
    dst: asc.LocalTensor,
    slab: asc.LocalTensor,
    columns: int,
    start: int,
    depth: int,
    slab_k: int,
    b_transposed: asc.ConstExpr[int],
    arch: asc.ConstExpr[int],
) -> None:
    """The slab's `depth` rows of B from `start` on, as ZN. NZ of the transpose is that already."""
    block = 32 // dst.dtype.sizeof()
    first = start // block
    down = asc.ceildiv(depth, block)
    across = asc.ceildiv(columns, 16)
    height = asc.ceildiv(slab_k, 16)
    if arch == LOADS_BLOCKS:
        if b_transposed:
            whole = asc.LoadData2DParamsV2(0, first, across, down, across, across, False, 0)
        else:
            whole = asc.LoadData2DParamsV2(first, 0, down, across, height, across, True, 0)
        asc.load_data(dst, slab, whole)
    elif b_transposed:
        asc.load_data(dst, slab, asc.LoadData2DParams(first * across, down * across, 1, 0, 0, False, 0))
    else:
        for i in range(down):
            params = asc.LoadData2DParams(first + i, across, height, 0, 0, True, 0)
            asc.load_data(dst[i * across * 256 :], slab, params)


@asc.jit
def to_gm(dst: asc.GlobalTensor, src: asc.LocalTensor, rows: int, columns: int, pitch: int) -> None:
    """A finished tile of C, narrowed on the way if C has 16 bits."""
    mode = asc.QuantModes.NoQuant
    if dst.dtype == asc.half:
        mode = asc.QuantModes.F322F16
    elif dst.dtype.sizeof() == 2:
        mode = asc.QuantModes.F322BF16
    height = asc.ceildiv(rows, 16) * 16
    asc.fixpipe(dst, src, asc.FixpipeParamsV220(columns, rows, height, pitch, quant_pre=mode))
