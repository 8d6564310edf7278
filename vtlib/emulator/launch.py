"""Runs a kernel's body once for each core, then checks the traces."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from vtlib.messages import tr

from .arrays import GlobalMemory
from .checks.passes import check_launch
from .context import Context
from .core import Core, Halt, Return
from .meter import Meter
from .progress import progress_bar
from .run import Run
from .serving import running_core
from .settings import Settings
from .trace import CoreTrace, FrontEnd, collector_paused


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
    running_core.set(core)  # each greenlet has a copy of the context variables
    try:
        with suppress(Return):
            body()
        core.finish()
    except Halt:
        trace.halted = True
    finally:
        running_core.set(None)
    core.catch_up()
    core.unwritten.report()
