"""The vendor's enumerations, in its order. A member that starts with an underscore is named, and not emulated."""

from enum import Enum, EnumType
from itertools import product
from typing import Any, ClassVar

from vtlib.emulator import Memory, fault, this_core
from vtlib.emulator.casts import ROUND_MODES
from vtlib.hardware import Pipe

from .lacking import no_such_name


class _Listed(EnumType):
    def __getattr__(cls, name: str) -> Any:
        if name in vars(cls).get("_member_map_", ()):
            return cls._member_map_[name]
        if not name[:1].isupper():
            raise AttributeError(name)
        no_such_name(f"asc.{cls.__name__}", name, cls._member_map_)


class Enumeration(Enum, metaclass=_Listed):
    __cpp__: ClassVar[str] = "enum class {name}"  # how C++ declares it
    __hash__ = object.__hash__  # Enum's own is written in Python, and these are looked up at every call

    def __repr__(self) -> str:
        return self.name


class TPosition(Enumeration):
    (
        GM,
        A1,
        A2,
        B1,
        B2,
        C1,
        C2,
        CO1,
        _CO2,
        VECIN,
        VECOUT,
        VECCALC,
        _SPM,
        _TSCM,
        _C2PIPE2GM,
        _C2PIPE2LOCAL,
        _MAX,
    ) = range(17)
    LCM = VECCALC


_MEMORY_AT = {"A1": "L1", "B1": "L1", "C1": "L1", "A2": "L0A", "B2": "L0B", "CO1": "L0C", "C2": "BT"}


def memory_at(position: TPosition) -> Memory:
    if position is TPosition.GM:
        fault(
            "unsupported",
            "a local tensor or a buffer ({here}) cannot be at {api[TPosition.GM]}: use a GlobalTensor.",
        )
    return this_core().context.memories[_MEMORY_AT.get(position.name, "UB")]


class Hardware(Enumeration):
    _GM, UB, L1, L0A, L0B, L0C, BIAS, _FIXBUF = "GM", "UB", "L1", "L0A", "L0B", "L0C", "BT", "FB"


class PipeID(Enumeration):
    __cpp__ = "enum pipe_t"
    PIPE_S, PIPE_MTE2, PIPE_V, PIPE_MTE3, PIPE_MTE1, PIPE_M, PIPE_FIX = Pipe
    PIPE_ALL = None


class QuantModes(Enumeration):
    __cpp__ = "enum QuantMode_t"
    NoQuant, F322F16, F322BF16, _DEQF16, _VDEQF16, _QF322B8_PRE, _VQF322B8_PRE, _REQ8, _VREQ8 = range(9)
    _QF322F16_PRE, _VQF322F16_PRE, _QF322BF16_PRE, _VQF322BF16_PRE = range(9, 13)
    _QF322F32_PRE, _VQF322F32_PRE, _QS322BF16_PRE, _VQS322BF16_PRE = range(13, 17)


class CacheMode(Enumeration):
    CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, _CACHE_MODE_LAST, _CACHE_MODE_PERSISTENT = range(4)


class CacheRwMode(Enumeration):
    _NONE, READ, WRITE, RW = range(4)


class CacheLine(Enumeration):
    SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE = range(2)


class DcciDst(Enumeration):
    CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC = range(4)


class MemDsbT(Enumeration):
    ALL, DDR, UB, SEQ = range(4)


class MaskMode(Enumeration):
    NORMAL, COUNTER = range(2)


class CMPMODE(Enumeration):
    LT, GT, EQ, LE, GE, NE = range(6)


class SelMode(Enumeration):
    __cpp__ = "enum class SELMODE"
    VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE = range(3)


class ReduceOrder(Enumeration):
    ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX = range(4)


class GatherMaskMode(Enumeration):
    VERSION_V1, VERSION_V2 = range(2)


class TransposeType(Enumeration):
    _TRANSPOSE_TYPE_NONE, TRANSPOSE_ND2ND_B16, TRANSPOSE_NCHW2NHWC, TRANSPOSE_NHWC2NCHW = range(4)


class KernelType(Enumeration):
    AIV_ONLY, AIC_ONLY, MIX_AIV_HARD_SYNC, MIX_AIC_HARD_SYNC = range(4)
    MIX_AIV_1_0, MIX_AIC_1_0, MIX_AIC_1_1, MIX_AIC_1_2 = range(4, 8)


# Every pair has a name here, so that a pair that the chip lacks gets a finding that says why.
HardEvent: Any = Enumeration(
    "HardEvent", {f"{a}_{b}": (a, b) for a, b in product(Pipe, Pipe)}, module=__name__
)  # type: ignore[call-arg]
RoundMode: Any = Enumeration(
    "RoundMode", {mode: mode for mode in (*ROUND_MODES, "_CAST_HYBRID")}, module=__name__
)  # type: ignore[call-arg]
