"""Flags, barriers, and what a core knows of itself."""

from typing import Any

from vtlib.asc.calls import enter, expect, integer
from vtlib.asc.enums import HardEvent, PipeID
from vtlib.emulator.trace import BARRIER, SET_FLAG, WAIT_FLAG, Flag
from vtlib.hardware import ceil_div
from vtlib.hardware.pipes import EVENT_IDS, S

# The type is in the key so that 0.0 is not taken for 0.
_FLAGS = {(event, id_, int): Flag(*event.value, id_) for event in HardEvent for id_ in range(EVENT_IDS)}  # type: ignore[call-arg]


def set_flag(event: Any, event_id: int = 0) -> None:
    """Raise a flag once all that the event's first pipe was given so far has ended."""
    flag = _FLAGS.get((event, event_id, type(event_id))) or _unusual_flag(event, event_id)
    enter("asc.set_flag").issue(SET_FLAG, flag.source, flag)


def wait_flag(event: Any, event_id: int = 0) -> None:
    """Hold the event's second pipe until the flag is up, and lower it."""
    flag = _FLAGS.get((event, event_id, type(event_id))) or _unusual_flag(event, event_id)
    enter("asc.wait_flag").issue(WAIT_FLAG, flag.target, flag)


def _unusual_flag(event: Any, event_id: int) -> Flag:
    source, target = expect("event", event, HardEvent, "set_flag(event, event_id)").value
    return Flag(source, target, integer("event_id", event_id))


def pipe_barrier(pipe: PipeID) -> None:
    """Order one pipe against itself; with `PIPE_ALL`, wait for everything issued so far."""
    core = enter("asc.pipe_barrier")
    target = expect("pipe", pipe, PipeID).value
    if target is None:
        core.barrier_all()
    elif target is S:
        core.complain(
            "unsupported",
            "pipe_barrier(PIPE_S) ({here}) is rejected: scalar code runs in order anyway. Remove it.",
        )
    else:
        core.issue(BARRIER, target, target)


def get_block_idx() -> int:
    """This core's number, from 0."""
    return enter("asc.get_block_idx").trace.index


def get_block_num() -> int:
    """How many cores were launched."""
    return enter("asc.get_block_num").launched_cores


def init_soc_state() -> None:
    """Resets masks and modes on the chip. The emulator starts every core clean, so it has nothing to reset."""
    enter("asc.init_soc_state")


def ceildiv(x: int, y: int) -> int:
    return ceil_div(integer("ceildiv's x", x), integer("ceildiv's y", y))
