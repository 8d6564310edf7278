"""One core: it takes instructions in program order, and runs each as soon as its pipe's flags allow."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NoReturn

from vtlib.emulator.access import Access, Views
from vtlib.emulator.auto_sync import AutoSync, depends_on
from vtlib.emulator.checks.flags import explain_deadlock
from vtlib.emulator.checks.unwritten import Unwritten
from vtlib.emulator.findings import Evidence, Region
from vtlib.emulator.instruction import (
    ALLOCATE,
    BARRIER,
    FLAGGED,
    SET_FLAG,
    SIGNAL,
    WAIT_FLAG,
    Clock,
    Instruction,
    Operation,
    join,
)
from vtlib.emulator.memory import Array, Contents
from vtlib.emulator.source import Source
from vtlib.emulator.trace import CoreTrace
from vtlib.hardware import Pipe
from vtlib.hardware.pipes import S
from vtlib.messages import Message
from vtlib.messages.findings import Label
from vtlib.messages.message import Name

if TYPE_CHECKING:
    from vtlib.emulator.launch import Launch

_FOLLOW_SCALAR = Operation("issue")  # params: the scalar unit's clock when the next instruction was issued


class Halt(BaseException):
    """Stops a core where the chip would fault or hang. Not an Exception, so that no kernel catches it."""


@dataclass(slots=True)
class _PipeState:
    work: list[Instruction]  # what it has run
    clock: Clock  # what it knows to have ended
    followed: Clock  # the scalar unit's clock when it was last given an instruction
    stalled: deque[Instruction] = field(default_factory=deque)  # a wait whose flag is down, and all behind it


class Core:
    source: Source  # of the call that is being served

    def __init__(self, trace: CoreTrace, launch: Launch) -> None:
        self.trace, self.launch, self.chip, self.front = trace, launch, launch.settings.chip, launch.front
        self.views = Views(Contents(launch.gm.live)) if launch.settings.values else None
        self.unwritten = Unwritten(trace, launch.report)
        self.token = object()  # stands for this core in its buffers, without a reference cycle
        self.state: dict[type, Any] = {}  # the language's own, such as the mask and the TPipe
        self.tensors_made = 0
        self.on_cube: list[Callable[[Core], None]] = []  # called once it turns out to be a Cube core
        self.on_finish: list[Callable[[Core], None]] = []
        self._scalar_clock: Clock = [0] * (FLAGGED + 1)
        self._pipes = [_PipeState(work, self._scalar_clock, self._scalar_clock) for work in trace.by_pipe]
        self._stalled: set[Pipe] = set()
        self._raised: defaultdict[Hashable, list[Clock]] = defaultdict(list)
        self._auto_sync = AutoSync(trace)

    def issue(
        self,
        op: Operation,
        pipe: Pipe,
        params: Any,
        writes: tuple[Access, ...] = (),
        reads: tuple[Access, ...] = (),
        after: tuple[Instruction, ...] = (),
    ) -> Instruction:
        trace, launch = self.trace, self.launch
        it = Instruction(op, pipe, trace.index, self.source, params, writes, reads, after)
        if trace.is_mixed and self._is_for_other_kind(it):
            return it
        trace.program.append(it)
        launch.issued += 1
        if launch.issued >= launch.next_tick:
            launch.tick(trace)
        state = self._pipes[pipe]
        if state.followed is not self._scalar_clock:
            self._follow_scalar(pipe)
        if state.stalled or not _RUNNERS[op](self, it, state):
            state.stalled.append(it)
            self._stalled.add(pipe)
            if pipe is S:
                self._deadlock()
        elif self._stalled and op is SET_FLAG:
            self._resume()
        return it

    def barrier_all(self) -> None:
        if self._stalled:
            self._deadlock(Label.BARRIER_ALL())
        counts = [len(work) for work in self.trace.by_pipe]
        self._scalar_clock = self._pipes[S].clock = [*counts, counts[S]]
        self.issue(BARRIER, S, None)

    def sync_scalar(self, access: Access, writing: bool) -> None:
        """Make the scalar unit wait for what it depends on, as the compiler's automatic sync does."""
        if any(depends_on(access, writing, it) for pipe in self._stalled for it in self._pipes[pipe].stalled):
            self._deadlock(Name("set_value" if writing else "get_value"))
        self._pipes[S].clock = self._auto_sync.wait_for(access, writing, self._pipes[S].clock)

    def peek(self, access: Access) -> Array | None:
        """What an operand holds now, or None in a run without values."""
        self.launch.has_guessed |= self.views is None
        return None if self.views is None else self.views[access]

    def finish(self) -> None:
        while self.on_finish:
            self.on_finish.pop()(self)
        if self._stalled:
            self._deadlock()

    def complain(
        self, said: Message, region: Region | None = None, *others: Source, cause: Hashable = None
    ) -> None:
        """Report a mistake in the call being served, whose line becomes the message's `{here}`.

        Mistakes with one `cause` are said once. Without it, so are those of one line and one operand.
        """
        here, upcoming = self.source, len(self.trace.program)
        key = cause or (here.place, said.code, said.arguments.get("name"))
        evidence = Evidence(
            said.code(here=here, **said.arguments), (), region, (here, *others), upcoming=upcoming
        )
        self.launch.report.add(type(said.code), key, self.trace, lambda: evidence)

    def fault(self, said: Message, region: Region | None = None, *others: Source) -> NoReturn:
        """Report a mistake after which the chip would not go on."""
        self.complain(said, region, *others)
        raise Halt

    def _is_for_other_kind(self, it: Instruction) -> bool:
        """A mixed kernel is compiled for each kind of core, and each drops the calls of the other."""
        if it.op is SET_FLAG or it.op is WAIT_FLAG:
            return it.params.pipes not in self.trace.flag_pairs
        memories = [it.params.memory] if it.op is ALLOCATE else [a.memory for a in it.writes + it.reads]
        return any(memory.on_chip and memory.on_cube != self.trace.is_cube for memory in memories)

    def _work(self, it: Instruction, pipe: _PipeState) -> bool:
        """False for a wait whose flag is not up. So it is with each of the runners below."""
        pipe.work.append(it)
        it.number, it.clock = len(pipe.work), pipe.clock
        self.trace.executed.append(it)
        if self.views is not None:
            it.execute(self.views)
        if it.pipe is S:
            self._scalar_clock = [it.number, *it.clock[1:]]
        return True

    def _set(self, it: Instruction, pipe: _PipeState) -> bool:
        it.clock = _all_ended(it, pipe)
        self._raised[it.params.bit].append(it.clock)
        return True

    def _wait(self, it: Instruction, pipe: _PipeState) -> bool:
        if not (raised := self._raised[it.params.bit]):
            return False
        it.clock = pipe.clock = join(pipe.clock, raised.pop(0))
        if it.pipe is S:
            self._scalar_clock = join(self._scalar_clock, it.clock)
        return True

    def _signal(self, it: Instruction, pipe: _PipeState) -> bool:
        it.clock = _all_ended(it, pipe)
        self.launch.signals.post(it)
        return True

    def _barrier(self, it: Instruction, pipe: _PipeState) -> bool:
        it.clock = pipe.clock = _all_ended(it, pipe)
        return True

    def _allocate(self, it: Instruction, pipe: _PipeState) -> bool:
        it.clock = pipe.clock
        self.trace.executed.append(it)
        return True

    def _catch_up(self, it: Instruction, pipe: _PipeState) -> bool:
        pipe.clock = join(pipe.clock, it.params)
        return True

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
                while pipe.stalled and _RUNNERS[pipe.stalled[0].op](self, pipe.stalled[0], pipe):
                    pipe.stalled.popleft()
                    moved = True
        self._stalled = {pipe for pipe in self._stalled if self._pipes[pipe].stalled}

    def _deadlock(self, blocked_call: Message | Name | None = None) -> NoReturn:
        blocked = (blocked_call, self.source) if blocked_call else None
        explain_deadlock(self.trace, [it.stalled for it in self._pipes], blocked, self.launch.report)
        raise Halt


def _all_ended(it: Instruction, pipe: _PipeState) -> Clock:
    """The clock once all that the pipe has run so far has ended."""
    clock = pipe.clock.copy()
    clock[it.pipe] = len(pipe.work)
    if it.pipe is S:
        clock[FLAGGED] = clock[S]
    return clock


_RUNNERS = defaultdict(lambda: Core._work) | {
    SET_FLAG: Core._set,
    WAIT_FLAG: Core._wait,
    SIGNAL: Core._signal,
    BARRIER: Core._barrier,
    ALLOCATE: Core._allocate,
    _FOLLOW_SCALAR: Core._catch_up,
}
