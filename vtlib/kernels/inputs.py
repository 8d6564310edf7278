"""What the launchers ask of their arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vtlib.hardware import DType, as_dtype
from vtlib.messages import N_, tr


def require_array(name: str, array: object) -> NDArray[Any]:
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
    if (given.shape, given.dtype) != (shape, dtype.numpy):
        words = N_(
            "{name} must be a {dtype} array of shape {shape}, not {given.dtype} of shape {given.shape}"
        )
        raise ValueError(tr(words, name=name, dtype=dtype, shape=shape, given=given))
