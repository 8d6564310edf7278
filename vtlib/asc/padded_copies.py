"""`data_copy_pad`, which copies rows of any number of bytes."""

from typing import Any

import numpy as np

from vtlib.emulator import fault, moves, on_this_chip, this_core
from vtlib.hardware import BLOCK_BYTES, MTE2, MTE3, ONLY_3510, DType, Pipe, align_up
from vtlib.messages import Message

from .atomics import issue_store
from .copies import copy_pipe
from .enums import TPosition
from .params import DataCopyExtParams, DataCopyPadExtParams, DataCopyPadParams, DataCopyParams
from .vocabulary import Static, T, View, as_element, call, form_of, in_range, lacks_option

_PADS_INTO_L1 = ONLY_3510


@call()
def set_pad_value(padding_value: T, pos: Static[TPosition] = TPosition.GM) -> None:
    """What `data_copy_pad` pads with when its `is_pad` is False, until one with `is_pad` sets its own."""
    this_core().registers.padding = padding_value


@call()
def data_copy_pad(dst: View[T], src: View[T], data_copy_params: DataCopyExtParams) -> None:
    """Copy rows of any number of bytes. Into UB, each row is filled out to whole blocks."""
    if _ragged_pipe(dst, src, data_copy_params) is MTE2:
        raise TypeError(
            Message(
                "{api[data_copy_pad]} into UB needs a fourth argument, {api[asc.DataCopyPadExtParams(dtype, ...)]}"
            )
        )
    row_bytes = data_copy_params.block_len
    shape = (data_copy_params.block_count, row_bytes // dst.dtype.size_bytes)
    src_gap = in_range("DataCopyExtParams", "src_stride", range(2**32), data_copy_params.src_stride)
    write = dst.strided(shape, (row_bytes + data_copy_params.dst_stride,))
    read = src.strided(shape, (align_up(row_bytes, BLOCK_BYTES) + src_gap * BLOCK_BYTES,))
    issue_store(moves.STORE, MTE3, None, write, read)


@form_of(data_copy_pad)
def _load_ragged(
    dst: View[T], src: View[T], data_copy_params: DataCopyExtParams, pad_params: DataCopyPadExtParams
) -> None:
    if pad_params.dtype is not dst.dtype:
        fault(
            "unsupported",
            "DataCopyPadExtParams ({here}) is for {padding}, and the tensors are {dtype}.",
            padding=pad_params.dtype,
            dtype=dst.dtype,
        )
    _load_padded(dst, src, data_copy_params, pad_params, as_element(pad_params.padding_value, dst.dtype))


@form_of(data_copy_pad)
def _store_short(dst: View[T], src: View[T], data_copy_params: DataCopyParams) -> None:
    data_copy_pad.__wrapped__(dst, src, data_copy_params)  # type: ignore[attr-defined]


@form_of(data_copy_pad)
def _load_short(
    dst: View[T], src: View[T], data_copy_params: DataCopyParams, pad_params: DataCopyPadParams
) -> None:
    _load_padded(dst, src, data_copy_params, pad_params, np.uint64(pad_params.padding_value))


def _ragged_pipe(dst: View[Any], src: View[Any], rows: DataCopyExtParams | DataCopyParams) -> Pipe:
    pipe = copy_pipe(dst, src)
    if {dst.memory.name, src.memory.name} != {"UB", "GM"}:
        if dst.memory.name == "L1" and on_this_chip(_PADS_INTO_L1):
            lacks_option("GM -> L1")
        fault("unsupported", "{call} ({here}) copies between GM and UB, and nowhere else.")
    if rows.block_len % dst.dtype.size_bytes:
        fault(
            "unsupported",
            "{api[block_len]} ({here}) is in bytes, and {size} is not whole {dtype} elements: multiply by {element}.",
            size=rows.block_len,
            dtype=dst.dtype,
            element=dst.dtype.size_bytes,
        )
    return pipe


def _load_padded(
    dst: View[Any],
    src: View[Any],
    rows: DataCopyExtParams | DataCopyParams,
    sides: DataCopyPadExtParams | DataCopyPadParams,
    value: np.generic,
) -> None:
    if _ragged_pipe(dst, src, rows) is MTE3:
        raise TypeError(
            Message("{api[data_copy_pad]} takes DataCopyPadExtParams only into UB. Are dst and src swapped?")
        )
    core = this_core()
    size = dst.dtype.size_bytes
    left, right = (
        in_range(type(sides).__name__, side, range(dst.dtype.block_length + 1), getattr(sides, side))
        for side in ("left_padding", "right_padding")
    )
    src_gap = in_range(type(rows).__name__, "src_stride", range(-rows.block_len, 2**40), rows.src_stride)

    used_bytes = rows.block_len + (left + right) * size
    padded_bytes = align_up(used_bytes, BLOCK_BYTES)
    pitch = padded_bytes + rows.dst_stride * BLOCK_BYTES
    write = dst.strided(
        (rows.block_count, padded_bytes // size), (pitch,), filler_bytes=padded_bytes - used_bytes
    )
    read = src.strided((rows.block_count, rows.block_len // size), (rows.block_len + src_gap,))

    if sides.is_pad:
        if size == 8:
            in_range(type(sides).__name__, "padding_value", range(1), value)
        core.registers.padding = value
    padding = moves.Padding(
        left, _padding_as(dst.dtype, core.registers.padding), repeats_first=not (left or right)
    )
    is_arbitrary = padding.value is None and not padding.repeats_first
    core.issue(
        moves.LOAD_WITH_ARBITRARY_FILLER if is_arbitrary else moves.LOAD_PADDED,
        MTE2,
        padding,
        (write,),
        (read,),
    )


def _padding_as(dtype: DType, held: Any) -> np.generic | None:
    """The register holds bits. A number of Python's has none until it meets a dtype."""
    if isinstance(held, np.generic):
        return np.frombuffer(held.tobytes() + bytes(8), dtype.numpy, 1)[0]  # type: ignore[no-any-return]
    return None if held is None else as_element(held, dtype)
