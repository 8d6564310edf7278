"""Which lines of the source cost the time."""

import linecache
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from vtlib.messages import table, tr

from ..trace import CoreTrace, Instruction
from .totals import Timing

_END = attrgetter("end_ns")
_TEXT_WIDTH = 52  # so that a row fits a notebook's width


class LineCost(NamedTuple):
    file: str
    line: int
    calls: int  # its instructions, on all cores
    pipe: str  # such as "V", or "S+V"
    busy_us: float  # averaged over the cores, as in `Run.busy_us`
    share: float  # of the critical path


class ByLine(tuple[LineCost, ...]):
    """The costliest first. It prints in the order of the source."""

    def __repr__(self) -> str:
        rows: list[Sequence[str]] = [
            (tr("critical path"), "", tr("busy us"), tr("calls"), tr("pipe"), tr("line"), "")
        ]
        file = min(self).file if len({cost.file for cost in self}) == 1 else ""  # one file needs no heading
        for cost in sorted(self):
            if cost.file != file:
                file = cost.file
                rows.append((*[""] * 6, f"{Path(file).name}:"))
            bar = "#" * round(10 * cost.share)
            figures = f"{cost.share:.0%}", bar, f"{cost.busy_us:.2f}", f"{cost.calls:,}"
            text = textwrap.shorten(linecache.getline(cost.file, cost.line), _TEXT_WIDTH, placeholder=" ...")
            rows.append((*figures, cost.pipe, str(cost.line), text))
        return table(rows, "><>><><")


def by_line(timing: Timing) -> ByLine:
    traces = timing.traces
    calls = defaultdict(list)
    for trace in traces:
        for work in trace.by_pipe:
            for call in work:
                calls[call.source.place].append(call)
    critical_ns: defaultdict[tuple[str, int], float] = defaultdict(float)
    for call, ns in critical_path(timing):
        critical_ns[call.source.place] += ns
    whole_ns = sum(critical_ns.values()) or 1
    costs = []
    for place, own in calls.items():
        pipes = "+".join(sorted({call.pipe.name for call in own}))
        busy_ns = sum(call.busy_ns / traces[call.core].alike_in_block for call in own if not call.after)
        share = critical_ns[place] / whole_ns
        costs.append(LineCost(*place, len(own), pipes, busy_ns / timing.physical_cores / 1000, share))
    return ByLine(sorted(costs, key=attrgetter("share", "busy_us"), reverse=True))


def critical_path(timing: Timing) -> Iterator[tuple[Instruction, float]]:
    """From the last instruction back, each time to the last that it had to wait for; with the ns that each adds."""
    traces = timing.traces
    call = _last(traces)
    while call:
        trace = traces[call.core]
        awaited = [
            work for waiter in (call, *call.after) for work in traces[waiter.core].latest(waiter.clock)
        ]
        awaited += filter(None, (trace.before(call), timing.held.get(call)))
        cause = max(awaited, key=_END, default=None)
        yield call, call.end_ns - (cause.end_ns if cause else trace.start_ns)
        call = cause or _last(
            [other for other in traces if other.block == trace.block - timing.physical_cores]
        )


def _last(traces: Sequence[CoreTrace]) -> Instruction | None:
    return max((work[-1] for trace in traces for work in trace.by_pipe if work), key=_END, default=None)
