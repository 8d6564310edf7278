"""`data_copy`, which copies whole blocks."""

from bisect import bisect_right
from typing import Annotated, Any

from vtlib.emulator import Access, Region, complain, fault, flat, moves, on_this_chip, this_core
from vtlib.hardware import (
    ACCUMULATOR_BYTES,
    BLOCK_BYTES,
    MTE2,
    MTE3,
    ONLY_3510,
    PerChip,
    Pipe,
    V,
    ceil_div,
)
from vtlib.messages import Message

from .atomics import issue_store
from .cube_loads import BIAS_PIECE_BYTES, copy_bias, copy_nd_to_nz
from .params import DataCopyParams
from .vector.lanes import check_count
from .vector.overlaps import check_overlap
from .vocabulary import InCpp, T, U, View, call, form_of, lacks_option

# By source and target.
_ROUTES = {("GM", "UB"): MTE2, ("UB", "GM"): MTE3, ("UB", "UB"): V, ("GM", "L1"): MTE2}
_JOINS_UB_AND_L1 = ONLY_3510
_PIPES = PerChip(_ROUTES | {("L1", "GM"): MTE3}, _ROUTES)


@call()
def data_copy(dst: View[T], src: View[U], count: Annotated[int, InCpp("uint32_t")]) -> None:
    """Copy `count` elements, rounded down to whole blocks; or the rows that a params struct describes."""
    check_count(count)
    if dst.memory.name == "BT":
        return copy_bias(
            dst,
            src,
            DataCopyParams(1, ceil_div(count * ACCUMULATOR_BYTES, on_this_chip(BIAS_PIECE_BYTES))),
        )
    pipe = copy_pipe(dst, src)
    kept = count - count % dst.dtype.block_length
    if kept < count:
        _report_truncated(dst, src, count, kept)
    if kept:
        pattern = flat(dst.dtype.size_bytes, kept)
        _issue(pipe, dst.access(pattern), src.access(pattern))


@form_of(data_copy)
def _copy_rows(dst: View[T], src: View[U], repeat_params: DataCopyParams) -> None:
    if dst.memory.name == "BT":
        if repeat_params.block_len * on_this_chip(BIAS_PIECE_BYTES) % dst.memory.alignment_bytes:
            complain(
                "unsupported",
                "{call} ({here}) fills the bias table 64 B at a time, so {api[block_len]} must be even.",
            )
        return copy_bias(dst, src, repeat_params)
    pipe = copy_pipe(dst, src)
    blocks = repeat_params.block_len
    shape = (repeat_params.block_count, blocks * dst.dtype.block_length)
    write = dst.strided(shape, ((blocks + repeat_params.dst_stride) * BLOCK_BYTES,))
    read = src.strided(shape, ((blocks + repeat_params.src_stride) * BLOCK_BYTES,))
    _issue(pipe, write, read)


form_of(data_copy)(copy_nd_to_nz)


def copy_pipe(dst: View[Any], src: View[Any]) -> Pipe:
    source = src.buffer.memory.name
    target = dst.buffer.memory.name
    pipe = on_this_chip(_PIPES).get((source, target))
    if pipe is None:
        if {source, target} == {"UB", "L1"} and on_this_chip(_JOINS_UB_AND_L1):
            lacks_option(f"{source} -> {target}")
        fault(
            "unsupported",
            "{call} ({here}) has no path from {src} to {dst} on a {chip}. {mend}",
            src=source,
            dst=target,
            mend=_other_path(target, source),
        )
    if dst.dtype is not src.dtype:
        fault(
            "unsupported",
            "{call} ({here}) copies bytes, and {dst.name} is {dst.dtype} while {src.name} is {src.dtype}. "
            "Give them one dtype; {api[asc.cast]} converts, within UB.",
            dst=dst.flat(1, 1),
            src=src.flat(1, 1),
        )
    return pipe


def _other_path(target: str, source: str) -> Message | str:
    if source == "L0C":
        return Message("Use {api[fixpipe]}.")
    if target in ("L0A", "L0B"):
        return Message("Use {api[load_data]} from L1.")
    return Message("Go through UB.") if target == "GM" else ""


def _report_truncated(dst: View[Any], src: View[Any], count: int, kept: int) -> None:
    local = dst if dst.memory.on_chip else src
    size = dst.dtype.size_bytes
    complain(
        "truncated-copy",
        "{call} into {name} ({here}) is given {count} {dtype}, or {size} B. The chip silently rounds down to whole "
        "32-byte blocks, so it copies {kept} of the {count}. Use a multiple of {length}, or {api[data_copy_pad]}.",
        name=dst.name,
        count=count,
        dtype=dst.dtype,
        size=count * size,
        kept=kept,
        length=dst.dtype.block_length,
        region=Region(local.memory.name, local.start + kept * size, local.start + count * size),
    )


def _issue(pipe: Pipe, write: Access, read: Access) -> None:
    if (write.start | read.start) % read.dtype.size_bytes:
        complain(
            "misaligned",
            "{call} ({here}) starts within an element. Was a count of elements added to an address in bytes? "
            "Only {api[data_copy_pad]} may start at any byte of GM.",
        )
    if pipe is MTE3:
        return issue_store(moves.STORE, pipe, None, write, read)
    if pipe is V and write.meets(read):
        _check_rows(write, read)
    this_core().issue(moves.UB_COPY if pipe is V else moves.LOAD, pipe, None, (write,), (read,))


def _check_rows(write: Access, read: Access) -> None:
    """Within UB, each row follows the rule for overlaps, and none may land on a row that is yet to be read."""
    if len(write.shape) == 1:
        return check_overlap(write, read)
    row = flat(write.dtype.size_bytes, write.shape[1])
    sources = range(read.start, read.stop, read.pattern.strides[0])
    for index, target in enumerate(range(write.start, write.stop, write.pattern.strides[0])):
        first = max(index, bisect_right(sources, target - row.size_bytes))
        for source in sources[first : first + 2]:
            check_overlap(write.moved(target, row), read.moved(source, row), in_step=source == sources[index])
