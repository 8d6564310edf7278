"""What a vector instruction costs: a start, then each repeat at its own rate or at that of UB's banks."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from vtlib.emulator.instruction import Instruction
from vtlib.emulator.vector.functions import Work
from vtlib.emulator.vector.lanes import Steps
from vtlib.hardware import BLOCK_BYTES, Chip, banks, ceil_div

_PERIOD = 16  # repeats, after which any stride has come round to the same bank groups


class Pace(NamedTuple):
    """The cycles for a repeat of 16-bit and of wider types, from the vendor's tables of peak rates."""

    on_2201: tuple[float, float] = (1, 1)
    on_3510: tuple[float, float] = (1, 1)
    is_tree: bool = False  # it reduces a whole repeat, which takes longer to start
    in_passes: bool = False  # it is a routine of several such instructions

    def cycles(self, it: Instruction, chip: Chip) -> float:
        return (self.on_3510 if chip.arch == 3510 else self.on_2201)[it.params.lanes.width < 128]


def cost_key(it: Instruction) -> Hashable:
    """All that the cost depends on."""
    shape = (it.params.lanes, it.params.steps) if type(it.params) is Work else it.writes[-1].size_bytes
    return (it.op, shape, it.writes[-1].dtype, it.writes[-1].start, *[access.start for access in it.reads])


def vector_ns(pace: Pace, it: Instruction, chip: Chip, cores: int) -> float:
    rates, computing, lanes = chip.rates, pace.cycles(it, chip), it.params.lanes
    start = rates.vector_start_cycles.value + pace.is_tree * rates.reduce_cycles.value
    cycles = start + sum(repeats * max(computing, least) for least, repeats in bank_cycles(it, chip).items())
    if pace.in_passes and chip.arch == 2201:
        results = lanes.repeats
        while results > 1:  # each pass waits for the results of the one before, and reduces them
            results = ceil_div(results, lanes.width)
            cycles += rates.vector_chain_cycles.value + start + results * computing
    return cycles * chip.cycle_ns


def fused_ns(pace: Pace, it: Instruction, chip: Chip) -> float:
    """Inside another call's loop: it has no start-up, reads registers, and issues two plain repeats a cycle."""
    cycles = pace.cycles(it, chip)
    return float(it.params.lanes.repeats * (cycles if cycles > 1 or pace.is_tree else 0.5) * chip.cycle_ns)


def bank_cycles(it: Instruction, chip: Chip, starts: Sequence[int] = ()) -> Counter[float]:
    """How many repeats take each number of cycles in UB; with `starts`, if its operands lay there."""
    operands, lanes, steps = (it.writes[-1], *it.reads), it.params.lanes, it.params.steps
    dst, *sources = starts or [access.start for access in operands]
    if is_strided(it):
        blocks = sorted({lane * 8 // lanes.width for lane in lanes.active.tolist()})
        counts: Counter[float] = Counter()
        for repeat in range(min(lanes.repeats, _PERIOD)):
            written, *read = (
                [start + (repeat * step.repeat + block * step.block) * BLOCK_BYTES for block in blocks]
                if step
                else []
                for start, step in zip((dst, *sources), steps, strict=False)
            )
            cycles = banks.strided_cycles(chip, written, [address for part in read for address in part])
            counts[cycles] += len(range(repeat, lanes.repeats, _PERIOD))
        return counts
    if len({access.size_bytes for access in operands}) > 1:  # they drift through each other's banks
        return Counter({1.0: lanes.repeats})
    counts = Counter()
    for kind, repeats in banks.conflicts(chip, dst, sources, lanes.repeats).items():
        counts[banks.repeat_cycles(chip, kind)] += repeats
    return counts


def is_strided(it: Instruction) -> bool:
    return any(step not in (None, Steps()) for step in it.params.steps)
