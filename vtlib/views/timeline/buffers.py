"""A core's buffers, and every use of each."""

from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

from vtlib.emulator import CoreTrace, Declaration, Instruction
from vtlib.messages import tr

_MOST_DECLARATIONS = 256  # a kernel may declare its tensors again in each round of its loop
_MOST_PARTS = 8  # a tensor that is written at more places than this is not slots, but one thing in pieces
_MOST_SLOTS = 64


class Use(NamedTuple):
    by: Instruction
    writes: bool
    start: int
    stop: int


@dataclass(frozen=True, eq=False)
class Slot:
    """A tensor, or one of the parts of it that are used in turn. Its uses are in the order of time."""

    memory: str
    start: int
    stop: int
    name: str
    uses: list[Use]


def slots_of(trace: CoreTrace) -> list[Slot]:
    """By memory and address."""
    uses_of: dict[tuple[str, int, int, str], list[Use]] = {
        _key(declaration): [] for declaration in trace.declarations[:_MOST_DECLARATIONS]
    }
    for call in chain(*trace.by_pipe):
        for writes, accesses in (False, call.reads), (True, call.writes):
            for access in accesses:
                uses_of.get(_key(access.buffer.declaration), []).append(
                    Use(call, writes, access.start, access.stop)
                )
    slots = []
    for (memory, start, stop, name), uses in sorted(uses_of.items())[:_MOST_SLOTS]:
        uses.sort(key=lambda use: (use.by.start_ns, use.writes))
        cuts = [cut for cut in _cuts(uses) if start < cut < stop]
        for low, high in pairwise([start, *cuts, stop]):
            own = [use for use in uses if use.start < high and low < use.stop]
            names = (use.by.writes[-1].name for use in own if use.writes and cuts)
            slots.append(Slot(memory, low, high, next(names, name) or tr("unused"), own))
    return slots


def _cuts(uses: list[Use]) -> list[int]:
    """Where a tensor falls into parts that are written apart. What is read whole is one thing."""
    written = sorted({use.start for use in uses if use.writes})
    if len(written) > _MOST_PARTS:
        return []
    return [cut for cut in written if all(use.writes or not use.start < cut < use.stop for use in uses)]


def _key(declaration: Declaration) -> tuple[str, int, int, str]:
    return declaration.memory.name, declaration.start, declaration.stop, declaration.name or declaration.owner
