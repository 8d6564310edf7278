"""Runs a kernel's body once for each core, then checks and times the traces."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

import numpy as np

from vtlib.emulator.arrays import GlobalMemory
from vtlib.emulator.checks.passes import check_launch
from vtlib.emulator.checks.speed import advise
from vtlib.emulator.context import Context
from vtlib.emulator.core import Core, Halt, Return
from vtlib.emulator.meter import Meter
from vtlib.emulator.progress import progress_bar
from vtlib.emulator.run import Run
from vtlib.emulator.serving import running_core
from vtlib.emulator.settings import Settings
from vtlib.emulator.source import FrontEnd
from vtlib.emulator.timing import time_traces
from vtlib.emulator.trace import CoreTrace
from vtlib.messages import tr


def launch(
    name: str, front: FrontEnd, gm: GlobalMemory, settings: Settings, body: Callable[[], object]
) -> Run:
    if running_core.get():
        raise RuntimeError(tr("{name} was launched inside a kernel: call a helper as {name}(...)", name=name))
    chip = settings.chip
    with np.errstate(all="ignore"), collector_paused(), progress_bar(name) as bar, gm:
        context = Context(front, gm, settings, Meter(name, settings.instruction_limit, settings.cores, bar))
        context.turns.run(partial(_run_core, context, body))
        check_launch(context)
        timing = time_traces(context.traces, chip, context.meter.show, warm=settings.l2 == "warm")
        if not context.report.has_error:
            advise(context.traces, chip, timing, context.report)
    found = context.report.findings()
    findings = tuple(finding for finding in found if not finding.is_waived)
    waived = tuple(finding for finding in found if finding.is_waived)
    return Run(name, chip, settings.values, context.traces, findings, waived, timing, gm)


def _run_core(context: Context, body: Callable[[], object], trace: CoreTrace) -> None:
    core = Core(trace, context)
    running_core.set(core)  # each core has a copy of the context variables
    try:
        with suppress(Return):
            body()
        core.finish()
    except Halt:
        trace.halted = True
    finally:
        running_core.set(None)
    core.unwritten.follow()


@contextmanager
def collector_paused() -> Iterator[None]:
    """A trace only grows, and Python's cycle collector would scan it again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
