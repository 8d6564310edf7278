"""Scalars on their way into and out of tensors."""

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any

import numpy as np

from vtlib.emulator import Instruction, complain, this_core
from vtlib.emulator.checks.garbage import Origin
from vtlib.hardware import ONLY_2201, DType, DTypeLike, as_dtype
from vtlib.messages import tr

from .lacking import PyascClass, no_such_name, not_emulated
from .operands import describe

_REFUSES_HALVES = ONLY_2201
_ARITHMETIC = "add sub mul truediv floordiv mod pow and_ or_ xor lshift rshift"
_PYASC_METHODS = "cast ceildiv dtype logical_and logical_or unwrap bitwidth is_numeric is_void kind"


def as_element(value: Any, dtype: DType) -> np.generic:
    """A number converted as C converts it."""
    element: np.generic = np.array(value).astype(dtype.numpy)[()]  # type: ignore[assignment]
    return element


class Scalar:
    """A number from `get_value`. If its bytes were unwritten, arithmetic hands their origin on."""

    dtype: DType
    origin: Origin | None
    __array_priority__ = 100  # so that NumPy's scalars leave mixed arithmetic to this class

    def cast(self, dtype: DTypeLike) -> Any:
        return scalar(as_element(self, as_dtype(dtype)), as_dtype(dtype), self.origin)

    def __repr__(self) -> str:
        return str(as_element(self, self.dtype))

    __str__ = __repr__


class _Int(Scalar, int):
    __repr__ = __str__ = int.__repr__


class _Float(Scalar, float):
    __hash__ = float.__hash__


def scalar(value: Any, dtype: DType, origin: Origin | None) -> Any:
    number = _Float(value) if dtype.is_float() else _Int(value)
    number.dtype = dtype
    number.origin = origin
    return number


def note_scalar(instruction: Instruction, value: object) -> None:
    if isinstance(value, Scalar) and value.origin:
        this_core().unwritten.scalars[instruction] = value.origin


def _operator(function: Callable[..., Any], reflected: bool = False) -> Callable[..., Any]:
    def method(*operands: Any) -> Any:
        if not all(isinstance(operand, Real | np.generic) for operand in operands):
            return NotImplemented
        ours = [operand for operand in operands if isinstance(operand, Scalar)]
        halves = [number.dtype for number in ours if number.dtype in (DType.FLOAT16, DType.BFLOAT16)]
        if halves and (core := this_core()) and _REFUSES_HALVES.on(core.chip):
            core.source = core.here()
            complain(
                "unsupported",
                "the scalar unit cannot compute with {dtype} ({here}), and the vendor's compiler rejects it. "
                "Convert first, with {api[.cast(asc.float32)]}.",
                dtype=halves[0],
            )
        plain = [int(number) if isinstance(number, Integral) else np.float32(number) for number in operands]
        result = function(*(plain[::-1] if reflected else plain))
        if isinstance(result, bool | np.bool_):
            return bool(result)
        origin = next((number.origin for number in ours if number.origin), None)
        if {number.dtype for number in ours} == set(halves[:1]):
            return scalar(as_element(result, halves[0]), halves[0], origin)
        return scalar(result, ours[0].dtype if isinstance(result, int) else DType.FLOAT32, origin)

    return method


for _name in _ARITHMETIC.split():
    setattr(Scalar, f"__{_name.strip('_')}__", _operator(getattr(operator, _name)))
    setattr(Scalar, f"__r{_name.strip('_')}__", _operator(getattr(operator, _name), reflected=True))
for _name in ("neg", "abs"):
    setattr(Scalar, f"__{_name}__", _operator(getattr(operator, _name)))
for _name in ("lt", "le", "gt", "ge", "eq", "ne"):
    setattr(_Float, f"__{_name}__", _operator(getattr(operator, _name)))


@contextmanager
def lacking_on_values() -> Iterator[None]:
    """In pyasc every number has methods. Here a kernel's arguments are plain, with nowhere to hang those."""
    try:
        yield
    except AttributeError as error:
        try:  # not in a __getattr__, which would slow every attribute of every tensor
            if isinstance(error.obj, Real | np.generic | DType) and error.name in _PYASC_METHODS.split():
                not_emulated(tr("`.{name}` on {value}", name=error.name, value=describe(error.obj)))
            if isinstance(error.obj, PyascClass) and error.name and type(error) is AttributeError:
                no_such_name(type(error.obj).__name__, error.name, dir(type(error.obj)))
        except AttributeError as refusal:
            raise refusal.with_traceback(error.__traceback__) from None
        raise
