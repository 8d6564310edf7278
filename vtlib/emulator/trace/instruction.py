"""The record of one call. Values, findings, timing and pictures all come from these."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from vtlib.hardware import Pipe
from vtlib.hardware.pipes import PIPE_COUNT
from vtlib.messages import N_, Message, Name, tr

from .access import Access, Views
from .memory import Array
from .source import Source

# For each pipe, how many of its working instructions are known to have ended. Never changed once shared.
Clock: TypeAlias = list[int]
# The scalar unit runs before all that it issues, but its accesses count only once a flag has followed them.
# A clock's last entry says how many of them do.
FLAGGED = PIPE_COUNT
_ALL_SET = {size: np.frombuffer(b"\1" * size, f"u{size}")[0] for size in (1, 2, 4, 8)}


def join(a: Clock, b: Clock) -> Clock:
    """The later of two clocks on each pipe."""
    later = a.copy()
    for pipe, count in enumerate(b):
        if count > later[pipe]:
            later[pipe] = count
    return later


@dataclass(slots=True, unsafe_hash=True)
class Flag:
    """An event and an id. Queues and hand-written code draw on the same ids."""

    source: Pipe
    target: Pipe
    id: int
    owner: str = ""  # the queue's buffer that uses it, such as "x_queue[0]"
    bit: int = field(init=False)  # which of the core's flags it is, whoever uses it

    def __post_init__(self) -> None:
        self.bit = (self.id * PIPE_COUNT + self.source) * PIPE_COUNT + self.target

    @property
    def event(self) -> str:
        return f"{self.source}_{self.target}"

    @property
    def pipes(self) -> tuple[Pipe, Pipe]:
        return self.source, self.target

    def __str__(self) -> str:
        return tr(
            "{event} of {owner}" if self.owner else "{event} id {id}",
            event=self.event,
            id=self.id,
            owner=self.owner,
        )


@dataclass(frozen=True, eq=False, slots=True)
class Operation:
    """One kind of instruction. `apply` and `spread` take its params, then views of its writes and reads."""

    name: str
    apply: Callable[..., object] | None = None  # computes values; None for what takes no time on its pipe
    spread: Callable[..., object] | None = None  # the same, on marks that are nonzero where unwritten
    label: str = N_("{call}")  # it may name `dst`, `src` and `params` too
    in_order: bool = False  # it ends before the next on its pipe starts, with no barrier
    leaves_gaps: bool = False  # part of its result can be unwritten though its sources are not
    is_fill: bool = False  # nobody need read its result
    atomic: str = ""  # how it combines with what GM holds: "add", "max" or "min"
    stepwise: bool = False  # a repeat may read or overwrite what the one before wrote
    pace: Any = None  # of a vector call


def mark(marks: Array, unwritten: Array | bool) -> None:
    """Each byte has a mark, 1 where it is unwritten. Set or clear all the marks of each element."""
    marks[...] = _ALL_SET[marks.itemsize] * unwritten


SET_FLAG = Operation("set_flag", label=N_("{call} {params}"))  # params: the Flag
WAIT_FLAG = Operation("wait_flag", label=N_("{call} {params}"))  # params: the Flag
BARRIER = Operation("pipe_barrier")  # params: its Pipe, or None for all
ALLOCATE = Operation("alloc_tensor")  # params: the Buffer, whose bytes are unwritten from here on
SIGNAL = Operation("cross_core_set_flag")  # params: the Channel


@dataclass(eq=False, repr=False, slots=True)
class Instruction:
    """One call in a kernel, on one core. Its result is `writes[-1]`; any other write is scratch."""

    op: Operation
    pipe: Pipe
    core: int
    source: Source
    params: Any
    writes: tuple[Access, ...] = ()
    reads: tuple[Access, ...] = ()
    after: tuple[Instruction, ...] = ()  # the signals of other cores that it waits for
    clock: Clock = field(init=False)  # what has ended before it starts; set when it runs
    number: int = field(init=False)  # counts the working instructions of its pipe, from 1; set when it runs
    start_ns: float = field(init=False)  # both set by the timing, for working instructions and signals
    end_ns: float = field(init=False)

    @property
    def line(self) -> int:
        return self.source.line

    @property
    def busy_ns(self) -> float:
        return self.end_ns - self.start_ns

    @property
    def gm_access(self) -> Access | None:
        for access in self.reads + self.writes:
            if not access.memory.on_chip:
                return access
        return None

    @property
    def said(self) -> Message:
        dst, src = (operands[0].name if operands else "" for operands in (self.writes, self.reads))
        return Message(self.op.label, call=Name(self.op.name), dst=dst, src=src, params=self.params)

    @property
    def subject(self) -> str:
        """The tensor that its label names, if any."""
        return next(
            (self.said.arguments[role] for role in ("dst", "src") if f"{{{role}}}" in self.op.label), ""
        )

    @property
    def label(self) -> str:
        """Such as "load into x_local" or "add"."""
        return self.said.worded(self.source.spelling)

    def execute(self, views: Views) -> None:
        """Compute its values; or, where the views are of marks, which of its bytes are unwritten."""
        if self.op.stepwise and self.writes[0].shape[0] > 1:
            for repeat in self._repeats():
                repeat.execute(views)
            return
        function = self.op.spread if views.marks else self.op.apply
        assert function
        arrays = [*map(views.__getitem__, self.writes + self.reads)]
        function(self.params, *arrays)
        for access in self.writes:
            if access.is_gathered:
                access.write_back(views.data[access.memory], arrays[self.writes.index(access)])

    def _repeats(self) -> Iterator[Instruction]:
        for index in range(self.writes[0].shape[0]):
            writes = tuple(access.part(index) for access in self.writes)
            reads = tuple(access.part(index) for access in self.reads)
            yield Instruction(self.op, self.pipe, self.core, self.source, self.params, writes, reads)

    def __repr__(self) -> str:
        return f"{self.pipe}: {self.label} (line {self.line})"
