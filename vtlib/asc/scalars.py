"""Scalars on their way into and out of tensors."""

import operator
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from vtlib.asc.calls import describe
from vtlib.emulator.checks.unwritten import Origin
from vtlib.emulator.core import Core
from vtlib.emulator.trace import Instruction
from vtlib.hardware import DType


def as_element(name: str, value: Any, dtype: DType) -> np.generic:
    """`value` converted as C converts it."""
    if not isinstance(value, Real | np.generic):
        raise TypeError(f"{name} must be a number, not {describe(value)}. Check the order of the arguments")
    element: np.generic = np.array(value).astype(dtype.numpy)[()]  # type: ignore[assignment]
    return element


class Unwritten:
    """A number that was read from unwritten bytes. Arithmetic hands its origin on."""

    origin: Origin
    __array_priority__ = 100  # so that NumPy's scalars leave mixed arithmetic to this class


class _UnwrittenInt(Unwritten, int): ...


class _UnwrittenFloat(Unwritten, float): ...


def unwritten(value: Any, origin: Origin) -> Any:
    number = _UnwrittenInt(value) if isinstance(value, int | np.integer) else _UnwrittenFloat(value)
    number.origin = origin
    return number


def note_scalar(core: Core, instruction: Instruction, value: object) -> None:
    if isinstance(value, Unwritten):
        core.unwritten.scalars[instruction] = value.origin


def _handing_on(function: Callable[..., Any], reflected: bool = False) -> Callable[..., Any]:
    def method(self: Any, *others: Any) -> Any:
        plain = [int(it) if isinstance(it, int | np.integer) else np.float64(it) for it in (self, *others)]
        return unwritten(function(*(plain[::-1] if reflected else plain)), self.origin)

    return method


for _name in (
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "and_",
    "or_",
    "xor",
    "lshift",
    "rshift",
):
    setattr(Unwritten, f"__{_name.strip('_')}__", _handing_on(getattr(operator, _name)))
    setattr(Unwritten, f"__r{_name.strip('_')}__", _handing_on(getattr(operator, _name), reflected=True))
for _name in ("neg", "abs"):
    setattr(Unwritten, f"__{_name}__", _handing_on(getattr(operator, _name)))
