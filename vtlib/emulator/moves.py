"""The operations that move bytes without computing: copies, and the scalar unit's reads and writes."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from vtlib.emulator.trace import GARBAGE, Array, Instruction, Operation, mark
from vtlib.hardware import REPEAT_BYTES, Chip, ceil_div
from vtlib.messages import N_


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


def _load_ns(load: Instruction, chip: Chip, cores: int) -> float:
    return max(
        load.reads[0].pattern.traffic_bytes / chip.rates.load_gb_s.value, chip.rates.copy_interval_ns.value
    )


def _store_ns(store: Instruction, chip: Chip, cores: int) -> float:
    return max(
        store.writes[0].pattern.traffic_bytes / chip.rates.store_gb_s.value, chip.rates.copy_interval_ns.value
    )


def _ub_copy_ns(instruction: Instruction, chip: Chip, cores: int) -> float:
    repeats = ceil_div(instruction.writes[0].size_bytes, REPEAT_BYTES)
    return (chip.rates.vector_start_cycles.value + repeats) * chip.cycle_ns


def _scalar_ns(instruction: Instruction, chip: Chip, cores: int) -> float:
    return chip.rates.scalar_cycles.value * chip.cycle_ns


LOAD = Operation(
    "load", copy, copy, _load_ns, lambda chip: chip.rates.latency_ns.value, N_("load into {dst}")
)
LOAD_PADDED = replace(LOAD, apply=_load_padded, spread=_spread_padded)
LOAD_WITH_ARBITRARY_FILLER = replace(LOAD_PADDED, leaves_gaps=True)
STORE = Operation(
    "store", copy, copy, _store_ns, lambda chip: chip.rates.latency_ns.value / 2, N_("store of {src}")
)
UB_COPY = Operation("copy", copy, copy, _ub_copy_ns, label=N_("copy into {dst}"), in_order=True)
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
COMPUTE = Operation(  # params: how many statements of plain C++
    "compute",
    lambda statements: None,
    None,
    lambda work, chip, cores: work.params * chip.rates.statement_cycles.value * chip.cycle_ns,
    label=N_("plain C++"),
    in_order=True,
)
SPOIL = Operation(  # a routine of the vendor's has used these bytes as its scratch
    "scratch",
    lambda params, dst: dst.view(np.uint8).fill(GARBAGE),
    lambda params, dst: mark(dst, True),
    in_order=True,
    leaves_gaps=True,
    is_fill=True,
)
CLEAN_CACHE, DRAIN_CACHE = (
    Operation(name, lambda params: None, None, _scalar_ns, in_order=True)
    for name in ("data_cache_clean_and_invalid", "data_sync_barrier")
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
