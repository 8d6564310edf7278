"""The records of a run. Values, findings, timing and pictures all come from these."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from vtlib.emulator.memory import Access, Array, Contents, Declaration, Overrun, Source
from vtlib.hardware import Chip, Pipe
from vtlib.hardware.pipes import PIPE_COUNT

# For each pipe, how many of its working instructions are known to have ended. Never changed once shared.
Clock: TypeAlias = list[int]


def join(a: Clock, b: Clock) -> Clock:
    """The later of two clocks on each pipe. Unrolled, since every wait comes here."""
    a0, a1, a2, a3, a4, a5, a6 = a
    b0, b1, b2, b3, b4, b5, b6 = b
    return [
        a0 if a0 > b0 else b0,
        a1 if a1 > b1 else b1,
        a2 if a2 > b2 else b2,
        a3 if a3 > b3 else b3,
        a4 if a4 > b4 else b4,
        a5 if a5 > b5 else b5,
        a6 if a6 > b6 else b6,
    ]


class Flag(NamedTuple):
    """One bit. A queue's flags have its name and a buffer's number as their id, so they never collide."""

    source: Pipe
    target: Pipe
    id: int | QueueFlagId

    @property
    def event(self) -> str:
        return f"{self.source}_{self.target}"

    def __str__(self) -> str:
        return f"{self.event} id {self.id}" if isinstance(self.id, int) else f"{self.event} of {self.id}"


@dataclass(eq=False, slots=True)
class QueueFlagId:
    label: str
    may_stay_up: bool  # the TPipe waits for its "free" flags when the kernel ends

    def __str__(self) -> str:
        return self.label


@dataclass(frozen=True, eq=False, slots=True)
class Operation:
    """One kind of instruction. `apply` and `spread` take its params, then views of its writes and reads."""

    name: str
    apply: Callable[..., object] | None = None  # computes values; None for what only synchronises
    spread: Callable[..., object] | None = None  # the same, on marks that are nonzero where unwritten
    busy_ns: Callable[[Instruction, Chip, int], float] = lambda instruction, chip, cores: 0.0
    latency_ns: Callable[[Chip], float] = lambda chip: 0.0  # after the pipe has moved on
    in_order: bool = False  # it ends before the next on its pipe starts, with no barrier
    leaves_gaps: bool = False  # part of its result can be unwritten though its sources are not
    is_fill: bool = False  # nobody need read its result


def copy(params: None, dst: Array, src: Array) -> None:
    dst[...] = src


SET_FLAG = Operation("set_flag")  # params: the Flag
WAIT_FLAG = Operation("wait_flag")  # params: the Flag
BARRIER = Operation("pipe_barrier")  # params: its Pipe, or None for all
ALLOCATE = Operation("alloc_tensor")  # params: the Buffer, whose bytes are unwritten from here on


class Instruction:
    """One call in a kernel, on one core. Its result is `writes[-1]`; any other write is scratch."""

    __slots__ = (
        "clock",
        "core",
        "end_ns",
        "number",
        "op",
        "params",
        "pipe",
        "reads",
        "source",
        "start_ns",
        "writes",
    )

    clock: Clock  # what has ended before it starts; set when it runs
    number: int  # counts the working instructions of its pipe, from 1; set when it runs
    start_ns: float  # both set by the timing, for working instructions
    end_ns: float

    def __init__(
        self,
        op: Operation,
        pipe: Pipe,
        core: int,
        source: Source,
        params: Any,
        writes: tuple[Access, ...],
        reads: tuple[Access, ...],
    ) -> None:
        self.op = op
        self.pipe = pipe
        self.core = core
        self.source = source
        self.params = params
        self.writes = writes
        self.reads = reads

    @property
    def line(self) -> int:
        return self.source.line

    @property
    def gm_access(self) -> Access | None:
        return next((access for access in self.reads + self.writes if not access.memory.on_chip), None)

    @property
    def label(self) -> str:
        """Such as "load into x_local" or "add"."""
        name = self.op.name
        if name == "store":
            return f"store of {self.reads[0].name}"
        if name in ("load", "copy", "load_data"):
            return f"{name} into {self.writes[0].name}"
        if self.op is SET_FLAG or self.op is WAIT_FLAG:
            return f"{name} {self.params}"
        return name

    def execute(self, contents: Contents) -> None:
        """Compute its values."""
        apply = self.op.apply
        if apply is copy and type(dst := self.writes[0]) is Access and type(src := self.reads[0]) is Access:
            contents[dst.memory][dst.start : dst.stop] = contents[src.memory][src.start : src.stop]
            return  # the commonest case needs no typed views
        assert apply
        views = [
            access.view(contents[access.memory], access.dtype.numpy) for access in self.writes + self.reads
        ]
        apply(self.params, *views)
        if self.writes and type(result := self.writes[0]) is Overrun:
            result.write_back(contents[result.memory], views[0])

    def __repr__(self) -> str:
        return f"{self.pipe}: {self.label} (line {self.line})"


@dataclass(eq=False)
class CoreTrace:
    """All that one launched core did."""

    index: int
    program: list[Instruction] = field(default_factory=list)  # everything, as it was issued
    executed: list[Instruction] = field(default_factory=list)  # work and allocations, in an order that it ran
    by_pipe: list[list[Instruction]] = field(
        default_factory=lambda: [[] for _ in range(PIPE_COUNT)]
    )  # work alone
    declarations: list[Declaration] = field(default_factory=list)  # on chip
    strays: set[Access] = field(default_factory=set)  # misaligned or out of bounds; what follows goes unsaid
    halted: bool = False  # a fault or a deadlock stopped it early
    start_ns: float = 0.0  # both set by the timing
    end_ns: float = 0.0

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
                gm, address = it.gm_access, (it.reads + it.writes)[0 if it.op.name == "store" else -1].start
                key = (it.op.name, gm.buffer.declaration if gm else it.source)
                tile, then, rows = latest.get(key, (-1, -1, set()))
                if then != stretch or (gm and address in rows):
                    tile, rows = tile + 1, set()
                rows.add(address)
                latest[key] = tile, stretch, rows
                yield it, tile

    def moment_ns(self, clock: Clock) -> float:
        """When all that a clock counts has ended: for a flag's clock, when it is set or its wait ends."""
        ends = (work[count - 1].end_ns for work, count in zip(self.by_pipe, clock, strict=True) if count)
        return max(ends, default=self.start_ns)
