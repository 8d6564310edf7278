"""`data_copy` and `data_copy_pad`."""

from bisect import bisect_right
from dataclasses import dataclass
from typing import Any

from vtlib.asc.calls import describe, enter, expect, integer, state
from vtlib.asc.cores import issue_store
from vtlib.asc.cube import copy_bias, copy_nd_to_nz
from vtlib.asc.lacking import not_emulated
from vtlib.asc.params import (
    DataCopyExtParams,
    DataCopyPadExtParams,
    DataCopyPadParams,
    DataCopyParams,
    Nd2NzParams,
    fields,
)
from vtlib.asc.scalars import as_element
from vtlib.asc.tensors import Tensor, expect_tensor, name_of
from vtlib.asc.vector_call import check_overlap
from vtlib.emulator import moves
from vtlib.emulator.access import Access, flat
from vtlib.emulator.core import Core
from vtlib.emulator.findings import Region
from vtlib.emulator.instruction import Operation
from vtlib.hardware import BLOCK_BYTES, Pipe, align_up
from vtlib.hardware.pipes import MTE2, MTE3, V
from vtlib.hardware.sizes import UINT32_MAX
from vtlib.messages.findings import TruncatedCopy, Unsupported
from vtlib.messages.message import Name
from vtlib.messages.refusals import Calling, Lacking

_DATA_COPY = Name("data_copy")
_ROUTES = {  # (to, from)
    ("UB", "GM"): (moves.LOAD, MTE2),
    ("GM", "UB"): (moves.STORE, MTE3),
    ("UB", "UB"): (moves.UB_COPY, V),
    ("L1", "GM"): (moves.LOAD, MTE2),
    ("GM", "L1"): (moves.STORE, MTE3),  # 2201 only
}


def data_copy(
    dst: Tensor,
    src: Tensor,
    count: int | DataCopyParams | Nd2NzParams | None = None,
    *more: object,
    repeat_params: DataCopyParams | None = None,
    intri_params: Nd2NzParams | None = None,
    **options: object,
) -> None:
    """Copy `count` elements, rounded down to whole blocks; or the rows that a params struct describes."""
    core = enter("asc.data_copy")
    places = _places("data_copy", dst, src)
    if more or options:
        not_emulated(Lacking.WITH(call="asc.data_copy", options=", ".join(options) or "enhanced_params"))
    if count is not None and (repeat_params or intri_params):
        raise TypeError(Calling.COUNT_AND_PARAMS())
    form: Any = repeat_params or intri_params or count
    if places == ("BT", "L1"):
        return copy_bias(core, dst, src, form if isinstance(form, DataCopyParams) else _count(form))
    op, pipe = _route(core, "data_copy", places, dst, src)
    if isinstance(form, Nd2NzParams):
        return copy_nd_to_nz(core, dst, src, form)
    if isinstance(form, DataCopyParams):
        rows, blocks, src_gap, dst_gap = fields(
            core, form, block_count=4095, block_len=65535, src_stride=65535, dst_stride=65535
        )
        if not rows or not blocks:
            return
        shape, size = (rows, blocks * dst.dtype.block_length), dst.dtype.size_bytes
        write = dst._strided(core, shape, ((blocks + dst_gap) * BLOCK_BYTES, size))
        read = src._strided(core, shape, ((blocks + src_gap) * BLOCK_BYTES, size))
    elif length := _whole_blocks(core, dst, src, form if type(form) is int else _count(form)):
        write, read = dst._flat(core, length), src._flat(core, length)
    else:
        return
    if pipe is MTE3:
        return issue_store(core, op, pipe, None, write, read)
    if pipe is V and write.meets(read):
        _check_rows(core, write, read)
    core.issue(op, pipe, None, (write,), (read,))


@dataclass
class _PadValue:
    value: float | None = None


def set_pad_value(padding_value: float, pos: object = None) -> None:
    """What `data_copy_pad` pads with when its `is_pad` is False."""
    state(enter("asc.set_pad_value"), _PadValue).value = padding_value


def data_copy_pad(
    dst: Tensor,
    src: Tensor,
    data_copy_params: DataCopyExtParams | DataCopyParams,
    pad_params: DataCopyPadExtParams | DataCopyPadParams | None = None,
) -> None:
    """Copy rows of any number of bytes. Into UB, each row is filled out to whole blocks."""
    core = enter("asc.data_copy_pad")
    places = _places("data_copy_pad", dst, src)
    _, pipe = _route(core, "data_copy_pad", places, dst, src)
    if isinstance(data_copy_params, DataCopyParams):
        longest = widest = 65535
    else:
        expect("data_copy_params", data_copy_params, DataCopyExtParams, owner="data_copy_pad")
        longest, widest = 2**21 - 1, UINT32_MAX
    if set(places) != {"UB", "GM"}:
        core.fault(Unsupported.PAD_ROUTE())
    rows, row_bytes, src_gap, dst_gap = fields(
        core, data_copy_params, block_count=4095, block_len=longest, src_stride=widest, dst_stride=widest
    )
    if row_bytes % (size := dst.dtype.size_bytes):
        core.fault(Unsupported.PART_ELEMENTS(size=row_bytes, dtype=dst.dtype, element=size))
    if pipe is MTE3 and pad_params is not None:
        raise TypeError(Calling.PADDING_OUT())
    if pipe is MTE2 and not isinstance(pad_params, DataCopyPadExtParams | DataCopyPadParams):
        raise TypeError(Calling.PADDING_NEEDED())
    if not rows or not row_bytes:
        return
    shape = (rows, row_bytes // size)
    if pad_params is None:
        read = src._strided(core, shape, (align_up(row_bytes, BLOCK_BYTES) + src_gap * BLOCK_BYTES, size))
        return issue_store(
            core, moves.STORE, pipe, None, dst._strided(core, shape, (row_bytes + dst_gap, size)), read
        )
    if isinstance(pad_params, DataCopyPadExtParams) and pad_params.dtype != dst.dtype:
        core.fault(Unsupported.PAD_DTYPE(padding=pad_params.dtype, dtype=dst.dtype))
    left, right = fields(
        core, pad_params, left_padding=dst.dtype.block_length, right_padding=dst.dtype.block_length
    )
    used_bytes = row_bytes + (left + right) * size
    padded_bytes = align_up(used_bytes, BLOCK_BYTES)
    number = pad_params.padding_value if pad_params.is_pad else state(core, _PadValue).value
    value = None if number is None else as_element("padding_value", number, dst.dtype)
    padding = moves.Padding(left, value, repeats_first=not left and not right)
    op = moves.LOAD_WITH_ARBITRARY_FILLER if value is None and (left or right) else moves.LOAD_PADDED
    strides, filler_bytes = (padded_bytes + dst_gap * BLOCK_BYTES, size), padded_bytes - used_bytes
    write = dst._strided(core, (rows, padded_bytes // size), strides, filler_bytes=filler_bytes)
    core.issue(op, pipe, padding, (write,), (src._strided(core, shape, (row_bytes + src_gap, size)),))


def _places(call: str, dst: Tensor, src: Tensor) -> tuple[str, str]:
    if not (isinstance(dst, Tensor) and isinstance(src, Tensor)):
        expect_tensor(call, "dst", dst, f"{call}(dst, src, ...)")
        expect_tensor(call, "src", src, f"{call}(dst, src, ...)")
    return dst._buffer.memory.name, src._buffer.memory.name


def _route(
    core: Core, call: str, places: tuple[str, str], dst: Tensor, src: Tensor
) -> tuple[Operation, Pipe]:
    route, (to, from_) = _ROUTES.get(places), places
    if not route or (from_ == "L1" and core.chip.arch == 3510):
        mends = {"L0A": Unsupported.USE_LOAD_DATA, "L0B": Unsupported.USE_LOAD_DATA, "GM": Unsupported.USE_UB}
        mend = Unsupported.USE_FIXPIPE if from_ == "L0C" else mends.get(to)
        core.fault(
            Unsupported.NO_PATH(
                call=Name(call), src=from_, dst=to, chip=core.chip.name, mend=mend() if mend else ""
            )
        )
    if dst.dtype is not src.dtype:
        names = {"dst": name_of(core, dst._buffer), "src": name_of(core, src._buffer)}
        core.fault(
            Unsupported.COPY_DTYPES(call=Name(call), **names, dst_dtype=dst.dtype, src_dtype=src.dtype)
        )
    return route


def _check_rows(core: Core, write: Access, read: Access) -> None:
    """Within UB, each row follows the rule for overlaps, and none may land on a row that is yet to be read."""
    if len(write.shape) == 1:
        return check_overlap(core, _DATA_COPY, write, read)
    row = flat(write.dtype.size_bytes, write.shape[1])
    sources, targets = (range(it.start, it.stop, it.pattern.strides[0]) for it in (read, write))
    for index, target in enumerate(targets):
        first = max(index, bisect_right(sources, target - row.size_bytes))
        for source in sources[first : first + 2]:
            written, met = (
                Access(it.name, it.buffer, it.dtype, at, row) for it, at in ((write, target), (read, source))
            )
            check_overlap(core, _DATA_COPY, written, met, in_step=source == sources[index])


def _count(value: object) -> int:
    if value is None:
        raise TypeError(Calling.NEEDS_COUNT(call="data_copy", signature="data_copy(dst, src, count)"))
    if isinstance(value, DataCopyExtParams):
        raise TypeError(Calling.FOR_PAD(given=describe(value)))
    return integer("count", value, "data_copy")


def _whole_blocks(core: Core, dst: Tensor, src: Tensor, count: int) -> int:
    """How many of `count` elements the chip copies."""
    dtype, kept = dst.dtype, count - count % dst.dtype.block_length
    if count < 0:
        core.fault(Unsupported.NEGATIVE_COUNT(call=_DATA_COPY, count=count))
    if kept < count:
        local, size = dst if dst._buffer.memory.on_chip else src, dtype.size_bytes
        said = TruncatedCopy.ROUNDED_DOWN(
            name=name_of(core, dst._buffer),
            count=count,
            dtype=dtype,
            size=count * size,
            kept=kept,
            length=dtype.block_length,
        )
        core.complain(
            said, Region(local._buffer.memory.name, local._start + kept * size, local._start + count * size)
        )
    return kept
