"""The vendor's parameter structs, with pyasc's field names, order and defaults."""

from dataclasses import dataclass

from vtlib.asc.calls import integer, not_emulated
from vtlib.asc.enums import QuantModes
from vtlib.emulator.core import Core
from vtlib.hardware import DType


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


def fields(core: Core, params: object, **limits: int) -> list[int]:
    """The named fields, each an int from 0 to its limit."""
    values = []
    for name, most in limits.items():
        value = getattr(params, name)
        if type(value) is not int:
            value = integer(f"{type(params).__name__}'s {name}", value)
        if not 0 <= value <= most:
            text = f"{type(params).__name__}'s {name} ({{here}}) is {value}, and the chip takes 0 to {most}."
            core.fault("unsupported", text)
        values.append(value)
    return values


def require_defaults(params: object, **defaults: object) -> None:
    for name, default in defaults.items():
        if getattr(params, name) != default:
            not_emulated(f"{type(params).__name__} with {name} other than {default}")
