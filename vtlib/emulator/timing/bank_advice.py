"""Advice on bank conflicts, with a mend that suits how the learner placed the tensors."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

from vtlib.hardware import BLOCK_BYTES, Chip, V, banks
from vtlib.messages import Message

from ..findings import Advice, Evidence, Region
from ..trace import Access, CoreTrace, Declaration, Instruction
from ..vector.functions import Work
from .vector_costs import bank_cycles, cost_key, is_strided


def bank_advice(trace: CoreTrace, chip: Chip, least_ns: float) -> Iterator[Advice]:
    """Of the call that loses most."""
    calls = [call for call in trace.by_pipe[V] if type(call.params) is Work]
    keys = list(map(cost_key, calls))
    examples = dict(zip(keys, calls, strict=True))
    losses = {examples[key]: count * _loss_ns(examples[key], chip) for key, count in Counter(keys).items()}
    stake_ns = sum(losses.values())
    if stake_ns < least_ns or not losses:
        return
    call = max(losses, key=losses.__getitem__)
    starts = [source.start for source in call.reads]
    kinds = banks.conflicts(chip, call.writes[-1].start, starts, call.params.lanes.repeats)
    facts = {"what": call.said, "source": call.source}
    if is_strided(call):
        said = Message(
            "the {what} ({source}) has a block stride that brings a repeat's blocks back to the same bank groups, so "
            "a repeat takes up to {cycles} cycles. Pad each row by a block, so that the stride is odd.",
            cycles=max(bank_cycles(call, chip)),
            **facts,
        )
    elif "read-read" not in kinds and stake_ns < 5 * least_ns:
        return  # most packed layouts have the other kind, and its cost rests on one measured run
    elif mend := _mend(trace, call, chip):
        first, *others = {source.start: _placed(source) for source in call.reads}.values()
        said = Message(
            "the {what} ({source}) reads {sources} from the same bank groups, so each repeat takes two cycles. Start them 256 B apart, modulo 512. {mend}"  # noqa: E501
            if "read-read" in kinds
            else "the {what} ({source}) reads {sources} while it writes {dst} in the same bank. {mend}",
            sources=Message("{first} and {second}", first=first, second=others[0]) if others else first,
            dst=_placed(call.writes[-1]),
            mend=mend,
            **facts,
        )
    else:
        return
    yield "bank-conflict", Evidence(said, (call,), Region.of((call.writes + call.reads)[-1]), stake_ns)


def _loss_ns(call: Instruction, chip: Chip, starts: Sequence[int] = ()) -> float:
    sources = len({source.start for source in call.reads})
    # Two strided sources meet now and then wherever they lie.
    best = 2 if is_strided(call) else banks.repeat_cycles(chip, banks.unavoidable(chip, sources))
    least = max(call.op.pace.cycles(call, chip), best)
    counts = bank_cycles(call, chip, starts)
    return float(sum(repeats * max(0, cycles - least) for cycles, repeats in counts.items()) * chip.cycle_ns)


def _mend(trace: CoreTrace, call: Instruction, chip: Chip) -> Message | None:
    """A TPipe chooses the addresses, so the way to move a queue is to allocate a little before it."""
    operands = (call.writes[-1], *call.reads)
    movable = [operand.buffer.declaration for operand in operands if operand.buffer.declaration.owner]
    if not movable:
        return Message("layout_ub(..., conflict_free=True) proposes addresses.")

    def loss_ns(move: tuple[int, Declaration]) -> float:
        pad, declaration = move
        return _loss_ns(
            call, chip, [operand.start + pad * (operand.start >= declaration.start) for operand in operands]
        )

    movable.sort(key=lambda declaration: declaration.start)
    room = chip.ub_bytes - max(declaration.stop for declaration in trace.declarations)
    pads = range(0, min(max(room, 0), banks.ROW_BYTES) + 1, BLOCK_BYTES)
    pad, declaration = min(product(pads, movable), key=loss_ns)
    if not pad:
        return None
    return Message(
        "To move {owner}, give a spare TBuf {size} B just before its {api[init_buffer]} ({source}).",
        owner=declaration.owner,
        size=pad,
        source=declaration.source,
    )


def _placed(access: Access) -> Message:
    return Message("{name} (UB byte {start})", name=access.name, start=access.start)
