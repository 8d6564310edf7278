"""What the launchers ask of their arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vtlib.hardware import DType, as_dtype
from vtlib.messages import tr


def require_array(name: str, array: object) -> NDArray[Any]:
    if not isinstance(array, np.ndarray):
        raise TypeError(
            tr("{name} must be a NumPy array, not a {kind}", name=name, kind=type(array).__name__)
        )
    return array


def require_dtype(name: str, array: object, *offered: DType) -> DType:
    if (dtype := as_dtype(require_array(name, array).dtype)) not in offered:
        raise ValueError(
            tr("{name} must be {offered}, not {dtype}", name=name, offered=" / ".join(offered), dtype=dtype)
        )
    return dtype


def require_like(name: str, array: object, shape: tuple[int, ...], dtype: DType) -> None:
    given = require_array(name, array)
    if (given.shape, given.dtype) != (shape, dtype.numpy):
        raise ValueError(
            tr(
                "{name} must be {dtype} of shape {shape}, not {given.dtype} of shape {given.shape}",
                name=name,
                dtype=dtype,
                shape=shape,
                given=given,
            )
        )
