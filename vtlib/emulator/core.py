"""One core, as the kernel's calls see it: it issues their instructions, and waits where the scalar unit would."""

from collections.abc import Callable, Hashable
from typing import Any

from vtlib.hardware import Pipe, S
from vtlib.messages import Message, Name

from .auto_sync import AutoSync, depends_on
from .checks.flags import explain_deadlock
from .checks.leftovers import check_leftovers
from .checks.unwritten import Unwritten
from .context import Context
from .pipes import Pipes
from .registers import Registers
from .signals import WAITS
from .trace import (
    ALLOCATE,
    BARRIER,
    SET_FLAG,
    WAIT_FLAG,
    Access,
    Array,
    Contents,
    CoreTrace,
    Instruction,
    Operation,
    Source,
    Views,
)


class Halt(BaseException):
    """Stops a core where the chip would fault or hang. Not an Exception, so that no kernel catches it."""


class Return(BaseException):
    """Ends a core's run of the kernel, as a return would."""


class Core:
    call: str  # the one that is being served
    source: Source  # its line

    def __init__(self, trace: CoreTrace, context: Context) -> None:
        self.trace = trace
        self.context = context
        self.report = context.report
        self.here = context.front.here
        self.chip = context.settings.chip
        self.registers = Registers()
        self.unwritten = Unwritten(trace, context.gm_marks, context.report)
        self.token = object()  # stands for this core in its buffers, without a reference cycle
        self.tensors_made = 0
        self.sound_accesses: dict[Hashable, Access] = {}
        self.on_cube: list[Callable[[], None]] = []  # called once it turns out to be a Cube core
        self.on_finish: list[Callable[[], None]] = []
        self._views = Views(Contents(context.gm.live)) if context.settings.values else None
        self._pipes = Pipes(trace, context.signals, self._views)
        self._auto_sync = AutoSync(trace)

    def issue(
        self,
        op: Operation,
        pipe: Pipe,
        params: Any,
        writes: tuple[Access, ...] = (),
        reads: tuple[Access, ...] = (),
    ) -> Instruction:
        trace = self.trace
        instruction = Instruction(op, pipe, trace.index, self.source, params, writes, reads)
        if trace.is_mixed and self._is_for_other_kind(instruction):
            return instruction
        meter = self.context.meter
        meter.issued += 1
        if meter.issued >= meter.next_tick:
            self.count(0)
        trace.program.append(instruction)
        if pipe is S:
            self._wait_while(lambda: self._pipes.scalar.stalled)
        return instruction

    def catch_up(self) -> None:
        """Run what has been issued, and follow its unwritten bytes. Many at once go faster than one by one."""
        self._pipes.catch_up()
        self.unwritten.follow()

    def count(self, instructions: int) -> None:
        meter = self.context.meter
        meter.issued += instructions
        if meter.issued >= meter.next_tick:
            meter.tick(self.trace)
            self.catch_up()

    def leave(self, register: str, value: object) -> None:
        """Set a register, and remember which line did."""
        setattr(self.registers, register, value)
        self.registers.set_at[register] = self.source

    def barrier_all(self) -> None:
        self._wait_while(lambda: self._pipes.stalled, Message("the barrier on all pipes"))
        self._pipes.join_all()
        self.issue(BARRIER, S, None)

    def sync_scalar(self, access: Access, writing: bool) -> None:
        """Make the scalar unit wait for what it depends on, as the compiler's automatic sync does."""
        self._wait_while(
            lambda: any(depends_on(access, writing, held) for queue in self._pipes.stalled for held in queue),
            Name(self.call),
        )
        scalar = self._pipes.scalar
        scalar.clock = self._auto_sync.wait_for(access, writing, scalar.clock)

    def peek(self, access: Access) -> Array | None:
        """What an operand holds now, or None in a run without values."""
        self.catch_up()
        if self._views is None:
            self.report.has_guessed = True
            return None
        return self._views[access]

    def finish(self) -> None:
        while self.on_finish:
            self.on_finish.pop()()
        self._wait_while(lambda: self._pipes.stalled)
        check_leftovers(self.trace, self.registers, self.report)

    def _is_for_other_kind(self, instruction: Instruction) -> bool:
        """A mixed kernel is compiled for each kind of core, and each drops the calls of the other."""
        if instruction.op in (SET_FLAG, WAIT_FLAG):
            return instruction.params.pipes not in self.trace.flag_pairs
        operands = (
            [instruction.params] if instruction.op is ALLOCATE else instruction.writes + instruction.reads
        )
        return any(
            operand.memory.on_chip and operand.memory.on_cube != self.trace.is_cube for operand in operands
        )

    def _wait_while(self, is_held: Callable[[], object], held_call: Message | Name | None = None) -> None:
        """Nothing more is issued meanwhile, so only other cores can end the wait."""
        self._pipes.catch_up()
        while is_held():
            waits = [queue[0] for queue in self._pipes.stalled if queue[0].op in WAITS]
            if not waits:
                explain_deadlock(self.trace, self._pipes.stalled, held_call, self.source, self.report)
                raise Halt
            self.unwritten.follow()  # the others may read what this core has stored
            if not self.context.turns.wait(waits):
                raise Halt
            self._pipes.resume()
