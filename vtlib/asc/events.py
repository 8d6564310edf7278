"""A core's event ids: one pool of 8 for each event, which queues and hand-written flags share."""

from functools import lru_cache

from vtlib.emulator import SET_FLAG, WAIT_FLAG, Flag, complain, this_core
from vtlib.hardware import EVENT_IDS, Pipe

_PAST_THE_POOL = 100  # for what synchronises by other means than flags
shared_flag = lru_cache(maxsize=1024)(Flag)  # a long trace has many calls on few flags


def lowest_free(source: Pipe, target: Pipe, event_id: int = 0) -> int:
    taken = this_core().registers.event_ids[source, target]
    while event_id in taken:
        event_id += 1
    return event_id


def take(source: Pipe, target: Pipe, holder: str, is_pooled: bool = True) -> Flag:
    event_id = lowest_free(source, target, 0 if is_pooled else _PAST_THE_POOL)
    flag = shared_flag(source, target, event_id, holder)
    holders = this_core().registers.event_ids[source, target]
    if is_pooled and flag.id >= EVENT_IDS:
        complain(
            "queue-misuse",
            "{here} needs a {event} event id, and all {ids} are taken, by {holders}. Queues and hand-written flags "
            "share them, and the chip hangs without one. Use fewer buffers, or release an id.",
            cause=flag.pipes,
            event=flag.event,
            ids=EVENT_IDS,
            holders=", ".join(dict.fromkeys(holders.values())),
        )
    holders[flag.id] = holder
    return flag


def set_free(source: Pipe, target: Pipe, holder: str, is_pooled: bool = True) -> Flag:
    """Set the lowest free flag of an event."""
    flag = take(source, target, holder, is_pooled)
    this_core().issue(SET_FLAG, source, flag)
    return flag


def order(first: Pipe, then: Pipe, holder: str) -> None:
    """Have one pipe wait for another's work so far, by other means than the learner's event ids."""
    wait(set_free(first, then, holder, is_pooled=False))


def wait(flag: Flag) -> None:
    """Wait for such a flag, and give its id back."""
    core = this_core()
    core.issue(WAIT_FLAG, flag.target, flag)
    core.registers.event_ids[flag.source, flag.target].pop(flag.id, None)
