"""What there is to draw of one core: its bars, and the facts behind each. Every view of a run starts here."""

import linecache
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, islice, pairwise
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from vtlib.hardware import Pipe

from .findings import Region
from .trace import BARRIER, WAIT_FLAG, CoreTrace, Instruction

_START = attrgetter("start_ns")
_END = attrgetter("end_ns")
_SAMPLE = 12  # instructions by which a slice of a crowded row is judged


class Bar(NamedTuple):
    """One instruction; or the pieces of one tile on its way into L0, of which `first` is the first."""

    first: Instruction
    start_ns: float
    end_ns: float
    tile: int

    @property
    def name(self) -> str:
        """The array that it copies, the side of the Cube that it feeds, or its operation."""
        instruction = self.first
        if instruction.pipe is Pipe.MTE1 and instruction.writes:
            return instruction.writes[0].memory.name.removeprefix("L0")
        if access := instruction.gm_access:
            # Of a phrase, such as "the system's workspace", a bar has room only for the noun.
            return access.buffer.declaration.name.rpartition(" ")[2]
        return instruction.op.name


class Slice(NamedTuple):
    """A stretch of a pipe that has too many bars to draw."""

    start_ns: float
    end_ns: float
    busy_share: float
    sample: Sequence[Instruction]


class Bars:
    """The cost of a window does not grow with the trace, but for counting tiles as far as it, once."""

    def __init__(self, trace: CoreTrace) -> None:
        self.trace = trace
        self._tiles: dict[Instruction, int] = {}
        self._uncounted = trace.numbered()

    def tile(self, instruction: Instruction) -> int:
        while instruction not in self._tiles and (more := list(islice(self._uncounted, 256))):
            self._tiles.update(more)
        return self._tiles.get(instruction, 0)

    def count(self, pipe: Pipe, from_ns: float, to_ns: float) -> int:
        return len(within(self._l0_tiles if pipe is Pipe.MTE1 else self.trace.by_pipe[pipe], from_ns, to_ns))

    def between(self, pipe: Pipe, from_ns: float, to_ns: float) -> list[Bar]:
        if pipe is Pipe.MTE1:
            return [self._l0_tiles[index] for index in within(self._l0_tiles, from_ns, to_ns)]
        work = self.trace.by_pipe[pipe]
        return [self.of(work[index]) for index in within(work, from_ns, to_ns)]

    def of(self, instruction: Instruction) -> Bar:
        if instruction.pipe is Pipe.MTE1:
            return self._l0_tiles[
                bisect_right(self._l0_tiles, instruction.number, key=lambda bar: bar.first.number) - 1
            ]
        return Bar(instruction, instruction.start_ns, instruction.end_ns, self.tile(instruction))

    def awaited(self, instruction: Instruction) -> list[Instruction]:
        """The work of other pipes that it is the first of its pipe to wait for, but not through another."""
        before = self.trace.before(instruction)
        news = [
            cause
            for cause in self.trace.latest(instruction.clock)
            if cause.pipe is not instruction.pipe
            and not (before and before.clock[cause.pipe] >= cause.number)
        ]
        return [cause for cause in news if all(other.clock[cause.pipe] < cause.number for other in news)]

    def waits(self, instruction: Instruction) -> list[Instruction]:
        """The flags that its pipe met since its last work, and the last barrier."""
        program = self.trace.program
        before = self.trace.before(instruction)
        first = program.index(before) if before else 0
        calls = program[first : program.index(instruction, first)]
        flags = [call for call in calls if call.op is WAIT_FLAG and call.pipe is instruction.pipe]
        barriers = [call for call in calls if call.op is BARRIER and call.params is None]
        return flags + barriers[-1:]

    def idle_ns(self, instruction: Instruction) -> float:
        """For how long its pipe had stood idle."""
        before = self.trace.before(instruction)
        return instruction.start_ns - (before.end_ns if before else self.trace.start_ns)

    def span_ns(self, instruction: Instruction) -> tuple[float, float]:
        """Of any instruction. A flag takes no time, and what never ran stands where its pipe stopped."""
        if hasattr(instruction, "end_ns"):
            return instruction.start_ns, instruction.end_ns
        if hasattr(instruction, "clock") and instruction.core == self.trace.index:
            moment_ns = self.trace.moment_ns(instruction.clock)
        else:
            work = self.trace.by_pipe[instruction.pipe]
            moment_ns = work[-1].end_ns if work else self.trace.start_ns
        return moment_ns, moment_ns

    def facts(self, instruction: Instruction) -> dict[str, Any]:
        return {
            "file": instruction.source.file,
            "line": instruction.source.line,
            "source": linecache.getline(*instruction.source.place).strip(),
            "tile": self.tile(instruction),
            "reads": [str(Region.of(access)) for access in instruction.reads],
            "writes": [str(Region.of(access)) for access in instruction.writes],
            "waited_for": [repr(cause) for cause in self.awaited(instruction)],
        }

    @cached_property
    def _l0_tiles(self) -> list[Bar]:
        counts: Counter[object] = Counter()
        bars = []
        work = self.trace.by_pipe[Pipe.MTE1]
        for (memory, _), group in groupby(
            work, lambda instruction: (instruction.writes and instruction.writes[0].memory, instruction.clock)
        ):
            pieces = list(group)
            bars.append(Bar(pieces[0], pieces[0].start_ns, pieces[-1].end_ns, counts[memory]))
            counts[memory] += 1
        return bars


def within(work: Sequence[Instruction | Bar], from_ns: float, to_ns: float) -> range:
    return range(bisect_right(work, from_ns, key=_END), bisect_left(work, to_ns, key=_START))


def slices(work: Sequence[Instruction], from_ns: float, to_ns: float, count: int) -> Iterator[Slice]:
    for start, end in pairwise(np.linspace(from_ns, to_ns, count + 1).tolist()):
        inside = within(work, start, end)
        if sample := [work[index] for index in inside[:_SAMPLE]]:
            busy_ns = sum(
                min(instruction.end_ns, end) - max(instruction.start_ns, start) for instruction in sample
            )
            yield Slice(start, end, min(1.0, busy_ns / (end - start) * len(inside) / len(sample)), sample)
