"""When a vector call begins and ends, given the call before it."""

from collections.abc import Hashable

from vtlib.emulator.instruction import Instruction
from vtlib.emulator.vector.cost import Pace, cost_key, fused_ns
from vtlib.emulator.vector.functions import Work
from vtlib.emulator.vector.table import ROWS
from vtlib.hardware import Chip


class Chains:
    """One for a launch, whose cores repeat each other's calls."""

    def __init__(self, chip: Chip) -> None:
        self._chip, self._fuses = chip, chip.arch == 3510
        self.wait_ns = chip.rates.vector_chain_cycles.value * chip.cycle_ns
        self._costs: dict[Hashable, float] = {}

    def span(
        self, it: Instruction, ready_ns: float, before: Instruction | None, began_ns: float
    ) -> tuple[float, float]:
        key = cost_key(it)
        cost = self._costs.get(key)
        if cost is None:
            cost = self._costs[key] = it.op.busy_ns(it, self._chip, 1)
        if before is None:
            return ready_ns, ready_ns + cost
        reduced = _pace(before).is_tree
        # With no flag or barrier between them, 3510's compiler makes one loop of the two.
        if self._fuses and it.clock is before.clock and not reduced and _are_alike(it, before):
            return ready_ns, ready_ns + fused_ns(_pace(it), it, self._chip)
        # Results come repeat by repeat, so a long call hides the wait for them. A reduction's come at its end.
        usable_ns = (before.end_ns if reduced else began_ns) + self.wait_ns
        if usable_ns > ready_ns and _depends_on(it, before):
            ready_ns = usable_ns
        return ready_ns, ready_ns + cost


def _pace(it: Instruction) -> Pace:
    return ROWS[it.op.name].pace


def _are_alike(it: Instruction, before: Instruction) -> bool:
    """Whether it carries on from the other, over as many elements."""
    if type(it.params) is not Work or type(before.params) is not Work:
        return False
    return it.params.lanes.repeats == before.params.lanes.repeats and _depends_on(it, before)


def _depends_on(it: Instruction, before: Instruction) -> bool:
    """Whether one reads a tensor that the other writes. Like the compiler, this goes by whole tensors."""
    for reader, writer in ((it, before), (before, it)):
        written = writer.writes[-1].buffer.declaration.start
        for access in reader.reads:
            if access.buffer.declaration.start == written:
                return True
    return False
