"""How the calls that fold lanes, and `brcb`, which spreads results out again, lay out their operands."""

from collections.abc import Callable

import numpy as np

from vtlib.asc.enums import ReduceOrder
from vtlib.asc.params import BrcbRepeatParams
from vtlib.asc.vector_call import VectorCall
from vtlib.emulator.access import Access, flat, listed, strided
from vtlib.emulator.vector import table
from vtlib.emulator.vector.functions import Work
from vtlib.emulator.vector.lanes import Lanes, Steps
from vtlib.hardware import BLOCK_BYTES, REPEAT_BYTES, align_up, ceil_div
from vtlib.messages.findings import OutOfBounds

_UINT16_MAX = 65535


def _everything(call: VectorCall) -> None:
    core, (dst, src, scratch) = call.core, call.alike("dst", "src", "shared_tmp_buffer")
    size, has_index = src.dtype.size_bytes, call.given.get("cal_index", False)
    steps = Steps(1, call.number("src_rep_stride", _UINT16_MAX)) if "mask" in call.given else None
    if not (lanes := call.lanes(size, most_repeats=2**31 - 1)):
        return
    each = 1 if call.row.form is table.SUM else 2  # the chip writes a value and an index, wanted or not
    length = lanes.repeats * each
    if has_index:  # each round keeps its results, since the index is traced back through them
        second = 2 * ceil_div(length, lanes.width)
        rounds = [length, second] + [2 * ceil_div(second, lanes.width)] * (second > 2)
        length = sum(align_up(it, src.dtype.block_length) for it in rounds[:-1]) + rounds[-1]
    is_sum = call.row.form is table.SUM
    uses_scratch = (core.chip.arch == 3510 or steps is not None) if is_sum else core.chip.arch == 2201
    hint = OutOfBounds.SCRATCH_SIZE(length=length, each=each)
    writes: tuple[Access, ...] = (scratch._flat(core, length, hint=hint),) if uses_scratch else ()
    writes += (dst._flat(core, 1 + has_index, size),)
    call.issue(
        Work(lanes, mode="VALUE_INDEX" if has_index else None), writes, (call.operand(src, lanes, steps),)
    )


def _groups(call: VectorCall) -> None:
    """Each repeat gives one result, or one for each block or pair that has a lane in the mask."""
    (dst, src), form, order = call.alike("dst", "src"), call.row.form, None
    size, steps = (
        src.dtype.size_bytes,
        Steps(*(call.number(f"src_{it}_stride", _UINT16_MAX) for it in ("blk", "rep"))),
    )
    stride = call.number("dst_rep_stride", _UINT16_MAX)
    if form is table.WHOLE_EXTREME:
        call.given.setdefault("order", ReduceOrder.ORDER_VALUE_INDEX)
        order = call.choice("order", ReduceOrder).removeprefix("ORDER_")
    if not (lanes := call.lanes(size)):
        return
    if form in (table.BLOCKS, table.PAIRS):
        results = 8 if form is table.BLOCKS else lanes.width // 2
        used = lanes.spread(lanes.keep(np.array(True)), False).reshape(lanes.repeats, results, -1).any(axis=2)
        offsets = np.add.outer(np.arange(lanes.repeats) * stride * results, np.arange(results)) * size
        pattern = flat(size, used.size) if stride == 1 and used.all() else listed(size, offsets[used])
    else:
        if order == "ONLY_INDEX" and size == 2:  # an index alone takes 32 bits
            order = "WIDE_INDEX"
        results = 1 if order in (None, "ONLY_VALUE", "ONLY_INDEX") else 2
        pattern = strided(size, (lanes.repeats, results), (stride * results * size, size))
    hint = OutOfBounds.INDEX_TOO() if order in ("VALUE_INDEX", "INDEX_VALUE") else OutOfBounds.RESULT_UNITS()
    write = dst._access(call.core, pattern, min(results * size, BLOCK_BYTES), hint=hint)
    call.issue(Work(lanes, mode=order, steps=(None, steps)), (write,), (call.operand(src, lanes, steps),))


def _brcb(call: VectorCall) -> None:
    (dst, src), steps = call.alike("dst", "src0"), call.steps("dst", BrcbRepeatParams)
    assert steps
    if repeats := call.repeats():
        size, hint, shape = (
            dst.dtype.size_bytes,
            OutOfBounds.BRCB_SIZE(),
            (repeats, 8, dst.dtype.block_length),
        )
        blocks = strided(size, shape, (steps.repeat * BLOCK_BYTES, steps.block * BLOCK_BYTES, size))
        write = dst._access(call.core, blocks, hint=hint)
        read = src._access(call.core, strided(size, (repeats, 8, 1), (8 * size, size, size)), hint=hint)
        call.require_apart(write, read)
        width = REPEAT_BYTES // size
        call.issue(Work(Lanes(width, repeats, (1 << width) - 1), steps=(steps, None)), (write,), (read,))


FORMS: dict[table.Form, Callable[[VectorCall], None]] = {
    **dict.fromkeys((table.SUM, table.EXTREME), _everything),
    **dict.fromkeys((table.WHOLE_SUM, table.WHOLE_EXTREME, table.BLOCKS, table.PAIRS), _groups),
    table.BRCB: _brcb,
}
