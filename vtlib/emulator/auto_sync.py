"""The flags that the compiler adds round `get_value` and `set_value`, as a change to the scalar unit's clock."""

from collections import Counter, defaultdict

from vtlib.hardware import S
from vtlib.hardware.sizes import CACHE_LINE_BYTES

from .checks.hazards import History, find_hazards
from .trace import Access, Clock, CoreTrace, Instruction, Memory, join


def depends_on(access: Access, writing: bool, other: Instruction) -> bool:
    operands = other.writes + other.reads if writing else other.writes
    return any(map(access.meets, operands))


class AutoSync:
    """Reads the trace on demand, so that a kernel with no scalar access pays nothing."""

    def __init__(self, trace: CoreTrace) -> None:
        self._executed = trace.executed
        self._read: Counter[Memory] = Counter()
        self._histories: defaultdict[Memory, History] = defaultdict(History)

    def wait_for(self, access: Access, writing: bool, clock: Clock) -> Clock:
        """The clock once all that the access depends on has ended."""
        memory = access.memory
        news = (other for other in self._executed[self._read[memory] :] if other.pipe is not S)
        find_hazards(news, {memory}, self._histories)
        self._read[memory] = len(self._executed)
        start = access.start
        stop = access.stop
        if not memory.on_chip:  # the whole line comes into the cache
            start -= start % CACHE_LINE_BYTES
            stop = start + CACHE_LINE_BYTES
        for other in self._histories[memory].last_users(start, stop, with_readers=writing):
            if clock[other.pipe] < other.number:
                clock = join(clock, other.clock)
                clock[other.pipe] = other.number
        return clock
