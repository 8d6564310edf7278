"""The operations that move bytes without computing: copies, and the scalar unit's reads and writes."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from vtlib.messages import N_

from .trace import GARBAGE, Array, Operation, mark


class Padding(NamedTuple):
    """What a ragged load puts round each row. With no `value`, the filler is arbitrary."""

    left: int
    value: np.generic | None
    repeats_first: bool  # the filler is the row's first element


def copy(params: object, dst: Array, src: Array) -> None:
    dst[...] = src


def _load_padded(padding: Padding, dst: Array, src: Array) -> None:
    if padding.repeats_first:
        dst[...] = src[:, :1]
    elif padding.value is None:
        dst.view(np.uint8)[...] = GARBAGE
    else:
        dst[...] = padding.value
    dst[:, padding.left : padding.left + src.shape[1]] = src


def _spread_padded(padding: Padding, dst: Array, src: Array) -> None:
    mark(dst, src[:, :1] != 0 if padding.repeats_first else padding.value is None)
    dst[:, padding.left : padding.left + src.shape[1]] = src


def idle(params: object, *views: Array) -> None:
    """For what takes time on its pipe, and changes no bytes."""


LOAD = Operation("load", copy, copy, N_("load into {dst}"))
LOAD_PADDED = replace(LOAD, apply=_load_padded, spread=_spread_padded)
LOAD_WITH_ARBITRARY_FILLER = replace(LOAD_PADDED, leaves_gaps=True)
STORE = Operation("store", copy, copy, N_("store of {src}"))
UB_COPY = Operation("copy", copy, copy, N_("copy into {dst}"), in_order=True)
GET_VALUE = Operation("get_value", idle, idle, in_order=True)
SET_VALUE = Operation(
    "set_value",
    lambda value, dst: dst.fill(value),
    lambda value, dst: dst.fill(0),
    in_order=True,
    is_fill=True,
)
COMPUTE = Operation("compute", idle, label=N_("plain C++"), in_order=True)  # params: how many statements
CLEAN_CACHE = Operation("data_cache_clean_and_invalid", idle, in_order=True)
DRAIN_CACHE = Operation("data_sync_barrier", idle, in_order=True)
SPOIL = Operation(  # a routine of the vendor's has used these bytes as its scratch
    "scratch",
    lambda params, dst: dst.view(np.uint8).fill(GARBAGE),
    lambda params, dst: mark(dst, True),
    in_order=True,
    leaves_gaps=True,
    is_fill=True,
)


@cache
def atomically(store: Operation, how: str) -> Operation:
    """The store, combining what it brings with what GM holds."""

    def combining(plain: Any, combine: np.ufunc) -> Callable[..., None]:
        def apply(params: object, dst: Array, *sources: Array) -> None:
            brought = np.empty_like(dst)
            plain(params, brought, *sources)
            combine(dst, brought, out=dst)

        return apply

    combine = {"add": np.add, "max": np.maximum, "min": np.minimum}[how]
    return replace(
        store, apply=combining(store.apply, combine), spread=combining(store.spread, np.maximum), atomic=how
    )
