"""The Cube calls. Each turns its parameters into strided views of fractals."""

from typing import Annotated, Any, TypeAlias

from vtlib.emulator import Access, Pattern, complain, cube, fault, on_this_chip, strided, this_core
from vtlib.hardware import (
    ACCUMULATOR_BYTES,
    BLOCK_BYTES,
    FIX,
    FRACTAL_BYTES,
    FRACTAL_ROWS,
    MTE1,
    MTE2,
    ONLY_3510,
    DType,
    M,
    PerChip,
    Pipe,
    align_up,
    ceil_div,
)
from vtlib.hardware.cube import CUBE_DTYPES, SELF_ORDERING_FRACTALS
from vtlib.messages import Name

from . import events
from .atomics import issue_store
from .enums import QuantModes
from .fractals import L0C_FRACTAL_BYTES, fractals, in_l0c, left_matrix, right_matrix
from .params import (
    DataCopyParams,
    FixpipeParamsV220,
    InitConstValueParams,
    LoadData2DParams,
    LoadData2DParamsV2,
    LoadData2dTransposeParams,
    MmadParams,
    Nd2NzParams,
)
from .vocabulary import (
    Gm,
    In,
    OnlyOn,
    S,
    T,
    U,
    V,
    View,
    as_element,
    call,
    form_of,
    in_range,
    new_buffer,
    require_conversion,
    require_dtype,
    require_offered,
)

_L1: TypeAlias = Annotated[View[T], In("L1")]
_L0: TypeAlias = Annotated[View[T], In("L0A L0B", "L1")]
_L0A: TypeAlias = Annotated[View[T], In("L0A")]
_L0B: TypeAlias = Annotated[View[T], In("L0B")]
_L0C: TypeAlias = Annotated[View[T], In("L0C")]

BIAS_PIECE_BYTES = PerChip(64, 32)
_LOADED = [dtype for dtype in DType if dtype.size_bytes < 8]
_TRANSPOSED = [dtype for dtype in _LOADED if dtype not in (DType.INT16, DType.UINT16)]
_FILLED = [dtype for dtype in _LOADED if dtype.size_bytes > 1]
NARROW_BIASES = PerChip([DType.FLOAT16], [DType.FLOAT16, DType.BFLOAT16])
_FIXPIPE_DTYPES = {
    QuantModes.NoQuant: [(DType.FLOAT32, DType.FLOAT32), (DType.INT32, DType.INT32)],
    QuantModes.F322F16: [(DType.FLOAT32, DType.FLOAT16)],
    QuantModes.F322BF16: [(DType.FLOAT32, DType.BFLOAT16)],
}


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
    this_core().issue(cube.ND_TO_NZ, MTE2, None, (_once(write),), (read,))


def copy_bias(dst: View[Any], src: View[Any], rows: DataCopyParams) -> None:
    """From L1 to the bias table, which widens halves. Lengths are in pieces of the table."""
    if src.memory.name != "L1":
        fault(
            "unsupported",
            "{call} ({here}) fills the bias table only from L1, and {name} is not there.",
            name=src.name,
        )
    widenings = [(dtype, DType.FLOAT32) for dtype in on_this_chip(NARROW_BIASES)]
    require_conversion(src, dst, widenings + _FIXPIPE_DTYPES[QuantModes.NoQuant])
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
    this_core().issue(cube.LOAD_DATA, MTE1, bool(params.if_transpose), (_once(write),), (read,))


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
    this_core().issue(cube.LOAD_DATA, MTE1, bool(params.if_transpose), (_once(write),), (read,))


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
    this_core().issue(cube.LOAD_TRANSPOSED, MTE1, None, (_once(write),), (read,))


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


@call()
def mmad(dst: _L0C[S], fm: _L0A[T], filter: _L0B[U], params: MmadParams) -> None:
    """dst = fm x filter, plus a row of bias or plus dst, with a 32-bit accumulator. The bias may be left out."""
    bias = None
    if params.cmatrix_source and not params.cmatrix_init_val:  # it reads the table from its start
        home = next((home for home in this_core().trace.declarations if home.memory.name == "BT"), None)
        if home is None:
            fault(
                "unsupported",
                "{call} ({here}) is told to start from the bias table, and no tensor lies at {api[TPosition.C2]}.",
            )
        bias = View[Any].of(new_buffer(home, home.start, home.stop), dst.dtype, home.start)
    multiply(dst, fm, filter, bias, params)


@form_of(mmad)
def multiply(
    dst: _L0C[S],
    fm: _L0A[T],
    filter: _L0B[U],
    bias: Annotated[View[V], In("BT", "L0C")] | None,
    params: MmadParams,
) -> None:
    accumulator = accumulator_of(fm.dtype)
    if fm.dtype not in CUBE_DTYPES or filter.dtype is not fm.dtype or dst.dtype is not accumulator:
        fault(
            "unsupported",
            "{call} ({here}) cannot multiply {a} by {b} into {c}. Both inputs are half, bfloat16 or float, into float; "
            "or both int8, into int32.",
            a=fm.dtype,
            b=filter.dtype,
            c=dst.dtype,
        )
    is_fresh = params.cmatrix_init_val and not params.is_bias
    if bias is not None:
        require_dtype("bias", bias, accumulator)
        if is_fresh:
            complain(
                "lost-write",
                "{call} ({here}) is given a bias, and ignores it: {api[cmatrix_init_val]} is true, which means "
                "to start from zero. Make that false.",
            )

    m, n, k = params.m, params.n, params.k
    a = left_matrix(fm, params)
    b = right_matrix(filter, params)
    rows = align_up(m, FRACTAL_ROWS)
    c = in_l0c(dst, rows, n, rows, alignment=L0C_FRACTAL_BYTES)
    start = () if is_fresh else (c if bias is None else bias.flat(n),)

    if params.unit_flag:
        _take_turn(c, params.unit_flag, FIX, M)
    whole_fractals = (m // FRACTAL_ROWS) * (n // FRACTAL_ROWS)  # the vendor's test rounds down
    is_large = whole_fractals >= SELF_ORDERING_FRACTALS
    op = cube.MMAD[is_large, bool(m % FRACTAL_ROWS or n % FRACTAL_ROWS)]
    this_core().issue(op, M, cube.Product(m, n, k, c not in start), (c,), (a, b, *start))


def accumulator_of(dtype: DType) -> DType:
    return DType.FLOAT32 if dtype.is_float() else DType.INT32


@call(is_declared=False)
def fixpipe(dst: Annotated[View[S], In("GM", "L1 UB")], src: _L0C[T], params: FixpipeParamsV220) -> None:
    """Store a result from L0C to GM, row-major."""
    if (src.dtype, dst.dtype) not in _FIXPIPE_DTYPES.get(params.quant_pre, ()):
        fault(
            "unsupported",
            "{call} ({here}) with {mode!r} cannot store {src} as {dst}. NoQuant keeps the dtype; "
            "{api[quant_pre]}=F322F16 narrows float to half, and F322BF16 to bfloat16.",
            mode=params.quant_pre,
            src=src.dtype,
            dst=dst.dtype,
        )
    size = dst.dtype.size_bytes
    shape = (params.m_size, params.n_size)
    pitch = params.dst_stride * size
    every = strided(size, (params.nd_num, *shape), (params.dst_nd_stride * size, pitch, size))
    for index in range(params.nd_num):
        read = in_l0c(src.skip(index * params.src_nd_stride * L0C_FRACTAL_BYTES), *shape, params.src_stride)
        write = dst.skip(index * params.dst_nd_stride * size).strided(shape, (pitch,))
        if params.unit_flag:
            _take_turn(read, params.unit_flag, M, FIX)
        issue_store(cube.FIXPIPE, FIX, bool(params.relu_en), _once(write, every), read)


def _take_turn(result: Access, unit_flag: int, first: Pipe, then: Pipe) -> None:
    """Each fractal of L0C has a flag. An mmad waits for it to be down, a fixpipe for it to be up, and a 3 flips it.

    That orders the two with no event, and is taken to do so for the whole call.
    """
    core = this_core()
    in_range(core.call, "unit_flag", range(2, 4), unit_flag)
    full = core.registers.full_fractals
    touched = set(((result.start + result.pattern.offsets[:, ::FRACTAL_ROWS, 0]) // L0C_FRACTAL_BYTES).flat)
    if touched & full if then is M else touched - full:
        fault(
            "deadlock",
            "{call} ({here}) waits for ever for the unit flags of {name}. Give {api[unit_flag]} 3 to the last "
            "{api[mmad]} into each part of it, and to the last {api[fixpipe]} of each part; and 2 to those before.",
            name=result.name,
        )
    if unit_flag == 3:
        full ^= touched
    if then is M:
        core.registers.set_at["full_fractals"] = core.source
    events.order(first, then, "unit_flag")


def _once(write: Access, whole: Pattern | None = None) -> Access:
    """`whole` is all that the call writes, where this is a part."""
    if (whole or write.pattern).overlaps_itself:
        complain(
            "unsupported",
            "{call} ({here}) writes some bytes of {name} more than once: a stride in its params is less than what it "
            "steps over. These strides run from start to start.",
            name=write.name,
        )
        this_core().trace.strays.add(write)
    return write
