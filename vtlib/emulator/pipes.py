"""The pipes of one core. Each runs its instructions in order, as soon as its flags allow."""

from collections import defaultdict, deque
from dataclasses import dataclass, field

from vtlib.hardware import S

from .signals import WAITS, Signals
from .trace import (
    ALLOCATE,
    BARRIER,
    FLAGGED,
    SET_FLAG,
    SIGNAL,
    WAIT_FLAG,
    Clock,
    CoreTrace,
    Instruction,
    Operation,
    Views,
    join,
)

_FOLLOW_SCALAR = Operation("issue")  # params: the scalar unit's clock when the next instruction was issued


@dataclass(slots=True)
class _Pipe:
    work: list[Instruction]  # what it has run
    clock: Clock  # what it knows to have ended
    followed: Clock  # the scalar unit's clock when it was last given an instruction
    stalled: deque[Instruction] = field(default_factory=deque)  # a wait that cannot end, and all behind it


class Pipes:
    """They lag behind the program until they are told to catch up. With `views`, they compute its values."""

    def __init__(self, trace: CoreTrace, signals: Signals, views: Views | None) -> None:
        self._trace = trace
        self._signals = signals
        self._views = views
        self._scalar_clock: Clock = [0] * (FLAGGED + 1)
        self._pipes = [_Pipe(work, self._scalar_clock, self._scalar_clock) for work in trace.by_pipe]
        self._raised: defaultdict[int, list[Clock]] = defaultdict(list)  # by a flag's bit
        self._taken = 0  # of the program
        self.scalar = self._pipes[S]
        self.stalled: list[deque[Instruction]] = []  # the pipes' queues that are not empty

    def catch_up(self) -> None:
        news = self._trace.program[self._taken :]
        self._taken += len(news)
        for instruction in news:
            pipe = self._pipes[instruction.pipe]
            if pipe.followed is not self._scalar_clock:
                self._follow_scalar(instruction, pipe)
            if pipe.stalled:
                pipe.stalled.append(instruction)
            elif not self._run(instruction, pipe):
                pipe.stalled.append(instruction)
                self.stalled.append(pipe.stalled)
            elif self.stalled and instruction.op is SET_FLAG:
                self.resume()

    def resume(self) -> None:
        """Run what has been stalled, as far as it now can."""
        moved = True
        while moved:
            moved = False
            for pipe in self._pipes:
                while pipe.stalled and self._run(pipe.stalled[0], pipe):
                    pipe.stalled.popleft()
                    moved = True
        self.stalled = [pipe.stalled for pipe in self._pipes if pipe.stalled]

    def join_all(self) -> None:
        """Let the scalar unit know that all work so far has ended."""
        counts = [len(work) for work in self._trace.by_pipe]
        self._scalar_clock = self.scalar.clock = [*counts, counts[S]]

    def _run(self, instruction: Instruction, pipe: _Pipe) -> bool:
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
            if pipe is self.scalar:
                self._scalar_clock = join(self._scalar_clock, pipe.clock)
        elif op in WAITS:
            if not self._signals.raised(instruction):
                return False
            self._work(instruction, pipe)
            self._signals.take(instruction)
        elif op.apply:
            self._work(instruction, pipe)
        elif op is ALLOCATE:
            instruction.clock = pipe.clock
            self._trace.executed.append(instruction)
        elif op is BARRIER:
            instruction.clock = pipe.clock = _all_ended(instruction, pipe)
        elif op is SIGNAL:
            instruction.clock = _all_ended(instruction, pipe)
            self._signals.post(instruction)
        else:  # _FOLLOW_SCALAR
            pipe.clock = join(pipe.clock, instruction.params)
        return True

    def _work(self, instruction: Instruction, pipe: _Pipe) -> None:
        pipe.work.append(instruction)
        instruction.number = len(pipe.work)
        instruction.clock = pipe.clock
        self._trace.executed.append(instruction)
        if self._views is not None:
            instruction.execute(self._views)
        if pipe is self.scalar:
            self._scalar_clock = [instruction.number, *pipe.clock[1:]]

    def _follow_scalar(self, issued: Instruction, pipe: _Pipe) -> None:
        """Whatever the scalar unit has seen end has ended before anything that it issues later."""
        pipe.followed = clock = self._scalar_clock
        if pipe.stalled:
            pipe.stalled.append(Instruction(_FOLLOW_SCALAR, issued.pipe, issued.core, issued.source, clock))
        elif pipe is not self.scalar:
            pipe.clock = join(pipe.clock, clock)


def _all_ended(instruction: Instruction, pipe: _Pipe) -> Clock:
    """The clock once all that the pipe has run so far has ended."""
    clock = pipe.clock.copy()
    clock[instruction.pipe] = len(pipe.work)
    if instruction.pipe is S:
        clock[FLAGGED] = clock[S]
    return clock
