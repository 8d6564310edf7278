"""Launches the tunable Add with one choice of settings."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vtcourse.kernels.settings import AddSettings
from vtcourse.kernels.tunable import tuned_add
from vtlib import asc
from vtlib.asc.kernel import emulate
from vtlib.emulator.run import Run
from vtlib.emulator.settings import INSTRUCTION_LIMIT
from vtlib.kernels.host import require_like

__all__ = ["AddSettings", "run_add", "time_add"]


def time_add(settings: AddSettings, instruction_limit: int = INSTRUCTION_LIMIT, l2: str = "cold") -> Run:
    """The whole run, with its timing and its checks but no data."""
    x, y, z = (np.empty(settings.length, np.float16) for _ in range(3))
    return _launch(x, y, z, settings, values=False, instruction_limit=instruction_limit, l2=l2)


def run_add(x: NDArray[Any], y: NDArray[Any], settings: AddSettings) -> tuple[NDArray[Any], Run]:
    """x + y, and the run that made it."""
    require_like("x", x, (settings.length,), asc.half)
    require_like("y", y, (settings.length,), asc.half)
    z = np.zeros_like(x)
    return z, _launch(x, y, z, settings)


def _launch(x: NDArray[Any], y: NDArray[Any], z: NDArray[Any], it: AddSettings, **options: Any) -> Run:
    choices = (it.length, it.tile, it.buffers, int(it.sync == "chained"), int(it.bypass_l2), int(it.scalar))
    addresses = (it.ub_addresses * 2)[:6]
    return emulate(tuned_add, x, y, z, *choices, *addresses, cores=it.cores, chip=it.chip, **options)
