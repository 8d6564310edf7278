"""What the launchers share: what they ask of their arrays, and what they give back."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vtlib import Kernel, Run, VectorPlan, emulate
from vtlib.hardware import DType, as_dtype
from vtlib.messages import tr

Array: TypeAlias = NDArray[Any]
Result: TypeAlias = tuple[Array, Run]  # the output, and the run that made it


def require_array(name: str, array: object) -> Array:
    if not isinstance(array, np.ndarray):
        raise TypeError(
            tr("{name} must be a NumPy array, not a {kind}", name=name, kind=type(array).__name__)
        )
    return array


def require_dtype(name: str, array: object, *offered: DType) -> DType:
    if (dtype := as_dtype(require_array(name, array).dtype)) not in offered:
        *others, last = offered
        wanted = tr("{others} or {last}", others=", ".join(others), last=last) if others else last
        raise ValueError(tr("{name} must be {wanted}, not {dtype}", name=name, wanted=wanted, dtype=dtype))
    return dtype


def require_like(name: str, array: object, shape: tuple[int, ...], dtype: DType) -> None:
    given = require_array(name, array)
    if given.shape != shape or given.dtype != dtype.numpy:
        raise ValueError(
            tr(
                "{name} must be a {dtype} array of shape {shape}, not {given.dtype} of shape {given.shape}",
                name=name,
                dtype=dtype,
                shape=shape,
                given=given,
            )
        )


def launch_by_plan(
    kernel: Kernel, x: Array, y: Array, plan: VectorPlan, *more: int, **options: Any
) -> Result:
    """For any Add that takes a plan. It moves whole blocks, so arrays of a ragged length are padded for it."""
    for name, given in ("x", x), ("y", y):
        if require_array(name, given).shape != (plan.length,) or given.dtype != plan.dtype.numpy:
            raise ValueError(
                tr(
                    "{name} must be the plan's {plan.length} {plan.dtype}, not {given.dtype} of shape {given.shape}",
                    name=name,
                    plan=plan,
                    given=given,
                )
            )
    if padding := plan.aligned_length - plan.length:
        x = np.pad(x, (0, padding))
        y = np.pad(y, (0, padding))
    z = np.zeros(plan.aligned_length, x.dtype)
    tiling = (plan.former_num, plan.former_length, plan.tail_length, plan.tile)
    return z[: plan.length], emulate(kernel, x, y, z, *tiling, *more, cores=plan.cores, **options)
