"""The vendor's enumerations. A member that pyasc has and these lack says that it is not emulated."""

from enum import Enum, EnumType, auto
from itertools import product
from typing import Any

from vtlib.asc.calls import not_emulated
from vtlib.emulator.casts import ROUND_MODES
from vtlib.hardware import Pipe


class _Listed(EnumType):
    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_") or not name[:1].isupper():
            raise AttributeError(name)
        if name in cls._member_map_:
            return cls._member_map_[name]
        not_emulated(f"asc.{cls.__name__}.{name}")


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


MEMORY_OF = {
    TPosition.VECIN: "UB",
    TPosition.VECOUT: "UB",
    TPosition.VECCALC: "UB",
    TPosition.A1: "L1",
    TPosition.B1: "L1",
    TPosition.A2: "L0A",
    TPosition.B2: "L0B",
    TPosition.CO1: "L0C",
}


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


# Every pair has a name here, so that a pair that the chip lacks gets a finding that says why.
HardEvent: Any = _Enum("HardEvent", {f"{a}_{b}": (a, b) for a, b in product(Pipe, Pipe)}, module=__name__)  # type: ignore[call-arg]
RoundMode: Any = _Enum("RoundMode", {mode: mode for mode in ROUND_MODES}, module=__name__)  # type: ignore[call-arg]
