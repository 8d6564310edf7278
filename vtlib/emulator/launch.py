"""Runs a kernel's body once for each core, then checks the traces."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

import numpy as np

from vtlib.emulator.arrays import GlobalMemory
from vtlib.emulator.checks.passes import check_launch
from vtlib.emulator.context import Context
from vtlib.emulator.core import Core, Halt, Return
from vtlib.emulator.meter import Meter
from vtlib.emulator.progress import progress_bar
from vtlib.emulator.run import Run
from vtlib.emulator.serving import running_core
from vtlib.emulator.settings import Settings
from vtlib.emulator.trace import CoreTrace, FrontEnd
from vtlib.messages import tr


def launch(
    name: str, front: FrontEnd, gm: GlobalMemory, settings: Settings, body: Callable[[], object]
) -> Run:
    if running_core.get():
        raise RuntimeError(tr("{name} was launched inside a kernel: call a helper as {name}(...)", name=name))
    with np.errstate(all="ignore"), collector_paused(), progress_bar(name) as bar, gm:
        context = Context(front, gm, settings, Meter(name, settings.instruction_limit, settings.cores, bar))
        context.turns.run(partial(_run_core, context, body))
        check_launch(context)
    return Run(
        name, settings.chip, settings.values, settings.l2, context.traces, context.report.findings(), gm
    )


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
