"""The forms of the calls that sort. They work on records of 8 B: a score in the low word, and its index in the high."""

import math
from dataclasses import dataclass
from itertools import accumulate
from typing import Annotated, Any, TypeAlias

import numpy as np

from vtlib.emulator import UB_COPY, Access, Lanes, Work, fault, this_core
from vtlib.emulator.vector.functions import merged_order
from vtlib.hardware import DType, V

from ..params import Params
from ..vocabulary import (
    CALLS,
    U16,
    AnyView,
    InCpp,
    NothingToDo,
    Static,
    T,
    Ub,
    View,
    Whole,
    call,
    in_range,
)
from .overlaps import require_apart
from .rows import Row

_Repeats: TypeAlias = Annotated[int, Whole("int32_t", 255, 0)]
_GROUP = 32  # the records of a repeat
_RECORD_BYTES = 8
_QUEUES = {0b11: 2, 0b111: 3, 0b1111: 4}


class MrgSortSrcList(list[AnyView]):
    """Up to four sorted queues."""

    def __init__(self, dtype: DType, *queues: AnyView) -> None:
        super().__init__(queues)


@dataclass
class MrgSort4Info(Params):
    element_lengths: Annotated[list[int], InCpp("vt::Lengths")]
    if_exhausted_suspension: bool = False  # it stops once one queue is empty
    valid_bit: U16 = 15
    repeat_times: Annotated[int, Whole("uint16_t", 255)] = 1


def sort32(row: Row, dst: Ub[T], src0: Ub[T], src1: Ub[np.uint32], repeat_time: _Repeats) -> None:
    _sort(row, dst, src0, src1, (repeat_time, _GROUP))


def sort(
    row: Row,
    dst: Ub[T],
    concat: Ub[T],
    index: Ub[np.uint32],
    tmp: Ub[T],
    repeat_time: _Repeats,
    is_full_sort: Static[bool] = False,
) -> None:
    if is_full_sort and repeat_time > 1:
        shape = (1, repeat_time * _GROUP)
        _sort(row, dst, concat, index, shape, _records(tmp, *shape))
    else:
        sort32(row, dst, concat, index, repeat_time)


def _sort(
    row: Row, dst: AnyView, scores: AnyView, indices: AnyView, shape: tuple[int, int], *scratch: Access
) -> None:
    """Each row of `shape` by itself: a pass of sorts, and then passes that merge by fours."""
    rows, length = shape
    if not rows:
        raise NothingToDo
    passes = 1 + math.ceil(math.log(length // _GROUP, 4))
    reads = tuple(each.strided(shape, (length * each.dtype.size_bytes,)) for each in (scores, indices))
    row.issue(Work(Lanes.first(rows * length * passes, _GROUP)), (*scratch, _records(dst, *shape)), reads)


def merge(
    row: Row,
    dst: Ub[T],
    sort_list: Annotated[
        list[AnyView], InCpp("const MrgSortSrcList<T>&", sent="{name}.vt_valid(params.validBit)")
    ],
    params: MrgSort4Info,
) -> None:
    if params.valid_bit not in _QUEUES:
        fault(
            "unsupported",
            "{call} ({here}) has a {api[valid_bit]} of {value}. It is 3, 7 or 15, for two, three or four queues.",
            value=params.valid_bit,
        )
    core = this_core()
    lengths = [
        in_range(row.name, "element_lengths", range(4096), length)
        for length in params.element_lengths[: _QUEUES[params.valid_bit]]
    ]
    total = sum(lengths)
    if not total * params.repeat_times:
        return
    reads = [
        _records(queue, params.repeat_times, length, pitch=total, alignment=_RECORD_BYTES)
        for queue, length in zip(sort_list, lengths, strict=False)
        if length
    ]
    if params.if_exhausted_suspension and (queues := [*map(core.peek, reads)])[0] is not None:
        lengths = _taken_until_one_is_empty(merged_order(dst.dtype.numpy, queues)[0].tolist(), lengths)
    core.registers.merged = (*lengths, 0, 0)[:4]
    write = _records(dst, params.repeat_times, sum(lengths))
    for read in reads:
        require_apart(write, read)
    row.issue(
        Work(Lanes.first(params.repeat_times * sum(lengths), _GROUP), dst.dtype.numpy), (write,), (*reads,)
    )


def _taken_until_one_is_empty(order: list[int], lengths: list[int]) -> list[int]:
    """From each queue. `order` has places in the queues, laid end to end."""
    ends = [*accumulate(lengths)]
    count = 1 + min(order.index(end - 1) for end in ends if end)
    return [*map(int, np.bincount(np.searchsorted(ends, order[:count], "right"), minlength=len(ends)))]


@call(is_declared=False)
def get_mrg_sort_result(queue: Annotated[int, Whole("uint8_t", 3)] | None = None) -> Any:
    """How many records the last `mrg_sort` took from each of its four queues, or from one."""
    merged = this_core().registers.merged
    return merged if queue is None else merged[queue]


@call()
def extract(dst_value: Ub[T], dst_index: Ub[np.uint32], src: Ub[T], repeat_time: _Repeats) -> None:
    """Take 32 records apart in each repeat."""
    if not repeat_time:
        return
    shape = (repeat_time * _GROUP, 1)
    for dst, place in (dst_value, 0), (dst_index, 4):
        fields: AnyView = View.of(src.buffer, dst.dtype, src.start + place, src.name)
        write = dst.strided(shape, (dst.dtype.size_bytes,))
        this_core().issue(UB_COPY, V, None, (write,), (fields.strided(shape, (_RECORD_BYTES,), place),))


CALLS["adv.extract"] = CALLS.pop("extract")  # where pyasc has it


def _records(tensor: AnyView, rows: int, length: int, pitch: int = 0, alignment: int = 0) -> Access:
    """As pairs of words. `pitch` is the records from one row to the next, where that is not `length`."""
    words: AnyView = View.of(tensor.buffer, DType.UINT32, tensor.start, tensor.name)
    return words.strided((rows, length, 2), ((pitch or length) * _RECORD_BYTES, _RECORD_BYTES), alignment)
