"""The vendor's parameter structs, with pyasc's field names, order and defaults."""

from dataclasses import dataclass
from typing import TypeAlias

from vtlib.asc.calls import in_range
from vtlib.asc.enums import QuantModes, TransposeType
from vtlib.asc.lacking import not_emulated
from vtlib.emulator.core import Core
from vtlib.hardware import DType
from vtlib.messages.refusals import Lacking


@dataclass(slots=True)
class DataCopyParams:
    """Rows of whole 32-byte blocks. A stride is the gap between rows, in blocks."""

    block_count: int = 1
    block_len: int = 0
    src_stride: int = 0
    dst_stride: int = 0


@dataclass(slots=True)
class DataCopyExtParams:
    """Rows of `block_len` bytes. A stride is the gap between rows: bytes in GM, blocks in UB."""

    block_count: int = 1
    block_len: int = 0
    src_stride: int = 0
    dst_stride: int = 0
    rsv: int = 0


@dataclass(slots=True)
class DataCopyPadExtParams:
    """Elements to put before and after each loaded row, and with `is_pad`, their value."""

    dtype: DType
    is_pad: bool = False
    left_padding: int = 0
    right_padding: int = 0
    padding_value: float = 0


@dataclass(slots=True)
class DataCopyPadParams:
    """The same, for a copy that `DataCopyParams` describes."""

    is_pad: bool = False
    left_padding: int = 0
    right_padding: int = 0
    padding_value: float = 0


Limited: TypeAlias = list[tuple[str, int | tuple[int, int]]]  # fields, each with its range


@dataclass(slots=True)
class BinaryRepeatParams:
    """Strides in blocks, start to start: `blk` between the blocks of a repeat, `rep` between repeats."""

    dst_blk_stride: int = 1
    src0_blk_stride: int = 1
    src1_blk_stride: int = 1
    dst_rep_stride: int = 8
    src0_rep_stride: int = 8
    src1_rep_stride: int = 8

    def steps(self, role: str) -> Limited:
        return [(f"{role}_blk_stride", 255), (f"{role}_rep_stride", 255)]


@dataclass(slots=True)
class UnaryRepeatParams:
    """The same for one source."""

    dst_blk_stride: int = 1
    src_blk_stride: int = 1
    dst_rep_stride: int = 8
    src_rep_stride: int = 8

    def steps(self, role: str) -> Limited:
        return [(f"{role}_blk_stride", 65535), (f"{role}_rep_stride", 255)]


@dataclass(slots=True)
class BrcbRepeatParams:
    dst_blk_stride: int = 1
    dst_rep_stride: int = 8

    def steps(self, role: str) -> Limited:
        return [("dst_blk_stride", (1, 65535)), ("dst_rep_stride", 4095)]


@dataclass(slots=True)
class CopyRepeatParams:
    """A `stride` is between the blocks of a repeat, and a `repeat_size` between repeats."""

    dst_stride: int = 0
    src_stride: int = 0
    dst_repeat_size: int = 0
    src_repeat_size: int = 0

    def steps(self, role: str) -> Limited:
        return [(f"{role}_stride", 65535), (f"{role}_repeat_size", 4095)]


@dataclass(slots=True)
class GatherMaskParams:
    src0_block_stride: int = 1
    repeat_times: int = 1
    src0_repeat_stride: int = 0
    src1_repeat_stride: int = 0


@dataclass(slots=True)
class TransposeParamsExt:
    n_size: int = 0
    c_size: int = 0
    h_size: int = 0
    w_size: int = 0
    transpose_type: TransposeType = TransposeType.TRANSPOSE_ND2ND_B16


@dataclass(slots=True)
class InitConstValueParams:
    repeat_times: int = 0
    block_num: int = 0
    dst_gap: int = 0
    init_value: float = 0


@dataclass(slots=True)
class LoadData2dTransposeParams:
    """The index and the source's stride count squares; the gaps count fractals."""

    start_index: int = 0
    repeat_times: int = 1
    src_stride: int = 0
    dst_gap: int = 0
    dst_frac_gap: int = 0
    addr_mode: int = 0


@dataclass(slots=True)
class Nd2NzParams:
    """`nd_num` matrices of `n_value` x `d_value`. Strides run start to start."""

    nd_num: int
    n_value: int
    d_value: int
    src_nd_matrix_stride: int  # elements
    src_d_value: int  # elements
    dst_nz_c0_stride: int  # blocks
    dst_nz_n_stride: int  # blocks
    dst_nz_matrix_stride: int  # elements


@dataclass(slots=True)
class LoadData2DParams:
    """`repeat_times` fractals. The index, the stride and the gap count fractals."""

    start_index: int = 0
    repeat_times: int = 1
    src_stride: int = 0
    sid: int = 0
    dst_gap: int = 0
    if_transpose: bool = False
    addr_mode: int = 0


@dataclass(slots=True)
class LoadData2DParamsV2:
    """3510's form: `m_step` x `k_step` fractals of an NZ matrix. Everything counts fractals."""

    m_start_position: int = 0
    k_start_position: int = 0
    m_step: int = 0
    k_step: int = 0
    src_stride: int = 0
    dst_stride: int = 0
    if_transpose: bool = False
    sid: int = 0


@dataclass(slots=True)
class MmadParams:
    """With `cmatrix_init_val` the product starts from zero; without, it is added to what L0C holds."""

    m: int = 0
    n: int = 0
    k: int = 0
    unit_flag: int = 0
    cmatrix_source: bool = False
    cmatrix_init_val: bool = True


@dataclass(slots=True)
class FixpipeParamsV220:
    """`src_stride` is L0C's padded row count, and `dst_stride` GM's row pitch in elements."""

    n_size: int
    m_size: int
    src_stride: int
    dst_stride: int
    quant_pre: QuantModes = QuantModes.NoQuant
    deq_scalar: int = 0
    nd_num: int = 1
    src_nd_stride: int = 0
    dst_nd_stride: int = 0
    relu_en: bool = False
    unit_flag: int = 0
    is_channel_split: bool = False


def fields(core: Core, params: object, **limits: int | tuple[int, int]) -> list[int]:
    """The named fields, each an int within its limits."""
    return [
        in_range(core, type(params).__name__, name, getattr(params, name), it) for name, it in limits.items()
    ]


def require_defaults(params: object, **defaults: object) -> None:
    for name, default in defaults.items():
        if getattr(params, name) != default:
            not_emulated(Lacking.OTHER_THAN(struct=type(params).__name__, name=name, default=default))
