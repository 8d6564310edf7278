"""Advice on bank conflicts, with a mend that suits how the learner placed the tensors."""

from collections import Counter
from collections.abc import Sequence

from vtlib.emulator.access import Access
from vtlib.emulator.instruction import Instruction
from vtlib.emulator.trace import CoreTrace
from vtlib.emulator.vector.cost import bank_cycles, cost_key, is_strided
from vtlib.emulator.vector.table import ROWS
from vtlib.hardware import BLOCK_BYTES, Chip, banks
from vtlib.hardware.pipes import V
from vtlib.messages import Message
from vtlib.messages.findings import BankConflict as Say


def bank_advice(trace: CoreTrace, chip: Chip, least_ns: float) -> tuple[Message, float, Instruction] | None:
    """What to say, the time at stake, and the instruction that loses most."""
    computing = [it for it in trace.by_pipe[V] if it.params is not None]
    keys = list(map(cost_key, computing))
    examples = dict(zip(keys, computing, strict=True))
    losses = {examples[key]: count * _loss_ns(examples[key], chip) for key, count in Counter(keys).items()}
    if (stake_ns := sum(losses.values())) < least_ns or not losses:
        return None
    it = max(losses, key=losses.__getitem__)
    facts = {"what": it.said, "source": it.source}
    if is_strided(it):
        return Say.STRIDED(**facts, cycles=max(bank_cycles(it, chip))), stake_ns, it
    starts = [access.start for access in it.reads]
    is_read_read = "read-read" in banks.conflicts(chip, it.writes[-1].start, starts, it.params.lanes.repeats)
    if not is_read_read and stake_ns < 5 * least_ns:
        return None  # most packed layouts have this kind, and its cost rests on one measured run
    is_by_hand = not any(access.buffer.declaration.owner for access in it.writes + it.reads)
    if not (mend := Say.PROPOSE() if is_by_hand else _spacer(trace, it, chip)):
        return None
    places = list({access.start: _placed(access) for access in it.reads}.values())
    sources = places[0] if len(places) == 1 else Say.BOTH(first=places[0], second=places[1])
    clash = Say.READ_READ if is_read_read else Say.READ_WRITE
    return clash(**facts, sources=sources, dst=_placed(it.writes[-1]), mend=mend), stake_ns, it


def _loss_ns(it: Instruction, chip: Chip, starts: Sequence[int] = ()) -> float:
    computing = ROWS[it.op.name].pace.cycles(it, chip)
    sources = len({access.start for access in it.reads})
    # Two strided sources meet now and then wherever they lie.
    best = 2 if is_strided(it) else banks.repeat_cycles(chip, banks.unavoidable(chip, sources))
    counts = bank_cycles(it, chip, starts)
    return sum(n * max(0, cycles - max(computing, best)) for cycles, n in counts.items()) * chip.cycle_ns


def _spacer(trace: CoreTrace, it: Instruction, chip: Chip) -> Message | None:
    """A TPipe chooses the addresses, so the way to move a queue is to allocate a little before it."""
    operands = (it.writes[-1], *it.reads)
    room = chip.ub_bytes - max(home.stop for home in trace.declarations)
    choices = [
        (
            _loss_ns(it, chip, [a.start + pad * (a.start >= home.start) for a in operands]),
            pad,
            home.start,
            home,
        )
        for home in {access.buffer.declaration for access in operands}
        for pad in range(BLOCK_BYTES, min(room, banks.ROW_BYTES) + 1, BLOCK_BYTES)
        if home.owner
    ]
    loss_ns, pad, _, home = min(choices, key=lambda choice: choice[:3], default=(0, 0, 0, None))
    if home is None or loss_ns >= _loss_ns(it, chip):
        return None
    return Say.SPACER(size=pad, owner=home.owner, source=home.source)


def _placed(access: Access) -> Message:
    return Say.PLACED(name=access.name, start=access.start)
