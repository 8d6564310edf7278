"""The scalar unit reaches GM through a cache of its own, which copies and other cores know nothing of.

A line stays there from its first use until it is cleaned. A store reaches GM, with all the rest of its
line, at some time before the barrier that follows the cleaning, or else when the kernel ends.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import permutations

from vtlib.hardware import S
from vtlib.hardware.sizes import CACHE_LINE_BYTES
from vtlib.messages import N_, Message

from ..findings import Evidence, Region, Report, mention
from ..moves import CLEAN_CACHE, DRAIN_CACHE
from ..trace import BARRIER, Access, CoreTrace, Instruction, Memory

_NOT_IN_GM = N_(
    "{rival} can read {region} while {scalar} has put them only in the scalar unit's cache. {mend}"
)
_STALE = N_(
    "{scalar} can take {region} from the scalar unit's cache, where they lay before {rival} wrote them. {mend}"
)
_UNDOES = N_(
    "{scalar} and {rival} both write within {region}. The scalar unit's cache writes back that whole {line} B line, "
    "and one undoes the other. {mend}"
)


@dataclass(eq=False)
class _Stay:
    """One line in one core's cache."""

    core: int
    memory: Memory
    line: int
    uses: list[Instruction] = field(default_factory=list)
    first_store: Instruction | None = None
    is_cleaned: bool = False
    drained: Instruction | None = None  # from here on, its stores are in GM


def check_cache(traces: Sequence[CoreTrace], written: Container[Memory], report: Report) -> None:
    stays: defaultdict[Memory, defaultdict[int, list[_Stay]]] = defaultdict(lambda: defaultdict(list))
    for stay in (stay for trace in traces if trace.by_pipe[S] for stay in _stays(trace, written)):
        stays[stay.memory][stay.line].append(stay)
    judge = _Judge(traces, report)
    for memory, by_line in stays.items():
        judge.check_copies(memory, by_line)
        for sharing in by_line.values():
            judge.check_cores(sharing)


def _element(scalar: Instruction) -> Access:
    return (scalar.reads + scalar.writes)[0]


def _stays(trace: CoreTrace, written: Container[Memory]) -> Iterator[_Stay]:
    held: dict[tuple[Memory, int], _Stay] = {}
    leaving: list[_Stay] = []
    for scalar in (instruction for instruction in trace.program if instruction.pipe is S):
        if scalar.op is CLEAN_CACHE:  # params: a memory and a line, or None for all
            cleaned = [scalar.params] if scalar.params else list(held)
            for key in cleaned:
                if stay := held.pop(key, None):
                    stay.is_cleaned = True
                    leaving.append(stay)
        elif scalar.op in (DRAIN_CACHE, BARRIER):  # a barrier on all pipes waits for the cleaning too
            while leaving:
                leaving.pop().drained = scalar if scalar.op is DRAIN_CACHE else _just_before(scalar)
        elif (gm := scalar.gm_access) and gm.memory in written:
            key = (gm.memory, gm.start - gm.start % CACHE_LINE_BYTES)
            if key not in held:
                held[key] = _Stay(trace.index, *key)
                yield held[key]
            held[key].uses.append(scalar)
            if scalar.writes and not held[key].first_store:
                held[key].first_store = scalar


def _just_before(barrier: Instruction) -> Instruction:
    """A barrier has no number to order by. This stands for the last scalar work that it waits for."""
    last = Instruction(DRAIN_CACHE, S, barrier.core, barrier.source, None)
    last.number = barrier.clock[S]
    last.clock = barrier.clock
    return last


@dataclass
class _Judge:
    traces: Sequence[CoreTrace]
    report: Report

    def check_copies(self, memory: Memory, by_line: Mapping[int, list[_Stay]]) -> None:
        lines = sorted(by_line)
        for copy in (copy for trace in self.traces for copy in trace.copies):
            gm = copy.gm_access
            if not gm or gm.memory is not memory:
                continue
            for start, stop in gm.ranges():
                first = bisect_right(lines, start - CACHE_LINE_BYTES)
                for line in lines[first : bisect_left(lines, stop)]:
                    for stay in by_line[line]:
                        self._meet(stay, copy, start, stop, ended=copy)

    def check_cores(self, sharing: list[_Stay]) -> None:
        """Of the stays of one line."""
        for stay, other in permutations(sharing, 2):
            if stay.core != other.core and (stay.first_store or other.first_store):
                for use in other.uses:
                    element = _element(use)
                    ended = other.drained if use.writes else use
                    self._meet(stay, use, element.start, element.stop, ended)

    def _meet(
        self, stay: _Stay, other: Instruction, start: int, stop: int, ended: Instruction | None
    ) -> None:
        """`other` touches bytes of the line by another path, and has done so once `ended` has."""
        same_bytes = [use for use in stay.uses if _element(use).covers(stay.memory, start, stop)]
        writes = bool(other.writes) and not other.writes[-1].memory.on_chip
        unordered = (use for use in same_bytes if not (self._before(use, other) or self._before(other, use)))
        if other.core != stay.core and any(writes or use.writes for use in unordered):
            return  # a plain overlap of two cores, which is said as such
        if self._before(stay.drained, other) or (writes and self._before(ended, stay.uses[0])):
            return
        if writes and stay.first_store:
            return self._say(_UNDOES, stay, stay.first_store, other)
        for use in same_bytes:
            if writes and self._before(other, use) and (other.pipe is not S or self._before(ended, use)):
                self._say(_STALE, stay, use, other)
            elif not writes and use.writes and not self._before(other, use):
                self._say(_NOT_IN_GM, stay, use, other)

    def _before(self, earlier: Instruction | None, later: Instruction) -> bool:
        return earlier is not None and self.traces[later.core].orders(earlier, later)

    def _say(self, clash: str, stay: _Stay, use: Instruction, other: Instruction) -> None:
        kind = "race" if use.core == other.core else "core-overlap"
        key = frozenset((use.source.place, other.source.place))
        self.report.add(kind, key, self.traces[use.core], partial(self._explain, clash, stay, use, other))

    def _explain(self, clash: str, stay: _Stay, use: Instruction, other: Instruction) -> Evidence:
        region = Region.of(_element(use))
        if clash is _UNDOES:
            region = Region.within(_element(use), stay.line, stay.line + CACHE_LINE_BYTES)
        said = Message(
            clash,
            scalar=self._mention(use, other),
            rival=self._mention(other, use),
            region=region,
            line=CACHE_LINE_BYTES,
            mend=Message(
                self._mend(clash, stay, use, other),
                source=use.source,
                other=other.source,
                line=CACHE_LINE_BYTES,
            ),
        )
        return Evidence(said, (use, other), region)

    def _mention(self, instruction: Instruction, beside: Instruction) -> Message:
        trace = self.traces[instruction.core]
        what = mention(trace, instruction)
        return (
            what
            if instruction.core == beside.core
            else Message("{what} on {core}", what=what, core=trace.label)
        )

    def _mend(self, clash: str, stay: _Stay, use: Instruction, other: Instruction) -> str:
        program = self.traces[use.core].program
        if clash is _STALE or self._before(other, use):
            return N_(
                "Once the other write has ended, call {api[data_cache_clean_and_invalid]} before {source}."
            )
        if use.core != other.core and clash is _UNDOES:
            return N_(
                "Keep the cores' elements {line} B apart, or store them from UB with {api[data_copy_pad]}."
            )
        if use.core != other.core:
            return N_(
                "After {source}, call {api[data_cache_clean_and_invalid]} and {api[data_sync_barrier]}, "
                "and only then signal the other core."
            )
        if program.index(other) < program.index(use):
            return N_("Let the copy end first: put {api[pipe_barrier(PIPE_ALL)]} after {other}.")
        if not stay.is_cleaned:
            return N_(
                "After {source}, call {api[data_cache_clean_and_invalid]} and {api[data_sync_barrier]}, then put "
                "{api[pipe_barrier(PIPE_ALL)]} before {other}. Or store from UB with {api[data_copy_pad]}."
            )
        if not stay.drained:
            return N_(
                "The cleaning has to end first: follow it with {api[data_sync_barrier]}, "
                "and put {api[pipe_barrier(PIPE_ALL)]} before {other}."
            )
        return N_(
            "The line is cleaned, but a copy waits for that only behind a flag from S: put one, "
            "or {api[pipe_barrier(PIPE_ALL)]}, before {other}."
        )
