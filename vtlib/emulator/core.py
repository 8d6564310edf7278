"""One core: it takes instructions in program order, and runs each as soon as its pipe's flags allow."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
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
from vtlib.hardware.pipes import PIPE_COUNT, S
from vtlib.messages import Message
from vtlib.messages.findings import Label
from vtlib.messages.message import Name

if TYPE_CHECKING:
    from vtlib.emulator.launch import Launch

_FOLLOW_SCALAR = Operation("issue")  # params: the scalar unit's clock when the next instruction was issued


class Halt(BaseException):
    """Stops a core where the chip would fault or hang. Not an Exception, so that no kernel catches it."""


class Core:
    """A vector clock for each pipe says what that pipe knows to have ended."""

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
        self._clocks = [self._scalar_clock] * PIPE_COUNT
        self._followed = [self._scalar_clock] * PIPE_COUNT
        self._stalled: list[deque[Instruction]] = [deque() for _ in range(PIPE_COUNT)]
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
        if self._followed[pipe] is not self._scalar_clock:
            self._follow_scalar(pipe)
        if self._stalled[pipe] or not _RUNNERS[op](self, it):
            self._stalled[pipe].append(it)
            if pipe is S:
                self._deadlock()
        elif op is SET_FLAG and any(self._stalled):
            self._resume()
        return it

    def barrier_all(self) -> None:
        if any(self._stalled):
            self._deadlock(Label.BARRIER_ALL())
        counts = [len(work) for work in self.trace.by_pipe]
        self._scalar_clock = self._clocks[S] = [*counts, counts[S]]
        self.issue(BARRIER, S, None)

    def sync_scalar(self, access: Access, writing: bool) -> None:
        """Make the scalar unit wait for what it depends on, as the compiler's automatic sync does."""
        if any(depends_on(access, writing, it) for queue in self._stalled for it in queue):
            self._deadlock(Name("set_value" if writing else "get_value"))
        self._clocks[S] = self._auto_sync.wait_for(access, writing, self._clocks[S])

    def peek(self, access: Access) -> Array | None:
        """What an operand holds now, or None in a run without values."""
        return None if self.views is None else self.views[access]

    def finish(self) -> None:
        while self.on_finish:
            self.on_finish.pop()(self)
        if any(self._stalled):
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
            return it.params[:2] not in self.trace.flag_pairs
        memories = [it.params.memory] if it.op is ALLOCATE else [a.memory for a in it.writes + it.reads]
        return any(memory.on_chip and memory.on_cube != self.trace.is_cube for memory in memories)

    def _work(self, it: Instruction) -> bool:
        """False for a wait whose flag is not up. So it is with each of the runners below."""
        pipe = it.pipe
        work = self.trace.by_pipe[pipe]
        work.append(it)
        it.number, it.clock = len(work), self._clocks[pipe]
        self.trace.executed.append(it)
        if self.views is not None:
            it.execute(self.views)
        if pipe is S:
            self._scalar_clock = [it.number, *it.clock[1:]]
        return True

    def _all_ended(self, pipe: Pipe) -> Clock:
        clock = self._clocks[pipe].copy()
        clock[pipe] = len(self.trace.by_pipe[pipe])
        if pipe is S:
            clock[FLAGGED] = clock[S]
        return clock

    def _set(self, it: Instruction) -> bool:
        it.clock = self._all_ended(it.pipe)
        self._raised[it.params[:3]].append(it.clock)
        return True

    def _wait(self, it: Instruction) -> bool:
        raised, pipe = self._raised[it.params[:3]], it.pipe
        if not raised:
            return False
        it.clock = self._clocks[pipe] = join(self._clocks[pipe], raised.pop(0))
        if pipe is S:
            self._scalar_clock = join(self._scalar_clock, it.clock)
        return True

    def _signal(self, it: Instruction) -> bool:
        it.clock = self._all_ended(it.pipe)
        self.launch.signals.post(it)
        return True

    def _barrier(self, it: Instruction) -> bool:
        it.clock = self._clocks[it.pipe] = self._all_ended(it.pipe)
        return True

    def _allocate(self, it: Instruction) -> bool:
        it.clock = self._clocks[it.pipe]
        self.trace.executed.append(it)
        return True

    def _catch_up(self, it: Instruction) -> bool:
        self._clocks[it.pipe] = join(self._clocks[it.pipe], it.params)
        return True

    def _follow_scalar(self, pipe: Pipe) -> None:
        """Whatever the scalar unit has seen end has ended before anything that it issues later."""
        self._followed[pipe] = clock = self._scalar_clock
        if self._stalled[pipe]:
            self._stalled[pipe].append(
                Instruction(_FOLLOW_SCALAR, pipe, self.trace.index, self.source, clock)
            )
        elif pipe is not S:
            self._clocks[pipe] = join(self._clocks[pipe], clock)

    def _resume(self) -> None:
        moved = True
        while moved:
            moved = False
            for queue in self._stalled:
                while queue and _RUNNERS[queue[0].op](self, queue[0]):
                    queue.popleft()
                    moved = True

    def _deadlock(self, blocked_call: Message | Name | None = None) -> NoReturn:
        blocked = (blocked_call, self.source) if blocked_call else None
        explain_deadlock(self.trace, self._stalled, blocked, self.launch.report)
        raise Halt


_RUNNERS = defaultdict(lambda: Core._work) | {
    SET_FLAG: Core._set,
    WAIT_FLAG: Core._wait,
    SIGNAL: Core._signal,
    BARRIER: Core._barrier,
    ALLOCATE: Core._allocate,
    _FOLLOW_SCALAR: Core._catch_up,
}
