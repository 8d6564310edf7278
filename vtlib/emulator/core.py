"""One core: it takes instructions in program order, and runs each as soon as its pipe's flags allow."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from typing import Any, NoReturn

from vtlib.emulator.auto_sync import AutoSync, depends_on
from vtlib.emulator.checks.flags import explain_deadlock
from vtlib.emulator.checks.unwritten import Unwritten
from vtlib.emulator.findings import Evidence, Region, Report
from vtlib.emulator.memory import Access, Contents, Memory, Source
from vtlib.emulator.source import FrontEnd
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
    join,
)
from vtlib.hardware import Chip, Pipe
from vtlib.hardware.pipes import PIPE_COUNT, S

_START: Clock = [0] * PIPE_COUNT
_FOLLOW_SCALAR = Operation("issue")  # params: the scalar unit's clock when the next instruction was issued


class Halt(BaseException):
    """Stops a core where the chip would fault or hang. Not an Exception, so that no kernel catches it."""


class Core:
    """A vector clock for each pipe says what that pipe knows to have ended."""

    source: Source  # of the call that is being served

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
        front: FrontEnd,
    ) -> None:
        self.front = front
        self.trace, self.chip, self.launched_cores = trace, chip, launched_cores
        self.memories, self.contents, self.report, self.names = memories, contents, report, names
        self.unwritten = Unwritten(trace, report)
        self.token = object()  # stands for this core in its buffers, without a reference cycle
        self.tpipe: Any = None
        self.tensors_made = 0
        self._tick, self._next_tick = tick, tick(trace)
        self._careful_from = self._next_tick  # the length of the program from which `issue` must take care
        self._index, self._program, self._by_pipe = trace.index, trace.program, trace.by_pipe
        self._scalar_clock = _START
        self._clocks = [self._scalar_clock] * PIPE_COUNT
        self._followed = [self._scalar_clock] * PIPE_COUNT
        self._stalled: list[deque[Instruction]] = [deque() for _ in range(PIPE_COUNT)]
        self._raised: defaultdict[Flag, list[Clock]] = defaultdict(list)
        self._auto_sync = AutoSync(trace)

    def issue(
        self,
        op: Operation,
        pipe: Pipe,
        params: Any,
        writes: tuple[Access, ...] = (),
        reads: tuple[Access, ...] = (),
    ) -> Instruction:
        program = self._program
        instruction = Instruction(op, pipe, self._index, self.source, params, writes, reads)
        program.append(instruction)
        if len(program) >= self._careful_from:
            self._issue_carefully(instruction)
        elif op.apply:
            self._work(instruction)
        elif not _RUNNERS[op](self, instruction):
            self._stall(instruction)
        return instruction

    def barrier_all(self) -> None:
        if any(self._stalled):
            self._deadlock("the barrier on all pipes")
        self._clocks[S] = [len(work) for work in self._by_pipe]
        self._announce(self._clocks[S])
        self.issue(BARRIER, S, None)

    def sync_scalar(self, access: Access, writing: bool) -> None:
        """Make the scalar unit wait for what it depends on, as the compiler's automatic sync does."""
        if any(depends_on(access, writing, it) for queue in self._stalled for it in queue):
            self._deadlock("set_value" if writing else "get_value")
        self._clocks[S] = self._auto_sync.wait_for(access, writing, self._clocks[S])

    def finish(self) -> None:
        if any(self._stalled):
            self._deadlock()

    def tick(self) -> None:
        self._next_tick = self._tick(self.trace)

    def complain(
        self, kind: str, text: str, region: Region | None = None, *others: Source, cause: Hashable = None
    ) -> None:
        """Report a mistake in the call being served. `{here}` in the text becomes its line.

        Mistakes with one `cause` are said once. Without it, so are those of one line and one operand.
        """
        here, upcoming = self.source, len(self._program)
        evidence = Evidence(text.replace("{here}", str(here)), (), region, (here, *others), upcoming=upcoming)
        self.report.add(kind, cause or (here, text.partition("{here}")[0]), self.trace, lambda: evidence)

    def fault(self, kind: str, text: str, region: Region | None = None, *others: Source) -> NoReturn:
        """Report a mistake after which the chip would not go on."""
        self.complain(kind, text, region, *others)
        raise Halt

    def _issue_carefully(self, instruction: Instruction) -> None:
        """The rare cases: it is time to tick, some pipe is stalled, or the scalar unit has news for a pipe."""
        pipe = instruction.pipe
        if len(self._program) >= self._next_tick:
            self.tick()
        if self._followed[pipe] is not self._scalar_clock:
            self._follow_scalar(instruction)
        if self._stalled[pipe] or not self._run(instruction):
            self._stall(instruction)
        elif instruction.op is SET_FLAG:
            self._resume()
        is_calm = self._scalar_clock is _START and not any(self._stalled)
        self._careful_from = self._next_tick if is_calm else 0

    def _stall(self, instruction: Instruction) -> None:
        self._stalled[instruction.pipe].append(instruction)
        self._careful_from = 0
        if instruction.pipe is S:
            self._deadlock()

    def _run(self, instruction: Instruction) -> bool:
        """False for a wait whose flag is not up. So it is with each of the runners below."""
        return _RUNNERS.get(instruction.op, Core._work)(self, instruction)

    def _work(self, it: Instruction) -> bool:
        pipe = it.pipe
        work = self._by_pipe[pipe]
        work.append(it)
        it.number, it.clock = len(work), self._clocks[pipe]
        self.trace.executed.append(it)
        if self.contents is not None:
            it.execute(self.contents)
        # The compiler's sync leaves out scalar stores to GM, so other pipes learn of those by a flag only.
        if pipe is S and (it.reads or it.writes[0].memory.on_chip):
            self._announce([it.number, *it.clock[1:]])
        return True

    def _set(self, it: Instruction) -> bool:
        pipe = it.pipe
        it.clock = clock = self._clocks[pipe].copy()
        clock[pipe] = len(self._by_pipe[pipe])
        self._raised[it.params].append(clock)
        return True

    def _wait(self, it: Instruction) -> bool:
        raised, pipe = self._raised[it.params], it.pipe
        if not raised:
            return False
        it.clock = self._clocks[pipe] = join(self._clocks[pipe], raised.pop(0))
        if pipe is S:
            self._announce(join(self._scalar_clock, it.clock))
        return True

    def _barrier(self, it: Instruction) -> bool:
        it.clock = self._clocks[it.pipe] = self._clocks[it.pipe].copy()
        it.clock[it.pipe] = len(self._by_pipe[it.pipe])
        return True

    def _allocate(self, it: Instruction) -> bool:
        it.clock = self._clocks[it.pipe]
        self.trace.executed.append(it)
        return True

    def _catch_up(self, it: Instruction) -> bool:
        self._clocks[it.pipe] = join(self._clocks[it.pipe], it.params)
        return True

    def _announce(self, clock: Clock) -> None:
        self._scalar_clock, self._careful_from = clock, 0

    def _follow_scalar(self, next_up: Instruction) -> None:
        """Whatever the scalar unit has seen end has ended before anything that it issues later."""
        pipe = next_up.pipe
        self._followed[pipe] = clock = self._scalar_clock
        if self._stalled[pipe]:
            self._stalled[pipe].append(
                Instruction(_FOLLOW_SCALAR, pipe, next_up.core, next_up.source, clock, (), ())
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

    def _deadlock(self, blocked_call: str = "") -> NoReturn:
        blocked = (blocked_call, self.source) if blocked_call else None
        key = tuple(queue[0].source for queue in self._stalled if queue)
        self.report.add(
            "deadlock", key, self.trace, lambda: explain_deadlock(self.trace, self._stalled, blocked)
        )
        raise Halt


_RUNNERS = {
    SET_FLAG: Core._set,
    WAIT_FLAG: Core._wait,
    BARRIER: Core._barrier,
    ALLOCATE: Core._allocate,
    _FOLLOW_SCALAR: Core._catch_up,
}
