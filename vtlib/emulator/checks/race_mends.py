"""What would order a hazard, in the terms that the kernel already uses."""

from collections import defaultdict
from collections.abc import Iterator

from vtlib.hardware import FIX, MTE2, MTE3, M, Pipe, S, V
from vtlib.messages import N_, Message, Name

from ..signals import AWAIT_MATMUL
from ..trace import SET_FLAG, CoreTrace, Declaration, Instruction
from .hazards import WRITE_AFTER_WRITE, Hazard

ADD_FLAG = N_("Set {event} after {after} and wait for it before {before}.")
_ADD_BARRIER = {
    M: N_("Small mmads overlap: put {barrier} after {after} and before {before}."),
    V: N_("Without automatic sync, vector calls overlap: put {barrier} after {after} and before {before}."),
}
_COPIES_OVERLAP = N_(
    "{pipe} starts a copy before the last has ended: put {barrier} after {after} and before {before}."
)
_QUEUE_FOR = {
    frozenset((MTE2, V)): Message("a VECIN queue"),
    frozenset((V, MTE3)): Message("a VECOUT queue"),
    frozenset((MTE2, MTE3)): Message("a TQueBind(VECIN, VECOUT)"),
}


def mend_race(trace: CoreTrace, hazard: Hazard) -> Iterator[Message]:
    if _forgets_its_slot(trace, hazard):
        yield Message(
            "The flags take turns between ids, as for two buffers, but one tile uses the same bytes of {name} as "
            "the next. Give each slot its own offset, a whole tile from the other.",
            name=hazard.access.name,
        )
        return
    # The first to run may have been issued last.
    first, second = sorted((hazard.earlier, hazard.later), key=trace.program.index)
    between = {"after": first.source, "before": second.source, "pipe": first.pipe}
    if rival_request(trace, hazard):
        yield Message(
            "The two vector cores of a block have asked the Matmul for the same C. Give each its own share, "
            "or multiply only where {api[get_sub_block_idx]}() is 0."
        )
        return
    if len(_requests(trace, hazard)) > 1:
        yield Message(
            "The Matmul was asked for the same C again before it had answered. Give each request its own part of C, "
            "or give the first {api[wait_iterate_all=True]} and call {api[wait_iterate_all]} before the second."
        )
        return
    if first.pipe is second.pipe:
        barrier = Name(f"pipe_barrier(PIPE_{first.pipe})")
        yield Message(_ADD_BARRIER.get(first.pipe, _COPIES_OVERLAP), barrier=barrier, **between)
        return
    if (first.pipe, second.pipe) in trace.flag_pairs:
        yield Message(ADD_FLAG, event=f"{first.pipe}_{second.pipe}", **between)
        lines = (instruction.source for instruction in trace.program)
        if next(line for line in lines if line in (first.source, second.source)) != first.source:
            yield Message(
                "The first pass has nothing to wait for, so also set it once before the loop, "
                "and wait for it once after."
            )
    else:
        yield Message(
            "No flag joins {pipe} to {target}: put {api[pipe_barrier(PIPE_ALL)]} before {before}.",
            target=second.pipe,
            **between,
        )
    yield from _leave_to_queue(hazard.access.buffer.declaration, frozenset((first.pipe, second.pipe)))


def _leave_to_queue(declaration: Declaration, pipes: frozenset[Pipe]) -> Iterator[Message]:
    if not declaration.pipes or S in pipes:
        return
    if pipes == set(declaration.pipes):
        yield Message(
            "Better, let {owner} do that: {api[enque]} the tensor once it is filled, {api[deque]} it before its use, "
            "and free it after the last.",
            owner=declaration.owner,
        )
    else:
        yield Message(
            "Better, let {owner} do that: its position guards only {guarded}, and this use needs {needed}.",
            owner=declaration.owner,
            guarded="/".join(dict.fromkeys(pipe.name for pipe in declaration.pipes)),
            needed=_QUEUE_FOR.get(pipes, Message("another")),
        )


def rival_request(trace: CoreTrace, hazard: Hazard) -> Instruction | None:
    """Where a Cube core made two stores for two vector cores, the request for the later store."""
    requests = _requests(trace, hazard)
    return requests[-1] if requests and requests[0].core != requests[-1].core else None


def _requests(trace: CoreTrace, hazard: Hazard) -> list[Instruction]:
    """Those for which a Cube core made the two stores."""
    if hazard.earlier.core != trace.index or not hazard.earlier.pipe is hazard.later.pipe is FIX:
        return []
    latest = trace.latest(hazard.earlier.clock) + trace.latest(hazard.later.clock)
    return [*dict.fromkeys(wait.after[0] for wait in latest if wait.op is AWAIT_MATMUL)]


def _forgets_its_slot(trace: CoreTrace, hazard: Hazard) -> bool:
    """Whether the flags that would do are there, and take turns between ids while the bytes do not."""
    pipes = (hazard.earlier.pipe, hazard.later.pipe)
    access = hazard.access
    if not access.memory.on_chip or access.buffer.declaration.owner or pipes in ((M, M), (V, V)):
        return False
    ids: defaultdict[object, set[int]] = defaultdict(set)
    for instruction in trace.program:
        flag = instruction.params
        if (
            instruction.op is SET_FLAG
            and not flag.owner
            and pipes in (flag.pipes, (flag.target, flag.target))
        ):
            ids[instruction.source, flag.event].add(flag.id)
    writer = hazard.later if access in hazard.later.writes else hazard.earlier
    tiles = [
        work.writes[-1] for work in trace.by_pipe[writer.pipe] if work.source == writer.source and work.writes
    ]
    return any(len(used) > 1 for used in ids.values()) and len(tiles) > 1 and tiles[0].meets(tiles[1])


def mend_overlap(hazard: Hazard, has_signals: bool) -> Message:
    if hazard.earlier.op.atomic or hazard.later.op.atomic:
        return Message(
            "Atomic stores of one sort may meet each other, but nothing else. "
            "Put {api[sync_all]} between the two, or have the host clear the output."
        )
    if has_signals:
        return Message(
            "No barrier or flag orders these two. Put {api[sync_all]} between them, or a {api[cross_core_set_flag]} "
            "on the earlier one's pipe and its wait before the later; or give each core bytes of its own."
        )
    if hazard.kind is WRITE_AFTER_WRITE:
        return Message(
            "Nothing orders two cores, even where their values agree. Give each core its own offset from "
            "{api[get_block_idx]}(), and stop it at the end of its own share."
        )
    return Message(
        "Nothing orders two cores, even where their values agree. Give each core its own offset from "
        "{api[get_block_idx]}(), and stop it at the end of its own share; or, if one needs the other's result, "
        "put {api[sync_all]} between the two. To add into the same bytes, use {api[set_atomic_add]}."
    )
