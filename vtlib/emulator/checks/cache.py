"""The scalar unit reaches GM through a cache of its own, which copies and other cores know nothing of.

A line stays there from its first use until it is cleaned. A store reaches GM, with all the rest of its
line, at some time before the barrier that follows the cleaning, or else when the kernel ends.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from vtlib.emulator.access import Access
from vtlib.emulator.findings import Evidence, Region, Report, mention
from vtlib.emulator.instruction import BARRIER, Instruction
from vtlib.emulator.memory import Memory
from vtlib.emulator.moves import CLEAN_CACHE, DRAIN_CACHE
from vtlib.emulator.trace import CoreTrace
from vtlib.hardware.pipes import FIX, MTE2, MTE3, S
from vtlib.hardware.sizes import CACHE_LINE_BYTES
from vtlib.messages import Words
from vtlib.messages.findings import Cache, CoreOverlap, Race


@dataclass(eq=False)
class _Stay:
    """One line in one core's cache."""

    uses: list[Instruction] = field(default_factory=list)
    is_dirty: bool = False
    cleaned: Instruction | None = None
    drained: Instruction | None = None  # from here on, its stores are in GM


def check_cache(traces: Sequence[CoreTrace], written: Container[Memory], report: Report) -> None:
    stays: defaultdict[Memory, defaultdict[int, list[_Stay]]] = defaultdict(lambda: defaultdict(list))
    for trace in traces:
        for memory, line, stay in _stays(trace, written) if trace.by_pipe[S] else ():
            stays[memory][line].append(stay)
    judge, lines = _Judge(traces, report), {memory: sorted(it) for memory, it in stays.items()}
    for copy in (it for trace in traces if stays for pipe in (MTE2, MTE3, FIX) for it in trace.by_pipe[pipe]):
        if (gm := copy.gm_access) and (cached := lines.get(gm.memory)):
            for start, stop in gm.ranges():
                for line in cached[
                    bisect_left(cached, start - CACHE_LINE_BYTES + 1) : bisect_left(cached, stop)
                ]:
                    for stay in stays[gm.memory][line]:
                        judge.meet(stay, copy, start, stop, copy)
    for sharing in (it for by_line in stays.values() for it in by_line.values()):
        for stay, other in ((a, b) for a in sharing for b in sharing if a.uses[0].core != b.uses[0].core):
            if stay.is_dirty or other.is_dirty:
                for use in other.uses:
                    gm = _element(use)
                    judge.meet(stay, use, gm.start, gm.stop, other.drained if use.writes else use)


def _element(it: Instruction) -> Access:
    return (it.reads + it.writes)[0]


def _stays(trace: CoreTrace, written: Container[Memory]) -> Iterator[tuple[Memory, int, _Stay]]:
    held: dict[tuple[Memory, int], _Stay] = {}
    leaving: list[_Stay] = []
    for it in (it for it in trace.program if it.pipe is S):
        if it.op is CLEAN_CACHE:  # params: a memory and a line, or None for all
            for key in [it.params] if it.params else list(held):
                if stay := held.pop(key, None):
                    stay.cleaned = it
                    leaving.append(stay)
        elif it.op is DRAIN_CACHE or it.op is BARRIER:  # a barrier on all pipes waits for the cleaning too
            while leaving:
                stay = leaving.pop()
                stay.drained = it if it.op is DRAIN_CACHE else _just_before(it)
        elif (gm := it.gm_access) and gm.memory in written:
            key = (gm.memory, gm.start - gm.start % CACHE_LINE_BYTES)
            if key not in held:
                held[key] = _Stay()
                yield *key, held[key]
            held[key].uses.append(it)
            held[key].is_dirty |= bool(it.writes)


def _just_before(barrier: Instruction) -> Instruction:
    """A barrier has no number to order by. This stands for the last scalar work that it waits for."""
    last = Instruction(DRAIN_CACHE, S, barrier.core, barrier.source, None)
    last.number, last.clock = barrier.clock[S], barrier.clock
    return last


@dataclass
class _Judge:
    traces: Sequence[CoreTrace]
    report: Report

    def meet(self, stay: _Stay, other: Instruction, start: int, stop: int, ended: Instruction | None) -> None:
        """`other` touches bytes of the line by another path, and has done so once `ended` has."""
        same_bytes = [it for it in stay.uses if (gm := _element(it)).start < stop and start < gm.stop]
        writes = bool(other.writes) and not other.writes[-1].memory.on_chip
        unordered = (it for it in same_bytes if not (self._before(it, other) or self._before(other, it)))
        if other.core != stay.uses[0].core and any(writes or it.writes for it in unordered):
            return  # a plain overlap of two cores, which is said as such
        if self._before(stay.drained, other) or (writes and self._before(ended, stay.uses[0])):
            return
        if writes and stay.is_dirty:
            self._say(Cache.UNDOES, stay, next(it for it in stay.uses if it.writes), other)
            return
        for use in same_bytes:
            if writes and self._before(other, use) and (other.pipe is not S or self._before(ended, use)):
                self._say(Cache.STALE, stay, use, other)
            elif not writes and use.writes and not self._before(other, use):
                self._say(Cache.NOT_IN_GM, stay, use, other)

    def _before(self, earlier: Instruction | None, later: Instruction) -> bool:
        return earlier is not None and self.traces[later.core].orders(earlier, later)

    def _say(self, clash: Words, stay: _Stay, use: Instruction, other: Instruction) -> None:
        family = Race if use.core == other.core else CoreOverlap
        key = frozenset((use.source.place, other.source.place))
        self.report.add(family, key, self.traces[use.core], partial(self._explain, clash, stay, use, other))

    def _explain(self, clash: Words, stay: _Stay, use: Instruction, other: Instruction) -> Evidence:
        ours, theirs, gm = self.traces[use.core], self.traces[other.core], _element(use)
        line = gm.start - gm.start % CACHE_LINE_BYTES
        region = Region.of(gm, line, line + CACHE_LINE_BYTES) if clash is Cache.UNDOES else Region.of(gm)
        scalar, rival = mention(ours, use), mention(theirs, other)
        if ours is not theirs:
            scalar, rival = (
                Cache.ON_CORE(what=scalar, core=ours.label),
                Cache.ON_CORE(what=rival, core=theirs.label),
            )
        if clash is Cache.STALE or self._before(other, use):
            mend = Cache.INVALIDATE
        elif ours is not theirs:
            mend = Cache.KEEP_APART if clash is Cache.UNDOES else Cache.CLEAN_FOR_CORES
        elif ours.program.index(other) < ours.program.index(use):
            mend = Cache.WAIT_FIRST
        else:
            mend = Cache.CLEAN if not stay.cleaned else Cache.DRAIN if not stay.drained else Cache.FLAG
        advice = mend(source=use.source, other=other.source, line=CACHE_LINE_BYTES)
        said = clash(scalar=scalar, rival=rival, region=region, line=CACHE_LINE_BYTES, mend=advice)
        return Evidence(said, (use, other), region)
