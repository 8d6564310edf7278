"""Flags that do not exist, are set twice or are left set; and the story of a deadlock."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from vtlib.emulator.findings import Evidence, Report
from vtlib.emulator.memory import Source
from vtlib.emulator.trace import SET_FLAG, WAIT_FLAG, CoreTrace, Flag, Instruction
from vtlib.hardware.pipes import CUBE_FLAG_PAIRS, EVENT_IDS, VECTOR_FLAG_PAIRS, S


def check_flags(trace: CoreTrace, report: Report) -> None:
    def misuse(what: str, text: str, *calls: Instruction) -> None:
        key = (what, calls[0].params.event, *(call.source for call in calls))
        report.add("flag-misuse", key, trace, partial(Evidence, text, calls))

    uses: defaultdict[Flag, list[Instruction]] = defaultdict(list)
    for it in trace.program:
        if type(it.params) is Flag:
            uses[it.params].append(it)
    for flag, calls in uses.items():
        if not isinstance(flag.id, int):  # a queue keeps its own flags in order
            if calls[-1].op is SET_FLAG and not flag.id.may_stay_up and not trace.halted:
                text = (
                    f"the tensor that is enqueued at {calls[-1].source} is still in {flag.id} when the "
                    f"kernel ends, so its {flag.event} flag stays up. Every enque needs a deque: is the last tile "
                    "left out?"
                )
                misuse("left", text, calls[-1])
            continue
        if reason := _why_missing(trace, flag):
            misuse("missing", f"{flag} ({calls[0].source}) does not exist: {reason}.", calls[0])
        if [it.op for it in calls] == [SET_FLAG, WAIT_FLAG] * (len(calls) // 2):
            continue
        up, last_set = 0, None
        for it in calls:
            if it.op is WAIT_FLAG:
                up, last_set = up - 1, None
                continue
            if last_set:
                text = (
                    f"{flag} is set at {last_set.source} and again at {it.source}, with no "
                    "wait between. A flag is one bit, not a counter, so a set is lost and the chip may hang. Wait "
                    "for it first, or give each buffer its own event id."
                )
                misuse("twice", text, last_set, it)
            up, last_set = up + 1, it
        if up > 0 and not trace.halted:
            last_set = next(it for it in reversed(calls) if it.op is SET_FLAG)
            text = (
                f"{flag}, set at {last_set.source}, is still up when the kernel ends, and would let a "
                "wait in the next kernel through too early. Wait for it before the end, or skip the last set."
            )
            misuse("left", text, last_set)


def _why_missing(trace: CoreTrace, flag: Flag) -> str:
    if isinstance(flag.id, int) and not 0 <= flag.id < EVENT_IDS:
        return f"ids run from 0 to {EVENT_IDS - 1}, and hand-written code should keep to 0-5"
    pair = (flag.source, flag.target)
    memories = {declaration.memory.name for declaration in trace.declarations}
    if pair in VECTOR_FLAG_PAIRS and (not memories or "UB" in memories):
        return ""
    if pair in CUBE_FLAG_PAIRS and memories != {"UB"}:
        return ""
    if memories - {"UB"}:
        return f"no flag joins {flag.source} to {flag.target} on a Cube core"
    return "a vector core has flags between S, MTE2 (loads), V and MTE3 (stores), and no others"


def explain_deadlock(
    trace: CoreTrace, stalled: Sequence[Sequence[Instruction]], blocked: tuple[str, Source] | None
) -> Evidence:
    """`stalled` is each pipe's queue, headed by its wait; `blocked` is a call that waits for one of them."""
    waits = [queue[0] for queue in stalled if queue]
    held_sets = {it.params: it for queue in stalled for it in reversed(queue) if it.op is SET_FLAG}
    waits.sort(key=lambda wait: (wait.params in held_sets, trace.program.index(wait)))
    stories, sets = [], []
    for wait in waits:
        flag = wait.params
        story = f"{wait.pipe} waits at {wait.source} for {flag}"
        if held := held_sets.get(flag):
            sets.append(held)
            stories.append(f"{story}, whose set ({held.source}) is stuck behind {held.pipe}'s own wait.")
        else:
            count = sum(it.op is SET_FLAG and it.params == flag for it in trace.program)
            tally = {0: "never sets", 1: "sets only once"}.get(count, f"sets only {count} times")
            stories.append(
                f"{story}, which {flag.source} {tally}{' before that' * (wait.pipe is S or bool(blocked))}."
            )
            if unmatched := _unmatched_set(trace, flag):
                other = f"id {unmatched.params.id} ({unmatched.source})"
                stories.append(f"{flag.source} does set {other}, which has no wait.")
    if blocked:
        stories.append(
            f"The scalar unit then waits too, at {blocked[0]} ({blocked[1]}), so nothing more is issued."
        )
    elif any(wait.pipe is S for wait in waits):
        stories.append("While S waits, nothing more is issued.")
    if len(sets) == len(waits):
        first = waits[0]  # in a circle, the first wait to be issued comes before its set
        stories.append(
            f"That is a circle, and it starts where {first.params} is waited for before it is set. If this is a "
            "buffer's first use, skip that wait, or set the flag before the loop and wait for it after. If not, "
            "set it earlier."
        )
    else:
        stories.append(
            "Each wait needs one set with the same id. A buffer's first use needs none: skip that wait, or set "
            "the flag once before the loop."
        )
    return Evidence(" ".join(stories), (*waits, *sets), sources=(blocked[1],) if blocked else ())


def _unmatched_set(trace: CoreTrace, flag: Flag) -> Instruction | None:
    """A set of the same event under an id that nothing waits for."""
    waited = {it.params for it in trace.program if it.op is WAIT_FLAG}
    sets = (it for it in trace.program if it.op is SET_FLAG and isinstance(it.params.id, int))
    return next((it for it in sets if it.params.event == flag.event and it.params not in waited), None)
