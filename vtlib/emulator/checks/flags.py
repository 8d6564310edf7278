"""Flags and barriers that do not exist, flags set twice or left set; and the story of a deadlock."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from vtlib.hardware import EVENT_IDS, FIX, MTE1, M, S
from vtlib.hardware.pipes import VECTOR_FLAG_PAIRS
from vtlib.messages import N_, Message, Name

from ..findings import Evidence, Report
from ..trace import BARRIER, SET_FLAG, WAIT_FLAG, CoreTrace, Flag, Instruction, Source


def check_flags(trace: CoreTrace, report: Report) -> None:
    uses: defaultdict[int, list[Instruction]] = defaultdict(list)
    for instruction in trace.program:
        if type(instruction.params) is Flag:
            uses[instruction.params.bit].append(instruction)
        elif instruction.op is BARRIER and instruction.pipe in (MTE1, M, FIX) and trace.is_cube is False:
            # The other way round is harmless: the vendor's headers drop a Cube core's barrier on V.
            report.add("deadlock", instruction.source.place, trace, _no_such_pipe(instruction))
            trace.halted = True
    for calls in uses.values():
        for misuse in _misuses(trace, calls):
            key = (
                misuse.said.code,
                calls[0].params.event,
                *(call.source.place for call in misuse.instructions),
            )
            report.add("flag-misuse", key, trace, misuse)


def _no_such_pipe(barrier: Instruction) -> Evidence:
    said = Message(
        "{barrier} ({source}) waits for a pipe that a vector core lacks, and hangs the chip. A vector core has "
        "MTE2 (loads), V and MTE3 (stores): name one of those, or remove it.",
        barrier=Name(f"pipe_barrier(PIPE_{barrier.pipe})"),
        source=barrier.source,
    )
    return Evidence(said, (barrier,))


def _misuses(trace: CoreTrace, calls: list[Instruction]) -> Iterator[Evidence]:
    """Of the sets and waits of one flag."""
    first = calls[0]
    if reason := _why_missing(trace, first.params):
        said = Message(
            "{flag} ({source}) does not exist: {reason}.",
            flag=first.params,
            source=first.source,
            reason=reason,
        )
        yield Evidence(said, (first,))
    sets = [call for call in calls if call.op is SET_FLAG]
    if sets != calls[::2]:
        for earlier, later in pairwise(calls):
            if earlier.op is later.op is SET_FLAG:
                yield Evidence(_set_twice(earlier, later), (earlier, later))
    if 2 * len(sets) > len(calls) and not trace.halted:
        yield Evidence(_left_up(sets[-1]), (sets[-1],))


def _why_missing(trace: CoreTrace, flag: Flag) -> Message | None:
    if flag.owner:
        return None
    if not 0 <= flag.id < EVENT_IDS:
        return Message(
            "ids run from 0 to {last}, and hand-written code should keep to 0-5", last=EVENT_IDS - 1
        )
    if flag.pipes in trace.flag_pairs:
        return None
    if trace.is_cube or flag.pipes in VECTOR_FLAG_PAIRS:
        return Message(
            "no flag joins {source} to {target} on a Cube core", source=flag.source, target=flag.target
        )
    return Message("a vector core has flags between S, MTE2 (loads), V and MTE3 (stores), and no others")


def _set_twice(first: Instruction, second: Instruction) -> Message:
    by_hand, by_queue = sorted((first, second), key=lambda call: bool(call.params.owner))
    if by_queue.params.owner and not by_hand.params.owner:
        return Message(
            "{flag} is set at {source} while {owner} holds that id ({taken_at}). Queues and hand-written flags share "
            "each event's ids. Take a free one with the TPipe's {api[alloc_event_id]}, or with {api[fetch_event_id]} "
            "just before the set.",
            flag=by_hand.params,
            source=by_hand.source,
            owner=by_queue.params.owner,
            taken_at=by_queue.source,
        )
    return Message(
        "{flag} is set at {first} and again at {second}, with no wait between. What the chip does then is undefined, "
        "and it may hang. Wait for it first, or give each buffer its own event id.",
        flag=first.params,
        first=first.source,
        second=second.source,
    )


def _left_up(last: Instruction) -> Message:
    flag = last.params
    if flag.owner:
        return Message(
            "the tensor that is enqueued at {source} is still in {owner} when the kernel ends, so its {event} flag "
            "stays up. Every {api[enque]} needs a {api[deque]}: is the last tile left out?",
            source=last.source,
            owner=flag.owner,
            event=flag.event,
        )
    return Message(
        "{flag}, set at {source}, is still up when the kernel ends, and would let a wait in the next kernel through "
        "too early. Wait for it before the end, or skip the last set.",
        flag=flag,
        source=last.source,
    )


def explain_deadlock(
    trace: CoreTrace,
    stalled: Sequence[Sequence[Instruction]],
    held_call: object,
    held_at: Source,
    report: Report,
) -> None:
    """`stalled` is each stuck pipe's queue, headed by its wait; `held_call` waits for one of them."""
    key = frozenset(queue[0].source.place for queue in stalled)
    report.add("deadlock", key, trace, _story(trace, stalled, held_call, held_at))


def _story(
    trace: CoreTrace, stalled: Sequence[Sequence[Instruction]], held_call: object, held_at: Source
) -> Evidence:
    held_sets = {
        call.params.bit: call for queue in stalled for call in reversed(queue) if call.op is SET_FLAG
    }
    waits = [queue[0] for queue in stalled]
    waits.sort(key=lambda wait: (wait.params.bit in held_sets, trace.program.index(wait)))
    sets = [held_sets[wait.params.bit] for wait in waits if wait.params.bit in held_sets]
    story = [
        sentence
        for wait in waits
        for sentence in _why_stuck(
            trace, wait, held_sets.get(wait.params.bit), bool(held_call) or wait.pipe is S
        )
    ]
    if held_call:
        story.append(
            Message(
                "The scalar unit then waits too, at {call} ({source}), so nothing more is issued.",
                call=held_call,
                source=held_at,
            )
        )
    elif any(wait.pipe is S for wait in waits):
        story.append(Message("While S waits, nothing more is issued."))
    ending = N_(
        "{story} Each wait needs one set with the same id. A buffer's first use needs none: skip that wait, "
        "or set the flag once before the loop."
    )
    if len(sets) == len(waits):  # in a circle, the first wait to be issued comes before its set
        ending = N_(
            "{story} That is a circle, and it starts where {flag} is waited for before it is set. If this is a "
            "buffer's first use, skip that wait, or set the flag before the loop and wait for it after. "
            "If not, set it earlier."
        )
    return Evidence(Message(ending, story=story, flag=waits[0].params), (*waits, *sets))


def _why_stuck(
    trace: CoreTrace, wait: Instruction, held_set: Instruction | None, is_cut_short: bool
) -> Iterator[Message]:
    flag = wait.params
    facts = {"pipe": wait.pipe, "source": wait.source, "flag": flag, "setter": flag.source}
    if held_set:
        yield Message(
            "{pipe} waits at {source} for {flag}, whose set ({set_at}) is stuck behind {setter}'s own wait.",
            set_at=held_set.source,
            **facts,
        )
        return
    sets = [call for call in trace.program if call.op is SET_FLAG and call.params.event == flag.event]
    count = sum(call.params.bit == flag.bit for call in sets)
    tally = {0: N_("never sets"), 1: N_("sets only once")}.get(count, N_("sets only {n} times"))
    yield Message(
        "{pipe} waits at {source} for {flag}, which {setter} {tally} before that."
        if is_cut_short
        else "{pipe} waits at {source} for {flag}, which {setter} {tally}.",
        tally=Message(tally, n=count),
        **facts,
    )
    waited = {call.params.bit for call in trace.program if call.op is WAIT_FLAG}
    if other := next(
        (call for call in sets if not call.params.owner and call.params.bit not in waited), None
    ):
        yield Message(
            "{setter} does set id {id} ({source}), which has no wait.",
            setter=flag.source,
            id=other.params.id,
            source=other.source,
        )
