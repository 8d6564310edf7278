"""What a launch is given, checked, and as the kernel then sees it."""

import copy
from numbers import Integral, Real
from typing import Any

import numpy as np

from vtlib.hardware import whole_number
from vtlib.messages import N_, tr

from .operands import describe
from .params import Params
from .structs import Struct


def as_kernel_sees(name: str, annotation: object, value: Any) -> Any:
    """Annotations may be strings, so they are read as text."""
    kind = getattr(annotation, "__name__", str(annotation)).partition("[")[0].rpartition(".")[2]
    if words := _misfit(kind, value):
        raise TypeError(tr(words, name=name, given=describe(value)))
    if kind == "float":
        return float(value)
    if isinstance(value, bool):
        return value
    if isinstance(value, Integral):
        if kind != "ConstExpr":
            why = tr("an int argument has 32 bits, and would wrap")
            whole_number(name, value, least=-(2**31), most=2**31 - 1, why=why)
        return int(value)
    if kind == "int" or str(annotation).endswith("ConstExpr[int]"):
        words = N_(
            "{name} must be a whole number, not {value}. Divide with //, or with asc.ceildiv to round up"
        )
        raise ValueError(tr(words, name=name, value=value))
    return value


def _misfit(kind: str, value: object) -> str:
    is_array = isinstance(value, np.ndarray)
    if (kind == "GlobalAddress" and not is_array) or (kind == "_empty" and isinstance(value, list)):
        return N_("{name} lies in GM, so it must be a NumPy array, not {given}")
    is_number = isinstance(value, Real | np.generic)
    if (kind in ("int", "float") and not is_number) or (kind == "ConstExpr" and is_array):
        return N_("{name} must be a number, not {given}. Check the order of the arguments")
    return ""


def own_copy(argument: Any) -> Any:
    """Each core has a copy of a struct, and may change it."""
    return copy.deepcopy(argument) if isinstance(argument, Struct | Params) else argument


def as_switch(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(tr("{name} must be True or False, not {given}", name=name, given=describe(value)))
    return bool(value)
