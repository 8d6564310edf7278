"""A core's buffers through time: what each holds, and which pipe has it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from vtlib.emulator.bars import Bars
from vtlib.emulator.memory import Declaration
from vtlib.emulator.trace import CoreTrace, Instruction
from vtlib.hardware import Pipe
from vtlib.messages import tr

MOST_DECLARATIONS = 256  # a kernel may declare its tensors again in each round of its loop
_MOST_PARTS = 8  # a tensor that is written at more places than this is not slots, but one thing in pieces
_MOST_SLOTS = 64


class Use(NamedTuple):
    by: Instruction
    writes: bool


class State(NamedTuple):
    holds: str
    doing: str
    pipes: list[Pipe]  # that have it
    tile: int | None


@dataclass(frozen=True, eq=False)
class Slot:
    """A tensor, or one of the parts of it that are used in turn. Its uses are in the order of time."""

    memory: str
    start: int
    stop: int
    name: str
    uses: list[Use]

    def state(self, bars: Bars, at_ns: float) -> State:
        begun = bisect_right(self.uses, at_ns, key=lambda use: use.by.start_ns)
        writes = (self.uses[index].by for index in reversed(range(begun)) if self.uses[index].writes)
        writer = next(writes, None)
        now = {use.by.pipe: use for use in self.uses[max(0, begun - 8) : begun] if at_ns < use.by.end_ns}
        following = self.uses[begun] if begun < len(self.uses) else None
        if now:
            doing = ", ".join(
                tr("{pipe} writes", pipe=pipe) if use.writes else tr("{pipe} reads", pipe=pipe)
                for pipe, use in now.items()
            )
        elif writer and following and not following.writes:
            doing = tr("waits for {pipe}", pipe=following.by.pipe)
        else:
            doing = tr("free")
        if writer is None:
            return State(tr("no data yet"), doing, list(now), None)
        bar = bars.of(writer)
        return State(tr("{name}, tile {tile}", name=bar.name, tile=bar.tile), doing, list(now), bar.tile)


def slots_of(trace: CoreTrace) -> list[Slot]:
    """By memory and address."""
    homes: dict[tuple[str, int, int, str], dict[tuple[int, int], list[Use]]] = {
        _key(it): defaultdict(list) for it in trace.declarations[:MOST_DECLARATIONS]
    }
    for it in (it for work in trace.by_pipe for it in work):
        for writes, accesses in enumerate((it.reads, it.writes)):
            for access in accesses:
                if access.memory.on_chip and (key := _key(access.buffer.declaration)) in homes:
                    homes[key][access.start, access.stop].append(Use(it, bool(writes)))
    slots = []
    for (memory, start, stop, name), touched in sorted(homes.items())[:_MOST_SLOTS]:
        written = {first for (first, _), uses in touched.items() if any(use.writes for use in uses)}
        read = [span for span, uses in touched.items() if not all(use.writes for use in uses)]
        cuts = sorted(it for it in written if start < it < stop) if len(written) <= _MOST_PARTS else []
        cuts = [it for it in cuts if not any(a < it < b for a, b in read)]  # what is read whole is one thing
        for low, high in pairwise([start, *cuts, stop]):
            uses = [use for (a, b), them in touched.items() if a < high and low < b for use in them]
            uses.sort(key=lambda use: (use.by.start_ns, use.writes))
            own = (use.by.writes[-1].name for use in uses if use.writes and high - low < stop - start)
            slots.append(Slot(memory, low, high, next(own, name) or tr("unused"), uses))
    return slots


def levels(spans: Sequence[tuple[int, int]]) -> list[int]:
    """Tensors that share bytes are drawn one above the other."""
    ends: list[int] = []
    found = []
    for start, stop in spans:
        level = next((level for level, end in enumerate(ends) if end <= start), len(ends))
        ends[level : level + 1] = [stop]
        found.append(level)
    return found


def _key(home: Declaration) -> tuple[str, int, int, str]:
    return home.memory.name, home.start, home.stop, home.name or home.owner
