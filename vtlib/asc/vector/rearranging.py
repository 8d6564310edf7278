"""The forms of the calls that move lanes about. Their operands' patterns do all the work."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, TypeAlias

import numpy as np

from vtlib.emulator import (
    SPOIL,
    Access,
    Array,
    Lanes,
    Steps,
    Work,
    fault,
    lay_out,
    listed,
    on_this_chip,
    strided,
    this_core,
)
from vtlib.hardware import BLOCK_BYTES, REPEAT_BYTES, DType, PerChip, V, ceil_div
from vtlib.messages import Message

from ..enums import GatherMaskMode, TransposeType
from ..params import GatherMaskParams, TransposeParamsExt
from ..vocabulary import (
    U12,
    U32,
    AnyView,
    Group,
    InCpp,
    Mask,
    Static,
    T,
    U,
    Ub,
    Whole,
    call,
    in_range,
    require_dtype,
)
from .lanes import Count, looped, masked
from .overlaps import check_overlap, require_apart
from .rows import Row, operand

Kept: TypeAlias = Annotated[int, InCpp("uint64_t&")]  # there it is the last parameter
_PATTERNS = ("10", "01", "1000", "0100", "0010", "0001", "1")  # gather_mask's 1 to 7, from lane 0
_GATHER_WRAPS_AT = PerChip(256, 65536)  # repeats, of the count form
_GATHER_REACH = PerChip(2**32, 65536)  # in elements
_SQUARE_DTYPES = (DType.FLOAT16, DType.INT16, DType.UINT16)
_TYPED_SQUARE_DTYPES = PerChip(_SQUARE_DTYPES[2:], _SQUARE_DTYPES[:])
_OFFSET_UNITS = Message("Check the offsets: they are in bytes.")


def gather(row: Row, dst: Ub[T], src: Ub[T], src_offset: Ub[np.uint32], src_base: U32, count: Count) -> None:
    lanes = looped(count, dst.dtype.size_bytes)
    too_many = on_this_chip(_GATHER_WRAPS_AT) * lanes.width
    if count >= too_many:
        fault(
            "unsupported",
            "{call} ({here}) is given {count} elements. Its count of repeats wraps round to 0 at {most}, so the chip "
            "silently leaves most of them out. Gather fewer at a time.",
            count=count,
            most=too_many,
        )
    _gather(row, dst, src, src_offset, src_base, lanes, None)


def gather_repeats(
    row: Row,
    dst: Ub[T],
    src: Ub[T],
    src_offset: Ub[np.uint32],
    src_base: U32,
    mask: Mask,
    repeat_times: int,
    dst_rep_stride: U12,
) -> None:
    lanes = masked(mask, repeat_times, dst.dtype.size_bytes)
    _gather(row, dst, src, src_offset, src_base, lanes, Steps(1, dst_rep_stride))


def _gather(
    row: Row, dst: AnyView, src: AnyView, offsets: AnyView, base: int, lanes: Lanes, steps: Steps | None
) -> None:
    size = dst.dtype.size_bytes
    steering = operand(offsets, lanes)
    values = this_core().peek(steering)
    places = base + (np.zeros(steering.shape, int) if values is None else values.astype(int))
    if (odd := places[places % size != 0]).size:
        fault(
            "unsupported",
            "{call} ({here}) is given the offset {offset}. Offsets and the base are in bytes, "
            "so for {dtype} they are multiples of {size}.",
            offset=odd[0],
            dtype=dst.dtype,
            size=size,
        )
    # Wider elements are not limited, but that many of them are more than UB holds.
    in_range(row.name, "src_offset", range(on_this_chip(_GATHER_REACH) * size), places.max() - base)
    write = operand(dst, lanes, steps)
    read = src.access(listed(size, places), hint=_OFFSET_UNITS)
    require_apart(write, read)
    row.issue(Work(lanes), (write,), (read, steering))


@dataclass(slots=True)
class Sieve(Group):
    reduce_mode: bool  # the mask counts the lanes of a repeat, which is otherwise whole
    mask: U32
    params: GatherMaskParams
    gather_mask_mode: Static[GatherMaskMode] = GatherMaskMode.VERSION_V2

    def width(self, dtype: DType) -> int:
        return self.mask if self.reduce_mode else REPEAT_BYTES // dtype.size_bytes


def gather_by_pattern(
    row: Row,
    dst: Ub[T],
    src0: Ub[T],
    src1_pattern: Annotated[int, Whole("uint8_t", len(_PATTERNS), 1)],
    sieve: Sieve,
) -> Kept:
    keeps = np.resize([bit == "1" for bit in _PATTERNS[src1_pattern - 1]], sieve.width(dst.dtype))
    return _sift(row, dst, src0, sieve, keeps)


def gather_by_bits(row: Row, dst: Ub[T], src0: Ub[T], src1_pattern: Ub[U], sieve: Sieve) -> Kept:
    require_dtype("src1_pattern", src1_pattern, DType(dst.dtype.bits.name))
    width = sieve.width(dst.dtype)
    shape = (sieve.params.repeat_times, ceil_div(width, 8))
    if not all(shape):
        return _sift(row, dst, src0, sieve, np.zeros(width, bool))
    steering = src1_pattern.as_bytes().strided(shape, (sieve.params.src1_repeat_stride * BLOCK_BYTES,))
    values = this_core().peek(steering)
    keeps = np.ones(width, bool) if values is None else np.unpackbits(values, 1, width, "little") == 1
    return _sift(row, dst, src0, sieve, keeps, steering)


def _sift(row: Row, dst: AnyView, src: AnyView, sieve: Sieve, keeps: Array, *steering: Access) -> int:
    registers = this_core().registers
    size = dst.dtype.size_bytes
    width = sieve.width(dst.dtype)
    repeats = sieve.params.repeat_times
    keeps = np.broadcast_to(keeps, (repeats, width))
    registers.kept = int(keeps.sum())
    if registers.kept:
        steps = Steps(sieve.params.src0_block_stride, sieve.params.src0_repeat_stride)
        offsets = lay_out(Lanes(width, repeats, (1 << width) - 1), size, steps).offsets[keeps]
        work = Work(Lanes.first(keeps.size, REPEAT_BYTES // size))
        row.issue(work, (dst.flat(registers.kept),), (src.access(listed(size, offsets)), *steering))
    return registers.kept


@call()
def get_gather_mask_remain_count() -> int:
    """How many elements the last `gather_mask` kept."""
    return this_core().registers.kept


def transpose(row: Row, dst: Ub[T], src: Ub[T]) -> None:
    require_dtype("src", src, *_SQUARE_DTYPES)
    _transpose(row, dst, src, (1, 16, 16), check_overlap)


def transpose_by_type(
    row: Row, dst: Ub[T], src: Ub[T], shared_tmp_buffer: Ub[np.uint8], params: TransposeParamsExt
) -> None:
    if params.transpose_type is TransposeType.TRANSPOSE_ND2ND_B16:
        if (params.h_size, params.w_size) != (16, 16):
            fault(
                "unsupported",
                "{call} ({here}) with TRANSPOSE_ND2ND_B16 does nothing unless {api[h_size]} and {api[w_size]} are "
                "both 16. Set them, or name another type.",
            )
        require_dtype("src", src, *on_this_chip(_TYPED_SQUARE_DTYPES))
        return transpose(row, dst, src)
    pixels = params.h_size * params.w_size
    if pixels > 4095 or pixels % dst.dtype.block_length:
        fault(
            "unsupported",
            "{call} ({here}) has images of {pixels} elements. They must be whole 32-byte blocks, and at most 4095.",
            pixels=pixels,
        )
    if params.transpose_type is TransposeType.TRANSPOSE_NCHW2NHWC:
        shape = (params.n_size, pixels, params.c_size)
        fractals = params.c_size + 2
    else:
        shape = (params.n_size, params.c_size, pixels)
        fractals = 2 * params.c_size + 1
    if all(shape):
        scratch = shared_tmp_buffer.flat(fractals * max(16, dst.dtype.block_length) * BLOCK_BYTES)
        this_core().issue(SPOIL, V, None, (scratch,))
        _transpose(row, dst, src, shape, require_apart)


def _transpose(
    row: Row,
    dst: AnyView,
    src: AnyView,
    shape: tuple[int, int, int],
    check: Callable[[Access, Access], None],
) -> None:
    """`shape` is that of the result: matrices, rows and columns."""
    size = dst.dtype.size_bytes
    matrices, rows, columns = shape
    write = dst.strided(shape, (rows * columns * size, columns * size))
    read = src.access(strided(size, shape, (rows * columns * size, size, rows * size)))
    check(write, read)
    row.issue(Work(Lanes.first(matrices * rows * columns, REPEAT_BYTES // size)), (write,), (read,))
