"""Cores that wait for one another for ever, and flags between cores that nobody takes."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import TypeAlias

from vtlib.emulator.findings import Evidence, Report
from vtlib.emulator.instruction import Instruction, Operation
from vtlib.emulator.signals import Channel, Signals
from vtlib.emulator.source import Source
from vtlib.emulator.trace import CoreTrace
from vtlib.hardware.pipes import CROSS_CORE_COUNT, S
from vtlib.messages.findings import Deadlock, FlagMisuse
from vtlib.messages.message import Name

Waiter: TypeAlias = tuple[CoreTrace, Operation, Source, Sequence[Channel]]


def explain_hang(signals: Signals, waiters: Sequence[Waiter], physical_cores: int, report: Report) -> None:
    """`physical_cores` is given where all of them wait, so that the blocks after them cannot start."""
    waiting = {trace: source for trace, _, source, _ in waiters}
    for trace, op, source, channels in waiters:
        # A wait takes a signal of any mode: tell of the mode that is in use.
        channel = max(
            channels, key=lambda it: sum(len(signals.posted[it, core.index]) for core in signals.traces)
        )
        absent = signals.absent(trace, channel)
        if any(it.halted for it in absent):
            continue  # that core's own finding is the cause
        if physical_cores:
            cause = Deadlock.TOO_MANY_BLOCKS(blocks=signals.traces[-1].block + 1, cores=physical_cores)
        elif not absent:
            cause = Deadlock.NO_PARTNER()
        elif channel.id is None:
            cause = Deadlock.SKIPS_BARRIER(other=absent[0].label)
        elif not any(signals.posted[channel, it.index] for it in signals.traces):
            cause = Deadlock.NOBODY_SIGNALS(id=channel.id)
        elif absent[0] in waiting:
            cause = Deadlock.WAITS_TOO(other=absent[0].label, id=channel.id, source=waiting[absent[0]])
        else:
            cause = Deadlock.NO_SIGNAL(other=absent[0].label, id=channel.id)
        said = Deadlock.BETWEEN_CORES(core=trace.label, call=Name(op.name), source=source, cause=cause)
        report.add(Deadlock, source.place, trace, partial(Evidence, said, sources=(source,)))


def check_signals(signals: Signals, report: Report) -> None:
    if any(trace.halted for trace in signals.traces):
        return
    takers: defaultdict[Instruction, list[Instruction]] = defaultdict(list)
    for wait in (it for trace in signals.traces if trace.learnt for it in trace.by_pipe[S]):
        for signal in wait.after:
            takers[signal].append(wait)
    for (channel, core), posts in signals.posted.items():
        trace = signals.traces[core]
        if posts and not takers[last := posts[-1]]:
            said = FlagMisuse.SIGNAL_LEFT(id=channel.id, source=last.source)
            report.add(FlagMisuse, last.source.place, trace, partial(Evidence, said, (last,)))
        for earlier, later in zip(posts, posts[CROSS_CORE_COUNT:], strict=False):
            if not all(wait.core == core or trace.orders(wait, later) for wait in takers[earlier]):
                said = FlagMisuse.SIGNAL_OVERFLOW(id=channel.id, source=later.source, most=CROSS_CORE_COUNT)
                evidence = partial(Evidence, said, (later,), severity="warning")
                report.add(FlagMisuse, ("overflow", later.source.place), trace, evidence)
