"""Cores that wait for one another for ever, and flags between cores that are misused."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from vtlib.hardware.pipes import CROSS_CORE_COUNT
from vtlib.messages import Message, Name

from ..findings import Evidence, Report
from ..signals import MATMUL, ONE_VECTOR, Channel, Signals
from ..trace import CoreTrace, Instruction


def explain_hang(signals: Signals, waits: Sequence[Instruction], held_cores: int, report: Report) -> None:
    """`held_cores` is given where all of the chip's wait, so that the blocks after them cannot start."""
    waiting = {wait.core for wait in waits}
    for wait in waits:
        trace = signals.traces[wait.core]
        # A wait takes a signal of any mode: tell of the mode that is in use.
        channel = max(wait.params, key=partial(_post_count, signals))
        absent = signals.absent(trace, channel)
        if any(other.halted for other in absent):
            continue  # that core's own finding is the cause
        if channel.mode == MATMUL:
            if any(
                other.halted or other.index in waiting
                for other in signals.traces
                if other.block == trace.block and other is not trace
            ):
                continue
            cause = Message(
                "A core of its block ends before {api[register_matmul]}. Every core must get there."
            )
        elif held_cores:
            cause = Message(
                "{blocks} blocks were launched on {cores} cores, and the later ones cannot start until the earlier "
                "ones end. Launch at most {cores}, with a larger share for each.",
                blocks=signals.traces[-1].block + 1,
                cores=held_cores,
            )
        elif absent:
            cause = _why_absent(signals, channel, absent[0], waits)
        else:
            cause = Message("It waits for the other kind of core, and this launch has only one kind.")
        said = Message(
            "{core} waits for ever at {call} ({source}). {cause}",
            core=trace.label,
            call=Name(wait.op.name),
            source=wait.source,
            cause=cause,
        )
        report.add("deadlock", wait.source.place, trace, Evidence(said))


def _post_count(signals: Signals, channel: Channel) -> int:
    return sum(len(signals.posted[channel, trace.index]) for trace in signals.traces)


def _why_absent(
    signals: Signals, channel: Channel, other: CoreTrace, waits: Sequence[Instruction]
) -> Message:
    facts = {"other": other.label, "id": channel.id}
    if channel.id is None:
        return Message(
            "It needs {other}, which never gets there. Every core must pass every barrier, even a core with no work: "
            "take it out of any if, and out of any loop whose length differs between cores.",
            **facts,
        )
    if not _post_count(signals, channel):
        return Message(
            "No core sets flag {id} before that. Each wait needs a {api[cross_core_set_flag]} with the same id, "
            "and two cores cannot both wait first.",
            **facts,
        )
    if wait := next((wait for wait in waits if wait.core == other.index), None):
        return Message(
            "It needs flag {id} from {other}, which is itself waiting, at {source}. "
            "Set each flag before waiting for the other.",
            source=wait.source,
            **facts,
        )
    return Message(
        "It needs flag {id} from {other}, which ends without setting it as often. Every core that takes part must "
        "set it once for each wait, even a core with no work.",
        **facts,
    )


def check_signals(signals: Signals, report: Report) -> None:
    if any(trace.halted for trace in signals.traces):
        return
    takers: defaultdict[Instruction, list[Instruction]] = defaultdict(list)
    for wait in (wait for trace in signals.traces if trace.learnt for wait in trace.executed):
        for signal in wait.after:
            takers[signal].append(wait)
    barriers = {
        used: posts[0] for (channel, _), posts in signals.posted.items() if posts for used in channel.used_ids
    }
    for (channel, core), posts in signals.posted.items():
        if not posts or channel.mode == MATMUL:
            continue
        trace = signals.traces[core]
        barrier = None if channel.mode == ONE_VECTOR else barriers.get(channel.id or 0)
        for misuse in _misuses(trace, posts, takers, barrier):
            key = (misuse.said.code, misuse.instructions[0].source.place)
            report.add("flag-misuse", key, trace, misuse)


def _misuses(
    trace: CoreTrace,
    posts: list[Instruction],
    takers: defaultdict[Instruction, list[Instruction]],
    barrier: Instruction | None,
) -> Iterator[Evidence]:
    """Of one core's sets of one flag. `barrier` is a `sync_all` that uses the same id."""
    last = posts[-1]
    facts = {"id": last.params.id, "source": last.source}
    if barrier:
        said = Message(
            "cross-core flag {id} ({source}) is one that {api[sync_all]} ({barrier}) uses itself, so either can take "
            "the other's signal. Keep to ids 0 to 10.",
            barrier=barrier.source,
            **facts,
        )
        yield Evidence(said, (last,))
    if not takers[last]:
        said = Message(
            "cross-core flag {id}, set at {source}, is never waited for, and would let a wait in the next kernel "
            "through too early. Give each set its wait.",
            **facts,
        )
        yield Evidence(said, (last,))
    for earlier, later in zip(posts, posts[CROSS_CORE_COUNT:], strict=False):
        if not all(wait.core == trace.index or trace.orders(wait, later) for wait in takers[earlier]):
            said = Message(
                "cross-core flag {id} ({source}) can be set more than {most} times before its waiter takes one, and "
                "then its counter overflows and the kernel aborts. Have the waiter signal back, and wait for that.",
                id=later.params.id,
                source=later.source,
                most=CROSS_CORE_COUNT,
            )
            yield Evidence(said, (later,), severity="warning")
