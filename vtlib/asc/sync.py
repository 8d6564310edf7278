"""Order within a core: flags, barriers, and the scalar unit's cache."""

from functools import lru_cache
from typing import Any

from vtlib.asc.calls import enter, expect, integer
from vtlib.asc.enums import CacheLine, DcciDst, HardEvent, MemDsbT, PipeID
from vtlib.asc.tensors import GlobalTensor, Tensor
from vtlib.emulator.instruction import BARRIER, SET_FLAG, WAIT_FLAG, Flag
from vtlib.emulator.moves import CLEAN_CACHE, DRAIN_CACHE
from vtlib.hardware.pipes import S
from vtlib.hardware.sizes import CACHE_LINE_BYTES
from vtlib.messages.findings import Unsupported


def set_flag(event: Any, event_id: int = 0) -> None:
    """Raise a flag once all that the event's first pipe was given so far has ended."""
    flag = _flag(event, event_id)
    enter("asc.set_flag").issue(SET_FLAG, flag.source, flag)


def wait_flag(event: Any, event_id: int = 0) -> None:
    """Hold the event's second pipe until the flag is up, and lower it."""
    flag = _flag(event, event_id)
    enter("asc.wait_flag").issue(WAIT_FLAG, flag.target, flag)


@lru_cache(maxsize=1024, typed=True)
def _flag(event: Any, event_id: int) -> Flag:
    source, target = expect("event", event, HardEvent, "set_flag(event, event_id)")._value_
    return Flag(source, target, integer("event_id", event_id))


def pipe_barrier(pipe: PipeID) -> None:
    """Order one pipe against itself; with `PIPE_ALL`, wait for everything issued so far."""
    core = enter("asc.pipe_barrier")
    target = expect("pipe", pipe, PipeID).value
    if target is None:
        core.barrier_all()
    elif target is S:
        core.complain(Unsupported.BARRIER_ON_S())
    else:
        core.issue(BARRIER, target, target)


def data_cache_clean_and_invalid(
    entire_type: CacheLine, dcci_dst: DcciDst | Tensor = DcciDst.CACHELINE_OUT, dst: Tensor | None = None
) -> None:
    """Start writing back, and forget, the cached line where `dst` starts; or the whole cache."""
    core = enter("asc.data_cache_clean_and_invalid")
    if isinstance(dcci_dst, Tensor):
        dst = dcci_dst
        dcci_dst = DcciDst.CACHELINE_OUT
    signature = "data_cache_clean_and_invalid(entire_type, dcci_dst, dst)"
    is_entire = expect("entire_type", entire_type, CacheLine, signature) is CacheLine.ENTIRE_DATA_CACHE
    if expect("dcci_dst", dcci_dst, DcciDst, signature) in (DcciDst.CACHELINE_OUT, DcciDst.CACHELINE_ALL):
        tensor = expect("dst", dst, GlobalTensor, signature)
        line = (tensor._buffer.memory, tensor._start - tensor._start % CACHE_LINE_BYTES)
        core.issue(CLEAN_CACHE, S, None if is_entire else line)


def data_sync_barrier(arg0: MemDsbT = MemDsbT.ALL) -> None:
    """Wait until the scalar unit's accesses, and the cleaning of its cache, have ended."""
    core = enter("asc.data_sync_barrier")
    if expect("arg0", arg0, MemDsbT) in (MemDsbT.ALL, MemDsbT.DDR):
        core.issue(DRAIN_CACHE, S, None)
