"""Order within a core: flags, barriers, and the scalar unit's cache."""

from typing import Annotated, TypeAlias

from vtlib.emulator import (
    ALL_LANES,
    BARRIER,
    CLEAN_CACHE,
    DRAIN_CACHE,
    SET_FLAG,
    WAIT_FLAG,
    complain,
    this_core,
)
from vtlib.hardware import PerChip, S
from vtlib.hardware.sizes import CACHE_LINE_BYTES

from .enums import CacheLine, DcciDst, HardEvent, MemDsbT, PipeID
from .events import shared_flag
from .parameters import NO_DEFAULT
from .vocabulary import InCpp, Static, T, View, call, form_of

_EventId: TypeAlias = Annotated[int, InCpp(default=NO_DEFAULT)]
_FRESH = {"mask": ALL_LANES, "counts": False, "atomic": ""}
FRESH_STATE = PerChip(_FRESH, _FRESH | {"deq_scale": 1})


@call(leaves=FRESH_STATE)
def init_soc_state() -> None:
    """Reset the mask, its mode and the atomics, which a core has as the kernel before left them."""


@call()
def set_flag(event: Static[HardEvent], event_id: _EventId = 0) -> None:
    """Raise a flag once all that the event's first pipe was given so far has ended."""
    flag = shared_flag(*event._value_, event_id)
    this_core().issue(SET_FLAG, flag.source, flag)


@call()
def wait_flag(event: Static[HardEvent], event_id: _EventId = 0) -> None:
    """Hold the event's second pipe until the flag is up, and lower it."""
    flag = shared_flag(*event._value_, event_id)
    this_core().issue(WAIT_FLAG, flag.target, flag)


@call()
def pipe_barrier(pipe: Static[PipeID]) -> None:
    """Order one pipe against itself; with `PIPE_ALL`, wait for everything issued so far."""
    if pipe.value is None:
        this_core().barrier_all()
    elif pipe.value is S:
        complain(
            "unsupported",
            "{api[pipe_barrier(PIPE_S)]} ({here}) is rejected: scalar code runs in order anyway. Remove it.",
        )
    else:
        this_core().issue(BARRIER, pipe.value, pipe.value)


@call()
def data_cache_clean_and_invalid(entire_type: Static[CacheLine], dst: View[T]) -> None:
    """Start writing back, and forget, the cached line where `dst` starts; or the whole cache."""
    _clean(entire_type, DcciDst.CACHELINE_OUT, dst)


@form_of(data_cache_clean_and_invalid)
def _clean(entire_type: Static[CacheLine], dcci_dst: Static[DcciDst], dst: View[T]) -> None:
    if dcci_dst in (DcciDst.CACHELINE_OUT, DcciDst.CACHELINE_ALL):
        line = (dst.memory, dst.start - dst.start % CACHE_LINE_BYTES)
        this_core().issue(CLEAN_CACHE, S, None if entire_type is CacheLine.ENTIRE_DATA_CACHE else line)


@call()
def data_sync_barrier(arg0: Static[MemDsbT] = MemDsbT.ALL) -> None:
    """Wait until the scalar unit's accesses, and the cleaning of its cache, have ended."""
    if arg0 in (MemDsbT.ALL, MemDsbT.DDR):
        this_core().issue(DRAIN_CACHE, S, None)
