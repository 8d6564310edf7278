"""The flags that the compiler adds round `get_value` and `set_value`, as a change to the scalar unit's clock."""

from collections import defaultdict

from vtlib.emulator.memory import Access, Memory
from vtlib.emulator.trace import Clock, CoreTrace, Instruction, join
from vtlib.hardware import Pipe
from vtlib.hardware.pipes import S


def depends_on(access: Access, writing: bool, other: Instruction) -> bool:
    operands = other.writes + other.reads if writing else other.writes
    return any(
        it.memory is access.memory and it.start < access.stop and access.start < it.stop for it in operands
    )


class AutoSync:
    """Keeps each pipe's latest use of each range that the scalar unit has not waited for. It reads on demand."""

    def __init__(self, trace: CoreTrace) -> None:
        self._executed, self._read = trace.executed, 0
        self._latest: defaultdict[Memory, dict[tuple[int, int, bool, Pipe], Instruction]] = defaultdict(dict)

    def wait_for(self, access: Access, writing: bool, clock: Clock) -> Clock:
        """The clock once all that the access depends on has ended."""
        self._read_on()
        latest = self._latest[access.memory]
        for key, other in list(latest.items()):
            if depends_on(access, writing, other):
                clock = join(clock, other.clock)
                clock[other.pipe] = max(clock[other.pipe], other.number)
            if clock[other.pipe] >= other.number:
                del latest[key]
        return clock

    def _read_on(self) -> None:
        for it in self._executed[self._read :]:
            if it.pipe is not S:
                for access in it.writes:
                    self._latest[access.memory][access.start, access.stop, True, it.pipe] = it
                for access in it.reads:
                    if access.memory.on_chip:  # a scalar store to GM waits for nothing
                        self._latest[access.memory][access.start, access.stop, False, it.pipe] = it
        self._read = len(self._executed)
