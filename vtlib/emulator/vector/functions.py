"""What the vector instructions compute. Each step rounds to the tensor's own dtype.

A function takes the instruction's `Work`, then views of what it writes and reads. Each `spread_` does
the same on the marks of unwritten bytes.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..casts import convert
from ..trace import GARBAGE, Array, mark
from .lanes import Lanes, Steps

Function = Callable[..., object]


@dataclass(slots=True)
class Work:
    """A vector instruction's params."""

    lanes: Lanes
    mode: Any = None  # a rounding, a comparison, an order of results, or whatever else its function asks
    steps: tuple[Steps | None, ...] = ()  # of its result, then its sources; none for a plain count
    scalar: Any = None
    group: int = 0  # the lanes that give one result
    chosen: Array | None = None  # once it has run: where a select took its first source, or a sort's order
    results: Any = None  # likewise, a reduction's values and their places


def each(function: Callable[..., Array]) -> Function:
    """Lane by lane, on the sources and then the scalar."""

    def apply(work: Work, dst: Array, *sources: Array) -> None:
        dst[...] = function(*sources) if work.scalar is None else function(*sources, work.scalar)

    return apply


def flushing(function: Function) -> Function:
    """With a mode, a subnormal float is 0, whether it is an operand or the result."""

    def apply(work: Work, dst: Array, *sources: Array) -> None:
        if work.mode and dst.dtype.kind == "f":
            least = np.finfo(dst.dtype).smallest_normal
            function(work, dst, *(source * (abs(source) >= least) for source in sources))
            dst *= abs(dst) >= least
        else:
            function(work, dst, *sources)

    return apply


def precisely(function: Callable[[Array], Array]) -> Function:
    """Computed in float64 and rounded once, so that results do not depend on the host's maths library."""
    return flushing(each(lambda src: function(src.astype(np.float64))))


def narrowing(function: Callable[..., Array]) -> Function:
    return lambda work, dst, *sources: convert("CAST_RINT", dst, function(*sources))


def relu(values: Array) -> Array:
    return np.asarray(np.maximum(values, values.dtype.type(0)))


def inverted(values: Array) -> Array:
    return (~values.view(f"u{values.itemsize}")).view(values.dtype)


def divided(a: Array, b: Array) -> Array:
    """Integers round towards 0, and exactly: a float64 cannot hold every 64-bit one."""
    return np.asarray((a - np.fmod(a, b)) // b if a.dtype.kind in "iu" else a / b)


def product_added(a: Array, b: Any, addend: Array) -> Array:
    return np.asarray(a.astype(addend.dtype) * np.asarray(b).astype(addend.dtype) + addend)


def shift_right(work: Work, dst: Array, src: Array) -> None:
    carry = (src >> (work.scalar - 1)) & 1 if work.mode and work.scalar and src.dtype.kind == "i" else 0
    dst[...] = (src >> work.scalar) + carry


def ramp(work: Work, dst: Array) -> None:
    lanes = work.lanes
    dst[...] = lanes.keep(np.arange(lanes.repeats * lanes.width).reshape(-1, lanes.width)) + work.scalar


def spread_each(work: Work, dst: Array, *sources: Array) -> None:
    mark(dst, np.any([source != 0 for source in sources], axis=0))


def compare(work: Work, bits: Array, src0: Array, *src1: Array) -> None:
    holds = getattr(operator, work.mode.lower())(src0, src1[0] if src1 else work.scalar)
    bits[...] = np.packbits(work.lanes.spread(holds, False), bitorder="little")[: bits.size]


def spread_compare(work: Work, bits: Array, *sources: Array) -> None:
    """Marks are for whole bytes, so one that holds any true answer counts as written."""
    unwritten = work.lanes.spread(np.any([source != 0 for source in sources], axis=0), True)
    mark(bits, unwritten.reshape(-1, 8).min(axis=1)[: bits.size])


def select(work: Work, *views: Array) -> None:
    dst, bits, src0, *src1 = _after_spoiling(work.mode, views, GARBAGE)
    work.chosen = _for_lanes(work.lanes, np.unpackbits(bits, bitorder="little")) == 1
    dst[...] = np.where(work.chosen, src0, src1[0] if src1 else work.scalar)


def spread_select(work: Work, *views: Array) -> None:
    """Garbage that is not chosen does no harm. Without values, it is taken not to be."""
    dst, bits, src0, *src1 = _after_spoiling(work.mode, views, 1)
    first = src0 != 0
    second = src1[0] != 0 if src1 else False
    unwritten = first & second if work.chosen is None else np.where(work.chosen, first, second)
    mark(dst, unwritten | (_for_lanes(work.lanes, np.repeat(bits, 8)) != 0))


def _for_lanes(lanes: Lanes, bits: Array) -> Array:
    """A bit for each lane. Where there are only those of one repeat, every repeat uses them."""
    return lanes.keep(np.resize(bits, (lanes.repeats, lanes.width)))


def _after_spoiling(has_scratch: bool, views: tuple[Array, ...], byte: int) -> tuple[Array, ...]:
    if has_scratch:
        views[0].view(np.uint8)[...] = byte
    return views[1:] if has_scratch else views


def _fold(ufunc: np.ufunc, work: Work, src: Array, group: int) -> tuple[Array, Array]:
    """Each `group` of lanes as a binary tree over neighbours; and where in it the result first stands."""
    limits = (
        (-np.inf, np.inf) if src.dtype.kind == "f" else (np.iinfo(src.dtype).min, np.iinfo(src.dtype).max)
    )
    neutral = {"add": 0, "maximum": limits[0], "minimum": limits[1]}[ufunc.__name__]
    level = groups = work.lanes.spread(src, neutral).reshape(-1, group)
    while level.shape[1] > 1:
        paired = level.shape[1] // 2 * 2
        folded = ufunc(level[:, :paired:2], level[:, 1::2])
        level = folded if paired == level.shape[1] else np.hstack([folded, level[:, paired:]])
    takes_part, is_used = work.lanes.in_groups(group)
    used = slice(None) if work.mode == "FILLED" else is_used
    if ufunc is np.add or group < work.lanes.width:  # no call asks where these stand
        return level[used, 0], np.zeros(len(level), np.uint8)[used]
    index = (takes_part & ((groups == level) | (groups != groups))).argmax(axis=1)
    return level[used, 0], index[used]


def _report(work: Work, dst: Array, values: Array, index: Array) -> None:
    """An index is stored as the bits of an unsigned integer."""
    if work.group in (0, work.lanes.width):  # blocks and pairs leave nothing in a register
        work.results = values, index
    if "INDEX" not in str(work.mode):
        dst[...] = values.reshape(dst.shape)
        return
    bits = index.astype(f"u{dst.itemsize}").view(dst.dtype)
    columns = {"VALUE_INDEX": (values, bits), "INDEX_VALUE": (bits, values), "ONLY_INDEX": (bits,)}
    columns["WIDE_INDEX"] = (bits, np.zeros_like(bits))
    dst[...] = np.stack(columns[work.mode], axis=1).reshape(dst.shape)


def reduce_groups(ufunc: np.ufunc) -> Function:
    """A result for each repeat, block or pair that has a lane in the mask; in the mode FILLED, for every one."""
    return lambda work, dst, src: _report(work, dst, *_fold(ufunc, work, src.astype(dst.dtype), work.group))


def spread_groups(work: Work, dst: Array, src: Array) -> None:
    unwritten = _fold(np.maximum, work, src, work.group)[0] != 0
    mark(dst, np.repeat(unwritten, dst.size // unwritten.size).reshape(dst.shape))


def reduce_all(ufunc: np.ufunc) -> Function:
    """One result, in the last view but one. A view before that is scratch."""

    def apply(work: Work, *views: Array) -> None:
        result = _fold(ufunc, work, views[-1], work.lanes.repeats * work.lanes.width)
        _report(work, _after_spoiling(len(views) > 2, views, GARBAGE)[0], *result)

    return apply


def spread_all(work: Work, *views: Array) -> None:
    unwritten = bool(views[-1].any())
    mark(_after_spoiling(len(views) > 2, views, 1)[0], unwritten)


def sort(work: Work, *views: Array) -> None:
    """Each row by itself, into records: a score's bits, and its index. Equal scores keep their order."""
    dst, scores, indices = _after_spoiling(len(views) > 3, views, GARBAGE)
    records = np.stack([scores.view(f"u{scores.itemsize}"), indices], axis=-1)
    work.chosen = np.argsort(-scores, kind="stable")[..., None]
    dst[...] = np.take_along_axis(records, work.chosen, 1)


def spread_sort(work: Work, *views: Array) -> None:
    dst, *fields = _after_spoiling(len(views) > 3, views, 1)
    spread_merge(work, dst, np.stack(fields, axis=-1))


def merged_order(dtype: np.dtype[Any], queues: Sequence[Any]) -> Array:
    """A merge sees only the queues' heads, so a score that is out of order waits for those before it."""
    scores = (queue[..., 0].astype(f"u{dtype.itemsize}").view(dtype) for queue in queues)
    return np.argsort(-np.hstack([np.minimum.accumulate(each, axis=1) for each in scores]), kind="stable")


def merge(work: Work, dst: Array, *queues: Array) -> None:
    work.chosen = merged_order(work.mode, queues)[:, : dst.shape[1], None]
    dst[...] = np.take_along_axis(np.hstack(queues), work.chosen, 1)


def spread_merge(work: Work, dst: Array, *queues: Array) -> None:
    """An unwritten score spoils its whole row. An unwritten index goes with its score; or, without values, last."""
    marks = np.hstack(queues) != 0
    moved = np.sort(marks, axis=1) if work.chosen is None else np.take_along_axis(marks, work.chosen, 1)
    mark(dst, moved[:, : dst.shape[1]] | marks[..., :1].any(axis=1, keepdims=True))


def move(work: Work, *views: Array) -> None:
    """For the calls whose operands' patterns do all the work. A view after the source only steers them."""
    views[0][...] = views[1].copy()
