"""Whether a published run is like this one. Where none is, the modelled time only ranks designs."""

from collections import Counter
from collections.abc import Iterator

from vtlib.hardware import MTE2, MTE3, ONLY_3510, M, S, V
from vtlib.hardware.caveats import chip_gaps, matmul_gaps
from vtlib.messages import tr

from ..moves import COMPUTE
from ..routine import Computation
from .totals import Timing

# The vector calls that set the time of some published run.
_TIMED_CALLS = {"add", "adds", "cast", "div", "duplicate", "exp", "mul", "muls", "sqrt", "sub"}
_TIMED_CALLS |= {"reduce_max", "reduce_sum"}
_EMPTY_KERNELS_WERE_TIMED = ONLY_3510
_SMALLEST_COPY_BYTES = 8192  # among kernels that load from HBM and store


def gaps(timing: Timing) -> Iterator[str]:
    """What the run has that no published one has."""
    chip = timing.chip
    last = timing.last
    duration_us = timing.duration_ns / 1000
    is_like_empty = _EMPTY_KERNELS_WERE_TIMED.on(chip) and not timing.copies
    yield from chip_gaps(chip)
    if any(trace.learnt or trace.is_mixed for trace in timing.traces):
        yield tr("cores that wait for each other")
    if routine := next((call for call in last.by_pipe[V] if type(call.params) is Computation), None):
        yield tr("the time of {call} is assumed", call=routine.label)
    if any(instruction.op.atomic for instruction in last.program):
        yield tr("atomic stores")
    if timing.blocks > timing.physical_cores and not is_like_empty:
        yield tr("work in waves")
    if sum(work.busy_ns for work in last.by_pipe[S] if work.op is COMPUTE) > timing.duration_ns / 10:
        yield tr("plain C++, at an assumed rate")
    if mmads := last.by_pipe[M]:
        a, b = mmads[0].reads[:2]
        block_bytes = min(a.size_bytes, b.size_bytes)
        slab_k = next((load.reads[0].shape[-1] for load in last.by_pipe[MTE2] if load.reads), 0)
        yield from matmul_gaps(chip, duration_us, timing.physical_cores, a.dtype, block_bytes, slab_k)
    elif last.is_cube:
        if timing.physical_cores < timing.chip_cores or duration_us < 10:
            yield tr("between one core and all")
    else:
        if duration_us < 2 and not is_like_empty:
            yield tr("under {us} us", us=2)
        yield from _work_gaps(timing)
        if timing.copies and timing.bottleneck not in ("V", "S"):
            yield from _copy_gaps(timing)


def _work_gaps(timing: Timing) -> Iterator[str]:
    trace = timing.last
    busy_ns = timing.busy_ns[trace.index]
    untimed: Counter[str] = Counter()
    for call in trace.by_pipe[V]:
        if call.op.name not in _TIMED_CALLS:
            untimed[call.op.name] += round(call.busy_ns)
    if busy_ns[V] > trace.working_ns / 2 and untimed.total() > busy_ns[V] / 10:
        yield tr("no measured run is bound by {call}", call=untimed.most_common(1)[0][0])
    if busy_ns[S] > trace.working_ns / 4:
        yield tr("a scalar loop")


def _copy_gaps(timing: Timing) -> Iterator[str]:
    stores = timing.last.by_pipe[MTE3]
    if not timing.is_warm or timing.footprint_bytes > timing.chip.l2_bytes:
        if timing.duration_ns < 10_000:
            yield tr("cold, and under {us} us", us=10)
        loading = [trace for trace in timing.traces if trace.by_pipe[MTE2]]
        if 1 < len(loading) < timing.chip_cores / 2:
            yield tr("between one core and all")
        if stores and timing.copied_bytes < 0.95 * _SMALLEST_COPY_BYTES * timing.copies:
            yield tr("copies under 8 KiB")
    if stores and timing.split_bytes > timing.copied_bytes / 50:
        yield tr("rows that straddle 512 B lines")
