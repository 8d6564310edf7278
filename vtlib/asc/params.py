"""The vendor's parameter structs, with pyasc's field names, order and defaults, and the chip's limits."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, ClassVar, TypeAlias

from vtlib.emulator import Steps
from vtlib.hardware import DType, PerChip

from .enums import QuantModes, TransposeType
from .marks import SIZE, U8, U12, U16, U32, U64, Alias, InCpp, Unemulated, Whole

_Element: TypeAlias = Annotated[float, InCpp("T")]
_Rows: TypeAlias = Annotated[U12, SIZE]
_Fractals: TypeAlias = Annotated[U8, SIZE, InCpp(default=0)]
_UnitFlag: TypeAlias = Annotated[int, Whole("uint8_t", 3)]


class Params:
    """C++ has a constructor of all the fields but those that are keyword-only, or else those that are listed."""

    __slots__ = ()
    constructors: ClassVar[tuple[str, ...]] = ()


@dataclass(slots=True)
class DataCopyParams(Params):
    """Rows of whole 32-byte blocks. A stride is the gap between rows, in blocks."""

    block_count: _Rows = 1
    block_len: Annotated[U16, SIZE] = 0
    src_stride: Annotated[U16, Alias("src_gap")] = 0
    dst_stride: Annotated[U16, Alias("dst_gap")] = 0


@dataclass(slots=True)
class DataCopyExtParams(Params):
    """Rows of `block_len` bytes. A stride is the gap between rows: bytes in GM, blocks in UB."""

    block_count: _Rows = 1
    block_len: Annotated[int, Whole("uint32_t", 2**21 - 1), SIZE] = 0
    src_stride: Annotated[int, PerChip(Whole("uint32_t"), Whole("int64_t", 2**40 - 1))] = 0
    dst_stride: Annotated[int, PerChip(Whole("uint32_t"), Whole("int64_t", 2**40 - 1, 0))] = 0
    rsv: U32 = 0


@dataclass(slots=True)
class DataCopyPadExtParams(Params):
    """Elements to put before and after each loaded row, and with `is_pad`, their value."""

    dtype: DType
    is_pad: bool = False
    left_padding: U8 = 0
    right_padding: U8 = 0
    padding_value: _Element = 0


@dataclass(slots=True)
class DataCopyPadParams(Params):
    """The same, for a copy that `DataCopyParams` describes. Its value is the bits of an element."""

    is_pad: bool = False
    left_padding: U8 = 0
    right_padding: U8 = 0
    padding_value: U64 = 0


@dataclass(slots=True)
class BinaryRepeatParams(Params):
    """Strides in blocks, start to start: `blk` between the blocks of a repeat, `rep` between repeats."""

    dst_blk_stride: U8 = 1
    src0_blk_stride: U8 = 1
    src1_blk_stride: U8 = 1
    dst_rep_stride: U8 = 8
    src0_rep_stride: U8 = 8
    src1_rep_stride: U8 = 8
    _: KW_ONLY
    block_number: U32 = 8

    def steps(self) -> tuple[Steps, ...]:
        return (
            Steps(self.dst_blk_stride, self.dst_rep_stride),
            Steps(self.src0_blk_stride, self.src0_rep_stride),
            Steps(self.src1_blk_stride, self.src1_rep_stride),
        )


@dataclass(slots=True)
class UnaryRepeatParams(Params):
    """The same for one source."""

    dst_blk_stride: U16 = 1
    src_blk_stride: U16 = 1
    dst_rep_stride: U8 = 8
    src_rep_stride: U8 = 8
    _: KW_ONLY
    block_number: U32 = 8

    def steps(self) -> tuple[Steps, ...]:
        return Steps(self.dst_blk_stride, self.dst_rep_stride), Steps(
            self.src_blk_stride, self.src_rep_stride
        )


@dataclass(slots=True)
class BrcbRepeatParams(Params):
    dst_blk_stride: Annotated[int, Whole("uint16_t", least=1)] = 1
    dst_rep_stride: U12 = 8


@dataclass(slots=True)
class CopyRepeatParams(Params):
    """A `stride` is between the blocks of a repeat, and a `repeat_size` between repeats."""

    dst_stride: U16 = 0
    src_stride: U16 = 0
    dst_repeat_size: Annotated[U12, InCpp(default=8)] = 0
    src_repeat_size: Annotated[U12, InCpp(default=8)] = 0

    def steps(self) -> tuple[Steps, ...]:
        return Steps(self.dst_stride, self.dst_repeat_size), Steps(self.src_stride, self.src_repeat_size)


@dataclass(slots=True)
class GatherMaskParams(Params):
    src0_block_stride: U8 = 1
    repeat_times: Annotated[U16, InCpp(default=0)] = 1
    src0_repeat_stride: Annotated[U16, InCpp(default=8)] = 0
    src1_repeat_stride: Annotated[U8, InCpp(default=8)] = 0


@dataclass(slots=True)
class TransposeParamsExt(Params):
    n_size: U16 = 0
    c_size: U12 = 0
    h_size: U12 = 0
    w_size: U12 = 0
    transpose_type: TransposeType = TransposeType.TRANSPOSE_ND2ND_B16


@dataclass(slots=True)
class TransDataTo5HDParams(Params):
    """The halves of a block are for elements of 8 bits. The strides count blocks."""

    dst_high_half: bool = False
    src_high_half: bool = False
    repeat_times: Annotated[U8, SIZE] = 1
    dst_rep_stride: U16 = 0
    src_rep_stride: U16 = 0


@dataclass(slots=True)
class InitConstValueParams(Params):
    constructors = ("repeat_times init_value", "repeat_times block_num dst_gap init_value")

    repeat_times: Annotated[int, Whole("uint16_t", 32767), SIZE] = 0
    block_num: Annotated[int, Whole("uint16_t", 32767), SIZE] = 0
    dst_gap: Annotated[int, Whole("uint16_t", 32767)] = 0
    init_value: _Element = 0


@dataclass(slots=True)
class LoadData2dTransposeParams(Params):
    """The index and the source's stride count squares; the gaps count fractals."""

    constructors = (
        "start_index repeat_times src_stride dst_gap dst_frac_gap",
        "start_index repeat_times src_stride dst_gap dst_frac_gap addr_mode",
    )

    start_index: U16 = 0
    repeat_times: _Fractals = 1
    src_stride: U16 = 0
    dst_gap: U16 = 0
    dst_frac_gap: U16 = 0
    addr_mode: Unemulated[U8] = 0


@dataclass(slots=True)
class Nd2NzParams(Params):
    """`nd_num` matrices of `n_value` x `d_value`. Strides run start to start: C0's and N's in blocks."""

    nd_num: _Rows
    n_value: Annotated[int, Whole("uint16_t", 16384), SIZE]
    d_value: Annotated[int, PerChip(Whole("uint16_t"), Whole("uint32_t")), SIZE]
    src_nd_matrix_stride: Annotated[int, PerChip(Whole("uint16_t"), Whole("uint64_t"))]
    src_d_value: Annotated[int, PerChip(Whole("uint16_t", least=1), Whole("uint64_t", least=1))]
    dst_nz_c0_stride: Annotated[int, Whole("uint16_t", 16384, 1)]
    dst_nz_n_stride: Annotated[int, Whole("uint16_t", 16384, 1)]
    dst_nz_matrix_stride: Annotated[int, PerChip(Whole("uint16_t"), Whole("uint32_t"))]


@dataclass(slots=True)
class LoadData2DParams(Params):
    """`repeat_times` fractals. The index, the stride and the gap count fractals."""

    start_index: U16 = 0
    repeat_times: _Fractals = 1
    src_stride: U16 = 0
    sid: Unemulated[U8] = 0
    dst_gap: U16 = 0
    if_transpose: bool = False
    addr_mode: Unemulated[U8] = 0


@dataclass(slots=True)
class LoadData2DParamsV2(Params):
    """3510's form: `m_step` x `k_step` fractals of an NZ matrix. Everything counts fractals."""

    m_start_position: Annotated[int, Whole("uint32_t", 65535)] = 0
    k_start_position: Annotated[int, Whole("uint32_t", 65535)] = 0
    m_step: Annotated[int, Whole("uint16_t", 255), SIZE] = 0
    k_step: Annotated[int, Whole("uint16_t", 255), SIZE] = 0
    src_stride: Annotated[int, Whole("int32_t", 65535, 0)] = 0
    dst_stride: U16 = 0
    if_transpose: bool = False
    sid: Unemulated[U8] = 0


@dataclass(slots=True)
class MmadParams(Params):
    """With `cmatrix_init_val` the product starts from zero; without, it is added to what L0C holds."""

    m: _Rows = 0
    n: _Rows = 0
    k: _Rows = 0
    unit_flag: _UnitFlag = 0
    cmatrix_source: bool = False
    cmatrix_init_val: bool = True
    _: KW_ONLY
    is_bias: bool = False
    k_direction_align: bool = False
    disable_gemv: bool = False


@dataclass(slots=True)
class FixpipeParamsV220(Params):
    """`src_stride` is L0C's padded row count, and `dst_stride` GM's row pitch in elements."""

    _SIZES: ClassVar[str] = "n_size m_size src_stride dst_stride relu_en"
    _MODES: ClassVar[str] = f"{_SIZES} quant_pre deq_scalar nd_num src_nd_stride dst_nd_stride unit_flag"
    constructors = (_SIZES, _MODES, f"{_MODES} is_channel_split")

    n_size: _Rows
    m_size: Annotated[int, Whole("uint16_t", 8192), SIZE]
    src_stride: U16
    dst_stride: Annotated[int, Whole("uint32_t", least=1)]
    quant_pre: QuantModes = QuantModes.NoQuant
    deq_scalar: Unemulated[U64] = 0
    nd_num: Annotated[U16, SIZE] = 1
    src_nd_stride: Annotated[int, Whole("uint16_t", 512)] = 0
    dst_nd_stride: U16 = 0
    relu_en: bool = False
    unit_flag: _UnitFlag = 0
    is_channel_split: Unemulated[bool] = False
