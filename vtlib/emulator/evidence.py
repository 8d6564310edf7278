"""Whether a published run is like this one. Where none is, the modelled time only ranks designs."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from vtlib.emulator.instruction import Instruction
from vtlib.hardware.cube import cube_gap
from vtlib.hardware.pipes import MTE3, M, S, V
from vtlib.messages import Message
from vtlib.messages.runs import Caveat

if TYPE_CHECKING:
    from vtlib.emulator.run import Run

# The vector calls that set the time of some published run, by architecture.
_TIMED_CALLS = {
    2201: {"add", "div", "duplicate"},
    3510: {"add", "adds", "cast", "div", "duplicate", "exp", "mul", "muls", "reduce_sum", "sqrt"},
}
_SMALLEST_COPY_BYTES = 8192  # among kernels that also store


def unsupported(run: "Run") -> Message | None:
    """The first thing about the run that no published one has."""
    return next(_gaps(run), None)


def _gaps(run: "Run") -> Iterator[Message]:
    timing, last = run.timing, max(run.traces, key=lambda trace: trace.end_ns)
    if not run.chip.measured:
        yield Caveat.CHIP(chip=run.chip.name)
    if any(trace.learnt or trace.is_mixed for trace in run.traces):
        yield Caveat.TOGETHER()
    if any(it.op.atomic for it in last.program):
        yield Caveat.ATOMIC()
    if run.cores > timing.physical_cores and (run.chip.arch != 3510 or timing.copies):
        yield Caveat.WAVES()
    if last.is_cube:
        yield from _cube_gaps(run, last.by_pipe[M])
        return
    if run.duration_us < 3 and (run.chip.arch != 3510 or timing.copies):
        yield Caveat.SHORT(us=3)
    busy_ns, working_ns = timing.busy_ns[last.index], last.end_ns - last.start_ns
    if busy_ns[V] > working_ns / 2:
        yield from _untimed_calls(run.chip.arch, last.by_pipe[V], busy_ns[V])
    if busy_ns[S] > working_ns / 4 and any(it.gm_access for it in last.by_pipe[S]):
        yield Caveat.SCALAR_GM()
    if timing.copies and run.bottleneck not in ("V", "S"):
        yield from _copy_gaps(run, stores=bool(last.by_pipe[MTE3]))


def _untimed_calls(arch: int, calls: list[Instruction], busy_ns: float) -> Iterator[Message]:
    untimed: Counter[str] = Counter()
    for it in calls:
        if it.op.name not in _TIMED_CALLS[arch]:
            untimed[it.op.name] += round(it.end_ns - it.start_ns)
    if untimed.total() > busy_ns / 10:
        yield Caveat.CALL(call=untimed.most_common(1)[0][0])


def _copy_gaps(run: "Run", stores: bool) -> Iterator[Message]:
    timing = run.timing
    fits = timing.footprint_bytes < run.chip.l2_bytes
    if fits and not timing.warm:
        yield Caveat.COLD()
    if timing.warm and (run.chip.arch == 3510 or not fits):
        yield Caveat.WARM()
    if not fits and 1 < timing.physical_cores < timing.chip_cores:
        yield Caveat.SOME_CORES()
    if stores and timing.copied_bytes < 0.95 * _SMALLEST_COPY_BYTES * timing.copies:
        yield Caveat.SMALL_COPIES()
    if stores and timing.split_bytes > timing.copied_bytes / 50:
        yield Caveat.MISALIGNED()


def _cube_gaps(run: "Run", mmads: list[Instruction]) -> Iterator[Message]:
    if mmads:
        a, b = mmads[0].reads[:2]
        block_bytes = min(a.size_bytes, b.size_bytes)
        if gap := cube_gap(run.chip, run.duration_us, run.timing.physical_cores, a.dtype, block_bytes):
            yield gap
    elif run.timing.physical_cores < run.timing.chip_cores or run.duration_us < 10:
        yield Caveat.SOME_CORES()
