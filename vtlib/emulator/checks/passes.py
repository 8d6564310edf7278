"""Runs the checks: on each core as it finishes, and on GM once all have."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from vtlib.emulator.checks.cache import check_cache
from vtlib.emulator.checks.capacity import check_capacity
from vtlib.emulator.checks.dataflow import check_aliases, check_lost_writes, check_output_gaps
from vtlib.emulator.checks.flags import check_flags
from vtlib.emulator.checks.hazards import earlier_access, find_hazards
from vtlib.emulator.checks.races import Mends, check_core_overlap, check_races
from vtlib.emulator.findings import Report
from vtlib.emulator.instruction import Instruction
from vtlib.emulator.memory import Memory
from vtlib.emulator.trace import CoreTrace
from vtlib.hardware import Chip
from vtlib.hardware.pipes import MTE2, S


def check_core(
    traces: Sequence[CoreTrace], trace: CoreTrace, chip: Chip, mends: Mends, report: Report
) -> None:
    check_capacity(trace, chip, report)
    check_flags(trace, report)
    hazards = find_hazards(trace.executed, {it.memory for it in trace.declarations})
    if trace.strays:
        hazards = [it for it in hazards if not trace.strays & {it[3], earlier_access(it)}]
    check_races(traces, hazards, mends, report)
    check_aliases(trace, hazards, report)
    check_lost_writes(trace, hazards, report)


def check_gm(traces: Sequence[CoreTrace], executed: list[Instruction], mends: Mends, report: Report) -> None:
    stores = [it for it in executed if it.writes and not it.writes[0].memory.on_chip]
    written: defaultdict[Memory, list[tuple[int, int]]] = defaultdict(list)
    for store in stores:
        written[store.writes[0].memory] += store.writes[0].ranges()
    for ranges in written.values():
        ranges.sort()
    # Most outputs are never read and have each byte written once. They have no hazards.
    read = {
        a.memory for trace in traces for pipe in (MTE2, S) for it in trace.by_pipe[pipe] for a in it.reads
    }
    contested = {
        memory
        for memory, ranges in written.items()
        if memory in read or any(b[0] < a[1] for a, b in pairwise(ranges))
    }
    hazards = find_hazards(executed, contested) if contested else []
    # A flag alone does not mend a scalar store, so those are left to the check of the cache.
    check_races(traces, [it for it in hazards if not (it[0].pipe is S and it[0].writes)], mends, report)
    check_core_overlap(traces, hazards, report)
    check_cache(traces, set(written), report)
    if not any(trace.halted for trace in traces):
        check_output_gaps(traces, stores, written, report)
