"""The forms of the calls that compare lanes and choose between them; and the register that holds a choice."""

from itertools import zip_longest
from typing import Any

from vtlib.emulator import (
    SPOIL,
    UB_COPY,
    Access,
    Lanes,
    Work,
    complain,
    fault,
    flat,
    on_this_chip,
    this_core,
)
from vtlib.hardware import ONLY_2201, REPEAT_BYTES, DType, V, ceil_div
from vtlib.hardware.sizes import UB_SCRATCH_START

from ..enums import CMPMODE, SelMode
from ..params import BinaryRepeatParams
from ..vocabulary import (
    AnyView,
    Mask,
    Static,
    T,
    U,
    Ub,
    call,
    lacks_option,
    new_buffer,
    register_view,
    require_dtype,
)
from .lanes import (
    CALLS_SHARE_THE_MASK,
    BinaryRepeats,
    Counted,
    Repeats,
    UnaryRepeats,
    check_repeats,
    first,
)
from .overlaps import check_overlap
from .rows import Row, operand

_REGISTER_BYTES = 16
_INTEGERS_ONLY_EQUAL = ONLY_2201
_COMPARISON_IGNORES_MASK = ONLY_2201  # where its result goes to a tensor: it neither reads nor sets it
_BITS_GO_TO_ANY_DTYPE = ONLY_2201
_SELECT_USES_RESERVED_UB = ONLY_2201


def _register() -> AnyView:
    core = this_core()
    if core.registers.comparison is None:
        core.registers.comparison = register_view("CMPMASK", _REGISTER_BYTES, DType.UINT8)
    return core.registers.comparison  # type: ignore[no-any-return]


@call()
def get_cmp_mask(dst: Ub[T]) -> None:
    """Copy out the 128 bits that a `compare` with no dst left in its register."""
    _copy_bits(dst, _register())


@call()
def set_cmp_mask(src: Ub[T]) -> None:
    """Fill that register, for a `select` with no sel_mask."""
    _copy_bits(_register(), src)


def _copy_bits(dst: AnyView, src: AnyView) -> None:
    write = dst.as_bytes().flat(_REGISTER_BYTES, _REGISTER_BYTES)
    read = src.as_bytes().flat(_REGISTER_BYTES, _REGISTER_BYTES)
    this_core().issue(UB_COPY, V, None, (write,), (read,))


def compare(
    row: Row, dst: Ub[U], src0: Ub[T], src1: Ub[T], cmp_mode: CMPMODE, extent: Counted | BinaryRepeats
) -> None:
    _compare(row, dst, [src0, src1], cmp_mode, extent)


def compare_into_register(
    row: Row,
    src0: Ub[T],
    src1: Ub[T],
    cmp_mode: CMPMODE,
    mask: Mask,
    repeat_params: BinaryRepeatParams,
    is_set_mask: Static[bool] = True,
) -> None:
    require_dtype("src0", src0, DType.FLOAT16, DType.FLOAT32)
    _compare(row, _register(), [src0, src1], cmp_mode, Repeats(mask, 1, repeat_params, is_set_mask))


def compare_scalar(
    row: Row, dst: Ub[U], src0: Ub[T], src1_scalar: T, cmp_mode: CMPMODE, extent: Counted | UnaryRepeats
) -> None:
    _compare(row, dst, [src0], cmp_mode, extent, src1_scalar)


def _compare(
    row: Row,
    dst: AnyView,
    sources: list[AnyView],
    mode: CMPMODE,
    extent: Counted | Repeats,
    scalar: Any = None,
) -> None:
    dtype = sources[0].dtype
    if dst.dtype not in (DType.UINT8, DType.INT8):
        complain(
            "unsupported",
            "{call} ({here}) writes bytes, and {name} is {dtype}. The vendor's debugger stops at that: "
            "view it as uint8 with {api[reinterpret_cast]}.",
            name=dst.name,
            dtype=dst.dtype,
            severity="warning" if on_this_chip(_BITS_GO_TO_ANY_DTYPE) else None,
        )
    if dtype is DType.INT32 and mode is not CMPMODE.EQ and on_this_chip(_INTEGERS_ONLY_EQUAL):
        complain(
            "unsupported",
            "a {chip} compares int32 ({here}) only with EQ. Convert to float with {api[asc.cast]}.",
        )
    if dst is this_core().registers.comparison or not on_this_chip(_COMPARISON_IGNORES_MASK):
        lanes = extent.lanes(dtype.size_bytes)
    elif isinstance(extent, Counted):
        lanes = first(extent.count, dtype.size_bytes)
    else:
        lanes = first(check_repeats(extent.repeat_times) * REPEAT_BYTES // dtype.size_bytes, dtype.size_bytes)
    if lanes.total and (left := lanes.total % lanes.width):
        complain(
            "unsupported",
            "{call} ({here}) is given {count} elements, and works only on whole repeats of {width}, "
            "so it leaves out the last {left}. Round the count up.",
            count=lanes.total,
            width=lanes.width,
            left=left,
        )
        lanes = Lanes.first(lanes.total - left, lanes.width)
    if not lanes.repeats:
        return
    steps = extent.steps()[1:]
    write = dst.as_bytes().flat(lanes.repeats * lanes.width // 8)
    reads = tuple(operand(source, lanes, step) for source, step in zip_longest(sources, steps))
    row.issue(Work(lanes, mode.name, (None, *steps) if steps else ()), (write,), reads, scalar)


def select(
    row: Row,
    dst: Ub[T],
    sel_mask: Ub[U],
    src0: Ub[T],
    src1: Ub[T],
    sel_mode: SelMode,
    extent: Counted | BinaryRepeats,
) -> None:
    _select(row, [dst, src0, src1], sel_mask, sel_mode, extent)


def select_scalar(
    row: Row,
    dst: Ub[T],
    sel_mask: Ub[U],
    src0: Ub[T],
    src1: T,
    sel_mode: SelMode,
    extent: Counted | BinaryRepeats,
) -> None:
    _select(row, [dst, src0], sel_mask, sel_mode, extent, src1)


def select_by_register(
    row: Row,
    dst: Ub[T],
    src0: Ub[T],
    src1: Ub[T],
    repeat_times: int,
    repeat_params: BinaryRepeatParams,
    sel_mode: Static[SelMode],
) -> None:
    if sel_mode is not SelMode.VSEL_CMPMASK_SPR:
        lacks_option(f"CMPMASK, {sel_mode.name}")
    _select(
        row,
        [dst, src0, src1],
        _register(),
        sel_mode,
        Repeats(0, repeat_times, repeat_params, is_set_mask=False),
    )


def select_scalar_in_register(
    row: Row,
    dst: Ub[T],
    sel_mask: Ub[U],
    src0: Ub[T],
    repeat_times: int,
    repeat_params: BinaryRepeatParams,
) -> None:
    lacks_option("CMPMASK, VSEL_TENSOR_SCALAR_MODE")


def _select(
    row: Row,
    tensors: list[AnyView],
    bits: AnyView,
    mode: SelMode,
    extent: Counted | Repeats,
    scalar: Any = None,
) -> None:
    """`tensors` is dst, then the sources."""
    if (scalar is None) == (mode is SelMode.VSEL_TENSOR_SCALAR_MODE):
        fault(
            "unsupported",
            "{call} ({here}) takes a number as src1 with VSEL_TENSOR_SCALAR_MODE, and a tensor with the other "
            "two modes.",
        )
    require_dtype("sel_mask", bits, DType.UINT8, DType.INT8, DType.UINT16, DType.UINT32, DType.UINT64)
    core = this_core()
    if bits is not core.registers.comparison and on_this_chip(CALLS_SHARE_THE_MASK):
        extent.is_set_mask = True  # it is ignored
        # The call goes through the comparison register, which matters only to a kernel that uses that.
        if core.registers.comparison and mode is SelMode.VSEL_CMPMASK_SPR:
            _copy_bits(_register(), bits)
        elif core.registers.comparison:
            core.issue(SPOIL, V, None, (_register().flat(_REGISTER_BYTES, _REGISTER_BYTES),))
    lanes = extent.lanes(tensors[0].dtype.size_bytes)
    steps = extent.steps()[: len(tensors)]

    dst, *sources = (operand(tensor, lanes, step) for tensor, step in zip_longest(tensors, steps))
    for source in () if steps else sources:
        check_overlap(dst, source)
    bit_count = lanes.total or (lanes.repeats - 1) * lanes.width + lanes.mask.bit_length()
    scratch: tuple[Access, ...] = ()
    if mode is SelMode.VSEL_CMPMASK_SPR:  # every repeat uses the same bits
        bit_count = min(bit_count, lanes.width)
    elif on_this_chip(_SELECT_USES_RESERVED_UB):
        scratch = _spoilt_in_reserved_ub(4 if scalar is None else dst.dtype.size_bytes)
    reads = (bits.as_bytes().flat(ceil_div(bit_count, 8)), *sources)

    work = Work(lanes, bool(scratch), (steps[0], None, *steps[1:]) if steps else ())
    row.issue(work, (*scratch, dst), reads, scalar)


def _spoilt_in_reserved_ub(element_bytes: int) -> tuple[Access, ...]:
    """It keeps its number, or its bits' address, 32 times in the toolkit's part. `check_reserve` judges the harm."""
    trace = this_core().trace
    for declaration in trace.declarations:
        if declaration.start <= UB_SCRATCH_START < declaration.stop and not declaration.is_retired:
            buffer = new_buffer(declaration, declaration.start, declaration.stop)
            spoilt = Access(
                declaration.label, buffer, DType.UINT8, UB_SCRATCH_START, flat(1, 32 * element_bytes)
            )
            trace.strays.add(spoilt)
            return (spoilt,)
    return ()
