"""The calls that fill a tensor: from a smaller one, with a progression, or in GM with one number."""

# ruff: noqa: E501  (a row is a line)

from dataclasses import replace
from typing import Annotated, Any, TypeAlias

import numpy as np

from vtlib.emulator import STORE, Operation, fault, this_core
from vtlib.hardware import BLOCK_BYTES, MTE3, S, V

from .. import events
from ..atomics import issue_store
from ..vector.table import BYTES, COMMON, MOVABLE
from ..vocabulary import U32, U64, Gm, InCpp, Static, T, Ub, Whole, as_element
from .routines import Routine, Scratch, Switch, issue, ub_that_is_left

_Shape: TypeAlias = Annotated[Any, InCpp("const uint32_t*", sent="vt::listed({name}, dim)")]


def broadcast(
    dst: Ub[T],
    src: Ub[T],
    dst_shape: _Shape,
    src_shape: _Shape,
    dim: Static[Annotated[int, Whole("int32_t", 2, 1)]] = 2,
    axis: Static[Annotated[int, Whole("int32_t", 1, 0)]] = 1,
    temp_buffer: Annotated[Scratch, InCpp(follows="src_shape")] | None = None,
    is_reuse_source: Switch = False,
) -> None:
    """Both are packed. Along `axis` the source has 1."""
    dst_shape, src_shape = ((1, *shape)[-2:] for shape in (dst_shape, src_shape))
    axis = min(axis, dim - 1)
    grown = [*src_shape]
    grown[axis - dim] = dst_shape[axis - dim]
    is_ragged = dim == 2 and not axis and src_shape[1] % src.dtype.block_length and src_shape != dst_shape
    if (
        min(*dst_shape, *src_shape) < 0
        or tuple(grown) != dst_shape
        or src_shape[axis - dim] not in (1, dst_shape[axis - dim])
        or is_ragged
    ):
        fault(
            "unsupported",
            "{call} ({here}) cannot stretch {src} to {dst} along axis {axis}. The source has 1 there, the other side "
            "stays as it is, and a row that is repeated is whole blocks.",
            src=src_shape,
            dst=dst_shape,
            axis=axis,
        )
    if all(dst_shape):
        size = dst.dtype.size_bytes
        issue(
            [dst.strided(dst_shape, (dst_shape[1] * size,))],
            [src.strided(src_shape, (src_shape[1] * size,))],
            temp_buffer,
        )


def progression(dst: Ub[T], first_value: T, diff_value: T, count: U32) -> None:
    if count:
        first, step = (as_element(number, dst.dtype).item() for number in (first_value, diff_value))
        issue([dst.flat(count)], [], None, first, step, count)


def fill_gm(dst: Gm[T], size: U64, value: T = 0) -> None:  # type: ignore[assignment]
    """It fills the UB that is left, and stores that again and again. The scalar unit waits for the last store."""
    core = this_core()
    if not size or core.trace.is_cube:
        return
    blank = ub_that_is_left(dst.dtype)
    piece = min(size, max(blank.buffer.stop - blank.start, BLOCK_BYTES) // dst.dtype.size_bytes)
    issue([blank.flat(piece)], [], None, as_element(value, dst.dtype))
    events.order(V, MTE3, core.call)
    store = replace(STORE, name=core.call, label=Operation("").label)
    for first in range(0, size, piece):
        count = min(piece, size - first)
        issue_store(store, MTE3, None, dst.skip(first * dst.dtype.size_bytes).flat(count), blank.flat(count))
    events.order(MTE3, S, core.call)


# fmt: off
Routine("broadcast", [broadcast], np.asarray, "copy", (0.01, 0.01), lambda *_: 0, MOVABLE + BYTES, is_shipped_in_place=True, cpp="Broadcast BroadCast")
Routine("arith_progression", [progression], lambda first, step, count: first + step * np.arange(count), "adds", dtypes=COMMON, cpp="ArithProgression Arange")
Routine("init_global_memory", [fill_gm], np.asarray, "duplicate", dtypes=MOVABLE, cpp="InitGlobalMemory InitOutput Fill")
# fmt: on
