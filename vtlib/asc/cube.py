"""The Cube calls. Each turns its parameters into strided views of fractals."""

from vtlib.asc.buffers import new_buffer
from vtlib.asc.calls import enter, expect, state
from vtlib.asc.cores import issue_store
from vtlib.asc.enums import QuantModes
from vtlib.asc.events import EventIds
from vtlib.asc.lacking import not_emulated
from vtlib.asc.params import (
    DataCopyParams,
    FixpipeParamsV220,
    InitConstValueParams,
    LoadData2DParams,
    LoadData2DParamsV2,
    LoadData2dTransposeParams,
    MmadParams,
    Nd2NzParams,
    fields,
    require_defaults,
)
from vtlib.asc.scalars import as_element
from vtlib.asc.tensors import GlobalTensor, LocalTensor, Tensor, expect_tensor, name_of
from vtlib.emulator import cube
from vtlib.emulator.access import Access, strided
from vtlib.emulator.core import Core
from vtlib.hardware import BLOCK_BYTES, FRACTAL_BYTES, DType, Pipe, align_up, ceil_div
from vtlib.hardware.cube import ACCUMULATOR_BYTES, CUBE_DTYPES, FRACTAL_ROWS, SELF_ORDERING_FRACTALS
from vtlib.hardware.pipes import FIX, MTE1, MTE2, M
from vtlib.hardware.sizes import UINT32_MAX
from vtlib.messages.findings import Unsupported
from vtlib.messages.message import FieldName, Name
from vtlib.messages.refusals import Lacking

_L0C_ROW_BYTES = FRACTAL_ROWS * ACCUMULATOR_BYTES
_FIXPIPE_DTYPES = {
    QuantModes.NoQuant: {(DType.FLOAT32, DType.FLOAT32), (DType.INT32, DType.INT32)},
    QuantModes.F322F16: {(DType.FLOAT32, DType.FLOAT16)},
    QuantModes.F322BF16: {(DType.FLOAT32, DType.BFLOAT16)},
}


def copy_nd_to_nz(core: Core, dst: Tensor, src: Tensor, params: Nd2NzParams) -> None:
    if dst._buffer.memory.name == "UB":
        not_emulated(Lacking.WITH(call="asc.data_copy (GM -> UB)", options="Nd2NzParams"))
    _require_places(core, "data_copy", dst=(dst, "L1"), src=(src, "GM"))
    matrices, rows, columns = fields(core, params, nd_num=4095, n_value=16384, d_value=65535)
    if not (matrices and rows and columns):
        return
    src_matrix, src_row, block_stride, row_stride, dst_matrix = fields(
        core,
        params,
        src_nd_matrix_stride=65535,
        src_d_value=(1, 65535),
        dst_nz_c0_stride=(1, 16384),
        dst_nz_n_stride=(1, 16384),
        dst_nz_matrix_stride=65535,
    )
    size, c0 = src.dtype.size_bytes, src.dtype.block_length
    strides = (dst_matrix * size, block_stride * BLOCK_BYTES, row_stride * BLOCK_BYTES, size)
    write = _once(core, "data_copy", dst._strided(core, (matrices, ceil_div(columns, c0), rows, c0), strides))
    read = src._strided(core, (matrices, rows, columns), (src_matrix * size, src_row * size, size))
    core.issue(cube.ND_TO_NZ, MTE2, None, (write,), (read,))


def copy_bias(core: Core, dst: Tensor, src: Tensor, form: int | DataCopyParams) -> None:
    """From L1 to the bias table, which widens halves. Lengths are in pieces of the table."""
    if (src.dtype, dst.dtype) not in (*_FIXPIPE_DTYPES[QuantModes.NoQuant], (DType.FLOAT16, DType.FLOAT32)):
        offered = "float16 -> float32, float32 -> float32, int32 -> int32"
        core.fault(
            Unsupported.NO_CONVERSION(call=Name("data_copy"), src=src.dtype, dst=dst.dtype, offered=offered)
        )
    piece = 64 if core.chip.arch == 2201 else BLOCK_BYTES
    params = DataCopyParams(1, ceil_div(form * ACCUMULATOR_BYTES, piece)) if isinstance(form, int) else form
    rows, pieces, src_gap, dst_gap = fields(
        core, params, block_count=4095, block_len=65535, src_stride=65535, dst_stride=65535
    )
    if rows and pieces:
        length, size = pieces * piece // ACCUMULATOR_BYTES, src.dtype.size_bytes
        write = dst._strided(
            core, (rows, length), ((pieces + dst_gap) * piece, ACCUMULATOR_BYTES), filler_bytes=piece
        )
        read = src._strided(
            core, (rows, length), (length * size + src_gap * BLOCK_BYTES, size), filler_bytes=piece
        )
        core.issue(cube.LOAD_BIAS, MTE1, None, (write,), (read,))


def load_data(dst: LocalTensor, src: LocalTensor, params: LoadData2DParams | LoadData2DParamsV2) -> None:
    """Move whole fractals from L1 to L0A or L0B."""
    core = enter("asc.load_data")
    if isinstance(src, GlobalTensor) and isinstance(dst, LocalTensor):
        not_emulated("asc.load_data (GM -> L0)")
    _require_l1_to_l0(core, "load_data", dst, src)
    if isinstance(params, LoadData2DParamsV2):
        accesses = _block_of_fractals(core, dst, src, params)
    else:
        accesses = _row_of_fractals(
            core, dst, src, expect("params", params, LoadData2DParams, owner="load_data")
        )
    if accesses:
        core.issue(
            cube.LOAD_DATA,
            MTE1,
            bool(params.if_transpose),
            (_once(core, "load_data", accesses[0]),),
            accesses[1:],
        )


def load_data_with_transpose(dst: LocalTensor, src: LocalTensor, params: LoadData2dTransposeParams) -> None:
    """The same for squares, each transposed. A square of int8 or float is two fractals."""
    core, call = enter("asc.load_data_with_transpose"), "load_data_with_transpose"
    _require_l1_to_l0(core, call, dst, src)
    require_defaults(expect("params", params, LoadData2dTransposeParams, owner=call), addr_mode=0)
    first, count, stride, gap, fractal_gap = fields(
        core, params, start_index=65535, repeat_times=255, src_stride=65535, dst_gap=65535, dst_frac_gap=65535
    )
    size, c0 = src.dtype.size_bytes, src.dtype.block_length
    down, across = (2, 1) if size == 1 else (1, size // 2)
    shape, square = (count, down, FRACTAL_ROWS, across, c0), down * across * FRACTAL_BYTES
    if count:
        second = (fractal_gap + 1) * FRACTAL_BYTES
        write = dst._strided(core, shape, ((gap + 1) * FRACTAL_BYTES, second, BLOCK_BYTES, second, size))
        strides = (stride * square, FRACTAL_BYTES, BLOCK_BYTES, FRACTAL_BYTES, size)
        read = src._from(core, first * square // size)._strided(core, shape, strides)
        core.issue(cube.LOAD_TRANSPOSED, MTE1, None, (_once(core, call, write),), (read,))


def init_const_value(dst: LocalTensor, init_const_value_params: InitConstValueParams) -> None:
    """Fill rows of L1, counted in blocks, or of L0A or L0B, counted in fractals."""
    core, params = (
        enter("asc.init_const_value"),
        expect("params", init_const_value_params, InitConstValueParams),
    )
    _require_places(core, "init_const_value", dst=(dst, "L1 / L0A / L0B"))
    rows, units, gap = fields(core, params, repeat_times=32767, block_num=32767, dst_gap=32767)
    unit, size = dst._buffer.memory.alignment_bytes, dst.dtype.size_bytes
    if rows and units:
        write = dst._strided(core, (rows, units * unit // size), ((units + gap) * unit, size))
        value = as_element("init_value", params.init_value, dst.dtype)
        core.issue(cube.FILL, MTE2 if unit == BLOCK_BYTES else MTE1, value, (write,))


def mmad(
    dst: LocalTensor,
    fm: LocalTensor,
    filter: LocalTensor,
    bias: LocalTensor | MmadParams | None = None,
    params: MmadParams | None = None,
) -> None:
    """dst = fm x filter, plus a row of bias or plus dst, with a 32-bit accumulator. The bias may be left out."""
    core = enter("asc.mmad")
    bias, given = (None, bias) if params is None else (bias, params)
    _require_places(core, "mmad", dst=(dst, "L0C"), fm=(fm, "L0A"), filter=(filter, "L0B"))
    params = expect("params", given, MmadParams, owner="mmad")
    accumulator = DType.FLOAT32 if fm.dtype.is_float() else DType.INT32
    if fm.dtype not in CUBE_DTYPES or filter.dtype is not fm.dtype or dst.dtype is not accumulator:
        core.fault(Unsupported.MMAD_DTYPES(a=fm.dtype, b=filter.dtype, c=dst.dtype))
    m, n, k, unit_flag = fields(core, params, m=4095, n=4095, k=4095, unit_flag=3)
    if not (m and n and k):
        return
    down, across, deep = (
        ceil_div(m, FRACTAL_ROWS),
        ceil_div(n, FRACTAL_ROWS),
        ceil_div(k, fm.dtype.block_length),
    )
    if m == 1:  # GEMV: A is a plain row
        a = fm._strided(core, (1, 1, 1, k), (0, 0, 0, fm.dtype.size_bytes))
    elif core.chip.arch == 2201:  # ZZ
        a = _fractals(core, fm, down, deep, down_stride=deep, across_stride=1)
    else:  # NZ
        a = _fractals(core, fm, down, deep, down_stride=1, across_stride=down)
    b = _fractals(
        core, filter, across, deep, down_stride=1, across_stride=across
    )  # ZN is NZ of the transpose
    rows = align_up(m, FRACTAL_ROWS)
    c = _l0c(core, dst, rows, n, rows, alignment=FRACTAL_ROWS * _L0C_ROW_BYTES)
    has_bias = bias is not None or (params.cmatrix_source and not params.cmatrix_init_val)
    start = (_bias(core, bias, accumulator, n),) if has_bias else () if params.cmatrix_init_val else (c,)
    if unit_flag:
        _follow(core, FIX, M)
    # The vendor's test for a barrier rounds down.
    is_large = (m // FRACTAL_ROWS) * (n // FRACTAL_ROWS) >= SELF_ORDERING_FRACTALS
    op = cube.MMAD[is_large, bool(m % FRACTAL_ROWS or n % FRACTAL_ROWS)]
    core.issue(op, M, cube.Product(m, n, k, c not in start), (c,), (a, b, *start))


def _bias(core: Core, bias: object, accumulator: DType, n: int) -> Access:
    if bias is None:  # `cmatrix_source` reads the table from its start
        home = next((it for it in core.trace.declarations if it.memory.name == "BT"), None)
        if home is None:
            core.fault(Unsupported.NO_BIAS())
        bias = LocalTensor._view(new_buffer(core, home, home.start, home.stop), accumulator, home.start)
    _require_places(core, "mmad", bias=(bias, "BT"))
    assert isinstance(bias, Tensor)
    if bias.dtype is not accumulator:
        facts = {"wanted": accumulator, "name": name_of(core, bias._buffer), "dtype": bias.dtype}
        core.fault(Unsupported.WRONG_DTYPE(call=Name("mmad"), role="bias", **facts))
    return bias._flat(core, n)


def _follow(core: Core, first: Pipe, then: Pipe) -> None:
    """A unit flag orders mmad and fixpipe in L0C with no event. It is taken to do so for the whole call."""
    ids = state(core, EventIds)
    ids.wait(core, ids.set(core, first, then, "unit_flag", is_pooled=False))


def fixpipe(
    dst: GlobalTensor, src: LocalTensor, params: FixpipeParamsV220, *more: object, **options: object
) -> None:
    """Store a result from L0C to GM, row-major."""
    core = enter("asc.fixpipe")
    if more or options:
        not_emulated(Lacking.WITH(call="asc.fixpipe", options="cbuf_workspace, config"))
    _require_places(core, "fixpipe", dst=(dst, "GM"), src=(src, "L0C"))
    require_defaults(
        expect("params", params, FixpipeParamsV220, owner="fixpipe"), deq_scalar=0, is_channel_split=False
    )
    mode = expect("quant_pre", params.quant_pre, QuantModes)
    if (src.dtype, dst.dtype) not in _FIXPIPE_DTYPES[mode]:
        core.fault(Unsupported.FIXPIPE_DTYPES(mode=mode.name, src=src.dtype, dst=dst.dtype))
    n, m, matrices, src_step, dst_step = fields(
        core, params, n_size=4095, m_size=8192, nd_num=65535, src_nd_stride=512, dst_nd_stride=65535
    )
    for index in range(matrices if m and n else 0):
        src_rows, pitch, unit_flag = fields(
            core, params, src_stride=65535, dst_stride=(1, UINT32_MAX), unit_flag=3
        )
        size = dst.dtype.size_bytes
        read = _l0c(core, src._from(core, index * src_step * FRACTAL_ROWS**2), m, n, src_rows)
        write = dst._from(core, index * dst_step)._strided(core, (m, n), (pitch * size, size))
        every = strided(size, (matrices, m, n), (dst_step * size, pitch * size, size))
        if every.overlaps_itself and not write.pattern.overlaps_itself:
            core.fault(Unsupported.OVERWRITES_ITSELF(call=Name("fixpipe"), name=write.name))
        if unit_flag:
            _follow(core, M, FIX)
        issue_store(core, cube.FIXPIPE, FIX, bool(params.relu_en), _once(core, "fixpipe", write), read)


def _once(core: Core, call: str, write: Access) -> Access:
    if write.pattern.overlaps_itself:
        core.complain(Unsupported.OVERWRITES_ITSELF(call=Name(call), name=write.name))
        core.trace.strays.add(write)
    return write


def _row_of_fractals(core: Core, dst: Tensor, src: Tensor, params: LoadData2DParams) -> tuple[Access, ...]:
    require_defaults(params, sid=0, addr_mode=0)
    first, count, stride, gap = fields(
        core, params, start_index=65535, repeat_times=255, src_stride=65535, dst_gap=65535
    )
    if params.if_transpose and src.dtype.size_bytes != 2:
        core.fault(Unsupported.TRANSPOSE_DTYPE(dtype=src.dtype))
    if not count:
        return ()
    read = _fractals(core, src, 1, count, 0, stride, first)
    if params.if_transpose:
        return _fractals(core, dst, count, 1, gap + 1, 0), read
    return _fractals(core, dst, 1, count, 0, gap + 1), read


def _block_of_fractals(
    core: Core, dst: Tensor, src: Tensor, params: LoadData2DParamsV2
) -> tuple[Access, ...]:
    if core.chip.arch != 3510:
        core.fault(Unsupported.NO_V2(chip=core.chip.name))
    require_defaults(params, sid=0)
    top, left, down, across = fields(
        core, params, m_start_position=65535, k_start_position=65535, m_step=255, k_step=255
    )
    src_stride, dst_stride = fields(core, params, src_stride=65535, dst_stride=65535)
    if not (down and across):
        return ()
    read = _fractals(core, src, down, across, 1, src_stride, top + left * src_stride)
    if params.if_transpose:
        rows, columns, c0 = down * FRACTAL_ROWS, across * src.dtype.block_length, src.dtype.block_length
        if rows % c0 or columns % FRACTAL_ROWS:
            core.fault(
                Unsupported.ODD_STEP(dtype=src.dtype, step=FieldName("m_step" if rows % c0 else "k_step"))
            )
        down, across = columns // FRACTAL_ROWS, rows // c0
    return _fractals(core, dst, down, across, 1, dst_stride), read


def _fractals(
    core: Core, tensor: Tensor, down: int, across: int, down_stride: int, across_stride: int, first: int = 0
) -> Access:
    """A matrix of whole fractals, seen as (down, 16, across, c0). The strides and `first` count fractals."""
    size = tensor.dtype.size_bytes
    shape = (down, FRACTAL_ROWS, across, tensor.dtype.block_length)
    strides = (down_stride * FRACTAL_BYTES, BLOCK_BYTES, across_stride * FRACTAL_BYTES, size)
    return (tensor._from(core, first * FRACTAL_BYTES // size) if first else tensor)._strided(
        core, shape, strides
    )


def _l0c(core: Core, tensor: Tensor, rows: int, columns: int, pitch_rows: int, alignment: int = 0) -> Access:
    shape = (ceil_div(columns, FRACTAL_ROWS), rows, FRACTAL_ROWS)
    return tensor._strided(
        core, shape, (pitch_rows * _L0C_ROW_BYTES, _L0C_ROW_BYTES, ACCUMULATOR_BYTES), alignment
    )


def _require_l1_to_l0(core: Core, call: str, dst: Tensor, src: Tensor) -> None:
    _require_places(core, call, dst=(dst, "L0A / L0B"), src=(src, "L1"))
    if dst.dtype is not src.dtype:
        core.fault(Unsupported.LOAD_DTYPES(src=src.dtype, dst=dst.dtype))


def _require_places(core: Core, call: str, **operands: tuple[object, str]) -> None:
    for role, (operand, place) in operands.items():
        if not isinstance(operand, Tensor) or operand._buffer.memory.name not in place:
            order = ", ".join(operands)
            buffer = expect_tensor(call, role, operand, f"{call}({order}, params)")._buffer
            facts = {"name": name_of(core, buffer), "memory": buffer.memory.name, "order": order}
            core.fault(Unsupported.WRONG_PLACE(call=Name(call), role=role, place=place, **facts))
