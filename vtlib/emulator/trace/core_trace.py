"""All that one core did, and what is known to come before what."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from vtlib.hardware import FIX, MTE2, MTE3, Pipe, S, V
from vtlib.hardware.pipes import CUBE_FLAG_PAIRS, VECTOR_FLAG_PAIRS
from vtlib.messages import tr

from .access import Access
from .instruction import FLAGGED, Clock, Instruction
from .memory import Array, Declaration


class Learnt(NamedTuple):
    """What a wait for other cores has told its pipe."""

    number: int  # the wait's
    ended: Array  # a clock for every core


@dataclass
class _Tile:
    number: int
    stretch: int  # of unbroken work on one pipe
    addresses: set[int]  # on chip, of its rows


@dataclass(eq=False)
class CoreTrace:
    """One launched core. In a mixed launch, a block is a Cube core with one or two vector cores."""

    index: int
    block: int
    block_idx: int  # what `get_block_idx` gives it
    alike_in_block: int  # the cores of its kind
    is_cube: bool | None  # None until its launch or its first tensor decides
    is_mixed: bool
    auto_sync: bool  # the compiler adds flags round scalar accesses, on a vector core
    orders_v: bool  # the compiler or the chip keeps vector calls from overlapping
    program: list[Instruction] = field(default_factory=list)  # everything, as it was issued
    executed: list[Instruction] = field(default_factory=list)  # work and allocations, in an order that it ran
    by_pipe: list[list[Instruction]] = field(default_factory=lambda: [[] for _ in Pipe])  # work
    declarations: list[Declaration] = field(default_factory=list)  # on chip
    strays: set[Access] = field(default_factory=set)  # misaligned or out of bounds; what follows goes unsaid
    learnt: dict[Pipe, list[Learnt]] = field(default_factory=dict)
    halted: bool = False  # a fault or a deadlock stopped it early, or it could never start
    start_ns: float = 0.0  # both set by the timing
    end_ns: float = 0.0

    @property
    def working_ns(self) -> float:
        return self.end_ns - self.start_ns

    @property
    def label(self) -> str:
        if not self.is_mixed:
            return tr("core {index}", index=self.block_idx)
        return tr("Cube core {index}" if self.is_cube else "vector core {index}", index=self.block_idx)

    @property
    def flag_pairs(self) -> frozenset[tuple[Pipe, Pipe]]:
        if self.is_cube is None:
            return VECTOR_FLAG_PAIRS | CUBE_FLAG_PAIRS
        return CUBE_FLAG_PAIRS if self.is_cube else VECTOR_FLAG_PAIRS

    @property
    def copies(self) -> list[Instruction]:
        """The loads from GM, then the stores."""
        return [copy for pipe in (MTE2, MTE3, FIX) for copy in self.by_pipe[pipe] if copy.reads]

    @property
    def gm_copies(self) -> list[Access]:
        """The GM side of each of those."""
        return [(copy.reads if copy.pipe is MTE2 else copy.writes)[0] for copy in self.copies]

    def before(self, work: Instruction) -> Instruction | None:
        """The last work of its pipe."""
        return self.by_pipe[work.pipe][work.number - 2] if work.number > 1 else None

    def latest(self, clock: Clock) -> list[Instruction]:
        """The last that a clock counts on each pipe."""
        return [work[count - 1] for work, count in zip(self.by_pipe, clock, strict=False) if count]

    def is_in_order(self, instruction: Instruction) -> bool:
        """Whether it ends before the next on its pipe starts."""
        return instruction.op.in_order and (self.orders_v or instruction.pipe is not V)

    def is_auto_synced(self, scalar: Instruction) -> bool:
        """Whether the compiler flags this scalar access. It leaves out stores to GM."""
        covered = scalar.reads or (scalar.writes and scalar.writes[0].memory.on_chip)
        return self.auto_sync and not self.is_cube and bool(covered)

    def orders(self, earlier: Instruction, later: Instruction) -> bool:
        """Whether `earlier`, on any core, has ended before `later`, on this one, starts."""
        if earlier.core == self.index:
            is_unflagged = earlier.pipe is S and later.pipe is not S and not self.is_auto_synced(earlier)
            if later.clock[FLAGGED if is_unflagged else earlier.pipe] >= earlier.number:
                return True
            if earlier.pipe is later.pipe and self.is_in_order(earlier):
                return earlier.number < later.number
        begun = later.clock.copy()
        if later.op.apply:  # a wait holds back all that follows on its pipe
            begun[later.pipe] = later.number - 1
        # Signals can bring a core word of its own work, too.
        return any(
            ended[earlier.core, earlier.pipe] >= earlier.number for ended in self.known_of_others(begun)
        )

    def known_of_others(self, clock: Clock) -> Iterator[Array]:
        """What the waits that a clock counts have told each pipe."""
        for pipe, waits in self.learnt.items():
            if count := bisect_right(waits, clock[pipe], key=lambda wait: wait.number):
                yield waits[count - 1].ended

    def numbered(self) -> Iterator[tuple[Instruction, int]]:
        """Each working instruction's tile: how often its array was copied, or its line ran, before it.

        Work that follows on at once on one pipe belongs to one tile, unless it copies to one place again.
        """
        latest: dict[object, _Tile] = {}
        stretch = 0
        pipe = None
        for instruction in self.program:
            working_pipe = instruction.pipe if instruction.op.apply else None
            stretch += working_pipe is not pipe
            pipe = working_pipe
            if pipe is None:
                continue
            gm = instruction.gm_access
            address = (instruction.reads + instruction.writes)[0 if pipe is MTE3 else -1].start if gm else 0
            key = (instruction.op.name, gm.buffer.declaration if gm else instruction.source.place)
            tile = latest.get(key)
            if not tile or tile.stretch != stretch or (gm and address in tile.addresses):
                tile = latest[key] = _Tile(tile.number + 1 if tile else 0, stretch, set())
            tile.addresses.add(address)
            yield instruction, tile.number

    def moment_ns(self, clock: Clock) -> float:
        """When all that a clock counts has ended: for a flag's clock, when it is set or its wait ends."""
        return max((work.end_ns for work in self.latest(clock)), default=self.start_ns)
