"""The vendor's enumerations. A member that pyasc has and these lack says that it is not emulated."""

from enum import Enum, EnumType, auto
from itertools import product
from typing import Any

from vtlib.asc.lacking import no_such_name
from vtlib.emulator.casts import ROUND_MODES
from vtlib.hardware import Pipe


class _Listed(EnumType):
    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_") or not name[:1].isupper():
            raise AttributeError(name)
        if name in cls._member_map_:
            return cls._member_map_[name]
        no_such_name(f"asc.{cls.__name__}", name, cls._member_map_)


class _Enum(Enum, metaclass=_Listed):
    __hash__ = object.__hash__  # Enum's own is written in Python, and these are looked up at every call

    def __repr__(self) -> str:
        return self.name


class TPosition(_Enum):
    GM = auto()
    VECIN = auto()
    VECOUT = auto()
    VECCALC = auto()
    A1 = auto()
    B1 = auto()
    A2 = auto()
    B2 = auto()
    CO1 = auto()
    C1 = auto()
    C2 = auto()


MEMORY_OF = {
    TPosition.VECIN: "UB",
    TPosition.VECOUT: "UB",
    TPosition.VECCALC: "UB",
    TPosition.A1: "L1",
    TPosition.B1: "L1",
    TPosition.A2: "L0A",
    TPosition.B2: "L0B",
    TPosition.CO1: "L0C",
    TPosition.C1: "L1",
    TPosition.C2: "BT",
}


class Hardware(_Enum):
    UB = "UB"
    L1 = "L1"
    L0A = "L0A"
    L0B = "L0B"
    L0C = "L0C"
    BIAS = "BT"


class PipeID(_Enum):
    PIPE_S = Pipe.S
    PIPE_V = Pipe.V
    PIPE_M = Pipe.M
    PIPE_MTE1 = Pipe.MTE1
    PIPE_MTE2 = Pipe.MTE2
    PIPE_MTE3 = Pipe.MTE3
    PIPE_FIX = Pipe.FIX
    PIPE_ALL = None


class CacheMode(_Enum):
    CACHE_MODE_NORMAL = auto()
    CACHE_MODE_DISABLE = auto()


class QuantModes(_Enum):
    NoQuant = auto()
    F322F16 = auto()
    F322BF16 = auto()


class CacheRwMode(_Enum):
    READ, WRITE, RW = range(3)


class CacheLine(_Enum):
    SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE = range(2)


class DcciDst(_Enum):
    CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC = range(4)


class MemDsbT(_Enum):
    ALL, DDR, UB, SEQ = range(4)


class MaskMode(_Enum):
    NORMAL, COUNTER = range(2)


class CMPMODE(_Enum):
    LT, GT, EQ, LE, GE, NE = range(6)


class SelMode(_Enum):
    VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE = range(3)


class ReduceOrder(_Enum):
    ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX = range(4)


class TransposeType(_Enum):
    TRANSPOSE_ND2ND_B16, TRANSPOSE_NCHW2NHWC, TRANSPOSE_NHWC2NCHW = range(3)


class KernelType(_Enum):
    (
        AIV_ONLY,
        AIC_ONLY,
        MIX_AIV_HARD_SYNC,
        MIX_AIC_HARD_SYNC,
        MIX_AIV_1_0,
        MIX_AIC_1_0,
        MIX_AIC_1_1,
        MIX_AIC_1_2,
    ) = range(8)


# Every pair has a name here, so that a pair that the chip lacks gets a finding that says why.
HardEvent: Any = _Enum("HardEvent", {f"{a}_{b}": (a, b) for a, b in product(Pipe, Pipe)}, module=__name__)  # type: ignore[call-arg]
RoundMode: Any = _Enum("RoundMode", {mode: mode for mode in ROUND_MODES}, module=__name__)  # type: ignore[call-arg]
