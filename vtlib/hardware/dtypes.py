"""Element types, under every spelling that a learner will meet."""

from enum import StrEnum
from typing import Any, TypeAlias

import ml_dtypes
import numpy as np

from vtlib.messages import tr

from .sizes import BLOCK_BYTES


class DType(StrEnum):
    """An element type. It is also its own NumPy name, so `np.zeros(8, dtype)` works."""

    FLOAT16 = "float16"
    BFLOAT16 = "bfloat16"
    FLOAT32 = "float32"
    INT8 = "int8"
    UINT8 = "uint8"
    INT16 = "int16"
    INT32 = "int32"
    UINT16 = "uint16"
    UINT32 = "uint32"
    INT64 = "int64"
    UINT64 = "uint64"

    def __init__(self, name: str) -> None:
        self.numpy: np.dtype[Any] = np.dtype(ml_dtypes.bfloat16 if name == "bfloat16" else name)
        self.size_bytes: int = self.numpy.itemsize
        self.bits: np.dtype[Any] = np.dtype(f"u{self.size_bytes}")  # the unsigned type of its size
        self.block_length: int = BLOCK_BYTES // self.size_bytes

    def sizeof(self) -> int:
        """The vendor's spelling of `size_bytes`."""
        return self.size_bytes

    def is_float(self) -> bool:
        return "float" in self

    def is_int(self) -> bool:
        return not self.is_float()

    def is_unsigned(self) -> bool:
        return self.startswith("u")

    def is_signed(self) -> bool:
        return self.startswith("i")

    def __repr__(self) -> str:
        return str(self)


DTypeLike: TypeAlias = str | type[Any] | np.dtype[Any]

_BY_NUMPY = {dtype.numpy: dtype for dtype in DType}
_BY_NAME = {str(dtype): dtype for dtype in DType} | {
    "half": DType.FLOAT16,
    "fp16": DType.FLOAT16,
    "bf16": DType.BFLOAT16,
    "float": DType.FLOAT32,  # as in C, not as in NumPy
    "fp32": DType.FLOAT32,
}


def as_dtype(spelling: object) -> DType:
    """The DType for `"half"`, `"fp16"`, `"FLOAT16"`, `np.float16`, `asc.half` and their like."""
    if type(spelling) is DType:
        return spelling
    found = None
    if isinstance(spelling, str):
        found = _BY_NAME.get(spelling.strip().lower().removesuffix("_t"))
    elif isinstance(spelling, np.dtype):
        found = _BY_NUMPY.get(spelling)
    elif isinstance(spelling, type):
        found = next((dtype for dtype in DType if dtype.numpy.type is spelling), None)
    if found is None:
        raise ValueError(
            tr("dtype must be one of {known}, not {name!r}", known=", ".join(DType), name=spelling)
        )
    return found
