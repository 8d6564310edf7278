"""The kernel language, in the spelling of pyasc, Huawei's Python form of Ascend C."""

# ruff: noqa: F401  (all that is imported here is the language)
from collections.abc import Callable as _Callable
from types import ModuleType as _Module
from typing import Any as _Any

from vtlib.hardware import DType as DataType
from vtlib.hardware import ceil_div as ceildiv

from . import adv
from .adv.matmul.params import CubeFormat
from .atomics import set_atomic_add, set_atomic_max, set_atomic_min, set_atomic_none, set_atomic_type
from .copies import data_copy
from .cores import (
    ascend_is_aic,
    ascend_is_aiv,
    cross_core_set_flag,
    cross_core_wait_flag,
    get_block_idx,
    get_block_num,
    get_sub_block_idx,
    get_sub_block_num,
    sync_all,
)
from .cube import fixpipe, mmad
from .cube_loads import init_const_value, load_data, load_data_with_transpose
from .debugging import dump_tensor, printf, trap
from .enums import (
    CMPMODE,
    CacheLine,
    CacheMode,
    CacheRwMode,
    DcciDst,
    GatherMaskMode,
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
from .kernel import ConstExpr, jit
from .lacking import NotEmulatedError
from .lacking import no_such_name as _no_such_name
from .operands import GlobalAddress
from .padded_copies import data_copy_pad, set_pad_value
from .params import (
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
    TransDataTo5HDParams,
    TransposeParamsExt,
    UnaryRepeatParams,
)
from .queues import TQue, TQueBind
from .structs import Field, Struct, StructField
from .sync import (
    data_cache_clean_and_invalid,
    data_sync_barrier,
    init_soc_state,
    pipe_barrier,
    set_flag,
    wait_flag,
)
from .tbuf import TBuf
from .tensors import GlobalTensor, LocalMemAllocator, LocalTensor
from .tpipe import TBufPool, TPipe, get_tpipe_ptr
from .vector.accumulating import accumulate_sum
from .vector.elementwise import set_deq_scale
from .vector.lanes import reset_mask, set_mask_count, set_mask_norm, set_vector_mask
from .vector.rearranging import get_gather_mask_remain_count
from .vector.reductions import get_acc_val, get_reduce_max_min_count
from .vector.selection import get_cmp_mask, set_cmp_mask
from .vector.sorting import MrgSort4Info, MrgSortSrcList, get_mrg_sort_result
from .vector.table import ROWS as _ROWS
from .vector.transposing import trans_data_to_5hd

float16, bfloat16, float32, int8, uint8, int16, int32, uint16, uint32, int64, uint64 = DataType
half = float16
float_ = float32
int_ = int32
static_range = range
DEFAULT_C0_SIZE = 32
property = int  # pyasc reads its constants through this
get_task_ratio = get_sub_block_num

globals().update({row.name: row.entry() for row in _ROWS})
_NAMES = globals()["__all__"] = sorted(
    name for name, value in globals().items() if name[0] != "_" and not isinstance(value, _Module)
)


def __getattr__(name: str) -> _Callable[..., _Any]:
    """To a type checker, this stands for the vector calls. At run time it meets only names that are missing."""
    _no_such_name("asc", name, [*_NAMES, *(f"adv.{routine}" for routine in adv.routines.ROUTINES)])
