"""One core: it takes instructions in program order, and runs each as soon as its pipe's flags allow."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

from vtlib.hardware import Pipe, S
from vtlib.messages import Message, Name

from .auto_sync import AutoSync, depends_on
from .checks.flags import explain_deadlock
from .checks.leftovers import check_leftovers
from .checks.unwritten import Unwritten
from .context import Context
from .registers import Registers
from .signals import WAITS
from .trace import (
    ALLOCATE,
    BARRIER,
    FLAGGED,
    SET_FLAG,
    SIGNAL,
    WAIT_FLAG,
    Access,
    Array,
    Clock,
    Contents,
    CoreTrace,
    Instruction,
    Operation,
    Source,
    Views,
    join,
)

_FOLLOW_SCALAR = Operation("issue")  # params: the scalar unit's clock when the next instruction was issued


class Halt(BaseException):
    """Stops a core where the chip would fault or hang. Not an Exception, so that no kernel catches it."""


class Return(BaseException):
    """Ends a core's run of the kernel, as a return would."""


@dataclass(slots=True)
class _PipeState:
    work: list[Instruction]  # what it has run
    clock: Clock  # what it knows to have ended
    followed: Clock  # the scalar unit's clock when it was last given an instruction
    stalled: deque[Instruction] = field(default_factory=deque)  # a wait that cannot end, and all behind it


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
        self._scalar_clock: Clock = [0] * (FLAGGED + 1)
        self._pipes = [_PipeState(work, self._scalar_clock, self._scalar_clock) for work in trace.by_pipe]
        self._stalled: list[deque[Instruction]] = []  # the pipes' queues that are not empty
        self._raised: defaultdict[int, list[Clock]] = defaultdict(list)  # by a flag's bit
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
        state = self._pipes[pipe]
        if state.followed is not self._scalar_clock:
            self._follow_scalar(pipe)
        if state.stalled:
            state.stalled.append(instruction)
        elif not self._run(instruction, state):
            state.stalled.append(instruction)
            self._stalled.append(state.stalled)
            if pipe is S:
                self._wait_while(lambda: state.stalled)
        elif self._stalled and op is SET_FLAG:
            self._resume()
        return instruction

    def count(self, instructions: int) -> None:
        meter = self.context.meter
        meter.issued += instructions
        if meter.issued >= meter.next_tick:
            meter.tick(self.trace)
            self.unwritten.follow()

    def leave(self, register: str, value: object) -> None:
        """Set a register, and remember which line did."""
        setattr(self.registers, register, value)
        self.registers.set_at[register] = self.source

    def barrier_all(self) -> None:
        self._wait_while(lambda: self._stalled, Message("the barrier on all pipes"))
        counts = [len(work) for work in self.trace.by_pipe]
        self._scalar_clock = self._pipes[S].clock = [*counts, counts[S]]
        self.issue(BARRIER, S, None)

    def sync_scalar(self, access: Access, writing: bool) -> None:
        """Make the scalar unit wait for what it depends on, as the compiler's automatic sync does."""
        self._wait_while(
            lambda: any(depends_on(access, writing, held) for queue in self._stalled for held in queue),
            Name(self.call),
        )
        self._pipes[S].clock = self._auto_sync.wait_for(access, writing, self._pipes[S].clock)

    def peek(self, access: Access) -> Array | None:
        """What an operand holds now, or None in a run without values."""
        if self._views is None:
            self.report.has_guessed = True
            return None
        return self._views[access]

    def finish(self) -> None:
        while self.on_finish:
            self.on_finish.pop()()
        self._wait_while(lambda: self._stalled)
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

    def _run(self, instruction: Instruction, pipe: _PipeState) -> bool:
        """False for a wait that cannot end yet."""
        op = instruction.op
        if op is SET_FLAG:
            instruction.clock = _all_ended(instruction, pipe)
            self._raised[instruction.params.bit].append(instruction.clock)
        elif op is WAIT_FLAG:
            raised = self._raised[instruction.params.bit]
            if not raised:
                return False
            instruction.clock = pipe.clock = join(pipe.clock, raised.pop(0))
            if instruction.pipe is S:
                self._scalar_clock = join(self._scalar_clock, pipe.clock)
        elif op in WAITS:
            if not self.context.signals.raised(instruction):
                return False
            self._work(instruction, pipe)
            self.context.signals.take(instruction)
        elif op.apply:
            self._work(instruction, pipe)
        elif op is ALLOCATE:
            instruction.clock = pipe.clock
            self.trace.executed.append(instruction)
        elif op is BARRIER:
            instruction.clock = pipe.clock = _all_ended(instruction, pipe)
        elif op is SIGNAL:
            instruction.clock = _all_ended(instruction, pipe)
            self.context.signals.post(instruction)
        else:  # _FOLLOW_SCALAR
            pipe.clock = join(pipe.clock, instruction.params)
        return True

    def _work(self, instruction: Instruction, pipe: _PipeState) -> None:
        pipe.work.append(instruction)
        instruction.number = len(pipe.work)
        instruction.clock = pipe.clock
        self.trace.executed.append(instruction)
        if self._views is not None:
            instruction.execute(self._views)
        if instruction.pipe is S:
            self._scalar_clock = [instruction.number, *pipe.clock[1:]]

    def _follow_scalar(self, pipe: Pipe) -> None:
        """Whatever the scalar unit has seen end has ended before anything that it issues later."""
        state = self._pipes[pipe]
        state.followed = clock = self._scalar_clock
        if state.stalled:
            state.stalled.append(Instruction(_FOLLOW_SCALAR, pipe, self.trace.index, self.source, clock))
        elif pipe is not S:
            state.clock = join(state.clock, clock)

    def _resume(self) -> None:
        moved = True
        while moved:
            moved = False
            for pipe in self._pipes:
                while pipe.stalled and self._run(pipe.stalled[0], pipe):
                    pipe.stalled.popleft()
                    moved = True
        self._stalled = [pipe.stalled for pipe in self._pipes if pipe.stalled]

    def _wait_while(self, is_held: Callable[[], object], held_call: Message | Name | None = None) -> None:
        """Nothing more is issued meanwhile, so only other cores can end the wait."""
        while is_held():
            waits = [queue[0] for queue in self._stalled if queue[0].op in WAITS]
            if not waits:
                explain_deadlock(self.trace, self._stalled, held_call, self.source, self.report)
                raise Halt
            self.unwritten.follow()  # the others may read what this core has stored
            if not self.context.turns.wait(waits):
                raise Halt
            self._resume()


def _all_ended(instruction: Instruction, pipe: _PipeState) -> Clock:
    """The clock once all that the pipe has run so far has ended."""
    clock = pipe.clock.copy()
    clock[instruction.pipe] = len(pipe.work)
    if instruction.pipe is S:
        clock[FLAGGED] = clock[S]
    return clock
