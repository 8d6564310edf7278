"""A core's event ids: one pool of 8 for each event, which queues and hand-written flags share."""

from collections import defaultdict
from itertools import count

from vtlib.emulator.core import Core
from vtlib.emulator.instruction import SET_FLAG, WAIT_FLAG, Flag
from vtlib.hardware import Pipe
from vtlib.hardware.pipes import EVENT_IDS
from vtlib.messages.findings import QueueMisuse


class EventIds:
    def __init__(self) -> None:
        self._holders: defaultdict[tuple[Pipe, Pipe], dict[int, str]] = defaultdict(dict)

    def lowest_free(self, source: Pipe, target: Pipe, first: int = 0) -> int:
        taken = self._holders[source, target]
        return next(id_ for id_ in count(first) if id_ not in taken)

    def take(self, core: Core, source: Pipe, target: Pipe, holder: str, is_pooled: bool = True) -> Flag:
        """What synchronises by other means than flags gets an id past the pool."""
        id_, taken = self.lowest_free(source, target, 0 if is_pooled else 100), self._holders[source, target]
        if is_pooled and id_ >= EVENT_IDS:
            holders = ", ".join(dict.fromkeys(taken.values()))
            said = QueueMisuse.NO_EVENT_ID(event=f"{source}_{target}", ids=EVENT_IDS, holders=holders)
            core.complain(said, cause=(source, target))
        taken[id_] = holder
        return Flag(source, target, id_, holder)

    def release(self, source: Pipe, target: Pipe, id_: int) -> None:
        self._holders[source, target].pop(id_, None)

    def set(self, core: Core, source: Pipe, target: Pipe, holder: str, is_pooled: bool = True) -> Flag:
        flag = self.take(core, source, target, holder, is_pooled)
        core.issue(SET_FLAG, source, flag)
        return flag

    def wait(self, core: Core, flag: Flag) -> None:
        core.issue(WAIT_FLAG, flag.target, flag)
        self.release(*flag.pipes, flag.id)
