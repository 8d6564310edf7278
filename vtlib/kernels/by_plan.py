"""The host's side of any Add that takes a VectorPlan."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vtlib.asc.kernel import Kernel, emulate
from vtlib.emulator.run import Run
from vtlib.hardware import ChipLike, DType
from vtlib.kernels.inputs import require_array
from vtlib.messages import N_, tr
from vtlib.tiling.vector import VectorPlan


def launch_by_plan(
    kernel: Kernel,
    x: NDArray[Any],
    y: NDArray[Any],
    plan: VectorPlan,
    *more: int,
    chip: ChipLike,
    values: bool,
    l2: str = "cold",
) -> tuple[NDArray[Any], Run]:
    """The kernel moves whole blocks, so arrays of a ragged length are padded for it."""
    require_inputs(x, y, plan.length, plan.dtype, tr("the plan's"))
    if padding := plan.aligned_length - plan.length:
        x, y = np.pad(x, (0, padding)), np.pad(y, (0, padding))
    z = np.zeros(plan.aligned_length, x.dtype)
    tiling = (plan.former_num, plan.former_length, plan.tail_length, plan.tile)
    run = emulate(kernel, x, y, z, *tiling, *more, cores=plan.cores, chip=chip, values=values, l2=l2)
    return z[: plan.length], run


def require_inputs(x: object, y: object, length: int, dtype: DType, whose: str) -> None:
    for name, array in (("x", x), ("y", y)):
        given = require_array(name, array)
        if given.shape != (length,) or given.dtype != dtype.numpy:
            words = N_("{name} must be {whose} {length} {dtype}, not {given.dtype} of shape {given.shape}")
            raise ValueError(tr(words, name=name, whose=whose, length=length, dtype=dtype, given=given))
