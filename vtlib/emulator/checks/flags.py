"""Flags and barriers that do not exist, flags set twice or left set; and the story of a deadlock."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import partial

from vtlib.emulator.findings import Evidence, Report
from vtlib.emulator.instruction import BARRIER, SET_FLAG, WAIT_FLAG, Flag, Instruction
from vtlib.emulator.source import Source
from vtlib.emulator.trace import CoreTrace
from vtlib.hardware.pipes import EVENT_IDS, FIX, MTE1, VECTOR_FLAG_PAIRS, M, S
from vtlib.messages import Message
from vtlib.messages.findings import Deadlock, FlagMisuse


def check_flags(trace: CoreTrace, report: Report) -> None:
    def misuse(said: Message, *calls: Instruction) -> None:
        key = (said.code, calls[0].params.event, *(call.source.place for call in calls))
        report.add(FlagMisuse, key, trace, partial(Evidence, said, calls))

    uses: defaultdict[Hashable, list[Instruction]] = defaultdict(list)
    for it in trace.program:
        if type(it.params) is Flag:
            uses[it.params.bit].append(it)
        elif it.op is BARRIER and it.pipe in (MTE1, M, FIX) and trace.is_cube is False:
            # The other way round is harmless: the vendor's headers drop a Cube core's barrier on V.
            said = Deadlock.NO_SUCH_PIPE(pipe=it.pipe, source=it.source)
            report.add(Deadlock, it.source.place, trace, partial(Evidence, said, (it,)))
            trace.halted = True
    for calls in uses.values():
        if reason := _why_missing(trace, calls[0].params):
            misuse(FlagMisuse.MISSING(flag=calls[0].params, source=calls[0].source, reason=reason), calls[0])
        if [it.op for it in calls] == [SET_FLAG, WAIT_FLAG] * (len(calls) // 2):
            continue
        up, last_set = 0, None
        for it in calls:
            if it.op is SET_FLAG and last_set:
                misuse(_set_twice(last_set, it), last_set, it)
            up, last_set = (up + 1, it) if it.op is SET_FLAG else (up - 1, None)
        if up > 0 and not trace.halted:
            last = next(it for it in reversed(calls) if it.op is SET_FLAG)
            flag = last.params
            left = FlagMisuse.LEFT_IN_QUEUE if flag.owner else FlagMisuse.LEFT_UP
            misuse(left(flag=flag, event=flag.event, owner=flag.owner, source=last.source), last)


def _set_twice(first: Instruction, second: Instruction) -> Message:
    for ours, theirs in ((first, second), (second, first)):
        if ours.params.owner and not theirs.params.owner:
            flag, owner = theirs.params, ours.params.owner
            return FlagMisuse.TAKEN(flag=flag, source=theirs.source, owner=owner, taken_at=ours.source)
    return FlagMisuse.TWICE(flag=first.params, first=first.source, second=second.source)


def _why_missing(trace: CoreTrace, flag: Flag) -> Message | None:
    if not flag.owner and not 0 <= flag.id < EVENT_IDS:
        return FlagMisuse.NO_SUCH_ID(last=EVENT_IDS - 1)
    if flag.pipes in trace.flag_pairs or flag.owner:
        return None
    if trace.is_cube or flag.pipes in VECTOR_FLAG_PAIRS:
        return FlagMisuse.NOT_ON_CUBE(source=flag.source, target=flag.target)
    return FlagMisuse.NOT_ON_VECTOR()


def explain_deadlock(
    trace: CoreTrace,
    stalled: Sequence[Sequence[Instruction]],
    blocked: tuple[object, Source] | None,
    report: Report,
) -> None:
    """`stalled` is each pipe's queue, headed by its wait; `blocked` is a call that waits for one of them."""
    key = tuple(queue[0].source.place for queue in stalled if queue)
    report.add(Deadlock, key, trace, partial(_story, trace, stalled, blocked))


def _story(
    trace: CoreTrace, stalled: Sequence[Sequence[Instruction]], blocked: tuple[object, Source] | None
) -> Evidence:
    waits = [queue[0] for queue in stalled if queue]
    held_sets = {it.params.bit: it for queue in stalled for it in reversed(queue) if it.op is SET_FLAG}
    waits.sort(key=lambda wait: (wait.params.bit in held_sets, trace.program.index(wait)))
    stories, sets = [], []
    for wait in waits:
        flag = wait.params
        who = {"pipe": wait.pipe, "source": wait.source, "flag": flag, "setter": flag.source}
        if held := held_sets.get(flag.bit):
            sets.append(held)
            stories.append(Deadlock.STUCK(**who, set_at=held.source))
            continue
        count = sum(it.op is SET_FLAG and it.params.bit == flag.bit for it in trace.program)
        tally = {0: Deadlock.NEVER, 1: Deadlock.ONLY_ONCE}.get(count, Deadlock.ONLY_TIMES)(n=count)
        stories.append(
            (Deadlock.NOT_SET_YET if wait.pipe is S or blocked else Deadlock.NOT_SET)(**who, tally=tally)
        )
        if other := _unmatched_set(trace, flag):
            stories.append(Deadlock.OTHER_ID(setter=flag.source, id=other.params.id, source=other.source))
    if blocked:
        stories.append(Deadlock.SCALAR_TOO(call=blocked[0], source=blocked[1]))
    elif any(wait.pipe is S for wait in waits):
        stories.append(Deadlock.SCALAR_WAITS())
    # In a circle, the first wait to be issued comes before its set.
    ending = Deadlock.CIRCLE if len(sets) == len(waits) else Deadlock.UNMATCHED
    said = ending(story=stories, flag=waits[0].params)
    return Evidence(said, (*waits, *sets), sources=(blocked[1],) if blocked else ())


def _unmatched_set(trace: CoreTrace, flag: Flag) -> Instruction | None:
    """A set of the same event under an id that nothing waits for."""
    waited = {it.params.bit for it in trace.program if it.op is WAIT_FLAG}
    sets = (it for it in trace.program if it.op is SET_FLAG and not it.params.owner)
    return next((it for it in sets if it.params.event == flag.event and it.params.bit not in waited), None)
