"""Hazards that nothing orders: races within a core, and overlaps between cores."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter

from vtlib.emulator.checks.hazards import Hazard, Kind
from vtlib.emulator.findings import Evidence, Region, Report, mention
from vtlib.emulator.instruction import FLAGGED, SET_FLAG, Clock, Instruction, join
from vtlib.emulator.memory import Declaration
from vtlib.emulator.trace import CoreTrace
from vtlib.hardware.pipes import MTE2, MTE3, M, S, V
from vtlib.messages import Message
from vtlib.messages.findings import CoreOverlap, Race

_QUEUE_FOR = {
    frozenset((MTE2, V)): Race.VECIN_QUEUE,
    frozenset((V, MTE3)): Race.VECOUT_QUEUE,
    frozenset((MTE2, MTE3)): Race.BOUND_QUEUE,
}


class Mends:
    """The flags that races were told to add. One flag mends many races, and only the first is worth saying."""

    def __init__(self) -> None:
        # By core and waiting pipe: from which of that pipe's instructions on, what it would know to have ended.
        self._known: defaultdict[tuple[int, int], list[tuple[int, Clock]]] = defaultdict(list)

    def add(self, earlier: Instruction, later: Instruction) -> None:
        clock = earlier.clock.copy()
        clock[FLAGGED if earlier.pipe is S else earlier.pipe] = earlier.number
        known = self._known[later.core, later.pipe]
        index = bisect_right(known, later.number, key=itemgetter(0))
        known.insert(index, (later.number, join(clock, known[index - 1][1]) if index else clock))

    def would_order(self, earlier: Instruction, later: Instruction) -> bool:
        for pipe, count in enumerate(later.clock):
            known = self._known.get((later.core, pipe), [])
            index = bisect_right(known, later.number if pipe == later.pipe else count, key=itemgetter(0))
            if (
                index
                and known[index - 1][1][FLAGGED if earlier.pipe is S else earlier.pipe] >= earlier.number
            ):
                return True
        return False


def check_races(traces: Sequence[CoreTrace], hazards: list[Hazard], mends: Mends, report: Report) -> None:
    unordered = [
        it for it in hazards if it[0].core == it[1].core and not traces[it[1].core].orders(it[0], it[1])
    ]
    for later, group in groupby(unordered, itemgetter(1)):
        trace = traces[later.core]
        for hazard in sorted(group, key=lambda hazard: -hazard[0].number):
            earlier = hazard[0]
            if not mends.would_order(earlier, later):
                mends.add(earlier, later)
                key = (earlier.source.place, later.source.place, earlier.pipe, later.pipe)
                report.add(Race, key, trace, partial(_explain_race, trace, hazard))


def check_core_overlap(traces: Sequence[CoreTrace], gm_hazards: list[Hazard], report: Report) -> None:
    shared = (
        it for it in gm_hazards if it[0].core != it[1].core and not traces[it[1].core].orders(it[0], it[1])
    )
    for later, group in groupby(shared, itemgetter(1)):
        hazard = next(group)
        key = frozenset((hazard[0].source.place, later.source.place))
        report.add(CoreOverlap, key, traces[later.core], partial(_explain_overlap, traces, hazard))


def _explain_race(trace: CoreTrace, hazard: Hazard) -> Evidence:
    first, second, kind, access, start, stop = hazard
    region = Region.of(access, start, stop)
    is_named = not access.memory.on_chip or (second.op.label.names_tensor and _subject(second) == access.name)
    where = region if is_named else Race.NAMED(region=region, name=access.name)
    said = Race[kind.name](
        first=mention(trace, first), second=mention(trace, second), bytes=where, mend=_mend(trace, hazard)
    )
    return Evidence(said, (first, second), region)


def _subject(it: Instruction) -> str:
    return (it.reads if it.pipe is MTE3 else it.writes)[0].name


def _mend(trace: CoreTrace, hazard: Hazard) -> list[Message]:
    first, second = sorted(hazard[:2], key=trace.program.index)  # the first to run may have been issued last
    access, home = hazard[3], hazard[3].buffer.declaration
    lines = {"after": first.source, "before": second.source, "pipe": first.pipe}
    event = f"{first.pipe}_{second.pipe}"
    if _forgets_its_slot(trace, hazard):
        return [Race.FORGOT_SLOT(name=access.name)]
    if first.pipe is second.pipe:
        return [
            {M: Race.MMADS_OVERLAP, V: Race.VECTORS_OVERLAP}.get(first.pipe, Race.COPIES_OVERLAP)(**lines)
        ]
    if (first.pipe, second.pipe) not in trace.flag_pairs:
        mend = [Race.NO_SUCH_FLAG(**lines, target=second.pipe)]
    else:
        mend = [Race.ADD_FLAG(**lines, event=event)]
        if (
            next(it for it in trace.program if it.source in (first.source, second.source)).source
            != first.source
        ):
            mend.append(Race.PRIME_IT())  # the wait would come round before its set
    if home.pipes and S not in (first.pipe, second.pipe):
        mend.append(_use_the_queue(home, frozenset((first.pipe, second.pipe))))
    return mend


def _use_the_queue(home: Declaration, pipes: frozenset[object]) -> Message:
    assert home.pipes
    if pipes == set(home.pipes):
        return Race.USE_QUEUE(owner=home.owner)
    needed = _QUEUE_FOR.get(pipes, Race.ANOTHER_QUEUE)()  # type: ignore[arg-type]
    return Race.WRONG_QUEUE(owner=home.owner, producer=home.pipes[0], consumer=home.pipes[1], needed=needed)


def _forgets_its_slot(trace: CoreTrace, hazard: Hazard) -> bool:
    """Whether the flags that would do are there, and take turns between ids while the bytes do not."""
    first, second, _, access, _, _ = hazard
    if not access.memory.on_chip or access.buffer.declaration.owner or first.pipe is second.pipe in (M, V):
        return False
    ids: defaultdict[object, set[int]] = defaultdict(set)
    for it in trace.program:
        if it.op is SET_FLAG and not it.params.owner:
            pair = (first.pipe, second.pipe)
            if it.params.pipes == pair or (first.pipe is second.pipe and first.pipe is it.params.target):
                ids[it.source, it.params.event].add(it.params.id)
    writer = second if any(it is access for it in second.writes) else first
    tiles = [it.writes[-1] for it in trace.by_pipe[writer.pipe] if it.source == writer.source]
    return any(len(it) > 1 for it in ids.values()) and len(tiles) > 1 and tiles[0].meets(tiles[1])


def _explain_overlap(traces: Sequence[CoreTrace], hazard: Hazard) -> Evidence:
    first, second, kind, access, start, stop = hazard
    ours, theirs, region = traces[second.core], traces[first.core], Region.of(access, start, stop)
    if first.op.atomic or second.op.atomic:
        mend = CoreOverlap.ATOMIC_AND_PLAIN
    elif ours.learnt or theirs.learnt or ours.is_mixed:
        mend = CoreOverlap.SIGNAL_BETWEEN
    else:
        mend = CoreOverlap.OWN_SHARE if kind is Kind.WRITE_AFTER_WRITE else CoreOverlap.OWN_SHARE_OR_BARRIER
    said = CoreOverlap[kind.name](
        core=ours.label,
        region=region,
        second=mention(ours, second),
        other=theirs.label,
        first=mention(theirs, first),
        mend=mend(),
    )
    return Evidence(said, (first, second), region)
