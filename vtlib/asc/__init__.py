"""The kernel language, in the spelling of pyasc, Huawei's Python form of Ascend C."""

# ruff: noqa: F401  (all that is imported here is the language)
from collections.abc import Callable as _Callable
from types import ModuleType as _Module

from vtlib.asc.copies import data_copy, data_copy_pad, set_pad_value
from vtlib.asc.cores import (
    ascend_is_aic,
    ascend_is_aiv,
    ceildiv,
    cross_core_set_flag,
    cross_core_wait_flag,
    get_block_idx,
    get_block_num,
    get_sub_block_idx,
    get_sub_block_num,
    get_task_ratio,
    set_atomic_add,
    set_atomic_max,
    set_atomic_min,
    set_atomic_none,
    set_atomic_type,
    sync_all,
)
from vtlib.asc.cube import fixpipe, init_const_value, load_data, load_data_with_transpose, mmad
from vtlib.asc.debugging import dump_tensor, printf, trap
from vtlib.asc.enums import (
    CMPMODE,
    CacheLine,
    CacheMode,
    CacheRwMode,
    DcciDst,
    HardEvent,
    Hardware,
    KernelType,
    MaskMode,
    MemDsbT,
    PipeID,
    QuantModes,
    ReduceOrder,
    RoundMode,
    SelMode,
    TPosition,
    TransposeType,
)
from vtlib.asc.kernel import ConstExpr, jit
from vtlib.asc.lacking import NotEmulatedError
from vtlib.asc.lacking import no_such_name as _no_such_name
from vtlib.asc.masks import init_soc_state, reset_mask, set_mask_count, set_mask_norm, set_vector_mask
from vtlib.asc.params import (
    BinaryRepeatParams,
    BrcbRepeatParams,
    CopyRepeatParams,
    DataCopyExtParams,
    DataCopyPadExtParams,
    DataCopyPadParams,
    DataCopyParams,
    FixpipeParamsV220,
    GatherMaskParams,
    InitConstValueParams,
    LoadData2DParams,
    LoadData2DParamsV2,
    LoadData2dTransposeParams,
    MmadParams,
    Nd2NzParams,
    TransposeParamsExt,
    UnaryRepeatParams,
)
from vtlib.asc.queues import TBuf, TQue, TQueBind
from vtlib.asc.selection import get_cmp_mask, get_gather_mask_remain_count, set_cmp_mask
from vtlib.asc.structs import Field, Struct, StructField
from vtlib.asc.sync import data_cache_clean_and_invalid, data_sync_barrier, pipe_barrier, set_flag, wait_flag
from vtlib.asc.tensors import GlobalAddress, GlobalTensor, LocalMemAllocator, LocalTensor
from vtlib.asc.tpipe import TBufPool, TPipe, get_tpipe_ptr
from vtlib.asc.vector import CALLS as _VECTOR_CALLS
from vtlib.hardware import DType as DataType

half = float16 = DataType.FLOAT16
bfloat16 = DataType.BFLOAT16  # pyasc has none
float32 = float_ = DataType.FLOAT32
int8, int16, int32, int64 = DataType.INT8, DataType.INT16, DataType.INT32, DataType.INT64
uint8, uint16, uint32, uint64 = DataType.UINT8, DataType.UINT16, DataType.UINT32, DataType.UINT64
int_, static_range = int32, range

globals().update(_VECTOR_CALLS)
_NAMES = globals()["__all__"] = sorted(
    name for name, it in globals().items() if name[0] != "_" and not isinstance(it, _Module)
)


def __getattr__(name: str) -> _Callable[..., None]:
    """To a type checker, this stands for the vector calls. At run time it meets only names that are missing."""
    _no_such_name("asc", name, _NAMES)
