"""One core: it takes instructions in program order, and runs each as soon as its pipe's flags allow."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from types import FrameType
from typing import Any, NoReturn

from vtlib.emulator.checks.flags import explain_deadlock
from vtlib.emulator.checks.unwritten import Unwritten
from vtlib.emulator.findings import Evidence, Region, Report
from vtlib.emulator.memory import Access, Contents, Memory, Source
from vtlib.emulator.trace import (
    ALLOCATE,
    BARRIER,
    SET_FLAG,
    WAIT_FLAG,
    Clock,
    CoreTrace,
    Flag,
    Instruction,
    Operation,
)
from vtlib.hardware import Chip, Pipe
from vtlib.hardware.pipes import PIPE_COUNT, S

_FOLLOW_SCALAR = Operation("issue")  # params: the scalar unit's clock when the next instruction was issued


class Halt(BaseException):
    """Stops a core where the chip would fault or hang. Not an Exception, so that no kernel catches it."""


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


class Core:
    """A vector clock for each pipe says what that pipe knows to have ended."""

    frame: FrameType  # the learner's, at the call that is being served

    def __init__(
        self,
        trace: CoreTrace,
        chip: Chip,
        launched_cores: int,
        memories: dict[str, Memory],
        contents: Contents | None,
        report: Report,
        tick: Callable[[CoreTrace], int],
        names: dict[Hashable, str],
    ) -> None:
        self.trace, self.chip, self.launched_cores = trace, chip, launched_cores
        self.memories, self.contents, self.report, self.names = memories, contents, report, names
        self.unwritten = Unwritten(trace, report)
        self.token = object()  # stands for this core in its buffers, without a reference cycle
        self.tpipe: Any = None
        self.tensors_made = 0
        self._tick, self._next_tick = tick, tick(trace)
        self._scalar_clock: Clock = [0] * PIPE_COUNT
        self._clocks = [self._scalar_clock] * PIPE_COUNT
        self._followed = [self._scalar_clock] * PIPE_COUNT
        self._stalled: list[deque[Instruction]] = [deque() for _ in range(PIPE_COUNT)]
        self._raised: defaultdict[Flag, list[Clock]] = defaultdict(list)
        self._unsynced: defaultdict[Memory, dict[tuple[int, int, bool, Pipe], Instruction]] = defaultdict(
            dict
        )
        self._indexed = 0

    def issue(
        self,
        op: Operation,
        pipe: Pipe,
        params: Any,
        writes: tuple[Access, ...] = (),
        reads: tuple[Access, ...] = (),
    ) -> Instruction:
        frame, trace, stalled = self.frame, self.trace, self._stalled[pipe]
        instruction = Instruction(op, pipe, trace.index, frame.f_code, frame.f_lasti, params, writes, reads)
        trace.program.append(instruction)
        if len(trace.program) >= self._next_tick:
            self._next_tick = self._tick(trace)
        if self._followed[pipe] is not self._scalar_clock:
            self._follow_scalar(instruction)
        if stalled or not self._run(instruction):
            stalled.append(instruction)
            if pipe is S:
                self._deadlock()
        elif op is SET_FLAG and self._stalled[params.target]:
            self._resume()
        return instruction

    def barrier_all(self) -> None:
        if any(self._stalled):
            self._deadlock("the barrier on all pipes")
        self._clocks[S] = self._scalar_clock = [len(work) for work in self.trace.by_pipe]
        self.issue(BARRIER, S, None)

    def sync_scalar(self, access: Access, writing: bool) -> None:
        """Make the scalar unit wait for what it depends on, as the compiler's automatic sync does."""

        def clashes(other: Access, other_writes: bool) -> bool:
            overlaps = (
                other.memory is access.memory and other.start < access.stop and access.start < other.stop
            )
            return overlaps and (writing or other_writes)

        for queue in filter(None, self._stalled):
            for it in queue:
                if any(clashes(a, True) for a in it.writes) or any(clashes(a, False) for a in it.reads):
                    self._deadlock("set_value" if writing else "get_value")
        self._index_for_scalar()
        candidates, clock = self._unsynced[access.memory], self._clocks[S]
        for key, other in list(candidates.items()):
            start, stop, other_writes, pipe = key
            if start < access.stop and access.start < stop and (writing or other_writes):
                clock = join(clock, other.clock)
                clock[pipe] = max(clock[pipe], other.number)
            if clock[pipe] >= other.number:
                del candidates[key]
        self._clocks[S] = clock

    def finish(self) -> None:
        if any(self._stalled):
            self._deadlock()

    def forget_frame(self) -> None:
        """A finished frame leads back to this core, and such a cycle would keep a large trace alive."""
        self.__dict__.pop("frame", None)

    def here(self) -> Source:
        return self.trace.source(self.frame.f_code, self.frame.f_lasti)

    def complain(self, kind: str, text: str, region: Region | None = None, *others: Source) -> None:
        """Report a mistake in the call being served. `{here}` in the text becomes its line."""
        here = self.here()
        evidence = Evidence(
            text.replace("{here}", str(here)), (), region, (here, *others), upcoming=len(self.trace.program)
        )
        # One call can be wrong in two operands, so the key has the text's start, which names one.
        self.report.add(kind, (here, text.partition("{here}")[0]), self.trace, lambda: evidence)

    def fault(self, kind: str, text: str, region: Region | None = None, *others: Source) -> NoReturn:
        """Report a mistake after which the chip would not go on."""
        self.complain(kind, text, region, *others)
        raise Halt

    def _run(self, instruction: Instruction) -> bool:
        """False for a wait whose flag is not up."""
        op, pipe, clocks = instruction.op, instruction.pipe, self._clocks
        clock = clocks[pipe]
        work = self.trace.by_pipe[pipe]
        if op is SET_FLAG:
            clock = clock.copy()
            clock[pipe] = len(work)
            self._raised[instruction.params].append(clock)
        elif op is WAIT_FLAG:
            raised = self._raised[instruction.params]
            if not raised:
                return False
            clock = clocks[pipe] = join(clock, raised.pop(0))
            if pipe is S:
                self._scalar_clock = join(self._scalar_clock, clock)
        elif op.apply:
            work.append(instruction)
            instruction.number = len(work)
            self.trace.executed.append(instruction)
            if self.contents is not None:
                instruction.execute(self.contents)
            # The compiler's sync leaves out scalar stores to GM, so other pipes learn of those by a flag only.
            if pipe is S and (instruction.reads or instruction.writes[0].memory.on_chip):
                self._scalar_clock = [len(work), *clock[1:]]
        elif op is BARRIER:
            clock = clocks[pipe] = clock.copy()
            clock[pipe] = len(work)
        elif op is ALLOCATE:
            self.trace.executed.append(instruction)
        else:
            clock = clocks[pipe] = join(clock, instruction.params)
        instruction.clock = clock
        return True

    def _follow_scalar(self, next_up: Instruction) -> None:
        """Whatever the scalar unit has seen end has ended before anything that it issues later."""
        pipe = next_up.pipe
        self._followed[pipe] = clock = self._scalar_clock
        if self._stalled[pipe]:
            self._stalled[pipe].append(
                Instruction(_FOLLOW_SCALAR, pipe, next_up.core, next_up.code, next_up.offset, clock, (), ())
            )
        elif pipe is not S:
            self._clocks[pipe] = join(self._clocks[pipe], clock)

    def _resume(self) -> None:
        moved = True
        while moved:
            moved = False
            for queue in self._stalled:
                while queue and self._run(queue[0]):
                    queue.popleft()
                    moved = True

    def _index_for_scalar(self) -> None:
        """Note the latest access of each range by each pipe. Kernels without scalar access never pay for it."""
        executed = self.trace.executed
        for it in executed[self._indexed :]:
            if it.pipe is not S:
                for a in it.writes:
                    self._unsynced[a.memory][a.start, a.stop, True, it.pipe] = it
                for a in it.reads:
                    if a.memory.on_chip:
                        self._unsynced[a.memory][a.start, a.stop, False, it.pipe] = it
        self._indexed = len(executed)

    def _deadlock(self, blocked_call: str = "") -> NoReturn:
        blocked = (blocked_call, self.here()) if blocked_call else None
        key = tuple(self.trace.source_of(queue[0]) for queue in self._stalled if queue)
        self.report.add(
            "deadlock", key, self.trace, lambda: explain_deadlock(self.trace, self._stalled, blocked)
        )
        raise Halt
