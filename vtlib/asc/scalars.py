"""Scalars on their way into and out of tensors."""

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Real
from typing import Any

import numpy as np

from vtlib.asc.calls import describe, enter, part
from vtlib.asc.lacking import NotEmulatedError, PyascClass, no_such_name
from vtlib.emulator.checks.unwritten import Origin
from vtlib.emulator.core import Core
from vtlib.emulator.instruction import Instruction
from vtlib.emulator.launch import running_core
from vtlib.hardware import DType, DTypeLike, as_dtype
from vtlib.messages.findings import Unsupported
from vtlib.messages.refusals import Calling, Lacking

_ARITHMETIC = "add sub mul truediv floordiv mod pow and_ or_ xor lshift rshift"
_PYASC_METHODS = (
    "cast",
    "ceildiv",
    "dtype",
    "logical_and",
    "logical_or",
    "unwrap",
    "bitwidth",
    "is_numeric",
    "is_void",
    "kind",
)


def as_element(name: str, value: Any, dtype: DType, owner: str = "") -> np.generic:
    """`value` converted as C converts it."""
    if not isinstance(value, Real | np.generic):
        raise TypeError(Calling.NOT_A_NUMBER(name=part(owner, name), given=describe(value)))
    element: np.generic = np.array(value).astype(dtype.numpy)[()]  # type: ignore[assignment]
    return element


class Scalar:
    """A number from `get_value`. If its bytes were unwritten, arithmetic hands their origin on."""

    dtype: DType
    origin: Origin | None
    __array_priority__ = 100  # so that NumPy's scalars leave mixed arithmetic to this class

    def cast(self, dtype: DTypeLike) -> Any:
        return scalar(as_element("the value", self, as_dtype(dtype)), as_dtype(dtype), self.origin)

    def __repr__(self) -> str:
        return str(as_element("the value", self, self.dtype))

    __str__ = __repr__


class _Int(Scalar, int):
    __repr__ = __str__ = int.__repr__


class _Float(Scalar, float):
    __hash__ = float.__hash__


def scalar(value: Any, dtype: DType, origin: Origin | None) -> Any:
    number = _Float(value) if dtype.is_float() else _Int(value)
    number.dtype, number.origin = dtype, origin
    return number


def note_scalar(core: Core, instruction: Instruction, value: object) -> None:
    if isinstance(value, Scalar) and value.origin:
        core.unwritten.scalars[instruction] = value.origin


def _operator(function: Callable[..., Any], reflected: bool = False) -> Callable[..., Any]:
    def method(*operands: Any) -> Any:
        if not all(isinstance(it, Real | np.generic) for it in operands):
            return NotImplemented
        ours = [it for it in operands if isinstance(it, Scalar)]
        half = next((it.dtype for it in ours if it.dtype in (DType.FLOAT16, DType.BFLOAT16)), None)
        if half and running_core.get():
            enter("").complain(Unsupported.HALF_SCALAR(dtype=half))
        plain = [int(it) if isinstance(it, int | np.integer) else np.float32(it) for it in operands]
        result = function(*(plain[::-1] if reflected else plain))
        if isinstance(result, bool | np.bool_):
            return bool(result)
        dtype = ours[0].dtype if isinstance(result, int) else DType.FLOAT32
        return scalar(result, dtype, next((it.origin for it in ours if it.origin), None))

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
        if isinstance(error.obj, Real | np.generic | DType) and error.name in _PYASC_METHODS:
            what = Lacking.METHOD_ON(name=error.name, value=describe(error.obj))
            raise NotEmulatedError(Lacking.NOT_EMULATED(what=what)).with_traceback(
                error.__traceback__
            ) from None
        if isinstance(error.obj, PyascClass) and error.name and type(error) is AttributeError:
            try:  # not in a __getattr__, which would slow every attribute of every tensor
                no_such_name(type(error.obj).__name__, error.name, dir(type(error.obj)))
            except AttributeError as refusal:
                raise refusal.with_traceback(error.__traceback__) from None
        raise
