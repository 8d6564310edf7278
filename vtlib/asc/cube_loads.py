"""The loads of a Cube core: into L1, the bias table, L0A and L0B. Each turns its params into strided views."""

from typing import Annotated, Any, TypeAlias

from vtlib.emulator import cube, fault, on_this_chip, this_core
from vtlib.hardware import (
    ACCUMULATOR_BYTES,
    BLOCK_BYTES,
    FRACTAL_BYTES,
    FRACTAL_ROWS,
    MTE1,
    MTE2,
    ONLY_3510,
    DType,
    PerChip,
    ceil_div,
)
from vtlib.messages import Name

from .fractals import fractals, written_once
from .params import (
    DataCopyParams,
    InitConstValueParams,
    LoadData2DParams,
    LoadData2DParamsV2,
    LoadData2dTransposeParams,
    Nd2NzParams,
)
from .vocabulary import (
    Gm,
    In,
    OnlyOn,
    T,
    View,
    as_element,
    call,
    form_of,
    require_conversion,
    require_offered,
)

_L1: TypeAlias = Annotated[View[T], In("L1")]
_L0: TypeAlias = Annotated[View[T], In("L0A L0B", "L1")]

BIAS_PIECE_BYTES = PerChip(64, 32)
_LOADED = [dtype for dtype in DType if dtype.size_bytes < 8]
_TRANSPOSED = [dtype for dtype in _LOADED if dtype not in (DType.INT16, DType.UINT16)]
_FILLED = [dtype for dtype in _LOADED if dtype.size_bytes > 1]
NARROW_BIASES = PerChip([DType.FLOAT16], [DType.FLOAT16, DType.BFLOAT16])
_ACCUMULATORS = (DType.FLOAT32, DType.INT32)


def copy_nd_to_nz(dst: Annotated[View[T], In("L1", "UB")], src: Gm[T], intri_params: Nd2NzParams) -> None:
    require_offered(src.dtype, _LOADED)
    matrix = intri_params
    size = src.dtype.size_bytes
    c0 = src.dtype.block_length
    write = dst.strided(
        (matrix.nd_num, ceil_div(matrix.d_value, c0), matrix.n_value, c0),
        (
            matrix.dst_nz_matrix_stride * size,
            matrix.dst_nz_c0_stride * BLOCK_BYTES,
            matrix.dst_nz_n_stride * BLOCK_BYTES,
        ),
    )
    read = src.strided(
        (matrix.nd_num, matrix.n_value, matrix.d_value),
        (matrix.src_nd_matrix_stride * size, matrix.src_d_value * size),
    )
    this_core().issue(cube.ND_TO_NZ, MTE2, None, (written_once(write),), (read,))


def copy_bias(dst: View[Any], src: View[Any], rows: DataCopyParams) -> None:
    """From L1 to the bias table, which widens halves. Lengths are in pieces of the table."""
    if src.memory.name != "L1":
        fault(
            "unsupported",
            "{call} ({here}) fills the bias table only from L1, and {name} is not there.",
            name=src.name,
        )
    widenings = [(dtype, DType.FLOAT32) for dtype in on_this_chip(NARROW_BIASES)]
    require_conversion(src, dst, widenings + [(dtype, dtype) for dtype in _ACCUMULATORS])
    piece = on_this_chip(BIAS_PIECE_BYTES)
    length = rows.block_len * piece // ACCUMULATOR_BYTES
    if length:
        shape = (rows.block_count, length)
        write = dst.strided(shape, ((rows.block_len + rows.dst_stride) * piece,), filler_bytes=piece)
        read = src.strided(
            shape, (length * src.dtype.size_bytes + rows.src_stride * BLOCK_BYTES,), filler_bytes=piece
        )
        this_core().issue(cube.LOAD_BIAS, MTE1, None, (write,), (read,))


@call(dtypes=PerChip(_LOADED, _LOADED))
def load_data(dst: _L0[T], src: Annotated[View[T], In("L1", "GM")], params: LoadData2DParams) -> None:
    """Move whole fractals from L1 to L0A or L0B."""
    if params.if_transpose and src.dtype.size_bytes != 2:
        fault(
            "unsupported",
            "{call} ({here}) transposes 16-bit types only, not {dtype}. Store that matrix transposed.",
            dtype=src.dtype,
        )
    count = params.repeat_times
    step = params.dst_gap + 1
    read = fractals(src, 1, count, 0, params.src_stride, params.start_index)
    write = fractals(dst, count, 1, step, 0) if params.if_transpose else fractals(dst, 1, count, 0, step)
    this_core().issue(cube.LOAD_DATA, MTE1, bool(params.if_transpose), (written_once(write),), (read,))


@form_of(load_data)
def _load_block(dst: _L0[T], src: _L1[T], params: Annotated[LoadData2DParamsV2, OnlyOn(ONLY_3510)]) -> None:
    c0 = src.dtype.block_length
    down = params.m_step
    across = params.k_step
    first = params.m_start_position + params.k_start_position * params.src_stride
    read = fractals(src, down, across, 1, params.src_stride, first)
    if params.if_transpose:
        rows = params.m_step * FRACTAL_ROWS
        columns = params.k_step * c0
        if rows % c0 or columns % FRACTAL_ROWS:
            fault(
                "unsupported",
                "{call} ({here}) transposes {dtype} in pairs of fractals, so {step} must be even.",
                dtype=src.dtype,
                step=Name("m_step" if rows % c0 else "k_step"),
            )
        down = columns // FRACTAL_ROWS
        across = rows // c0
    write = fractals(dst, down, across, 1, params.dst_stride)
    this_core().issue(cube.LOAD_DATA, MTE1, bool(params.if_transpose), (written_once(write),), (read,))


@call(dtypes=PerChip(_TRANSPOSED, _TRANSPOSED))
def load_data_with_transpose(
    dst: Annotated[View[T], PerChip(In("L0A L0B"), In("L0B"))], src: _L1[T], params: LoadData2dTransposeParams
) -> None:
    """The same for squares, each transposed. A square of int8 or float is two fractals."""
    down = 2 if src.dtype.size_bytes == 1 else 1
    across = 2 if src.dtype.size_bytes == 4 else 1
    shape = (params.repeat_times, down, FRACTAL_ROWS, across, src.dtype.block_length)
    square = down * across * FRACTAL_BYTES
    second = (params.dst_frac_gap + 1) * FRACTAL_BYTES
    write = dst.strided(shape, ((params.dst_gap + 1) * FRACTAL_BYTES, second, BLOCK_BYTES, second))
    pitches = (params.src_stride * square, FRACTAL_BYTES, BLOCK_BYTES, FRACTAL_BYTES)
    read = src.skip(params.start_index * square).strided(shape, pitches)
    this_core().issue(cube.LOAD_TRANSPOSED, MTE1, None, (written_once(write),), (read,))


@call(cpp="InitConstValue Fill", dtypes=PerChip(_FILLED, _FILLED))
def init_const_value(
    dst: Annotated[View[T], PerChip(In("L1 L0A L0B"), In("L1"))],
    init_const_value_params: InitConstValueParams,
) -> None:
    """Fill rows of L1, counted in blocks, or of L0A or L0B, counted in fractals."""
    rows = init_const_value_params
    unit = dst.memory.alignment_bytes
    shape = (rows.repeat_times, rows.block_num * unit // dst.dtype.size_bytes)
    write = dst.strided(shape, ((rows.block_num + rows.dst_gap) * unit,))
    this_core().issue(
        cube.FILL, MTE2 if unit == BLOCK_BYTES else MTE1, as_element(rows.init_value, dst.dtype), (write,)
    )
