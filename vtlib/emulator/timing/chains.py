"""When a vector call begins and ends, given the call before it."""

from collections.abc import Hashable

from vtlib.hardware import ONLY_3510, Chip

from ..trace import Instruction
from ..vector.functions import Work
from .vector_costs import cost_key, fused_cycles, vector_cycles

_FUSES = ONLY_3510  # with no flag or barrier between two calls, its compiler makes one loop of them


class Chains:
    """One for a launch, whose cores repeat each other's calls."""

    def __init__(self, chip: Chip) -> None:
        self._chip = chip
        self._fuses = _FUSES.on(chip)
        self.wait_ns = chip.rates.vector_chain_cycles.value * chip.cycle_ns
        self._costs: dict[Hashable, float] = {}

    def span(
        self, call: Instruction, ready_ns: float, before: Instruction | None, began_ns: float
    ) -> tuple[float, float]:
        key = cost_key(call)
        cost = self._costs.get(key)
        if cost is None:
            cost = self._costs[key] = vector_cycles(call, self._chip) * self._chip.cycle_ns
        if before is None or before.after:
            return ready_ns, ready_ns + cost
        reduced = before.op.pace and before.op.pace.is_tree
        if self._fuses and call.clock is before.clock and not reduced and _are_alike(call, before):
            return ready_ns, ready_ns + fused_cycles(call, self._chip) * self._chip.cycle_ns
        # Results come repeat by repeat, so a long call hides the wait for them. A reduction's come at its end.
        usable_ns = (before.end_ns if reduced else began_ns) + self.wait_ns
        if usable_ns > ready_ns and _depends_on(call, before):
            ready_ns = usable_ns
        return ready_ns, ready_ns + cost


def _are_alike(call: Instruction, before: Instruction) -> bool:
    """Whether it carries on from the other, over as many elements. A reduction has loops of its own."""
    if type(call.params) is not Work or type(before.params) is not Work or call.op.pace.is_tree:
        return False
    return call.params.lanes.repeats == before.params.lanes.repeats and _depends_on(call, before)


def _depends_on(call: Instruction, before: Instruction) -> bool:
    """Whether one reads a tensor that the other writes. Like the compiler, this goes by whole tensors."""
    for reader, writer in ((call, before), (before, call)):
        written = writer.writes[-1].buffer.declaration.start
        for access in reader.reads:
            if access.buffer.declaration.start == written:
                return True
    return False
