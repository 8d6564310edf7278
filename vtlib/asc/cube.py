"""The Cube calls. Each turns its parameters into strided views of fractals."""

from vtlib.asc.buffers import require_writable, vet
from vtlib.asc.calls import enter, expect, not_emulated
from vtlib.asc.enums import QuantModes
from vtlib.asc.params import (
    FixpipeParamsV220,
    LoadData2DParams,
    LoadData2DParamsV2,
    MmadParams,
    Nd2NzParams,
    fields,
    require_defaults,
)
from vtlib.asc.tensors import GlobalTensor, LocalTensor, Tensor, expect_tensor, name_of
from vtlib.emulator import cube
from vtlib.emulator.core import Core
from vtlib.emulator.memory import Access
from vtlib.hardware import BLOCK_BYTES, FRACTAL_BYTES, DType, align_up, ceil_div
from vtlib.hardware.cube import ACCUMULATOR_BYTES, CUBE_DTYPES, FRACTAL_ROWS, SELF_ORDERING_FRACTALS
from vtlib.hardware.pipes import FIX, MTE1, MTE2, M
from vtlib.hardware.sizes import UINT32_MAX

_L0C_ROW_BYTES = FRACTAL_ROWS * ACCUMULATOR_BYTES
_FIXPIPE_DTYPES = {
    QuantModes.NoQuant: {(DType.FLOAT32, DType.FLOAT32), (DType.INT32, DType.INT32)},
    QuantModes.F322F16: {(DType.FLOAT32, DType.FLOAT16)},
    QuantModes.F322BF16: {(DType.FLOAT32, DType.BFLOAT16)},
}


def copy_nd_to_nz(core: Core, dst: Tensor, src: Tensor, params: Nd2NzParams) -> None:
    if dst._buffer.memory.name == "UB":
        not_emulated("asc.data_copy with Nd2NzParams into UB")
    _require_places(core, "data_copy with Nd2NzParams", dst=(dst, "L1"), src=(src, "GM"))
    matrices, rows, columns, src_matrix, src_row, block_stride, row_stride, dst_matrix = fields(
        core,
        params,
        nd_num=4095,
        n_value=16384,
        d_value=65535,
        src_nd_matrix_stride=65535,
        src_d_value=65535,
        dst_nz_c0_stride=16384,
        dst_nz_n_stride=16384,
        dst_nz_matrix_stride=65535,
    )
    if matrices and rows and columns:
        size, c0 = src.dtype.size_bytes, src.dtype.block_length
        strides = (dst_matrix * size, block_stride * BLOCK_BYTES, row_stride * BLOCK_BYTES, size)
        write = dst._strided(core, (matrices, ceil_div(columns, c0), rows, c0), strides)
        read = src._strided(core, (matrices, rows, columns), (src_matrix * size, src_row * size, size))
        core.issue(cube.ND_TO_NZ, MTE2, None, (write,), (read,))


def load_data(dst: LocalTensor, src: LocalTensor, params: LoadData2DParams | LoadData2DParamsV2) -> None:
    """Move whole fractals from L1 to L0A or L0B."""
    core = enter("asc.load_data")
    if isinstance(src, GlobalTensor) and isinstance(dst, LocalTensor):
        not_emulated("asc.load_data straight from GM")
    _require_places(core, "load_data", dst=(dst, "L0A or L0B"), src=(src, "L1"))
    if dst.dtype is not src.dtype:
        core.fault("unsupported", f"load_data ({{here}}) cannot convert {src.dtype} to {dst.dtype}.")
    if isinstance(params, LoadData2DParamsV2):
        accesses = _block_of_fractals(core, dst, src, params)
    else:
        accesses = _row_of_fractals(core, dst, src, expect("load_data's params", params, LoadData2DParams))
    if accesses:
        core.issue(cube.LOAD_DATA, MTE1, bool(params.if_transpose), accesses[:1], accesses[1:])


def mmad(dst: LocalTensor, fm: LocalTensor, filter: LocalTensor, params: MmadParams, *bias: object) -> None:
    """dst = fm x filter, or dst += that, with a 32-bit accumulator."""
    core = enter("asc.mmad")
    if bias:
        not_emulated("asc.mmad with a bias")
    _require_places(core, "mmad", dst=(dst, "L0C"), fm=(fm, "L0A"), filter=(filter, "L0B"))
    require_defaults(expect("mmad's params", params, MmadParams), unit_flag=0, cmatrix_source=False)
    accumulator = DType.FLOAT32 if fm.dtype.is_float() else DType.INT32
    if fm.dtype not in CUBE_DTYPES or filter.dtype is not fm.dtype or dst.dtype is not accumulator:
        text = (
            f"mmad ({{here}}) cannot multiply {fm.dtype} by {filter.dtype} into {dst.dtype}. Both inputs are half, "
            "bfloat16 or float, into float; or both int8, into int32."
        )
        core.fault("unsupported", text)
    m, n, k = fields(core, params, m=4095, n=4095, k=4095)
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
    op = cube.MMAD[down * across >= SELF_ORDERING_FRACTALS, bool(m % FRACTAL_ROWS or n % FRACTAL_ROWS)]
    product = cube.Product(m, n, k, bool(params.cmatrix_init_val))
    core.issue(op, M, product, (c,), (a, b) if product.starts_from_zero else (a, b, c))


def fixpipe(
    dst: GlobalTensor, src: LocalTensor, params: FixpipeParamsV220, *more: object, **options: object
) -> None:
    """Store a result from L0C to GM, row-major."""
    core = enter("asc.fixpipe")
    if more or options:
        not_emulated("asc.fixpipe with a workspace or a config")
    _require_places(core, "fixpipe", dst=(dst, "GM"), src=(src, "L0C"))
    expect("fixpipe's params", params, FixpipeParamsV220)
    require_defaults(params, deq_scalar=0, nd_num=1, unit_flag=0, is_channel_split=False)
    mode = expect("quant_pre", params.quant_pre, QuantModes)
    if (src.dtype, dst.dtype) not in _FIXPIPE_DTYPES[mode]:
        text = (
            f"fixpipe ({{here}}) with {mode.name} cannot store {src.dtype} as {dst.dtype}. NoQuant keeps the dtype; "
            "quant_pre=F322F16 narrows float to half, and F322BF16 to bfloat16."
        )
        core.fault("unsupported", text)
    n, m, src_rows, pitch = fields(
        core, params, n_size=4095, m_size=8192, src_stride=65535, dst_stride=UINT32_MAX
    )
    if m and n:
        read = _l0c(core, src, m, n, src_rows)
        write = dst._strided(core, (m, n), (pitch * dst.dtype.size_bytes, dst.dtype.size_bytes))
        require_writable(write)
        core.issue(cube.FIXPIPE, FIX, bool(params.relu_en), (write,), (read,))


def _row_of_fractals(core: Core, dst: Tensor, src: Tensor, params: LoadData2DParams) -> tuple[Access, ...]:
    require_defaults(params, sid=0, addr_mode=0)
    first, count, stride, gap = fields(
        core, params, start_index=65535, repeat_times=255, src_stride=65535, dst_gap=65535
    )
    if params.if_transpose and src.dtype.size_bytes != 2:
        core.fault(
            "unsupported",
            f"load_data ({{here}}) transposes 16-bit types only, not {src.dtype}. Store that matrix transposed.",
        )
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
        core.fault(
            "unsupported", f"a {core.chip.name} has no LoadData2DParamsV2 ({{here}}): use LoadData2DParams."
        )
    require_defaults(params, sid=0)
    top, left, down, across, src_stride, dst_stride = fields(
        core,
        params,
        m_start_position=65535,
        k_start_position=65535,
        m_step=255,
        k_step=255,
        src_stride=65535,
        dst_stride=65535,
    )
    if not (down and across):
        return ()
    read = _fractals(core, src, down, across, 1, src_stride, top + left * src_stride)
    if params.if_transpose:
        rows, columns, c0 = down * FRACTAL_ROWS, across * src.dtype.block_length, src.dtype.block_length
        if rows % c0 or columns % FRACTAL_ROWS:
            step = "m_step" if rows % c0 else "k_step"
            core.fault(
                "unsupported",
                f"load_data ({{here}}) transposes {src.dtype} in pairs of fractals, so {step} must be even.",
            )
        down, across = columns // FRACTAL_ROWS, rows // c0
    return _fractals(core, dst, down, across, 1, dst_stride), read


def _fractals(
    core: Core, tensor: Tensor, down: int, across: int, down_stride: int, across_stride: int, first: int = 0
) -> Access:
    name, start = tensor._name or tensor._find_name(core), tensor._start + first * FRACTAL_BYTES
    access = cube.Fractals(
        name, tensor._buffer, tensor.dtype, start, down, across, down_stride, across_stride
    )
    return vet(core, access, access.memory.alignment_bytes)


def _l0c(core: Core, tensor: Tensor, rows: int, columns: int, pitch_rows: int, alignment: int = 0) -> Access:
    shape = (ceil_div(columns, FRACTAL_ROWS), rows, FRACTAL_ROWS)
    return tensor._strided(
        core, shape, (pitch_rows * _L0C_ROW_BYTES, _L0C_ROW_BYTES, ACCUMULATOR_BYTES), 0, alignment
    )


def _require_places(core: Core, call: str, **operands: tuple[object, str]) -> None:
    for role, (operand, place) in operands.items():
        if isinstance(operand, LocalTensor) and operand._buffer.memory.name in place:
            continue
        buffer = expect_tensor(f"{call}'s {role}", operand, f"{call}({', '.join(operands)}, params)")._buffer
        if buffer.memory.name not in place:
            text = (
                f"{call} ({{here}}) takes its {role} in {place}, and {name_of(core, buffer)} is in "
                f"{buffer.memory.name}. Check its position, and the order: {', '.join(operands)}."
            )
            core.fault("unsupported", text)
