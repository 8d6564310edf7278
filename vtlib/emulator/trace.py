"""All that one core did, and what is known to come before what."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import itemgetter

from vtlib.emulator.access import Access
from vtlib.emulator.instruction import BARRIER, FLAGGED, SET_FLAG, WAIT_FLAG, Clock, Instruction
from vtlib.emulator.memory import Array, Declaration
from vtlib.hardware.pipes import CUBE_FLAG_PAIRS, FIX, MTE2, MTE3, PIPE_COUNT, VECTOR_FLAG_PAIRS, Pipe, S, V
from vtlib.messages.findings import Label

__all__ = ["BARRIER", "SET_FLAG", "WAIT_FLAG", "CoreTrace", "Instruction"]


@dataclass(eq=False)
class CoreTrace:
    """One launched core. In a mixed launch, a block is a Cube core with one or two vector cores."""

    index: int
    block: int
    block_idx: int  # what `get_block_idx` gives it
    is_cube: bool | None = None  # None until its launch or its first tensor decides
    is_mixed: bool = False
    auto_sync: bool = True  # the compiler adds flags round scalar accesses, on a vector core
    orders_v: bool = True  # the compiler or the chip keeps vector calls from overlapping
    cpp: bool = False  # its calls are spelled as in C++
    program: list[Instruction] = field(default_factory=list)  # everything, as it was issued
    executed: list[Instruction] = field(default_factory=list)  # work and allocations, in an order that it ran
    by_pipe: list[list[Instruction]] = field(default_factory=lambda: [[] for _ in range(PIPE_COUNT)])  # work
    declarations: list[Declaration] = field(default_factory=list)  # on chip
    strays: set[Access] = field(default_factory=set)  # misaligned or out of bounds; what follows goes unsaid
    # At each wait for other cores: its number on S, and a clock for every core, of what has ended there.
    learnt: list[tuple[int, Array]] = field(default_factory=list)
    halted: bool = False  # a fault or a deadlock stopped it early
    start_ns: float = 0.0  # both set by the timing
    end_ns: float = 0.0

    @property
    def label(self) -> str:
        """Such as "core 3"; in a mixed launch, "Cube core 0" or "vector core 1"."""
        words = Label.CORE if not self.is_mixed else Label.CUBE_CORE if self.is_cube else Label.VECTOR_CORE
        return str(words(index=self.block_idx))

    @property
    def flag_pairs(self) -> frozenset[tuple[Pipe, Pipe]]:
        if self.is_cube is None:
            return VECTOR_FLAG_PAIRS | CUBE_FLAG_PAIRS
        return CUBE_FLAG_PAIRS if self.is_cube else VECTOR_FLAG_PAIRS

    @property
    def gm_copies(self) -> list[Access]:
        """The GM side of each load and store."""
        loads = [it.reads[0] for it in self.by_pipe[MTE2] if it.reads]
        return loads + [it.writes[0] for it in self.by_pipe[MTE3] + self.by_pipe[FIX] if it.reads]

    def is_in_order(self, it: Instruction) -> bool:
        """Whether it ends before the next on its pipe starts."""
        return it.op.in_order and (self.orders_v or it.pipe is not V)

    def is_auto_synced(self, it: Instruction) -> bool:
        """Whether the compiler flags this scalar access. It leaves out stores to GM."""
        covered = it.reads or (it.writes and it.writes[0].memory.on_chip)
        return self.auto_sync and not self.is_cube and bool(covered)

    def orders(self, earlier: Instruction, later: Instruction) -> bool:
        """Whether `earlier`, on any core, has ended before `later`, on this one, starts."""
        if earlier.core == self.index:
            is_unflagged = earlier.pipe is S and later.pipe is not S and not self.is_auto_synced(earlier)
            if later.clock[FLAGGED if is_unflagged else earlier.pipe] >= earlier.number:
                return True
            if earlier.pipe is later.pipe and self.is_in_order(earlier):
                return earlier.number < later.number
        scalar_work = later.number - 1 if later.pipe is S else later.clock[S]
        known = self.known_of_others(scalar_work)  # signals can bring a core word of its own work, too
        return known is not None and bool(known[earlier.core, earlier.pipe] >= earlier.number)

    def known_of_others(self, scalar_work: int) -> Array | None:
        """What its waits have told it, once so many of its scalar unit's instructions have ended."""
        waits = bisect_right(self.learnt, scalar_work, key=itemgetter(0))
        return self.learnt[waits - 1][1] if waits else None

    def tiles(self) -> dict[Instruction, int]:
        return dict(self.numbered())

    def numbered(self) -> Iterator[tuple[Instruction, int]]:
        """Each working instruction's tile: how often its array was copied, or its line ran, before it.

        Work that follows on at once on one pipe belongs to one tile, unless it copies to one place again.
        """
        latest: dict[object, tuple[int, int, set[int]]] = {}  # the tile, its stretch, and its rows' addresses
        stretch, pipe = 0, None
        for it in self.program:
            working_pipe = it.pipe if it.op.apply else None
            stretch, pipe = stretch + (working_pipe is not pipe), working_pipe
            if it.op.apply:
                gm = it.gm_access
                address = (it.reads + it.writes)[0 if it.pipe is MTE3 else -1].start if gm else 0
                key = (it.op.name, gm.buffer.declaration if gm else it.source.place)
                tile, then, rows = latest.get(key, (-1, -1, set()))
                if then != stretch or (gm and address in rows):
                    tile, rows = tile + 1, set()
                rows.add(address)
                latest[key] = tile, stretch, rows
                yield it, tile

    def moment_ns(self, clock: Clock) -> float:
        """When all that a clock counts has ended: for a flag's clock, when it is set or its wait ends."""
        ends = (work[count - 1].end_ns for work, count in zip(self.by_pipe, clock, strict=False) if count)
        return max(ends, default=self.start_ns)
