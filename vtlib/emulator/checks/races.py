"""Hazards that nothing orders: races within a core, and overlaps between cores."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from vtlib.hardware import S
from vtlib.messages import N_, Message

from ..findings import Evidence, Report, mention, mention_bytes
from ..trace import FLAGGED, Clock, CoreTrace, Instruction, join
from .hazards import READ_AFTER_WRITE, WRITE_AFTER_READ, WRITE_AFTER_WRITE, Hazard
from .race_mends import mend_overlap, mend_race, rival_request

_RACES = {
    READ_AFTER_WRITE: N_("{second} can read {bytes} before {first} has written them. {mend}"),
    WRITE_AFTER_READ: N_("{second} can overwrite {bytes} while {first} still reads them. {mend}"),
    WRITE_AFTER_WRITE: N_("{second} can write {bytes} before {first} has, and so be overwritten. {mend}"),
}
_OVERLAPS = {
    READ_AFTER_WRITE: N_("{core} reads {region} in {second}, and {other} writes them in {first}. {mend}"),
    WRITE_AFTER_READ: N_("{core} writes {region} in {second}, and {other} reads them in {first}. {mend}"),
    WRITE_AFTER_WRITE: N_("{core} writes {region} in {second}, and {other} writes them in {first}. {mend}"),
}


class _Wait(NamedTuple):
    number: int  # of the first instruction that it would hold back
    ended: Clock  # by then


class Mends:
    """The flags that races were told to add. One flag mends many races, and only the first is worth saying."""

    def __init__(self) -> None:
        self._waits: defaultdict[tuple[int, int], list[_Wait]] = defaultdict(list)  # by core and pipe

    def add(self, earlier: Instruction, later: Instruction) -> None:
        ended = earlier.clock.copy()
        ended[_entry(earlier)] = earlier.number
        waits = self._waits[later.core, later.pipe]
        index = _count_up_to(waits, later.number)
        waits.insert(index, _Wait(later.number, join(ended, waits[index - 1].ended) if index else ended))

    def would_order(self, earlier: Instruction, later: Instruction) -> bool:
        for pipe, count in enumerate(later.clock):
            waits = self._waits[later.core, pipe]
            index = _count_up_to(waits, later.number if pipe == later.pipe else count)
            if index and waits[index - 1].ended[_entry(earlier)] >= earlier.number:
                return True
        return False


def _entry(instruction: Instruction) -> int:
    return FLAGGED if instruction.pipe is S else instruction.pipe


def _count_up_to(waits: list[_Wait], number: int) -> int:
    return bisect_right(waits, number, key=lambda wait: wait.number)


def check_races(traces: Sequence[CoreTrace], hazards: list[Hazard], mends: Mends, report: Report) -> None:
    for later, group in _unordered(traces, hazards, within_core=True):
        trace = traces[later.core]
        for hazard in sorted(group, key=lambda hazard: -hazard.earlier.number):
            earlier = hazard.earlier
            if not mends.would_order(earlier, later):
                mends.add(earlier, later)
                key = (earlier.source.place, later.source.place, earlier.pipe, later.pipe)
                report.add("race", key, trace, partial(_explain_race, trace, hazard))


def check_core_overlap(traces: Sequence[CoreTrace], gm_hazards: list[Hazard], report: Report) -> None:
    for later, group in _unordered(traces, gm_hazards, within_core=False):
        hazard = next(group)
        key = frozenset((hazard.earlier.source.place, later.source.place))
        report.add("core-overlap", key, traces[later.core], partial(_explain_overlap, traces, hazard))


def _unordered(
    traces: Sequence[CoreTrace], hazards: list[Hazard], within_core: bool
) -> Iterator[tuple[Instruction, Iterator[Hazard]]]:
    """Grouped by their later instruction."""
    unordered = (
        hazard
        for hazard in hazards
        if (hazard.earlier.core == hazard.later.core) == within_core and not _is_ordered(traces, hazard)
    )
    return groupby(unordered, lambda hazard: hazard.later)


def _is_ordered(traces: Sequence[CoreTrace], hazard: Hazard) -> bool:
    """A Cube core serves whichever request comes first, so its own order proves nothing of two rivals."""
    later = rival_request(traces[hazard.later.core], hazard) or hazard.later
    return traces[later.core].orders(hazard.earlier, later)


def _explain_race(trace: CoreTrace, hazard: Hazard) -> Evidence:
    said = Message(
        _RACES[hazard.kind],
        first=mention(trace, hazard.earlier),
        second=mention(trace, hazard.later),
        bytes=mention_bytes(hazard.region, hazard.access, hazard.later),
        mend=list(mend_race(trace, hazard)),
    )
    return Evidence(said, (hazard.earlier, hazard.later), hazard.region)


def _explain_overlap(traces: Sequence[CoreTrace], hazard: Hazard) -> Evidence:
    ours = traces[hazard.later.core]
    theirs = traces[hazard.earlier.core]
    said = Message(
        _OVERLAPS[hazard.kind],
        core=ours.label,
        region=hazard.region,
        second=mention(ours, hazard.later),
        other=theirs.label,
        first=mention(theirs, hazard.earlier),
        mend=mend_overlap(hazard, has_signals=bool(ours.learnt or theirs.learnt or ours.is_mixed)),
    )
    return Evidence(said, (hazard.earlier, hazard.later), hazard.region)
