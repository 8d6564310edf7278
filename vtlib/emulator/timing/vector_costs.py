"""What a vector instruction costs: a start, then each repeat at its own rate or at that of UB's banks."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from vtlib.hardware import BLOCK_BYTES, ONLY_2201, REPEAT_BYTES, Chip, PerChip, banks, ceil_div

from ..moves import UB_COPY
from ..trace import Instruction
from ..vector.functions import Work
from ..vector.lanes import Steps

_PERIOD = 16  # repeats, after which any stride has come round to the same bank groups
# On 3510 a routine's passes share one start, and up to four repeats are added in registers, in one pass.
_RESTARTS_EACH_PASS = ONLY_2201
_REPEATS_IN_ONE_PASS = PerChip(1, 4)


class Pace(NamedTuple):
    """The cycles for a repeat of 16-bit and of wider types, from the vendor's tables of peak rates."""

    by_chip: PerChip[tuple[float, float]] = PerChip((1, 1), (1, 1))
    is_tree: bool = False  # it reduces a whole repeat, which takes longer to start

    def cycles(self, call: Instruction, chip: Chip) -> float:
        return self.by_chip.on(chip)[call.params.lanes.width < 128]


def cost_key(call: Instruction) -> Hashable:
    """All that the cost depends on."""
    shape = (
        (call.params.lanes, call.params.steps)
        if type(call.params) is Work
        else (call.params and call.params.cycles, call.writes[-1].size_bytes)
    )
    return (
        call.op,
        shape,
        call.writes[-1].dtype,
        call.writes[-1].start,
        *[access.start for access in call.reads],
    )


def vector_cycles(call: Instruction, chip: Chip) -> float:
    rates = chip.rates
    if call.op is UB_COPY:
        return rates.vector_start_cycles.value + ceil_div(call.writes[0].size_bytes, REPEAT_BYTES)
    if type(call.params) is not Work:  # a high-level call brings its own, and scratch is spoilt for nothing
        return call.params.cycles if call.params else 0
    pace: Pace = call.op.pace
    computing = pace.cycles(call, chip)
    lanes = call.params.lanes
    start = rates.vector_start_cycles.value + (rates.reduce_cycles.value if pace.is_tree else 0)
    cycles = start + sum(
        repeats * max(computing, least) for least, repeats in bank_cycles(call, chip).items()
    )
    has_scratch = len(call.writes) > 1  # for the results of its passes
    if pace.is_tree and has_scratch and lanes.repeats > _REPEATS_IN_ONE_PASS.on(chip):
        results = lanes.repeats
        while results > 1:  # each pass waits for the results of the one before, and reduces them
            results = ceil_div(results, lanes.width)
            cycles += (
                rates.vector_chain_cycles.value + start * _RESTARTS_EACH_PASS.on(chip) + results * computing
            )
    return cycles


def bank_cycles(call: Instruction, chip: Chip, starts: Sequence[int] = ()) -> Counter[float]:
    """How many repeats take each number of cycles in UB; with `starts`, if its operands lay there."""
    operands = (call.writes[-1], *call.reads)
    lanes = call.params.lanes
    dst, *sources = starts or [access.start for access in operands]
    if is_strided(call):
        blocks = sorted({lane * 8 // lanes.width for lane in lanes.active.tolist()})
        counts: Counter[float] = Counter()
        for repeat in range(min(lanes.repeats, _PERIOD)):
            written, *read = (
                [start + (repeat * step.repeat + block * step.block) * BLOCK_BYTES for block in blocks]
                if step
                else []
                for start, step in zip((dst, *sources), call.params.steps, strict=False)
            )
            cycles = banks.strided_cycles(written, [address for part in read for address in part])
            counts[cycles] += len(range(repeat, lanes.repeats, _PERIOD))
        return counts
    if len({access.size_bytes for access in operands}) > 1:  # they drift through each other's banks
        return Counter({1.0: lanes.repeats})
    counts = Counter()
    for kind, repeats in banks.conflicts(chip, dst, sources, lanes.repeats).items():
        counts[banks.repeat_cycles(chip, kind)] += repeats
    return counts


def is_strided(call: Instruction) -> bool:
    return any(step not in (None, Steps()) for step in call.params.steps)
