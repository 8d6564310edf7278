"""The forms of the calls that work lane by lane."""

from typing import Annotated, Any

from vtlib.emulator import Lanes, Steps, Work, complain, on_this_chip, this_core
from vtlib.emulator.casts import CAST_MODES
from vtlib.hardware import ONLY_2201, ONLY_3510, DType

from ..enums import RoundMode
from ..params import CopyRepeatParams, UnaryRepeatParams
from ..vocabulary import (
    U8,
    U16,
    Mask,
    OnlyOn,
    S,
    Static,
    T,
    Ub,
    View,
    as_element,
    call,
    in_range,
    require_conversion,
)
from .lanes import (
    BinaryRepeats,
    Count,
    Counted,
    Repeats,
    UnaryRepeats,
    check_repeats,
    looped,
    masked,
)
from .rows import Row, operand

_ESTIMATES = ONLY_2201
_HAS_ONLY_16_BIT_LOGIC = ONLY_2201
_LIMITS_SHIFTS = ONLY_2201
_ROUNDS_SHIFTS = ONLY_2201


def _by_lane(
    row: Row, extent: Counted | Repeats, *tensors: View[Any], scalar: Any = None, mode: Any = None
) -> None:
    """`tensors` is dst, then sources of one dtype."""
    lanes = extent.lanes(max(tensors[0].dtype.size_bytes, tensors[-1].dtype.size_bytes))
    row.issue_by_lane(Work(lanes, mode, tuple(extent.steps())), tensors, scalar)


def binary(row: Row, dst: Ub[T], src0: Ub[T], src1: Ub[T], extent: Counted | BinaryRepeats) -> None:
    _by_lane(row, extent, dst, src0, src1)


def bitwise(row: Row, dst: Ub[T], src0: Ub[T], src1: Ub[T], extent: Counted | BinaryRepeats) -> None:
    tensors = [dst, src0, src1]
    if dst.dtype.size_bytes != 2 and on_this_chip(_HAS_ONLY_16_BIT_LOGIC):
        complain(
            "unsupported",
            "on a {chip}, {call} ({here}) takes {dtype} only with a count, and that is a count of 16-bit words, not "
            "of elements. View them as int16 with {api[reinterpret_cast]}, and count those.",
            dtype=dst.dtype,
            severity="warning" if isinstance(extent, Counted) else None,
        )
        tensors = [tensor.of(tensor.buffer, DType.INT16, tensor.start) for tensor in tensors]
    _by_lane(row, extent, *tensors)


def converting(row: Row, dst: Ub[S], src0: Ub[T], src1: Ub[T], extent: Counted | BinaryRepeats) -> None:
    _check_conversion(row, dst, src0)
    _by_lane(row, extent, dst, src0, src1)


def unary(row: Row, dst: Ub[T], src: Ub[T], extent: Counted | UnaryRepeats) -> None:
    _by_lane(row, extent, dst, src)


def estimating(row: Row, dst: Ub[T], src: Ub[T], extent: Counted | UnaryRepeats) -> None:
    if on_this_chip(_ESTIMATES):
        complain(
            "precision",
            "on a {chip}, {call} ({here}) is an approximation that misses the vendor's own tolerance of {tolerance} "
            "for {dtype}; the values here are exact. Where that matters, use {api[div]}, after {api[sqrt]} for a root.",
            tolerance="1e-4" if src.dtype is DType.FLOAT32 else "1e-3",
            dtype=src.dtype,
        )
    _by_lane(row, extent, dst, src)


def with_scalar(row: Row, dst: Ub[T], src: Ub[T], scalar: T, extent: Counted | UnaryRepeats) -> None:
    _by_lane(row, extent, dst, src, scalar=scalar)


def converting_with_scalar(
    row: Row, dst: Ub[S], src: Ub[T], scalar: T, extent: Counted | UnaryRepeats
) -> None:
    _check_conversion(row, dst, src)
    _by_lane(row, extent, dst, src, scalar=scalar)


def _check_conversion(row: Row, dst: View[Any], src: View[Any]) -> None:
    if not (row.reads_dst and dst.dtype is src.dtype):
        require_conversion(src, dst, row.converts)


def shift(row: Row, dst: Ub[T], src: Ub[T], scalar: T, extent: Counted | UnaryRepeats) -> None:
    _by_lane(row, extent, dst, src, scalar=_bit_count(src, scalar))


def shift_and_round(
    row: Row,
    dst: Ub[T],
    src: Ub[T],
    scalar: T,
    mask: Mask,
    repeat_times: int,
    repeat_params: UnaryRepeatParams,
    round_en: bool,
    is_set_mask: Static[bool] = True,
) -> None:
    in_range(row.name, "round_en", range(1 + on_this_chip(_ROUNDS_SHIFTS)), int(round_en))
    extent = Repeats(mask, repeat_times, repeat_params, is_set_mask)
    _by_lane(row, extent, dst, src, scalar=_bit_count(src, scalar), mode=round_en)


def _bit_count(src: View[Any], scalar: object) -> int:
    stop = 8 * src.dtype.size_bytes + 1 if on_this_chip(_LIMITS_SHIFTS) else 2**63
    return in_range(this_core().call, "scalar", range(stop), scalar)


@call()
def set_deq_scale(scale: T) -> None:
    """The half by which a `cast` from int32 to half multiplies."""
    this_core().registers.deq_scale = float(as_element(scale, DType.FLOAT16))


def cast(row: Row, dst: Ub[S], src: Ub[T], round_mode: RoundMode, extent: Counted | UnaryRepeats) -> None:
    if (src.dtype, dst.dtype) == (DType.INT32, DType.FLOAT16):
        scale = this_core().registers.deq_scale
        if scale is None:
            complain(
                "uninitialized",
                "{call} ({here}) from int32 to half multiplies by a scale that this kernel has not set. "
                "Call {api[set_deq_scale]} first, with 1 for none.",
            )
        return _by_lane(row, extent, dst, src, mode=1 if scale is None else scale)
    casts = on_this_chip(CAST_MODES)
    modes = casts.get((src.dtype, dst.dtype), ())
    if round_mode.name not in modes:
        complain(
            "unsupported",
            "a {chip} has no {call} ({here}) from {src} to {dst} with {mode}: it takes {offered}."
            if modes
            else "a {chip} has no {call} ({here}) from {src} to {dst} with {mode}: {src} converts only to {offered}.",
            src=src.dtype,
            dst=dst.dtype,
            mode=round_mode.name,
            offered=", ".join(modes or [target for source, target in casts if source is src.dtype]),
        )
    _by_lane(row, extent, dst, src, mode=round_mode.name)


def fill(row: Row, dst: Ub[T], scalar: T, extent: Counted) -> None:
    _by_lane(row, extent, dst, scalar=scalar)


def fill_in_steps(row: Row, dst: Ub[T], scalar: T, count: Count) -> None:
    row.issue_by_lane(Work(looped(count, dst.dtype.size_bytes)), [dst], scalar)


def fill_repeats(
    row: Row,
    dst: Ub[T],
    scalar: T,
    mask: Mask,
    repeat_times: int,
    dst_block_stride: U16,
    dst_repeat_stride: U8,
    is_set_mask: Static[bool] = True,
) -> None:
    lanes = masked(mask, repeat_times, dst.dtype.size_bytes, is_set_mask)
    row.issue_by_lane(Work(lanes, steps=(Steps(dst_block_stride, dst_repeat_stride),)), [dst], scalar)


def copy(
    row: Row,
    dst: Ub[T],
    src: Ub[T],
    count: Annotated[Count, OnlyOn(ONLY_3510)],
    is_set_mask: Static[bool] = True,
) -> None:
    _by_lane(row, Counted(count, is_set_mask), dst, src)


def copy_repeats(
    row: Row,
    dst: Ub[T],
    src: Ub[T],
    mask: Mask,
    repeat_time: int,
    repeat_params: CopyRepeatParams,
    is_set_mask: Static[bool] = True,
) -> None:
    """In counter mode it alone keeps its repeats, and the count is of each."""
    extent = Repeats(mask, repeat_time, repeat_params, is_set_mask)
    if not this_core().registers.counts:
        return _by_lane(row, extent, dst, src)
    each = extent.lanes(dst.dtype.size_bytes)
    if each.total and check_repeats(repeat_time):
        rows = Lanes(each.total, repeat_time, (1 << each.total) - 1)
        dst_steps, src_steps = repeat_params.steps()
        work = Work(each._replace(repeats=each.repeats * repeat_time))
        row.issue(work, (operand(dst, rows, dst_steps),), (operand(src, rows, src_steps),))
