"""The forms of the calls that fold lanes; and of `brcb`, which spreads their results out again."""

from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

import numpy as np

from vtlib.emulator import Access, Lanes, Steps, Work, fault, flat, listed, on_this_chip, strided, this_core
from vtlib.hardware import BLOCK_BYTES, ONLY_3510, REPEAT_BYTES, DType, PerChip, align_up, ceil_div
from vtlib.messages import Message

from ..enums import ReduceOrder
from ..params import BrcbRepeatParams
from ..vocabulary import AnyView, Group, Mask, Static, T, Ub, V, Whole, call, in_range, require_dtype
from .lanes import CALLS_SHARE_THE_MASK, Count, Counted, check_repeats, looped, masked
from .overlaps import require_apart
from .rows import Row, operand

_Stride: TypeAlias = Annotated[int, Whole("int32_t", 65535, 0)]
_ANY_NUMBER = 2**31 - 1  # of repeats: the routine loops
# The elements of scratch for each repeat. An extreme comes with its index, wanted or not.
_SUM_SCRATCH = PerChip(1, 1)
_COUNTED_SUM_SCRATCH = PerChip(0, 1)
_EXTREME_SCRATCH = PerChip(2, 0)
_FILLS_EMPTY_GROUPS = ONLY_3510
_WIDER_SUMS = {DType.INT16: DType.INT32, DType.UINT16: DType.UINT32}
_RESULT_UNITS = Message("Check {api[dst_rep_stride]}: it counts a repeat's results, so 1 packs them.")
_INDEX_TOO = Message("Each result comes with its index, unless the order is ORDER_ONLY_VALUE.")
_BRCB_SIZE = Message("Each repeat of {api[brcb]} reads 8 elements and writes 8 blocks.")


def total(row: Row, dst: Ub[T], src: Ub[T], shared_tmp_buffer: Ub[T], extent: Counted) -> None:
    _fold_all(row, dst, src, shared_tmp_buffer, _COUNTED_SUM_SCRATCH, extent.lanes(src.dtype.size_bytes))


def total_of_repeats(
    row: Row,
    dst: Ub[T],
    src: Ub[T],
    shared_tmp_buffer: Ub[T],
    mask: Mask,
    repeat_time: Count,
    src_rep_stride: _Stride,
) -> None:
    lanes = masked(mask, repeat_time, src.dtype.size_bytes, most=_ANY_NUMBER)
    _fold_all(row, dst, src, shared_tmp_buffer, _SUM_SCRATCH, lanes, Steps(1, src_rep_stride))


def extreme(
    row: Row, dst: Ub[T], src: Ub[T], shared_tmp_buffer: Ub[T], count: Count, cal_index: bool = False
) -> None:
    lanes = looped(count, src.dtype.size_bytes)
    _fold_all(row, dst, src, shared_tmp_buffer, _EXTREME_SCRATCH, lanes, has_index=cal_index)


def extreme_of_repeats(
    row: Row,
    dst: Ub[T],
    src: Ub[T],
    shared_tmp_buffer: Ub[T],
    mask: Mask,
    repeat_time: Count,
    src_rep_stride: _Stride,
    cal_index: bool = False,
) -> None:
    lanes = masked(mask, repeat_time, src.dtype.size_bytes, most=_ANY_NUMBER)
    _fold_all(row, dst, src, shared_tmp_buffer, _EXTREME_SCRATCH, lanes, Steps(1, src_rep_stride), cal_index)


def _fold_all(
    row: Row,
    dst: AnyView,
    src: AnyView,
    scratch: AnyView,
    need: PerChip[int],
    lanes: Lanes,
    steps: Steps | None = None,
    has_index: bool = False,
) -> None:
    core = this_core()
    size = dst.dtype.size_bytes
    writes = [dst.flat(1 + has_index, (1 + has_index) * size)]
    if has_index:  # an index has only the bits of an element
        in_range(row.name, "count", range(256**size + 1), lanes.repeats * lanes.width)
    if each := on_this_chip(need):
        length = lanes.repeats * each
        if has_index:  # each round keeps its results, since the index is traced back through them
            second = 2 * ceil_div(length, lanes.width)
            *kept, last = [length, second, 2 * ceil_div(second, lanes.width)][: 3 if second > 2 else 2]
            length = sum(align_up(results, src.dtype.block_length) for results in kept) + last
        hint = Message(
            "As scratch it needs {length} elements: the call writes {each} for each 256 B that it reads.",
            length=length,
            each=each,
        )
        writes.insert(0, scratch.flat(length, hint=hint))
        if on_this_chip(CALLS_SHARE_THE_MASK):  # each round sets its own
            core.leave("mask", None)
    row.issue(Work(lanes, "VALUE_INDEX" if has_index else None), tuple(writes), (operand(src, lanes, steps),))


@dataclass(slots=True)
class _Strided(Group):
    dst_rep_stride: _Stride  # counts a repeat's results
    src_blk_stride: _Stride
    src_rep_stride: _Stride

    def lanes(self: Any, mask: Mask, repeats: int, src: AnyView) -> Lanes:
        return masked(mask, repeats, src.dtype.size_bytes, self.is_set_mask)

    def issue(
        self, row: Row, write: Access, src: AnyView, lanes: Lanes, mode: str | None, group: int
    ) -> None:
        steps = Steps(self.src_blk_stride, self.src_rep_stride)
        row.issue(Work(lanes, mode, (None, steps), group=group), (write,), (operand(src, lanes, steps),))


@dataclass(slots=True)
class Strides(_Strided):
    is_set_mask: Static[bool] = True


@dataclass(slots=True)
class OrderedStrides(_Strided):
    order: ReduceOrder = ReduceOrder.ORDER_VALUE_INDEX
    is_set_mask: Static[bool] = True


def sum_of_each_repeat(
    row: Row, dst: Ub[V], src: Ub[T], mask: Mask, repeat_time: Count, strides: Strides
) -> None:
    require_dtype("dst", dst, _WIDER_SUMS.get(src.dtype, src.dtype))
    _fold_repeats(row, dst, src, strides.lanes(mask, repeat_time, src), strides, "ONLY_VALUE")


def extreme_of_each_repeat(
    row: Row, dst: Ub[T], src: Ub[T], mask: Mask, repeat_time: Count, strides: OrderedStrides
) -> None:
    order = strides.order.name.removeprefix("ORDER_")
    if order == "ONLY_INDEX" and dst.dtype.size_bytes == 2:  # an index alone takes 32 bits
        order = "WIDE_INDEX"
    _fold_repeats(row, dst, src, strides.lanes(mask, repeat_time, src), strides, order)


def of_each_block(row: Row, dst: Ub[T], src: Ub[T], repeat: Count, mask: Mask, strides: Strides) -> None:
    _fold_groups(row, dst, src, strides.lanes(mask, repeat, src), strides, src.dtype.block_length)


def of_each_pair(row: Row, dst: Ub[T], src: Ub[T], repeat_time: Count, mask: Mask, strides: Strides) -> None:
    _fold_groups(row, dst, src, strides.lanes(mask, repeat_time, src), strides, 2)


def _fold_repeats(row: Row, dst: AnyView, src: AnyView, lanes: Lanes, strides: _Strided, order: str) -> None:
    size = dst.dtype.size_bytes
    results = 1 if "ONLY" in order else 2
    pattern = strided(size, (lanes.repeats, results), (strides.dst_rep_stride * results * size, size))
    write = dst.access(
        pattern, results * size, hint=_INDEX_TOO if order in ("VALUE_INDEX", "INDEX_VALUE") else _RESULT_UNITS
    )
    strides.issue(row, write, src, lanes, order, lanes.width)


def _fold_groups(row: Row, dst: AnyView, src: AnyView, lanes: Lanes, strides: _Strided, group: int) -> None:
    """A repeat gives a result for each `group` of lanes that has one in the mask; or else for them all."""
    size = dst.dtype.size_bytes
    fills = lanes.total is None and on_this_chip(_FILLS_EMPTY_GROUPS)
    groups = lanes.width // group
    used = lanes.spread(lanes.keep(np.array(True)), fills).reshape(-1, groups, group).any(axis=2)
    repeats, places = np.nonzero(used)
    pattern = (
        flat(size, used.size)
        if strides.dst_rep_stride == 1 and used.all()
        else listed(size, (repeats * strides.dst_rep_stride * groups + places) * size)
    )
    write = dst.access(pattern, min(groups * size, BLOCK_BYTES), hint=_RESULT_UNITS)
    strides.issue(row, write, src, lanes, "FILLED" if fills else None, group)


@call(is_declared=False)
def get_acc_val() -> Any:
    """The result of the last `reduce_sum`."""
    return _last_result("reduce_sum")[0]


@call(is_declared=False)
def get_reduce_max_min_count(is_index: bool = False) -> Any:
    """The extreme of all the repeats of the last call that found one; or its index."""
    return _last_result("reduce_max", "reduce_min")[is_index]


def _last_result(*endings: str) -> tuple[float, int]:
    core = this_core()
    trees = (done for done in reversed(core.trace.program) if done.op.pace and done.op.pace.is_tree)
    fold = next((done for done in trees if done.op.name.endswith(endings)), None)
    if fold is None:
        fault(
            "uninitialized",
            "{call} ({here}) reads what a reduction leaves, and this kernel has made none yet.",
        )
    dst = fold.writes[-1]
    core.sync_scalar(dst, writing=False)
    if core.peek(dst) is None:
        return 0, 0
    values, places = fold.params.results
    best = values.argmin() if "min" in fold.op.name else values.argmax()
    return float(values[best]), int(best * fold.params.group + places[best])


def brcb(row: Row, dst: Ub[T], src0: Ub[T], repeat_times: int, repeat_params: BrcbRepeatParams) -> None:
    if not check_repeats(repeat_times):
        return
    size = dst.dtype.size_bytes
    steps = Steps(repeat_params.dst_blk_stride, repeat_params.dst_rep_stride)
    pitches = (steps.repeat * BLOCK_BYTES, steps.block * BLOCK_BYTES)
    write = dst.strided((repeat_times, 8, dst.dtype.block_length), pitches, hint=_BRCB_SIZE)
    read = src0.strided((repeat_times, 8, 1), (8 * size, size), hint=_BRCB_SIZE)
    require_apart(write, read)
    width = REPEAT_BYTES // size
    row.issue(Work(Lanes(width, repeat_times, (1 << width) - 1), steps=(steps, None)), (write,), (read,))
