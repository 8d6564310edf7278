"""The operations that move bytes without computing: copies, and the scalar unit's reads and writes."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from vtlib.emulator.instruction import Instruction, Operation, mark
from vtlib.emulator.memory import GARBAGE, Array
from vtlib.hardware import REPEAT_BYTES, Chip, ceil_div
from vtlib.messages.findings import Label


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
    mark(dst, padding.value is None and not padding.repeats_first)
    dst[:, padding.left : padding.left + src.shape[1]] = 0


def _load_ns(it: Instruction, chip: Chip, cores: int) -> float:
    streaming_ns, least_ns = (
        it.reads[0].pattern.traffic_bytes / chip.rates.load_gb_s.value,
        chip.rates.copy_interval_ns.value,
    )
    return streaming_ns if streaming_ns > least_ns else least_ns


def _store_ns(it: Instruction, chip: Chip, cores: int) -> float:
    return max(
        it.writes[0].pattern.traffic_bytes / chip.rates.store_gb_s.value, chip.rates.copy_interval_ns.value
    )


def _ub_copy_ns(it: Instruction, chip: Chip, cores: int) -> float:
    repeats = ceil_div(it.writes[0].size_bytes, REPEAT_BYTES)
    return (chip.rates.vector_start_cycles.value + repeats) * chip.cycle_ns


def _scalar_ns(it: Instruction, chip: Chip, cores: int) -> float:
    return chip.rates.scalar_cycles.value * chip.cycle_ns


LOAD = Operation("load", copy, copy, _load_ns, lambda chip: chip.rates.latency_ns.value, Label.LOAD)
LOAD_PADDED = replace(LOAD, apply=_load_padded, spread=_spread_padded)
LOAD_WITH_ARBITRARY_FILLER = replace(LOAD_PADDED, leaves_gaps=True)
STORE = Operation("store", copy, copy, _store_ns, lambda chip: chip.rates.latency_ns.value / 2, Label.STORE)
UB_COPY = Operation("copy", copy, copy, _ub_copy_ns, label=Label.COPY, in_order=True)
GET_VALUE = Operation(
    "get_value", lambda params, src: None, lambda params, src: None, _scalar_ns, in_order=True
)
SET_VALUE = Operation(
    "set_value",
    lambda value, dst: dst.fill(value),
    lambda value, dst: dst.fill(0),
    _scalar_ns,
    in_order=True,
    is_fill=True,
)
CLEAN_CACHE, DRAIN_CACHE = (
    Operation(name, lambda params: None, None, _scalar_ns, in_order=True)
    for name in ("data_cache_clean_and_invalid", "data_sync_barrier")
)


@cache
def atomically(store: Operation, how: str) -> Operation:
    """The store, combining what it brings with what GM holds."""
    plain, combine = store.apply, {"add": np.add, "max": np.maximum, "min": np.minimum}[how]
    assert plain

    def apply(params: object, dst: Array, *sources: Array) -> None:
        plain(params, brought := np.empty_like(dst), *sources)
        combine(dst, brought, out=dst)

    return replace(store, apply=apply, atomic=how)
