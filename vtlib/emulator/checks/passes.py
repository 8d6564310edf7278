"""Runs the checks that read whole traces: on each core's own memories, and then on GM."""

from collections import defaultdict, deque
from itertools import pairwise

from vtlib.hardware import MTE2, S

from ..context import Context
from ..moves import Padding
from ..trace import CoreTrace, Memory
from .cache import check_cache
from .capacity import check_capacity, check_reserve
from .dataflow import check_aliases, check_lost_writes, check_output_gaps
from .flags import check_flags
from .hazards import find_hazards
from .races import Mends, check_core_overlap, check_races
from .signals import check_signals


def check_launch(context: Context) -> None:
    mends = Mends()
    report = context.report
    sound: deque[object] = deque(maxlen=4)  # the conduct of the latest cores that had no finding
    for trace in context.traces:
        check_capacity(trace, context.settings.chip, report)
        check_flags(trace, report)
        is_comparable = len(context.traces) > 1 and not (trace.learnt or trace.strays)
        conduct = _conduct(trace) if is_comparable else None
        if not conduct or conduct not in sound:
            found = report.occurrences
            _check_hazards(context, trace, mends)
            if report.occurrences == found:
                sound.append(conduct)
        context.meter.show()
    check_signals(context.signals, context.report)
    _check_gm(context, mends)


def _conduct(trace: CoreTrace) -> object:
    """All that decides the hazards in a core's own memories. Most cores repeat the one before, elsewhere in GM."""
    conduct: list[object] = [trace.is_cube]
    for call in trace.executed:
        conduct += (
            call.op,
            call.pipe,
            call.clock,
            len(call.writes),
            type(call.params) is Padding and call.params.left,
        )
        for access in call.writes + call.reads:
            conduct.append(access.pattern)
            if access.memory.on_chip:
                conduct += access.start, access.buffer.origin, access.buffer.declaration.source
    return conduct


def _check_hazards(context: Context, trace: CoreTrace, mends: Mends) -> None:
    report = context.report
    hazards = find_hazards(trace.executed, {declaration.memory for declaration in trace.declarations})
    if trace.strays:
        check_reserve(trace, hazards, report)
        hazards = [hazard for hazard in hazards if not trace.strays & {hazard.access, hazard.earlier_access}]
    check_races(context.traces, hazards, mends, report)
    check_aliases(trace, hazards, report)
    check_lost_writes(trace, hazards, report)


def _check_gm(context: Context, mends: Mends) -> None:
    traces = context.traces
    executed = context.turns.executed
    stores = [store for store in executed if store.writes and not store.writes[0].memory.on_chip]
    written: defaultdict[Memory, list[tuple[int, int]]] = defaultdict(list)
    for store in stores:
        written[store.writes[0].memory] += store.writes[0].ranges()
    for ranges in written.values():
        ranges.sort()
    # Most outputs are never read and have each byte written once. They have no hazards.
    loads = (load for trace in traces for pipe in (MTE2, S) for load in trace.by_pipe[pipe])
    read = {access.memory for load in loads for access in load.reads}
    contested = {
        memory
        for memory, ranges in written.items()
        if memory in read or any(start < stop for (_, stop), (start, _) in pairwise(ranges))
    }
    hazards = find_hazards(executed, contested) if contested else []
    # A flag alone does not mend a scalar store, so those are left to the check of the cache.
    by_copies = [hazard for hazard in hazards if not (hazard.earlier.pipe is S and hazard.earlier.writes)]
    check_races(traces, by_copies, mends, context.report)
    check_core_overlap(traces, hazards, context.report)
    check_cache(traces, written, context.report)
    if not any(trace.halted for trace in traces):
        check_output_gaps(traces, stores, written, context.report)
