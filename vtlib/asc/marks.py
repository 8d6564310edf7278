"""What an annotation can say of a parameter or a field. Its checks and its C++ type follow from that."""

from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias, TypeVar

from vtlib.hardware import PerChip

from .operands import View

# Elements. Tensors of one variable have one dtype, and a call's `dtypes` are those of T.
# C++ has them as template parameters, in this order, and V after all others.
S = TypeVar("S")
T = TypeVar("T")
U = TypeVar("U")
V = TypeVar("V")  # always deduced, so it comes after all other template parameters


@dataclass(frozen=True)
class Whole:
    """An int with the range of the vendor's C++ type, or with less."""

    cpp: str
    most: int | None = None
    least: int | None = None


@dataclass(frozen=True)
class In:
    """The memories that a tensor may lie in."""

    memories: str
    unemulated: str = ""  # those that the chip takes too


@dataclass(frozen=True)
class OnlyOn:
    """The chips that have a form with this parameter."""

    chips: PerChip[bool]


@dataclass(frozen=True)
class Alias:
    """Another name for it."""

    name: str


@dataclass(frozen=True)
class InCpp:
    """What C++ has in place of what follows from the Python. pyasc's defaults are not all the same."""

    type: str = ""
    default: object = None
    follows: str = ""  # the parameter that it stands after; or, where there is no such, the last tensor
    sent: str = "{name}"  # what is sent for it


STATIC = "a template parameter in C++"
SIZE = "where it is 0, the call does nothing"
UNEMULATED = "anything but its default is refused"

Static: TypeAlias = Annotated[T, STATIC]
Unemulated: TypeAlias = Annotated[T, UNEMULATED]
Ub: TypeAlias = Annotated[View[T], In("UB")]
Gm: TypeAlias = Annotated[View[T], In("GM")]
U8: TypeAlias = Annotated[int, Whole("uint8_t")]
U12: TypeAlias = Annotated[int, Whole("uint16_t", 4095)]
U16: TypeAlias = Annotated[int, Whole("uint16_t")]
U32: TypeAlias = Annotated[int, Whole("uint32_t")]
U64: TypeAlias = Annotated[int, Whole("uint64_t")]
Mask: TypeAlias = Annotated[Any, InCpp("vt::Mask")]  # a number of lanes, or 64-bit words with a bit for each
