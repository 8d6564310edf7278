"""`data_copy` and `data_copy_pad`."""

from bisect import bisect_right
from typing import Any

from vtlib.asc.buffers import require_writable
from vtlib.asc.calls import describe, enter, expect, integer, not_emulated
from vtlib.asc.cube import copy_nd_to_nz
from vtlib.asc.params import DataCopyExtParams, DataCopyPadExtParams, DataCopyParams, Nd2NzParams, fields
from vtlib.asc.scalars import as_element
from vtlib.asc.tensors import Tensor, expect_tensor, name_of
from vtlib.asc.vector import check_overlap
from vtlib.emulator import moves
from vtlib.emulator.core import Core
from vtlib.emulator.findings import Region
from vtlib.emulator.memory import Access
from vtlib.emulator.trace import Operation
from vtlib.hardware import BLOCK_BYTES, Pipe, align_up
from vtlib.hardware.pipes import MTE2, MTE3, V
from vtlib.hardware.sizes import UINT32_MAX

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
    op, pipe = _route(core, "data_copy", dst, src)
    if more or options:
        not_emulated(f"asc.data_copy with {', '.join(options) or 'more than three arguments'}")
    form: Any = count
    if repeat_params or intri_params:
        if count is not None:
            raise TypeError("data_copy takes a count or a params struct, not both")
        form = repeat_params or intri_params
    if type(form) is int or not isinstance(form, DataCopyParams | Nd2NzParams):
        size_bytes = (form if type(form) is int else _count(form)) * dst.dtype.size_bytes
        if size_bytes <= 0 or size_bytes % BLOCK_BYTES:
            size_bytes = _truncated(core, dst, src, size_bytes)
            if not size_bytes:
                return
        write, read = dst._access(core, size_bytes), src._access(core, size_bytes)
        if pipe is V:
            check_overlap(core, "data_copy", write, read)
    elif isinstance(form, Nd2NzParams):
        return copy_nd_to_nz(core, dst, src, form)
    else:
        rows, blocks, src_gap, dst_gap = fields(
            core, form, block_count=4095, block_len=65535, src_stride=65535, dst_stride=65535
        )
        if not rows or not blocks:
            return
        shape, size = (rows, blocks * dst.dtype.block_length), dst.dtype.size_bytes
        write = dst._strided(core, shape, ((blocks + dst_gap) * BLOCK_BYTES, size))
        read = src._strided(core, shape, ((blocks + src_gap) * BLOCK_BYTES, size))
        if pipe is V:
            _check_rows(core, write, read, blocks * BLOCK_BYTES)
    if pipe is MTE3:
        require_writable(write)
    core.issue(op, pipe, None, (write,), (read,))


def data_copy_pad(
    dst: Tensor,
    src: Tensor,
    data_copy_params: DataCopyExtParams,
    pad_params: DataCopyPadExtParams | None = None,
) -> None:
    """Copy rows of any number of bytes. Into UB, each row is filled out to whole blocks."""
    core = enter("asc.data_copy_pad")
    _, pipe = _route(core, "data_copy_pad", dst, src)
    if isinstance(data_copy_params, DataCopyParams):
        not_emulated("asc.data_copy_pad with DataCopyParams in place of DataCopyExtParams")
    expect("data_copy_pad's third argument", data_copy_params, DataCopyExtParams)
    if {dst._buffer.memory.name, src._buffer.memory.name} != {"UB", "GM"}:
        core.fault("unsupported", "data_copy_pad ({here}) copies between GM and UB, and nowhere else.")
    rows, row_bytes, src_gap, dst_gap, _ = fields(
        core,
        data_copy_params,
        block_count=4095,
        block_len=2**21 - 1,
        src_stride=UINT32_MAX,
        dst_stride=UINT32_MAX,
        rsv=UINT32_MAX,
    )
    size = dst.dtype.size_bytes
    if row_bytes % size:
        text = (
            f"block_len ({{here}}) is in bytes, and {row_bytes} is not whole {dst.dtype} elements: multiply "
            f"by {size}."
        )
        core.fault("unsupported", text)
    if pipe is MTE3 and pad_params is not None:
        raise TypeError("data_copy_pad takes DataCopyPadExtParams only into UB. Are dst and src swapped?")
    if pipe is MTE2 and not isinstance(pad_params, DataCopyPadExtParams):
        raise TypeError("data_copy_pad into UB needs a fourth argument, asc.DataCopyPadExtParams(dtype, ...)")
    if not rows or not row_bytes:
        return
    shape = (rows, row_bytes // size)
    if pad_params is None:
        read = src._strided(core, shape, (align_up(row_bytes, BLOCK_BYTES) + src_gap * BLOCK_BYTES, size))
        write = dst._strided(core, shape, (row_bytes + dst_gap, size))
        require_writable(write)
        core.issue(moves.STORE, pipe, None, (write,), (read,))
        return
    if pad_params.dtype != dst.dtype:
        core.fault(
            "unsupported",
            f"DataCopyPadExtParams ({{here}}) is for {pad_params.dtype}, and the tensors are {dst.dtype}.",
        )
    left, right = fields(
        core, pad_params, left_padding=dst.dtype.block_length, right_padding=dst.dtype.block_length
    )
    used_bytes = row_bytes + (left + right) * size
    padded_bytes = align_up(used_bytes, BLOCK_BYTES)
    value = as_element("padding_value", pad_params.padding_value, dst.dtype) if pad_params.is_pad else None
    padding = moves.Padding(left, value, repeats_first=not left and not right)
    op = moves.LOAD_WITH_ARBITRARY_FILLER if value is None and (left or right) else moves.LOAD_PADDED
    strides, filler_bytes = (padded_bytes + dst_gap * BLOCK_BYTES, size), padded_bytes - used_bytes
    write = dst._strided(core, (rows, padded_bytes // size), strides, filler_bytes=filler_bytes)
    core.issue(op, pipe, padding, (write,), (src._strided(core, shape, (row_bytes + src_gap, size)),))


def _route(core: Core, call: str, dst: Tensor, src: Tensor) -> tuple[Operation, Pipe]:
    if not (isinstance(dst, Tensor) and isinstance(src, Tensor)):
        expect_tensor(f"{call}'s dst", dst, f"{call}(dst, src, ...)")
        expect_tensor(f"{call}'s src", src, f"{call}(dst, src, ...)")
    to, from_ = places = (dst._buffer.memory.name, src._buffer.memory.name)
    route = _ROUTES.get(places)
    if route is None or (from_ == "L1" and core.chip.arch == 3510):
        mend = {"L0A": "Use load_data from L1.", "L0B": "Use load_data from L1.", "GM": "Go through UB."}.get(
            to, ""
        )
        mend = "Use fixpipe." if from_ == "L0C" else mend
        core.fault(
            "unsupported",
            f"{call} ({{here}}) has no path from {from_} to {to} on a {core.chip.name}. {mend}".strip(),
        )
    if dst.dtype is not src.dtype:
        text = (
            f"{call} ({{here}}) copies bytes, and {name_of(core, dst._buffer)} is {dst.dtype} while "
            f"{name_of(core, src._buffer)} is {src.dtype}. Give them one dtype; asc.cast converts, within UB."
        )
        core.fault("unsupported", text)
    return route


def _check_rows(core: Core, write: Access, read: Access, row_bytes: int) -> None:
    """Within UB, each row follows the rule for overlaps, and none may land on a row that is yet to be read."""
    sources, targets = (
        [start + at for start, stop in it.ranges() for at in range(0, stop - start, row_bytes)]
        for it in (read, write)
    )
    for row, target in enumerate(targets):
        first = max(row, bisect_right(sources, target - row_bytes))
        for source in sources[first : first + 2]:
            if source < target + row_bytes:
                written, met = (
                    Access(it.name, it.buffer, it.dtype, at, at + row_bytes)
                    for it, at in ((write, target), (read, source))
                )
                check_overlap(core, "data_copy", written, met, in_step=source == sources[row])


def _count(value: object) -> int:
    if value is None:
        raise TypeError("data_copy needs a count: data_copy(dst, src, count)")
    if isinstance(value, DataCopyExtParams):
        raise TypeError(f"data_copy cannot take {describe(value)}: that is for data_copy_pad")
    return integer("data_copy's count", value)


def _truncated(core: Core, dst: Tensor, src: Tensor, size_bytes: int) -> int:
    """The bytes that the chip copies, of a count that is not a positive number of blocks."""
    dtype, count = dst.dtype, size_bytes // dst.dtype.size_bytes
    if size_bytes < 0:
        core.fault(
            "unsupported", f"data_copy ({{here}}) has a count of {count}, and a count cannot be negative."
        )
    kept_bytes = size_bytes - size_bytes % BLOCK_BYTES
    if size_bytes:
        local = dst if dst._buffer.memory.on_chip else src
        text = (
            f"data_copy into {name_of(core, dst._buffer)} ({{here}}) is given {count} {dtype}, or "
            f"{size_bytes} B. The chip silently rounds down to whole 32-byte blocks, so it copies "
            f"{kept_bytes // dtype.size_bytes} of the {count}. Use a multiple of {dtype.block_length}, or "
            "data_copy_pad."
        )
        lost = Region(local._buffer.memory.name, local._start + kept_bytes, local._start + size_bytes)
        core.complain("truncated-copy", text, lost)
    return kept_bytes
