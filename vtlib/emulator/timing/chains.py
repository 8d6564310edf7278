"""When a vector call begins and ends, given the call before it."""

from collections.abc import Hashable
from typing import NamedTuple

from vtlib.hardware import MTE2, ONLY_3510, Chip, PerChip, Pipe, V

from ..trace import CoreTrace, Instruction
from ..vector.functions import Work
from .vector_costs import cost_key, vector_cycles

_FUSES = ONLY_3510  # with no flag or barrier between two calls, its compiler makes one loop of them
# The vendor's routines that fetch their result through the scalar unit, which issues nothing meanwhile.
_FETCHING = PerChip({"reduce_sum", "reduce_max", "reduce_min"}, {"reduce_sum"})


class _Loop(NamedTuple):
    """The cycles for one turn are the greater: it stores a result a cycle, while its slow calls queue apart."""

    storing: float = 0
    queueing: float = 0

    def plus(self, call: Instruction, chip: Chip) -> "_Loop":
        cycles = call.op.pace.cycles(call, chip)
        return _Loop(self.storing + 1, self.queueing + (cycles if cycles > 1 else 0))


class Chains:
    """One for a launch, whose cores repeat each other's calls."""

    def __init__(self, chip: Chip) -> None:
        self._chip = chip
        self._fuses = _FUSES.on(chip)
        self._fetching = _FETCHING.on(chip)
        self._wait_ns = chip.rates.vector_chain_cycles.value * chip.cycle_ns
        self._costs: dict[Hashable, float] = {}
        self._loops: dict[int, _Loop] = {}  # by core

    def span(
        self, call: Instruction, ready_ns: float, before: Instruction | None, began_ns: float
    ) -> tuple[float, float]:
        if before and not before.after:
            reduced = before.op.pace and before.op.pace.is_tree
            loop = self._loops.pop(call.core, None)
            if self._fuses and call.clock is before.clock and not reduced and _are_alike(call, before):
                loop = loop or _Loop().plus(before, self._chip)
                longer = self._loops[call.core] = loop.plus(call, self._chip)
                cycles = call.params.lanes.repeats * (max(longer) - max(loop))
                return ready_ns, ready_ns + cycles * self._chip.cycle_ns
            # Results come repeat by repeat, so a long call hides the wait. A reduction's come at its end.
            if reduced and before.op.name not in self._fetching:
                began_ns = before.end_ns
            usable_ns = began_ns + self._wait_ns
            if usable_ns > ready_ns and _depends_on(call, before):
                ready_ns = usable_ns
        key = cost_key(call)
        cost = self._costs.get(key)
        if cost is None:
            cost = self._costs[key] = vector_cycles(call, self._chip) * self._chip.cycle_ns
        return ready_ns, ready_ns + cost


def held_by_reductions(trace: CoreTrace, chip: Chip) -> dict[Instruction, Instruction]:
    """The first load and the first vector call after each routine that fetches its result, with that routine."""
    fetching = _FETCHING.on(chip)
    held = {}
    pending: dict[Pipe, Instruction] = {}
    for call in trace.executed:
        if call.pipe in pending and call.op.apply:
            held[call] = pending.pop(call.pipe)
        if call.op.name in fetching:
            pending = {MTE2: call, V: call}
    return held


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
