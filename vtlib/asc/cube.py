"""`mmad`, which multiplies into L0C, and `fixpipe`, which stores from there."""

from typing import Annotated, Any, TypeAlias

from vtlib.emulator import Access, complain, cube, fault, strided, this_core
from vtlib.hardware import FIX, FRACTAL_ROWS, DType, M, Pipe, align_up
from vtlib.hardware.cube import CUBE_DTYPES, SELF_ORDERING_FRACTALS

from . import events
from .atomics import issue_store
from .enums import QuantModes
from .fractals import L0C_FRACTAL_BYTES, in_l0c, left_matrix, right_matrix, written_once
from .params import FixpipeParamsV220, MmadParams
from .vocabulary import (
    In,
    S,
    T,
    U,
    V,
    View,
    call,
    form_of,
    in_range,
    new_buffer,
    require_dtype,
)

_L0A: TypeAlias = Annotated[View[T], In("L0A")]
_L0B: TypeAlias = Annotated[View[T], In("L0B")]
_L0C: TypeAlias = Annotated[View[T], In("L0C")]

_FIXPIPE_DTYPES = {
    QuantModes.NoQuant: [(DType.FLOAT32, DType.FLOAT32), (DType.INT32, DType.INT32)],
    QuantModes.F322F16: [(DType.FLOAT32, DType.FLOAT16)],
    QuantModes.F322BF16: [(DType.FLOAT32, DType.BFLOAT16)],
}


@call()
def mmad(dst: _L0C[S], fm: _L0A[T], filter: _L0B[U], params: MmadParams) -> None:
    """dst = fm x filter, plus a row of bias or plus dst, with a 32-bit accumulator. The bias may be left out."""
    bias = None
    if params.cmatrix_source and not params.cmatrix_init_val:  # it reads the table from its start
        tables = (each for each in this_core().trace.declarations if each.memory.name == "BT")
        declaration = next(tables, None)
        if declaration is None:
            fault(
                "unsupported",
                "{call} ({here}) is told to start from the bias table, and no tensor lies at {api[TPosition.C2]}.",
            )
        bias = View[Any].of(
            new_buffer(declaration, declaration.start, declaration.stop), dst.dtype, declaration.start
        )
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
        issue_store(cube.FIXPIPE, FIX, bool(params.relu_en), written_once(write, every), read)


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
