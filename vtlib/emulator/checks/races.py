"""Hazards that nothing orders: races within a core, and overlaps between cores."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter

from vtlib.emulator.checks.hazards import Hazard
from vtlib.emulator.findings import Evidence, Region, Report, mention
from vtlib.emulator.memory import Memory
from vtlib.emulator.trace import Clock, CoreTrace, Instruction, join
from vtlib.hardware.pipes import CUBE_FLAG_PAIRS, MTE2, MTE3, VECTOR_FLAG_PAIRS, M, S, V

CACHE_LINE_BYTES = 64  # of the cache through which the scalar unit reaches GM
_QUEUE_FOR = {
    frozenset((MTE2, V)): "a VECIN queue",
    frozenset((V, MTE3)): "a VECOUT queue",
    frozenset((MTE2, MTE3)): "a TQueBind(VECIN, VECOUT)",
}


class Mends:
    """The flags that races were told to add. One flag mends many races, and only the first is worth saying."""

    def __init__(self) -> None:
        # By core and waiting pipe: from which of that pipe's instructions on, what it would know to have ended.
        self._known: defaultdict[tuple[int, int], list[tuple[int, Clock]]] = defaultdict(list)

    def add(self, earlier: Instruction, later: Instruction) -> None:
        clock = earlier.clock.copy()
        clock[earlier.pipe] = earlier.number
        known = self._known[later.core, later.pipe]
        index = bisect_right(known, later.number, key=itemgetter(0))
        known.insert(index, (later.number, join(clock, known[index - 1][1]) if index else clock))

    def would_order(self, earlier: Instruction, later: Instruction) -> bool:
        for pipe, count in enumerate(later.clock):
            known = self._known.get((later.core, pipe), [])
            index = bisect_right(known, later.number if pipe == later.pipe else count, key=itemgetter(0))
            if index and known[index - 1][1][earlier.pipe] >= earlier.number:
                return True
        return False


def check_races(traces: Sequence[CoreTrace], hazards: list[Hazard], mends: Mends, report: Report) -> None:
    unordered = [
        hazard
        for hazard in hazards
        if (later := hazard[1]).clock[(earlier := hazard[0]).pipe] < earlier.number
        and earlier.core == later.core
        and not (earlier.pipe is later.pipe and earlier.op.in_order)
    ]
    for later, group in groupby(unordered, lambda hazard: hazard[1]):
        trace = traces[later.core]
        for hazard in sorted(group, key=lambda hazard: -hazard[0].number):
            earlier = hazard[0]
            if not mends.would_order(earlier, later):
                mends.add(earlier, later)
                key = (earlier.source, later.source, earlier.pipe, later.pipe)
                report.add("race", key, trace, partial(_explain_race, trace, hazard))


def check_core_overlap(traces: Sequence[CoreTrace], gm_hazards: list[Hazard], report: Report) -> None:
    shared = (hazard for hazard in gm_hazards if hazard[0].core != hazard[1].core)
    for later, group in groupby(shared, lambda hazard: hazard[1]):
        hazard, trace = next(group), traces[later.core]
        key = frozenset((hazard[0].source, later.source))
        report.add("core-overlap", key, trace, partial(_explain_overlap, traces, hazard))

    first_store: dict[tuple[Memory, int], Instruction] = {}
    for trace in traces:
        for store in trace.by_pipe[S]:
            if store.writes and not (access := store.writes[0]).memory.on_chip:
                other = first_store.setdefault((access.memory, access.start // CACHE_LINE_BYTES), store)
                if other.core != store.core and other.writes[0].start != access.start:
                    key = frozenset((other.source, store.source))
                    report.add("core-overlap", key, trace, partial(_explain_shared_line, trace, other, store))


def _explain_race(trace: CoreTrace, hazard: Hazard) -> Evidence:
    first, second, kind, access, start, stop = hazard
    region = Region.of(access, start, stop)
    name = access.name
    bytes_ = (
        f"{region} ({name})"
        if access.memory.on_chip and not second.label.endswith(f" {name}")
        else str(region)
    )
    clash = {
        "read after write": "{1} can read {2} before {0} has written them",
        "write after read": "{1} can overwrite {2} while {0} still reads them",
        "write after write": "{1} can write {2} before {0} has, and so be overwritten",
    }[kind].format(mention(trace, first), mention(trace, second), bytes_)
    if trace.program.index(first) > trace.program.index(second):
        first, second = second, first  # the one issued first was held back by a wait
    after, before = first.source, second.source
    pair = (first.pipe, second.pipe)
    if first.pipe is second.pipe:
        why = (
            "Small mmads overlap"
            if first.pipe is M
            else f"{first.pipe} starts a copy before the last has ended"
        )
        mend = f"{why}: put pipe_barrier(PIPE_{first.pipe}) after {after} and before {before}."
    elif pair in VECTOR_FLAG_PAIRS or pair in CUBE_FLAG_PAIRS:
        mend = f"Set {first.pipe}_{second.pipe} after {after} and wait for it before {before}."
    else:
        mend = f"No flag joins {first.pipe} to {second.pipe}: put pipe_barrier(PIPE_ALL) before {before}."
    home = access.buffer.declaration
    if home.pipes and first.pipe is not second.pipe:
        mend += f" Better, let {home.owner} do that: "
        if set(pair) == set(home.pipes):
            mend += "enque the tensor once it is filled, deque it before its use, and free it after the last."
        else:
            mend += f"its position guards only {home.pipes[0]} and {home.pipes[1]}, and this use needs "
            mend += f"{_QUEUE_FOR.get(frozenset(pair), 'another')}."
    return Evidence(f"{clash}. {mend}", (hazard[0], hazard[1]), region)


def _explain_overlap(traces: Sequence[CoreTrace], hazard: Hazard) -> Evidence:
    first, second, kind, access, start, stop = hazard
    region = Region.of(access, start, stop)
    verbs = kind.split(" after ")
    return Evidence(
        f"core {second.core} {verbs[0]}s {region} in {mention(traces[second.core], second)}, and core "
        f"{first.core} {verbs[1]}s them in {mention(traces[first.core], first)}. Nothing orders two cores, even "
        "where their values agree. Give each core its own offset from get_block_idx(), and stop it at the end "
        "of its own share.",
        (first, second),
        region,
    )


def _explain_shared_line(trace: CoreTrace, first: Instruction, second: Instruction) -> Evidence:
    access = second.writes[0]
    start = access.start // CACHE_LINE_BYTES * CACHE_LINE_BYTES
    region = Region.of(access, start, start + CACHE_LINE_BYTES)
    return Evidence(
        f"cores {first.core} and {second.core} both use set_value ({second.source}) within {region}. "
        f"Each writes back that whole {CACHE_LINE_BYTES} B cache line, and one undoes the other. Keep the cores' "
        f"elements {CACHE_LINE_BYTES} B apart, or store them from UB with data_copy_pad.",
        (first, second),
        region,
    )
