"""The kernel language, in the spelling of pyasc, Huawei's Python form of Ascend C."""

from typing import TYPE_CHECKING

from vtlib.asc import vector as _vector
from vtlib.asc.calls import NotEmulatedError, not_emulated
from vtlib.asc.copies import data_copy, data_copy_pad
from vtlib.asc.cube import fixpipe, load_data, mmad
from vtlib.asc.enums import CacheMode, HardEvent, PipeID, QuantModes, RoundMode, TPosition
from vtlib.asc.kernel import ConstExpr, jit
from vtlib.asc.params import (
    DataCopyExtParams,
    DataCopyPadExtParams,
    DataCopyParams,
    FixpipeParamsV220,
    LoadData2DParams,
    LoadData2DParamsV2,
    MmadParams,
    Nd2NzParams,
)
from vtlib.asc.queues import TBuf, TQue, TQueBind
from vtlib.asc.sync import (
    ceildiv,
    get_block_idx,
    get_block_num,
    init_soc_state,
    pipe_barrier,
    set_flag,
    wait_flag,
)
from vtlib.asc.tensors import GlobalAddress, GlobalTensor, LocalTensor
from vtlib.asc.tpipe import TPipe, get_tpipe_ptr
from vtlib.asc.vector import cast, duplicate
from vtlib.hardware import DType as DataType

half = float16 = DataType.FLOAT16
bfloat16 = DataType.BFLOAT16  # pyasc has none
float32 = DataType.FLOAT32
int8, uint8, int16, int32 = DataType.INT8, DataType.UINT8, DataType.INT16, DataType.INT32

add = _vector.binary("add", "dst = src0 + src1")
sub = _vector.binary("sub", "dst = src0 - src1")
mul = _vector.binary("mul", "dst = src0 * src1")
div = _vector.binary("div", "dst = src0 / src1")
max = _vector.binary("max", "dst = the larger of src0 and src1")
min = _vector.binary("min", "dst = the smaller of src0 and src1")
adds = _vector.with_scalar("adds", "dst = src + scalar")
muls = _vector.with_scalar("muls", "dst = src * scalar")
maxs = _vector.with_scalar("maxs", "dst = the larger of src and scalar")
mins = _vector.with_scalar("mins", "dst = the smaller of src and scalar")
leaky_relu = _vector.with_scalar("leaky_relu", "dst = src, times scalar where it is negative")
axpy = _vector.with_scalar("axpy", "dst += src * scalar")
abs = _vector.unary("abs", "dst = |src|")
relu = _vector.unary("relu", "dst = src, or 0 where it is negative")
exp = _vector.unary("exp", "dst = e ** src")
ln = _vector.unary("ln", "dst = the natural logarithm of src")
sqrt = _vector.unary("sqrt", "dst = the square root of src")
rsqrt = _vector.unary("rsqrt", "dst = 1 / the square root of src")
reciprocal = _vector.unary("reciprocal", "dst = 1 / src")
reduce_sum = _vector.reduction("reduce_sum", "dst[0] = the sum of src")
reduce_max = _vector.reduction("reduce_max", "dst[0] = the largest of src")

__all__ = [
    "CacheMode",
    "ConstExpr",
    "DataCopyExtParams",
    "DataCopyPadExtParams",
    "DataCopyParams",
    "DataType",
    "FixpipeParamsV220",
    "GlobalAddress",
    "GlobalTensor",
    "HardEvent",
    "LoadData2DParams",
    "LoadData2DParamsV2",
    "LocalTensor",
    "MmadParams",
    "Nd2NzParams",
    "NotEmulatedError",
    "PipeID",
    "QuantModes",
    "RoundMode",
    "TBuf",
    "TPipe",
    "TPosition",
    "TQue",
    "TQueBind",
    "abs",
    "add",
    "adds",
    "axpy",
    "bfloat16",
    "cast",
    "ceildiv",
    "data_copy",
    "data_copy_pad",
    "div",
    "duplicate",
    "exp",
    "fixpipe",
    "float16",
    "float32",
    "get_block_idx",
    "get_block_num",
    "get_tpipe_ptr",
    "half",
    "init_soc_state",
    "int8",
    "int16",
    "int32",
    "jit",
    "leaky_relu",
    "ln",
    "load_data",
    "max",
    "maxs",
    "min",
    "mins",
    "mmad",
    "mul",
    "muls",
    "pipe_barrier",
    "reciprocal",
    "reduce_max",
    "reduce_sum",
    "relu",
    "rsqrt",
    "set_flag",
    "sqrt",
    "sub",
    "uint8",
    "wait_flag",
]  # fmt: skip

if not TYPE_CHECKING:  # so that a type checker still sees a mistyped name

    def __getattr__(name: str) -> object:
        if name.startswith("_"):
            raise AttributeError(name)
        not_emulated(f"asc.{name}")
