"""The element types of an operator's tensors, as the host, the kernel and NumPy each name them."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from vtlib.hardware import as_dtype

Dtypes = dict[str, str]  # NumPy's names, by the tensors'
ByName = dict[str, Any]  # tensors, attributes or fields


class DataType(NamedTuple):
    name: str  # in ge::DataType
    numpy: str = ""
    cpp: str = ""


# By their numbers in ge::DataType.
DATA_TYPES = {
    0: DataType("DT_FLOAT", "float32", "float"),
    1: DataType("DT_FLOAT16", "float16", "half"),
    2: DataType("DT_INT8", "int8", "int8_t"),
    3: DataType("DT_INT32", "int32", "int32_t"),
    4: DataType("DT_UINT8", "uint8", "uint8_t"),
    6: DataType("DT_INT16", "int16", "int16_t"),
    7: DataType("DT_UINT16", "uint16", "uint16_t"),
    8: DataType("DT_UINT32", "uint32", "uint32_t"),
    9: DataType("DT_INT64", "int64", "int64_t"),
    10: DataType("DT_UINT64", "uint64", "uint64_t"),
    11: DataType("DT_DOUBLE", "float64", "double"),
    12: DataType("DT_BOOL", "bool", "bool"),
    13: DataType("DT_STRING"),
    16: DataType("DT_COMPLEX64", "complex64", "int64_t"),
    17: DataType("DT_COMPLEX128", "complex128"),
    27: DataType("DT_BF16", "bfloat16", "bfloat16_t"),
    28: DataType("DT_UNDEFINED"),
    29: DataType("DT_INT4"),
    33: DataType("DT_COMPLEX32"),
    34: DataType("DT_HIFLOAT8"),
    35: DataType("DT_FLOAT8_E5M2"),
    36: DataType("DT_FLOAT8_E4M3FN"),
    64: DataType("DT_MAX"),
}
NUMBERS = {kind.numpy: number for number, kind in DATA_TYPES.items() if kind.numpy}

# The engine takes these as other types.
STORED_AS = {"bool": "uint8", "float64": "uint64", "complex64": "float32", "complex128": "uint64"}


def members(tensor: Any) -> list[Any]:
    """A dynamic tensor is a list."""
    return tensor if isinstance(tensor, list) else [tensor]


def numpy_name(spelling: Any) -> str:
    with suppress(TypeError):
        if spelling != "float" and np.dtype(spelling).name in STORED_AS:
            return str(np.dtype(spelling).name)
    return str(as_dtype(spelling))
